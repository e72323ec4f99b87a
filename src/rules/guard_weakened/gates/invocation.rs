//! Works out which gates a command is: a known checker, some of the project's tasks, or a script.

use super::arguments::is_gradle_check;
use super::gate::{Gate, Target};
use super::programs::{CHECKERS, Checker, MAKE_TARGET, OTHER, Operands, PACKAGE_SCRIPT};
use super::purpose::Purpose;
use super::site::{Cause, Site};
use crate::base::paths;
use crate::project::tasks::TaskRunner;
use crate::shell::outline::{Command, OnFailure};
use crate::shell::programs::Options;
use crate::shell::{Call, Value};

const PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "composer"];
/// They run tasks from files that are not read here, so that only the names tell.
#[rustfmt::skip]
const OTHER_TASK_RUNNERS: &[&str] = &[
    "rake", "turbo", "nx", "lerna", "mise", "poe", "deno", "invoke", "concurrently", "nox",
];
#[rustfmt::skip]
const TASK_VALUED_OPTIONS: &[&str] = &[
    "-C", "-F", "-f", "-e", "-s", "-t", "-g", "--filter", "--workspace", "--scope", "--dir",
    "--prefix", "--cwd", "--directory", "--session", "--reporter", "--python",
];
const FOLDER_OPTIONS: &[&str] = &["-C", "--dir", "--prefix", "--cwd", "--directory"];
/// With these, a package manager runs the scripts of other packages.
const RECURSIVE_OPTIONS: &[&str] = &["-r", "--recursive", "--workspaces", "-ws", "workspaces"];
const RUN_VERBS: &[&str] = &[
    "run",
    "run-script",
    "task",
    "run-many",
    "workspaces",
    "foreach",
    "recursive",
];
/// A package manager's own verbs, which name no script.
const BUILT_IN_VERBS: &[&str] = &["ci", "install", "i", "add", "exec", "dlx", "x", "validate"];
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "node", "tsx", "ts-node", "python", "python3", "ruby", "php", "pwsh",
];
/// Programs that check nothing, whatever the task that runs them is called.
#[rustfmt::skip]
const IDLE_PROGRAMS: &[&str] = &[
    "echo", "printf", "true", "false", ":", "exit", "return", "sleep", "ls", "cat", "pwd", "mkdir",
    "rm", "cp", "mv", "ln", "touch", "test", "[", "source", ".", "chmod", "tee", "shift", "read",
    "trap", "unset", "wait", "git", "grep", "sed", "awk", "head", "tail", "which", "rimraf", "find",
    "command", "env", "curl", "tar", "sort", "tr", "cut", "wc", "dirname",
];
const PREPARING_VERBS: &[&str] = &[
    "build", "install", "ci", "clean", "init", "list", "add", "sync",
];

impl Gate {
    /// One for each task that the command names, or else one for the command, unless it is idle.
    pub(super) fn of_command(site: &Site, command: &Command) -> Vec<Self> {
        let (Some(outer), Some(inner)) = (command.calls.first(), command.calls.last()) else {
            return Vec::new();
        };
        let mut base = Self::named(site, Purpose::Unknown, &inner.program);
        base.text = outer.line();
        base.site.folder = paths::resolve(&site.folder, &command.folder);
        match command.on_failure {
            OnFailure::Stops => {}
            OnFailure::Continues => base
                .site
                .ignore_failure("the script ignores its exit status", &outer.path),
            OnFailure::NeverRuns => {
                base.site.limit(
                    Cause::NeverRuns,
                    "is skipped: the script never reaches it",
                    &outer.path,
                );
            }
        }
        inner
            .env
            .iter()
            .for_each(|(name, value)| base.site.set_variable(name, value));

        // A package manager also passes a bare word on, in case it is a program. A known one is.
        let calls = || command.calls.iter();
        let mut gates = calls()
            .rev()
            .find_map(|call| base.as_checker(call).map(|gate| vec![gate]))
            .or_else(|| calls().find_map(|call| base.as_tasks(call)))
            .unwrap_or_else(|| Vec::from_iter(base.as_other(inner, command.calls.len() > 1)));
        for gate in &mut gates {
            calls().for_each(|call| gate.read_demands(&texts(&call.args)));
        }
        gates.retain(|gate| gate.purpose != Purpose::Coverage || !gate.demands.is_empty());
        gates
    }

    /// A hook that a manager knows by name.
    pub fn ready_made(site: &Site, name: &str, args: &[String]) -> Self {
        let checker = Checker::named_in(name);
        let mut gate = Self::named(
            site,
            checker.map_or(Purpose::of_hook(name), |it| it.purpose),
            name,
        );
        if let Some(checker) = checker {
            gate.extensions = checker.extensions;
            gate.name = checker.identity(
                checker
                    .programs
                    .iter()
                    .find(|it| name.contains(**it))
                    .unwrap_or(&name),
            );
        }
        gate.read_arguments(&OTHER, args);
        gate.read_demands(args);
        gate
    }

    fn as_checker(&self, call: &Call) -> Option<Self> {
        let (program, args) = installed_program(call);
        let checker = CHECKERS
            .iter()
            .find(|it| it.programs.contains(&program) && it.is_asked_to_check(&args))?;
        let mut gate = Self {
            purpose: checker.purpose,
            name: checker.identity(program),
            extensions: checker.extensions,
            ..self.clone()
        };
        gate.read_arguments(checker, &args);
        Some(gate)
    }

    fn as_tasks(&self, call: &Call) -> Option<Vec<Self>> {
        let program = call.program.as_str();
        let runner = TaskRunner::of_program(program);
        if runner.is_none() && !OTHER_TASK_RUNNERS.contains(&program) {
            return None;
        }
        let options = Options::parse(&call.args, TASK_VALUED_OPTIONS);
        let names = task_names(program, &options)?;
        let args = texts(&call.args);
        let mut base = self.clone();
        if let Some(folder) = options.value(FOLDER_OPTIONS) {
            base.site.folder = paths::resolve(&base.site.folder, folder);
        }
        let runs_elsewhere = args
            .iter()
            .any(|arg| RECURSIVE_OPTIONS.contains(&arg.as_str()));
        let gates = names.iter().map(|name| {
            let mut gate = base.clone();
            gate.name = format!("{} {name}", runner.map_or(program, |it| it.programs[0]));
            gate.purpose = Purpose::of_task(name).unwrap_or(match program {
                "tox" | "nox" if name.is_empty() || name.starts_with(['p', '$']) => Purpose::Test,
                _ => Purpose::Unknown,
            });
            gate.read_task_arguments(program, &args, &names);
            let is_local = gate.parts.is_empty() && !runs_elsewhere;
            gate.target = runner.filter(|_| is_local).map(|runner| Target::Task {
                runner,
                name: name.clone(),
            });
            gate
        });
        Some(gates.collect())
    }

    fn read_task_arguments(&mut self, program: &str, args: &[String], names: &[String]) {
        if matches!(program, "make" | "gmake") {
            return self.read_arguments(&MAKE_TARGET, args);
        }
        let is_passed_on =
            |arg: &&String| !names.contains(arg) && !RUN_VERBS.contains(&arg.as_str());
        let rest: Vec<String> = args.iter().filter(is_passed_on).cloned().collect();
        match program {
            "tox" | "nox" => {
                let passed = rest.splitn(2, |arg| arg == "--").nth(1).unwrap_or_default();
                self.read_arguments(Checker::named_in("pytest").unwrap_or(&OTHER), passed);
            }
            _ if PACKAGE_MANAGERS.contains(&program) || matches!(program, "turbo" | "lerna") => {
                self.read_arguments(&PACKAGE_SCRIPT, &rest);
            }
            _ => {}
        }
    }

    /// A script, or a program that is not known. `is_wrapped` if another program starts it.
    fn as_other(&self, call: &Call, is_wrapped: bool) -> Option<Self> {
        let program = call.program.as_str();
        let args = texts(&call.args);
        let mut operands = args
            .iter()
            .filter(|arg| !arg.starts_with(['-', '+']) && *arg != "run");
        let is_interpreter = INTERPRETERS.contains(&program);
        let file = if is_interpreter {
            operands.next()?.as_str()
        } else {
            &call.path
        };
        let verb = operands.next().map_or("", String::as_str);
        let mut gate = self.clone();
        if file.contains(['/', '.']) && file.len() > 1 && !file.contains([' ', '(']) {
            let file = file.trim_start_matches("./");
            let in_test_folder = file.starts_with("test").then_some(Purpose::Test);
            let purpose = Purpose::of_task(paths::file_name(file))
                .or(Purpose::of_name(verb))
                .or(in_test_folder);
            gate.purpose = purpose.unwrap_or(Purpose::Unknown);
            gate.name = format!("{file} {verb}");
            gate.target = Some(Target::Script(file.to_owned()));
        } else if let Some(purpose) =
            Purpose::of_name(program).filter(|_| is_wrapped && args.is_empty())
        {
            // A task of a tool such as Hatch or Pixi: `pixi run test`.
            gate.purpose = purpose;
        } else if program == "exit" && !matches!(verb, "" | "0") {
            // In a hook, this is how the script's own tests refuse.
        } else if is_interpreter
            || IDLE_PROGRAMS.contains(&program)
            || PREPARING_VERBS.contains(&verb)
        {
            return None;
        } else if matches!(verb, "test" | "lint") {
            gate.purpose = Purpose::of_name(verb)?;
            gate.name = format!("{program} {verb}");
        }
        if gate.is_known() {
            gate.read_arguments(&OTHER, &args);
        }
        Some(gate)
    }
}

impl Checker {
    /// The same for all the verbs of one row, so that `mvn test` may become `mvn verify`.
    fn identity(&self, program: &str) -> String {
        match self.verbs.first() {
            Some(verb) => format!("{} {verb}", program.trim_end_matches('w')),
            None => program.to_owned(),
        }
    }

    fn is_asked_to_check(&self, args: &[String]) -> bool {
        let mut operands = args.iter().filter(|arg| !arg.starts_with(['-', '+']));
        match self.operands {
            Operands::ProjectTasks => {
                let mut pairs = args.iter().enumerate();
                pairs.any(|(at, arg)| is_gradle_check(arg) && (at == 0 || args[at - 1] != "-x"))
            }
            _ if self.verbs.is_empty() => operands
                .next()
                .is_none_or(|it| !matches!(it.as_str(), "install" | "init" | "list")),
            // Maven takes several goals, and Node's verb is an option.
            _ if self.programs[0] == "mvn" || self.verbs[0].starts_with('-') => {
                args.iter().any(|arg| self.verbs.contains(&arg.as_str()))
            }
            _ => operands
                .next()
                .is_some_and(|verb| self.verbs.contains(&verb.as_str())),
        }
    }
}

/// The program and its arguments, also where an interpreter is handed an installed package's entry file.
fn installed_program(call: &Call) -> (&str, Vec<String>) {
    let is_entry_file = |arg: &Value| {
        !arg.starts_with('-') && (arg.contains("node_modules/") || arg.contains("vendor/bin/"))
    };
    match call.args.iter().position(is_entry_file) {
        Some(at) if INTERPRETERS.contains(&call.program.as_str()) => {
            let file = &call.args[at];
            let package = file
                .rsplit("node_modules/")
                .next()
                .and_then(|it| it.split('/').next());
            let name =
                package.filter(|it| !it.starts_with(['.', '@']) && !file.contains("vendor/"));
            (
                name.unwrap_or(paths::file_name(file)),
                texts(&call.args[at + 1..]),
            )
        }
        _ => (
            call.program
                .trim_end_matches(".cmd")
                .trim_end_matches(".bat"),
            texts(&call.args),
        ),
    }
}

/// The tasks that a runner is asked for. An empty name stands for its default.
fn task_names(program: &str, options: &Options) -> Option<Vec<String>> {
    let before_separator = options
        .operands
        .iter()
        .take(options.separator.unwrap_or(usize::MAX));
    let mut names: Vec<String> = before_separator
        .filter(|word| {
            !RUN_VERBS.contains(&word.as_str())
                && !word.contains('=')
                && word.parse::<u32>().is_err()
        })
        .map(|word| word.trim_start_matches("npm:").to_owned())
        .collect();
    if matches!(program, "tox" | "nox") {
        let lists = options.values(&["-e", "-s", "--session"]);
        names = lists
            .flat_map(|list| list.split(','))
            .map(String::from)
            .collect();
    } else if program == "nx" {
        names.extend(options.values(&["-t"]).map(|name| name.text.clone()));
    } else if PACKAGE_MANAGERS.contains(&program) {
        if BUILT_IN_VERBS.contains(&options.word(0)) {
            return None;
        }
        // `yarn workspace NAME SCRIPT`
        let index = if options.word(0) == "workspace" { 2 } else { 0 };
        let name = names.get(index)?;
        return Some(vec![if name == "t" { "test" } else { name }.to_owned()]);
    }
    Some(if names.is_empty() {
        vec![String::new()]
    } else {
        names
    })
}

fn texts(words: &[Value]) -> Vec<String> {
    words
        .iter()
        .map(|word| word.shown().replace('…', "$…"))
        .collect()
}
