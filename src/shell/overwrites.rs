//! Finds the steps that replace a whole file whose content exists nowhere else.
//!
//! That depends on the steps before: a file that was read or copied first is being edited, not lost.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::git;
use crate::shell::analysis::Step;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::Options;
use crate::shell::value::UNKNOWN;
use crate::shell::workspace::{Access, Mode, Workspace};

/// Programs whose writes replace a file. Those of `sed -i` or `patch` only change it.
const REPLACING_PROGRAMS: &[&str] = &[
    "cp", "mv", "install", "ln", "tee", "curl", "wget", "dd", "truncate",
];

pub fn add_losses(steps: &mut [Step], workspace: &Workspace) {
    // Files that an earlier step read, moved or has already written.
    let mut handled: HashSet<PathBuf> = HashSet::new();
    for index in 0..steps.len() {
        let (earlier, step) = (&steps[..index], &steps[index]);
        // A script writes its own output again on every run.
        if step.origin.is_some() {
            continue;
        }
        let mut losses: Vec<String> = replaced_files(step)
            .filter_map(|access| {
                let path = access.path()?;
                if is_own_input(path, step, earlier) {
                    return Some(format!("this empties `{}` before it is read", access.shown));
                }
                (!handled.contains(path)).then(|| workspace.loss_by_overwrite(access))?
            })
            .collect();
        losses.extend(restores_work_tree(step, earlier));
        handled.extend(
            accesses(step)
                .filter(|access| access.mode != Mode::List)
                .filter_map(Access::path)
                .cloned(),
        );
        let deeds = losses
            .into_iter()
            .map(|what| Effect::Deed(Deed::Overwrite, what));
        steps[index].effects.extend(deeds);
    }
}

/// Git's reads are left out: they are of another version than the one on disk.
fn accesses(step: &Step) -> impl Iterator<Item = &Access> {
    let is_git = step.call.as_ref().is_some_and(|call| call.program == "git");
    step.effects.iter().filter_map(move |effect| match effect {
        Effect::File(access) if !is_git => Some(access),
        _ => None,
    })
}

fn replaced_files(step: &Step) -> impl Iterator<Item = &Access> {
    let replaces = step
        .call
        .as_ref()
        .is_none_or(|call| REPLACING_PROGRAMS.contains(&call.program.as_str()));
    accesses(step)
        .filter(move |access| replaces && matches!(access.mode, Mode::Write | Mode::CopyTo))
}

/// As in `sed s/a/b/ f > f` and `cat f | sort | tee f`: the file is emptied as the pipeline starts.
fn is_own_input(path: &Path, writer: &Step, earlier: &[Step]) -> bool {
    let is_fed = |call: &Call| {
        call.stdin
            .as_ref()
            .is_some_and(|input| input.chars().all(|c| c == UNKNOWN))
    };
    if writer
        .call
        .as_ref()
        .is_some_and(|call| call.program != "tee" || !is_fed(call))
    {
        return false;
    }
    for step in earlier.iter().rev() {
        let reads = |access: &Access| {
            matches!(access.mode, Mode::Read | Mode::Mention)
                && access.path().is_some_and(|read| read == path)
        };
        if accesses(step).any(reads) {
            return path.metadata().is_ok_and(|file| file.len() > 0);
        } else if !step.call.as_ref().is_some_and(is_fed) {
            break;
        }
    }
    false
}

/// `git archive HEAD | tar -x` and `git diff | git apply -R` do what `git restore .` does.
fn restores_work_tree(step: &Step, earlier: &[Step]) -> Option<String> {
    let (source, sink) = (earlier.last()?.call.as_ref()?, step.call.as_ref()?);
    if source.program != "git" || sink.stdin.is_none() || source.cwd != sink.cwd {
        return None;
    }
    let options = Options::parse(&sink.args, &[]);
    let restores = match (source.args.first()?.as_str(), sink.program.as_str()) {
        ("archive", "tar") => {
            (options.has(&["-x", "--extract"]) || options.word(0).starts_with('x'))
                && !options.has(&["-C", "-O", "--directory"])
                && !source.args.iter().any(|arg| arg.starts_with("--prefix"))
        }
        ("diff", "git" | "patch") => {
            options.has(&["-R", "--reverse"])
                && !options.has(&["--check", "--cached", "--stat", "--dry-run"])
        }
        _ => false,
    };
    let changed = restores.then(|| git::changed_files(sink.cwd.as_deref()?, &[]))??;
    let has_work = changed
        .iter()
        .any(|file| file.is_staged || file.is_unstaged);
    has_work.then(|| "this puts committed files back over uncommitted changes".to_owned())
}
