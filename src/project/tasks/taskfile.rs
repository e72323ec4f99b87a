//! Task's `Taskfile.yml`. Included files are not read.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{Action, Command, LineFinder, TaskRunner, Tasks, fill_template};
use crate::base::documents::{self, entries, items, strings};

pub static RUNNER: TaskRunner = TaskRunner {
    programs: &["task"],
    file_names: &[
        "Taskfile.yml",
        "taskfile.yml",
        "Taskfile.yaml",
        "taskfile.yaml",
        "Taskfile.dist.yml",
        "Taskfile.dist.yaml",
    ],
    parse,
};

fn parse(path: &str, text: &str) -> Result<Tasks> {
    let file = documents::yaml(text)?;
    let mut lines = LineFinder::new(text);
    let mut tasks = Tasks {
        default: vec!["default".to_owned()],
        ..Tasks::default()
    };
    for (name, task) in entries(&file["tasks"]) {
        lines.advance_to(&format!(" {name}:"));
        let variables: BTreeMap<String, String> = entries(&file["vars"])
            .chain(entries(&task["vars"]))
            .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
            .collect();
        let dependencies = items(&task["deps"]).iter();
        tasks.add(
            name,
            dependencies.filter_map(|it| call(it.get("task").unwrap_or(it))),
        );
        // A task may be written as its command, or as the list of them.
        for step in items(task.get("cmds").or(task.get("cmd")).unwrap_or(task)) {
            tasks.add(name, call(&step["task"]));
            let Some(script) = step.as_str().or(step["cmd"].as_str()) else {
                continue;
            };
            let line = lines.advance_to(script);
            let command = Command {
                ignores_failure: step["ignore_error"] == true || task["ignore_error"] == true,
                stops_on_error: true,
                is_conditional: !(task["status"].is_null()
                    && task["if"].is_null()
                    && step["if"].is_null()),
                folder: task["dir"]
                    .as_str()
                    .map(|dir| fill_template(dir, &variables)),
                ..Command::new(fill_template(script, &variables), path, line)
            };
            tasks.add(name, [Action::Run(command)]);
        }
        for alias in strings(&task["aliases"]) {
            tasks.add(&alias, [Action::Call(name.clone())]);
        }
    }
    Ok(tasks)
}

fn call(name: &Value) -> Option<Action> {
    Some(Action::Call(name.as_str()?.to_owned()))
}
