//! Banister guards a change from a coding agent's first command to the merge button.
//!
//! The public interface is the command line; [`run`] is the only public item.

mod app;
mod base;
mod checks;
mod git;
mod policy;
mod project;
mod rules;
mod secrets;
mod shell;
mod source;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

use app::{cli, commands};

/// Runs the command line of this process and returns its exit code.
pub fn run() -> ExitCode {
    rules::register();
    // Building the whole parser takes as long as judging an ordinary tool call.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return ExitCode::from(
            commands::hook::run(None, policy::HookSource::default(), None) as u8,
        );
    }
    // The default handler prints the panic's message, which may quote a secret.
    std::panic::set_hook(Box::new(|panic| {
        let _ = panic
            .location()
            .map(|place| writeln!(std::io::stderr(), "banister: failed at {place}"));
    }));
    let status = conclude(|| match cli::Cli::try_parse() {
        Ok(cli) => commands::dispatch(cli),
        Err(error) => commands::reject_usage(&error),
    });
    ExitCode::from(status as u8)
}

/// An error or a panic is reported, and means "could not check".
fn conclude(command: fn() -> anyhow::Result<rules::Status>) -> rules::Status {
    let outcome = std::panic::catch_unwind(command)
        .ok()
        .context("this is a bug, and the work was not finished");
    outcome.flatten().unwrap_or_else(|error| {
        app::report::fatal(&error);
        rules::Status::CouldNotCheck
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_means_could_not_check() {
        assert_eq!(
            super::conclude(|| panic!("a bug")),
            crate::rules::Status::CouldNotCheck
        );
    }
}
