//! What the policy asks of a message, and the ways in which one falls short.

use super::header::{Header, is_word_character, without_pull_numbers};
use crate::policy::{CommitSettings, Preset};

pub const USUAL_TYPES: [&str; 11] = [
    "feat", "fix", "refactor", "perf", "style", "docs", "test", "chore", "revert", "build", "ci",
];
const DEFAULT_LIMIT: usize = 72;
const COMMITLINT_LIMIT: usize = 100;

pub struct Convention<'a> {
    pub settings: &'a CommitSettings,
    pub types: Vec<&'a str>,
    pub limit: usize,
    pub is_commitlint: bool,
}

#[derive(Debug, PartialEq)]
pub enum Problem<'a> {
    Empty,
    Padded,
    Malformed,
    UnknownType(&'a str),
    MissingScope,
    EmptyScope,
    UnknownScope(&'a str),
    NoDescription,
    Capital(&'a str),
    Period,
    TooLong(usize),
    LongBodyLine { number: usize, length: usize },
}

impl<'a> Convention<'a> {
    pub fn new(settings: &'a CommitSettings) -> Self {
        let is_commitlint = settings.preset.0 == Preset::Commitlint;
        let listed: Vec<&str> = settings.types.iter().map(String::as_str).collect();
        let limit = match settings.max_length {
            Some(0) => usize::MAX,
            Some(limit) => limit,
            None if is_commitlint => COMMITLINT_LIMIT,
            None => DEFAULT_LIMIT,
        };
        Self {
            settings,
            types: if listed.is_empty() {
                USUAL_TYPES.into()
            } else {
                listed
            },
            limit,
            is_commitlint,
        }
    }

    pub fn problems<'m>(&self, message: &'m str) -> Vec<Problem<'m>> {
        let Some(line) = message.lines().next() else {
            return vec![Problem::Empty];
        };
        let mut problems = Vec::new();
        if line.starts_with(char::is_whitespace)
            || self.is_commitlint && line.ends_with(char::is_whitespace)
        {
            problems.push(Problem::Padded);
        }
        let line = if self.is_commitlint {
            line.trim()
        } else {
            without_pull_numbers(line.trim())
        };
        match if self.is_commitlint {
            Header::parse_as_commitlint(line)
        } else {
            Header::parse(line)
        } {
            Some(header) => problems.extend(self.header_problems(&header)),
            None => problems.push(Problem::Malformed),
        }
        if self.settings.no_trailing_period && line.ends_with('.') && !line.ends_with("...") {
            problems.push(Problem::Period);
        }
        if self.length(line) > self.limit {
            problems.push(Problem::TooLong(self.length(line)));
        }
        if self.is_commitlint {
            problems.extend(self.long_body_line(message));
        }
        problems
    }

    fn header_problems<'m>(&self, header: &Header<'m>) -> impl Iterator<Item = Problem<'m>> {
        let kind =
            (!self.types.contains(&header.kind)).then_some(Problem::UnknownType(header.kind));
        let scope = match header.scope {
            None => self.settings.require_scope.then_some(Problem::MissingScope),
            Some(scope) if !self.is_commitlint && scope.trim().is_empty() => {
                Some(Problem::EmptyScope)
            }
            Some(scope) => (!self.allows_scope(scope)).then_some(Problem::UnknownScope(scope)),
        };
        let description = match header.description {
            "" => Some(Problem::NoDescription),
            description => self.capitalised_word(description).map(Problem::Capital),
        };
        [kind, scope, description].into_iter().flatten()
    }

    /// A scope may name several listed ones, as in `api,cli` or `api/auth`.
    pub fn allows_scope(&self, scope: &str) -> bool {
        let is_listed = |scope: &str| {
            self.settings
                .scopes
                .iter()
                .any(|listed| listed == scope.trim())
        };
        self.settings.scopes.is_empty()
            || is_listed(scope)
            || scope.split([',', '/', '\\']).all(is_listed)
    }

    /// The first word, if its capital is against the policy.
    pub fn capitalised_word<'m>(&self, description: &'m str) -> Option<&'m str> {
        let word = description.split(char::is_whitespace).next()?;
        let is_refused = word.starts_with(is_capital) && (self.is_commitlint || !is_name(word));
        (self.settings.lowercase_subject && is_refused).then_some(word)
    }

    /// Commitlint counts as JavaScript does, so an emoji is two characters.
    pub fn length(&self, text: &str) -> usize {
        if self.is_commitlint {
            text.encode_utf16().count()
        } else {
            text.chars().count()
        }
    }

    fn long_body_line(&self, message: &str) -> Option<Problem<'static>> {
        let is_measured = |line: &str| {
            !(line.starts_with('#') || line.trim_start().starts_with("gpg:") || has_url(line))
        };
        let lines = message
            .lines()
            .take_while(|line| line.strip_prefix('#') != Some(crate::git::SCISSORS));
        lines.zip(1..).skip(1).find_map(|(line, number)| {
            let length = self.length(line);
            (length > COMMITLINT_LIMIT && is_measured(line))
                .then_some(Problem::LongBodyLine { number, length })
        })
    }
}

fn is_capital(c: char) -> bool {
    c.is_uppercase() && !c.to_lowercase().eq([c])
}

/// Whether a capitalised word is an acronym or an identifier: `API`, `GitHub`, `S3`, `Node.js`, `C++`, `Vec::new`.
pub fn is_name(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_letter = stem.chars().count() == 1 && word != "A";
    is_letter
        || word.contains("()")
        || stem
            .chars()
            .skip(1)
            .any(|c| is_capital(c) || c.is_ascii_digit() || "_.:<#".contains(c))
}

fn has_url(line: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .flat_map(|scheme| line.match_indices(*scheme))
        .any(|(at, scheme)| {
            !line[..at].ends_with(is_word_character)
                && line[at + scheme.len()..].starts_with(|c: char| !c.is_whitespace())
        })
}

impl Problem<'_> {
    /// `quote` makes a piece of the subject safe to show.
    pub fn describe(&self, convention: &Convention, quote: impl Fn(&str) -> String) -> String {
        let types = convention.types.join(", ");
        let scopes = convention.settings.scopes.join(", ");
        match self {
            Self::Empty => "it is empty".to_owned(),
            Self::Padded => "the subject has blank space around it".to_owned(),
            Self::Malformed => {
                let scope = if convention.settings.require_scope {
                    "(scope)"
                } else {
                    ""
                };
                format!(
                    "the subject is not of the form `type{scope}: description` (types: {types})"
                )
            }
            Self::UnknownType(kind) => format!("the type {} is not one of {types}", quote(kind)),
            Self::MissingScope if scopes.is_empty() => "a scope is required".to_owned(),
            Self::MissingScope => format!("a scope is required, one of {scopes}"),
            Self::EmptyScope => "the scope is empty".to_owned(),
            Self::UnknownScope(scope) => {
                format!("the scope {} is not one of {scopes}", quote(scope))
            }
            Self::NoDescription => "there is no description after the colon".to_owned(),
            Self::Capital(word) => format!(
                "the description starts with {}, not in lower case",
                quote(word)
            ),
            Self::Period => "the subject ends with a period".to_owned(),
            Self::TooLong(length) => {
                format!(
                    "the subject has {length} characters, and the limit is {}",
                    convention.limit
                )
            }
            Self::LongBodyLine { number, length } => {
                format!(
                    "line {number} has {length} characters, and the limit is {COMMITLINT_LIMIT}"
                )
            }
        }
    }
}
