//! Which of the project's tasks a package manager or a task runner is told to run.

use std::path::PathBuf;

use super::indirect::{Indirect, Language};
use super::{Model, Options};
use crate::base::paths;
use crate::project::tasks::TaskRunner;
use crate::shell::value::Value;

pub struct Task {
    pub runner: &'static TaskRunner,
    pub folder: Option<PathBuf>,
    /// The file of tasks, if the call names one.
    pub file: Option<PathBuf>,
    /// The tasks, and for just their arguments. With none, the default runs.
    pub names: Vec<Value>,
    /// What is passed on to the task.
    pub args: Vec<Value>,
    /// Words such as `OUT=dist`.
    pub settings: Vec<(String, Value)>,
    /// Patterns for the packages of a workspace in which it runs. With none, it runs in the folder.
    pub packages: Vec<String>,
    /// If there is no such task, the name is that of a program.
    pub may_be_program: bool,
}

/// A program that takes the names of tasks as its operands.
struct Runner {
    programs: &'static [&'static str],
    folder_options: &'static [&'static str],
    file_options: &'static [&'static str],
    other_valued_options: &'static [&'static str],
    /// With one of these, no task runs.
    idle_options: &'static [&'static str],
}

#[rustfmt::skip]
const RUNNERS: &[Runner] = &[
    Runner {
        programs: &["make", "gmake"],
        folder_options: &["-C", "--directory"],
        file_options: &["-f", "--file", "--makefile"],
        other_valued_options: &["-I", "-o", "-W"],
        idle_options: &[
            "-n", "-q", "-t", "-v", "-h", "--just-print", "--recon", "--question", "--touch",
            "--version",
        ],
    },
    Runner {
        programs: &["just"],
        folder_options: &["-d", "--working-directory"],
        file_options: &["-f", "--justfile"],
        other_valued_options: &["--shell", "--color", "--dotenv-path"],
        idle_options: &[
            "-n", "-l", "-s", "-h", "-V", "--list", "--show", "--summary", "--dump", "--evaluate",
            "--fmt", "--variables", "--version", "--choose",
        ],
    },
    Runner {
        programs: &["task"],
        folder_options: &["-d", "--dir"],
        file_options: &["-t", "--taskfile"],
        other_valued_options: &["-o", "-C", "--output", "--concurrency"],
        idle_options: &[
            "-n", "-l", "-a", "-h", "--list", "--list-all", "--summary", "--status", "--version",
        ],
    },
];

const FOLDER_OPTIONS: &[&str] = &["-C", "--prefix", "--dir", "--cwd", "--working-dir"];
const PACKAGE_OPTIONS: &[&str] = &["-F", "--filter", "--workspace", "--scope"];
const ALL_PACKAGES_OPTIONS: &[&str] = &["-r", "-ws", "--recursive", "--workspaces"];
/// The scripts that npm runs without `run`.
const NPM_SCRIPT_VERBS: &[&str] = &["test", "start", "stop", "restart"];
/// A script of one of these names is not what the bare word runs.
#[rustfmt::skip]
const MANAGER_VERBS: &[&str] = &[
    "", "install", "i", "add", "remove", "update", "upgrade", "exec", "dlx", "x", "publish", "pack",
    "link", "list", "ls", "why", "audit", "outdated", "config", "init", "create", "info", "version",
];
const CODE_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "mts", "cts", "tsx"];

pub fn model(model: &mut Model) {
    match model.program() {
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer" | "turbo" | "lerna" => {
            package_script(model);
        }
        "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => {
            for script in Options::parse(model.args(), &["--max-parallel"]).operands {
                let words = ["npm", "run"].into_iter().chain(script.split(' '));
                model.runs(&words.map(Value::from).collect::<Vec<_>>());
            }
        }
        "concurrently" => {
            let valued = [
                "-n",
                "-c",
                "-p",
                "-s",
                "-m",
                "--names",
                "--prefix-colors",
                "--prefix",
                "--success",
            ];
            for command in Options::parse(model.args(), &valued).operands {
                let command = match command.split_once(':') {
                    Some(("npm" | "pnpm" | "yarn" | "bun", script)) => {
                        format!("npm run {script}").into()
                    }
                    _ => command,
                };
                model.runs_script(command, &[]);
            }
        }
        program => {
            if let Some(runner) = RUNNERS.iter().find(|it| it.programs.contains(&program)) {
                named_tasks(model, runner);
            }
        }
    }
}

impl Task {
    fn new(program: &str, folder: Option<PathBuf>) -> Option<Self> {
        Some(Self {
            runner: TaskRunner::of_program(program)?,
            folder,
            file: None,
            names: Vec::new(),
            args: Vec::new(),
            settings: Vec::new(),
            packages: Vec::new(),
            may_be_program: false,
        })
    }
}

/// Where the options lead, from the call's own folder.
fn folder(model: &Model, options: &Options, names: &[&str]) -> Option<PathBuf> {
    options
        .values(names)
        .fold(model.call.cwd.clone(), |cwd, name| {
            model.workspace.folder(name, cwd.as_deref())
        })
}

fn named_tasks(model: &mut Model, runner: &Runner) {
    let valued = [
        runner.folder_options,
        runner.file_options,
        runner.other_valued_options,
    ];
    let options = Options::parse(model.args(), &valued.concat());
    if options.is_rehearsal() || options.has(runner.idle_options) {
        return;
    }
    let folder = folder(model, &options, runner.folder_options);
    let Some(mut task) = Task::new(model.program(), folder) else {
        return;
    };
    if let Some(name) = options.value(runner.file_options) {
        task.file = model.workspace.folder(name, task.folder.as_deref());
        task.folder = task.folder.filter(|_| task.file.is_some());
    }
    let own = options.separator.filter(|_| model.program() == "task");
    let (words, args) = options
        .operands
        .split_at(own.unwrap_or(options.operands.len()));
    task.args = args.to_vec();
    for word in words {
        match word.split_once('=') {
            Some((name, value)) => task.settings.push((name.to_owned(), word.with_text(value))),
            // The count of `-j 4`.
            None if word.parse::<u32>().is_ok() && model.program() != "just" => {}
            None => task.names.push(word.clone()),
        }
    }
    model.follows(Indirect::Task(task));
}

fn package_script(model: &mut Model) {
    let program = model.program();
    let short_package: &[&str] = if program == "npm" { &["-w"] } else { &[] };
    let package_options = [PACKAGE_OPTIONS, short_package].concat();
    let valued = [
        FOLDER_OPTIONS,
        &package_options,
        &["--loglevel", "--reporter"],
    ]
    .concat();
    // These take their own options anywhere. The others pass on what follows the script's name.
    let takes_any_option = matches!(program, "npm" | "composer" | "turbo" | "lerna");
    let parse = if takes_any_option {
        Options::parse
    } else {
        Options::leading
    };
    let outer = parse(model.args(), &valued);

    let mut packages: Vec<String> = outer
        .values(&package_options)
        .map(|it| it.text.clone())
        .collect();
    let mut is_everywhere = outer.has(ALL_PACKAGES_OPTIONS) || matches!(program, "turbo" | "lerna");
    let mut words = outer.operands.clone();
    match (program, outer.word(0)) {
        ("yarn", "workspace") => {
            packages.push(outer.word(1).to_owned());
            words = outer.from(2).to_vec();
        }
        ("yarn", "workspaces") => {
            is_everywhere = true;
            words = Options::leading(outer.from(1 + usize::from(outer.word(1) == "foreach")), &[])
                .operands;
        }
        _ => {}
    }
    let verb = words.first().map_or("", |verb| verb.as_str());
    let is_explicit = matches!(verb, "run" | "run-script");
    let names_script = match program {
        "npm" => NPM_SCRIPT_VERBS.contains(&verb) || verb == "t",
        "bun" if matches!(verb, "test" | "build") => false,
        "deno" | "lerna" => false,
        _ => !MANAGER_VERBS.contains(&verb),
    };
    if is_explicit && takes_any_option {
        words.remove(0);
    } else if is_explicit {
        let inner = Options::leading(&words[1..], &valued);
        packages.extend(inner.values(&package_options).map(|it| it.text.clone()));
        is_everywhere |= inner.has(ALL_PACKAGES_OPTIONS);
        words = inner.operands;
    } else if !names_script {
        return;
    }
    let Some((name, args)) = words.split_first().filter(|_| !outer.is_rehearsal()) else {
        return;
    };
    if matches!(program, "bun" | "deno") && CODE_EXTENSIONS.contains(&paths::extension(name)) {
        return model.runs_file(&words, Some(Language::Code("js")));
    }
    let reader = if matches!(program, "turbo" | "lerna") {
        "npm"
    } else {
        program
    };
    let Some(mut task) = Task::new(reader, folder(model, &outer, FOLDER_OPTIONS)) else {
        return;
    };
    if is_everywhere && packages.is_empty() {
        packages.push("*".to_owned());
    }
    task.names = vec![if name.text == "t" && !is_explicit {
        "test".into()
    } else {
        name.clone()
    }];
    if program == "turbo" {
        task.names.extend_from_slice(args);
    } else {
        task.args = args
            .iter()
            .filter(|arg| arg.text != "--")
            .cloned()
            .collect();
    }
    (task.packages, task.may_be_program) = (packages, !takes_any_option);
    model.follows(Indirect::Task(task));
}
