//! Reads gates from scripts, and follows them into the tasks and scripts that they start.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::gate::{Gate, Target};
use super::site::Site;
use crate::base::{paths, wildcard};
use crate::git::ChangeSet;
use crate::project::tasks::{TaskRunner, Tasks};
use crate::shell::outline;
use crate::shell::workspace::Workspace;

use crate::source::tree::Syntax;

/// How deep tasks and scripts that start others are followed.
const MAX_DEPTH: usize = 5;
/// How many are followed from one gate. Each level can multiply them.
const MAX_FOLLOWED: usize = 200;
/// All that a script calls which only reports success.
const INERT_CALLS: &[&str] = &["print", "log", "info", "puts", "exit"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Version {
    Base,
    Head,
}

#[derive(PartialEq, Eq, Hash)]
struct TaskFileKey {
    version: Version,
    program: &'static str,
    folder: String,
}

pub struct Reader<'a> {
    pub(super) change: &'a ChangeSet<'a>,
    workspace: Workspace<'a>,
    task_files: RefCell<HashMap<TaskFileKey, Option<Rc<Tasks>>>>,
    pub(super) changed_workflows: OnceCell<Vec<Gate>>,
}

impl<'a> Reader<'a> {
    pub fn new(change: &'a ChangeSet<'a>, workspace: Workspace<'a>) -> Self {
        Self {
            change,
            workspace,
            task_files: RefCell::default(),
            changed_workflows: OnceCell::new(),
        }
    }

    /// Every command in a script that could be a check. `shell` is the command line that starts it.
    pub fn gates(&self, site: &Site, script: &str, shell: &str) -> Vec<Gate> {
        let commands = outline::commands(script, shell, &self.workspace);
        commands
            .iter()
            .flat_map(|command| Gate::of_command(site, command))
            .collect()
    }

    /// A task's gates, with those of the tasks that it calls in the same file.
    pub fn task_gates(
        &self,
        site: &Site,
        runner: &'static TaskRunner,
        tasks: &Tasks,
        name: &str,
    ) -> Vec<Gate> {
        let mut started = HashSet::from([name.to_owned()]);
        let mut pending = self.own_gates(site, tasks, name);
        pending.reverse();
        let mut found = Vec::new();
        while let Some(gate) = pending.pop() {
            let called = match &gate.target {
                Some(Target::Task {
                    runner: its_runner,
                    name,
                }) if std::ptr::eq(*its_runner, runner) && gate.site.folder == site.folder => {
                    names_matching(tasks, name)
                }
                _ => Vec::new(),
            };
            for name in called
                .iter()
                .rev()
                .filter(|name| started.insert((**name).to_owned()))
            {
                let inner = self.own_gates(&gate.site, tasks, name).into_iter().rev();
                pending.extend(inner.map(|inner| inner.started_by(&gate)));
            }
            found.extend(called.is_empty().then_some(gate));
        }
        found
    }

    fn own_gates(&self, site: &Site, tasks: &Tasks, name: &str) -> Vec<Gate> {
        let mut gates = Vec::new();
        for command in tasks.commands(name).unwrap_or_default() {
            let mut site = site.clone();
            if command.ignores_failure {
                site.ignore_failure(
                    "its errors are ignored",
                    command.text.split(' ').next().unwrap_or_default(),
                );
            }
            let shell = if command.stops_on_error {
                "sh -e"
            } else {
                "sh"
            };
            gates.extend(self.gates(&site, &command.text, shell));
        }
        gates
    }

    /// The checks that some gates ran before the change.
    pub fn checks_before(&self, gates: &[Gate]) -> Vec<Gate> {
        let followed = gates
            .iter()
            .flat_map(|gate| self.followed(gate, Version::Base));
        followed
            .filter(|gate| gate.is_known() && gate.is_armed())
            .collect()
    }

    /// The gates that do this one's work. A name counts only where the text behind it leaves that open.
    pub(super) fn followed(&self, gate: &Gate, version: Version) -> Vec<Gate> {
        let mut budget = MAX_FOLLOWED;
        self.follow(gate, version, MAX_DEPTH, &mut budget)
    }

    fn follow(
        &self,
        gate: &Gate,
        version: Version,
        depth_left: usize,
        budget: &mut usize,
    ) -> Vec<Gate> {
        let may_follow = gate.target.is_some() && depth_left > 0 && *budget > 0;
        let Some(contents) = may_follow.then(|| self.contents(gate, version)).flatten() else {
            return vec![gate.clone()];
        };
        *budget -= 1;
        let mut gates = Vec::new();
        for inner in contents {
            gates.extend(self.follow(&inner.started_by(gate), version, depth_left - 1, budget));
        }
        Gate::presume_if_none_known(&mut gates, gate.purpose);
        gates
    }

    /// `None` if the repository does not define what the gate starts, or not in a way that can be read.
    fn contents(&self, gate: &Gate, version: Version) -> Option<Vec<Gate>> {
        let site = &gate.site;
        match gate.target.as_ref()? {
            Target::Task { runner, name } => {
                let tasks = self.tasks(runner, &site.folder, version)?;
                let names = Some(names_matching(&tasks, name)).filter(|names| !names.is_empty())?;
                Some(
                    names
                        .iter()
                        .flat_map(|name| self.task_gates(site, runner, &tasks, name))
                        .collect(),
                )
            }
            Target::Script(file) => {
                let text = self.text(&paths::resolve(&site.folder, file), version)?;
                let first_line = text.lines().next().unwrap_or_default();
                if file.ends_with(".sh")
                    || first_line.starts_with("#!") && first_line.contains("sh")
                {
                    return Some(self.gates(site, &text, "sh"));
                }
                is_inert(file, &text).then(Vec::new)
            }
            Target::Workflow(path) => self.called_workflow_gates(site, path, version),
        }
    }

    pub(super) fn text(&self, path: &str, version: Version) -> Option<Rc<str>> {
        match version {
            Version::Base => self.change.base_text(path),
            Version::Head => self.change.head_text(path),
        }
    }

    fn tasks(
        &self,
        runner: &'static TaskRunner,
        folder: &str,
        version: Version,
    ) -> Option<Rc<Tasks>> {
        let key = TaskFileKey {
            version,
            program: runner.programs[0],
            folder: folder.to_owned(),
        };
        let load = || {
            runner
                .load(folder, &|path| self.text(path, version))?
                .ok()
                .map(Rc::new)
        };
        self.task_files
            .borrow_mut()
            .entry(key)
            .or_insert_with(load)
            .clone()
    }

    /// Whether the change takes away the file, or all that was in the folder.
    pub fn is_deleted(&self, path: &str) -> bool {
        let path = paths::resolve("", path.split('*').next().unwrap_or_default());
        let mut old_paths = self
            .change
            .files
            .iter()
            .map(|it| it.renamed_from.as_ref().unwrap_or(&it.path));
        old_paths.any(|old| paths::is_within(old, &path))
            && self.change.head_file(&path).is_none()
            && self.change.head_files_in(&path).is_empty()
    }

    pub fn edits_a_manifest(&self) -> bool {
        self.change
            .files
            .iter()
            .any(|file| crate::source::is_manifest(&file.path))
    }
}

impl Gate {
    /// The gate as it runs when `caller` passes its arguments on to it.
    fn started_by(mut self, caller: &Self) -> Self {
        self.paths.extend_from_slice(&caller.paths);
        self.demands.extend(caller.demands.clone());
        self
    }
}

fn names_matching<'t>(tasks: &'t Tasks, pattern: &'t str) -> Vec<&'t str> {
    if pattern.is_empty() {
        tasks
            .default
            .iter()
            .map(String::as_str)
            .filter(|name| tasks.has(name))
            .collect()
    } else if pattern.contains('*') {
        tasks
            .names()
            .filter(|name| wildcard::covers(pattern, name))
            .collect()
    } else {
        Vec::from_iter(tasks.has(pattern).then_some(pattern))
    }
}

/// Whether a program loads no other code and has no way to report a failure.
fn is_inert(path: &str, text: &str) -> bool {
    let Ok(tree) = crate::source::parse(path, text) else {
        return false;
    };
    let mut nodes = tree.root.descendants();
    tree.errors.is_empty()
        && nodes.all(|node| match node.syntax {
            Syntax::Call => node.name().is_some_and(|name| INERT_CALLS.contains(&name)),
            Syntax::Import => node.text == "import sys",
            Syntax::Throw | Syntax::Assert | Syntax::If => false,
            _ => true,
        })
}
