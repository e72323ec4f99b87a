//! Who has approved one head of one pull request.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::client::{Client, Refusal, encoded};
use super::event::User;
use super::marker;
use super::origins::Pull;
use super::versions::Versions;

pub const COMMAND: &str = "/banister approve";

pub enum Verdict {
    ApprovedBy {
        login: String,
        /// The head that was reviewed, which may be an earlier one.
        commit: String,
    },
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

/// Where the people who reviewed stand now.
#[derive(Default)]
struct Standing<'a> {
    approvals: BTreeMap<&'a str, &'a Review>,
    /// Who has requested changes since the author's own approval.
    objectors: BTreeSet<&'a str>,
}

pub fn verdict(client: &Client, pull: &Pull, versions: &Versions) -> Result<Verdict> {
    let mut reviews: Vec<Review> = client.list(&format!("pulls/{}/reviews", pull.number))?;
    // They are listed as they were begun, and a draft can be submitted much later.
    reviews.sort_by(|a, b| a.submitted_at.cmp(&b.submitted_at));
    let standing = Standing::after(&reviews, pull);
    let (mut reasons, mut failure) = (Vec::new(), None);
    for (login, review) in standing.approvals {
        match can_write(client, login) {
            Ok(true) => {}
            Ok(false) => {
                reasons.push(format!("`{login}` approved, but has no write access."));
                continue;
            }
            Err(error) => {
                failure = Some(error);
                continue;
            }
        }
        if review.is_by_author_of(pull)
            && let Some(objector) = first_writer(client, &standing.objectors)?
        {
            reasons.push(format!(
                "`{objector}` requested changes after `{login}` approved their own pull request."
            ));
            continue;
        }
        match versions.still_current(review.commit_id.as_deref(), review.submitted_at.as_deref())? {
            Some(commit) => {
                return Ok(Verdict::ApprovedBy {
                    login: login.to_owned(),
                    commit,
                });
            }
            None => reasons.push(format!("`{login}` approved an earlier version.")),
        }
    }
    failure.map_or(Ok(Verdict::Unapproved(reasons)), Err)
}

impl<'a> Standing<'a> {
    fn after(reviews: &'a [Review], pull: &Pull) -> Self {
        let mut standing = Self::default();
        for review in reviews {
            let Some(user) = review.user.as_ref().filter(|user| !user.is_bot()) else {
                continue;
            };
            let login = user.login.as_str();
            if review.state == "CHANGES_REQUESTED" {
                standing.approvals.remove(login);
                standing.objectors.insert(login);
            } else if review.state == "DISMISSED" {
                standing.approvals.remove(login);
            } else if review.approves() {
                standing.objectors.remove(login);
                let earlier = standing.approvals.get(login);
                if review.is_of(&pull.head)
                    || earlier.is_none_or(|earlier| !earlier.is_of(&pull.head))
                {
                    standing.approvals.insert(login, review);
                    if review.is_by_author_of(pull) {
                        standing.objectors.clear();
                    }
                }
            }
        }
        standing
    }
}

impl Review {
    fn is_of(&self, head: &str) -> bool {
        self.commit_id.as_deref() == Some(head)
    }

    /// GitHub lets an author only comment. Where it names no author, any commenter may be the one.
    fn is_by_author_of(&self, pull: &Pull) -> bool {
        match (&pull.author, &self.user) {
            (Some(author), Some(user)) => user.login == *author,
            _ => self.state == "COMMENTED",
        }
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

fn first_writer<'a>(client: &Client, logins: &BTreeSet<&'a str>) -> Result<Option<&'a str>> {
    for login in logins {
        if can_write(client, login)? {
            return Ok(Some(login));
        }
    }
    Ok(None)
}

/// A review's `author_association` calls a member with read access a member too.
fn can_write(client: &Client, login: &str) -> Result<bool> {
    #[derive(Default, Deserialize)]
    struct Access {
        permission: String,
    }
    let path = format!("collaborators/{}/permission", encoded(login));
    let access: Access = Refusal::unless_absent(client.get(&path))
        .with_context(|| format!("cannot tell whether `{login}` has write access"))?;
    Ok(matches!(
        access.permission.as_str(),
        "admin" | "maintain" | "write"
    ))
}
