//! The project's ordinary commands, which an agent may run without asking.

use std::rc::Rc;

use super::stack::{Ecosystem, Project, Stack};
use crate::base::text::{has_part, name_parts};
use crate::project::agents::TOOLCHAIN_COMMANDS;
use crate::project::tasks::TaskRunner;

/// The first words of the names of tasks that build or check.
const ORDINARY: &[&str] = &[
    "build",
    "lint",
    "typecheck",
    "check",
    "format",
    "fmt",
    "test",
];
/// A task with one of these words in its name or its commands reaches beyond the work tree, or never ends.
#[rustfmt::skip]
const FAR_REACHING: &[&str] = &[
    "deploy", "publish", "release", "push", "upload", "install", "migrate", "watch", "serve", "sudo",
    "docker", "curl", "wget", "ssh",
];

pub fn ordinary(stack: &Stack) -> Vec<String> {
    let mut commands = tasks("make", "make", "", stack);
    commands.extend(tasks("just", "just", "", stack));
    for project in &stack.projects {
        commands.extend(of_project(project, stack));
    }
    commands
}

fn of_project(project: &Project, stack: &Stack) -> Vec<String> {
    let uses_ruff = || {
        stack
            .files
            .text(&project.dir, "pyproject.toml")
            .contains("[tool.ruff")
    };
    let program = match project.ecosystem {
        Ecosystem::Rust => "cargo ",
        Ecosystem::Go => "go ",
        Ecosystem::Python if uses_ruff() => "ruff ",
        Ecosystem::Python | Ecosystem::Jvm => return Vec::new(),
        Ecosystem::Node => {
            let manager = stack.files.package_manager(&project.dir);
            return tasks("npm", &format!("{manager} run"), &project.dir, stack);
        }
    };
    let commands = TOOLCHAIN_COMMANDS
        .iter()
        .filter(|it| it.starts_with(program));
    commands.map(|command| (*command).to_owned()).collect()
}

/// The ordinary tasks that `program` finds in a folder, each after `start`.
fn tasks(program: &str, start: &str, dir: &str, stack: &Stack) -> Vec<String> {
    let read = |path: &str| {
        stack
            .files
            .has("", path)
            .then(|| Rc::from(stack.files.text("", path)))
    };
    let Some(Ok(tasks)) =
        TaskRunner::of_program(program).and_then(|runner| runner.load(dir, &read))
    else {
        return Vec::new();
    };
    let is_ordinary = |name: &&str| {
        let commands = tasks.commands(name).unwrap_or_default();
        let mut texts = commands
            .iter()
            .map(|command| command.text.as_str())
            .chain([*name]);
        name_parts(name)
            .next()
            .is_some_and(|first| ORDINARY.contains(&first.as_str()))
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || ":-_".contains(c))
            && !texts.any(|text| has_part(text, FAR_REACHING))
    };
    let names = tasks.names().filter(is_ordinary);
    names.map(|name| format!("{start} {name}")).collect()
}
