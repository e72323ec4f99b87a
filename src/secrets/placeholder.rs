//! Tells made-up values from random ones.

const WORDS: [&str; 14] = [
    "example",
    "sample",
    "placeholder",
    "your",
    "dummy",
    "redacted",
    "changeme",
    "replace",
    "insert",
    "notreal",
    "xxxxx",
    "fake",
    "123456",
    "abcdef",
];

/// Whether the part of a token after its prefix was typed by a person.
pub fn is_fake_token(body: &str) -> bool {
    let lowered = body.to_ascii_lowercase();
    let distinct = body.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones();
    distinct < 7 || WORDS.iter().any(|word| lowered.contains(word))
}

/// A key's body is long enough to hold a short word by chance, so only variety counts.
pub fn is_fake_body(body: &str) -> bool {
    body.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() < 20
}
