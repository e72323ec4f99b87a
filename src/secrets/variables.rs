//! The secret values of env files and of the environment, which output may repeat in no known format.
//!
//! Each is hidden wherever it appears, so a value that is also an ordinary word must not count.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::is_secret_variable;
use super::placeholder::is_reference;
use super::public::is_public;
use super::randomness::{is_random, is_uuid, variety, words};
use crate::base::text::has_part;

const MIN_LENGTH: usize = 8;
/// From this length on, even one word is no accident.
const MIN_PHRASE: usize = 16;
/// From this length on, a random value in an env file is secret under any name but that of an id.
const MIN_GENERATED: usize = 20;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Without one of these, a name such as `STORAGE_KEY` as often holds a label as a credential.
#[rustfmt::skip]
const TELLING_PARTS: &[&str] = &[
    "pass", "pwd", "secret", "token", "api", "access", "private", "encrypt", "signing",
];
#[rustfmt::skip]
const PUBLIC_WORDS: &[&str] = &[
    "id", "sid", "uuid", "sha", "commit", "rev", "ref", "hash", "digest", "version", "public",
    "publishable", "anon", "site", "name", "host", "bucket", "project", "account", "tenant", "user",
    "username", "org", "client", "zone", "address", "fingerprint", "vite", "price",
];
/// What defaults and placeholders are made of. A word comes before those that it holds.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "placeholder", "development", "production", "postgresql", "postgres", "password", "changeme",
    "insecure", "example", "default", "replace", "testing", "secret", "change", "sample", "access",
    "please", "unsafe", "random", "string", "token", "dummy", "local", "admin", "super", "mysql",
    "minio", "redis", "guest", "value", "your", "here", "this", "test", "fake", "root", "pass",
    "user", "goes", "very", "auth", "demo", "todo", "api", "key", "dev", "not", "jwt", "app", "my",
    "me", "in", "is", "db", "123456", "1234", "123",
];

/// One spelling of a variable's secret.
pub struct KnownValue {
    pub text: String,
    pub variable: String,
    /// Where the variable is set, in words.
    pub source: String,
}

impl KnownValue {
    pub fn in_environment() -> Vec<Self> {
        let mut known = Vec::new();
        for (name, value) in std::env::vars_os() {
            if let Some((name, value)) = name.to_str().zip(value.to_str()) {
                let secret = secret_in(name, value).into_iter();
                known.extend(
                    secret.flat_map(|secret| Self::spellings(secret, name, "the environment")),
                );
            }
        }
        known
    }

    pub fn in_env_file(file: &str, text: &str) -> Vec<Self> {
        let variables = assignments(text);
        // A local database often has its name for a password too.
        let is_also_plain = |secret: &str| {
            let mut others = variables.iter();
            !is_random(secret)
                && others.any(|(name, value)| value == secret && !is_secret_variable(name))
        };
        let mut known = Vec::new();
        for (name, value) in &variables {
            let secret = secret_in(name, value).or(is_generated(name, value).then_some(value));
            if let Some(secret) = secret.filter(|secret| !is_also_plain(secret)) {
                known.extend(Self::spellings(secret, name, &format!("`{file}`")));
            }
        }
        known
    }

    /// As it is, inside a JSON string, and put into or taken out of a URL.
    fn spellings(secret: &str, variable: &str, source: &str) -> Vec<Self> {
        let quoted = serde_json::Value::from(secret).to_string();
        let mut spellings = vec![
            secret.to_owned(),
            quoted[1..quoted.len() - 1].to_owned(),
            utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string(),
            percent_decode_str(secret).decode_utf8_lossy().into_owned(),
        ];
        spellings.sort();
        spellings.dedup();
        let known = |text| Self {
            text,
            variable: variable.to_owned(),
            source: source.to_owned(),
        };
        spellings.into_iter().map(known).collect()
    }
}

/// The whole value if the name calls it a credential, or else the password of a URL.
fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    if value.len() < MIN_LENGTH {
        return None;
    }
    if let Some((_, address)) = value.split_once("://") {
        let (login, _) = address.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        let is_login = !user.contains('/') && user != password;
        return (is_login && is_distinctive(password, true)).then_some(password);
    }
    let is_telling = || {
        let name = name.to_ascii_lowercase();
        TELLING_PARTS.iter().any(|part| name.contains(part))
    };
    let names_secret = is_secret_variable(name) && name != "OLDPWD";
    (names_secret && is_distinctive(value, is_telling())).then_some(value)
}

/// Whether the value is a secret itself, and would not turn up in other text by chance.
fn is_distinctive(value: &str, may_be_chosen: bool) -> bool {
    if value.len() < MIN_LENGTH || variety(value) < 4 || is_reference(value) {
        return false;
    }
    let is_phrase = || value.len() >= MIN_PHRASE || words(value).count() >= 2;
    let is_file = value.contains('/') && value.contains('.') || value.ends_with(".json");
    is_random(value) || may_be_chosen && is_phrase() && !is_file && !is_stock(value)
}

fn is_stock(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let rest = STOCK_WORDS
        .iter()
        .fold(lowered.clone(), |rest, word| rest.replace(word, " "));
    lowered.starts_with("your") || rest.chars().filter(|c| c.is_alphanumeric()).count() < 3
}

fn is_generated(name: &str, value: &str) -> bool {
    value.len() >= MIN_GENERATED
        && !value.contains([' ', '.', ':', ',', '$'])
        && !has_part(name, PUBLIC_WORDS)
        && is_random(value)
        && !is_public(value)
        && !is_uuid(value)
        && !is_reference(value)
}

/// The variables of a dotenv file, with the values that a program gets.
fn assignments(text: &str) -> Vec<(&str, String)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let (mut variables, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let from_line = std::mem::replace(&mut rest, below);
        let Some((name, value)) = line.split_once('=') else {
            continue;
        };
        let name = name.trim().trim_start_matches("export ").trim_start();
        if name.is_empty() || !name.chars().all(is_in_name) {
            continue;
        }
        let value = value.trim_start();
        if let Some((inside, after)) = quoted(&from_line[line.len() - value.len()..]) {
            variables.push((name, inside));
            rest = after;
        } else {
            let bare = value.split(" #").next().unwrap_or(value);
            variables.push((name, bare.trim_end().to_owned()));
        }
    }
    variables
}

/// The value in the quotes that `text` starts with, which may span lines, and what follows them.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut characters = text.chars();
    let quote = characters.next().filter(|c| "\"'`".contains(*c))?;
    let mut value = String::new();
    loop {
        match characters.next()? {
            c if c == quote => return Some((value, characters.as_str())),
            '\\' if quote == '"' => match characters.next()? {
                'n' => value.push('\n'),
                c @ ('"' | '\\' | '$') => value.push(c),
                c => value.extend(['\\', c]),
            },
            '\r' => {}
            c => value.push(c),
        }
    }
}
