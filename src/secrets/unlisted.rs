//! Tokens of providers that the tables lack. Most have the same shape: a short label, then random characters.

use std::ops::Range;

use super::assigned::is_plausible;
use super::randomness::{is_generated, is_hex, is_jumble, is_uuid, words};
use super::{Findings, Match, names, public};

/// A label with one of these says what follows it.
#[rustfmt::skip]
const TELLING_WORDS: &[&str] = &[
    "tok", "tkn", "sec", "sk", "ak", "pat", "api", "private", "access", "live", "test", "prod",
];
/// Labels of ids and public keys, which have the same shape.
#[rustfmt::skip]
const ID_WORDS: &[&str] = &[
    "id", "pk", "pub", "public", "cache", "cs", "pi", "seti", "acct", "msg", "req", "resp",
    "rs", "fc", "call", "run", "file", "sess", "user", "org", "hash", "sha", "tx", "txn", "prj",
    "dpl", "team", "client", "evt", "price",
];
const MAX_LABEL_WORDS: usize = 4;

pub fn find(findings: &mut Findings, run: Range<usize>) {
    let text = findings.text;
    let named = text[run.clone()].trim_end_matches(['=', '.']);
    let token = named.rsplit(['=', ':']).next().unwrap_or_default();
    let start = run.start + named.len() - token.len();
    if token.len() <= 300
        && !token.contains('/')
        && has_shape(token)
        && is_plausible(token)
        && !findings.is_illustration()
    {
        let span = start..start + token.len();
        let before = &text[text.floor_char_boundary(start.saturating_sub(80))..start];
        if !names::labels_an_id(names::label(before)) && !public::is_for_clients(findings, &span) {
            findings
                .matches
                .push(Match::generated(span, "token", false));
        }
    }
}

fn has_shape(token: &str) -> bool {
    let is_label = |part: &&str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        (1..=24).contains(&letters.len())
            && part.len() - letters.len() <= 2
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && words(letters).count() <= 3
    };
    let label_length: usize = token
        .split(['_', '-', '.'])
        .take(MAX_LABEL_WORDS)
        .take_while(is_label)
        .map(|part| part.len() + 1)
        .sum();
    let Some(body) = token.get(label_length..).filter(|_| label_length > 0) else {
        return false;
    };
    let label = &token[..label_length];
    let is_among = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    let is_telling = |word: &str| {
        let word = word.to_ascii_lowercase();
        TELLING_WORDS.contains(&&*word)
            || ["key", "token", "secret"]
                .iter()
                .any(|it| word.ends_with(it))
    };
    let is_random = body.len() >= 20
        && !body.contains(['.', '~'])
        && (is_uuid(body) || is_generated(body) && (is_hex(body) || is_jumble(body)));
    // Without a telling word, only the commonest shape counts: `abc_`, and more base62 than an id needs.
    let is_typical = || {
        matches!(label.len(), 3..=8)
            && label.ends_with('_')
            && body.len() >= 32
            && body.contains(|c: char| c.is_ascii_uppercase())
            && body.contains(|c: char| c.is_ascii_lowercase())
            && label.bytes().all(|byte| !byte.is_ascii_uppercase())
            && body
                .split(['_', '-'])
                .any(|part| part.len() >= 24 && is_jumble(part))
    };
    is_random
        && !words(label).any(|word| is_among(ID_WORDS, word))
        && (words(label).last().is_some_and(is_telling)
            || words(label)
                .next()
                .is_some_and(|word| is_among(&["sk", "key", "pat", "tkn"], word))
            || is_typical())
}
