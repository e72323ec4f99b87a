//! The base for a job that is about a branch, and not about a request to merge it.

use anyhow::Result;

use crate::git::Repo;

/// Fetches the tip of the default branch.
pub type DefaultTip<'a> = &'a dyn Fn() -> Result<String>;

/// For a push to another branch than the default one. `before` is `None` for a new branch.
pub fn base_of_push(
    repo: &Repo,
    before: Option<String>,
    head: &str,
    default_tip: DefaultTip,
) -> Result<String> {
    let Some(before) = before else {
        return default_tip();
    };
    // After a rebase on the default branch, or a merge of it, `before..head` holds other people's commits.
    if let Ok(default) = default_tip() {
        repo.obtain_range(Some(&before), head)?;
        if repo.obtain_range(Some(&default), head).is_ok()
            && let Some(fork) = repo.merge_base(&default, head)?
            && fork != head
            && !repo.is_ancestor(&fork, &before)?
        {
            return Ok(default);
        }
    }
    Ok(before)
}

/// What the branch would bring to the default branch. On the default branch itself, its last commit.
pub fn base_without_push(repo: &Repo, head: &str, default: String) -> Result<Option<String>> {
    repo.obtain_range(Some(&default), head)?;
    if !repo.is_ancestor(head, &default)? {
        return Ok(Some(default));
    }
    repo.parents(head)?
        .first()
        .map(|parent| repo.obtain_commit(parent))
        .transpose()
}
