//! Shell globs, matched without compiling a regular expression.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::paths;

/// Whether the glob matches all of `text`; `*` crosses `/`.
pub fn matches(pattern: &str, text: &str) -> bool {
    compile(pattern).matches(text)
}

pub fn matches_any_case(pattern: &str, text: &str) -> bool {
    compile(pattern).matches_with(
        text,
        MatchOptions {
            case_sensitive: false,
            ..MatchOptions::new()
        },
    )
}

/// Whether a pattern in which `*` stands for anything matches all that `other` does.
pub fn covers(pattern: &str, other: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == other;
    };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = other.strip_prefix(head).and_then(|it| it.strip_suffix(end));
    let mut parts = middle.split('*');
    inner
        .and_then(|inner| parts.try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// The patterns in `of` that none in `by` covers.
pub fn uncovered<'a>(of: &'a [String], by: &'a [String]) -> impl Iterator<Item = &'a String> {
    of.iter()
        .filter(|item| !by.iter().any(|pattern| covers(pattern, item)))
}

fn compile(pattern: &str) -> Pattern {
    let mut pattern = pattern.replace("[^", "[!");
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    // The crate has no classes such as `[[:alpha:]]`; any character is the safe reading.
    while let Some((start, length)) = pattern
        .find("[[:")
        .and_then(|start| Some((start, pattern[start..].find(":]]")?)))
    {
        pattern.replace_range(start..start + length + 3, "?");
    }
    Pattern::new(&pattern)
        .or_else(|_| Pattern::new(&Pattern::escape(&pattern)))
        .unwrap_or_default()
}

/// The names that a shell would put in the glob's place, or `None` past `limit`.
pub fn expand(pattern: &str, cwd: &Path, limit: usize) -> Option<Vec<String>> {
    let mut names = vec![String::new()];
    let mut seen = 0;
    for (index, part) in pattern.split('/').enumerate() {
        let separator = if index == 0 { "" } else { "/" };
        if !part.contains(['*', '?', '[']) {
            names.retain_mut(|name| {
                name.extend([separator, part]);
                paths::can_exist(Path::new(name))
            });
            continue;
        }
        let glob = compile(part);
        let mut matched = Vec::new();
        for folder in names.iter().map(|name| format!("{name}{separator}")) {
            for entry in std::fs::read_dir(cwd.join(paths::native(&folder)))
                .into_iter()
                .flatten()
                .flatten()
            {
                let name = entry.file_name().to_string_lossy().into_owned();
                if (part.starts_with('.') || !name.starts_with('.')) && glob.matches(&name) {
                    matched.push(format!("{folder}{name}"));
                }
                seen += 1;
                if matched.len() > limit || seen > limit * 10 {
                    return None;
                }
            }
        }
        names = matched;
    }
    names.retain(|name| cwd.join(paths::native(name)).symlink_metadata().is_ok());
    names.sort();
    Some(names)
}
