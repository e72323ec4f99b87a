//! What only a file's text tells. These go by lines, without parsing.

use std::ops::RangeInclusive;

use super::Language;

/// The lines, from 1, of the tests inside a source: Rust's test modules, Vitest's blocks and doctests.
pub fn inline_test_lines(text: &str, language: Language) -> Vec<RangeInclusive<usize>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut ranges = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let rest = &lines[index..];
        let line = rest[0].trim();
        let length = match language {
            Language::Rust if is_test_attribute(line) => Some(block_length(rest)),
            Language::Rust
                if line.starts_with("#[cfg(test)]") || line.starts_with("#[cfg(all(test") =>
            {
                let length = block_length(rest);
                rest[..length]
                    .iter()
                    .any(|line| runs_test(line))
                    .then_some(length)
            }
            Language::Rust => match doc_fence(line) {
                Some(kind) => {
                    let length = rest[1..]
                        .iter()
                        .position(|line| doc_fence(line.trim()).is_some())
                        .map_or(1, |at| at + 2);
                    if !matches!(kind, "" | "rust" | "should_panic") {
                        index += length;
                        continue;
                    }
                    Some(length)
                }
                None => None,
            },
            Language::JavaScript if line.starts_with("if (import.meta.vitest") => {
                Some(block_length(rest))
            }
            Language::Python if line.starts_with(">>> ") => Some(rest.len().min(2)),
            _ => None,
        };
        ranges.extend(length.map(|length| index + 1..=index + length));
        index += length.unwrap_or(1);
    }
    ranges
}

/// `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[test_case(..)]` and the like.
fn is_test_attribute(line: &str) -> bool {
    let name = line
        .strip_prefix("#[")
        .and_then(|rest| rest.split(['(', ']']).next());
    name.is_some_and(|name| name.ends_with("test") || matches!(name, "test_case" | "quickcheck"))
}

/// A test function, or a macro call, which is how tables of tests are written.
fn runs_test(line: &str) -> bool {
    is_test_attribute(line.trim())
        || line.contains("#[test]")
        || line.contains("!(")
        || line.contains("! {")
}

fn doc_fence(line: &str) -> Option<&str> {
    line.strip_prefix("///")
        .or(line.strip_prefix("//!"))?
        .trim_start()
        .strip_prefix("```")
}

/// How many lines the item has: it ends where a line at its own indentation ends in `}` or `;`.
fn block_length(lines: &[&str]) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let depth = indentation(lines[0]);
    let closes = |(index, line): &(usize, &&str)| {
        let ends = line.trim_end().ends_with(['}', ';']);
        ends && indentation(line) == depth && (*index < 3 || line.trim() == "}")
    };
    lines
        .iter()
        .enumerate()
        .find(closes)
        .map_or(lines.len(), |(index, _)| index + 1)
}
