//! Refuses an outline that the parser crate would take too long on, or overflow its stack with.

use crate::shell::limits::{MAX_WORDS, check_depth};
use crate::shell::parse::syntax::Parsed;

/// The parser crate recurses, and rereads its input, at each level of some brackets.
pub fn check(outline: &str) -> Parsed<()> {
    let mut depth = 0usize;
    for byte in outline.bytes() {
        match byte {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        check_depth(depth)?;
    }
    // Its own limits do not count these prefixes.
    let mut prefixes = 0;
    for word in outline
        .split([' ', '\t', '\\', '\n'])
        .filter(|word| !word.is_empty())
    {
        prefixes = if matches!(word, "time" | "-p" | "--" | "!" | "coproc") {
            prefixes + 1
        } else {
            0
        };
        check_depth(prefixes)?;
    }
    let mut words = outline
        .split([' ', '\t', '\n', ';', '&', '|', '(', '`'])
        .filter(|word| !word.is_empty());
    if words.nth(MAX_WORDS).is_some() {
        Err(format!("it has more than {MAX_WORDS} words"))
    } else {
        Ok(())
    }
}
