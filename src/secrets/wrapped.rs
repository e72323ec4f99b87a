//! Credentials inside base64, as in a Kubernetes Secret, or behind escapes.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::assignment::MAX_VALUE;
use super::{Findings, Match, armour, keys};
use crate::base::text;

pub const KIND: &str = "credential in base64";
const MAX_ENCODED: usize = 64 * 1024;
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The text that either alphabet of base64 encodes, if it is text.
pub fn decode(encoded: &str) -> Option<String> {
    let bytes = LENIENT
        .decode(
            encoded
                .trim_end_matches('=')
                .replace('-', "+")
                .replace('_', "/"),
        )
        .ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()))
}

fn starts_as_text(encoded: &str) -> bool {
    let mut start = [0; 12];
    LENIENT.decode_slice(&encoded[..16], &mut start).is_ok()
        && start
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

pub fn find(findings: &mut Findings, span: Range<usize>) {
    let encoded = &findings.text[span.clone()];
    // Nearly everything fails on its first characters, at no cost.
    let is_worth_it = starts_as_text(encoded) && encoded.len() <= MAX_ENCODED;
    let Some(plain) = is_worth_it
        .then(|| decode(&without_layout(encoded)))
        .flatten()
    else {
        return;
    };
    let Some(inner) = findings.search_inside(&plain) else {
        return;
    };
    match inner.matches.iter().max_by_key(|found| found.sure) {
        Some(found) => findings.matches.push(Match {
            span,
            kind: KIND,
            ..found.clone()
        }),
        None if !inner.dismissed.is_empty() => findings.dismissed.push(span),
        None => {}
    }
}

pub fn without_layout(encoded: &str) -> String {
    encoded.replace("\\n", "").split_whitespace().collect()
}

/// Base64 that is wrapped over lines, from its first one. Returns where it ends.
pub fn find_block(findings: &mut Findings, first: Range<usize>) -> usize {
    let text = findings.text;
    let mut end = first.end;
    if matches!(first.len(), 60..=80) && starts_as_text(&text[first.clone()]) {
        let mut width = first.len();
        while width == first.len() {
            let line = text[end..].trim_start_matches("\\n").trim_start();
            let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
            width = line.bytes().take_while(is_base64).count();
            if width == 0 || !width.is_multiple_of(4) || line[width..].starts_with(':') {
                break;
            }
            end = text.len() - line.len() + width;
        }
    }
    if end > first.end {
        find(findings, first.start..end);
    }
    end
}

/// Searches the word around `at` with JSON's `\/` and a URL's `%2F` undone. Returns where the word ends.
pub fn find_escaped(findings: &mut Findings, at: usize) -> usize {
    let text = findings.text;
    let near = super::window(text, &(at..at), MAX_VALUE);
    let is_break = |c: char| !c.is_ascii_graphic() || "\"'`<>()[]".contains(c);
    let start = at
        - text[near.start..at]
            .rsplit(is_break)
            .next()
            .map_or(0, str::len);
    let end = at + text[at..near.end].find(is_break).unwrap_or(near.end - at);
    if end - start >= 30 {
        search_unescaped(findings, start..end, |rest| {
            let code = rest
                .strip_prefix('%')
                .and_then(|it| u8::from_str_radix(it.get(..2)?, 16).ok());
            match code.filter(u8::is_ascii) {
                Some(byte) => Some((Some(char::from(byte)), "%2F".len())),
                None => rest.starts_with("\\/").then_some((Some('/'), "\\/".len())),
            }
        });
    }
    end
}

/// Searches the line around `at` without its colour codes, which may part a name from its value. Returns where it ends.
pub fn find_coloured(findings: &mut Findings, at: usize) -> usize {
    let near = super::window(findings.text, &(at..at), MAX_VALUE);
    let line = text::line_span(&findings.text[near.clone()], at - near.start);
    let line = near.start + line.start..near.start + line.end;
    search_unescaped(findings, line.clone(), |rest| {
        let code = rest
            .strip_prefix("\x1b[")
            .or(rest.strip_prefix("\\u001b["))?;
        let after = code
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ';')
            .strip_prefix('m')?;
        Some((None, rest.len() - after.len()))
    });
    line.end
}

/// For a text that starts with an escape: the character that it stands for, if any, and its length.
type Unescape = fn(&str) -> Option<(Option<char>, usize)>;

fn search_unescaped(findings: &mut Findings, part: Range<usize>, unescape: Unescape) {
    let text = findings.text;
    // For each byte of the plain text, where it is written.
    let (mut plain, mut written, mut at) = (String::new(), Vec::new(), part.start);
    while let Some(first) = text[at..part.end].chars().next() {
        let escape = matches!(first, '%' | '\\' | '\x1b').then(|| unescape(&text[at..part.end]));
        let (character, length) = escape.flatten().unwrap_or((Some(first), first.len_utf8()));
        plain.extend(character);
        written.resize(plain.len(), at..at + length);
        at += length;
    }
    for found in findings
        .search_inside(&plain)
        .into_iter()
        .flat_map(|inner| inner.matches)
    {
        let span = written[found.span.start].start..written[found.span.end - 1].end;
        // A key's layout is read again for its fingerprint, which these escapes would defeat.
        let kind = if found.kind == armour::KIND {
            keys::KIND
        } else {
            found.kind
        };
        findings.matches.push(Match {
            span,
            kind,
            ..found
        });
    }
}
