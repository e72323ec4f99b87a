//! The pull request behind a comment or behind another workflow's run. Their jobs check out the default branch.

use anyhow::{Context, Result, bail, ensure};

use super::client::{Client, encoded};
use super::event::{Event, PullRequest, WorkflowRun};

/// `None` if the event is about no pull request, or holds it itself.
pub fn pull_request(event: &Event) -> Result<Option<PullRequest>> {
    match event.name.as_str() {
        "issue_comment" => {
            let issue = event.issue.as_ref().context("it names no issue")?;
            ensure!(
                issue.pull_request.is_some(),
                "the comment is not on a pull request"
            );
            Client::from_environment()?
                .get(&format!("pulls/{}", issue.number))
                .map(Some)
        }
        "workflow_run" => {
            let run = event.workflow_run.as_ref().context("it names no run")?;
            if run.is_of_own_branch() || run.event == "merge_group" {
                return Ok(None);
            }
            of_run(run).map(Some)
        }
        _ => Ok(None),
    }
}

/// The payload lists no pull request that comes from a fork, so it is looked up by its branch.
fn of_run(run: &WorkflowRun) -> Result<PullRequest> {
    let repository = run
        .head_repository
        .as_ref()
        .and_then(|repository| repository.full_name.as_deref());
    let owner = repository.and_then(|name| name.split('/').next());
    let (Some(owner), Some(branch), true) = (
        owner,
        &run.head_branch,
        run.event.starts_with("pull_request"),
    ) else {
        bail!("the run before it names no pull request's branch");
    };
    let head = format!("{owner}:{branch}");
    let mut pulls: Vec<PullRequest> =
        Client::from_environment()?.get(&format!("pulls?head={}", encoded(&head)))?;
    ensure!(
        pulls.len() == 1,
        "{} open pull requests come from `{head}`",
        pulls.len()
    );
    let mut pull = pulls.remove(0);
    // The branch may have moved on since.
    pull.head.sha = run.head_sha.clone();
    Ok(pull)
}
