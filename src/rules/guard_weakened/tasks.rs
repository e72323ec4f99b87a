//! The project's named tasks: `package.json` scripts, make and just targets, and shell scripts named for a check.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::commands::Shell;
use super::gates::{self, Gate, Site};
use super::tools::{self, Invocation, Kind};
use super::values::{covers, plain};
use super::{Edit, Review, code};
use crate::base::documents::entries;
use crate::base::text::is_in;
use crate::base::{documents, paths};
use crate::git::ChangeSet;

const MAKEFILES: &str = "Makefile makefile GNUmakefile justfile Justfile";
/// The tasks that others call by convention, so that removing one removes a check.
const CONVENTIONAL: &str = "test lint typecheck check";

/// Each task's lines. Every line gets a shell of its own, and one that starts with `-` may fail.
type Tasks = BTreeMap<String, Vec<String>>;

pub fn holds(path: &str) -> bool {
    let name = paths::file_name(path);
    name == "package.json"
        || is_in(name, MAKEFILES)
        || name.ends_with(".sh") && tools::kind_of_name(name).is_some()
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    for edit in edits {
        let (Some(old_text), Some(new_text)) = (&edit.before, &edit.after) else {
            continue;
        };
        let edits = std::slice::from_ref(edit);
        if edit.path.ends_with(".sh") {
            let read = |text: &str| {
                let shell = Shell::started_as(text.lines().next().unwrap_or_default());
                Site::new(edit.path, "the script".to_owned()).gates(text, shell)
            };
            let known: Vec<Gate> = read(old_text)
                .into_iter()
                .filter(|gate| gate.kind != Kind::Unknown)
                .collect();
            gates::compare(&known, &read(new_text), &Vec::new, edits, review);
            continue;
        }
        let (before, after) = if edit.path.ends_with(".json") {
            let Some((before, after)) = review.parse(edit, documents::json) else {
                continue;
            };
            (scripts(&before), scripts(&after))
        } else {
            (targets(old_text), targets(new_text))
        };
        for name in before.keys().filter(|_| before != after) {
            let Some(kind) = tools::kind_of_name(name) else {
                continue;
            };
            let mut site = Site::new(edit.path, format!("the task {}", code(name)));
            site.folder = paths::parent(edit.path).to_owned();
            let read = |tasks: &Tasks, name: &str| {
                as_checks(expand(tasks, name, &site, &mut BTreeSet::new()), kind)
            };
            let new = if after.contains_key(name) {
                read(&after, name)
            } else if is_in(name, CONVENTIONAL) {
                after
                    .keys()
                    .filter(|it| tools::kind_of_name(it).is_some())
                    .flat_map(|it| read(&after, it))
                    .collect()
            } else {
                continue;
            };
            // A check of another kind may move out, as long as some task of its own kind runs it.
            let moved = || {
                let others = after
                    .keys()
                    .filter(|it| tools::kind_of_name(it).is_some_and(|other| other != kind));
                let gates = others.flat_map(|it| expand(&after, it, &site, &mut BTreeSet::new()));
                gates
                    .filter(|gate| gate.kind != kind && kind != Kind::General)
                    .collect()
            };
            gates::compare(&read(&before, name), &new, &moved, edits, review);
        }
    }
}

/// A task with no known check is taken at its name.
fn as_checks(mut gates: Vec<Gate>, kind: Kind) -> Vec<Gate> {
    gates.retain(|gate| !gate.text.starts_with("exit"));
    if gates.iter().all(|gate| gate.kind == Kind::Unknown) {
        gates.iter_mut().for_each(|gate| gate.kind = kind);
    }
    gates.retain(|gate| gate.kind != Kind::Unknown);
    gates
}

/// A task's gates, with those of the tasks that it calls in the same file.
fn expand(tasks: &Tasks, name: &str, site: &Site, seen: &mut BTreeSet<String>) -> Vec<Gate> {
    let mut found = Vec::new();
    if !seen.insert(name.to_owned()) {
        return found;
    }
    for line in tasks.get(name).into_iter().flatten() {
        let command = line.trim_start_matches(['@', '-', '+', ' ']);
        let mut site = site.clone();
        if line[..line.len() - command.len()].contains('-') {
            site.ignore_failure("its errors are ignored", command);
        }
        for gate in site.gates(command, Shell::default()) {
            let is_elsewhere = gate
                .words
                .iter()
                .any(|word| is_in(word, "-r --recursive --filter -C --workspaces --prefix"));
            let called = Invocation::of(&gate.words)
                .map(|call| call.tasks())
                .unwrap_or_default();
            let is_called = |task: &&String| {
                *task != name && called.iter().any(|pattern| covers(pattern, task))
            };
            let called: Vec<&String> = tasks.keys().filter(is_called).collect();
            if called.is_empty() || is_elsewhere {
                found.push(gate);
            } else {
                found.extend(
                    called
                        .iter()
                        .flat_map(|task| expand(tasks, task, &gate.site, seen)),
                );
            }
        }
    }
    found
}

/// The gates of the tasks that a command starts, if the repository defines them where it runs.
pub fn started_by(call: &Invocation, site: &Site, change: &ChangeSet) -> Option<Vec<Gate>> {
    let names = Some(call.tasks()).filter(|names| !names.is_empty())?;
    let read = |name: &str| change.head_text(&paths::join(&site.folder, name));
    let tasks = match call.program {
        _ if call
            .args
            .first()
            .is_some_and(|first| first.starts_with('-')) =>
        {
            return None;
        }
        "make" | "just" => targets(&MAKEFILES.split(' ').find_map(read)?),
        "npm" | "pnpm" | "yarn" | "bun" => scripts(&documents::json(&read("package.json")?).ok()?),
        _ => return None,
    };
    let expand = |name: &&str| expand(&tasks, name, site, &mut BTreeSet::new());
    names
        .iter()
        .all(|name| tasks.contains_key(*name))
        .then(|| names.iter().flat_map(expand).collect())
}

fn scripts(manifest: &Value) -> Tasks {
    let scripts = &manifest["scripts"];
    let lines = |name: &str| {
        ["pre", "", "post"]
            .map(|when| plain(&scripts[format!("{when}{name}")]))
            .into()
    };
    entries(scripts)
        .map(|(name, _)| (name.clone(), lines(name)))
        .collect()
}

fn targets(text: &str) -> Tasks {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let mut variables = BTreeMap::from([("MAKE", "make")]);
    let (mut tasks, mut current, mut ignored) = (Tasks::new(), Vec::new(), None);
    for line in text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
    {
        let mut add = |names: &[&str], line: &str| {
            names.iter().for_each(|name| {
                tasks
                    .entry((*name).to_owned())
                    .or_default()
                    .push(line.trim().to_owned())
            });
        };
        if line.starts_with(['\t', ' ']) {
            add(&current, line);
        } else if let Some((name, value)) = line.split_once('=')
            && !name.trim_end_matches(':').contains([':', '#'])
        {
            variables.insert(name.trim_end_matches([':', '?', '+', ' ']), value.trim());
        } else if let Some((names, rest)) =
            line.split('#').next().and_then(|line| line.split_once(':'))
        {
            let (needed, recipe) = rest.split_once(';').unwrap_or((rest, ""));
            current = names.split_whitespace().collect();
            if current == [".IGNORE"] {
                ignored = Some(needed);
            }
            needed
                .split_whitespace()
                .for_each(|target| add(&current, &format!("make {target}")));
            add(&current, recipe);
        }
    }
    for (name, lines) in &mut tasks {
        let may_fail = ignored.is_some_and(|names| names.trim().is_empty() || is_in(name, names));
        for line in lines {
            for (variable, value) in &variables {
                *line = line
                    .replace(&format!("$({variable})"), value)
                    .replace(&format!("${{{variable}}}"), value);
            }
            *line = format!(
                "{}{}",
                if may_fail { "-" } else { "" },
                line.replace("$$", "$")
            );
        }
    }
    tasks
}
