//! Brings a pull request's comments in line with a report.

use std::cell::OnceCell;

use anyhow::{Context, Error, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Refusal};
use super::event::{Head, PullRequest};
use super::marker::{self, Markers};
use super::plan::{Comment, Plan};
use crate::app::report::markdown::Summary;
use crate::git::Hunks;
use crate::rules::Finding;

/// GitHub allows 65,536 characters, marker included.
const MAX_BODY_BYTES: usize = 65_000;
const WORKFLOW_BOT: &str = "github-actions[bot]";
/// A submitted review cannot be deleted, so its text must stay true.
const REVIEW_TEXT: &str =
    "Banister commented on this commit. Its summary comment has the current result.";

struct Conversation<'a> {
    client: &'a Client,
    pull: &'a PullRequest,
    markers: Markers,
    login: OnceCell<Option<String>>,
    problems: Vec<Error>,
}

/// Returns what went wrong. Without `hunks` nothing was checked, so inline comments stay as they are.
pub fn publish(
    client: &Client,
    pull: &PullRequest,
    id: &str,
    summary: &Summary,
    hunks: Option<&Hunks>,
) -> Vec<Error> {
    let mut conversation = Conversation {
        client,
        pull,
        markers: Markers::new(id),
        login: OnceCell::new(),
        problems: Vec::new(),
    };
    let ended = conversation
        .update(summary, hunks)
        .context("the comments were not updated");
    conversation.problems.extend(ended.err());
    conversation.problems.into_iter().map(with_remedy).collect()
}

fn with_remedy(problem: Error) -> Error {
    if Refusal::of(&problem).is_some_and(Refusal::is_denial) {
        return anyhow!(
            "{problem:#} (comments need `pull-requests: write`, which a fork's token never has)"
        );
    }
    problem
}

impl Conversation<'_> {
    fn update(&mut self, summary: &Summary, hunks: Option<&Hunks>) -> Result<()> {
        self.ensure_head_is_current()?;
        let Some(hunks) = hunks else {
            return self.update_summary(summary, &[]);
        };
        let listed = self
            .client
            .list(&format!("pulls/{}/comments", self.pull.number));
        let Some(existing) = self.tolerate(listed.context("cannot list the inline comments"))?
        else {
            return self.update_summary(summary, &[]);
        };
        let plan = Plan::new(summary.report, hunks, &self.markers, &existing, |comment| {
            self.is_ours(comment)
        });

        let mut inline = plan.kept.clone();
        if !plan.post.is_empty() && self.tolerate(self.post_review(&plan))?.is_some() {
            inline.extend(plan.post.iter().map(|comment| comment.finding));
        }
        self.update_summary(summary, &inline)?;
        for (id, body) in &plan.edit {
            self.client
                .patch(&format!("pulls/comments/{id}"), &json!({"body": body}))?;
        }
        plan.delete
            .iter()
            .try_for_each(|id| self.client.delete(&format!("pulls/comments/{id}")))
    }

    /// A slow run must not overwrite what the run for a newer push said.
    fn ensure_head_is_current(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Current {
            head: Head,
        }
        match self
            .client
            .get::<Current>(&format!("pulls/{}", self.pull.number))
        {
            Ok(current) => ensure!(
                current.head.sha == self.pull.head.sha,
                "the pull request has newer commits"
            ),
            Err(error) if Refusal::of(&error).is_none_or(Refusal::is_lasting) => return Err(error),
            // A comment that may be stale is better than none.
            Err(_) => {}
        }
        Ok(())
    }

    fn post_review(&self, plan: &Plan) -> Result<()> {
        let review = json!({
            "commit_id": self.pull.head.sha.as_str(),
            "event": "COMMENT",
            "body": self.markers.mark(marker::REVIEW, REVIEW_TEXT),
            "comments": plan.post,
        });
        let posted = self
            .client
            .post(&format!("pulls/{}/reviews", self.pull.number), &review);
        posted.context("cannot post the inline comments")
    }

    fn update_summary(&self, summary: &Summary, inline: &[&Finding]) -> Result<()> {
        let is_inline =
            |finding: &Finding| inline.iter().any(|shown| std::ptr::eq(*shown, finding));
        let room = MAX_BODY_BYTES.saturating_sub(self.markers.mark(marker::SUMMARY, "").len());
        let body = self
            .markers
            .mark(marker::SUMMARY, &summary.render(room, is_inline));
        let path = format!("issues/{}/comments", self.pull.number);
        let existing: Vec<Comment> = self.client.list(&path)?;
        let mut ours = existing.iter().filter(|comment| {
            self.markers.key(comment.body()) == Some(marker::SUMMARY) && self.is_ours(comment)
        });
        match ours.next() {
            Some(comment) if comment.body() == body => {}
            Some(comment) => self.client.patch(
                &format!("issues/comments/{}", comment.id),
                &json!({"body": body}),
            )?,
            None if summary.report.is_clean() => {}
            None => self.client.post(&path, &json!({"body": body}))?,
        }
        // Two runs at the same moment can each have posted one.
        ours.try_for_each(|copy| self.client.delete(&format!("issues/comments/{}", copy.id)))
    }

    /// Anyone can copy a marker, so the author must match too.
    fn is_ours(&self, comment: &Comment) -> bool {
        comment.user.as_ref().is_some_and(|author| {
            author.login == WORKFLOW_BOT
                || self.login.get_or_init(|| self.client.login()).as_ref() == Some(&author.login)
        })
    }

    /// Notes a failure after which the summary is still worth trying.
    fn tolerate<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if Refusal::of(&error).is_some_and(Refusal::is_lasting) => Err(error),
            other => Ok(other.map_err(|error| self.problems.push(error)).ok()),
        }
    }
}
