//! Reads a word from its source text. The parser crate's own reading misses substitutions and
//! keeps escapes, so only its word boundaries are used.

use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

use super::extent::{Inside, closing_quote, end_of, outline};
use super::syntax::{Operation, Parsed, Part, Word};
use crate::shell::limits::check_depth;
use crate::shell::parse;

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// A word of a command, where an unquoted separator means that the parser swallowed something.
    Argument,
    /// A pattern or operand, where spaces and operators are only text.
    Loose,
    DoubleQuotes,
    Heredoc,
}

pub fn read(text: &str, context: Context, depth: usize) -> Parsed<Word> {
    check_depth(depth)?;
    let mut reader = Reader {
        rest: text,
        context,
        depth,
        word: Word::new(),
    };
    while let Some(c) = reader.next() {
        reader.read_part(c)?;
    }
    Ok(reader.word)
}

/// Reads the elements of an array.
pub fn read_list(text: &str, depth: usize) -> Parsed<Vec<Word>> {
    let outline = outline(text)?.replace("\\\n", "xx");
    let (mut words, mut start) = (Vec::new(), 0);
    for piece in outline.split([' ', '\t', '\n']) {
        if let Some(word) = text
            .get(start..start + piece.len())
            .filter(|word| !word.is_empty() && !word.starts_with('#'))
        {
            words.push(read(word, Context::Argument, depth)?);
        }
        start += piece.len() + 1;
    }
    Ok(words)
}

struct Reader<'a> {
    rest: &'a str,
    context: Context,
    depth: usize,
    word: Word,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Takes the text before `end`, and drops the closing character there.
    fn take(&mut self, end: usize) -> &'a str {
        let taken = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        taken
    }

    fn take_inside(&mut self, opening: usize, inside: Inside) -> Parsed<&'a str> {
        self.rest = &self.rest[opening..];
        Ok(self.take(end_of(self.rest, inside)?))
    }

    fn is_quoted(&self) -> bool {
        matches!(self.context, Context::DoubleQuotes | Context::Heredoc)
    }

    fn push(&mut self, c: char, quoted: bool) {
        match (self.word.last_mut(), quoted) {
            (Some(Part::Quoted(text)), true) | (Some(Part::Bare(text)), false) => text.push(c),
            (_, true) => self.word.push(Part::Quoted(c.into())),
            (_, false) => self.word.push(Part::Bare(c.into())),
        }
    }

    fn nested(&self, text: &str, context: Context) -> Parsed<Word> {
        read(text, context, self.depth + 1)
    }

    fn commands(&self, text: &str) -> Parsed<Rc<super::syntax::Node>> {
        parse::script(text, self.depth + 1).map(Rc::new)
    }

    fn read_part(&mut self, c: char) -> Parsed<()> {
        let quoted = self.is_quoted();
        match c {
            '\\' => self.read_escape(),
            '$' => self.read_dollar()?,
            '`' => {
                let body = self.take(closing_quote(self.rest.as_bytes(), 0, b'`', true)?);
                let body = self.commands(&unescape_backticks(
                    body,
                    self.context == Context::DoubleQuotes,
                ))?;
                self.word.push(Part::Substitution { body, quoted });
            }
            _ if quoted => self.push(c, true),
            '\'' => {
                let text = self.take(closing_quote(self.rest.as_bytes(), 0, b'\'', false)?);
                self.word.push(Part::Quoted(text.to_owned()));
            }
            '"' => {
                let text = self.take_inside(0, Inside::DoubleQuotes)?;
                let parts = self.nested(text, Context::DoubleQuotes)?;
                self.word.extend(if parts.is_empty() {
                    vec![Part::Quoted(String::new())]
                } else {
                    parts
                });
            }
            '<' | '>' if self.rest.starts_with('(') => {
                let body = self.take_inside(1, Inside::Commands)?;
                self.word.push(Part::Process(self.commands(body)?));
            }
            // An extended glob is taken to match anything.
            '?' | '*' | '+' | '@' | '!' if self.rest.starts_with('(') => {
                let pattern = self.take_inside(1, Inside::Parentheses)?;
                let parts = self.nested(pattern, Context::Loose)?;
                self.word.extend(
                    parts
                        .into_iter()
                        .filter(|part| !matches!(part, Part::Bare(_) | Part::Quoted(_))),
                );
                self.word.push(Part::ExtendedGlob);
                self.push('*', false);
            }
            ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')'
                if self.context == Context::Argument =>
            {
                return Err(format!("an unquoted {c:?} stands inside a word"));
            }
            _ => self.push(c, false),
        }
        Ok(())
    }

    fn read_escape(&mut self) {
        match (self.next(), self.context) {
            (Some('\n'), _) => {}
            (Some(c @ ('$' | '`' | '\\')), _)
            | (Some(c @ '"'), Context::DoubleQuotes)
            | (Some(c), Context::Argument | Context::Loose) => self.push(c, true),
            (other, _) => std::iter::once('\\')
                .chain(other)
                .for_each(|c| self.push(c, true)),
        }
    }

    fn read_dollar(&mut self) -> Parsed<()> {
        while let Some(rest) = self.rest.strip_prefix("\\\n") {
            self.rest = rest;
        }
        let quoted = self.is_quoted();
        let part = match self.rest.chars().next() {
            Some('\'') if !quoted => {
                self.next();
                let text = self.take(closing_quote(self.rest.as_bytes(), 0, b'\'', true)?);
                // A NUL ends the string.
                Part::Quoted(
                    apply_escapes(text)
                        .split('\0')
                        .next()
                        .unwrap_or_default()
                        .to_owned(),
                )
            }
            Some('"') if !quoted => return Ok(()),
            Some('(') if self.starts_arithmetic() => {
                let text = self.take_inside(1, Inside::Parentheses)?;
                Part::Arithmetic(self.nested(text, Context::Heredoc)?)
            }
            Some('(') => {
                let body = self.take_inside(1, Inside::Commands)?;
                Part::Substitution {
                    body: self.commands(body)?,
                    quoted,
                }
            }
            Some('[') => {
                let text = self.take_inside(1, Inside::Brackets)?;
                Part::Arithmetic(self.nested(text, Context::Heredoc)?)
            }
            Some('{') => {
                let text = self.take_inside(1, Inside::Braces { quoted })?;
                self.braced_variable(text)?
            }
            _ => {
                let length = if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
                    1
                } else {
                    name_length(self.rest)
                };
                if length == 0 {
                    self.push('$', true);
                    return Ok(());
                }
                let (name, rest) = self.rest.split_at(length);
                self.rest = rest;
                Part::Variable {
                    name: name.to_owned(),
                    operation: Operation::Plain,
                    quoted,
                }
            }
        };
        self.word.push(part);
        Ok(())
    }

    /// `$((a) )` is a subshell in a substitution: only `))` closes arithmetic.
    fn starts_arithmetic(&self) -> bool {
        let inner = self.rest.strip_prefix("((");
        inner.is_some_and(|inner| {
            end_of(inner, Inside::Parentheses).is_ok_and(|end| inner[end..].starts_with("))"))
        })
    }

    fn braced_variable(&self, text: &str) -> Parsed<Part> {
        if text.starts_with([' ', '\t', '\n', '|', '(']) {
            return Err("`${ …}` runs commands in some shells".to_owned());
        }
        let sigil = text
            .chars()
            .next()
            .filter(|c| matches!(c, '#' | '!') && text.len() > 1);
        let text = &text[usize::from(sigil.is_some())..];
        let (name, rest) = text.split_at(name_length(text));
        let operand = |text: &str| match self.is_quoted() {
            // Inside double quotes, further double quotes only group.
            true if !text.contains(['$', '`']) => {
                self.nested(&text.replace('"', ""), Context::DoubleQuotes)
            }
            true => self.nested(text, Context::DoubleQuotes),
            false => self.nested(text, Context::Loose),
        };
        let after = |operators: &[&str]| {
            operators
                .iter()
                .find_map(|operator| rest.strip_prefix(operator))
        };
        let operation = if sigil == Some('#') && matches!(rest, "" | "[@]" | "[*]") {
            Operation::Length
        } else if sigil.is_some() {
            Operation::Other {
                words: operand(rest)?,
                evaluates: true,
            }
        } else if rest.is_empty() {
            Operation::Plain
        } else if rest == "[@]" {
            Operation::All
        } else if rest == "[*]" {
            Operation::Joined
        } else if let Some(word) = after(&[":-", "-", ":=", "="]) {
            Operation::Default {
                word: operand(word)?,
                assigns: after(&[":=", "="]).is_some(),
            }
        } else if let Some(word) = after(&[":+", "+"]) {
            Operation::Alternative(operand(word)?)
        } else if after(&[":?", "?"]).is_some_and(|message| !message.contains(['$', '`'])) {
            Operation::Plain
        } else if let Some(pattern) =
            after(&["%%", "%", "##", "#"]).filter(|pattern| !pattern.contains('\''))
        {
            let longest = rest.len() - pattern.len() == 2;
            Operation::Trim {
                pattern: self.nested(pattern, Context::Loose)?,
                from_end: rest.starts_with('%'),
                longest,
            }
        } else {
            let is_constant = rest.starts_with([':', '['])
                && !rest.contains(|c: char| c.is_alphabetic() || c == '$' || c == '=');
            Operation::Other {
                words: operand(rest)?,
                evaluates: !is_constant && !rest.starts_with(['/', '^', ',', '%', '#']),
            }
        };
        Ok(Part::Variable {
            name: name.to_owned(),
            operation,
            quoted: self.is_quoted(),
        })
    }
}

fn name_length(text: &str) -> usize {
    match text
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
    {
        0 => usize::from(text.starts_with(['@', '*', '#', '?', '-', '$', '!'])),
        length => length,
    }
}

/// Between backticks, a backslash protects only a backtick, a dollar, itself and an enclosing quote.
fn unescape_backticks(body: &str, in_double_quotes: bool) -> String {
    let mut script = String::new();
    let mut chars = body.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| {
            c == '\\' && (matches!(next, '`' | '$' | '\\') || in_double_quotes && *next == '"')
        });
        script.push(escaped.unwrap_or(c));
    }
    script
}

/// Applies the backslash escapes of `printf` and `echo -e`.
pub fn unescape(text: &str) -> String {
    // A NUL separates names for `xargs -0`, and must not pass for the mark of an unknown part.
    apply_escapes(text).replace('\0', "\n")
}

fn apply_escapes(text: &str) -> String {
    let mut result = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let Some(escape) = chars.next_if(|_| c == '\\') else {
            result.push(c);
            continue;
        };
        let meant = match escape {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'v' => '\x0b',
            'c' => chars
                .next()
                .map_or('c', |letter| char::from(letter as u8 & 0x1f)),
            'e' | 'E' => '\x1b',
            'x' => numeric_escape(&mut chars, 0, 16, 2),
            'u' => numeric_escape(&mut chars, 0, 16, 4),
            'U' => numeric_escape(&mut chars, 0, 16, 7),
            '0'..='7' => numeric_escape(&mut chars, escape as u32 - '0' as u32, 8, 2),
            '\\' | '\'' | '"' => escape,
            _ => {
                result.push('\\');
                escape
            }
        };
        result.push(meant);
    }
    result
}

/// Whether the text could name a variable or a positional parameter.
pub fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The character whose code starts with the digit `first` and goes on for at most `digits` more.
fn numeric_escape(chars: &mut Peekable<Chars>, first: u32, radix: u32, digits: usize) -> char {
    let more = std::iter::from_fn(|| {
        chars
            .next_if(|digit| digit.is_digit(radix))?
            .to_digit(radix)
    });
    char::from_u32(
        more.take(digits)
            .fold(first, |value, digit| value.wrapping_mul(radix) + digit),
    )
    .unwrap_or('?')
}
