//! The project's named tasks, and shell scripts that are named for a check.

use std::collections::HashSet;

use super::gates::{Gate, Purpose, Reader, Site};
use super::review::Review;
use crate::base::paths;
use crate::project::tasks::{TaskRunner, Tasks};
use crate::rules::edit::{Edit, code};

/// The tasks that others call by convention, so that removing one removes a check.
const CONVENTIONAL: &[&str] = &["test", "lint", "typecheck", "check"];

pub fn holds(path: &str) -> bool {
    let name = paths::file_name(path);
    TaskRunner::of_file(path).is_some() || name.ends_with(".sh") && Purpose::of_name(name).is_some()
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    let reader = review.gate_reader();
    for edit in edits {
        // A deleted file fails loudly wherever it is still called, and the caller's edit shows the rest.
        let (Some(old_text), Some(new_text)) = (&edit.before, &edit.after) else {
            continue;
        };
        match TaskRunner::of_file(edit.path) {
            Some(runner) => compare_tasks(&reader, runner, edit, review),
            None => {
                let site = Site::new(edit.path, "the script".to_owned());
                let [before, after] =
                    [old_text, new_text].map(|text| reader.gates(&site, text, "sh"));
                let losses = reader.losses(&before, &after, &|| reader.in_changed_workflows());
                review.report_losses(std::slice::from_ref(edit), &losses);
            }
        }
    }
}

fn compare_tasks(reader: &Reader, runner: &'static TaskRunner, edit: &Edit, review: &mut Review) {
    let Some(versions) = review.parse(edit, |path, text| runner.parse(path, text)) else {
        return;
    };
    let (Some(before), Some(after)) = (versions.before, versions.after) else {
        return;
    };
    let file = TaskFile {
        reader,
        runner,
        path: edit.path,
    };
    // A command that several tasks reach is reported once.
    let mut reported = HashSet::new();
    for name in before.names().filter(|_| before != after) {
        let Some(purpose) = Purpose::of_task(name) else {
            continue;
        };
        let successors = if after.has(name) {
            file.gates(&after, name)
        } else if CONVENTIONAL.contains(&name) {
            after
                .names()
                .flat_map(|other| file.gates(&after, other))
                .collect()
        } else {
            continue;
        };
        let elsewhere = || {
            // A check of another kind may move out, as long as some task of its own kind runs it.
            let others = after
                .names()
                .filter(|other| Purpose::of_task(other) != Some(purpose));
            let mut gates: Vec<Gate> = others.flat_map(|other| file.gates(&after, other)).collect();
            gates.retain(|gate| gate.purpose != purpose && purpose != Purpose::General);
            gates.extend(reader.in_changed_workflows());
            gates
        };
        let mut losses = reader.losses(&file.gates(&before, name), &successors, &elsewhere);
        losses.retain(|loss| reported.insert(loss.text.clone()));
        review.report_losses(std::slice::from_ref(edit), &losses);
    }
}

struct TaskFile<'a> {
    reader: &'a Reader<'a>,
    runner: &'static TaskRunner,
    path: &'a str,
}

impl TaskFile<'_> {
    /// The gates of a task that is named for a check, with those of the file's tasks that it calls.
    fn gates(&self, tasks: &Tasks, name: &str) -> Vec<Gate> {
        let Some(purpose) = Purpose::of_task(name) else {
            return Vec::new();
        };
        let mut site = Site::new(self.path, format!("the task {}", code(name)));
        site.folder = paths::parent(self.path).to_owned();
        let mut gates = self.reader.task_gates(&site, self.runner, tasks, name);
        Gate::presume_if_none_known(&mut gates, purpose);
        gates
    }
}
