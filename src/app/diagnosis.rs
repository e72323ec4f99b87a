//! What `doctor` saw, and the probe with which it tries a hook.

use std::process::{Command, Output};

use crate::base::text;
use crate::secrets::Scanner;

pub const RUN_INIT: &str = "Run `banister init`.";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Health {
    Fine,
    Warning,
    Failure,
}

pub struct Observation {
    pub health: Health,
    pub what: String,
    /// Empty if it is fine.
    pub fix: String,
}

#[derive(Default)]
pub struct Diagnosis {
    pub observations: Vec<Observation>,
}

impl Diagnosis {
    pub fn fine(&mut self, what: impl Into<String>) {
        self.observe(Health::Fine, what.into(), String::new());
    }

    pub fn warn(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.observe(Health::Warning, what.into(), fix.into());
    }

    pub fn fail(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.observe(Health::Failure, what.into(), fix.into());
    }

    pub fn count(&self, health: Health) -> usize {
        self.observations
            .iter()
            .filter(|seen| seen.health == health)
            .count()
    }

    fn observe(&mut self, health: Health, what: String, fix: String) {
        self.observations.push(Observation { health, what, fix });
    }
}

/// Runs a hook's command on `input`, with state and log kept out of the user's own.
pub fn probe(mut command: Command, input: &str) -> std::io::Result<Output> {
    let scratch = tempfile::tempdir()?;
    let stdin = scratch.path().join("input");
    std::fs::write(&stdin, input)?;
    command
        .env("XDG_STATE_HOME", scratch.path())
        .stdin(std::fs::File::open(stdin)?)
        .output()
}

pub fn first_line(output: &Output) -> String {
    let said = Scanner::default().redact(&text::decode(&output.stderr));
    if said.is_empty() {
        format!("no refusal, {}", output.status)
    } else {
        said.first_line().shorten(200).into()
    }
}
