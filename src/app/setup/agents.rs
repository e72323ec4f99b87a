//! Tells the agents to call Banister.

use std::path::Path;

use super::plan::Plan;
use crate::app::agent::{self, Agent, Installation};

/// `base` is the repository's root, or the home folder. With none `chosen`, those in use are set up.
pub fn plan(plan: &mut Plan, chosen: &[&Agent], base: &Path, for_user: bool, checks: &[String]) {
    let agents = if chosen.is_empty() {
        &in_use(base)
    } else {
        chosen
    };
    for agent in agents {
        let file = agent.file(base, for_user);
        let command = &hook_command(agent, for_user);
        plan.next_steps.extend(agent.hooks.advice(&file));
        plan.add(file, agent.hooks.content(&Installation { command, checks }));
        if let Some(step) = agent.trust_step {
            plan.next_steps.push(format!("{}: {step}.", agent.name));
        }
    }
}

fn in_use(base: &Path) -> Vec<&'static Agent> {
    let has_signs = |agent: &Agent| agent.signs.iter().any(|sign| base.join(sign).exists());
    let all = agent::ALL.iter().copied();
    all.filter(|agent| is_default(agent) || has_signs(agent))
        .collect()
}

fn is_default(agent: &Agent) -> bool {
    agent.id == agent::DEFAULT.id
}

fn hook_command(agent: &Agent, for_user: bool) -> String {
    let mut command = "banister hook".to_owned();
    if !is_default(agent) {
        command += &format!(" --agent {}", agent.id);
    }
    if for_user {
        command += " --user";
    }
    command
}
