//! The credential formats. Lengths are loose, because providers change them.

mod checksums;
mod prefixed;
#[cfg(test)]
mod tests;
mod unprefixed;

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

pub use prefixed::PREFIXED;
pub use unprefixed::{CONTEXTUAL, MARKED};

pub struct Format {
    pub kind: &'static str,
    /// What gives it away: its prefixes, its marks or the words near it, depending on its table.
    pub signs: &'static [&'static str],
    /// An ASCII regular expression.
    pattern: &'static str,
    /// Given the whole token and what follows its prefix.
    pub checksum: Option<fn(&str, &str) -> bool>,
    /// The prefix is too common to be sure of, or the credential is only for a sandbox.
    pub is_doubtful: bool,
}

const SURE: Format = Format {
    kind: "",
    signs: &[],
    pattern: "",
    checksum: None,
    is_doubtful: false,
};
const DOUBTFUL: Format = Format {
    is_doubtful: true,
    ..SURE
};

pub const JWT: &str = "JSON Web Token";
pub const SANDBOX: &str = "Stripe sandbox key";
const UUID: &str = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// Whether a prefix or a mark of its provider gives this kind away.
pub fn has_own_sign(kind: &str) -> bool {
    kind != JWT && PREFIXED.iter().chain(MARKED).any(|it| it.kind == kind)
}

/// A row of a table. Its pattern is compiled on first use.
#[derive(Clone, Copy)]
pub enum Row {
    Prefixed(usize),
    Marked(usize),
    Contextual(usize),
}

impl Row {
    pub fn regex(self) -> Option<&'static Regex> {
        const ROWS: usize = PREFIXED.len() + MARKED.len() + CONTEXTUAL.len();
        static COMPILED: [OnceLock<Option<Regex>>; ROWS] = [const { OnceLock::new() }; ROWS];
        let (slot, start, format, end) = match self {
            Self::Prefixed(row) => (row, "^", &PREFIXED[row], ""),
            Self::Marked(row) => (PREFIXED.len() + row, "", &MARKED[row], ""),
            Self::Contextual(row) => (ROWS - 1 - row, "^", &CONTEXTUAL[row], "$"),
        };
        let compile = || {
            let source = format!("{start}(?:{}){end}", format.pattern);
            RegexBuilder::new(&source).unicode(false).build().ok()
        };
        COMPILED[slot].get_or_init(compile).as_ref()
    }
}
