//! Banister guards a change from a coding agent's first command to the merge button.
//!
//! The public interface is the command line; [`run`] is the only public item.

mod agent;
mod checks;
mod cli;
mod commands;
mod config;
mod dev_ports;
mod doctor;
mod documents;
mod finding;
mod git;
mod github;
mod guard;
mod inspect;
mod install_hint;
mod layout;
#[cfg(test)]
mod manual;
mod patch;
mod paths;
mod programs;
mod progress;
mod report;
mod rules;
mod secrets;
mod setup;
mod shell;
mod state;
mod stop;
mod subject;
mod test_suite;
mod text;
mod threads;
mod workspace;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Runs the command line of this process and returns its exit code.
pub fn run() -> ExitCode {
    // Building the whole parser takes as long as judging an ordinary tool call.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return ExitCode::from(commands::hook::run(None, config::HookSource::default(), None) as u8);
    }
    let status = match cli::Cli::try_parse() {
        Ok(cli) => commands::dispatch(cli),
        Err(error) => commands::reject_usage(&error),
    };
    let status = status.unwrap_or_else(|error| {
        let cause = secrets::Scanner::default().redact(&format!("{error:#}"));
        let _ = writeln!(std::io::stderr(), "banister: {}", text::inert(&cause));
        report::Status::CouldNotCheck
    });
    ExitCode::from(status as u8)
}
