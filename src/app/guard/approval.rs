//! The proof that a command only reads. Approval skips the person's prompt, so any doubt refuses it.

use crate::shell::programs::Effect;
use crate::shell::workspace::{Access, Mode, Target, Workspace, Zone};
use crate::shell::{Analysis, Call};

/// The first thing that stands in the way of approval, if anything does. An allowed step needs no proof.
pub fn obstacle(analysis: &Analysis, allowed: &[bool], workspace: &Workspace) -> Option<String> {
    if let Some(cause) = analysis.gaps.first().or(analysis.unproven.as_ref()) {
        return Some(cause.clone());
    }
    if analysis.steps.is_empty() {
        return Some("it runs nothing".to_owned());
    }
    let steps = || {
        analysis
            .steps
            .iter()
            .zip(allowed)
            .filter(|(_, is_allowed)| !**is_allowed)
            .map(|(step, _)| step)
    };
    if let Some(call) = steps()
        .filter(|step| !step.only_reads)
        .find_map(|step| step.call.as_ref())
    {
        return Some(format!(
            "this use of `{}` is not known to only read",
            call.path.shown()
        ));
    }
    if steps()
        .filter_map(|step| step.call.as_ref())
        .any(|call| leaves_project(call, workspace))
    {
        return Some("it moves to a folder outside the project".to_owned());
    }
    let mut accesses: Vec<&Access> = Vec::new();
    for effect in steps().flat_map(|step| &step.effects) {
        match effect {
            Effect::File(access) => accesses.push(access),
            _ => return Some("it does more than read".to_owned()),
        }
    }
    // Looking through folders costs the most, so it comes last, and once for each set.
    accesses
        .iter()
        .find_map(|access| reach(access, workspace))
        .or_else(|| {
            let mut seen = Vec::new();
            accesses.iter().find_map(|access| match &access.target {
                Target::Files(set) if access.mode == Mode::Read && !seen.contains(&set) => {
                    seen.push(set);
                    workspace.sweep_risk(set)
                }
                _ => None,
            })
        })
}

/// An agent's shell stays where `cd` puts it, and later commands are judged from there.
fn leaves_project(call: &Call, workspace: &Workspace) -> bool {
    if !matches!(&*call.program, "cd" | "pushd") {
        return false;
    }
    let is_outside = |folder: std::path::PathBuf| workspace.zone(&folder) == Zone::Outside;
    match call
        .args
        .iter()
        .find(|arg| !arg.starts_with('-') || arg.len() == 1)
    {
        Some(name) if name.text == "-" => false,
        Some(name) => workspace
            .folder(name, call.cwd.as_deref())
            .is_none_or(is_outside),
        None => true,
    }
}

fn reach(access: &Access, workspace: &Workspace) -> Option<String> {
    let is_outside = |path: &std::path::PathBuf| workspace.zone(path) == Zone::Outside;
    let problem = match &access.target {
        _ if !matches!(access.mode, Mode::List | Mode::Read) => "",
        Target::Unknown(_) => ", which is only known when it runs",
        Target::Path(path) if is_outside(&path.real) && !access.is_stream() => {
            ", which is outside the project"
        }
        Target::Files(set) if set.roots.iter().any(is_outside) => ", which is outside the project",
        // The rule that would object may be off.
        _ if access.mode == Mode::Read && workspace.aimed_secret(access).is_some() => {
            ", which holds secrets"
        }
        _ if access.mode == Mode::Read && workspace.shows_credential(access) => {
            ", which holds a credential"
        }
        _ => return None,
    };
    Some(format!(
        "it {} `{}`{problem}",
        access.mode.verb(),
        access.shown
    ))
}
