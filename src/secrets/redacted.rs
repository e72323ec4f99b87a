//! Text whose secrets are hidden, which is the only text that outputs take.
//!
//! Half a secret is no longer recognised, so text must be redacted before it is cut. The ways to
//! cut are therefore methods of this type.

use std::fmt;
use std::ops::Deref;

use serde::Serialize;
use serde_json::Value;

use super::{MASK, Scanner, logins};
use crate::base::text;

/// Made by [`super::Scanner::redact`], or from a literal of the program's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Redacted(pub(super) String);

impl Redacted {
    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        let parts: Vec<String> = parts.into_iter().map(String::from).collect();
        Self(parts.join(separator))
    }

    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, "")
    }

    pub fn number(number: usize) -> Self {
        Self(number.to_string())
    }

    /// The first `limit` characters, with an ellipsis if anything was cut.
    pub fn shorten(&self, limit: usize) -> Self {
        match self.char_indices().nth(limit) {
            Some((end, _)) => Self(format!("{}…", &self[..end])),
            None => self.clone(),
        }
    }

    pub fn first_line(&self) -> Self {
        Self(self.lines().next().unwrap_or_default().to_owned())
    }

    /// `part` as this text has it, or the mask if it lies in what was hidden.
    pub fn part(&self, part: &str) -> Self {
        Self(if self.contains(part) { part } else { MASK }.to_owned())
    }

    /// At most the last `bytes` bytes.
    pub fn tail(&self, bytes: usize) -> Self {
        let start = self.ceil_char_boundary(self.len().saturating_sub(bytes));
        Self(self[start..].to_owned())
    }

    pub fn without_final_period(&self) -> Self {
        Self(self.trim_end_matches('.').to_owned())
    }

    /// With terminal escapes and invisible reordering spelled out.
    pub fn inert(&self) -> Self {
        Self(text::inert(self))
    }

    /// As `inert`, and with line breaks spelled out too, so that a name cannot start a line.
    pub fn one_line(&self) -> Self {
        Self(text::one_line(self))
    }

    pub fn replacing(&self, literal: &'static str, with: &'static str) -> Self {
        Self(self.replace(literal, with))
    }

    /// In backticks, which nothing inside can close.
    pub fn quoted(&self) -> Self {
        Self(format!("`{}`", self.replace(['`', '\n'], " ")))
    }

    /// For a command line: also hides the passwords that are given as options.
    pub fn without_logins(&self) -> Self {
        Self(super::mask(self, &logins::find(self)))
    }
}

pub enum Layout {
    OneLine,
    Indented,
}

impl Scanner<'_> {
    /// A JSON document and a line break. Each string is redacted by itself, since a mask laid over
    /// the finished text could cover a quote or half an escape.
    pub fn redact_json(&self, mut document: Value, layout: Layout) -> Redacted {
        self.redact_strings(&mut document);
        Redacted(match layout {
            Layout::OneLine => format!("{document}\n"),
            Layout::Indented => format!("{document:#}\n"),
        })
    }

    fn redact_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text).into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_strings(item)),
            Value::Object(fields) => fields
                .values_mut()
                .for_each(|field| self.redact_strings(field)),
            _ => {}
        }
    }
}

impl From<&'static str> for Redacted {
    fn from(literal: &'static str) -> Self {
        Self(literal.to_owned())
    }
}

impl From<Redacted> for String {
    fn from(text: Redacted) -> Self {
        text.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
