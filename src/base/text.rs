//! Small operations on text that every layer needs.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The largest text that is read, from a file or from git.
pub const MAX_BYTES: usize = 32 << 20;

/// Decodes UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As `decode`, without a copy of what is plain UTF-8.
pub fn decode_owned(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        Ok(text) => decode(text.as_bytes()).into_owned(),
        Err(error) => decode(error.as_bytes()).into_owned(),
    }
}

pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    std::fs::File::open(path)?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    Ok(decode(&bytes).into_owned())
}

/// Makes text safe to print: terminal escapes and invisible reordering are spelled out.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// As `inert`, and with line breaks spelled out too.
pub fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// The lower-case words of a name such as `test:unit` or `run_tests.sh`.
pub fn name_parts(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty())
        .map(str::to_lowercase)
}

/// Whether one of the name's parts is among these lower-case words.
pub fn has_part(name: &str, words: &[&str]) -> bool {
    name_parts(name).any(|part| words.contains(&part.as_str()))
}

/// Whether a name in any case style has one of these lower-case words.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lowercase {
            spaced.push(' ');
        }
        follows_lowercase = letter.is_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    let mut parts = spaced.split(|letter: char| !letter.is_alphanumeric());
    parts.any(|part| words.contains(&part))
}

/// The candidate closest in spelling, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The runs of letters, digits and underscores, with an empty text between two other characters.
pub fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// The line number, from 1, of a byte offset.
pub fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// The line around a byte offset, without its ending.
pub fn line_span(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
    let end = memchr::memchr2(b'\n', b'\r', &bytes[offset..]).map_or(text.len(), |at| offset + at);
    start..end
}

/// The numbers, from 1 and in order, of the lines that `after` adds. Line endings do not count.
pub fn added_lines(before: &str, after: &str) -> Vec<usize> {
    let indices = hunks(before, after).into_iter().flat_map(|hunk| hunk.after);
    indices.map(|index| index + 1).collect()
}

/// Lines that differ, counted from 0.
pub struct Hunk {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

pub fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let (start, [old, new]) = without_common_ends(before, after);
    let head = memchr::memchr_iter(b'\n', &before.as_bytes()[..start]).count();
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.lines());
    let widen = |lines: Range<u32>| head + lines.start as usize..head + lines.end as usize;
    // The histogram algorithm takes quadratic time when every other line changes.
    Diff::compute(Algorithm::Myers, &input)
        .hunks()
        .map(|hunk| Hunk {
            before: widen(hunk.before),
            after: widen(hunk.after),
        })
        .collect()
}

/// The two texts without the lines that both begin and end with, which are usually most.
/// The number is the offset at which both parts start.
pub fn without_common_ends<'a>(before: &'a str, after: &'a str) -> (usize, [&'a str; 2]) {
    /// Comparing this many bytes at once is far quicker, and a little overlap does no harm.
    const BLOCK: usize = 64;
    let (old, new) = (before.as_bytes(), after.as_bytes());
    let heads = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let shared = BLOCK * heads.take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &old[..shared]).map_or(0, |end| end + 1);
    let tails = old[start..].rchunks_exact(BLOCK);
    let tails = tails.zip(new[start..].rchunks_exact(BLOCK));
    let shared = BLOCK * tails.take_while(|(a, b)| a == b).count();
    let tail = memchr::memchr(b'\n', &old[old.len() - shared..]).map_or(0, |end| shared - end - 1);
    (
        start,
        [before, after].map(|text| &text[start..text.len() - tail]),
    )
}

/// The start of a commit's id, as people read it.
pub fn abbreviate(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::base::fuzz;

    const LINES: &[&str] = &["a line of some length, é\n", "b\r\n", "\n", "no end"];

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn hunks_turn_one_text_into_the_other(parts in prop::array::uniform4(fuzz::text_of(LINES))) {
            let [head, old, new, tail] = parts;
            let (before, after) = (format!("{head}{old}{tail}"), format!("{head}{new}{tail}"));
            let (mut lines, wanted) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
            for hunk in super::hunks(&before, &after).into_iter().rev() {
                lines.splice(hunk.before, wanted[hunk.after].iter().copied());
            }
            prop_assert_eq!(lines, wanted);
        }
    }
}
