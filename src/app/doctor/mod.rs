//! Looks for the ways in which a guard is silently off, and tries each hook with a harmless probe.

mod binary;
mod git_hooks;
mod policy;
mod rerun;
mod workflow;

use std::path::Path;

use anyhow::Result;

pub use git_hooks::PROBE_VARIABLE;

use crate::app::agent;
use crate::app::diagnosis::{Diagnosis, RUN_INIT};
use crate::git::Repo;
use crate::policy::Policy;

pub fn examine(repo: &Repo, policy: Result<Policy>) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    binary::examine(&mut diagnosis, &repo.root);
    let policy = policy::examine(&mut diagnosis, &repo.root, policy);
    examine_agents(&mut diagnosis, &repo.root, &policy);
    git_hooks::examine(&mut diagnosis, repo);
    workflow::examine(&mut diagnosis, &repo.root);
    diagnosis
}

fn examine_agents(diagnosis: &mut Diagnosis, root: &Path, policy: &Policy) {
    let mut is_any_registered = false;
    for agent in agent::ALL {
        is_any_registered |= agent.hooks.examine(agent, diagnosis, root, policy);
    }
    if !is_any_registered {
        diagnosis.fail("no agent is set to call Banister", RUN_INIT);
    }
}
