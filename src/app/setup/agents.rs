//! Tells the agents to call Banister.

use std::path::Path;

use super::plan::{Choices, Plan};
use super::{dev_dependency, known_action};
use crate::app::agent::{self, Agent, Installation};
use crate::base::text;
use crate::project::hook_line::Lookup;
use crate::project::install_hint::{IfMissing, Response};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Project,
    User,
}

/// `base` is the repository's root, or the home folder. `allowed` are commands that need no prompt.
pub fn plan(plan: &mut Plan, base: &Path, reach: Reach, choices: &Choices, allowed: &[String]) {
    let if_missing = &if_missing(base, reach, choices);
    for agent in chosen(base, choices) {
        let file = agent.file(base, reach == Reach::User);
        let present = &text::read(&file).unwrap_or_default();
        let installation = Installation {
            command: &hook_command(agent, reach == Reach::User),
            if_missing,
            file: &file,
            present,
            allowed: (!choices.omits_permissions).then_some(allowed),
        };
        if let Some(obstacle) = agent.hooks.obstacle(present) {
            plan.obstacles.push(format!(
                "{} cannot be edited: {} would ignore it, hooks included, since {obstacle}",
                file.display(),
                agent.name
            ));
        }
        plan.notes.extend(agent.hooks.notice(&installation));
        for change in agent.hooks.changes(&installation) {
            plan.add(file.clone(), change);
        }
        if let Some(step) = agent.trust_step {
            plan.next_steps.push(format!("{}: {step}.", agent.name));
        }
    }
}

/// Each teammate runs a plain `init`, which must not undo the project's `--strict`.
pub fn if_missing(base: &Path, reach: Reach, choices: &Choices) -> IfMissing {
    let files = agent::ALL
        .iter()
        .map(|agent| agent.file(base, reach == Reach::User));
    let written: Vec<IfMissing> = files
        .filter_map(|file| IfMissing::written_in(&text::read(&file).ok()?))
        .collect();
    let is_strict =
        choices.is_strict || written.iter().any(|form| form.response == Response::Refuse);
    let known = known_action(base);
    let action = choices
        .action
        .or(known.as_deref())
        .or(written.iter().find_map(IfMissing::source));
    IfMissing::new(
        if is_strict {
            Response::Refuse
        } else {
            Response::Warn
        },
        action,
        match reach {
            Reach::Project => dev_dependency::lookup(base),
            Reach::User => Lookup::Home,
        },
    )
}

/// Those that the person named, or else those in use.
pub fn chosen(base: &Path, choices: &Choices) -> Vec<&'static Agent> {
    if !choices.agents.is_empty() {
        return choices.agents.to_vec();
    }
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
