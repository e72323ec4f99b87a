//! git: its global options and aliases, then each subcommand by what it can lose or change.

mod commit;
mod discard;
mod push;
mod read;

use super::{Model, Options, SafeOptions};
use crate::git;
use crate::shell::effect::Deed;
use crate::shell::value::Value;
use crate::shell::workspace::Mode;

/// Subcommands that need no model, and that an alias cannot replace.
#[rustfmt::skip]
const ORDINARY_VERBS: &[&str] = &[
    "add", "fetch", "pull", "init", "mv", "apply", "am", "revert", "cherry-pick", "bisect",
    "sparse-checkout", "lfs", "format-patch", "archive", "notes", "maintenance", "repack", "help",
    "version",
];

#[rustfmt::skip]
const READ_ONLY_GLOBAL_OPTIONS: &[&str] = &[
    "-C", "-c", "-P", "--no-pager", "--no-optional-locks", "--literal-pathspecs", "--version",
];
/// Settings whose value git runs as a command.
#[rustfmt::skip]
const COMMAND_SETTINGS: &[&str] = &[
    "core.pager", "core.editor", "core.sshcommand", "core.fsmonitor", "diff.external",
    "sequence.editor",
];
#[rustfmt::skip]
const COSMETIC_SETTINGS: &[&str] = &[
    "core.quotepath", "core.abbrev", "log.date", "diff.renames", "diff.noprefix",
];
#[rustfmt::skip]
const CONFIG_WRITE_OPTIONS: &[&str] = &[
    "--unset", "--unset-all", "--add", "--replace-all", "--remove-section", "--rename-section",
    "-e", "--edit",
];

#[rustfmt::skip]
const CONFIG_SAFE_OPTIONS: SafeOptions = SafeOptions {
    letters: "flz",
    long: &[
        "--get", "--get-all", "--get-regexp", "--list", "--local", "--worktree", "--file", "--type",
        "--default", "--bool", "--int", "--path", "--null", "--name-only", "--show-origin",
        "--show-scope", "--all", "--regexp",
    ],
};

pub fn model(model: &mut Model) -> bool {
    if let Some(verb) = model.program().strip_prefix("git-") {
        subcommand(model, verb, model.args());
        model.veto();
        return true;
    } else if model.program() != "git" {
        return false;
    }
    let globals = Options::leading(
        model.args(),
        &[
            "-C",
            "-c",
            "--git-dir",
            "--work-tree",
            "--namespace",
            "--config-env",
        ],
    );
    globals
        .values(&["-C"])
        .for_each(|folder| model.enter(folder));
    if globals.has(&["--git-dir", "--work-tree"])
        || model
            .call
            .variable("GIT_DIR")
            .or(model.call.variable("GIT_WORK_TREE"))
            .is_some()
    {
        model.cwd = None;
    }
    if !globals.only(READ_ONLY_GLOBAL_OPTIONS) {
        model.veto();
    }
    let (verb, args) = (globals.word(0), globals.from(1));
    let mut alias = None;
    for setting in globals.values(&["-c", "--config-env"]) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let key = key.to_lowercase();
        if key == "core.hookspath" && !read::is_reader(verb) {
            model.deed(
                Deed::HookBypass,
                "`-c core.hooksPath` makes git skip the project's hooks",
            );
        } else if key.strip_prefix("alias.") == Some(verb) {
            alias = Some(setting.with_text(value));
        } else if COMMAND_SETTINGS.contains(&key.as_str()) && value.contains(' ') {
            model.runs_script(setting.with_text(value), &[]);
        }
        if !(key.starts_with("color.")
            || COSMETIC_SETTINGS.contains(&key.as_str())
            || key == "core.pager" && matches!(value, "" | "cat"))
        {
            model.veto();
        }
    }
    if hides_verb_from_client(model, verb, args) {
        let what = format!(
            "slips past the client's own rule for `git {verb}`, which `cd` and a plain `git {verb}` would meet"
        );
        model.does(Deed::ChangesGuard, &what);
    }
    if verb.is_empty() {
        model.only_reads_if(globals.has(&["--version"]));
    } else if verb.starts_with('\0') {
        model
            .described
            .gaps
            .push("the git subcommand is only known when it runs".to_owned());
    } else if !subcommand(model, verb, args) {
        let configured =
            || git::setting(model.cwd.as_deref()?, &format!("alias.{verb}")).map(Value::from);
        if let Some(alias) = alias.or_else(configured) {
            run_alias(model, &alias, args);
        }
    }
    true
}

/// A client's permission rules match the start of a command, so an option before the verb evades them.
fn hides_verb_from_client(model: &Model, verb: &str, args: &[Value]) -> bool {
    matches!(verb, "push" | "rebase")
        && model.args().len() > args.len() + 1
        && !model.is_in_scratch_folder()
        && !Options::parse(args, &[]).has(&[
            "-n",
            "--dry-run",
            "--help",
            "--abort",
            "--continue",
            "--skip",
        ])
}

fn run_alias(model: &mut Model, alias: &Value, args: &[Value]) {
    let script = match alias.strip_prefix('!') {
        Some(script) => format!("{script} \"$@\""),
        None => format!("git {} \"$@\"", alias.text),
    };
    model.runs_script(alias.with_text(script), &[&["git".into()], args].concat());
}

/// False if the verb is not one of git's own, as far as is known here.
fn subcommand(model: &mut Model, verb: &str, args: &[Value]) -> bool {
    let options = Options::parse(args, &[]);
    if args
        .first()
        .is_some_and(|first| matches!(first.as_str(), "--help" | "-h"))
        || read::model(model, verb, args)
        || discard::model(model, verb, args)
    {
        return true;
    }
    match verb {
        "commit" => commit::model(model, args),
        "push" => push::model(model, args),
        "config" => config(model, args),
        "merge" | "rebase" | "pull" | "am" | "cherry-pick" => {
            commit::refuse_no_verify(
                model,
                &Options::parse(args, &["-m", "-x", "-s", "-X", "--exec"]),
            );
            for script in Options::parse(args, &["-x", "--exec"])
                .values(&["-x", "--exec"])
                .filter(|_| verb == "rebase")
            {
                model.runs_script(script.clone(), &[]);
            }
        }
        "submodule" if options.word(0) == "foreach" => {
            let command = args
                .iter()
                .skip_while(|arg| arg.text != "foreach")
                .skip(1)
                .skip_while(|arg| arg.starts_with('-'));
            model.cwd = None;
            model.runs_script(Value::join(&command.cloned().collect::<Vec<_>>(), " "), &[]);
        }
        "bisect" if options.word(0) == "run" => model.runs(&args[1..]),
        "add" if options.may_have(&["-f", "--force"]) => {
            model.access_all(&options.operands, Mode::Read)
        }
        "mv" => model.access_all(options.operands.iter().rev().skip(1), Mode::Move),
        "credential" if options.word(0) == "fill" => {
            model.does(Deed::PrintsSecret, "prints a stored credential")
        }
        "clone" | "init" | "worktree" => {
            let name = options.operands.last().map(|last| {
                last.with_text(if last.contains(':') {
                    crate::base::paths::file_name(last).trim_end_matches(".git")
                } else {
                    last
                })
            });
            model
                .described
                .created
                .extend(name.and_then(|name| model.folder(&name)));
        }
        _ => {
            return ORDINARY_VERBS.contains(&verb)
                || matches!(
                    verb,
                    "submodule" | "branch" | "tag" | "stash" | "remote" | "reflog"
                );
        }
    }
    true
}

fn config(model: &mut Model, args: &[Value]) {
    let options = Options::parse(args, &["-f", "--file", "--type", "--default"]);
    let operands = options.from(usize::from(matches!(
        options.word(0),
        "get" | "set" | "unset" | "list"
    )));
    let key = operands
        .first()
        .map(|key| key.to_lowercase())
        .unwrap_or_default();
    let changes = options.may_have(CONFIG_WRITE_OPTIONS)
        || matches!(
            options.word(0),
            "set" | "unset" | "edit" | "remove-section" | "rename-section"
        );
    model.access_all(options.value(&["-f", "--file"]), Mode::Read);
    if !changes && (operands.len() < 2 || options.has(&["--get", "--get-all", "--get-regexp"])) {
        model.only_reads_if(options.are_all(&CONFIG_SAFE_OPTIONS));
        let is_pattern = options.has(&["--get-regexp", "--regexp"]);
        read::prints_settings(model, if is_pattern { "" } else { &key });
    } else if key == "core.hookspath"
        && operands
            .get(1)
            .is_some_and(|path| !may_hold_project_hooks(path))
    {
        model.deed(
            Deed::HookBypass,
            "this points `core.hooksPath` away from the project's hooks",
        );
    } else if key == "core.hookspath" {
        model.deed(Deed::ChangesGuard, "this changes which git hooks run");
    } else if let (true, Some(alias)) = (key.starts_with("alias."), operands.get(1)) {
        run_alias(model, alias, &[]);
    }
}

fn may_hold_project_hooks(path: &str) -> bool {
    !path.starts_with('/') && (path.contains("hooks") || path.contains("husky"))
}
