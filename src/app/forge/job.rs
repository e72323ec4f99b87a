//! What `banister ci` needs from a forge.

use anyhow::{Context, Result};

use crate::app::cli::CiArgs;
use crate::app::report::markdown::Summary;
use crate::base::finding::Level;
use crate::base::paths;
use crate::git::{Hunks, Repo};

pub struct Forge {
    /// Whether the environment is that of one of its jobs.
    pub is_detected: fn() -> bool,
    pub job: fn() -> Box<dyn Job>,
}

/// One run of a pipeline. It can always publish, so that a failure to read its event is reported too.
pub trait Job {
    /// The repository, able to fetch what it lacks.
    fn checkout(&self) -> Result<Repo>;

    /// The commits to check, with either end replaced by one that the user names. `None` for a deleted ref.
    fn range(&self, repo: &Repo, base: Option<&str>, head: Option<&str>) -> Result<Option<Range>>;

    /// Why the change's own code must not run in this job.
    fn checks_refused(&self) -> Option<&'static str>;

    fn pull_request(&self) -> Option<PullRequest<'_>>;

    /// Whether a person has approved the range's `ask` findings.
    fn approval(&self, repo: &Repo, range: &Range, needs_approval: &NeedsApproval) -> Approval;

    /// Writes the job's log and whatever else the forge shows. Only a log that cannot be written is an error.
    fn publish(&self, publication: &Publication) -> Result<()>;
}

/// Commits that are all in the clone.
pub struct Range {
    /// `None` for all history.
    pub base: Option<String>,
    pub head: String,
    /// The forge's merge of the head into the base, if that is what is checked out.
    pub test_merge: Option<String>,
}

pub struct PullRequest<'a> {
    pub title: Option<&'a str>,
    pub author: &'a str,
    pub head: &'a str,
}

/// Says whether the part of a range from a base to a head has `ask` findings of its own.
pub type NeedsApproval<'a> = dyn Fn(Option<&str>, &str) -> Result<bool> + 'a;

pub struct Approval {
    pub is_given: bool,
    /// Who approved, or how to.
    pub explanation: String,
}

impl Approval {
    pub fn withheld(explanation: String) -> Self {
        Self {
            is_given: false,
            explanation,
        }
    }
}

/// A finished result. Publishing cannot change its verdict.
pub struct Publication<'a> {
    pub args: &'a CiArgs,
    pub summary: Summary<'a>,
    /// Findings of this level and above block.
    pub blocking: Level,
    /// Where inline comments can go. `None` unless the pull request's head was checked.
    pub hunks: Option<&'a Hunks>,
}

/// An empty variable counts as unset, since that is how a job passes a missing value.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The repository around the current folder. In a container, the workspace that the variable names
/// belongs to the runner's user, whom git would not trust.
pub fn workspace_repo(workspace_variable: &str, advice: &str) -> Result<Repo> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let workspace = variable(workspace_variable).and_then(|path| std::fs::canonicalize(path).ok());
    let trusted = paths::work_tree_root(&here)
        .filter(|root| workspace.is_some_and(|path| root.starts_with(path)));
    let repo = trusted.map_or_else(|| Repo::discover("."), Repo::discover_trusted);
    repo.with_context(|| format!("there is no checkout to read; {advice}"))
}
