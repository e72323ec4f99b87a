//! Finds the test runners that a command reaches, through wrappers, scripts and the project's tasks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{ALL, Found, linters, operands};
use crate::base::{paths, text};
use crate::policy::Policy;
use crate::project::tasks::TaskRunner;
use crate::shell::programs::Options;
use crate::shell::{self, Call};

/// Scripts and tasks followed for one command.
const MAX_SCRIPTS: usize = 200;
/// A larger file is a program, and not worth reading.
const MAX_SCRIPT_BYTES: u64 = 256 << 10;
/// These run a package script of the same folder.
const SCRIPT_RUNNERS: [&str; 4] = ["npm-run-all", "npm-run-all2", "run-s", "run-p"];
/// These run a package script in each package of a workspace.
const WORKSPACE_RUNNERS: [&str; 3] = ["turbo", "lerna", "nx"];
/// With these, a package manager does.
const WORKSPACE_WORDS: [&str; 9] = [
    "-r",
    "--recursive",
    "--filter",
    "-F",
    "-w",
    "--workspace",
    "--workspaces",
    "workspace",
    "workspaces",
];
const WORKSPACE_MANIFESTS: [&str; 2] = ["*/package.json", "*/*/package.json"];

/// A command line that another one starts.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Script {
    text: String,
    cwd: PathBuf,
}

pub fn find(command: &str, root: &Path, dir: &str, policy: &Policy) -> Vec<Found> {
    let workspace = policy.workspace(root.to_owned());
    let first = Script {
        text: command.to_owned(),
        cwd: root.join(dir),
    };
    let mut pending = vec![(first, Vec::new())];
    let (mut seen, mut calls) = (HashSet::new(), Vec::new());
    while let Some((script, inherited)) = pending.pop().filter(|_| seen.len() < MAX_SCRIPTS) {
        if !seen.insert(script.clone()) {
            continue;
        }
        let steps = shell::analyse_line(&script.text, &script.cwd, &workspace).steps;
        for mut call in steps.into_iter().filter_map(|step| step.call) {
            call.env.splice(..0, inherited.iter().cloned());
            let cwd = call.cwd.as_deref().unwrap_or(&script.cwd);
            let started = shell_script(&call, cwd)
                .into_iter()
                .chain(tasks(&call, cwd));
            pending.extend(started.map(|script| (script, call.env.clone())));
            calls.push(call);
        }
    }
    let linters = linters::among(&calls);
    let found = ALL.iter().map(|runner| Found {
        runner,
        linters: linters.clone(),
        calls: calls
            .iter()
            .filter(|call| (runner.recognises)(call))
            .cloned()
            .collect(),
    });
    found.filter(|found| !found.calls.is_empty()).collect()
}

/// The commands of each task that a call may name. A runner found in vain only goes without a report.
fn tasks(call: &Call, cwd: &Path) -> Vec<Script> {
    let program = call.program.as_str();
    let runs_scripts = SCRIPT_RUNNERS.contains(&program) || WORKSPACE_RUNNERS.contains(&program);
    let Some(runner) = TaskRunner::of_program(if runs_scripts { "npm" } else { program }) else {
        return Vec::new();
    };
    const FOLDER_OPTIONS: &[&str] = &["-C", "--directory", "--prefix", "--dir", "--cwd"];
    let options = Options::parse(&call.args, FOLDER_OPTIONS);
    let folder = options
        .values(FOLDER_OPTIONS)
        .fold(cwd.to_owned(), |folder, inner| folder.join(&inner.text));
    let spans_workspace = WORKSPACE_RUNNERS.contains(&program)
        || call
            .args
            .iter()
            .any(|arg| WORKSPACE_WORDS.contains(&arg.split('=').next().unwrap_or_default()));
    let mut folders = if spans_workspace {
        packages_below(&folder)
    } else {
        Vec::new()
    };
    folders.push(folder);

    let mut scripts = Vec::new();
    for folder in folders {
        let read = |name: &str| text::read(&folder.join(name)).ok().map(Into::into);
        let Some(Ok(tasks)) = runner.load("", &read) else {
            continue;
        };
        let is_named = |task: &&str| {
            operands(call)
                .flat_map(|word| word.split(','))
                .any(|word| names_task(word, task))
        };
        let mut named: Vec<&str> = tasks.names().filter(is_named).collect();
        if named.is_empty() {
            named.extend(tasks.default.iter().map(String::as_str));
        }
        let commands = named
            .into_iter()
            .filter_map(|task| tasks.commands(task))
            .flatten();
        scripts.extend(commands.map(|command| Script {
            text: command.text.clone(),
            cwd: paths::tidy(&folder),
        }));
    }
    scripts
}

/// `npm t` is short for `npm test`, and `run-s` takes patterns such as `test:*`.
fn names_task(word: &str, task: &str) -> bool {
    word == "t" && task == "test" || crate::base::wildcard::matches(word, task)
}

fn packages_below(folder: &Path) -> Vec<PathBuf> {
    let top = glob::Pattern::escape(&folder.to_string_lossy());
    let manifests = WORKSPACE_MANIFESTS
        .iter()
        .flat_map(|pattern| glob::glob(&format!("{top}/{pattern}")));
    let packages = manifests
        .flatten()
        .flatten()
        .filter_map(|manifest| Some(manifest.parent()?.to_owned()));
    packages
        .filter(|package| !package.starts_with(folder.join("node_modules")))
        .collect()
}

/// The text of `./test.sh` or `sh test.sh`.
fn shell_script(call: &Call, cwd: &Path) -> Option<Script> {
    let is_shell = matches!(call.program.as_str(), "sh" | "bash" | "zsh" | "dash");
    let path = if is_shell {
        operands(call).next()?
    } else {
        call.path.known().filter(|path| path.contains('/'))?
    };
    // A runner's own launcher, such as `gradlew`, has nothing more to tell.
    if ALL.iter().any(|runner| (runner.recognises)(call)) {
        return None;
    }
    let file = cwd.join(path);
    let size = file.metadata().ok().filter(|file| file.is_file())?.len();
    let text = (size <= MAX_SCRIPT_BYTES).then(|| text::read(&file).ok())??;
    let first_line = text.lines().next()?;
    let is_for_shell = first_line.starts_with("#!")
        && first_line
            .split_whitespace()
            .any(|word| word.ends_with("sh"));
    (is_shell || is_for_shell).then(|| Script {
        text,
        cwd: cwd.to_owned(),
    })
}
