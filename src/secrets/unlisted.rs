//! Tokens of providers that the tables lack. Most have the same shape: a short label, then random
//! characters. Others are known by the name of their service, by the sentence that leads up to them,
//! or by standing alone in a file of settings.

use std::ops::Range;

use super::assigned::{is_bare_token, is_plausible};
use super::randomness::{
    has_both_cases, is_generated, is_hex, is_jumble, is_name_like, is_uuid, words,
};
use super::{Findings, Match, cues, names, public};
use crate::base::paths;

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
/// Widely used services whose keys have no prefix. A map of keys calls each by its service alone.
#[rustfmt::skip]
const SERVICES: &[&str] = &[
    "adyen", "airbrake", "airtable", "alchemy", "alphavantage", "asana", "auth0", "bitly",
    "browserstack", "buildkite", "circleci", "clearbit", "cloudinary", "cloudsmith", "codacy",
    "codecov", "coinbase", "coingecko", "coinmarketcap", "crowdin", "deepl", "dropbox", "etherscan",
    "eventbrite", "facebook", "fastly", "finnhub", "flickr", "freshdesk", "geocodio", "giphy",
    "hubspot", "infura", "intercom", "ipinfo", "ipstack", "jira", "klaviyo", "lokalise", "mailchimp",
    "mailjet", "mandrill", "messagebird", "netlify", "newrelic", "nexmo", "omdb", "opencage",
    "openweather", "openweathermap", "opsgenie", "pagerduty", "paypal", "pexels", "pipedrive", "plaid",
    "pushbullet", "pushover", "rapidapi", "rollbar", "saucelabs", "sendinblue", "shodan", "sparkpost",
    "splunk", "spotify", "tmdb", "todoist", "transifex", "travis", "trello", "twitch", "twitter",
    "unsplash", "vercel", "vimeo", "virustotal", "vonage", "yelp", "zoom",
];
/// Files of settings and notes, in which a name and a value have a line to themselves.
#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "env", "ini", "cfg", "conf", "properties", "toml", "tfvars", "yml", "yaml", "txt",
];
/// Settings that are random and no secret.
#[rustfmt::skip]
const RANDOM_SETTINGS: &[&str] = &[
    "salt", "nonce", "iv", "address", "wallet", "contract", "mint", "program", "folder", "sheet",
    "spreadsheet", "document", "form", "name", "bucket", "content", "data", "value", "secure",
    "verification", "signature", "integrity", "cid", "peer", "tag", "image", "app", "project",
    "uid", "cursor", "playlist", "channel", "drive", "video",
];
const MAX_LABEL_WORDS: usize = 4;
const MAX_PHRASE_WORDS: usize = 6;

pub fn find(findings: &mut Findings, run: Range<usize>) {
    let text = findings.text;
    let named = text[run.clone()].trim_end_matches(['=', '.']);
    let token = named.rsplit(['=', ':']).next().unwrap_or_default();
    let start = run.start + named.len() - token.len();
    let label = || names::label(&text[text.floor_char_boundary(start.saturating_sub(80))..start]);
    let is_named = || {
        let is_known = is_service_key(label(), token)
            || ends_line(&text[run.end..])
                && (is_lone_setting(findings, label(), start..start + token.len())
                    || is_announced(findings, start..start + token.len()));
        is_known && !public::is_lockfile(findings.path)
    };
    if token.len() <= 300
        && !token.contains('/')
        && (has_shape(token) || token.len() >= 20 && is_named())
        && is_plausible(token)
        && !findings.is_illustration()
    {
        let span = start..start + token.len();
        if !names::labels_an_id(label()) && !public::is_for_clients(findings, &span) {
            findings
                .matches
                .push(Match::generated(span, "token", false));
        }
    }
}

/// Whether the label is a service's name and no more. A commit's or an image's hash pins its version.
fn is_service_key(label: &str, token: &str) -> bool {
    let name = label.trim_matches([' ', '\t', '"', '\'', ':', '=', '$', '-']);
    let name = name.rsplit(' ').next().unwrap_or(name);
    let is_pin = || matches!(token.len(), 40 | 64) && is_hex(token);
    is_among(SERVICES, name)
        && (is_uuid(token) || is_bare_token(token) && is_generated(token) && !is_pin())
}

/// A line of one name and one long random value that is no hash. Few settings but keys look so.
fn is_lone_setting(findings: &Findings, label: &str, span: Range<usize>) -> bool {
    let value = &findings.text[span.clone()];
    let name = label.trim_matches([' ', '\t', '"', '\'', ':', '=']);
    let is_other = |word: &str| is_among(RANDOM_SETTINGS, word) || is_among(ID_WORDS, word);
    // With dashes, a value in one case is a UUID or a name with a hash in it.
    let is_random_part = |part: &str| part.len() >= 14 && has_both_cases(part) && is_jumble(part);
    let is_unbroken = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    value.len() >= 30
        && (is_unbroken || is_bare_token(value) && value.split(['-', '_']).any(is_random_part))
        && !is_hex(value)
        && is_jumble(value)
        && SETTINGS_EXTENSIONS.contains(&paths::extension(findings.path))
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
        && is_name_like(name)
        && !words(name).any(is_other)
        // A name that speaks of credentials has been weighed, and may be `site_key` or `token_id`.
        && cues::find(name).is_empty()
        && !public::is_under_public_heading(findings.text, span.start)
}

/// A value after words such as `the password for staging:`, on their line or alone below it.
fn is_announced(findings: &Findings, span: Range<usize>) -> bool {
    let (text, value) = (findings.text, &findings.text[span.clone()]);
    let before = &text[text.floor_char_boundary(span.start.saturating_sub(160))..span.start];
    let line = before.trim_end().rsplit('\n').next().unwrap_or_default();
    let is_word = |word: &&str| {
        let letters = word.trim_matches(['(', ')', ':']);
        !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let from_end = line.split_whitespace().rev().take_while(is_word);
    let mut phrase: Vec<&str> = from_end.take(MAX_PHRASE_WORDS).collect();
    phrase.reverse();
    let is_commit = value.len() == 40 && is_hex(value);
    before.ends_with(char::is_whitespace)
        && phrase.len() > 1
        && names::announces_credential(&phrase.join(" "))
        && is_bare_token(value)
        && is_generated(value)
        && !(is_commit || is_uuid(value) || findings.is_source())
}

fn ends_line(rest: &str) -> bool {
    let rest = rest.trim_start_matches(['"', '\'', ' ']);
    rest.is_empty() || rest.starts_with(['\r', '\n'])
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|it| it.eq_ignore_ascii_case(word))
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
