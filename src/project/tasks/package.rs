//! The `scripts` of `package.json` and `composer.json`.

use anyhow::Result;

use super::{Action, Command, LineFinder, TaskRunner, Tasks};
use crate::base::documents::{self, entries, strings};

pub static NPM: TaskRunner = TaskRunner {
    programs: &[
        "npm",
        "pnpm",
        "yarn",
        "bun",
        "run-s",
        "run-p",
        "npm-run-all",
    ],
    file_names: &["package.json"],
    parse: npm,
};

pub static COMPOSER: TaskRunner = TaskRunner {
    programs: &["composer"],
    file_names: &["composer.json"],
    parse: composer,
};

fn npm(path: &str, text: &str) -> Result<Tasks> {
    let scripts = &documents::json(text)?["scripts"];
    let mut lines = LineFinder::new(text);
    lines.advance_to("\"scripts\"");
    let mut tasks = Tasks::default();
    for (name, script) in entries(scripts) {
        let line = lines.advance_to(&format!("\"{name}\""));
        let actions = [
            Action::Call(format!("pre{name}")),
            Action::Run(Command::new(documents::plain(script), path, line)),
            Action::Call(format!("post{name}")),
        ];
        tasks.add(name, actions);
    }
    Ok(tasks)
}

fn composer(path: &str, text: &str) -> Result<Tasks> {
    let scripts = &documents::json(text)?["scripts"];
    let mut lines = LineFinder::new(text);
    lines.advance_to("\"scripts\"");
    let mut tasks = Tasks::default();
    for (name, steps) in entries(scripts) {
        let line = lines.advance_to(&format!("\"{name}\":"));
        // `@name` is another script, and `@php` or `@composer` is the program itself.
        let actions = strings(steps).into_iter().map(|step| {
            let command = step.trim_start_matches('@');
            let first_word = command.split(' ').next().unwrap_or_default();
            if step.starts_with('@') && scripts.get(first_word).is_some() {
                Action::Call(first_word.to_owned())
            } else {
                Action::Run(Command::new(command, path, line))
            }
        });
        tasks.add(name, actions);
    }
    Ok(tasks)
}
