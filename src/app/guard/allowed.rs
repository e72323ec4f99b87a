//! Entries of `commands` with the level `allow`. Each covers the call that it describes and nothing beside it.

use crate::policy::Policy;
use crate::rules::team_command;
use crate::shell::programs::is_harmless_variable;
use crate::shell::workspace::{Workspace, Zone};
use crate::shell::{Analysis, Call};

/// Whether each step is allowed.
pub fn steps(analysis: &Analysis, workspace: &Workspace, policy: &Policy) -> Vec<bool> {
    let mut allowed = vec![false; analysis.steps.len()];
    if !policy.commands.iter().any(|rule| rule.allows()) {
        return allowed;
    }
    let mut allowed_line = None;
    for (index, step) in analysis.steps.iter().enumerate() {
        // An entry for `make test` also describes what that target runs.
        if let Some(origin) = &step.origin {
            allowed[index] =
                allowed_line.is_some() && allowed_line.as_ref() == origin.chain().first();
            continue;
        }
        allowed_line = None;
        let Some(call) = step.call.as_ref().filter(|call| is_plain(call, workspace)) else {
            continue;
        };
        // An entry for `python -m pip install x` also describes the `pip install x` inside it.
        let is_part_of_allowed = analysis
            .wrappers
            .get(&index)
            .is_some_and(|outer| allowed[*outer]);
        let mut entries = policy.commands.iter().filter(|rule| rule.allows());
        allowed[index] =
            is_part_of_allowed || entries.any(|rule| team_command::applies(rule, call));
        allowed_line = allowed[index].then(|| call.line());
    }
    allowed
}

/// Whether the call's words say all about it: no variable, input or foreign folder changes what it does.
pub fn is_plain(call: &Call, workspace: &Workspace) -> bool {
    call.stdin.is_none()
        && call.args.iter().all(|arg| arg.known().is_some())
        && call
            .env
            .iter()
            .all(|(name, value)| is_harmless_variable(name, value))
        && call
            .cwd
            .as_ref()
            .is_some_and(|cwd| workspace.zone(&crate::base::paths::real(cwd)) == Zone::Project)
}
