//! Values that stand apart from their names. A file is parsed only after a cheap look has found a candidate.

mod code;
mod data;

use std::cell::OnceCell;
use std::ops::Range;

use super::assigned::{MIN_VALUE, is_plausible};
use super::placeholder::{could_be_passphrase, could_be_password};
use super::randomness::{is_generated, is_uuid, reads_as_name};
use super::{Findings, names, public};

/// How far a candidate may stand from its cue.
const REACH: usize = 200;
/// In data, other entries and remarks may come between.
const REACH_BELOW: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Parser {
    Code,
    Data(data::Format),
}

/// What the cheap look at one text has shown so far.
#[derive(Default)]
pub struct Look {
    /// A telling word and a possible value stand near each other, but not side by side.
    pub needs_parser: bool,
    parser: OnceCell<Option<Parser>>,
    looked_at: Range<usize>,
}

fn parser(findings: &Findings) -> Option<Parser> {
    *findings
        .structure
        .parser
        .get_or_init(|| choose_parser(findings))
}

fn choose_parser(findings: &Findings) -> Option<Parser> {
    if findings.is_source() {
        crate::source::is_code(findings.path).then_some(Parser::Code)
    } else {
        let format = data::Format::of(findings.path, findings.text)?;
        (!public::is_lockfile(findings.path)).then_some(Parser::Data(format))
    }
}

pub fn find(findings: &mut Findings) {
    match parser(findings) {
        Some(Parser::Code) => code::find(findings),
        Some(Parser::Data(format)) => data::find(findings, format),
        None => {}
    }
}

/// Looks near a name beside which no credential was found.
pub fn note_name(findings: &mut Findings, name: Range<usize>, has_value: bool) {
    if findings.is_source() {
        return note_cue(findings, name.end);
    }
    let text = findings.text;
    // In data, a name with a plain value beside it has no other.
    let opens_collection = text[name.end..]
        .trim_start_matches(['"', '\'', ':', '=', ' '])
        .starts_with(['{', '[']);
    if (!has_value || opens_collection)
        && !findings.structure.needs_parser
        && parser(findings).is_some()
        && names::meaning(&text[name.clone()]).is_some()
    {
        note_cue(findings, name.end);
    }
}

/// Looks near a word that tells of a credential.
pub fn note_cue(findings: &mut Findings, at: usize) {
    if findings.structure.needs_parser || parser(findings).is_none() {
        return;
    }
    let text = findings.text;
    findings.structure.needs_parser = if findings.is_source() {
        // The value is in the same statement, which goes on only after an open bracket, a comma or an operator.
        let rest = &text[at..text.floor_char_boundary(at + REACH)];
        let goes_on = |end: &usize| {
            rest[..*end]
                .trim_end()
                .ends_with(['(', '[', '{', ',', '=', '|', '?', ':', '>'])
        };
        let end = memchr::memchr_iter(b'\n', rest.as_bytes()).find(|end| !goes_on(end));
        has_candidate(&rest[..end.unwrap_or(rest.len())], true)
    } else {
        let near = text.floor_char_boundary(at.saturating_sub(REACH))
            ..text.floor_char_boundary(at + REACH_BELOW);
        // Names crowd in a schema, so what one of them has looked at is not read again.
        let seen = std::mem::replace(&mut findings.structure.looked_at, near.clone());
        let start = if seen.contains(&near.start) {
            text.floor_char_boundary(seen.end.saturating_sub(REACH))
                .clamp(near.start, near.end)
        } else {
            near.start
        };
        has_candidate(&text[start..near.end], false)
    };
}

/// For parts of a document, whose names may be any distance above them.
pub fn may_be_named_elsewhere(parts: &Findings) -> bool {
    matches!(parser(parts), Some(Parser::Data(_))) && has_candidate(parts.text, false)
}

fn has_candidate(text: &str, is_code: bool) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    if is_code {
        text.split(QUOTES).skip(1).any(is_candidate)
    } else {
        text.split(|c: char| c.is_ascii_whitespace() || QUOTES.contains(&c) || "<>,[]".contains(c))
            .any(is_candidate)
    }
}

fn is_candidate(value: &str) -> bool {
    let is_word = value.len() >= MIN_VALUE
        && value
            .bytes()
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        && !value.contains([' ', '\n'])
        && !value.ends_with(':')
// A GPG key's fingerprint.
&& !(value.len() == 40 && value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F')));
    let is_chosen = || {
        value.contains(|c: char| c.is_ascii_digit())
            && !value.contains(['(', ')'])
            && could_be_password(value)
            && !reads_as_name(value)
    };
    is_word && (is_uuid(value) || is_generated(value) || is_chosen()) && is_plausible(value)
        || value.len() >= 20
            && (value.bytes().all(|it| it.is_ascii_lowercase()) && is_generated(value)
                || could_be_passphrase(value))
}
