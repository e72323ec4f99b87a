//! One file per subcommand. They only wire the other modules together.

mod check;
mod ci;
mod completions;
mod doctor;
mod explain;
mod git_hook;
pub mod hook;
mod init;
mod log;
mod rules;
mod trust;
mod undo;
mod update;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Subcommand;

use crate::app::cli::{Cli, Command};
use crate::policy::{self, HookSource, Policy, PolicyFile, Selection};
use crate::rules::Status;

pub fn dispatch(cli: Cli) -> Result<Status> {
    // `undo` also works on a folder that is gone.
    if let Some(directory) = &cli.directory
        && !matches!(cli.command, Command::Undo(_))
    {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    let config = cli.config.as_deref();
    match cli.command {
        Command::Check(args) => check::run(&args, config),
        Command::Ci(args) => ci::run(&args, config),
        Command::Hook { agent, user } => Ok(hook::run(
            agent,
            HookSource {
                named: config,
                is_user_wide: user,
            },
            None,
        )),
        Command::Explain { command } => explain::run(command, config),
        Command::GitHook(hook) => git_hook::run(&hook, config),
        Command::Init(args) => init::init(&args),
        Command::Uninstall(consent) => init::uninstall(&consent),
        Command::Trust { revoke } => trust::run(revoke),
        Command::Update => update::run(config),
        Command::Doctor => doctor::run(config),
        Command::Completions { shell } => completions::run(shell),
        Command::Log(args) => log::run(&args),
        Command::Undo(args) => undo::run(&args, cli.directory.as_deref()),
        Command::Rules { id } => rules::run(id.as_deref(), config),
    }
}

/// A mistake in a hook's command line must neither block every call nor let one through unchecked.
pub fn reject_usage(error: &clap::Error) -> Result<Status> {
    let is_hook = std::env::args_os()
        .skip(1)
        .find(|arg| Command::has_subcommand(&arg.to_string_lossy()))
        .is_some_and(|name| name == "hook");
    if !is_hook || !error.use_stderr() {
        error.exit();
    }
    let cause = error
        .to_string()
        .lines()
        .next()
        .unwrap_or_default()
        .replace("error: ", "");
    let source = HookSource {
        named: None,
        is_user_wide: std::env::args_os().any(|arg| arg == "--user"),
    };
    Ok(hook::run(
        None,
        source,
        Some(format!(
            "Banister ignored the options of its hook command: {cause}"
        )),
    ))
}

/// The policy of the work tree around the current folder, unless `--config` names another.
pub fn local_policy(config: Option<&Path>, flags: &Selection) -> Result<Policy> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let file = PolicyFile::choose(config, Some(&here))?;
    let floor = flags.floor.as_deref().map(PolicyFile::named).transpose()?;
    policy::load(PolicyFile::over_floor(file, floor).as_ref(), flags)
}
