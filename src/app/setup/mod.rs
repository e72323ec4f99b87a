//! What `init` puts in place and `uninstall` takes away.

mod agents;
mod apply;
pub mod binary;
pub mod dev_dependency;
mod existing_ci;
pub mod git_hooks;
mod history;
mod hook_managers;
mod hosted;
mod json_edit;
mod layout;
mod plan;
mod policy;
mod python;
mod receipt;
mod rerun;
mod scripts;
mod stack;
mod template;
mod workflow;

use std::path::Path;

use anyhow::Result;

pub use apply::{Edit, carry_out, combined, ensure_unchanged, prepare, write};
pub use plan::{Choices, Plan};
pub use receipt::Receipt;
pub use rerun::{RERUN_WORKFLOW, REVIEW_WORKFLOW};
pub use workflow::{UNKNOWN_ACTION, known_action, workflows_with_banister};

use crate::git::Repo;
use crate::project::formatters::Formatters;
use agents::Reach;
use stack::Stack;

impl Plan {
    pub fn for_repository(repo: &Repo, choices: &Choices) -> Result<Self> {
        let root = &repo.root;
        let mut plan = Self {
            formatters: Formatters::read(root),
            ..Self::default()
        };
        let stack = Stack::detect(repo)?;
        let checks = policy::plan(&mut plan, repo, &stack)?;
        let if_missing = agents::if_missing(root, Reach::Project, choices);
        workflow::plan(&mut plan, root, &stack, choices.action);
        git_hooks::plan(&mut plan, repo, &if_missing)?;
        let allowed = [checks.clone(), scripts::ordinary(&stack)].concat();
        agents::plan(&mut plan, root, Reach::Project, choices, &allowed);
        let has_copilot = agents::chosen(root, choices)
            .iter()
            .any(|agent| agent.id == "copilot");
        hosted::plan(&mut plan, root, &stack, &if_missing, has_copilot);
        if choices.with_template {
            template::plan(&mut plan, root, &checks, &stack.default_branch);
        }
        Ok(plan)
    }

    pub fn for_user(home: &Path, choices: &Choices) -> Self {
        let mut plan = Self::default();
        agents::plan(&mut plan, home, Reach::User, choices, &[]);
        plan.next_steps.push(
            "In each repository whose policy may run checks or loosen rules, run `banister trust`."
                .to_owned(),
        );
        plan
    }
}
