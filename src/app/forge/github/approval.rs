//! Whether a person has approved a run's `ask` findings, and the words that say so.

use anyhow::Result;

use super::client::{Client, Refusal};
use super::event::Event;
use super::origins::{self, Part, Pull};
use super::reviews::{self, COMMAND, Verdict};
use super::versions::Versions;
use crate::app::forge::job::{Approval, NeedsApproval, Range};
use crate::base::text::abbreviate;
use crate::git::Repo;

pub fn read(event: &Event, repo: &Repo, range: &Range, needs_approval: &NeedsApproval) -> Approval {
    decide(event, repo, range, needs_approval).unwrap_or_else(|error| {
        let remedy = if Refusal::of(&error).is_some_and(Refusal::is_denial) {
            "Give the job `pull-requests: read` and re-run it"
        } else {
            "Re-run the job"
        };
        Approval::withheld(format!(
            "The `ask` findings need a person's approval, and approvals could not be read: {error:#}. {remedy}."
        ))
    })
}

fn decide(
    event: &Event,
    repo: &Repo,
    range: &Range,
    needs_approval: &NeedsApproval,
) -> Result<Approval> {
    let client = Client::from_environment()?;
    let parts = match event
        .pull_request
        .as_ref()
        .filter(|pull| pull.head.sha.as_str() == range.head)
    {
        Some(pull) => {
            let pull = Some(Pull {
                number: pull.number,
                head: range.head.clone(),
                author: pull.user.as_ref().map(|user| user.login.clone()),
            });
            vec![Part {
                base: range.base.clone(),
                head: range.head.clone(),
                pull,
            }]
        }
        None => origins::parts(&client, event, repo, range)?,
    };
    let (mut approvals, mut unapproved) = (Vec::new(), Vec::new());
    for part in &parts {
        let Some(pull @ Pull { number, head, .. }) = &part.pull else {
            unapproved.push((part, pushed_directly(&part.head)));
            continue;
        };
        let what = format!("commit {} of pull request {number}", abbreviate(head));
        let versions = Versions {
            client: &client,
            repo,
            pull,
            base: part.base.as_deref(),
        };
        match reviews::verdict(&client, pull, &versions)? {
            Verdict::ApprovedBy { login, commit } if commit == *head => {
                approvals.push(format!("`{login}` approved {what}"))
            }
            Verdict::ApprovedBy { login, commit } => approvals.push(format!(
                "`{login}` approved commit {}, which makes the same change as {what}",
                abbreviate(&commit)
            )),
            Verdict::Unapproved(reasons) => {
                unapproved.push((part, how_to_approve(event, *number, &what, &reasons)))
            }
        }
    }
    // A queue merges several pull requests at once, and one without findings needed no approval.
    let mut first_lacking = None;
    for (part, explanation) in unapproved {
        if parts.len() == 1
            || approvals.is_empty() && part.pull.is_none()
            || needs_approval(part.base.as_deref(), &part.head)?
        {
            return Ok(Approval::withheld(explanation));
        }
        first_lacking.get_or_insert(explanation);
    }
    if approvals.is_empty() {
        return Ok(Approval::withheld(
            first_lacking.unwrap_or_else(|| pushed_directly(&range.head)),
        ));
    }
    Ok(Approval {
        is_given: true,
        explanation: format!("{}, so the `ask` findings pass.", approvals.join(", and ")),
    })
}

fn how_to_approve(event: &Event, number: u64, what: &str, reasons: &[String]) -> String {
    let then = if event.merge_group.is_some() {
        "add it to the merge queue again"
    } else {
        "re-run the failed job, unless a workflow does so"
    };
    let reasons: String = reasons
        .iter()
        .take(3)
        .map(|reason| format!(" {reason}"))
        .collect();
    format!(
        "The `ask` findings fail until a person with write access approves {what}.{reasons} Under Files changed, \
         submit a review that approves, or one whose text has `{COMMAND}` on a line of its own, which the author can \
         do too: `gh pr review {number} --comment --body '{COMMAND}'`. An ordinary comment does not count. Then \
         {then}. A push that alters the change needs a new approval."
    )
}

fn pushed_directly(commit: &str) -> String {
    format!(
        "The `ask` findings need a person's approval, but commit {} is not the work of a pull request, so there is no \
         review to read. Bring such changes through a pull request.",
        abbreviate(commit)
    )
}
