//! What a name says about the value that it is given.

use super::randomness::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Credential {
    /// A person may have chosen it.
    Password,
    /// A machine made it.
    Key,
}

/// Words that may follow the one that names a credential: `API_KEY_PROD`.
#[rustfmt::skip]
const SUFFIXES: &[&str] = &[
    "prod", "production", "live", "staging", "stage", "dev", "old", "new", "value", "base", "b",
    "hex", "raw", "v", "default", "primary", "secondary", "str", "string", "replica", "readonly",
    "ro", "rw", "backup", "uat", "qa",
];
#[rustfmt::skip]
const STAND_IN_WORDS: &[&str] = &[
    "example", "sample", "dummy", "fake", "mock", "hashed", "encrypted", "masked", "expected",
    "invalid", "wrong", "csrf", "xsrf", "sealed", "ciphertext", "authenticity", "synchronizer",
];
/// A key may be meant for all to see; a password or a secret never is.
#[rustfmt::skip]
const PUBLIC_WORDS: &[&str] = &[
    "public", "pub", "publishable", "site", "anon", "sitekey", "publickey", "pubkey",
    "instrumentationkey",
];
#[rustfmt::skip]
const SECRET_KEY_QUALIFIERS: &[&str] = &[
    "api", "secret", "access", "private", "priv", "auth", "encryption", "encrypt", "signing",
    "master", "app", "application", "client", "license", "licence", "account", "subscription",
    "service", "role", "admin", "session", "jwt", "hmac", "crypto", "aes", "shared", "deploy",
    "write", "server", "consumer", "integration", "routing", "webhook", "openai", "anthropic",
    "gemini", "stripe", "sendgrid", "preshared", "unseal", "validation", "decryption",
];
#[rustfmt::skip]
const PLAIN_KEY_QUALIFIERS: &[&str] = &[
    "cache", "sort", "partition", "primary", "foreign", "idempotency", "ssh", "gpg", "pgp", "host",
    "object", "row", "storage", "lock", "hash", "index", "group", "map", "translation", "dedup",
    "unique", "state", "search", "instrumentation", "spreadsheet", "document",
];
#[rustfmt::skip]
const PLAIN_TOKEN_QUALIFIERS: &[&str] = &[
    "page", "next", "continuation", "cancel", "cancellation", "sync", "cursor", "pagination",
    "resume", "idempotency", "request", "lock", "change", "key", "design", "color", "mint",
];

#[rustfmt::skip]
const SHORT_FOR_PASSWORD: &[&str] = &[
    "pass", "pwd", "dbpass", "dbpwd", "sshpass", "storepass", "keypass", "requirepass", "bindpw",
    "rootpw", "passcode", "psk", "mnemonic",
];
/// After the word for a credential, these make the name about something else: `PASSWORD_FILE`.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "id", "ids", "uuid", "guid", "name", "names", "ref", "arn", "url", "uri", "endpoint", "host",
    "file", "path", "dir", "hash", "sha", "md", "digest", "checksum", "fingerprint", "thumbprint",
    "salt", "iv", "nonce", "type", "kind", "header", "field", "param", "env", "var", "prefix",
    "suffix", "pattern", "regex", "regexp", "format", "chars", "alphabet", "charset", "policy",
    "algorithm", "version", "rev", "commit", "tag", "image", "address", "contract", "label", "hint",
    "message", "error", "text", "title", "user", "username", "email", "enc", "cert", "certificate",
    "length", "size", "class", "provider", "method", "scope", "audience", "issuer", "signature",
    "template",
];

#[rustfmt::skip]
const KEY_ENDINGS: &[&str] = &[
    "secret", "apikey", "secretkey", "accesskey", "privatekey", "authkey", "appkey",
];

/// How much doubt a name leaves that its value is a credential.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Clarity {
    /// Such as `maps_key`. Only a long random value counts.
    Vague,
    /// Such as `token`.
    Plain,
    /// Such as `client_secret`. Even a UUID or a row of words counts.
    Certain,
}

#[derive(Clone, Copy)]
pub struct Meaning {
    pub credential: Credential,
    pub clarity: Clarity,
}

impl Meaning {
    pub const PASSWORD: Self = Self::new(Credential::Password, Clarity::Certain);
    pub const KEY: Self = Self::new(Credential::Key, Clarity::Plain);
    pub const VAGUE: Self = Self::new(Credential::Key, Clarity::Vague);

    const fn new(credential: Credential, clarity: Clarity) -> Self {
        Self {
            credential,
            clarity,
        }
    }
}

pub fn meaning(name: &str) -> Option<Meaning> {
    let lowered: Vec<String> = words(name).map(str::to_ascii_lowercase).collect();
    let last = lowered.last()?.as_str();
    let before = lowered.iter().nth_back(1).map_or("", String::as_str);
    let is_among =
        |list: &[&str], words: &[String]| words.iter().any(|it| list.contains(&it.as_str()));
    // The name of a stored secret, and the field with which a form guards against forgery.
    if last == "secret" && matches!(before, "existing" | "tls" | "pull") || name == "_token" {
        return None;
    }
    // Sonar's name for a project, which often ends in random characters.
    if (before, last) == ("project", "key") && lowered[0] == "sonar" {
        return None;
    }
    if let Some(credential) = credential_in(name, &lowered) {
        let leaves_doubt = match last {
            "key" => !SECRET_KEY_QUALIFIERS.contains(&before),
            "token" => matches!(before, "" | "client"),

            "auth" | "credential" | "credentials" => true,
            _ => false,
        };
        let clarity = if leaves_doubt {
            Clarity::Plain
        } else {
            Clarity::Certain
        };
        return Some(Meaning::new(credential, clarity));
    }
    if is_among(STAND_IN_WORDS, &lowered) || is_among(PUBLIC_WORDS, &lowered) {
        return None;
    }
    match last {
        "pat" | "bearer" | "masterauth" => return Some(Meaning::KEY),
        "keys" if SECRET_KEY_QUALIFIERS.contains(&before) => return Some(Meaning::KEY),
        "passwords" | "apikeys" => return Some(Meaning::KEY),
        "tokens" | "secrets" | "creds" | "private" | "access" => return Some(Meaning::VAGUE),
        _ if last.ends_with("api") => return Some(Meaning::VAGUE),
        _ if last.ends_with("key") => {
            return (!PLAIN_KEY_QUALIFIERS.contains(&before)).then_some(Meaning::VAGUE);
        }
        _ => {}
    }
    // Up to two words may say whose it is: `DB_PASSWORD_REPLICA`.
    (lowered.len().saturating_sub(2)..lowered.len())
        .rev()
        .find_map(|length| {
            let (head, tail) = lowered.split_at(length);
            let credential = credential_in("", head)?;
            let is_topic = matches!(head.last()?.as_str(), "auth" | "authorization" | "pass");
            let is_clear =
                is_variable(name) && (head.len() > 1 || credential == Credential::Password);
            let clarity = if is_clear {
                Clarity::Plain
            } else {
                Clarity::Vague
            };
            (!is_topic && !is_among(ATTRIBUTES, tail)).then_some(Meaning::new(credential, clarity))
        })
}

/// Whether words that lead up to a value call it a credential, as `API key for staging` does.
pub fn announces_credential(phrase: &str) -> bool {
    let lowered: Vec<String> = words(phrase).map(str::to_ascii_lowercase).collect();
    let is_other = |word: &String| {
        [ATTRIBUTES, PUBLIC_WORDS, STAND_IN_WORDS]
            .iter()
            .any(|list| list.contains(&word.as_str()))
    };
    let ends_in_credential = |length: usize| match &lowered[..length] {
        [.., topic] if topic.starts_with("auth") || topic == "pass" => false,
        [.., kind, code] if code == "code" => matches!(kind.as_str(), "access" | "recovery"),
        head => credential_in("", head).is_some(),
    };
    !lowered.iter().any(is_other) && (1..=lowered.len()).any(ends_in_credential)
}

/// Whether a parameter such as `searchToken` says nothing of logging in. Sites keep a page's state in these.
pub fn could_be_page_state(parameter: &str) -> bool {
    const LOGIN_WORDS: &[&str] = &[
        "refresh", "bearer", "oauth", "security", "user", "bot", "id",
    ];
    let lowered: Vec<String> = words(parameter).map(str::to_ascii_lowercase).collect();
    matches!(&lowered[..], [.., qualifier, last] if last == "token"
        && !SECRET_KEY_QUALIFIERS.contains(&&**qualifier)
        && !LOGIN_WORDS.contains(&&**qualifier))
}

/// Whether a function of this name takes a user and then a password, as `BasicAuth` does.
pub fn is_login(function: &str) -> bool {
    let lowered = function.to_ascii_lowercase();
    [
        "auth",
        "authentication",
        "authenticator",
        "credential",
        "credentials",
    ]
    .iter()
    .any(|it| lowered.ends_with(it))
}

/// Whether it is spelled as environment variables are.
pub fn is_variable(name: &str) -> bool {
    name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// What a name that ends in a word for a credential stands for.
pub fn credential(name: &str) -> Option<Credential> {
    let lowered: Vec<String> = words(name).map(str::to_ascii_lowercase).collect();
    credential_in(name, &lowered)
}

fn credential_in(name: &str, lowered: &[String]) -> Option<Credential> {
    let is_suffix = |word: &&String| {
        SUFFIXES.contains(&word.as_str()) || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let mut from_end = lowered
        .iter()
        .rev()
        .skip_while(is_suffix)
        .map(String::as_str);
    let (last, before) = (from_end.next()?, from_end.next().unwrap_or_default());
    if lowered
        .iter()
        .any(|word| STAND_IN_WORDS.contains(&word.as_str()))
    {
        return None;
    }
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let is_abbreviated =
        SHORT_FOR_PASSWORD.contains(&last) && name != "PWD" || last == "pw" && !before.is_empty();
    if ends(&["password", "passwd", "passphrase"]) || is_abbreviated {
        Some(Credential::Password)
    } else if !ends(&["secret"])
        && before != "secret"
        && lowered
            .iter()
            .any(|word| PUBLIC_WORDS.contains(&word.as_str()))
    {
        None
    } else if ends(KEY_ENDINGS)
        || matches!(
            last,
            "credential" | "credentials" | "auth" | "authorization"
        )
    {
        Some(Credential::Key)
    } else if last == "key" {
        (SECRET_KEY_QUALIFIERS.contains(&before)
            || is_variable(name) && !PLAIN_KEY_QUALIFIERS.contains(&before))
        .then_some(Credential::Key)
    } else {
        (ends(&["token"]) && !PLAIN_TOKEN_QUALIFIERS.contains(&before)).then_some(Credential::Key)
    }
}

/// Whether an environment variable's name says that it holds a credential.
pub fn is_secret_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_connection = ["DATABASE", "DB", "MONGODB", "MONGO", "POSTGRES"]
        .iter()
        .any(|store| {
            name.ends_with(&format!("{store}_URL")) || name.ends_with(&format!("{store}_URI"))
        });
    is_connection
        || name.ends_with("_PAT")
        || name.ends_with("_DSN")
        || !matches!(&*name, "PASS" | "AUTH") && credential(&name).is_some()
}

/// The text that names the value after `before`: its own line, and for a line that only says `value`
/// or `default`, the line above that gives the name.
pub fn label(before: &str) -> &str {
    let mut lines = before.rsplit('\n');
    let own = lines.next().unwrap_or_default();
    let is_unnamed = words(own).eq(["value"]) || words(own).eq(["default"]);
    let gives_name = |line: &&str| {
        words(line)
            .next()
            .is_some_and(|word| matches!(word, "name" | "key" | "variable"))
    };
    is_unnamed
        .then(|| lines.find(gives_name))
        .flatten()
        .unwrap_or(own)
}

/// Whether the text before a value ends by calling it an id or a hash.
pub fn labels_an_id(before: &str) -> bool {
    #[rustfmt::skip]
    const ID_LABELS: &[&str] = &[
        "id", "sid", "uuid", "guid", "sha", "commit", "rev", "revision", "ref", "hash", "digest",
        "checksum", "md", "sum", "etag", "version", "fingerprint", "trace", "zone", "tenant",
        "account", "cache", "public",
    ];
    let is_label =
        |word: &&str| *word != "value" && !word.starts_with(|c: char| c.is_ascii_digit());
    let last: Vec<&str> = words(before).filter(is_label).collect();
    match last[..] {
        [.., label, key] if key.eq_ignore_ascii_case("key") => {
            matches!(
                label.to_ascii_lowercase().as_str(),
                "cache" | "public" | "idempotency"
            )
        }
        [.., label] => ID_LABELS.contains(&label.to_ascii_lowercase().as_str()),
        [] => false,
    }
}
