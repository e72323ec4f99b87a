//! What may be shown of a line that holds a secret.
//!
//! A finder can be wrong about where a value ends, and a line can hold a secret that no finder knows.
//! So an excerpt is not the line with parts hidden: it is the value's name and nothing else.

use std::ops::Range;

use super::{MASK, Match, Scanner};
use crate::base::text;

/// How far before its value a name is sought.
const NAME_REACH: usize = 120;
/// Earlier secrets are sought further back, so that one which ends near the name is still known.
const NEIGHBOUR_REACH: usize = 4096;
const QUOTES: [char; 3] = ['"', '\'', '`'];

impl Scanner<'_> {
    /// Such as `api_key = [redacted]`, or the mask alone for a value without a name.
    pub fn excerpt(&self, text: &str, found: &Match) -> String {
        let near = text.floor_char_boundary(found.span.start.saturating_sub(NEIGHBOUR_REACH));
        let before = &text[near..found.span.start];
        let before = &before[text::line_span(before, before.len()).start..];
        let is_harmless = |label: &Range<usize>| {
            let name = &before[label.clone()];
            !name.contains(&text[found.span.clone()]) && !self.touches_secret(before, label)
        };
        match label(before).filter(is_harmless) {
            Some(label) => format!("{}{MASK}", &before[label]),
            None => MASK.to_owned(),
        }
    }

    /// Whether the label is part of an earlier secret, or runs on from one without a break.
    fn touches_secret(&self, line: &str, label: &Range<usize>) -> bool {
        let word = line[..label.start]
            .rfind([' ', '\t', ',', ';', '&'])
            .unwrap_or(0);
        self.scan(&line[..label.end], "")
            .iter()
            .any(|other| other.span.end > word)
    }
}

/// The last name in `before` that is given a value, with its operator, as in `"key": `.
fn label(before: &str) -> Option<Range<usize>> {
    let reach = before.ceil_char_boundary(before.len().saturating_sub(NAME_REACH));
    let operator = reach + before[reach..].rfind(['=', ':'])?;
    let after = before[operator + 1..].trim_start_matches('>');
    let end = before.len() - after.strip_prefix(' ').unwrap_or(after).len();
    let mut start = name_start(&before[..operator])?;
    // In `token: string = …` the last word is a type.
    if let Some(declared) = before[..start].strip_suffix(": ")
        && before[operator..].starts_with('=')
        && !before[start..].starts_with(QUOTES)
    {
        start = name_start(declared).unwrap_or(start);
    }
    (start >= reach).then_some(start..end)
}

fn name_start(before_operator: &str) -> Option<usize> {
    let named = before_operator.trim_end_matches([' ', '\t', ':']);
    let is_in_name = |c: char| c.is_alphanumeric() || "_-.$[]".contains(c) || QUOTES.contains(&c);
    let start = named.trim_end_matches(is_in_name).len();
    (start < named.len()).then_some(start)
}

/// Where a value that was found up to `end` may really end: it can go on after an escape, and in
/// further strings that are joined to it.
pub(super) fn true_end(text: &str, end: usize) -> usize {
    let mut rest = &text[end..];
    if rest.starts_with('$') || rest.starts_with("\\$") || rest.starts_with("\\!") {
        rest = rest.trim_start_matches(|c: char| !c.is_whitespace() && !QUOTES.contains(&c));
    }
    while let Some(after) = after_joined_string(rest) {
        rest = after;
    }
    text.len() - rest.len()
}

/// For `" + "more"…`, the text from the last quote on.
fn after_joined_string(rest: &str) -> Option<&str> {
    let joint = rest.strip_prefix(QUOTES)?.trim_start_matches(' ');
    let next = joint
        .strip_prefix(['+', '.'])?
        .trim_start_matches([' ', '.']);
    let inside = next.strip_prefix(QUOTES)?;
    Some(inside.trim_start_matches(|c: char| c != '\n' && !QUOTES.contains(&c)))
}
