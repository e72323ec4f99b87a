//! Fills a partial clone with what the rules will read, in one fetch.

use std::collections::BTreeSet;

use anyhow::Result;

use super::job::Range;
use crate::git::{Repo, Revision};
use crate::source::Role;

/// Every version of the changed files, and the head's tests, among which `missing-tests` searches.
pub fn contents(repo: &Repo, range: &Range) -> Result<()> {
    if !repo.is_partial()? {
        return Ok(());
    }
    let head = Revision::Tree(range.head.clone());
    let mut selection = vec![range.head.clone()];
    let mut changes = Vec::new();
    if let Some(base) = &range.base {
        selection.push(format!("^{base}"));
        if let Some(start) = repo.merge_base(base, &range.head)? {
            changes = repo.changes(&start, &head, false)?;
        }
    }
    let commits = repo.commits(&selection)?;
    let history = repo.changes_by_commit(commits.iter().map(|commit| commit.id.as_str()))?;
    changes.extend(history.into_iter().flat_map(|(_, files)| files));
    let versions = changes
        .into_iter()
        .flat_map(|file| file.before.into_iter().chain(file.after));
    let tests = repo
        .files(&head)?
        .into_iter()
        .filter(|file| Role::of(&file.path) == Role::Test);
    let blobs: BTreeSet<String> = versions.chain(tests.map(|file| file.blob)).collect();
    repo.obtain_blobs(blobs.iter().map(String::as_str))
}
