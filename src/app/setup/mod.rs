//! What `init` puts in place and `uninstall` takes away.

mod agents;
mod apply;
pub mod git_hooks;
mod json_edit;
mod plan;
mod policy;
mod receipt;
mod rerun;
mod stack;
mod template;
mod workflow;

use std::path::Path;

use anyhow::Result;

pub use apply::{Edit, carry_out, prepare, write};
pub use plan::Plan;
pub use receipt::Receipt;
pub use rerun::{RERUN_WORKFLOW, REVIEW_WORKFLOW};
pub use workflow::{UNKNOWN_ACTION, workflows_with_banister};

use crate::app::agent::Agent;
use crate::git::Repo;
use stack::Stack;

impl Plan {
    pub fn for_repository(
        repo: &Repo,
        agents: &[&Agent],
        action: &str,
        with_template: bool,
    ) -> Result<Self> {
        let mut plan = Self::default();
        let stack = Stack::detect(repo)?;
        let checks = policy::plan(&mut plan, repo, &stack)?;
        workflow::plan(&mut plan, &repo.root, &stack, action);
        git_hooks::plan(&mut plan, repo)?;
        agents::plan(&mut plan, agents, &repo.root, false, &checks);
        if with_template {
            template::plan(&mut plan, &repo.root, &checks, &stack.default_branch);
        }
        Ok(plan)
    }

    pub fn for_user(home: &Path, agents: &[&Agent]) -> Self {
        let mut plan = Self::default();
        agents::plan(&mut plan, agents, home, true, &[]);
        plan.next_steps.push(
            "In each repository whose policy may run checks or loosen rules, run `banister trust`."
                .to_owned(),
        );
        plan
    }
}
