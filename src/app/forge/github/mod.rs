//! GitHub Actions: the event and its range, the runner's files, and the pull request's approvals and comments.

mod approval;
mod client;
mod comments;
mod event;
mod indirect;
mod marker;
mod origins;
mod plan;
mod publish;
mod range;
mod reviews;
mod runner;
mod transport;
mod versions;

use anyhow::{Result, bail};

use super::job::{Approval, Forge, Job, NeedsApproval, Publication, PullRequest, Range};
use crate::git::Repo;
use event::Event;

pub static FORGE: Forge = Forge {
    is_detected: || runner::variable("GITHUB_EVENT_NAME").is_some(),
    job: || Box::new(WorkflowJob::from_environment()),
};

struct WorkflowJob {
    event: Event,
    /// Why the event cannot be read, in which case `event` is empty.
    event_error: Option<anyhow::Error>,
    /// Why the pull request that the event is about cannot be found.
    pull_error: Option<anyhow::Error>,
}

impl WorkflowJob {
    fn from_environment() -> Self {
        let (mut event, event_error) = match Event::from_environment() {
            Ok(event) => (event, None),
            Err(error) => (Event::default(), Some(error)),
        };
        let mut pull_error = None;
        match indirect::pull_request(&event) {
            Ok(pull) => event.pull_request = pull.or(event.pull_request),
            Err(error) => pull_error = Some(error),
        }
        Self {
            event,
            event_error,
            pull_error,
        }
    }
}

impl Job for WorkflowJob {
    fn checkout(&self) -> Result<Repo> {
        if let Some(error) = &self.event_error {
            bail!("{error:#}");
        }
        runner::checkout(&self.event)
    }

    fn range(&self, repo: &Repo, base: Option<&str>, head: Option<&str>) -> Result<Option<Range>> {
        if let Some(error) = &self.pull_error
            && (base.is_none() || head.is_none())
        {
            bail!(
                "cannot tell which commits the {} event is about: {error:#}; name them with `--base` and `--head`",
                self.event.name
            );
        }
        range::of(&self.event, repo, base, head)
    }

    fn checks_refused(&self) -> Option<&'static str> {
        self.event.is_privileged().then_some(
            "this event would hand the change's code a write token; run them under pull_request, and skip \
             `check-failed` here",
        )
    }

    fn pull_request(&self) -> Option<PullRequest<'_>> {
        self.event.pull_request.as_ref().map(|pull| PullRequest {
            title: pull.title.as_deref(),
            author: pull.author(),
            head: pull.head.sha.as_str(),
        })
    }

    fn approval(&self, repo: &Repo, range: &Range, needs_approval: &NeedsApproval) -> Approval {
        approval::read(&self.event, repo, range, needs_approval)
    }

    fn publish(&self, publication: &Publication) -> Result<()> {
        publish::publish(&self.event, publication)
    }
}
