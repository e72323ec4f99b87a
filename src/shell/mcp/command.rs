//! Tools that run a command line.

use super::name::Verb;
use super::request::Request;
use crate::shell::analysis::Analysis;
use crate::shell::workspace::Mode;
use crate::shell::{in_powershell, quoted};

const COMMAND_ARGUMENTS: &[&str] = &[
    "command",
    "cmd",
    "command_line",
    "cli_command",
    "shell_command",
];
const FOLDER_ARGUMENTS: &[&str] = &[
    "cwd",
    "workdir",
    "working_dir",
    "working_directory",
    "directory",
];
const SHELLS: &[&str] = &[
    "shell",
    "bash",
    "sh",
    "zsh",
    "terminal",
    "powershell",
    "pwsh",
];
/// A tool that is named for one of these takes its arguments without the program's name.
#[rustfmt::skip]
const WRAPPED_PROGRAMS: &[&str] = &[
    "git", "gh", "glab", "kubectl", "helm", "docker", "terraform", "aws", "gcloud", "az", "npm",
];

pub fn analyse(request: &Request) -> Analysis {
    let Some(line) = command_line(request) else {
        return Analysis::default();
    };
    let shell = request
        .input
        .text(&["shell", "language"])
        .unwrap_or_default();
    let is_named = |name| {
        shell.to_lowercase().contains(name) || request.name.full.to_lowercase().contains(name)
    };
    let line = if is_named("powershell") || is_named("pwsh") {
        in_powershell(&line)
    } else if matches!(shell, "cmd" | "cmd.exe") {
        format!("cmd /c {}", quoted(&line))
    } else {
        line
    };
    let cwd = request.input.text(FOLDER_ARGUMENTS).and_then(|folder| {
        let access = request
            .workspace
            .tool_access(folder, request.cwd, Mode::List);
        access.path().cloned()
    });
    let cwd = cwd.as_deref().unwrap_or(request.cwd);
    let mut analysis = crate::shell::analyse(&line, cwd, request.workspace);
    // A debugger or an editor has commands too, and theirs need not read as shell.
    if !request.name.has(SHELLS) && !request.name.has(&["command", "process", "exec", "cli"]) {
        analysis.gaps.clear();
    }
    analysis
}

fn command_line(request: &Request) -> Option<String> {
    let (name, input) = (&request.name, request.input);
    // Such a tool explains a command or stores it. An editor's `command` says what to do with its file.
    if name.verb == Some(Verb::Inspect) || super::files::editor_verb(request).is_some() {
        return None;
    }
    let language = input.text(&["language"]).unwrap_or_default();
    if name.has(SHELLS) || SHELLS.contains(&language) {
        let script = input.text(&["script", "code"]);
        if let Some(script) = script.filter(|_| !input.has(COMMAND_ARGUMENTS)) {
            return Some(script.to_owned());
        }
    }
    let list = input.texts(&["commands"]);
    if !list.is_empty() {
        return Some(list.join("\n"));
    }
    let mut words: Vec<String> = match input.text(COMMAND_ARGUMENTS) {
        Some(line) => vec![line.to_owned()],
        None => input
            .texts(COMMAND_ARGUMENTS)
            .into_iter()
            .map(quoted)
            .collect(),
    };
    let program = WRAPPED_PROGRAMS
        .iter()
        .find(|program| name.has(&[**program]) && !name.has(&["exec", "container", "pod"]));
    if words.is_empty() && program.is_none() {
        return None;
    }
    match input.text(&["args"]) {
        Some(line) => words.push(line.to_owned()),
        None => words.extend(input.texts(&["args"]).into_iter().map(quoted)),
    }
    let first = words.first()?.split_whitespace().next()?.trim_matches('\'');
    if let Some(program) = program.filter(|program| **program != first) {
        words.insert(0, (*program).to_owned());
    }
    Some(words.join(" "))
}
