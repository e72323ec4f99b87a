//! justfiles. Imports and modules are not read.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Action, Command, Parameter, TaskRunner, Tasks, fill_template, logical_lines};
use crate::base::documents;

pub static RUNNER: TaskRunner = TaskRunner {
    programs: &["just"],
    file_names: &["justfile", "Justfile", ".justfile"],
    parse,
};

fn parse(path: &str, text: &str) -> Result<Tasks> {
    documents::limit_size(text)?;
    let mut lines = logical_lines(text);
    lines.retain(|(_, line)| !line.trim().is_empty() && !line.starts_with(['#', '[']));
    let variables = literal_variables(&lines);
    let mut tasks = Tasks::default();
    for item in lines.chunk_by(|_, (_, next)| next.starts_with([' ', '\t'])) {
        let header = item[0].1.split(" #").next().unwrap_or_default();
        if let Some((left, target)) = header.split_once(":=") {
            if let Some(alias) = left.strip_prefix("alias ") {
                tasks.add(alias.trim(), [Action::Call(target.trim().to_owned())]);
            }
        } else if let Some((signature, dependencies)) = header.rsplit_once(':') {
            let name = signature.split_whitespace().next().unwrap_or_default();
            let name = name.trim_start_matches('@');
            let (before, after) = dependencies.split_once("&&").unwrap_or((dependencies, ""));
            let parameters = signature.split_whitespace().skip(1).map(parameter);
            tasks
                .parameters
                .insert(name.to_owned(), parameters.collect());
            tasks.add(name, calls(before));
            tasks.add(name, body(path, &item[1..], &variables));
            tasks.add(name, calls(after));
            if tasks.default.is_empty() {
                tasks.default.push(name.to_owned());
            }
        }
    }
    Ok(tasks)
}

/// One such as `target`, `mode="debug"` or `*args`.
fn parameter(word: &str) -> Parameter {
    let (name, default) = word.split_once('=').unzip();
    let literal = default.and_then(|it| it.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']));
    Parameter {
        name: name
            .unwrap_or(word)
            .trim_start_matches(['*', '+', '$'])
            .to_owned(),
        default: literal
            .or(word.starts_with('*').then_some(""))
            .map(String::from),
        takes_rest: word.starts_with(['*', '+']),
    }
}

/// The variables whose value is one quoted text.
fn literal_variables(lines: &[(usize, String)]) -> BTreeMap<String, String> {
    let assignments = lines.iter().filter_map(|(_, line)| {
        let (left, value) = line.split_once(":=")?;
        let literal = value.trim().strip_prefix(['"', '\''])?;
        let literal = literal.strip_suffix(['"', '\''])?;
        let name = left.split_whitespace().last()?;
        (!literal.contains(['"', '\''])).then(|| (name.to_owned(), literal.to_owned()))
    });
    assignments.collect()
}

/// The recipes in a list such as `lint (build "release")`. An argument names none, so it runs nothing.
fn calls(dependencies: &str) -> impl Iterator<Item = Action> {
    let words = dependencies.split_whitespace();
    words.map(|word| Action::Call(word.trim_matches(['(', ')']).to_owned()))
}

fn body(
    path: &str,
    lines: &[(usize, String)],
    variables: &BTreeMap<String, String>,
) -> Vec<Action> {
    let fill = |line: &str| fill_template(line.trim(), variables);
    match lines.first() {
        // A recipe that starts with `#!` is one script.
        Some((number, first)) if first.trim_start().starts_with("#!") => {
            let script: Vec<String> = lines.iter().map(|(_, line)| fill(line)).collect();
            vec![Action::Run(Command::new(script.join("\n"), path, *number))]
        }
        _ => lines
            .iter()
            .map(|(number, line)| Action::Run(Command::of_recipe(&fill(line), path, *number)))
            .collect(),
    }
}
