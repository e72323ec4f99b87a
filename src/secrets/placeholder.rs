//! Tells values that a person made up, or that only refer to a secret, from random ones.

use super::randomness::{
    is_hex, is_jumble, is_name_like, is_random, is_short_jumble, is_uuid, reads_as_name, variety,
    words,
};

#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "example", "sample", "placeholder", "your", "dummy", "redacted", "masked", "changeme", "changeit", "replace", "insert",
    "fake", "mock", "todo", "fixme", "foobar", "deadbeef", "a1b2c3", "1a2b3c", "abc123", "qwerty",
    "xxxxx", "*****", "00000000", "insecure", "notareal", "notreal", "mysecret",
];
/// A value that is a sentence with one of these speaks to its reader.
#[rustfmt::skip]
const SENTENCE_WORDS: &[&str] = &[
    "change", "not", "here", "please", "enter", "put", "paste", "this", "the", "must", "should",
    "some", "something", "random", "generate", "generated", "set", "unset", "fill", "my", "very",
];

/// Pieces of the values that standards, providers' manuals and emulators print, and of the hashes of nothing.
#[rustfmt::skip]
const DOCUMENTED_EXAMPLES: &[&str] = &[
    "4eC39HqLy", "BQokikJOv", "26PHem9Ah", "Eby8vdM02x", "C2y6yDjf5", "2YotnFZFE", "tGzv3JOkF",
    "7Fjfp0ZBr", "mF_9.B5f", "Kz~8mXK1E", "AAHdqTcvC", "ABC-DEF12", "3ax6xnjp2", "DaGmWKa4J",
    "16C7e42F2", "e3b0c4429", "d41d8cd98", "da39a3ee5", "JBSWY3DPEHPK", "DdI0hCZtE",
    "123e4567-e89b", "550e8400-e29b", "N7UND0Ugj", "6LeIxAcTAAAA", "bAqhcVzrh", "625729a08b95",
    "850181e4652d", "0102030405",
];

/// Whether a token's body, or an assigned value, was typed as a stand-in.
pub fn is_made_up(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let bytes = lowered.as_bytes();
    let counts_up = || {
        lowered
            .replace(['-', ' '], "")
            .as_bytes()
            .windows(7)
            .any(|run| {
                run.windows(2)
                    .all(|pair| pair[1] == pair[0].wrapping_add(1))
            })
    };
    let has_period = |period: usize| bytes[period..] == bytes[..bytes.len() - period];
    let repeats =
        || (16..100).contains(&bytes.len()) && (1..=bytes.len().min(40) / 2).any(has_period);
    // Capitals do not count: in base64 a row of `A` is zeros, which some formats have.
    let is_padded = || {
        let mut rows = value.as_bytes().chunk_by(|a, b| a == b);
        rows.any(|row| row.len() >= 16 && row[0].is_ascii_lowercase())
    };
    // A long random value spells a short word now and then, but in a jumble of cases.
    let spells = |word: &str| {
        lowered.contains(word)
            && lowered
                .match_indices(word)
                .any(|(at, _)| word.len() > 4 || words(&value[at..at + word.len()]).count() == 1)
    };
    let is_sentence = || {
        let says = |word: &str| {
            SENTENCE_WORDS
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        value.split(['-', '_', ' ', '.']).any(says) && !is_random(value) && !is_jumble(value)
    };
    variety(value) < (value.len() / 3).clamp(4, 8)
        || counts_up()
        || ["1234", "5678", "abcd"]
            .iter()
            .all(|row| lowered.contains(row))
        || repeats()
        || is_padded()
        || value.contains("....")
        || lowered.split('-').any(|group| group == "xxxx")
        || PLACEHOLDER_WORDS.iter().copied().any(spells)
        || is_sentence()
        || is_uuid(value) && variety(&value[24..]) <= 2
        || spells_in_digits(&lowered, &["changeme", "example", "placeholder"])
        || DOCUMENTED_EXAMPLES
            .iter()
            .any(|piece| value.contains(piece))
}

/// Whether one of the words is there with digits for some of its letters, as in `p455w0rd`.
fn spells_in_digits(lowered: &str, words: &[&str]) -> bool {
    const LETTERS: &[u8; 10] = b"oizeasgtbg";
    let letter = |byte: u8| match byte {
        b'0'..=b'9' => LETTERS[usize::from(byte - b'0')],
        _ => byte,
    };
    words.iter().any(|word| {
        let mut stretches = lowered.as_bytes().windows(word.len());
        stretches.any(|it| it.iter().map(|byte| letter(*byte)).eq(word.bytes()))
    })
}

/// Whether the value says where a secret is, or stands for one, without being it.
pub fn is_reference(value: &str) -> bool {
    #[rustfmt::skip]
    const REFERENCE_PREFIXES: &[&str] = &[
        "vault:", "op://", "arn:", "env:", "file:", "ref+", "secret:", "secrets.", "var.", "local.",
        "data.", "module.", "process.", "os.", "self.", "this.", "config.", "settings.",
        "projects/", "ENC[", "ENC(", "encrypted:", "!vault", "!secret", "!Ref", "!Sub", "!Get",
        "@Microsoft.", "./", "../", "~/", "$env:", "{cipher}", ".$", "npm:", "workspace:",
        "github:", "gitlab:", "catalog:", "link:", "patch:", "/usr/", "/etc/", "/var/", "/run/",
        "<<", "/home/", "/opt/", "/tmp/", "@Model.", "@ViewBag.",
    ];
    const BRACKETS: [(&str, &str); 9] = [
        ("${", "}"),
        ("{{", "}}"),
        ("$(", ")"),
        ("#{", "}"),
        ("%(", ")"),
        ("<%", "%>"),
        ("%{", "}"),
        ("%<", ">"),
        ("{$", "}"),
    ];
    let is_name = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c))
            && !(text.len() > 9 && is_random(text))
    };
    let is_wrapped = [
        ("<", ">"),
        ("<", ""),
        ("{", "}"),
        ("[", "]"),
        ("%", "%"),
        ("@", "@"),
        ("__", "__"),
        ("$", "$"),
        ("$", ""),
        ("$$", ""),
        ("/", ""),
        ("*", ""),
        ("&", ""),
        (":", ""),
    ]
    .iter()
    .any(|(open, close)| {
        value
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close))
            .is_some_and(is_name)
    });
    // A generated password may hold the same brackets, but not a name between them.
    let interpolates = BRACKETS.iter().any(|(open, close)| {
        value
            .split_once(open)
            .is_some_and(|(before, rest)| match rest.split_once(close) {
                Some((inside, _)) => before.is_empty() || is_name(inside) || !is_random(inside),
                None => before.is_empty() && !is_random(rest),
            })
    });
    let has_field = [('{', '}'), ('<', '>')].iter().any(|(open, close)| {
        let field = value
            .split_once(*open)
            .and_then(|(_, rest)| rest.split_once(*close));
        field.is_some_and(|(field, _)| is_name(field) && is_name_like(field))
    });
    // Such as `AUTH_SAML_SECRET`, and the `name:$version` of a package.
    let names_a_setting = ["_ID", "_SECRET", "_KEY", "_TOKEN", "_PASSWORD"]
        .iter()
        .any(|it| value.ends_with(it));
    let is_variable = value
        .bytes()
        .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && (names_a_setting
            || !is_jumble(value)
                && value.split('_').filter(|part| is_name_like(part)).count() >= 2);
    let ends_in_variable = value
        .split_once(":$")
        .is_some_and(|(name, variable)| is_name(name) && is_name(variable));
    is_wrapped
        || is_variable
        || ends_in_variable
        || interpolates
        || has_field
        || value.contains("://")
        || REFERENCE_PREFIXES
            .iter()
            .any(|start| value.starts_with(start))
}

/// Words that say what a password is, and so are no password.
#[rustfmt::skip]
const SELF_DESCRIPTIONS: &[&str] = &[
    "passw", "passphrase", "pwd", "pa55", "p@ss", "p4ss", "pa$$", "secret", "s3cr3t", "s3cret", "test",
    "default", "demo", "hunter", "asdf", "letmein", "1234", "token", "local", "invalid", "wrong",
];
/// Stock passwords, which people also work into real ones.
const STOCK_PASSWORDS: &[&str] = &["admin", "postgres", "mysql", "root", "guest", "pass"];

/// Whether the value is a few words, of which one is a stock password or says what the value is.
pub fn is_stock_value(value: &str) -> bool {
    let is_stock = |word: &str| {
        let word = word.to_ascii_lowercase();
        STOCK_PASSWORDS.contains(&&*word) || SELF_DESCRIPTIONS.iter().any(|it| word.starts_with(it))
    };
    words(value).any(is_stock) && !is_random(value)
}

/// Whether a person ran their fingers over the keyboard. They repeat pairs of keys far more often than chance does.
pub fn is_mashed(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_repeat = |at: &usize| {
        bytes[..*at]
            .windows(2)
            .any(|pair| pair == &bytes[*at..at + 2])
    };
    value.contains("12345")
        || (16..=48).contains(&bytes.len())
            && bytes
                .iter()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            && !is_hex(value)
            && (0..bytes.len() - 1).filter(is_repeat).count() * 8 >= bytes.len().max(24)
}

/// Whether a person might use this as a password, and not as a word about passwords.
pub fn could_be_password(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let has = |class: fn(char) -> bool| value.chars().any(class);
    let has_part = |parts: &[&str]| parts.iter().any(|part| lowered.contains(part));
    let has_digit = has(|c| c.is_ascii_digit());
    let has_symbol = has(|c| c.is_ascii_punctuation() && !"_-./:|,;()".contains(c));
    let is_jumbled = (value.len() >= 12 || words(value).count() >= 4) && is_random(value);
    let is_address = value.split_once('@').is_some_and(|(_, host)| {
        [".com", ".org", ".net", ".io"]
            .iter()
            .any(|end| host.ends_with(end))
    });
    let is_pattern = value.starts_with('^') && value.ends_with('$')
        || value.contains("a-z")
        || (value.contains("\\d") || value.contains("%s")) && !is_jumbled;
    // Such as `required|min:8`, `retries=0` and `Tag:way=path`.
    let is_setting = value.split_once(['|', '=']).is_some_and(|(name, rest)| {
        !rest.is_empty() && is_word(name.rsplit(':').next().unwrap_or(name))
    });
    // Also a route's `controller#action`.
    let is_path = value.contains('/') && reads_as_name(&value.replace('#', "/"))
        || value.split('#').all(is_word) && value.contains('#');
    let is_stock = has_part(SELF_DESCRIPTIONS)
        || spells_in_digits(&lowered, &["password", "secret"])
        || has_part(STOCK_PASSWORDS) && !(has_digit && has_symbol || is_jumbled);
    has(|c| c.is_ascii_alphabetic())
        && (has_digit || has_symbol || is_jumbled || is_short_jumble(value))
        && !(is_address || is_pattern || is_setting || is_path || is_stock)
}

/// Whether this is a piece of a program: a regular expression, a format, a variable, an option, a map,
/// a list, a redirection, a call, a path to a field or the tag of a Go field.
pub fn is_code(value: &str) -> bool {
    ["[a-z", "[A-Z", "[0-9", "[\\u", "[\\\\u"]
        .iter()
        .any(|class| value.contains(class))
        || ["{}", "(?:", "(?<", "(.*", "(.+"]
            .iter()
            .any(|start| value.starts_with(start))
        || value
            .split_once("[^")
            .is_some_and(|(_, rest)| rest.contains("]+") || rest.contains("]*"))
        || value.split(':').any(|part| matches!(part, "%d" | "%s"))
        // A type in GraphQL, and a route in Laravel.
        || value.trim_end_matches(')') == "String!"
        || value.contains("Controller@")
        // A field in Ruby.
        || value.trim_end_matches([',', ')']).strip_prefix('@').is_some_and(is_word)
        || is_optional_chain(value)
        || is_list_of_words(value)
        || value.contains(">/dev/")
        || opens_subexpression(value)
        || is_interpolated_call(value)
        || value.split(['$', '%']).skip(1).any(starts_with_variable)
        || value
            .strip_prefix("--")
            .is_some_and(|option| option.split(['-', '=']).next().is_some_and(is_word))
        || value
            .split(',')
            .skip(1)
            .filter(|it| {
                it.split_once(':')
                    .is_some_and(|(name, _)| is_name_like(name))
            })
            .count()
            > 1
        || value.strip_suffix("()").is_some_and(is_name_like)
        || value.split_once(":\"").is_some_and(|(tag, _)| is_word(tag))
}

/// A word of another language with its letters escaped, as in `l\u00e9trehoz`. Its only digits are theirs.
pub fn is_escaped_word(value: &str) -> bool {
    let mut parts = value.split('\\');
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let starts_with_letter = |part: &str| {
        let end = match part.as_bytes() {
            [b'u', ..] => 5,
            [b'U', ..] => 9,
            _ => return false,
        };
        let code = part
            .get(1..end)
            .and_then(|code| u32::from_str_radix(code, 16).ok());
        code.is_some_and(|code| code > 0x7f) && !has_digit(&part[end..])
    };
    value.contains('\\') && !parts.next().is_some_and(has_digit) && parts.all(starts_with_letter)
}

/// Such as `request?.auth`, which templates put in quotes.
fn is_optional_chain(value: &str) -> bool {
    let is_field = |part: &str| {
        let name = part.trim_end_matches('?');
        name.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && is_name_like(name)
    };
    value.contains("?.") && value.split('.').all(is_field)
}

/// Such as the keywords or tags that a lexer calls a token.
fn is_list_of_words(value: &str) -> bool {
    let items = || value.split([',', '|']);
    items().count() >= 4 && items().filter(|item| is_word(item)).count() * 2 >= items().count()
}

/// The first word of `$(kubectl get …)` or `($reply.Content | …)`.
fn opens_subexpression(value: &str) -> bool {
    let start = value.strip_prefix("$(").or(value.strip_prefix("($"));
    start.is_some_and(|word| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"_-.=".contains(&byte))
    })
}

/// Such as `{encode(key)}`.
fn is_interpolated_call(value: &str) -> bool {
    let call = value.strip_prefix('{').and_then(|it| it.strip_suffix(")}"));
    call.and_then(|it| it.split_once('('))
        .is_some_and(|(function, _)| {
            function
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
        })
}

/// For what follows a `$` or a `%`: `DOMAIN` or `db_name`.
fn starts_with_variable(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    let name = &text[..text.len() - rest.len()];
    let shortest = if rest.starts_with(['-', '/']) { 3 } else { 6 };
    let is_spelled_so =
        name.contains('_') && name.len() >= 6 && is_word(&name.to_ascii_lowercase())
            || name.len() >= shortest && name.bytes().all(|byte| byte.is_ascii_uppercase());
    is_spelled_so && !is_jumble(text) && !rest.starts_with(|c: char| c.is_ascii_digit())
}

fn is_word(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        && is_name_like(text)
}

/// Whether these are words picked at random, and neither a sentence nor a name.
pub fn could_be_passphrase(value: &str) -> bool {
    #[rustfmt::skip]
    const ORDINARY_WORDS: &[&str] = &[
        "and", "for", "with", "from", "are", "was", "has", "you", "that", "can", "will", "new", "use",
        "user", "name", "key", "pass", "api", "app", "auth", "database", "credentials", "prod", "dev",
        "production", "service", "server", "config", "file", "value", "string", "required", "only",
    ];
    let is_in_phrase = |byte: u8| byte.is_ascii_alphanumeric() || b" -_.".contains(&byte);
    let Some(separator) = value
        .chars()
        .find(|c| !c.is_ascii_alphanumeric())
        .filter(|_| value.len() >= 20 && value.bytes().all(is_in_phrase))
    else {
        return false;
    };
    let lowered = value.to_ascii_lowercase();
    let is_picked = |word: &str| {
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
        (3..=10).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
            && !ORDINARY_WORDS.contains(&word)
    };
    let is_stock = |word: &str| {
        SELF_DESCRIPTIONS
            .iter()
            .chain(STOCK_PASSWORDS)
            .any(|it| word.starts_with(it))
    };
    // A label starts with a capital, and a constant is all capitals.
    let capitals = value.matches(|c: char| c.is_ascii_uppercase()).count();
    let count = value.split(separator).count();
    // The list for wallets has some ordinary words, but a sentence of this length has shorter ones.
    let is_seed =
        matches!(count, 12 | 24) && value.split(' ').all(|word| (3..=8).contains(&word.len()));
    count >= 4
        && (capitals == 0 || capitals == count && separator != ' ')
        && (is_seed || lowered.split(separator).all(is_picked))
        && !lowered.split(separator).any(is_stock)
        && !lowered
            .split(separator)
            .eq(["correct", "horse", "battery", "staple"])
        && !is_made_up(value)
}
