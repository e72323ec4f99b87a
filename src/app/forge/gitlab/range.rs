//! Which commits a pipeline is about.

use anyhow::{Context, Result, ensure};

use crate::app::forge::branch_range::{base_of_push, base_without_push};
use crate::app::forge::job::{Range, variable};
use crate::git::Repo;

/// The pipeline's range, with either end replaced by one that the user names.
pub fn of(repo: &Repo, base: Option<&str>, head: Option<&str>) -> Result<Range> {
    let checked_out = commit_in("CI_COMMIT_SHA")?;
    // Only a pipeline for a merged result has this, and its own commit is the trial merge.
    let source = commit_in("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")?;
    let head = match (head, source.as_ref().or(checked_out.as_ref())) {
        (Some(named), _) => repo.obtain_revision(named)?,
        (None, Some(id)) => repo.obtain_commit(id)?,
        (None, None) => repo.require("HEAD")?,
    };
    let test_merge = checked_out.filter(|id| source.as_ref() == Some(&head) && *id != head);
    let named = base.map(|name| repo.obtain_revision(name)).transpose()?;
    // In a checkout with one ref, a branch's name can lead back to the head.
    let is_own_base = |id: &String| *id == head && !head.starts_with(base.unwrap_or_default());
    let base = match named.filter(|id| !is_own_base(id)) {
        Some(named) => Some(named),
        None => match merge_request_base(repo, &head)? {
            Some(base) => Some(base),
            None => branch_base(repo, &head)?,
        },
    };
    repo.obtain_range(base.as_deref(), &head)?;
    Ok(Range {
        base,
        head,
        test_merge,
    })
}

/// `None` if the variable is unset, or is all zeros.
fn commit_in(name: &str) -> Result<Option<String>> {
    let id = variable(name).unwrap_or_default();
    ensure!(
        id.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "{name} is not a commit's id"
    );
    Ok(Some(id).filter(|id| id.bytes().any(|byte| byte != b'0')))
}

/// The target's tip comes first, since an old branching point would bring an old policy.
fn merge_request_base(repo: &Repo, head: &str) -> Result<Option<String>> {
    let obtain = |name| {
        let id = commit_in(name)?;
        id.map(|id| repo.obtain_commit(&id)).transpose()
    };
    if let Some(target) = obtain("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")? {
        return Ok(Some(target));
    }
    let tip = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME").map(|it| repo.obtain_branch(&it));
    let Some(diff_base) = obtain("CI_MERGE_REQUEST_DIFF_BASE_SHA")? else {
        return tip.transpose();
    };
    // A stale copy of the target, or one that has the change by now, would give other commits.
    if let Some(Ok(tip)) = tip
        && repo.obtain_range(Some(&tip), head).is_ok()
        && repo.merge_base(&tip, head)?.as_ref() == Some(&diff_base)
    {
        return Ok(Some(tip));
    }
    Ok(Some(diff_base))
}

fn branch_base(repo: &Repo, head: &str) -> Result<Option<String>> {
    let source = variable("CI_PIPELINE_SOURCE");
    let before = commit_in("CI_COMMIT_BEFORE_SHA")?;
    if source.as_deref() != Some("push") && before.is_none() {
        return base_without_push(repo, head, default_tip(repo)?);
    }
    // What a forced push overwrote may be gone from the server.
    let before = before.and_then(|id| repo.obtain_commit(&id).ok());
    let branch = variable("CI_COMMIT_BRANCH");
    if branch.is_some() && branch == variable("CI_DEFAULT_BRANCH") {
        return Ok(before);
    }
    base_of_push(repo, before, head, &|| default_tip(repo)).map(Some)
}

fn default_tip(repo: &Repo) -> Result<String> {
    let name = variable("CI_DEFAULT_BRANCH")
        .context("CI_DEFAULT_BRANCH is not set; name the range with `--base`")?;
    repo.obtain_branch(&name).or_else(|error| {
        match commit_in("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA")? {
            Some(id) => repo.obtain_commit(&id),
            None => repo.resolve(&format!("refs/heads/{name}"))?.ok_or(error),
        }
    })
}
