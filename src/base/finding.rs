//! What rules produce: findings, and gaps for what could not be checked.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Ask,
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// Built only by `rules::Sink`, which redacts every text in it.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    pub help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Counts in `commit` if there is one, else in the newest version checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The offending line, or the end of a command's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    /// Where a comment belongs in the newest version; `None` if the line is gone from it.
    #[serde(skip)]
    pub head_line: Option<usize>,
}

impl Finding {
    /// `path:line`, as far as it is known.
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_deref()?;
        Some(match self.line {
            Some(line) => format!("{path}:{line}"),
            None => path.to_owned(),
        })
    }

    pub fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().map(crate::base::text::abbreviate)
    }
}

/// Something that could not be checked. It is always shown and never counts as clean.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    pub message: String,
}
