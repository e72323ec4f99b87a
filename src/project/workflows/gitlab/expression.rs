//! Evaluates the `if` of a rule.

use regex::RegexBuilder;

use crate::project::workflows::condition::combine;

/// Each bracket costs a level of recursion.
const MAX_LENGTH: usize = 2000;

#[derive(Clone, PartialEq)]
pub enum Term {
    Unset,
    Text(String),
    /// It depends on the run.
    Unknown,
}

pub type Lookup<'a> = &'a dyn Fn(&str) -> Term;

/// `None` if it depends on what is not known, or cannot be read.
pub fn holds(text: &str, lookup: Lookup) -> Option<bool> {
    let rest = Some(text).filter(|text| text.len() <= MAX_LENGTH)?;
    let mut reader = Reader { rest, lookup };
    let value = reader.any();
    value.filter(|_| reader.rest.trim().is_empty())
}

/// Whether the text matches `/pattern/flags`.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    let (pattern, flags) = pattern.strip_prefix('/')?.rsplit_once('/')?;
    let regex = RegexBuilder::new(pattern)
        .case_insensitive(flags.contains('i'))
        .size_limit(1 << 20)
        .build();
    Some(regex.ok()?.is_match(text))
}

struct Reader<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn any(&mut self) -> Option<bool> {
        let mut value = self.all();
        while self.eat("||") {
            value = combine([value, self.all()], true);
        }
        value
    }

    fn all(&mut self) -> Option<bool> {
        let mut value = self.comparison();
        while self.eat("&&") {
            value = combine([value, self.comparison()], false);
        }
        value
    }

    fn comparison(&mut self) -> Option<bool> {
        if self.eat("!") {
            return self.comparison().map(|value| !value);
        } else if self.eat("(") {
            let value = self.any();
            return self.eat(")").then_some(value).flatten();
        }
        let left = self.term();
        let Some(operator) = ["==", "!=", "=~", "!~"].into_iter().find(|it| self.eat(it)) else {
            return match left {
                Term::Unset => Some(false),
                Term::Text(text) => Some(!text.is_empty()),
                Term::Unknown => None,
            };
        };
        let is_match = match (left, self.term(), operator.ends_with('~')) {
            (Term::Unknown, ..) | (_, Term::Unknown, _) => None,
            (left, right, false) => Some(left == right),
            (Term::Text(text), Term::Text(pattern), true) => matches(&pattern, &text),
            (Term::Unset, Term::Text(pattern), true) => matches(&pattern, ""),
            (_, Term::Unset, true) => Some(false),
        };
        is_match.map(|is_match| is_match != operator.starts_with('!'))
    }

    fn term(&mut self) -> Term {
        if self.eat("${") {
            let name = self.word();
            self.eat("}");
            return (self.lookup)(name);
        } else if self.eat("$") {
            let name = self.word();
            return (self.lookup)(name);
        } else if self.eat("null") {
            return Term::Unset;
        }
        self.rest = self.rest.trim_start();
        let Some(quote) = self.rest.chars().next().filter(|c| "\"'/".contains(*c)) else {
            return Term::Unknown;
        };
        let mut ends = self.rest.match_indices(quote).skip(1).map(|(at, _)| at);
        let Some(end) = ends.find(|at| quote != '/' || !self.rest[..*at].ends_with('\\')) else {
            return Term::Unknown;
        };
        let literal = self.take(end + 1);
        Term::Text(if quote == '/' {
            literal.to_owned() + self.word()
        } else {
            literal[1..end].to_owned()
        })
    }
}
