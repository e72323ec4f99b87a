//! Decides which inline comments to post, edit and delete. It does no I/O.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::event::User;
use super::marker::Markers;
use crate::app::report::markdown;
use crate::git::Hunks;
use crate::rules::{Finding, Report};

/// For the pull request as a whole, so that reruns do not add more.
const MAX_INLINE: usize = 30;
const FIXED: &str = "Banister no longer finds this.";

/// An inline comment or one in the conversation, as GitHub lists it.
#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    pub body: Option<String>,
    /// Absent for a deleted account.
    pub user: Option<User>,
    pub in_reply_to_id: Option<u64>,
}

#[derive(Serialize)]
pub struct NewComment<'a> {
    path: &'a str,
    line: usize,
    side: &'static str,
    body: String,
    #[serde(skip)]
    pub finding: &'a Finding,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub post: Vec<NewComment<'a>>,
    pub edit: Vec<(u64, String)>,
    pub delete: Vec<u64>,
    /// The findings that already have a comment.
    pub kept: Vec<&'a Finding>,
}

impl Comment {
    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

impl<'a> Plan<'a> {
    /// `existing` is every inline comment of the pull request; `is_ours` judges a comment's author.
    pub fn new(
        report: &'a Report,
        hunks: &Hunks,
        markers: &Markers,
        existing: &[Comment],
        is_ours: impl Fn(&Comment) -> bool,
    ) -> Self {
        let answered: HashSet<u64> = existing
            .iter()
            .filter_map(|comment| comment.in_reply_to_id)
            .collect();
        let threads = existing
            .iter()
            .filter(|comment| comment.in_reply_to_id.is_none());
        let mut unclaimed: Vec<(&str, &Comment)> = threads
            .filter_map(|comment| Some((markers.key(comment.body())?, comment)))
            .filter(|(_, comment)| is_ours(comment))
            .collect();

        let mut plan = Self::default();
        let mut occurrences: HashMap<String, usize> = HashMap::new();
        for finding in report.by_gravity() {
            let (Some(path), Some(line)) = (&finding.path, finding.head_line) else {
                continue;
            };
            let key = finding.key();
            let occurrence = occurrences
                .entry(key.clone())
                .and_modify(|seen| *seen += 1)
                .or_insert(1);
            let key = format!("{key}-{occurrence}");
            let body = markers.mark(&key, &markdown::comment(finding));
            if let Some(index) = unclaimed.iter().position(|(known, _)| *known == key) {
                plan.set_body(unclaimed.remove(index).1, body);
                plan.kept.push(finding);
            } else if hunks.contains(path, line) {
                plan.post.push(NewComment {
                    path,
                    line,
                    side: "RIGHT",
                    body,
                    finding,
                });
            }
        }
        plan.post
            .truncate(MAX_INLINE.saturating_sub(plan.kept.len()));

        for (key, comment) in unclaimed {
            // Deleting it would leave people's replies without their question.
            if answered.contains(&comment.id) {
                plan.set_body(comment, markers.mark(key, FIXED));
            } else {
                plan.delete.push(comment.id);
            }
        }
        plan
    }

    fn set_body(&mut self, comment: &Comment, body: String) {
        if comment.body() != body {
            self.edit.push((comment.id, body));
        }
    }
}
