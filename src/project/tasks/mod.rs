//! A project's named tasks: package scripts, the targets of Make, just and Task, and tox's environments.

mod just;
mod make;
mod package;
mod taskfile;
mod tox;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::ReadFile;
use crate::base::paths;

/// A kind of file that defines tasks.
pub struct TaskRunner {
    /// The programs that run its tasks.
    pub programs: &'static [&'static str],
    /// In the order in which those programs look for them.
    pub file_names: &'static [&'static str],
    parse: fn(path: &str, text: &str) -> Result<Tasks>,
}

static RUNNERS: [&TaskRunner; 6] = [
    &package::NPM,
    &package::COMPOSER,
    &make::RUNNER,
    &just::RUNNER,
    &taskfile::RUNNER,
    &tox::RUNNER,
];

impl TaskRunner {
    pub fn of_program(program: &str) -> Option<&'static Self> {
        RUNNERS
            .into_iter()
            .find(|runner| runner.programs.contains(&program))
    }

    pub fn of_file(path: &str) -> Option<&'static Self> {
        RUNNERS
            .into_iter()
            .find(|runner| runner.file_names.contains(&paths::file_name(path)))
    }

    pub fn parse(&self, path: &str, text: &str) -> Result<Tasks> {
        (self.parse)(path, text)
    }

    /// The tasks of a folder, or `None` if it has no file for this runner.
    pub fn load(&self, folder: &str, read: ReadFile) -> Option<Result<Tasks>> {
        self.file_names.iter().find_map(|name| {
            let path = paths::join(folder, name);
            Some(self.parse(&path, &read(&path)?))
        })
    }
}

/// The tasks of one file.
#[derive(Debug, Default, PartialEq)]
pub struct Tasks {
    by_name: BTreeMap<String, Vec<Action>>,
    /// What runs when no task is named.
    pub default: Vec<String>,
    /// The tasks that are named for a file which they make, and so may have nothing to do.
    file_targets: HashSet<String>,
    parameters: BTreeMap<String, Vec<Parameter>>,
}

/// A value that a task takes from the command line. Its commands have it as a shell variable.
#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub default: Option<String>,
    pub takes_rest: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Action {
    Run(Command),
    /// Runs another task of the file: a prerequisite, or a `pre` or `post` script.
    Call(String),
}

/// Text that a task hands to a shell of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// With the file's own variables filled in. Those that are not known are shell variables.
    pub text: String,
    pub path: String,
    pub line: usize,
    /// The task goes on, and can succeed, when this command fails.
    pub ignores_failure: bool,
    /// The shell stops at the first command in the text that fails, as with `sh -e`.
    pub stops_on_error: bool,
    /// Whether it runs depends on a condition in the file.
    pub is_conditional: bool,
    /// Where it runs, from the file's folder.
    pub folder: Option<String>,
}

impl Command {
    fn new(text: impl Into<String>, path: &str, line: usize) -> Self {
        Self {
            text: text.into(),
            path: path.to_owned(),
            line,
            ignores_failure: false,
            stops_on_error: false,
            is_conditional: false,
            folder: None,
        }
    }

    /// A line of a Make or just recipe, where a leading `@` silences it and `-` excuses its failure.
    fn of_recipe(recipe: &str, path: &str, line: usize) -> Self {
        let text = recipe.trim_start_matches(['@', '-', '+', ' ', '\t']);
        Self {
            ignores_failure: recipe[..recipe.len() - text.len()].contains('-'),
            ..Self::new(text, path, line)
        }
    }
}

impl Tasks {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// What a task runs, in order, with its prerequisites and its `pre` and `post` scripts.
    /// `None` if the file does not define it.
    pub fn commands(&self, name: &str) -> Option<Vec<&Command>> {
        self.commands_given(name, &|_| false)
    }

    pub fn parameters(&self, name: &str) -> &[Parameter] {
        self.parameters.get(name).map_or(&[], Vec::as_slice)
    }

    /// As `commands`, without the prerequisites that only make a file which is already there.
    pub fn commands_given(
        &self,
        name: &str,
        exists: &dyn Fn(&str) -> bool,
    ) -> Option<Vec<&Command>> {
        let mut pending: Vec<&Action> = self.by_name.get(name)?.iter().rev().collect();
        let mut started = HashSet::from([name]);
        let mut commands = Vec::new();
        while let Some(action) = pending.pop() {
            match action {
                Action::Run(command) => commands.push(command),
                Action::Call(other) if self.file_targets.contains(other) && exists(other) => {}
                Action::Call(other) if started.insert(other) => {
                    pending.extend(self.by_name.get(other).into_iter().flatten().rev());
                }
                Action::Call(_) => {}
            }
        }
        Some(commands)
    }

    fn add(&mut self, name: &str, actions: impl IntoIterator<Item = Action>) {
        let known = self.by_name.entry(name.to_owned()).or_default();
        known.extend(actions);
    }
}

/// Finds the lines of values whose parser keeps no positions. Ask in the file's order.
struct LineFinder<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> LineFinder<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
        }
    }

    /// The line where `value` next starts, or the last line found if it is spelt another way.
    fn advance_to(&mut self, value: &str) -> usize {
        if let Some(offset) = self.rest.find(value.lines().next().unwrap_or_default()) {
            self.line += self.rest[..offset].matches('\n').count();
            self.rest = &self.rest[offset..];
        }
        self.line
    }
}

/// Each line with its number, joined to the next where it ends in a backslash.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match lines.last_mut().filter(|(_, last)| last.ends_with('\\')) {
            Some((_, last)) => {
                last.pop();
                last.push(' ');
                last.push_str(line.trim_start());
            }
            None => lines.push((number, line.to_owned())),
        }
    }
    lines
}

/// Fills in each `{{ name }}`. One with no known value becomes a shell variable.
fn fill_template(text: &str, variables: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (expression, rest) = piece.split_once("}}").unwrap_or(("", piece));
        let name = expression.trim().trim_start_matches('.');
        match variables.get(name) {
            Some(value) => filled.push_str(value),
            None => filled.push_str(&shell_variable(name)),
        }
        filled.push_str(rest);
    }
    filled
}

/// A shell variable that stands for an expression whose value is not known.
pub(super) fn shell_variable(expression: &str) -> String {
    let name = expression
        .trim()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_valid = name.starts_with(|c: char| !c.is_ascii_digit());
    format!("${{{}{name}}}", if is_valid { "" } else { "_" })
}

#[cfg(test)]
mod tests {
    use super::TaskRunner;

    /// Each command as `LINE TEXT`, with a `?` after the line if it may fail.
    fn commands(path: &str, text: &str, name: &str) -> Vec<String> {
        let tasks = TaskRunner::of_file(path)
            .unwrap()
            .parse(path, text)
            .unwrap();
        let describe = |command: &super::Command| {
            let mark = if command.ignores_failure { "?" } else { "" };
            format!("{}{mark} {}", command.line, command.text.trim())
        };
        let commands = tasks.commands(name).unwrap();
        commands.into_iter().map(describe).collect()
    }

    #[test]
    fn a_package_script_runs_between_its_pre_and_post_scripts() {
        let text = "{\"scripts\": {\n\"posttest\": \"c\",\n\"test\": \"b\",\n\"pretest\": \"a\"}}";
        assert_eq!(
            commands("package.json", text, "test"),
            ["4 a", "3 b", "2 c"]
        );
    }

    #[test]
    fn a_composer_script_calls_others_with_an_at_sign() {
        let text = r#"{"scripts": {"ci": ["@lint", "@php bin/phpunit"], "lint": "phpstan"}}"#;
        let expected = ["1 phpstan", "1 php bin/phpunit"];
        assert_eq!(commands("composer.json", text, "ci"), expected);
    }

    #[test]
    fn a_make_target_has_prerequisites_and_variables() {
        let text = "GO ?= go\nRUN = $(GO) test\nRUN += -race\nall: test\n\t@echo $@ $$HOME $(OTHER)\n\
                    test: all vet\n\t-$(RUN) \\\n\t./...\nvet: ; ${GO} vet\n";
        let expected = [
            "9 go vet",
            "7? go test -race  ./...",
            "5 echo all $HOME ${OTHER}",
        ];
        assert_eq!(commands("Makefile", text, "all"), expected);
    }

    #[test]
    fn make_variables_that_refer_to_themselves_end() {
        let text = "A = $(A) $(A) $(A) $(A) $(A) $(A) $(A) $(A) $(A)\nall:\n\t$(A)\n";
        assert_eq!(commands("Makefile", text, "all").len(), 1);
    }

    #[test]
    fn a_just_recipe_has_dependencies_on_both_sides() {
        let text = "tool := \"cargo\"\nalias t := test\n[group('a')]\n@test *args='': (lint 'x') && done\n  \
                    {{ tool }} test {{args}}\nlint x:\n  -ruff\ndone:\n  #!/bin/sh\n  a\n  b\n";
        let expected = ["7? ruff", "5 cargo test ${args}", "9 #!/bin/sh\na\nb"];
        assert_eq!(commands("justfile", text, "t"), expected);
    }

    #[test]
    fn a_taskfile_task_has_deps_and_calls() {
        let text = "vars: {GO: go}\ntasks:\n  ci:\n    deps: [lint]\n    cmds:\n      - task: test\n  \
                    lint: go vet\n  test:\n    cmds:\n      - {cmd: '{{.GO}} test', ignore_error: true}\n";
        let expected = ["7 go vet", "10? go test"];
        assert_eq!(commands("Taskfile.yml", text, "ci"), expected);
    }

    #[test]
    fn a_tox_environment_inherits_its_commands() {
        let text = "[testenv]\ncommands =\n  - pytest {posargs:tests}\n  py39: mypy\n[testenv:old]\ndeps = a\n";
        let expected = ["3? pytest tests", "4 mypy"];
        assert_eq!(commands("tox.ini", text, "old"), expected);
    }
}
