//! Private keys in PEM, OpenSSH and PGP armour, however they are indented, quoted or escaped.

use std::ops::Range;

use super::{Findings, Match, randomness};

pub const KIND: &str = "private key";
const MIN_BODY: usize = 64;
const MAX_LINE: usize = 76;
/// A real body uses most of its alphabet.
const MIN_VARIETY: usize = 24;
const LAYOUT: [char; 5] = [' ', '\r', '\n', '\\', 'n'];
const MAX_BLOCK: usize = 16 * 1024;

/// The header that holds `PRIVATE KEY` at `at`: where it starts, and where its block does.
pub fn header(text: &str, at: usize) -> Option<Range<usize>> {
    let after = text.get(at..)?.strip_prefix("PRIVATE KEY")?;
    let label = &text[text.floor_char_boundary(at.saturating_sub(32))..at];
    let begin = label
        .rfind("BEGIN ")
        .filter(|begin| !label[*begin..].contains('-'))?;
    let after = after.trim_start_matches(" BLOCK").trim_start_matches(' ');
    let start = text[..at - label.len() + begin]
        .trim_end_matches(['-', ' '])
        .len();
    let start = start + text[start..].find(|c| c != ' ').unwrap_or(0);
    after
        .starts_with("----")
        .then(|| start..text.len() - after.trim_start_matches('-').len())
}

pub fn find(findings: &mut Findings, header: Range<usize>) {
    let block = block_after(findings.text, header.end);
    let lines = body_lines(block);
    let body: String = lines.iter().map(|line| &block[line.clone()]).collect();
    let Some(last) = lines.last() else { return };
    let is_abridged = is_abridged(block) || is_only_the_start(&body);
    if body.len() >= MIN_BODY && randomness::variety(&body) >= MIN_VARIETY && !is_abridged {
        let sure =
            !findings.is_illustration() || crate::base::paths::extension(findings.path) == "md";
        findings.matches.push(Match::generated(
            header.start..header.end + last.end,
            KIND,
            sure,
        ));
    }
}

/// Whether a line or two are followed by a sign that the rest is left out, as in a manual.
pub fn is_abridged(block: &str) -> bool {
    const OMISSIONS: &[&str] = &["...", "…", "snip", "truncated", "redacted", "omitted"];
    let lines = body_lines(block);
    let is_before_omission = |line: &Range<usize>| {
        let rest = block[line.end..].trim_start_matches(LAYOUT);
        let rest = rest.trim_start_matches(['[', '(', '<']);
        OMISSIONS.iter().any(|mark| rest.starts_with(mark))
    };
    lines.iter().map(Range::len).sum::<usize>() <= 2 * MAX_LINE
        && lines.iter().any(is_before_omission)
}

/// `MII` opens a key of more than 256 bytes, whose first line has only its algorithm and public numbers.
fn is_only_the_start(body: &str) -> bool {
    body.starts_with("MII") && body.len() <= MAX_LINE
}

/// The text up to the footer.
pub fn block_after(text: &str, start: usize) -> &str {
    let block = &text[start..text.floor_char_boundary(start + MAX_BLOCK)];
    &block[..block.find("----").unwrap_or(block.len())]
}

/// The base64 pieces after a header. Anything more than layout between two of them ends the body.
fn body_lines(block: &str) -> Vec<Range<usize>> {
    let bytes = block.as_bytes();
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    let (mut lines, mut at, mut stray) = (Vec::new(), 0, 0);
    while at < bytes.len() && stray < 12 {
        let header = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]
            .iter()
            .any(|name| bytes[at..].starts_with(name.as_bytes()));
        let length = bytes[at..]
            .iter()
            .take_while(|byte| is_base64(**byte))
            .count();
        if header {
            // When a key is put on one line, only a space parts its headers from its body.
            let starts_body = |at: usize| {
                bytes[at] == b' '
                    && bytes
                        .get(at + 1..at + 61)
                        .is_some_and(|line| line.iter().copied().all(is_base64))
            };
            at = (at..bytes.len())
                .find(|at| matches!(bytes[*at], b'\n' | b'\\') || starts_body(*at))
                .unwrap_or(bytes.len());
        } else if bytes[at] == b'\\' {
            at += if matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't')) {
                2
            } else {
                1
            };
        } else if length >= 24 {
            lines.push(at..at + length);
            (at, stray) = (at + length, 0);
        } else if length > 1
            && stray == 0
            && lines
                .last()
                .is_some_and(|line: &Range<usize>| line.len() >= 60)
        {
            lines.push(at..at + length);
            at += length;
        } else {
            stray += if length > 1 { length } else { 0 };
            at += length.max(1);
        }
    }
    lines
}

fn after_header(value: &str) -> &str {
    let rest = value
        .split_once("PRIVATE KEY")
        .map_or(value, |(_, rest)| rest);
    block_after(
        rest.trim_start_matches(" BLOCK")
            .trim_start_matches(['-', ' ']),
        0,
    )
}

/// The key's base64 without any layout.
pub fn body(value: &str) -> String {
    let block = after_header(value);
    body_lines(block)
        .into_iter()
        .map(|line| &block[line])
        .collect()
}

/// The last long line: the first ones are alike for all keys of a type.
pub fn distinctive_line(value: &str) -> &str {
    let block = after_header(value);
    let lines = body_lines(block);
    let line = lines
        .iter()
        .rfind(|line| line.len() >= 60)
        .or(lines.first());
    line.map_or(value, |line| &block[line.clone()])
}
