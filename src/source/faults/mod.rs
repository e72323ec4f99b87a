//! Small ways to break the lines that a change adds, to see whether a test notices.
//!
//! There is at most one fault for each line, and none where a test would be of little worth.

mod arid;
mod candidates;
pub mod detours;
mod equivalent;
mod hazards;
mod messages;
mod operators;
mod reversal;
pub(super) mod spelling;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result};

pub use hazards::Hazards;
pub use spelling::Switching;

use super::languages::Language;
use crate::base::text;

#[derive(Clone, Debug)]
pub struct Fault {
    pub line: usize,
    /// The bytes of the new text that it replaces.
    pub span: Range<usize>,
    pub replacement: String,
    /// Such as "with `>` in place of `>=`".
    pub description: String,
    /// If no test notices this fault, none can notice one in these bytes.
    pub covers: Range<usize>,
    /// The names of the classes and functions around it, outermost first.
    pub scopes: Vec<String>,
    pub operation: Operation,
    /// The statement that it keeps from doing anything, if that is all that it does.
    pub disables: Option<Range<usize>>,
}

/// Where a line has several, the first of these is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    EmptyBody,
    TakeBack,
    Boundary,
    Condition,
    Logic,
    Arithmetic,
    ReturnedValue,
    DropStatement,
    Abort,
}

pub struct Edit<'a> {
    pub path: &'a str,
    /// Empty for a new file.
    pub before: &'a str,
    pub after: &'a str,
    /// The bytes of `after` that are tests.
    pub inline_tests: &'a [Range<usize>],
    /// The change says that it alters behaviour, so its edits can be taken back one by one.
    pub is_meant_to_alter: bool,
}

#[derive(Default)]
pub struct Faults {
    /// In the order of the text.
    pub safe: Vec<Fault>,
    /// How many lines were left alone because they guard or feed a deletion, a process or a request.
    pub hazardous: usize,
}

impl Fault {
    /// `text` with these faults in it. They must not overlap.
    pub fn apply<'a>(faults: impl IntoIterator<Item = &'a Self>, text: &str) -> String {
        let mut faults: Vec<&Self> = faults.into_iter().collect();
        faults.sort_by_key(|fault| std::cmp::Reverse(fault.span.start));
        let mut broken = text.to_owned();
        for fault in faults {
            broken.replace_range(fault.span.clone(), &fault.replacement);
        }
        broken
    }

    /// An edit in its place that no compiler takes, and that moves no line. `None` if a build cannot leave it out.
    pub fn refusal(&self, path: &str, text: &str) -> Option<Self> {
        let refusal = (Language::of(path)?.faults.refusal)(path, text)?;
        let span = if self.span.is_empty() {
            &self.span
        } else {
            &self.covers
        };
        let breaks = "\n".repeat(text[span.clone()].matches('\n').count());
        Some(Self {
            span: span.clone(),
            replacement: format!("{refusal}{breaks}"),
            ..self.clone()
        })
    }
}

/// The error is a clause that says why the file cannot be read.
pub fn find(edit: &Edit, hazards: &Hazards) -> Result<Faults> {
    let spelling = &Language::of(edit.path)
        .context("its language is not known")?
        .faults;
    let before = super::parse(edit.path, edit.before)?;
    let after = super::parse(edit.path, edit.after)?;
    let changed: HashSet<usize> = text::added_lines(edit.before, edit.after)
        .into_iter()
        .collect();

    let mut found = candidates::find(&before.root, &after.root, edit.after, &changed, spelling);
    let reversals = reversal::find(edit, &before.root, &after.root, &found.fertile);
    found.faults.extend(reversals);

    let mut best: BTreeMap<usize, Fault> = BTreeMap::new();
    for fault in found.faults {
        let is_test = edit
            .inline_tests
            .iter()
            .any(|tests| tests.contains(&fault.span.start));
        let is_misread = after.error_within(&(fault.line..=fault.line)).is_some();
        let is_better = best
            .get(&fault.line)
            .is_none_or(|other| fault.operation < other.operation);
        if is_better && !is_test && !is_misread {
            best.insert(fault.line, fault);
        }
    }
    let untouchable = hazards.spans_in(edit.path);
    let (hazardous, safe): (Vec<Fault>, _) = best
        .into_values()
        .partition(|fault| untouchable.iter().any(|span| overlap(span, &fault.span)));
    Ok(Faults {
        safe,
        hazardous: hazardous.len(),
    })
}

/// TypeScript runs the same whatever its types say, so a type error must not keep a fault from the tests.
pub fn without_type_checks(path: &str, mut text: String) -> String {
    if [".ts", ".tsx", ".mts", ".cts"]
        .iter()
        .any(|ending| path.ends_with(ending))
    {
        // A shebang must stay first, and so must the comment in which jest looks for a file's settings.
        let first = match text.get(..2) {
            Some("#!") => text.find('\n'),
            Some("/*") => text.find("*/").map(|end| end + 1),
            _ => None,
        };
        let start = first.map_or(0, |last| last + 1);
        text.insert_str(start, "// @ts-nocheck\n");
    }
    text
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}
