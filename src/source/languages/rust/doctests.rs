//! The examples in Rust's documentation, which `cargo test` runs.

use std::ops::RangeInclusive;

use crate::source::tree::Tree;

/// Other labels, such as `text` and `ignore`, mark a block that is not run.
const RUNNABLE_LABELS: &[&str] = &["", "rust", "should_panic"];

pub fn lines(tree: &Tree) -> Vec<RangeInclusive<usize>> {
    let mut fences = tree.comments.iter().filter_map(|comment| {
        let documentation = comment
            .text
            .strip_prefix("///")
            .or(comment.text.strip_prefix("//!"))?;
        Some((comment.line, documentation.trim().strip_prefix("```")?))
    });
    let mut examples = Vec::new();
    while let (Some((first, label)), Some((last, _))) = (fences.next(), fences.next()) {
        if RUNNABLE_LABELS.contains(&label) {
            examples.push(first..=last);
        }
    }
    examples
}
