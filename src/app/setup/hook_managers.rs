//! Banister's entries in the settings of pre-commit and lefthook.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::git_hooks::{HOOKS, OPENING, calls_banister, marked, upgrade};
use super::layout;
use super::plan::Plan;
use crate::app::file_change::Change;
use crate::base::{documents, text};
use crate::project::formatters::Style;
use crate::project::hook_line::Lookup;
use crate::project::install_hint::{IfMissing, Response};

fn read_yaml(path: &Path) -> Result<(String, Value)> {
    let text = text::read(path)?;
    let document = documents::yaml(&text).with_context(|| {
        format!(
            "nothing was changed, because {} is not valid YAML",
            path.display()
        )
    })?;
    Ok((text, document))
}

/// Where the entries under a key begin, and their indentation. `None` for one written in flow style.
fn entries_of<'a>(text: &'a str, key: &str, from: usize) -> Option<(usize, &'a str)> {
    let is_key = |line: &str| line.split(" #").next().unwrap_or(line).trim_end() == key;
    let index = from + text.lines().skip(from).position(is_key)?;
    let first = text
        .lines()
        .skip(index + 1)
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .unwrap_or("");
    Some((index + 1, &first[..first.len() - first.trim_start().len()]))
}

fn pre_commit_entry(hook: &str, if_missing: &IfMissing) -> String {
    let call = format!("banister git-hook {hook}");
    let entry = if if_missing.refuses() && if_missing.lookup == Lookup::PathOnly {
        call
    } else {
        // A literal, since a formatter may fold any other long line.
        format!(
            "|-\n        sh -c '{}' --",
            if_missing.managed_hook(&format!("{call} \"$@\""))
        )
    };
    let mut lines = format!(
        "\n    - id: banister-{hook}\n      name: banister\n      entry: {entry}\n      language: system\n      stages: [{hook}]"
    );
    // Only `commit-msg` takes a file name, that of the message.
    if hook != "commit-msg" {
        lines += "\n      pass_filenames: false\n      always_run: true";
    }
    if if_missing.response != Response::RefuseByDefault {
        // The framework hides what a hook says when it passes.
        lines += "\n      verbose: true";
    }
    lines
}

/// Version 0.1 paid no heed to the project's style.
fn styled(yaml: &str, style: &Style, form: &IfMissing) -> String {
    match form.response {
        Response::RefuseByDefault => layout::restyle_yaml(yaml, &Style::default()),
        _ => layout::restyle_yaml(yaml, style),
    }
}

pub fn pre_commit(plan: &mut Plan, path: PathBuf, if_missing: &IfMissing) -> Result<()> {
    let (text, _) = read_yaml(&path)?;
    let style = plan.formatters.style_of(&path);
    match entries_of(&text, "repos:", 0) {
        _ if calls_banister(&text, "pre-commit") && !text.contains(OPENING) => {}
        Some((before, indent)) => {
            let in_form = |form: &IfMissing| {
                let entries = HOOKS.map(|hook| pre_commit_entry(hook, form)).concat();
                marked(
                    &styled(&format!("- repo: local\n  hooks:{entries}"), &style, form),
                    indent,
                )
            };
            if upgrade(plan, &path, "git-hook", if_missing, in_form) {
                plan.add(
                    path,
                    Change::Lines {
                        text: in_form(if_missing),
                        before: Some(before),
                    },
                );
            }
        }
        None => plan.next_steps.push(format!(
            "Add Banister's hooks to {} by hand: its `repos` is not a plain list.",
            path.display()
        )),
    }
    Ok(())
}

/// The keys of Banister's command for one hook.
fn lefthook_command(hook: &str, if_missing: &IfMissing) -> Value {
    let argument = if hook == "commit-msg" { " {1}" } else { "" };
    let mut command =
        json!({"run": if_missing.managed_hook(&format!("banister git-hook {hook}{argument}"))});
    if hook == "pre-push" {
        command["use_stdin"] = true.into();
    }
    command
}

/// Gives the `run` line of an existing command the wanted form.
fn upgrade_lefthook(plan: &mut Plan, path: &Path, text: &str, hook: &str, if_missing: &IfMissing) {
    let in_form = |form: &IfMissing| {
        let run = documents::plain(&lefthook_command(hook, form)["run"]);
        format!(" {run}\n")
    };
    if text.contains(OPENING) {
        upgrade(plan, path, &format!("git-hook {hook}"), if_missing, in_form);
    }
}

pub fn lefthook(plan: &mut Plan, path: &Path, if_missing: &IfMissing) -> Result<()> {
    let (text, document) = read_yaml(path)?;
    let style = plan.formatters.style_of(path);
    let block = |value: Value, indent: &str| {
        marked(&layout::restyle_yaml(&layout::yaml(&value), &style), indent)
    };
    let mut insertions = Vec::new();
    for hook in HOOKS {
        if calls_banister(&text, hook) {
            upgrade_lefthook(plan, path, &text, hook, if_missing);
            continue;
        }
        let command = json!({"banister": lefthook_command(hook, if_missing)});
        let place = match (
            document.get(hook),
            entries_of(&text, &format!("{hook}:"), 0),
        ) {
            (None, _) => Some((None, block(json!({hook: {"commands": command}}), ""))),
            (Some(section), Some((before, indent))) if section.get("commands").is_none() => {
                let indent = if section.is_null() { "  " } else { indent };
                Some((Some(before), block(json!({"commands": command}), indent)))
            }
            (_, Some((from, indent))) => entries_of(&text, &format!("{indent}commands:"), from)
                .map(|(before, indent)| (Some(before), block(command, indent))),
            _ => None,
        };
        match place {
            Some(place) => insertions.push(place),
            None => plan.next_steps.push(format!(
                "Add `banister git-hook {hook}` to {} by hand: that section is in flow style.",
                path.display()
            )),
        }
    }
    // From the bottom up, so that the earlier line numbers stay true.
    insertions.sort_by_key(|(before, _)| std::cmp::Reverse(before.unwrap_or(usize::MAX)));
    insertions
        .into_iter()
        .for_each(|(before, text)| plan.add(path.to_owned(), Change::Lines { text, before }));
    Ok(())
}
