//! Git hooks kept in the repository.

use super::gates::{Cause, Gate, Purpose, Reader, Site};
use super::review::{Loosening, Review};
use crate::git::ChangeSet;
use crate::project;
use crate::project::git_hooks::{self, HookFile, HookJob, Hooks};
use crate::rules::edit::{Edit, code};
use crate::rules::{Draft, Sink};

pub fn holds(path: &str) -> bool {
    HookFile::of(path).is_some()
}

pub fn check_run_bits(change: &ChangeSet, sink: &mut Sink) {
    const HELP: &str = "Git passes over a hook that is not executable. Restore the bit with `chmod +x`, \
        or have a person approve the change if it is intended.";
    for file in change
        .files
        .iter()
        .filter(|file| file.loses_run_bit && holds(&file.path))
    {
        let text = change.after(file).unwrap_or_default();
        if git_hooks::needs_run_bit(&file.path, &text) && !project::is_sample(&file.path) {
            sink.push(Draft::new("the hook is no longer executable", HELP).path(&file.path));
        }
    }
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let reader = review.gate_reader();
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for edit in edits {
        let parse = |path: &str, text: &str| {
            HookFile::of(path).map_or(Ok(Hooks::default()), |it| it.parse(path, text))
        };
        let Some(versions) = review.parse(edit, parse) else {
            continue;
        };
        // Beside an edit of other hook settings, this is a move to another manager.
        if let (Some(old), Some(new), [_]) = (&versions.before, &versions.after, edits)
            && let (Some(installer), None) = (old.installer, new.installer)
        {
            let message = format!("no script installs the git hooks with `{installer}` any more");
            review.report(edit, Loosening::new(message));
        }
        for (gates, hooks) in [(&mut before, versions.before), (&mut after, versions.after)] {
            let jobs = hooks.unwrap_or_default().jobs;
            gates.extend(
                jobs.iter()
                    .flat_map(|job| job_gates(&reader, edit.path, job)),
            );
        }
    }
    review.report_losses(edits, &reader.losses(&before, &after, &Vec::new));
}

fn job_gates(reader: &Reader, path: &str, job: &HookJob) -> Vec<Gate> {
    let mut site = Site::new(path, format!("the hook {}", code(&job.hook)));
    if let Some(setting) = job.skipped_by {
        site.limit(
            Cause::NeverRuns,
            format!("is skipped: it has `{setting}`"),
            setting,
        );
    }
    for pattern in &job.excluded {
        site.exclude(pattern, Purpose::Lint, &format!("exclude: {pattern}"));
    }
    for restriction in &job.restrictions {
        let setting = format!("{}: {}", restriction.key, restriction.value);
        // One list of files cannot be compared with another, unless it is the idiom for none.
        let is_file_list = restriction.key == "files" && !restriction.value.contains("^$");
        let cause = Cause::Setting(if is_file_list {
            restriction.key.to_owned()
        } else {
            setting.clone()
        });
        site.limit(
            cause,
            format!("is limited by {}", code(&setting)),
            restriction.key,
        );
    }
    job.env
        .iter()
        .for_each(|(name, value)| site.set_variable(name, value));

    let mut gates = reader.gates(&site, &job.script, &job.shell);
    if let Some((name, args)) = job.ready_made.split_first() {
        gates.push(Gate::ready_made(&site, name, args));
    }
    // Whatever a hook runs is there to check something.
    gates
        .iter_mut()
        .for_each(|gate| gate.presume(Purpose::General));
    gates
}
