//! CI workflows: when they run, and what each job does.

mod condition;
mod github;
pub mod gitlab;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use condition::Condition;

use super::guarded::Guard;
use crate::base::{documents, paths};

/// A workflow, or a composite action as a workflow of one job that others call.
#[derive(Default)]
pub struct Workflow {
    /// By the event's name on GitHub.
    pub triggers: BTreeMap<String, Trigger>,
    pub jobs: BTreeMap<String, Job>,
}

#[derive(Default)]
pub struct Trigger {
    pub branches: Filter,
    pub paths: Filter,
    pub names_tags: bool,
    /// The kinds of activity, such as `opened`. Empty means the usual ones.
    pub types: Vec<String>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// Empty means all.
    pub only: Vec<String>,
    pub ignore: Vec<String>,
}

#[derive(Default)]
pub struct Job {
    pub needs: Vec<String>,
    pub controls: Controls,
    /// Though its workflow runs before a merge, this job does not.
    pub skips_pull_requests: bool,
    /// The changes for which it runs, where each job has a say in that.
    pub paths: Option<Filter>,
    pub permissions: Permissions,
    pub matrix: Matrix,
    /// A call of another workflow is its only step.
    pub steps: Vec<Step>,
}

/// Whether a job or a step runs, and whether its failure counts.
#[derive(Default)]
pub struct Controls {
    pub runs_if: Option<Condition>,
    pub may_fail_if: Option<Condition>,
}

impl Controls {
    /// Whether this key of the matrix is all that says which legs may fail.
    pub fn may_fail_by(&self, key: &str) -> bool {
        self.may_fail_if.as_ref().is_some_and(|condition| {
            let expression = condition.text.trim_matches(['$', '{', '}', ' ']);
            expression.strip_prefix("matrix.") == Some(key)
        })
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum Permissions {
    /// The repository's settings decide.
    #[default]
    Unset,
    WriteAll,
    Write(BTreeSet<String>),
}

#[derive(Default)]
pub struct Matrix {
    /// The values that some leg has, by key. A key whose values are computed is absent.
    pub values: BTreeMap<String, BTreeSet<String>>,
    /// Some of it is only known when the workflow runs.
    pub is_computed: bool,
}

/// A step, with what it inherits from its job and its workflow.
#[derive(Default)]
pub struct Step {
    pub controls: Controls,
    pub env: BTreeMap<String, String>,
    pub folder: String,
    /// The command line that starts the script's shell, such as `bash -e`.
    pub shell: String,
    /// Each `${{ … }}` in it is a shell variable.
    pub script: String,
    /// The action or workflow that it calls, without a version.
    pub uses: Option<String>,
    /// What it calls is a pipeline in another repository.
    pub is_unread: bool,
    pub inputs: BTreeMap<String, String>,
}

/// Whether it is one of GitHub's. Which files make up GitLab's pipeline depends on what they include.
pub fn is_workflow(path: &str) -> bool {
    let is_action = path.starts_with(".github/") && paths::file_name(path).starts_with("action.");
    let is_read = paths::parent(path) == ".github/workflows";
    is_yaml(path) && (is_action || is_read && Guard::of(path) == Some(Guard::Workflows))
}

pub fn is_yaml(path: &str) -> bool {
    matches!(paths::extension(path), "yml" | "yaml")
}

impl Workflow {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(github::read(&documents::yaml(text)?))
    }

    pub fn runs_on(&self, events: &[&str]) -> bool {
        events
            .iter()
            .any(|event| self.triggers.contains_key(*event))
    }

    /// Whether it runs before a change is merged. A workflow that others call is taken to.
    pub fn guards_pull_requests(&self) -> bool {
        let on_every_push = self.triggers.get("push").is_some_and(|push| {
            let branches = &push.branches.only;
            branches.is_empty() && !push.names_tags || branches.iter().any(|it| it.starts_with('*'))
        });
        on_every_push || self.runs_on(&["pull_request", "pull_request_target", "workflow_call"])
    }

    /// The jobs that a job waits for, directly or not.
    pub fn all_needs<'a>(&'a self, id: &'a str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            let needs = self.jobs.get(next).into_iter().flat_map(|job| &job.needs);
            pending.extend(needs.map(String::as_str).filter(|id| found.insert(*id)));
        }
        found
    }
}

impl Controls {
    /// The condition that keeps it from running for an ordinary pull request.
    pub fn skipped_by(&self) -> Option<&Condition> {
        let condition = self.runs_if.as_ref();
        condition.filter(|condition| condition.holds() == Some(false))
    }

    /// A leg of a matrix that may fail, such as an experimental one, does not count.
    pub fn may_fail(&self) -> bool {
        self.may_fail_if.as_ref().is_some_and(|condition| {
            let is_for_some_legs = condition.text.contains("matrix.");
            condition.holds().unwrap_or(!is_for_some_legs)
        })
    }
}
