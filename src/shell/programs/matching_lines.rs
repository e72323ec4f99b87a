//! Whether a recursive search will print a secret line of a file that it only passes over.

use regex::{Regex, RegexBuilder};

use super::{Model, Options};
use crate::shell::value::Value;
use crate::shell::workspace::{FileSet, Visibility};

/// The characters that a basic regular expression takes literally unless they are escaped.
const EXTENDED_OPERATORS: &str = "|(){}+?";

pub fn report_secrets(model: &mut Model, options: &Options, roots: &[Value], filter: &FileSet) {
    // A search that skips what git ignores seldom meets a secret file, and is not worth asking git.
    if filter.visibility != Visibility::All {
        return;
    }
    let Some(files) = model.names_under(roots, filter.clone()).files else {
        return;
    };
    let secrets = model.workspace.secret_lines(&files);
    if secrets.is_empty() {
        return;
    }
    let patterns = patterns(model.program(), options);
    let is_inverted = options.has(&["-v", "--invert-match"]);
    let is_printed =
        |line: &str| patterns.iter().any(|pattern| pattern.is_match(line)) != is_inverted;
    if let Some(secret) = secrets.iter().find(|secret| is_printed(&secret.line)) {
        model.prints_secret(&format!(
            "a secret line of `{}`, which the search matches",
            secret.file
        ));
    }
}

/// The search's patterns, as far as they are known and can be read here.
fn patterns(program: &str, options: &Options) -> Vec<Regex> {
    let mut texts: Vec<&Value> = options.values(&["-e", "--regexp"]).collect();
    if texts.is_empty() {
        texts.extend(options.operands.first());
    }
    let is_literal = program == "fgrep" || options.has(&["-F", "--fixed-strings"]);
    let is_basic =
        program == "grep" && !options.has(&["-E", "-P", "--extended-regexp", "--perl-regexp"]);
    let compile = |text: &str| {
        let mut source = if is_literal {
            regex::escape(text)
        } else if is_basic {
            extended_from_basic(text)
        } else {
            text.to_owned()
        };
        if options.has(&["-w", "--word-regexp"]) {
            source = format!(r"\b(?:{source})\b");
        }
        RegexBuilder::new(&source)
            .case_insensitive(options.has(&["-i", "--ignore-case"]))
            .build()
            .ok()
    };
    texts
        .into_iter()
        .filter_map(Value::known)
        .filter_map(compile)
        .collect()
}

fn extended_from_basic(basic: &str) -> String {
    let mut extended = String::new();
    let mut chars = basic.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(operator) if EXTENDED_OPERATORS.contains(operator) => extended.push(operator),
                escaped => extended.extend(std::iter::once(c).chain(escaped)),
            },
            _ if EXTENDED_OPERATORS.contains(c) => extended.extend(['\\', c]),
            _ => extended.push(c),
        }
    }
    extended
}
