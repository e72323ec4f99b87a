//! The event that started the workflow, reduced to the fields that Banister reads.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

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
struct Repository {
    default_branch: Option<String>,
}

/// Known to be hexadecimal, so git cannot take it for an option or a refspec.
#[derive(Deserialize, PartialEq)]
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
        self.name == "pull_request_target"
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
