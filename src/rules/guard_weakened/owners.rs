//! `CODEOWNERS`: paths that had an owner and now have none.

use std::collections::BTreeSet;

use super::{Edit, Review};
use crate::base::text::is_in;
use crate::base::values::Globs;

pub fn holds(path: &str) -> bool {
    is_in(path, "CODEOWNERS .github/CODEOWNERS docs/CODEOWNERS")
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let before: Vec<Entry> = edits
        .iter()
        .filter_map(|edit| edit.before.as_deref())
        .flat_map(entries)
        .collect();
    let after: Vec<Entry> = edits
        .iter()
        .filter_map(|edit| edit.after.as_deref())
        .flat_map(entries)
        .collect();
    let mut lost = BTreeSet::new();
    for file in review.change.head_files() {
        let Some(old) = deciding(&before, &file.path).filter(|old| !old.owners.is_empty()) else {
            continue;
        };
        match deciding(&after, &file.path) {
            Some(new) if new.owners.is_empty() => lost.insert(new.pattern),
            // Handing an entry to someone else is upkeep. Dropping it in favour of a wider one is not.
            Some(new)
                if new.pattern == old.pattern
                    || old.owners.iter().any(|it| new.owners.contains(it)) =>
            {
                false
            }
            Some(_) if after.iter().any(|new| new.pattern == old.pattern) => false,
            _ => lost.insert(old.pattern),
        };
    }
    if let Some(edit) = edits.iter().find(|edit| edit.before.is_some()) {
        review.report_list(edit, "the owners are removed from", lost);
    }
}

struct Entry<'a> {
    pattern: &'a str,
    glob: Globs,
    owners: Vec<&'a str>,
}

fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    text.lines().filter_map(|line| {
        let mut words = line.split('#').next()?.split_whitespace();
        let pattern = words.next()?;
        Some(Entry {
            pattern,
            glob: Globs::from_iter([pattern]),
            owners: words.collect(),
        })
    })
}

fn deciding<'a, 'b>(entries: &'a [Entry<'b>], path: &str) -> Option<&'a Entry<'b>> {
    entries.iter().rfind(|entry| entry.glob.matches(path))
}
