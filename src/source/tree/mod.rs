//! One syntax tree for every language. Tree-sitter parses; `lower` gives its nodes common shapes.

mod lower;
mod node;
mod parts;
mod reshape;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub(super) use lower::{Grammar, Lowering, Treatment};
pub use node::{Node, Part, Syntax};
pub(super) use reshape::nest_alternatives;

use anyhow::{Result, ensure};

const MAX_BYTES: usize = 2 << 20;

pub struct Tree<'a> {
    /// A [`Syntax::Block`].
    pub root: Node<'a>,
    pub comments: Vec<Comment<'a>>,
    /// The lines that did not parse, or nest too deeply. The tree says nothing sure about them.
    pub errors: Vec<RangeInclusive<usize>>,
}

pub struct Comment<'a> {
    pub text: &'a str,
    pub start: usize,
    pub line: usize,
}

impl<'a> Tree<'a> {
    /// The error is a clause that says why the file cannot be read at all.
    pub(super) fn parse(grammar: &'static Grammar, path: &str, text: &'a str) -> Result<Self> {
        ensure!(
            text.len() <= MAX_BYTES,
            "it is larger than {} MiB",
            MAX_BYTES >> 20
        );
        lower::file(grammar, path, text)
    }

    /// The first line among these that did not parse.
    pub fn error_within(&self, lines: &RangeInclusive<usize>) -> Option<usize> {
        let mut errors = self.errors.iter();
        let error =
            errors.find(|error| error.start() <= lines.end() && lines.start() <= error.end())?;
        Some(*error.start().max(lines.start()))
    }
}
