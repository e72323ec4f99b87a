//! What `init` puts in place and `uninstall` takes away.

pub mod agents;
mod apply;
pub mod git_hooks;
mod json_edit;
mod policy;
mod receipt;
mod stack;
mod template;
mod workflow;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

pub use apply::{Edit, carry_out, prepare};
pub use receipt::Receipt;
pub use workflow::{UNKNOWN_ACTION, workflows_with_banister};

use crate::app::agent::Agent;
use crate::git::Repo;
use stack::Stack;

/// Something that should be in one file.
pub struct Item {
    pub path: PathBuf,
    pub change: Change,
}

pub enum Change {
    /// The whole file, unless there is one.
    File(String),
    /// Keys and list entries that are added where they are missing.
    Json(Value),
    /// Marked lines that go before the line with this index, or at the end.
    Lines { text: String, before: Option<usize> },
    /// As `Lines`, at the top of a shell script that must be executable.
    Script(String),
    /// The file moves to the second path, and this script takes its place.
    Displace(String, PathBuf),
}

#[derive(Default)]
pub struct Plan {
    pub items: Vec<Item>,
    /// What was found, and what could not be done.
    pub notes: Vec<String>,
    /// What is left for the person.
    pub next_steps: Vec<String>,
}

impl Plan {
    fn add(&mut self, path: PathBuf, change: Change) {
        self.items.push(Item { path, change });
    }

    pub fn for_repository(
        repo: &Repo,
        agents: &[Agent],
        action: &str,
        with_template: bool,
    ) -> Result<Self> {
        let mut plan = Self::default();
        let stack = Stack::detect(repo)?;
        let checks = policy::plan(&mut plan, repo, &stack)?;
        workflow::plan(&mut plan, &repo.root, &stack, action);
        git_hooks::plan(&mut plan, repo)?;
        for agent in if agents.is_empty() {
            agents::in_use(&repo.root)
        } else {
            agents.to_vec()
        } {
            agents::plan(&mut plan, agent, &repo.root, false, &checks);
        }
        if with_template {
            template::plan(&mut plan, &repo.root, &checks, &stack.default_branch);
        }
        Ok(plan)
    }

    pub fn for_user(home: &Path, agents: &[Agent]) -> Self {
        let mut plan = Self::default();
        for agent in if agents.is_empty() {
            agents::in_use(home)
        } else {
            agents.to_vec()
        } {
            agents::plan(&mut plan, agent, home, true, &[]);
        }
        plan.next_steps.push(
            "In each repository whose policy may run checks or loosen rules, run `banister trust`."
                .to_owned(),
        );
        plan
    }
}
