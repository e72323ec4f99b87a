//! Finds where a bracketed piece of a word ends. The piece is parsed again afterwards, so a wrong
//! answer here becomes a gap.

use super::MAX_NESTING;
use super::syntax::Parsed;

#[derive(Clone, Copy, PartialEq)]
pub enum Inside {
    /// `$( )`: commands, with comments, here-documents and `case`.
    Commands,
    /// `(( ))` and `@( )`.
    Parentheses,
    Brackets,
    /// `${ }`; inside double quotes, a single quote is only a character.
    Braces {
        quoted: bool,
    },
    DoubleQuotes,
}

/// The offset of the closing character, for text that starts just after the opening one.
pub fn end_of(text: &str, inside: Inside) -> Parsed<usize> {
    scan(text.as_bytes(), 0, inside, 0)
}

fn scan(bytes: &[u8], mut at: usize, inside: Inside, depth: usize) -> Parsed<usize> {
    if depth > MAX_NESTING {
        return Err(format!("it nests more than {MAX_NESTING} levels deep"));
    }
    let nested = |from: usize, inside: Inside| scan(bytes, from, inside, depth + 1);
    let in_quotes = matches!(inside, Inside::DoubleQuotes | Inside::Braces { quoted: true });
    let commands = inside == Inside::Commands;
    let (start, mut open_cases, mut heredocs) = (at, 0usize, Vec::new());
    while let Some(&byte) = bytes.get(at) {
        let starts_word = at == start || b" \t\n;&|(".contains(&bytes[at - 1]);
        let rest = &bytes[at..];
        at = match (byte, inside) {
            (b'"', Inside::DoubleQuotes) | (b'}', Inside::Braces { .. }) | (b']', Inside::Brackets) => return Ok(at),
            (b')', Inside::Commands | Inside::Parentheses) if open_cases == 0 => return Ok(at),
            (b'\\', _) => at + 1,
            (b'"', _) => nested(at + 1, Inside::DoubleQuotes)?,
            (b'`', _) => closing_quote(bytes, at + 1, b'`', true)?,
            (b'\'', _) if !in_quotes => closing_quote(bytes, at + 1, b'\'', false)?,
            _ if rest.starts_with(b"$'") && !in_quotes => closing_quote(bytes, at + 2, b'\'', true)?,
            _ if rest.starts_with(b"$((") => nested(at + 2, Inside::Parentheses)?,
            _ if rest.starts_with(b"$(") => nested(at + 2, Inside::Commands)?,
            _ if rest.starts_with(b"${") => nested(at + 2, Inside::Braces { quoted: in_quotes })?,
            _ if rest.starts_with(b"((") && commands => nested(at + 1, Inside::Parentheses)?,
            (b'(', Inside::Commands | Inside::Parentheses) => nested(at + 1, inside)?,
            (b'[', Inside::Brackets) => nested(at + 1, inside)?,
            (b'#', Inside::Commands) if starts_word => line_end(bytes, at) - 1,
            _ if commands && rest.starts_with(b"<<<") => at + 2,
            _ if commands && rest.starts_with(b"<<") => {
                let (delimiter, end) = delimiter(bytes, at + 2);
                heredocs.push(delimiter);
                end - 1
            }
            (b'\n', Inside::Commands) => {
                heredocs.drain(..).fold(at, |at, delimiter| skip_body(bytes, at + 1, &delimiter))
            }
            _ if commands && starts_word && is_keyword(bytes, start, at, b"case") => {
                open_cases += 1;
                at
            }
            _ if commands && starts_word && rest.starts_with(b"esac") => {
                open_cases = open_cases.saturating_sub(1);
                at
            }
            _ => at,
        } + 1;
    }
    Err("a quote or bracket is not closed".to_owned())
}

pub fn closing_quote(bytes: &[u8], mut at: usize, quote: u8, escapes: bool) -> Parsed<usize> {
    while let Some(&byte) = bytes.get(at) {
        if byte == quote {
            return Ok(at);
        }
        at += if escapes && byte == b'\\' { 2 } else { 1 };
    }
    Err("a quote is not closed".to_owned())
}

/// Whether the word at `at` is `keyword` in the place of a command.
fn is_keyword(bytes: &[u8], start: usize, at: usize, keyword: &[u8]) -> bool {
    let is_word =
        bytes[at..].strip_prefix(keyword).is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    is_word && {
        let before = &bytes[start..at];
        let before = &before[..before.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1)];
        let leads: [&[u8]; 10] = [b"\n", b";", b"&", b"|", b"(", b")", b"{", b"do", b"then", b"else"];
        before.is_empty() || leads.iter().any(|lead| before.ends_with(lead))
    }
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// A here-document's delimiter without its quotes, and where it ends.
fn delimiter(bytes: &[u8], mut at: usize) -> (Vec<u8>, usize) {
    at += usize::from(bytes.get(at) == Some(&b'-'));
    at += bytes[at..].iter().take_while(|byte| b" \t".contains(byte)).count();
    let (mut name, mut quote) = (Vec::new(), None);
    while let Some(&byte) = bytes.get(at).filter(|byte| quote.is_some() || !b" \t\n;&|<>()".contains(byte)) {
        match byte {
            _ if quote == Some(byte) => quote = None,
            b'\'' | b'"' if quote.is_none() => quote = Some(byte),
            b'\\' if quote.is_none() => {}
            _ => name.push(byte),
        }
        at += 1;
    }
    (name, at)
}

/// The last offset of a here-document. Inside `$( )`, bash also ends it at `EOF)`.
fn skip_body(bytes: &[u8], mut at: usize, delimiter: &[u8]) -> usize {
    while at < bytes.len() {
        let end = line_end(bytes, at);
        let tabs = bytes[at..end].iter().take_while(|byte| **byte == b'\t').count();
        match bytes[at + tabs..end].strip_prefix(delimiter) {
            Some([]) => return end,
            Some(rest @ [b')', ..]) => return end - rest.len() - 1,
            _ => at = end + 1,
        }
    }
    bytes.len()
}
