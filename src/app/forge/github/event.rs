//! The event that started the workflow, reduced to the fields that Banister reads.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::runner::variable;
use crate::base::text;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Empty outside GitHub Actions.
    #[serde(skip)]
    pub name: String,
    pub pull_request: Option<PullRequest>,
    pub merge_group: Option<MergeGroup>,
    pub before: Option<ObjectId>,
    pub after: Option<ObjectId>,
    pub forced: bool,
    #[serde(rename = "ref")]
    pushed_ref: Option<String>,
    repository: Option<Repository>,
    pub issue: Option<Issue>,
    pub workflow_run: Option<WorkflowRun>,
    changes: Option<Changes>,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: u64,
    /// Present if the issue is a pull request.
    pub pull_request: Option<IgnoredAny>,
}

/// The run whose end started this one.
#[derive(Deserialize)]
pub struct WorkflowRun {
    #[serde(default)]
    pub event: String,
    pub head_sha: ObjectId,
    pub head_branch: Option<String>,
    pub head_repository: Option<Repository>,
}

/// What an `edited` event changed.
#[derive(Deserialize)]
struct Changes {
    base: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub title: Option<String>,
    pub head: Head,
    pub base: Base,
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct Head {
    pub sha: ObjectId,
}

#[derive(Deserialize)]
pub struct Base {
    #[serde(rename = "ref")]
    pub branch: Option<String>,
    pub sha: Option<ObjectId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
pub struct MergeGroup {
    pub base_sha: ObjectId,
    pub head_sha: ObjectId,
    pub head_ref: Option<String>,
}

#[derive(Deserialize)]
pub struct Repository {
    pub full_name: Option<String>,
    default_branch: Option<String>,
}

/// Known to be hexadecimal, so git cannot take it for an option or a refspec.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

impl TryFrom<String> for ObjectId {
    type Error = anyhow::Error;
    fn try_from(id: String) -> Result<Self> {
        let is_id = matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_id, "`{id}` is not a commit id");
        Ok(Self(id))
    }
}

impl ObjectId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// All zeros stand for the side of a push on which the ref does not exist.
    pub fn existing(&self) -> Option<&str> {
        self.0.bytes().any(|digit| digit != b'0').then_some(&self.0)
    }
}

impl Event {
    pub fn from_environment() -> Result<Self> {
        let Some(name) = variable("GITHUB_EVENT_NAME") else {
            return Ok(Self::default());
        };
        let Some(path) = variable("GITHUB_EVENT_PATH") else {
            return Ok(Self {
                name,
                ..Self::default()
            });
        };
        let read = || -> Result<Self> { Ok(serde_json::from_str(&text::read(Path::new(&path))?)?) };
        let event = read().with_context(|| format!("cannot read the {name} event in {path}"))?;
        Ok(Self { name, ..event })
    }

    /// The job holds a write token and secrets, while the change may come from anyone.
    pub fn is_privileged(&self) -> bool {
        match self.name.as_str() {
            "pull_request_target" | "issue_comment" => true,
            "workflow_run" => !self
                .workflow_run
                .as_ref()
                .is_some_and(WorkflowRun::is_of_own_branch),
            _ => false,
        }
    }

    pub fn changes_base(&self) -> bool {
        self.changes
            .as_ref()
            .is_some_and(|changes| changes.base.is_some())
    }

    pub fn default_branch(&self) -> Option<String> {
        let named = self
            .repository
            .as_ref()
            .and_then(|repository| repository.default_branch.clone());
        // A scheduled run is always on the default branch, and its payload may name none.
        named.or_else(|| variable("GITHUB_REF_NAME").filter(|_| self.name == "schedule"))
    }

    pub fn pushes_default_branch(&self) -> bool {
        let branch = self
            .pushed_ref
            .as_deref()
            .and_then(|name| name.strip_prefix("refs/heads/"));
        branch.is_some() && branch == self.default_branch().as_deref()
    }
}

impl WorkflowRun {
    /// Whether it ran on a branch that only people with write access can change.
    pub fn is_of_own_branch(&self) -> bool {
        matches!(
            self.event.as_str(),
            "push" | "schedule" | "workflow_dispatch"
        )
    }
}

impl User {
    pub fn is_bot(&self) -> bool {
        self.kind == "Bot" || self.login.ends_with("[bot]")
    }
}

impl PullRequest {
    pub fn author(&self) -> &str {
        self.user.as_ref().map_or("", |user| &user.login)
    }
}
