//! What a step exchanges with the Actions runner: variables, the log and the command files.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use anyhow::{Context, Result};

use super::event::Event;
pub use crate::app::forge::job::variable;
use crate::app::forge::job::workspace_repo;
use crate::git::Repo;

/// The runner drops a step summary of more than 1 MiB.
pub const MAX_SUMMARY_BYTES: usize = 1_000_000;

/// The repository around the current folder, able to fetch with the job's token.
pub fn checkout(event: &Event) -> Result<Repo> {
    let advice = "run `actions/checkout` first, with git installed";
    let mut repo = workspace_repo("GITHUB_WORKSPACE", advice)?;
    let server = variable("GITHUB_SERVER_URL").unwrap_or_else(|| "https://github.com".to_owned());
    if let Some(token) = variable("GITHUB_TOKEN") {
        repo.authenticate(&server, "x-access-token", &token)?;
    }
    // A common recipe checks out the fork, whose branches are its owner's to write. No push comes from one.
    if let Some(name) = variable("GITHUB_REPOSITORY").filter(|_| event.name != "push") {
        repo.set_upstream(&server, &name)?;
    }
    Ok(repo)
}

/// Log text in which the runner obeys no workflow command.
pub fn without_commands(text: &str) -> String {
    let random = || RandomState::new().hash_one(());
    let key = format!("{:016x}{:016x}", random(), random());
    format!("::stop-commands::{key}\n{}\n::{key}::\n", text.trim_end())
}

/// Appends to the command file that the variable names, if it is set.
pub fn append(file: &str, text: &str) -> Result<()> {
    let Some(path) = variable(file) else {
        return Ok(());
    };
    let opened = OpenOptions::new().create(true).append(true).open(&path);
    opened
        .and_then(|mut opened| opened.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {file} ({path})"))
}
