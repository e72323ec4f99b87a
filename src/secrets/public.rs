//! Values that look like credentials and are meant to be committed: hashes, versions, ciphertext and public keys.

use std::ops::Range;

use super::Findings;
use super::addresses::ends_address;
use super::randomness::{is_hex, is_jumble, is_name_like, is_uuid};
use crate::base::{paths, text};
use crate::source::Role;

/// Hashes, ids and keys that are meant to be seen.
pub fn is_public(value: &str) -> bool {
    #[rustfmt::skip]
    const PUBLIC_PREFIXES: &[&str] = &[
        "pk_live_", "pk_test_", "pk.", "sb_publishable_", "phc_", "age1", "ssh-", "ecdsa-",
        "AAAAB3Nza", "AAAAC3Nza", "MIIBIjAN", "MFkwEw", "sha1-", "sha256", "sha384", "sha512",
        "md5:", "h1:", "$2a$", "$2b$", "$2y$", "$argon2", "$1$", "$5$", "$6$", "$y$", "$apr1$",
        "$pbkdf2", "$scrypt", "pbkdf2", "scrypt:", "bcrypt", "{SHA", "{SSHA", "{MD5}", "{CRYPT}",
        "{bcrypt", "{scrypt", "{pbkdf2", "{argon2", "SCRAM-", "SHA256:", "data:", "-----",
        "pk_prod_", "pk_dev_", "pk-lf-", "NRJS-", "NRBR-", "appl_", "goog_", "rzp_live_", "rzp_test_",
        "FLWPUBK", "public-token-", "$P$", "$2x$", "{PBKDF2", "{ARGON2", "sha1:", "sha1$", "argon2",
        "hash:", "MIGfMA0", "MIICIjAN", "MIIBCgKC", "MCowBQYDK2V", "MHYwEAYH", "AEdPqrE",
    ];
    let is_twilio_account = value.len() == 34 && value.strip_prefix("AC").is_some_and(is_hex);
    // At 32 bytes it is a wallet's key; anything else in this notation is an address or a number.
    let is_number = value.len() != 66 && value.strip_prefix("0x").is_some_and(is_hex);
    let is_fingerprint = value.len() == 18 && value.strip_prefix("s-").is_some_and(is_hex);
    // The first part of a JSON Web Token only names its algorithm, and a short last one is no signature.
    let is_unsigned_token = value.starts_with("eyJhbGci")
        && value
            .rsplit_once('.')
            .map_or(value.len() <= 40, |(_, last)| {
                last.len() < 10 && value.len() < 100
            });
    // The public half of a wallet's extended key.
    let is_wallet =
        value.len() > 110 && matches!(value.as_bytes(), [b't' | b'x'..=b'z', b'p', b'u', b'b', ..]);
    is_number
        || is_wallet
        || is_unsigned_token
        || is_fingerprint
        || is_ciphertext(value)
        || is_generated_name(value)
        || names_an_algorithm(value)
        || value.len() == 35 && value.strip_prefix("pub").is_some_and(is_hex)
        || is_version(value)
        || is_twilio_account
        || value.ends_with(".googleusercontent.com")
        || value.ends_with("/aws4_request")
        || PUBLIC_PREFIXES.iter().any(|start| value.starts_with(start))
}

/// A version, alone or after a package's name. Manifests give them to packages such as `auth-token`.
pub fn is_version(value: &str) -> bool {
    let starts_with_version = |text: &str| {
        let version = text.trim_start_matches(['^', '~', '>', '<', '=', 'v']);
        let mut parts = version.splitn(3, '.');
        let is_number = |part: &str| part.parse::<u16>().is_ok();
        parts.by_ref().take(2).all(is_number) && parts.next().is_some()
    };
    starts_with_version(value)
        || value.split_once(':').is_some_and(|(package, version)| {
            let is_short = version.contains('.') && version.parse::<f32>().is_ok();
            !is_jumble(package) && (is_short || starts_with_version(version))
        })
}

/// A file's name, or that of a Kubernetes object or a database's index, with a hash in it.
fn is_generated_name(value: &str) -> bool {
    #[rustfmt::skip]
    const EXTENSIONS: &[&str] = &[
        "js", "mjs", "css", "json", "html", "png", "svg", "jpg", "pem", "key", "txt", "yaml", "yml",
    ];
    let is_object = value.rsplit_once('-').is_some_and(|(words, hash)| {
        matches!(hash.len(), 5 | 10)
            && !value.contains(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit() && c != '-')
            && hash.contains(|c: char| c.is_ascii_digit())
            && !hash.contains(['a', 'e', 'i', 'o', 'u'])
            && words.split('-').any(is_name_like)
    });
    // As Doctrine names them.
    let is_index = value.split_once('_').is_some_and(|(kind, hash)| {
        let is_kind = ["idx", "uniq", "fk"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(kind));
        is_kind && hash.len() <= 26 && is_hex(hash)
    });
    is_object || is_index || EXTENSIONS.contains(&paths::extension(value))
}

/// Whether the line at `at` is indented under a heading such as `encryptedData:` or `SPEC CHECKSUMS:`.
pub fn is_under_public_heading(text: &str, at: usize) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[text.floor_char_boundary(at.saturating_sub(16 << 10))..at].rsplit('\n');
    let own = lines.next().map_or(0, indent);
    own > 0
        && lines
            .find(|line| indent(line) < own && !line.is_empty())
            .is_some_and(|heading| {
                heading.len() < 80
                    && text::has_part(
                        heading,
                        &["encrypteddata", "checksums", "hashes", "digests"],
                    )
            })
}

fn names_an_algorithm(value: &str) -> bool {
    #[rustfmt::skip]
    const ALGORITHMS: &[&str] = &[
        "pbkdf2", "sha256", "sha384", "sha512", "sha-256", "hmacsha", "argon2", "aes256", "aes-256",
        "aes-128", "ed25519", "pkcs12", "base64", "oauth2", "utf-8",
    ];
    let lowered = value.to_ascii_lowercase();
    value.len() <= 40 && ALGORITHMS.iter().any(|name| lowered.contains(name))
}

/// What tools write in place of a secret, so that the file can be committed.
fn is_ciphertext(value: &str) -> bool {
    const HEADERS: &[&str] = &[
        "EJ[",               // ejson
        "![",                // Mule
        "{AES",              // WebLogic
        "AQICAH",            // AWS KMS
        "AQECAH",            // AWS KMS, older
        "AYADe",             // AWS Encryption SDK
        "AYABe",             // the same, unsigned
        "CiQA",              // Google Cloud KMS
        "CiUA",              // the same
        "gAAAAA",            // Fernet
        "U2FsdGVkX1",        // openssl enc
        "YWdlLWVuY3J5cHRpb", // age
        "AQAAANCMnd8",       // Windows data protection
        "01000000d08c9ddf",  // the same, from PowerShell
        "AQIAAA5mAAAApAAA",  // IIS's session keys, encrypted for one machine
        "AQAAAA",            // ASP.NET Identity's password hashes
    ];
    let is_base64 = |text: &str| {
        text.bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it))
    };
    // Maven and Jenkins.
    let in_braces = value.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    // A SealedSecret starts with the length of its RSA block.
    let is_sealed =
        value.len() > 340 && matches!(value.as_bytes(), [b'A', b'g' | b'Q', b'A'..=b'D', ..]);
    is_sealed
        || in_braces.is_some_and(|inside| inside.len() >= 24 && is_base64(inside))
        || HEADERS.iter().any(|header| value.starts_with(header))
}

/// Whether the value has the length and alphabet of MD5, SHA-1, SHA-256 or SHA-512.
pub fn is_digest(value: &str) -> bool {
    matches!(value.len(), 32 | 40 | 64 | 128) && is_hex(value)
}

/// Such a file lists packages, which may be named anything, with their hashes.
pub fn is_lockfile(path: &str) -> bool {
    let name = paths::file_name(path);
    matches!(
        paths::extension(name),
        "lock" | "lockfile" | "sum" | "resolved"
    ) || [".lock.", "-lock.", "shrinkwrap"]
        .iter()
        .any(|part| name.contains(part))
}

/// A page or a feed that a test reads was mostly saved from someone's site, with its keys for visitors.
pub fn is_saved_page(path: &str) -> bool {
    matches!(paths::extension(path), "html" | "htm" | "atom" | "rss")
        && Role::of(path).is_for_testing()
}

/// Both addresses of a badge in Markdown, `[![…](picture)](link)`, are there for every reader.
pub fn is_in_badge(text: &str, span: &Range<usize>) -> bool {
    let near = super::window(text, span, 600);
    let lead = text[near.start..span.start].rsplit_once("](http");
    lead.is_some_and(|(before, address)| {
        let end = text[span.end..near.end].trim_start_matches(|c| !ends_address(c));
        !address.contains(ends_address) && (before.ends_with(')') || end.starts_with(")]("))
    })
}

/// Whether the value is a parameter in a link's query.
pub fn is_in_query(text: &str, span: &Range<usize>) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    text[..span.start].strip_suffix('=').is_some_and(|name| {
        let lead = name.trim_end_matches(is_in_name);
        ["?", "&", "&amp;"].iter().any(|it| lead.ends_with(it)) && !lead.ends_with("&&")
    })
}

/// Whether a UUID is one of many, as in a table of well-known ids. Settings hold five at most.
pub fn is_among_ids(findings: &Findings, span: &Range<usize>) -> bool {
    let near = findings.around(span, 400).split(['"', '\'']);
    is_uuid(&findings.text[span.clone()])
        && findings.is_source()
        && near.filter(|it| is_uuid(it)).count() > 6
}

/// Whether what stands around a key shows that it is handed to every visitor or user of an app.
pub fn is_for_clients(findings: &Findings, span: &Range<usize>) -> bool {
    #[rustfmt::skip]
    const GOOGLE_CLIENTS: &[&str] = &[
        "authdomain", "firebaseapp.com", "\"current_key\"", "messagingsenderid", "gcm_sender_id",
        "google_app_id", "firebase_api_key", "firebaseconfig", "firebaseoptions",
        "com.google.android.geo", "maps/api/js", "maps/embed",
    ];
    #[rustfmt::skip]
    const ON_THE_LINE: &[&str] = &[
        "data-cf-beacon", "badge.svg", "/badge", "shields.io", "site-verification", "mixpanel.init",
        "alt=media", "bugsnag.start", "facebook_client_token", "facebookclienttoken",
    ];
    let near = super::window(findings.text, span, 300);
    let nearby = findings.text[near.clone()].to_ascii_lowercase();
    let offset = span.start - near.start;
    let lead = &nearby[text::line_span(&nearby, offset).start..offset];
    let value = &findings.text[span.clone()];
    if is_saved_page(findings.path) {
        true
    } else if value.starts_with("AIza") {
        paths::file_name(findings.path).starts_with("GoogleService-Info")
            || GOOGLE_CLIENTS.iter().any(|sign| nearby.contains(sign))
    } else {
        // A site's search box needs the name of its index, and a key that can only read.
        let is_search_box = value.len() == 32
            && (nearby.contains("indexname") || nearby.contains("docsearch"))
            && !lead.contains("admin");
        is_search_box
            || ON_THE_LINE.iter().any(|sign| {
                lead[lead.floor_char_boundary(lead.len().saturating_sub(100))..].contains(sign)
            })
    }
}
