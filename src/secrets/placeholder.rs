//! Tells values that a person made up, or that only refer to a secret, from random ones.

#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "example", "sample", "placeholder", "your", "dummy", "redacted", "changeme", "change-me",
    "change_me", "replace", "insert", "notreal", "not-real", "not_real", "fake", "mock", "todo",
    "fixme", "foobar", "deadbeef", "a1b2c3", "1a2b3c", "abc123", "qwerty", "xxxxx", "*****",
    "00000000", "goes-here", "goes_here", "insecure",
];

/// Pieces of the values that standards, providers' manuals and emulators print, and of the hashes of nothing.
#[rustfmt::skip]
const DOCUMENTED_EXAMPLES: &[&str] = &[
    "4eC39HqLy", "BQokikJOv", "26PHem9Ah", "Eby8vdM02x", "C2y6yDjf5", "2YotnFZFE", "tGzv3JOkF",
    "7Fjfp0ZBr", "mF_9.B5f", "Kz~8mXK1E", "AAHdqTcvC", "ABC-DEF12", "3ax6xnjp2", "DaGmWKa4J",
    "16C7e42F2", "e3b0c4429", "d41d8cd98", "da39a3ee5",
];

/// Whether a token's body, or an assigned value, was typed as a stand-in.
pub fn is_made_up(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let bytes = lowered.as_bytes();
    let counts_up = || {
        bytes.windows(7).any(|run| {
            run.windows(2)
                .all(|pair| pair[1] == pair[0].wrapping_add(1))
        })
    };
    let has_period = |period: usize| bytes[period..] == bytes[..bytes.len() - period];
    let repeats =
        || (16..100).contains(&bytes.len()) && (1..=bytes.len().min(40) / 2).any(has_period);
    // A long random value spells a short word now and then, but in a jumble of cases.
    let spells = |word: &str| {
        lowered.contains(word)
            && lowered
                .match_indices(word)
                .any(|(at, _)| word.len() > 4 || words(&value[at..at + word.len()]).count() == 1)
    };
    variety(value) < (value.len() / 3).clamp(4, 8)
        || counts_up()
        || repeats()
        || value.contains("....")
        || PLACEHOLDER_WORDS.iter().copied().any(spells)
        || DOCUMENTED_EXAMPLES
            .iter()
            .any(|piece| value.contains(piece))
}

/// How many different characters there are.
pub fn variety(value: &str) -> usize {
    value
        .bytes()
        .fold(0u128, |seen, byte| seen | 1 << (byte & 127))
        .count_ones() as usize
}

/// Splits at punctuation, digits and changes of case: `apiKey_v2` is `api`, `Key`, `v`, `2`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let run = |from: usize, class: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| class(byte)).count()
        };
        let length = match run(0, u8::is_ascii_uppercase) {
            0 if bytes.first()?.is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => run(capitals, u8::is_ascii_lowercase),
            // The last capital of `APIKey` starts the next word.
            capitals => {
                capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}

/// Whether text reads like a generator's output and not like words or a number.
pub fn is_random(value: &str) -> bool {
    let (mut pronounceable, mut letters, mut numbers) = (0, 0, 0);
    // In one unbroken word of both cases, a run of capitals is chance.
    let is_one_mixed_word =
        !value.contains(['_', '-', '.', '/']) && value.contains(|c: char| c.is_ascii_lowercase());
    for word in words(value) {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            numbers += 1;
        } else {
            letters += word.len();
            let is_chance = is_one_mixed_word
                && word.len() > 3
                && word.bytes().all(|byte| byte.is_ascii_uppercase());
            pronounceable += if is_pronounceable(word) && !is_chance {
                word.len()
            } else {
                0
            };
        }
    }
    let has_long_hex = numbers >= 2
        && value
            .split(|c: char| !c.is_ascii_hexdigit())
            .any(|run| run.len() >= 16);
    let is_choppy =
        value.len() >= 16 && is_one_mixed_word && words(value).count() * 5 >= value.len() * 2;
    let tolerated_percent = if numbers >= 3 { 80 } else { 60 };
    letters >= 3 && (has_long_hex || is_choppy || pronounceable * 100 < letters * tolerated_percent)
}

/// Whether text is made of long words, which random characters all but never are.
pub fn is_wordy(value: &str) -> bool {
    let pronounceable: usize = words(value)
        .filter(|word| word.len() >= 4 && is_pronounceable(word))
        .map(str::len)
        .sum();
    pronounceable * 4 >= value.len() * 3
        && words(value).count() >= 2
        && value.contains(|c: char| c.is_ascii_lowercase() || c == '_')
}

/// Whether text could be a name that a programmer chose.
pub fn is_name_like(text: &str) -> bool {
    text.len() > 2 && !is_random(text) && words(text).any(is_pronounceable)
}

fn is_pronounceable(word: &str) -> bool {
    const ABBREVIATIONS: &[&str] = &[
        "id", "db", "js", "ts", "is", "to", "of", "on", "in", "by", "my", "no", "or", "at", "as",
        "jwt", "ssh", "ssl", "tls", "sql", "xml", "css", "pwd", "cfg", "str", "src", "tmp", "http",
        "https", "html", "csrf", "xsrf", "smtp", "grpc", "sdk", "kms", "gcp", "npm",
    ];
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let vowels = word.bytes().filter(is_vowel).count();
    let rare = word
        .bytes()
        .filter(|byte| b"qxzj".contains(&byte.to_ascii_lowercase()))
        .count();
    let flows = word.len() >= 3
        && vowels * 6 >= word.len()
        && rare * 4 <= word.len()
        && word
            .as_bytes()
            .split(is_vowel)
            .all(|consonants| consonants.len() <= 4);
    flows
        || word.len() >= 2
            && ABBREVIATIONS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether the value says where a secret is, or stands for one, without being it.
pub fn is_reference(value: &str) -> bool {
    #[rustfmt::skip]
    const REFERENCE_PREFIXES: &[&str] = &[
        "vault:", "op://", "arn:", "env:", "file:", "ref+", "secret:", "secrets.", "var.", "local.",
        "data.", "module.", "process.", "os.", "self.", "this.", "config.", "settings.",
        "projects/", "ENC[", "ENC(", "encrypted:", "!vault", "!secret", "!Ref", "!Sub", "!Get",
        "@Microsoft.", "./", "../", "~/", "$env:", "{cipher}", ".$", "npm:", "workspace:",
    ];
    const BRACKETS: [(&str, &str); 8] = [
        ("${", "}"),
        ("{{", "}}"),
        ("$(", ")"),
        ("#{", "}"),
        ("%(", ")"),
        ("<%", "%>"),
        ("%{", "}"),
        ("%<", ">"),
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
        ("{", "}"),
        ("[", "]"),
        ("%", "%"),
        ("@", "@"),
        ("__", "__"),
        ("$", "$"),
        ("$", ""),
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
    is_wrapped
        || interpolates
        || has_field
        || value.contains("://")
        || REFERENCE_PREFIXES
            .iter()
            .any(|start| value.starts_with(start))
}

/// Hashes, ids and keys that are meant to be seen.
pub fn is_public(value: &str) -> bool {
    #[rustfmt::skip]
    const PUBLIC_PREFIXES: &[&str] = &[
        "pk_live_", "pk_test_", "pk.", "sb_publishable_", "phc_", "age1", "ssh-", "ecdsa-",
        "AAAAB3Nza", "AAAAC3Nza", "MIIBIjAN", "MFkwEw", "sha1-", "sha256", "sha384", "sha512",
        "md5:", "h1:", "$2a$", "$2b$", "$2y$", "$argon2", "$1$", "$5$", "$6$", "$y$", "$apr1$",
        "$pbkdf2", "$scrypt", "pbkdf2", "scrypt:", "bcrypt", "{SHA", "{SSHA", "{MD5}", "{CRYPT}",
        "{bcrypt", "{scrypt", "{pbkdf2", "{argon2", "SCRAM-", "SHA256:", "data:", "-----",
    ];
    let is_twilio_account = value.len() == 34 && value.strip_prefix("AC").is_some_and(is_hex);
    // At 32 bytes it is a wallet's key; anything else in this notation is an address or a number.
    let is_number = value.len() != 66 && value.strip_prefix("0x").is_some_and(is_hex);
    is_uuid(value)
        || is_number
        || is_version(value)
        || is_twilio_account
        || value.ends_with(".googleusercontent.com")
        || PUBLIC_PREFIXES.iter().any(|start| value.starts_with(start))
}

pub fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Manifests give versions to packages with names such as `auth-token`.
fn is_version(value: &str) -> bool {
    let mut parts = value
        .trim_start_matches(['^', '~', '>', '<', '=', 'v'])
        .split('.');
    parts
        .by_ref()
        .take(2)
        .all(|part| part.parse::<u16>().is_ok())
        && parts.next().is_some()
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether a person might use this as a password, and not as a word about passwords.
pub fn could_be_password(value: &str) -> bool {
    const STOCK_PASSWORD_PARTS: &[&str] = &[
        "passw", "pa55", "p@ss", "p4ss", "secret", "s3cr3t", "test", "admin", "postgres", "mysql",
        "root", "guest", "default", "demo", "hunter", "asdf", "letmein", "1234", "token", "local",
        "invalid", "wrong",
    ];
    let lowered = value.to_ascii_lowercase();
    let has = |class: fn(char) -> bool| value.chars().any(class);
    let is_mixed =
        has(|c| c.is_ascii_digit()) || has(|c| c.is_ascii_punctuation() && !"_-./:|,".contains(c));
    let is_jumbled = (value.len() >= 12 || words(value).count() >= 4) && is_random(value);
    let is_address = value.split_once('@').is_some_and(|(_, host)| {
        [".com", ".org", ".net", ".io"]
            .iter()
            .any(|end| host.ends_with(end))
    });
    let is_pattern = value.starts_with('^') && value.ends_with('$')
        || value.contains("a-z")
        || (value.contains("\\d") || value.contains("%s")) && !is_jumbled;
    has(|c| c.is_ascii_alphabetic())
        && (is_mixed || is_jumbled)
        && !is_address
        && !is_pattern
        && !STOCK_PASSWORD_PARTS
            .iter()
            .any(|word| lowered.contains(word))
}
