use std::collections::HashMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::listing::{self, Row};
use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::base::{paths, text};
use crate::rules::subject::{ScreenedFile, Subject};
use crate::source::layout::{self, Language, Role};

pub static RULE: Rule = Rule {
    id: "suppression",
    level: Level::Warn,
    finds: "new comments and attributes that silence a linter, a type checker or coverage",
    page: "\
A suppression turns a check green without fixing what it found. The rule lists, in one finding, those \
that a change adds: `eslint-disable`, `@ts-ignore`, `noqa`, `type: ignore`, `nolint`, `#[allow(...)]`, \
`@SuppressWarnings`, `pragma: no cover` and their relatives. One that stays as it was while its line \
moves or is edited, a mention in a string or in prose, and generated or vendored code pass.

Fix what the tool reports. If the tool is wrong, name the one rule to silence and say why beside it.",
    check,
};

const HELP: &str =
    "Each hides what a tool would report. Fix the cause, or silence only the one rule and say why.";

/// Each counts at the start of a comment.
const IN_COMMENTS: &str = "eslint-disable,oxlint-disable,stylelint-disable,tslint:disable,biome-ignore,\
    deno-lint-ignore,@ts-ignore,@ts-expect-error,@ts-nocheck,istanbul ignore,c8 ignore,v8 ignore,noqa,NOQA,ruff: noqa,\
    flake8: noqa,type: ignore,type:ignore,ty: ignore,pyright: ignore,mypy: ignore-errors,pylint: disable,pylint:disable,\
    pragma: no cover,nosec,nolint,NOLINT,lint:ignore,NOSONAR,nosemgrep,rubocop:disable,shellcheck disable,\
    hadolint ignore,zizmor: ignore,phpcs:ignore,phpcs:disable,@phpstan-ignore,@psalm-suppress,swiftlint:disable";
/// Each counts at the start of a line.
const IN_CODE: &str = "#[allow(,#![allow(,#[expect(,#![expect(,@SuppressWarnings(,@Suppress(,@file:Suppress(,\
    #pragma warning disable,[SuppressMessage(";

static DIRECTIVES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let directives = IN_COMMENTS.split(',').chain(IN_CODE.split(','));
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(directives)
        .ok()
});

struct Suppression<'a> {
    offset: usize,
    directive: &'a str,
    /// The directive with the rules that it names.
    whole: &'a str,
}

pub fn screen(text: &str) -> bool {
    DIRECTIVES
        .as_ref()
        .is_some_and(|directives| directives.is_match(text))
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Lines(screened) = subject else {
        return;
    };
    if screened.is_inventory {
        return;
    }
    let (mut rows, mut directives) = (Vec::new(), Vec::new());
    for file in screened.passing(screen).filter(is_written_code) {
        for (line, found) in added(&file) {
            directives.push(
                found
                    .directive
                    .trim_end_matches('(')
                    .replace("#[", "")
                    .replace("#![", ""),
            );
            let shown = sink.policy.scanner().redact(found.whole).shorten(100);
            rows.push(Row {
                path: file.path.to_owned(),
                line: Some(line),
                text: shown.into(),
            });
        }
    }
    let names = listing::names(directives.iter().map(String::as_str));
    let message = format!("{}: {names}", text::count(rows.len(), "new suppression"));
    listing::draft(&rows, message, HELP)
        .into_iter()
        .for_each(|draft| sink.push(draft));
}

fn is_written_code(file: &ScreenedFile) -> bool {
    let role = Role::of(file.path);
    let is_text = matches!(role, Role::Docs | Role::TestSupport)
        && Language::of(file.path).is_none()
        || matches!(paths::extension(file.path), "md" | "txt" | "patch" | "diff");
    !is_text && role != Role::Generated && !layout::is_marked_generated(&file.text)
}

/// Those on added lines, as far as the file has more of them than it had.
fn added<'a>(file: &'a ScreenedFile) -> Vec<(usize, Suppression<'a>)> {
    let now = suppressions(&file.text);
    let mut surplus: HashMap<&str, usize> = HashMap::new();
    now.iter()
        .for_each(|found| *surplus.entry(found.whole).or_default() += 1);
    for old in file.earlier() {
        for found in suppressions(&old) {
            surplus
                .get_mut(found.whole)
                .into_iter()
                .for_each(|left| *left = left.saturating_sub(1));
        }
    }
    let mut new = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for found in now {
        line += file.text[counted..found.offset].matches('\n').count();
        counted = found.offset;
        if let Some(left) = surplus
            .get_mut(found.whole)
            .filter(|left| **left > 0 && file.adds(line))
        {
            *left -= 1;
            new.push((line, found));
        }
    }
    new
}

fn suppressions(text: &str) -> Vec<Suppression<'_>> {
    let matches = DIRECTIVES
        .iter()
        .flat_map(|directives| directives.find_iter(text));
    let read = |found: aho_corasick::Match| {
        let (line, directive) = (text::line_span(text, found.start()), &text[found.range()]);
        let (lead, rest) = (
            text[line.start..found.start()].trim(),
            &text[found.start()..line.end],
        );
        let counts = if IN_CODE.split(',').any(|known| known == directive) {
            lead.is_empty()
        } else {
            opens_comment(lead) && !text[found.end()..].starts_with(char::is_lowercase)
        };
        let whole = rest.split("*/").next().unwrap_or(rest).trim_end();
        counts.then_some(Suppression {
            offset: found.start(),
            directive,
            whole,
        })
    };
    matches.filter_map(read).collect()
}

/// Whether the start of a line ends with a comment's opening, outside any string.
fn opens_comment(lead: &str) -> bool {
    let mut quote = None;
    let mut characters = lead.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => drop(characters.next()),
            '"' | '\'' | '`' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
    }
    quote.is_none()
        && (lead == "*"
            || ["//", "#", "/*", "/**", "<!--"]
                .iter()
                .any(|opening| lead.ends_with(opening)))
}
