//! `CODEOWNERS`: paths that had an owner and now have none.

use std::collections::{BTreeSet, HashSet};

use super::review::{Loosening, Review};
use crate::project::owners::{self, Owners};
use crate::rules::edit::Edit;

pub fn holds(path: &str) -> bool {
    owners::PATHS.contains(&path)
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let change = review.change;
    let before = Owners::load(&|path| change.base_text(path));
    let after = Owners::load(&|path| change.head_text(path));
    let kept_patterns: HashSet<&String> = after.entries().iter().map(|it| &it.pattern).collect();
    let mut lost = BTreeSet::new();
    for file in change.head_files() {
        let Some(old) = before
            .deciding(&file.path)
            .filter(|it| !it.owners.is_empty())
        else {
            continue;
        };
        let blamed = match after.deciding(&file.path) {
            Some(new) if new.owners.is_empty() => new,
            // Handing an entry to someone else is upkeep. Dropping it in favour of a wider one is not.
            Some(_) if kept_patterns.contains(&old.pattern) => continue,
            Some(new) if old.owners.iter().any(|owner| new.owners.contains(owner)) => continue,
            _ => old,
        };
        lost.insert(&blamed.pattern);
    }
    review.report(
        &edits[0],
        Loosening::listing("the owners are removed from", lost),
    );
}
