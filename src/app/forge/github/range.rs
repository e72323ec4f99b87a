//! Which commits an event asks about.

use anyhow::{Context, Result, bail};

use super::event::{Event, ObjectId, PullRequest};
use super::runner::variable;
use crate::app::forge::branch_range::{base_of_push, base_without_push};
use crate::app::forge::job::Range;
use crate::git::Repo;

struct TestMerge {
    id: String,
    base: String,
}

/// The range of `event`, with either end replaced by one that the user names. `None` for a deleted ref.
pub fn of(
    event: &Event,
    repo: &Repo,
    base: Option<&str>,
    head: Option<&str>,
) -> Result<Option<Range>> {
    let head = match (head, event_head(event)?) {
        (Some(named), _) => repo.obtain_revision(named)?,
        (None, Some(id)) => match id.existing() {
            Some(id) => repo.obtain_commit(id)?,
            None => return Ok(None),
        },
        (None, None) => repo.require("HEAD")?,
    };
    let test_merge = match &event.pull_request {
        Some(pull) => test_merge(event, repo, pull, &head)?,
        None => None,
    };
    let named = base
        .map(|name| named_base(event, repo, name, &head))
        .transpose()?
        .flatten();
    let base = match (named, &event.pull_request, &event.merge_group) {
        (Some(named), ..) => Some(named),
        (_, Some(pull), _) => Some(pull_request_base(repo, pull, test_merge.as_ref())?),
        (.., Some(group)) => Some(repo.obtain_commit(group.base_sha.as_str())?),
        _ if event.name == "push" => push_base(event, repo, &head)?,
        _ => manual_base(event, repo, &head)?,
    };
    repo.obtain_range(base.as_deref(), &head)?;
    Ok(Some(Range {
        base,
        head,
        test_merge: test_merge.map(|merge| merge.id),
    }))
}

/// `None` if the name only leads back to the head, as a branch's does in a checkout with one ref.
fn named_base(event: &Event, repo: &Repo, name: &str, head: &str) -> Result<Option<String>> {
    let base = if event.pull_request.is_some() && !repo.is_origin_upstream() {
        // The fork has branches of the same names.
        let (start, steps) = name.split_at(name.find(['~', '^']).unwrap_or(name.len()));
        match repo.obtain_branch(start.strip_prefix("origin/").unwrap_or(start)) {
            Ok(tip) => repo.obtain_revision(&format!("{tip}{steps}"))?,
            Err(_) if start == "HEAD" || start.bytes().all(|byte| byte.is_ascii_hexdigit()) => repo
                .obtain_revision(name)
                .or_else(|_| repo.obtain_commit(name))?,
            Err(error) => return Err(error),
        }
    } else {
        repo.obtain_revision(name)?
    };
    let is_own_base = base == head && !head.starts_with(name) && !event.name.is_empty();
    Ok((!is_own_base).then_some(base))
}

fn event_head(event: &Event) -> Result<Option<&ObjectId>> {
    let head = match event.name.as_str() {
        "push" => event.after.as_ref(),
        "merge_group" => event.merge_group.as_ref().map(|group| &group.head_sha),
        "workflow_run" => event.workflow_run.as_ref().map(|run| &run.head_sha),
        "issue_comment" => return Ok(event.pull_request.as_ref().map(|pull| &pull.head.sha)),
        name if name.starts_with("pull_request") => {
            event.pull_request.as_ref().map(|pull| &pull.head.sha)
        }
        _ => return Ok(None),
    };
    head.map(Some).with_context(|| {
        format!(
            "the {} event in GITHUB_EVENT_PATH names no commit",
            event.name
        )
    })
}

/// GitHub's merge of the head into the base, if that is what is checked out.
fn test_merge(
    event: &Event,
    repo: &Repo,
    pull: &PullRequest,
    head: &str,
) -> Result<Option<TestMerge>> {
    let Some(id) = repo.resolve("HEAD")? else {
        return Ok(None);
    };
    let base = match &repo.parents(&id)?[..] {
        [base, merged] if merged == head => base.clone(),
        _ => return Ok(None),
    };
    // A fork's branch can move on to a merge with a base of its owner's choosing.
    let may_be_the_forks =
        !repo.is_origin_upstream() && variable("GITHUB_SHA").as_ref() != Some(&id);
    // Just after a change of base, the test merge can still be the one into the old base.
    if (may_be_the_forks || event.changes_base()) && base != pull_request_base(repo, pull, None)? {
        return Ok(None);
    }
    Ok(Some(TestMerge { id, base }))
}

/// The payload's `base.sha` comes last: it can lag, and would then bring in other people's commits.
fn pull_request_base(
    repo: &Repo,
    pull: &PullRequest,
    test_merge: Option<&TestMerge>,
) -> Result<String> {
    if let Some(merge) = test_merge {
        return repo.obtain_commit(&merge.base);
    }
    let branch = pull
        .base
        .branch
        .as_deref()
        .context("the event names no base branch");
    branch
        .and_then(|branch| repo.obtain_branch(branch))
        .or_else(|error| match &pull.base.sha {
            Some(id) => repo.obtain_commit(id.as_str()),
            None => Err(error),
        })
}

fn push_base(event: &Event, repo: &Repo, head: &str) -> Result<Option<String>> {
    let before = match event
        .before
        .as_ref()
        .and_then(ObjectId::existing)
        .map(|id| repo.obtain_commit(id))
    {
        // What a forced push overwrote may be gone from the server.
        Some(Err(_)) if event.forced => None,
        before => before.transpose()?,
    };
    if event.pushes_default_branch() {
        return Ok(before);
    }
    base_of_push(repo, before, head, &|| default_tip(event, repo)).map(Some)
}

fn manual_base(event: &Event, repo: &Repo, head: &str) -> Result<Option<String>> {
    if event.name.is_empty() {
        bail!(
            "GITHUB_EVENT_NAME is not set; outside GitHub Actions and GitLab CI, name the range with `--base` or use `banister check`"
        );
    }
    base_without_push(repo, head, default_tip(event, repo)?)
}

fn default_tip(event: &Event, repo: &Repo) -> Result<String> {
    match event.default_branch() {
        Some(name) => repo.obtain_branch(&name),
        None => bail!("the event does not name the default branch; name the range with `--base`"),
    }
}
