//! Credentials in URLs, connection strings and SQL, which their place gives away.

use std::ops::Range;

use super::assigned::{is_plausible, judge};
use super::assignment::{Assigned, MAX_VALUE};
use super::names::Meaning;
use super::placeholder::{could_be_password, is_reference};
use super::randomness::{is_generated, is_jumble, is_random, is_uuid, reads_as_name};
use super::{Findings, Match, public};

pub const SIGNED_URL: &str = "signed URL";
/// A signed URL has many parameters.
pub const MAX_URL: usize = 4096;

#[inline]
pub fn ends_address(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '<' | '>' | ')')
}

/// `scheme://user:password@host`, from just after the slashes.
pub fn password_in_url(findings: &mut Findings, start: usize) {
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
            && (port.bytes().all(|byte| byte.is_ascii_digit())
                || port == "port"
                || is_reference(port))
    });
    let is_stand_in = password == &rest[..colon]
        || matches!(&tail[..first], "pass" | "password")
        || !is_plausible(password);
    let password = &*percent_encoding::percent_decode_str(password).decode_utf8_lossy();
    let is_generated = password.len() >= 10
        && (is_random(password) || is_jumble(password))
        && !reads_as_name(password);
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

/// A token as the user, a signature in the query, or the path of a webhook. Returns where the URL ends.
pub fn token_in_url(findings: &mut Findings, start: usize) -> usize {
    let text = findings.text;
    let rest = &text[start..text.floor_char_boundary(start + MAX_URL)];
    let length = rest
        .bytes()
        .position(|byte| byte.is_ascii() && ends_address(char::from(byte)));
    let url = &rest[..length.unwrap_or(rest.len())];
    let (location, query) = url.split_once('?').unwrap_or((url, ""));
    let (authority, path) = location.split_once('/').unwrap_or((location, ""));
    let mut report = |part: &str, kind, is_sure| {
        if let Some(offset) = url.find(part).filter(|_| part.len() >= 20) {
            report_token(
                findings,
                start + offset..start + offset + part.len(),
                kind,
                is_sure,
            );
        }
    };

    // Sentry's address for reports has a public key there, and ends in a project's number.
    let is_for_reports = || authority.contains("sentry") || path.parse::<u64>().is_ok();
    if let Some((login, _)) = authority.rsplit_once('@').filter(|_| !is_for_reports()) {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let is_account = is_uuid(user) || text[..start].ends_with("ssh://");
        if password.len() < 16 && !is_account && !user.contains(['@', '.']) {
            report(user, "token in a URL", true);
        }
    }
    // JSON may write `&` as `\u0026`, and HTML as `&amp;`.
    for parameter in query.split(['&', ';', '\\', '#']) {
        let parameter = parameter.trim_start_matches("u0026");
        match parameter.split_once('=') {
            Some(("code", value)) if authority.ends_with(".azurewebsites.net") => {
                report(value, "Azure Functions key", true);
            }
            Some(("appid", value)) if authority.ends_with(".openweathermap.org") => {
                report(value, "key in a URL", false);
            }
            // These expire within days.
            Some(("X-Amz-Signature" | "X-Goog-Signature" | "Signature", value)) => {
                report(value, SIGNED_URL, false);
            }
            _ => {}
        }
    }
    if takes_key_in_path(authority, path)
        && let Some(last) = path
            .trim_end_matches(['/', ',', '.', '\\'])
            .rsplit('/')
            .next()
        && !last.contains(['.', '#'])
    {
        report(last, "key in a URL", false);
    }
    // A hosted MCP server may know its user by the address alone.
    if authority.starts_with("mcp.") && (path.ends_with("/mcp") || path.ends_with("/sse")) {
        let parts = path.split('/').filter(|part| !part.contains(['.', '@']));
        parts.for_each(|part| report(part, "key in a URL", false));
    }
    // Its code is too short to look random.
    let code = path
        .strip_prefix("hooks/catch/")
        .filter(|_| authority == "hooks.zapier.com");
    if let Some(code) = code.filter(|it| {
        let has_account = it.starts_with(|c: char| c.is_ascii_digit()) && !it.starts_with("12345");
        it.len() > 10 && has_account && is_plausible(it)
    }) {
        let end = start + location.len();
        findings.matches.push(Match::generated(
            end - code.len()..end,
            "key in a URL",
            false,
        ));
    }
    start + url.len()
}

/// The `sig=` of a query, which in Azure also stands without its URL.
pub fn signature(findings: &mut Findings, at: usize) {
    let (text, start) = (findings.text, at + "sig=".len());
    let length = text[start..]
        .bytes()
        .take(MAX_VALUE)
        .take_while(|it| it.is_ascii_alphanumeric() || b"%+/=_-".contains(it))
        .count();
    // A shorter one only marks where a link was found, as in a search engine's.
    if length >= 32
        && ["?", "&", "&amp;", "u0026"]
            .iter()
            .any(|it| text[..at].ends_with(it))
    {
        let is_azure = findings.around(&(at..at), 300).contains("sv=");
        report_token(findings, start..start + length, SIGNED_URL, is_azure);
    }
}

fn takes_key_in_path(host: &str, path: &str) -> bool {
    #[rustfmt::skip]
    const HOSTS: &[&str] = &["infura.io", "alchemy.com", "quiknode.pro", "hc-ping.com", "maker.ifttt.com"];
    let is_hook = |part: &str| {
        matches!(
            part.trim_end_matches('s'),
            "hook" | "webhook" | "build_hook"
        )
    };
    HOSTS.iter().any(|known| host.ends_with(known))
        || host.starts_with("hook")
        || !host.ends_with("github.com") && path.rsplit('/').skip(1).take(3).any(is_hook)
        || path.starts_with("v1/integrations/deploy/")
}

fn report_token(findings: &mut Findings, span: Range<usize>, kind: &'static str, is_sure: bool) {
    let value = &findings.text[span.clone()];
    if (is_uuid(value) || is_generated(value) && !reads_as_name(value))
        && is_plausible(value)
        && !public::is_for_clients(findings, &span)
    {
        let sure = is_sure && !findings.is_illustration();
        findings.matches.push(Match::generated(span, kind, sure));
    }
}

/// Go's `user:password@tcp(host)` and Oracle's `user/password@host`, from a cue at either end.
pub fn password_in_connection(findings: &mut Findings, at: usize) {
    let text = findings.text;
    let near = super::window(text, &(at..at), 200);
    let password = if text[at..].starts_with('@') {
        let login = text[near.start..at].rsplit(ends_address).next();
        let is_word = |text: &str| {
            text.len() > 1
                && text
                    .bytes()
                    .all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
        };
        // With no host, only a plain name of a database tells the string from noise.
        let database = text[at..near.end]
            .strip_prefix("@/")
            .and_then(|it| it.split(|c| ends_address(c) || c == '?').next());
        let login = login
            .and_then(|login| login.split_once(':'))
            .filter(|(user, _)| {
                user.rsplit('=').next().is_some_and(is_word) && database.is_none_or(is_word)
            });
        login.map(|(_, password)| at - password.len()..at)
    } else {
        let line = text[at..near.end].lines().next().unwrap_or_default();
        let login = line.split_once('@').map(|(login, _)| login);
        login.and_then(|login| Some(at + login.find('/')? + 1..at + login.len()))
    };
    if let Some(span) = password {
        judge(findings, Meaning::PASSWORD, &Assigned::literal(span));
    }
}

/// `IDENTIFIED [WITH plugin] BY 'password'`, from a cue inside its first word.
pub fn password_in_sql(findings: &mut Findings, at: usize) {
    let text = findings.text;
    let clause = text[at..text.floor_char_boundary(at + 200)].to_ascii_lowercase();
    let is_keyword = text.as_bytes()[at.saturating_sub(6)..at].eq_ignore_ascii_case(b"identi");
    let Some((plugin, rest)) = clause.split_once(" by ").filter(|_| is_keyword) else {
        return;
    };
    let value = rest.trim_start_matches([' ', '\\', '\'', '"']);
    let start = at + clause.len() - value.len();
    let is_quoted = value.len() < rest.len();
    let ends = |c: char| c.is_whitespace() || "'\"\\".contains(c) || c == ';' && !is_quoted;
    let span = start..start + value.find(ends).unwrap_or(value.len());
    // Without quotes the same words are English.
    let is_statement = is_quoted || text[at..].starts_with("FIED");
    if is_statement && plugin.split(' ').count() <= 3 {
        judge(findings, Meaning::PASSWORD, &Assigned::literal(span));
    }
}
