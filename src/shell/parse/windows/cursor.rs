//! A place in the source, and the small steps that both parsers take from it.

use crate::shell::limits::check_depth;
use crate::shell::parse::syntax::Parsed;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    language: &'static str,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, language: &'static str, depth: usize) -> Self {
        Self {
            rest: source,
            language,
            depth,
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn advance(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    /// Takes a whole word, in any case.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self
            .rest
            .split_at_checked(keyword.len())
            .is_some_and(|(word, after)| {
                word.eq_ignore_ascii_case(keyword)
                    && !after.starts_with(|c: char| is_name_character(c) || "-.\\".contains(c))
            });
        if is_there {
            self.rest = &self.rest[keyword.len()..];
        }
        is_there
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// The text before `end`, which is taken too.
    pub fn take_until(&mut self, end: &str) -> Parsed<&'a str> {
        let Some((taken, rest)) = self.rest.split_once(end) else {
            return self.fail(&format!("`{}` is missing", end.trim()));
        };
        self.rest = rest;
        Ok(taken)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.fail(&format!("`{text}` is missing"))
        }
    }

    pub fn fail<T>(&self, problem: &str) -> Parsed<T> {
        Err(format!(
            "it does not parse as {} ({problem})",
            self.language
        ))
    }

    pub fn unexpected<T>(&self) -> Parsed<T> {
        match self.peek() {
            Some('\n') | None => self.fail("a line ends too early"),
            Some(character) => self.fail(&format!("`{}` is unexpected", character.escape_debug())),
        }
    }

    /// Parses one level deeper, within the limit.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        check_depth(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Passes PowerShell's spaces, comments and continued lines, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.is_at("#") {
                self.take_while(|c| c != '\n');
            } else if self.eat_any(&["`\n", "` "]).is_none() {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Looks for something on this or a later line, and stays here if it is not there.
    pub fn eat_after_lines(&mut self, eat: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut ahead = *self;
        ahead.skip_lines();
        let is_there = eat(&mut ahead);
        if is_there {
            *self = ahead;
        }
        is_there
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
