//! Values in no known format, given away by the name they are assigned to or by their place in a URL.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::assignment::{Assigned, MAX_VALUE, value_of};
use super::names::{self, Credential};
use super::placeholder::{
    could_be_password, is_made_up, is_name_like, is_public, is_random, is_reference,
};
use super::{Findings, Match, files, wrapped};

static KEYWORDS: LazyLock<[Finder; 7]> = LazyLock::new(|| {
    ["pass", "pw", "secret", "token", "key", "auth", "credential"].map(Finder::new)
});
const MAX_NAME: usize = 80;

pub fn find(findings: &mut Findings) {
    let text = findings.text;
    let lowered = text.to_ascii_lowercase();
    for at in KEYWORDS
        .iter()
        .flat_map(|keyword| keyword.find_iter(lowered.as_bytes()))
    {
        let end = at
            + text.as_bytes()[at..]
                .iter()
                .take(MAX_NAME)
                .take_while(|byte| is_name_part(**byte))
                .count();
        let start = name_start(text, at);
        let Some(value) = value_of(text, start..end).filter(|value| value.span.len() >= 8) else {
            continue;
        };
        // In prose the name is two words: `API key`.
        let is_second_word =
            text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with(' ');
        let start = if is_second_word {
            name_start(text, start - 1)
        } else {
            start
        };
        if let Some(credential) = names::credential(&text[start..end]) {
            judge(findings, credential, &lowered[start..end], &value);
        }
    }
    memmem::find_iter(text.as_bytes(), "://").for_each(|at| in_url(findings, at + 3));
}

fn judge(findings: &mut Findings, credential: Credential, name: &str, assigned: &Assigned) {
    let value = &findings.text[assigned.span.clone()];
    let is_source = files::is_source(findings.path);
    let is_code = !assigned.is_literal && (is_source || is_expression(value));
    if is_code
        || !is_plausible(value)
        || is_gpg_fingerprint(name, value)
        || is_encoded_stand_in(value)
    {
        return;
    }
    let has_symbols = value.contains(|c: char| "!#$%&*@^?".contains(c));
    let is_varied =
        has_symbols || value.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    let is_generated = value.len() >= 16 && is_varied && is_random(value);
    let (kind, may_be_chosen) = match credential {
        Credential::Password => ("password", true),
        Credential::Key => (
            "key or token",
            has_symbols && value.len() >= 10 || value.len() >= 12 && is_random(value),
        ),
    };
    if is_generated || may_be_chosen && !assigned.is_prose && could_be_password(value) {
        // Source code holds many keys that are public by design; settings files hold few.
        let sure = is_generated
            && !is_source
            && !findings.is_illustration()
            && !is_search_key(findings, assigned);
        findings.matches.push(Match {
            span: assigned.span.clone(),
            kind,
            sure,
            guessable: !is_generated,
        });
    }
}

fn is_plausible(value: &str) -> bool {
    // A word of another language is a label, unless it has digits too.
    let accents = value.chars().filter(|c| !c.is_ascii()).count();
    let is_typed = accents == 0 || accents <= 3 && value.contains(|c: char| c.is_ascii_digit());
    // Bytes of another encoding are read as the replacement character.
    let is_typable =
        |c: char| c.is_ascii_graphic() || c.is_alphabetic() || c == char::REPLACEMENT_CHARACTER;
    is_typed
        && value.chars().all(is_typable)
        && !is_reference(value)
        && !is_public(value)
        && !is_made_up(value)
        && !value.contains("...")
}

fn is_gpg_fingerprint(name: &str, value: &str) -> bool {
    matches!(value.len(), 16 | 40)
        && value
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
        && name.ends_with("key")
        && !["api", "secret", "encrypt"]
            .iter()
            .any(|word| name.contains(word))
}

/// A Kubernetes Secret holds its stand-ins in base64 too.
fn is_encoded_stand_in(value: &str) -> bool {
    let is_real = |part: &str| {
        is_plausible(part) && (could_be_password(part) || part.len() >= 16 && is_random(part))
    };
    wrapped::decode(value)
        .is_some_and(|plain| plain.len() >= 6 && !plain.trim().split(':').any(is_real))
}

/// Documentation sites publish the key of their search index, which looks like the administrator's.
fn is_search_key(findings: &Findings, assigned: &Assigned) -> bool {
    let nearby = findings.around(&assigned.span, 200).to_ascii_lowercase();
    assigned.span.len() == 32
        && ["algolia", "docsearch"]
            .iter()
            .any(|word| nearby.contains(word))
}

/// A call, an index or a path to a field, in a file whose language is not known.
fn is_expression(value: &str) -> bool {
    let head = value.split(['(', '[', '<']).next().unwrap_or(value);
    let has_brackets = head.len() < value.len() || value.ends_with(')');
    let is_name = head
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_.:$?!->".contains(c))
        && is_name_like(head);
    is_name && (has_brackets || head.contains('.') && !head.ends_with(['!', '?', '$']))
}

/// `scheme://user:password@host`, from just after the slashes.
fn in_url(findings: &mut Findings, start: usize) {
    let text = findings.text;
    let rest = &text[start..text.floor_char_boundary(start + MAX_VALUE)];
    let Some(colon) = rest
        .find([':', '/', ' ', '\n', '"', '\''])
        .filter(|at| rest[*at..].starts_with(':'))
    else {
        return;
    };
    let tail = rest[colon + 1..]
        .split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '\\'))
        .next()
        .unwrap_or_default();
    let Some(first) = tail.find('@') else { return };
    // A password may hold an `@` of its own; the host's is the last before the path.
    let end = tail[first..]
        .split(['/', ','])
        .next()
        .and_then(|authority| authority.rfind('@'))
        .map_or(first, |last| first + last);
    let password = &tail[..end];
    let is_port = password.split('/').next().is_some_and(|port| {
        password.contains('/')
            && (port.bytes().all(|byte| byte.is_ascii_digit()) || is_reference(port))
    });
    let is_stand_in = password == &rest[..colon] || !is_plausible(password);
    let password = &*percent_encoding::percent_decode_str(password).decode_utf8_lossy();
    let is_generated = password.len() >= 10 && is_random(password);
    if end >= 6 && !is_port && !is_stand_in && (is_generated || could_be_password(password)) {
        let span = start + colon + 1..start + colon + 1 + end;
        findings.matches.push(Match {
            span,
            kind: "password in a URL",
            sure: is_generated && !findings.is_illustration(),
            guessable: end < 20,
        });
    }
}

/// Where the name that holds the offset `at` begins.
fn name_start(text: &str, at: usize) -> usize {
    at - text.as_bytes()[..at]
        .iter()
        .rev()
        .take(MAX_NAME)
        .take_while(|byte| is_name_part(**byte))
        .count()
}

fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
