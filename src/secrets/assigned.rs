//! Values in no known format, given away by the name they are assigned to or by their place in a URL.

use std::ops::Range;

use memchr::memmem;

use super::names::{self, Credential};
use super::placeholder::{could_be_password, is_made_up, is_public, is_random, is_reference};
use super::{Findings, Match, wrapped};
use crate::layout::Language;

const KEYWORDS: [&str; 7] = ["pass", "pwd", "secret", "token", "key", "auth", "credential"];
const MAX_NAME: usize = 80;
const MAX_VALUE: usize = 600;

pub fn find(findings: &mut Findings) {
    let text = findings.text;
    let lowered = text.to_ascii_lowercase();
    let is_name_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    for at in KEYWORDS.iter().flat_map(|keyword| memmem::find_iter(lowered.as_bytes(), keyword)) {
        let end = at + text.as_bytes()[at..].iter().take(MAX_NAME).take_while(is_name_part).count();
        let start = at - text.as_bytes()[..at].iter().rev().take(MAX_NAME).take_while(is_name_part).count();
        if let Some(value) = value_of(text, start..end).filter(|value| value.span.len() >= 8)
            && let Some(credential) = names::credential(&text[start..end])
        {
            judge(findings, credential, &value);
        }
    }
    memmem::find_iter(text.as_bytes(), "://").for_each(|at| in_url(findings, at + 3));
}

struct Assigned {
    span: Range<usize>,
    /// In quotes, or in a place where even source code holds only text.
    is_literal: bool,
    /// After a colon in the middle of a sentence.
    is_prose: bool,
}

/// The value given to the name at `name`, in the spellings of most languages and formats.
fn value_of(text: &str, name: Range<usize>) -> Option<Assigned> {
    let before = &text[text.floor_char_boundary(name.start.saturating_sub(120))..name.start];
    let after = &text[name.end..text.floor_char_boundary(name.end + MAX_VALUE)];
    let unquoted = after.trim_start_matches(['\\', '"', '\'', '`', ']', '*']);
    let was_quoted = unquoted.len() < after.len();
    let rest = unquoted.trim_start_matches([' ', '\t']);
    let is_spaced = rest.len() < unquoted.len();
    let line = || before.rsplit('\n').next().unwrap_or_default();
    let strip = |leads: &[&str]| leads.iter().find_map(|lead| rest.strip_prefix(lead));

    let (value, needs_quotes) = if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    } else if let Some(value) = strip(&[":=", "=>", "?=", "="]) {
        (value, false)
    } else if let Some(value) = strip(&[":-"]).filter(|_| before.ends_with("${")) {
        (value, false)
    } else if let Some(value) = strip(&[":"]) {
        after_type(value).map_or((value, false), |value| (value, true))
    } else if let Some(value) = strip(&["||", "??", ") or ", ") || ", "("]) {
        (value, true)
    } else if let Some(value) =
        strip(&[","]).filter(|_| was_quoted && before.trim_end_matches(['"', '\'', '\\']).ends_with('('))
    {
        (value, true)
    } else if let Some(value) = strip(&[">"]).filter(|_| before.ends_with('<')) {
        (value, false)
    } else if let Some(value) = paired_value(rest) {
        (value, false)
    } else if is_spaced
        && (text[name.clone()].starts_with("--") || line().ends_with("ENV ") || line().contains("login "))
    {
        (rest, false)
    } else {
        (after_type(rest).or(Some(rest).filter(|_| is_spaced && !was_quoted))?, true)
    };
    let is_tight = !is_spaced && !value.starts_with(' ');
    let offset = |part: &str| name.end + after.len() - part.len();
    let value = value.trim_start_matches([' ', '\t', '*']);
    let opened = value.trim_start_matches(['b', 'r', 'u', '@', '\\']);
    let quote = opened.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let content = quote.map_or(value, |_| &opened[1..]);
    let content = ["Bearer ", "Basic ", "Token ", "token ", "bearer ", "Bot "]
        .iter()
        .find_map(|scheme| content.strip_prefix(scheme))
        .unwrap_or(content);
    let length = match quote {
        Some(quote) => content[..content.find([quote, '\n'])?].trim_end_matches('\\').len(),
        None if needs_quotes => return None,
        None => bare_length(content, line()),
    };
    let in_string =
        || is_tight && line().matches(['"', '\'']).count() % 2 == 1 && !was_quoted || content.len() < value.len();
    let is_prose = quote.is_none() && rest.starts_with(": ") && line().trim_end().ends_with(char::is_alphabetic);
    Some(Assigned {
        is_prose,
        span: offset(content)..offset(content) + length,
        is_literal: quote.is_some() || in_string(),
    })
}

/// What follows `string =` or `&str =`.
fn after_type(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(' ').trim_start_matches(|c: char| c.is_ascii_alphabetic() || "&[]?".contains(c));
    rest.strip_prefix(" =").filter(|value| !value.starts_with('='))
}

/// `name: X` with `value: …` beside it, or Terraform's `variable "x" { default = … }`.
fn paired_value(rest: &str) -> Option<&str> {
    if rest.starts_with('{') {
        let block = &rest[..rest.find("\n}").unwrap_or(rest.len())];
        return rest[block.find("default ")? + "default ".len()..].trim_start_matches(' ').strip_prefix('=');
    }
    let field = rest.trim_start_matches([',', '"', '\\', ' ', '\r', '\n']).strip_prefix("value")?;
    field.trim_start_matches(['\\', '"', ' ']).strip_prefix([':', '='])
}

/// An unquoted value ends at a space, or where the string, tag or query around it does.
fn bare_length(content: &str, line_before: &str) -> usize {
    let word =
        content.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '\\')).next().unwrap_or_default();
    let word = word.split("</").next().unwrap_or(word);
    let ends: &[char] = match line_before {
        _ if line_before.contains("://") && line_before.contains('?') => &['&', ')', '#'],
        _ if line_before.contains(';') => &[';'],
        _ if line_before.ends_with("${") => &['}'],
        _ => &[],
    };
    word.split(ends).next().unwrap_or(word).trim_end_matches([',', ';']).len()
}

fn judge(findings: &mut Findings, credential: Credential, assigned: &Assigned) {
    let value = &findings.text[assigned.span.clone()];
    let is_source = Language::of(findings.path).is_some();
    if !assigned.is_literal && (is_source || is_expression(value)) || !is_plausible(value) {
        return;
    }
    // A Kubernetes Secret holds its stand-ins in base64 too.
    if wrapped::decode(value).is_some_and(|plain| {
        plain.len() >= 6 && !plain.trim().split(':').any(|part| could_be_password(part) && is_plausible(part))
    }) {
        return;
    }
    let has_symbols = value.contains(|c: char| "!#$%&*@^?".contains(c));
    let is_generated = value.len() >= 16
        && is_random(value)
        && value.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase() || has_symbols);
    let (kind, fits) = match credential {
        Credential::Password => ("password", is_generated || could_be_password(value)),
        Credential::Key => {
            ("key or token", is_generated || has_symbols && value.len() >= 10 && could_be_password(value))
        }
    };
    if fits && (is_generated || !assigned.is_prose) {
        // Source code holds many keys that are public by design; settings files hold few.
        let sure = is_generated && !is_source && !findings.is_illustration();
        findings.matches.push(Match { span: assigned.span.clone(), kind, sure, guessable: !is_generated });
    }
}

fn is_plausible(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_graphic())
        && !is_reference(value)
        && !is_public(value)
        && !is_made_up(value)
        && !value.contains("...")
}

/// A call, an index or a path to a field, in a file whose language is not known.
fn is_expression(value: &str) -> bool {
    let head = value.split(['(', '[', '<']).next().unwrap_or(value);
    let is_name =
        head.len() > 2 && head.chars().all(|c| c.is_ascii_alphanumeric() || "_.:$?!->".contains(c)) && !is_random(head);
    is_name && (head.len() < value.len() || head.contains('.') || value.ends_with(')'))
}

/// `scheme://user:password@host`, from just after the slashes.
fn in_url(findings: &mut Findings, start: usize) {
    let text = findings.text;
    let rest = &text[start..text.floor_char_boundary(start + MAX_VALUE)];
    let Some(colon) = rest.find([':', '/', ' ', '\n', '"', '\'']).filter(|at| rest[*at..].starts_with(':')) else {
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
        password.contains('/') && (port.bytes().all(|byte| byte.is_ascii_digit()) || is_reference(port))
    });
    let is_generated = password.len() >= 10 && is_random(password);
    if password.len() >= 6
        && !is_port
        && password != &rest[..colon]
        && is_plausible(password)
        && (is_generated || could_be_password(password))
    {
        let span = start + colon + 1..start + colon + 1 + end;
        findings.matches.push(Match {
            span,
            kind: "password in a URL",
            sure: is_generated && !findings.is_illustration(),
            guessable: password.len() < 20,
        });
    }
}
