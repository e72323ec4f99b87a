//! Tells the output of a generator from words and names.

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
    !is_fluent(value) && has_few_words(value)
}

/// A part of `is_unguessable`, so it must never change either.
fn has_few_words(value: &str) -> bool {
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
        && !is_jumble(value)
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

/// Whether neighbouring characters meet as they seldom do in English. This also knows a key in one
/// case, whose letters `is_random` may be able to pronounce.
pub fn is_jumble(value: &str) -> bool {
    let (pairs, odd) = count_pairs(value);
    pairs >= 12 && odd * 10 >= pairs * 3
}

/// As `is_jumble`, for a few letters, of which more must be odd.
pub fn is_short_jumble(value: &str) -> bool {
    let (pairs, odd) = count_pairs(value);
    // Names have odd pairs in their abbreviations, but seldom without a dash or a capital between them.
    let is_one_word = value.bytes().all(|byte| byte.is_ascii_lowercase());
    pairs >= 7 && odd * 10 > pairs * if is_one_word { 4 } else { 5 }
}

/// Whether nearly all of it is letters that meet as they do in English.
fn is_fluent(value: &str) -> bool {
    let (pairs, odd) = count_pairs(value);
    pairs >= 8 && pairs * 3 >= value.len() * 2 && odd * 8 <= pairs
}

/// How many pairs of neighbours there are within words, and how many of them are odd.
fn count_pairs(value: &str) -> (usize, usize) {
    /// For each letter from `a`, those that commonly follow it.
    #[rustfmt::skip]
    const FOLLOWERS: [&str; 26] = [
        "bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklmorstu", "adeilorstu", "abcdefgiklmnopqrstvwxy",
        "aefilorstuy", "aehilnorsu", "aeiortu", "abcdefglmnoprstvxz", "eosu", "eis", "acdeilopstuy",
        "abdeimopsuy", "acdefgiklnopstuv", "abcdfgiklmnoprstuvw", "adehiloprstuy", "u",
        "abcdefgiklmnoprstuvy", "acefhiklmopstuwy", "acdefhilmnoprstuwy", "abcdefgilmnoprst", "aeio",
        "aehinors", "ceipt", "einpst", "e",
    ];
    const BITS: [u32; 26] = {
        let (mut bits, mut letter) = ([0; 26], 0);
        while letter < 26 {
            let mut followers = FOLLOWERS[letter].as_bytes();
            while let [follower, others @ ..] = followers {
                bits[letter] |= 1 << (*follower - b'a');
                followers = others;
            }
            letter += 1;
        }
        bits
    };
    let (mut pairs, mut odd) = (0, 0);
    for pair in value.as_bytes().windows(2) {
        let is_odd = match (pair[0], pair[1]) {
            (b'a'..=b'z', b'A'..=b'Z') => false,
            (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => {
                let [first, second] = [pair[0], pair[1]].map(|it| it.to_ascii_lowercase() - b'a');
                BITS[usize::from(first)] >> second & 1 == 0
            }
            (b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z') | (b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9') => {
                true
            }
            _ => continue,
        };
        pairs += 1;
        odd += usize::from(is_odd);
    }
    (pairs, odd)
}

/// Whether this is long and random enough to need no person's choice behind it.
pub fn is_generated(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let is_number = has_digit && is_hex(value) && value.len() >= if has_letter { 16 } else { 24 };
    is_number
        || value.len() >= 16
            && (is_jumble(value)
                || !is_fluent(value) && is_unguessable(value) && !reads_as_name(value))
}

/// Decides the length of a value's fingerprint, so it must never change.
pub fn is_unguessable(value: &str) -> bool {
    let is_varied =
        |c: char| "!#$%&*@^?".contains(c) || c.is_ascii_digit() || c.is_ascii_uppercase();
    value.len() >= 16 && value.contains(is_varied) && has_few_words(value)
}

/// Such as `x509-ca-v2.crt`: short parts, some of them words, with only separators between them.
pub fn reads_as_name(value: &str) -> bool {
    let parts = || value.split(['-', '_', '.', '/', ':', ',']);
    let is_plain = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && words(part).count() <= 2 + part.len() / 4
            && !is_jumble(part)
            && (part.len() <= 8 || !is_random(part))
    };
    parts().count() >= 2 && parts().all(is_plain) && parts().any(is_name_like) && !is_grouped(value)
}

/// Random characters in groups of one length, as licence keys and app passwords are printed.
fn is_grouped(value: &str) -> bool {
    let width = value.find('-').unwrap_or(0);
    let (pairs, odd) = count_pairs(value);
    width >= 4
        && value.split('-').count() >= 4
        && value.split('-').all(|group| group.len() == width)
        && odd * 5 >= pairs * 2
}

pub fn has_both_cases(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_uppercase())
        && value.contains(|c: char| c.is_ascii_lowercase())
}

pub fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_uuid(value: &str) -> bool {
    value.len() == 36
        && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.split('-').all(is_hex)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::Rng;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    #[test]
    fn keys_in_one_case_count_as_generated() {
        let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let base36 = b"abcdefghijklmnopqrstuvwxyz0123456789";
        for alphabet in [&base36[..], &base36[..26]] {
            let mut letter = || char::from(alphabet[rng.next_u32() as usize % alphabet.len()]);
            let keys = (0..2000).map(|_| (0..24).map(|_| letter()).collect::<String>());
            assert!(keys.filter(|key| !super::is_generated(key)).count() < 20);
        }
    }
}
