//! Values that stand apart from their names. A file is parsed only after a cheap look has found a candidate.

mod code;
mod data;
mod table;

use std::cell::OnceCell;
use std::ops::Range;

use super::assigned::{MIN_VALUE, is_plausible};
use super::names::{self, Clarity};
use super::placeholder::{could_be_passphrase, could_be_password};
use super::randomness::{is_generated, is_uuid, reads_as_name};
use super::{Findings, public};

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// How far a candidate may stand from its cue.
const REACH: usize = 200;
/// In data, other entries and remarks may come between.
const REACH_BELOW: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Parser {
    Code,
    Data(data::Format),
    Table(table::Format),
}

/// What the cheap look at one text has shown so far.
#[derive(Default)]
pub struct Look {
    /// Where a telling word and a possible value stand near each other, but not side by side.
    places: Vec<Range<usize>>,
    parser: OnceCell<Option<Parser>>,
    looked_at: Range<usize>,
}

impl Look {
    pub fn needs_parser(&self) -> bool {
        !self.places.is_empty()
    }

    /// The places must be sorted.
    fn touches(&self, span: &Range<usize>) -> bool {
        let earlier = &self.places[..self.places.partition_point(|place| place.start < span.end)];
        earlier
            .iter()
            .rev()
            .take_while(|place| place.start + REACH >= span.start)
            .any(|place| place.end > span.start)
    }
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
    } else if let Some(format) = table::Format::of(findings.path) {
        Some(Parser::Table(format))
    } else {
        let format = data::Format::of(findings.path, findings.text)?;
        (!public::is_lockfile(findings.path)).then_some(Parser::Data(format))
    }
}

pub fn find(findings: &mut Findings) {
    findings.structure.places.sort_by_key(|place| place.start);
    match parser(findings) {
        Some(Parser::Code) => code::find(findings),
        Some(Parser::Data(format)) => data::find(findings, format),
        Some(Parser::Table(format)) => table::find(findings, format),
        None => {}
    }
}

/// Looks near a name beside which no credential was found.
pub fn note_name(findings: &mut Findings, name: Range<usize>, has_value: bool) {
    let text = findings.text;
    let word = &text[name.clone()];
    match parser(findings) {
        Some(Parser::Code) => note_in_code(findings, name.end, || {
            names::meaning(word).is_some_and(|it| it.clarity > Clarity::Vague)
                || names::is_login(word)
                || code::takers(word).next().is_some()
        }),
        Some(Parser::Data(_)) => {
            let rest = text[name.end..].trim_start_matches(['"', '\'']);
            let is_whole = !rest.starts_with(' ')
                || rest.trim_start_matches(' ').starts_with(['=', ':', '/'])
                || text[name.end..].len() > rest.len();
            // A name with a plain value beside it has no other.
            let is_open = !has_value
                || rest
                    .trim_start_matches([':', '=', ' '])
                    .starts_with(['{', '[']);
            if is_whole && is_open && data::key_meaning(word).is_some() {
                note_in_data(findings, name.end);
            }
        }
        Some(Parser::Table(format))
            if !findings.structure.needs_parser() && format.may_head_column(text, &name) =>
        {
            findings.structure.places.push(name);
        }
        _ => {}
    }
}

/// Looks at the arguments of the function whose name holds the offset `at`.
pub fn note_call(findings: &mut Findings, at: usize) {
    let text = findings.text;
    let rest = &text[at..text.floor_char_boundary(at + 40)];
    let end = at + rest.len()
        - rest
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.:".contains(c))
            .len();
    if text[end..].starts_with('(') && parser(findings) == Some(Parser::Code) {
        note_in_code(findings, end, || {
            code::takers(&text[..end]).next().is_some()
        });
    }
}

fn note_in_code(findings: &mut Findings, at: usize, is_telling: impl Fn() -> bool) {
    let rest = &findings.text[at..findings.text.floor_char_boundary(at + REACH)];
    // The value is in the same statement, which goes on only after an open bracket, a comma or an operator.
    let goes_on = |end: &usize| {
        rest[..*end]
            .trim_end()
            .ends_with(['(', '[', '{', ',', '=', '|', '?', ':', '>'])
    };
    let end = memchr::memchr_iter(b'\n', rest.as_bytes()).find(|end| !goes_on(end));
    let statement = &rest[..end.unwrap_or(rest.len())];
    let has_quote = memchr::memchr3(b'"', b'\'', b'`', statement.as_bytes()).is_some();
    if has_quote && statement.split(QUOTES).skip(1).any(is_candidate) && is_telling() {
        findings.structure.places.push(at..at + statement.len());
    }
}

/// Looks around a word that tells of a credential.
pub fn note_in_data(findings: &mut Findings, at: usize) {
    if findings.structure.needs_parser() || !matches!(parser(findings), Some(Parser::Data(_))) {
        return;
    }
    let text = findings.text;
    let mut near = at.saturating_sub(REACH)..text.floor_char_boundary(at + REACH_BELOW);
    // Names crowd in a schema, so what one of them has looked at is not read again.
    let seen = std::mem::replace(&mut findings.structure.looked_at, near.clone());
    if seen.contains(&near.start) {
        near.start = seen.end.saturating_sub(REACH).clamp(near.start, near.end);
    }
    if has_candidate(&text[text.floor_char_boundary(near.start)..near.end]) {
        findings.structure.places.push(near);
    }
}

/// For parts of a document, whose names may be any distance above them.
pub fn may_be_named_elsewhere(parts: &Findings) -> bool {
    match parser(parts) {
        Some(Parser::Data(_)) => has_candidate(parts.text),
        Some(Parser::Table(format)) => format.may_hold_values(parts.text),
        _ => false,
    }
}

fn has_candidate(data: &str) -> bool {
    let is_break = |c: char| matches!(c, '"' | '\'' | '<' | '>' | ',' | '[' | ']');
    let words = data
        .split_ascii_whitespace()
        .filter(|word| word.len() >= MIN_VALUE);
    words
        .flat_map(|word| word.split(is_break))
        .any(is_candidate)
}

/// Whether the value could be a credential, given the right name.
fn is_candidate(value: &str) -> bool {
    let has_digit = || value.bytes().any(|byte| byte.is_ascii_digit());
    if value.len() < MIN_VALUE || value.len() < 16 && !has_digit() || value.ends_with(':') {
        return false;
    }
    let is_chosen = || {
        has_digit()
            && !value.contains(['(', ')', ' '])
            && !reads_as_name(value)
            && could_be_password(value)
    };
    // An action's pinned commit, and a GPG key's fingerprint.
    let is_id = || {
        value
            .rsplit_once('@')
            .is_some_and(|(_, commit)| public::is_digest(commit))
            || value.len() == 40
                && value
                    .bytes()
                    .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
    };
    let is_word = !value.contains(' ') && !value.contains("://") && !public::is_version(value);
    is_word
        && (is_uuid(value) || is_generated(value) || is_chosen())
        && !is_id()
        && is_plausible(value)
        || could_be_passphrase(value)
}
