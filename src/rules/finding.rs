//! What rules produce: findings, and gaps for what could not be checked.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::base::finding::Level;
use crate::secrets::Redacted;

/// Built by `Sink` from a rule's `Draft`.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub level: Level,
    pub message: Redacted,
    pub help: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Redacted>,
    /// Counts in `commit` if there is one, else in the newest version checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The offending line, or the end of a command's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Redacted>,
    /// Where a comment belongs in the newest version; `None` if the line is gone from it.
    #[serde(skip)]
    pub head_line: Option<usize>,
}

impl Finding {
    /// `path:line`, as far as it is known.
    pub fn place(&self) -> Option<Redacted> {
        let parts = [Some(self.path.clone()?), self.line.map(Redacted::number)];
        Some(Redacted::join(parts.into_iter().flatten(), ":"))
    }

    /// Names it from run to run. Without the line and the commit, it outlives edits above it and rebases.
    pub fn key(&self) -> String {
        let what = self.fingerprint.as_deref().unwrap_or(&self.message);
        let path = self.path.as_deref().unwrap_or_default();
        crate::base::text::hex(&Sha256::digest([self.rule, path, what].join("\0"))[..8])
    }

    pub fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().map(crate::base::text::abbreviate)
    }
}

/// Something that could not be checked. It is always shown and never counts as clean.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    pub message: Redacted,
}
