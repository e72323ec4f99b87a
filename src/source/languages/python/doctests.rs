//! The examples in Python's docstrings, which `doctest` runs.

use std::ops::RangeInclusive;

use crate::source::tree::{Part, Syntax, Tree};

/// Each prompt with the line after it, which has the expected output.
pub fn lines(tree: &Tree) -> Vec<RangeInclusive<usize>> {
    tree.root
        .descendants()
        .filter(|node| node.is(Syntax::String) && node.part == Part::Item)
        .flat_map(|docstring| (docstring.line..).zip(docstring.text.lines()))
        .filter(|(_, line)| line.trim_start().starts_with(">>> "))
        .map(|(number, _)| number..=number + 1)
        .collect()
}
