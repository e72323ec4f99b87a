//! Who has approved one head of one pull request.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::client::{Client, Refusal};
use super::event::User;
use super::marker;

pub const COMMAND: &str = "/banister approve";
const NOT_IN_LOGIN: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub enum Verdict {
    ApprovedBy(String),
    /// With a sentence for each approval that does not count.
    Unapproved(Vec<String>),
}

#[derive(Deserialize)]
struct Review {
    user: Option<User>,
    state: String,
    body: Option<String>,
    commit_id: Option<String>,
    /// GitHub's times are in UTC and of one length, so they sort as text.
    submitted_at: Option<String>,
}

pub fn verdict(client: &Client, number: u64, head: &str) -> Result<Verdict> {
    let mut reviews: Vec<Review> = client.list(&format!("pulls/{number}/reviews"))?;
    // They are listed as they were begun, and a draft can be submitted much later.
    reviews.sort_by(|a, b| a.submitted_at.cmp(&b.submitted_at));
    let mut standing: BTreeMap<&str, &Review> = BTreeMap::new();
    for review in &reviews {
        let Some(user) = review.user.as_ref().filter(|user| !user.is_bot()) else {
            continue;
        };
        if matches!(review.state.as_str(), "CHANGES_REQUESTED" | "DISMISSED") {
            standing.remove(user.login.as_str());
        } else if review.approves()
            && (review.is_of(head) || !standing.contains_key(user.login.as_str()))
        {
            standing.insert(&user.login, review);
        }
    }

    let is_any_current = standing.values().any(|review| review.is_of(head));
    let rewritten = if is_any_current {
        last_rewrite(client, number)?
    } else {
        None
    };
    let (mut reasons, mut failure) = (Vec::new(), None);
    for (login, review) in standing {
        if !review.is_of(head) || review.submitted_at < rewritten {
            reasons.push(format!("`{login}` approved an earlier version."));
            continue;
        }
        match can_write(client, login) {
            Ok(true) => return Ok(Verdict::ApprovedBy(login.to_owned())),
            Ok(false) => reasons.push(format!("`{login}` approved, but has no write access.")),
            Err(error) => failure = Some(error),
        }
    }
    failure.map_or(Ok(Verdict::Unapproved(reasons)), Err)
}

impl Review {
    fn is_of(&self, head: &str) -> bool {
        self.commit_id.as_deref() == Some(head)
    }

    fn approves(&self) -> bool {
        self.state == "APPROVED"
            || self.state == "COMMENTED" && self.body.as_deref().is_some_and(gives_command)
    }
}

/// Whether the command is a line of its own, outside quotations, code and hidden comments.
fn gives_command(body: &str) -> bool {
    // With a person's token, Banister's own reviews carry that person's name.
    if marker::is_marked(body) {
        return false;
    }
    let mut fences = crate::base::fences::Fences::default();
    let mut is_hidden = false;
    body.lines().any(|line| {
        if fences.enclose(line) {
            return false;
        }
        if line.contains("<!--") || line.contains("-->") {
            is_hidden = line.rfind("<!--") > line.rfind("-->");
        }
        !is_hidden
            && !line.starts_with("    ")
            && line
                .trim_start_matches(' ')
                .trim_end()
                .eq_ignore_ascii_case(COMMAND)
    })
}

/// When the branch was last forced or given another base. After a rebase, GitHub can report an old
/// approval as one of the new head, so `commit_id` alone proves too little.
fn last_rewrite(client: &Client, number: u64) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct IssueEvent {
        event: Option<String>,
        created_at: Option<String>,
    }
    let events: Vec<IssueEvent> =
        Refusal::unless_absent(client.list(&format!("issues/{number}/events")))?;
    Ok(events
        .into_iter()
        .filter(|item| {
            matches!(
                item.event.as_deref(),
                Some("head_ref_force_pushed" | "base_ref_changed")
            )
        })
        .filter_map(|event| event.created_at)
        .max())
}

/// A review's `author_association` calls a member with read access a member too.
fn can_write(client: &Client, login: &str) -> Result<bool> {
    #[derive(Default, Deserialize)]
    struct Access {
        permission: String,
    }
    let path = format!(
        "collaborators/{}/permission",
        utf8_percent_encode(login, NOT_IN_LOGIN)
    );
    let access: Access = Refusal::unless_absent(client.get(&path))
        .with_context(|| format!("cannot tell whether `{login}` has write access"))?;
    Ok(matches!(
        access.permission.as_str(),
        "admin" | "maintain" | "write"
    ))
}
