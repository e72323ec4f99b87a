//! One way in which a test got weaker, and how sure that is.

use crate::source::suite::Assertion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The rest of the change may well explain it. This only warns.
    Doubtful,
    /// Syntax cannot tell it from an honest rewrite. This only warns if the old test still passes.
    Likely,
    Sure,
}

pub struct Harm {
    /// A clause that can be followed by the names of tests.
    pub what: String,
    pub line: usize,
    pub excerpt: Option<String>,
    pub certainty: Certainty,
}

impl Harm {
    pub fn sure(what: impl Into<String>, line: usize) -> Self {
        Self {
            what: what.into(),
            line,
            excerpt: None,
            certainty: Certainty::Sure,
        }
    }

    pub fn at(assertion: &Assertion, what: &str, certainty: Certainty) -> Self {
        Self {
            excerpt: Some(assertion.text.clone()),
            certainty,
            ..Self::sure(what, assertion.line)
        }
    }
}

/// The first of the most certain.
pub fn worst(harms: impl IntoIterator<Item = Harm>) -> Option<Harm> {
    harms
        .into_iter()
        .min_by_key(|harm| std::cmp::Reverse(harm.certainty))
}
