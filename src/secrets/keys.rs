//! Private keys in forms other than a block of armour: JWK, XML, PuTTY's, bare DER, and a line to a statement.

use std::ops::Range;

use super::randomness::is_jumble;
use super::{Findings, Match, armour, placeholder, window};

pub const KIND: &str = "private key material";
/// 128 bits.
const MIN_FIELD: usize = 22;
/// The other fields of a 4096-bit key.
const FIELD_REACH: usize = 3500;
/// The most text between two lines of one key.
const MAX_STATEMENT: usize = 100;

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=-_".contains(c)
}

fn report(findings: &mut Findings, span: Range<usize>) {
    let value = &findings.text[span.clone()];
    if value.len() >= MIN_FIELD && is_jumble(value) && !placeholder::is_made_up(value) {
        let sure = !findings.is_illustration();
        findings.matches.push(Match::generated(span, KIND, sure));
    }
}

/// The private field of the key whose cue is at `at`. Returns how far it read.
pub fn in_field(findings: &mut Findings, at: usize) -> usize {
    let text = findings.text;
    let near = window(text, &(at..at), FIELD_REACH);
    let word_at = |start: usize| {
        start
            ..start
                + text[start..near.end]
                    .find(|c| !is_base64(c))
                    .unwrap_or(near.end - start)
    };
    let rest = &text[at..near.end];
    if rest.starts_with("<D>") {
        let number = word_at(at + "<D>".len());
        if number.len() >= MIN_FIELD && text[near.clone()].contains("<Modulus>") {
            report(findings, number);
        }
    } else if rest.starts_with("Private-Lines:")
        && let (Some(start), Some(end)) = (rest.find('\n'), rest.find("Private-MAC"))
        && start < end
    {
        report(
            findings,
            at + start + 1..at + rest[..end].trim_end().len().max(start + 1),
        );
    } else if rest.starts_with("kty") && !text[..at].ends_with(is_base64) {
        let object = text[near.start..at]
            .rfind('{')
            .map_or(near.start, |start| near.start + start)
            ..rest.find('}').map_or(near.end, |end| at + end);
        // `d` is the private number, and `k` a shared key.
        for (colon, _) in text[object.clone()].match_indices(':') {
            let (name, value) = text[object.clone()].split_at(colon);
            let name = name.trim_end_matches(['"', '\'', '\\', ' ']);
            if name
                .strip_suffix(['d', 'k'])
                .is_some_and(|it| !it.ends_with(is_base64))
            {
                let value = value.trim_start_matches([':', ' ', '"', '\'', '\\']);
                report(findings, word_at(object.end - value.len()));
            }
        }
        return object.end;
    }
    at
}

/// The factors of the RSA key whose private field is at `span`. They give it away just as well.
pub fn other_private_fields<'a>(text: &'a str, span: &Range<usize>) -> Vec<&'a str> {
    const NAMES: [&str; 6] = ["p", "q", "dp", "dq", "qi", "InverseQ"];
    let near = &text[window(text, span, FIELD_REACH)];
    let words = near.split(|c| !is_base64(c)).filter(|it| !it.is_empty());
    let is_factor = |name: &str| NAMES.iter().any(|it| it.eq_ignore_ascii_case(name));
    let fields = words.clone().zip(words.skip(1));
    fields
        .filter(|(name, value)| is_factor(name) && value.len() >= 64)
        .map(|(_, value)| value)
        .collect()
}

/// A key that a script writes or a log holds, with other text between the lines that follow its header.
pub fn in_statements(findings: &mut Findings, header_end: usize) {
    let block = armour::block_after(findings.text, header_end);
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut start = header_end;
    for piece in block.split_inclusive(|c| !is_base64(c)) {
        let word = piece.trim_end_matches(|c| !is_base64(c));
        if start - lines.last().map_or(header_end, |line| line.end) > MAX_STATEMENT {
            break;
        }
        lines.extend(matches!(word.len(), 60..=80).then_some(start..start + word.len()));
        start += piece.len();
    }
    if let [first, .., last] = &lines[..]
        && !armour::is_abridged(block)
    {
        report(findings, first.start..last.end);
    }
}

/// The base64 of a whole key on one line, known by how its encoding starts.
pub fn without_armour(findings: &mut Findings, run: Range<usize>) {
    let named = findings.text[run.clone()].trim_end_matches('=');
    let key = named.rsplit(['=', ':']).next().unwrap_or_default();
    let shortest = match key.as_bytes() {
        // A sequence that opens with the version 0: PKCS #1 and #8.
        [b'M', b'I', b'I', _, _, _, b'I', b'B', b'A', b'A' | b'D', ..] => 400,
        _ if key.starts_with("MIGHAgEAMBMG") || key.starts_with("MHcCAQEEI") => 160,
        _ if key.starts_with("MC4CAQAwBQYDK2V") => 64,
        _ if key.starts_with("b3BlbnNzaC1rZXktdjE") => 300,
        _ => return,
    };
    if key.len() >= shortest {
        let start = run.start + named.len() - key.len();
        let sure = !findings.is_illustration();
        findings
            .matches
            .push(Match::generated(start..run.end, KIND, sure));
    }
}
