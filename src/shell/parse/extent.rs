//! Finds where a bracketed piece of a word ends. The piece is parsed again afterwards, so a wrong
//! answer here becomes a gap.

use std::ops::Range;

use super::syntax::Parsed;
use crate::shell::limits::check_depth;

#[derive(Clone, Copy, PartialEq)]
pub enum Inside {
    /// A whole script, which nothing closes.
    Script,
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
    scan(text.as_bytes(), 0, inside, 0, &mut Vec::new())
}

/// The script with filler in place of what is quoted, substituted, a comment or a here-document.
/// Offsets are kept. The parser crate misreads such text and is slow on it, and only has to find its edges.
pub fn outline(script: &str) -> Parsed<String> {
    let mut hidden = Vec::new();
    scan(script.as_bytes(), 0, Inside::Script, 0, &mut hidden)?;
    let mut outline = script.as_bytes().to_vec();
    for (range, filler) in hidden {
        outline
            .get_mut(range)
            .into_iter()
            .for_each(|bytes| bytes.fill(filler));
    }
    Ok(String::from_utf8_lossy(&outline).into_owned())
}

fn scan(
    bytes: &[u8],
    mut at: usize,
    inside: Inside,
    depth: usize,
    hidden: &mut Vec<(Range<usize>, u8)>,
) -> Parsed<usize> {
    check_depth(depth)?;
    let nested =
        |from: usize, inside: Inside| scan(bytes, from, inside, depth + 1, &mut Vec::new());
    let in_quotes = matches!(
        inside,
        Inside::DoubleQuotes | Inside::Braces { quoted: true }
    );
    let commands = matches!(inside, Inside::Commands | Inside::Script);
    let (start, mut open_cases, mut heredocs, mut starts_word) = (at, 0usize, Vec::new(), true);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let mut hide = |opening: usize, end: usize| {
            hidden.extend((inside == Inside::Script).then_some((at + opening..end, b'x')));
            end
        };
        at = match (byte, inside) {
            (b'"', Inside::DoubleQuotes)
            | (b'}', Inside::Braces { .. })
            | (b']', Inside::Brackets) => return Ok(at),
            (b')', Inside::Commands | Inside::Parentheses) if open_cases == 0 => return Ok(at),
            (b'\\', _) if rest.get(1).is_some_and(|next| b" \t(){}".contains(next)) => {
                hide(1, at + 2) - 1
            }
            (b'\\', _) => at + 1,
            (b'"', _) => hide(1, nested(at + 1, Inside::DoubleQuotes)?),
            (b'`', _) => hide(1, closing_quote(bytes, at + 1, b'`', true)?),
            (b'\'', _) if !in_quotes => hide(1, closing_quote(bytes, at + 1, b'\'', false)?),
            (b'$', _) => match rest[1..] {
                [b'$', ..] => at + 1,
                [b'\'', ..] if !in_quotes => hide(2, closing_quote(bytes, at + 2, b'\'', true)?),
                [b'(', b'(', ..] => hide(2, nested(at + 2, Inside::Parentheses)?),
                [b'(', ..] => hide(2, nested(at + 2, Inside::Commands)?),
                [b'{', ..] => hide(2, nested(at + 2, Inside::Braces { quoted: in_quotes })?),
                [b'[', ..] if commands => hide(2, nested(at + 2, Inside::Brackets)?),
                _ => at,
            },
            (b'<' | b'>', _) if commands && rest.get(1) == Some(&b'(') => {
                hide(2, nested(at + 2, Inside::Commands)?)
            }
            (b'?' | b'*' | b'+' | b'@' | b'!', _) if commands && rest.get(1) == Some(&b'(') => {
                hide(2, nested(at + 2, Inside::Parentheses)?)
            }
            (b'(', _) if commands && rest.starts_with(b"((") => {
                nested(at + 1, Inside::Parentheses)?
            }
            (b'(', Inside::Commands | Inside::Parentheses) | (b'[', Inside::Brackets) => {
                nested(at + 1, inside)?
            }
            (b'#', _) if commands && starts_word => hide(1, line_end(bytes, at)) - 1,
            (b'<', _) if commands && rest.starts_with(b"<<<") => at + 2,
            (b'<', _) if commands && rest.starts_with(b"<<") => {
                let (name, end) = delimiter(bytes, at + 2);
                heredocs.push(Heredoc {
                    name,
                    strips_tabs: rest.starts_with(b"<<-"),
                    inside,
                });
                end - 1
            }
            (b'\n', _) if commands => heredocs.drain(..).fold(at, |at, heredoc| {
                let (body_end, last) = heredoc.extent(bytes, at + 1);
                hidden.push((at + 1..body_end.saturating_sub(1), b' '));
                last
            }),
            (b'c', Inside::Commands) if starts_word && is_keyword(bytes, start, at, b"case") => {
                open_cases += 1;
                at
            }
            (b'e', Inside::Commands) if starts_word && rest.starts_with(b"esac") => {
                open_cases = open_cases.saturating_sub(1);
                at
            }
            _ => at,
        } + 1;
        if !rest.starts_with(b"\\\n") {
            starts_word = b" \t\n;&|(".contains(&byte);
        }
    }
    if inside == Inside::Script {
        Ok(bytes.len())
    } else {
        Err("a quote or bracket is not closed".to_owned())
    }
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
    let is_word = bytes[at..]
        .strip_prefix(keyword)
        .is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    is_word && {
        let before = &bytes[start..at];
        let before = &before[..before
            .iter()
            .rposition(|byte| !b" \t".contains(byte))
            .map_or(0, |last| last + 1)];
        let leads: [&[u8]; 10] = [
            b"\n", b";", b"&", b"|", b"(", b")", b"{", b"do", b"then", b"else",
        ];
        before.is_empty() || leads.iter().any(|lead| before.ends_with(lead))
    }
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// A here-document's delimiter without its quotes, and where it ends.
fn delimiter(bytes: &[u8], mut at: usize) -> (Vec<u8>, usize) {
    at += usize::from(bytes.get(at) == Some(&b'-'));
    at += bytes[at..]
        .iter()
        .take_while(|byte| b" \t".contains(byte))
        .count();
    let (mut name, mut quote) = (Vec::new(), None);
    while let Some(&byte) = bytes
        .get(at)
        .filter(|byte| quote.is_some() || !b" \t\n;&|<>()".contains(byte))
    {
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

struct Heredoc {
    name: Vec<u8>,
    strips_tabs: bool,
    inside: Inside,
}

impl Heredoc {
    /// Where the body ends, and the last offset of the terminator. Inside `$( )`, bash also takes `EOF)` for one.
    fn extent(&self, bytes: &[u8], mut at: usize) -> (usize, usize) {
        while at < bytes.len() {
            let end = line_end(bytes, at);
            let tabs = bytes[at..end]
                .iter()
                .take_while(|byte| self.strips_tabs && **byte == b'\t')
                .count();
            match bytes[at + tabs..end].strip_prefix(&self.name[..]) {
                Some([]) => return (at, end),
                Some(rest @ [b')', ..]) if self.inside == Inside::Commands => {
                    return (at, end - rest.len() - 1);
                }
                _ => at = end + 1,
            }
        }
        (bytes.len(), bytes.len())
    }
}
