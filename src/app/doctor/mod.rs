//! Looks for the ways in which a guard is silently off, and tries each hook with a harmless probe.

mod agents;
mod git_hooks;
mod policy;
mod workflow;

use anyhow::Result;

pub use git_hooks::PROBE_VARIABLE;

use crate::base::{paths, text};
use crate::git::Repo;
use crate::policy::Policy;
use crate::project::install_hint::INSTALL_HINT;
use crate::secrets::Scanner;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Health {
    Fine,
    Warning,
    Failure,
}

/// What was seen, each with its fix unless it is fine.
#[derive(Default)]
pub struct Diagnosis(pub Vec<(Health, String, String)>);

impl Diagnosis {
    fn fine(&mut self, what: impl Into<String>) {
        self.0.push((Health::Fine, what.into(), String::new()));
    }

    fn warn(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.0.push((Health::Warning, what.into(), fix.into()));
    }

    fn fail(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.0.push((Health::Failure, what.into(), fix.into()));
    }
}

pub fn examine(repo: &Repo, policy: Result<Policy>) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    match paths::find_program("banister") {
        Some(path) => diagnosis.fine(format!("`banister` is on the PATH, at {}", path.display())),
        None => diagnosis.fail(
            "`banister` is not on the PATH, where the hooks look for it",
            INSTALL_HINT,
        ),
    }
    let policy = policy::examine(&mut diagnosis, &repo.root, policy);
    agents::examine(&mut diagnosis, &repo.root, &policy);
    git_hooks::examine(&mut diagnosis, repo);
    workflow::examine(&mut diagnosis, &repo.root);
    diagnosis
}

/// Runs a hook's command on `input`, with state and log kept out of the user's own.
fn probe(mut command: std::process::Command, input: &str) -> std::io::Result<std::process::Output> {
    let scratch = tempfile::tempdir()?;
    let stdin = scratch.path().join("input");
    std::fs::write(&stdin, input)?;
    command
        .env("XDG_STATE_HOME", scratch.path())
        .stdin(std::fs::File::open(stdin)?)
        .output()
}

fn first_line(output: &std::process::Output) -> String {
    let said = Scanner::default().redact(&text::decode(&output.stderr));
    said.lines().next().map_or_else(
        || format!("no refusal, {}", output.status),
        |line| text::shorten(line, 200),
    )
}
