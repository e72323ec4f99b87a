//! Test runners: how to make each report on its tests, and run only some of them.
//!
//! The user's command runs as written. A runner is reached through the environment instead, so it
//! makes no difference how many scripts and wrappers lie between the two.

mod cargo;
mod detect;
mod dotnet;
mod events;
mod go;
mod gradle;
mod jest;
mod junit;
mod linters;
mod maven;
mod mocha;
mod modules;
mod nextest;
mod node;
mod node_test;
mod phpunit;
mod probe;
mod pytest;
mod python;
#[cfg(test)]
mod real;
mod rspec;
mod unittest;
mod vitest;

use anyhow::Result;

pub use detect::find;
pub use probe::Probe;

use super::TestResult;
use crate::shell::Call;

static ALL: [&Runner; 14] = [
    &pytest::RUNNER,
    &unittest::RUNNER,
    &jest::RUNNER,
    &vitest::RUNNER,
    &mocha::RUNNER,
    &node_test::RUNNER,
    &go::RUNNER,
    &cargo::RUNNER,
    &nextest::RUNNER,
    &maven::RUNNER,
    &gradle::RUNNER,
    &rspec::RUNNER,
    &phpunit::RUNNER,
    &dotnet::RUNNER,
];

pub struct Runner {
    /// Also the start of the names of its reports in the probe's folder.
    pub name: &'static str,
    /// The name of a file in the language that it tests.
    pub typical_file: &'static str,
    /// Whether a call runs tests with this runner.
    recognises: fn(&Call) -> bool,
    /// Arranges for a report, and for the probe's choice of tests, given the calls that it recognised.
    prepare: fn(&mut Probe, &[Call]) -> Result<()>,
    /// The tests of a run, given what it printed. `None` if there is no whole report.
    read: fn(&Probe, &str) -> Option<Vec<TestResult>>,
    /// Takes out of the output what only `prepare` made the runner print.
    tidy: Option<fn(&str) -> String>,
}

/// A runner that a command reaches, with the calls by which it does.
pub struct Found {
    pub runner: &'static Runner,
    calls: Vec<Call>,
    /// Those that the same command reaches.
    linters: Vec<linters::Linter>,
}

fn has_argument(call: &Call, wanted: &str) -> bool {
    call.args.iter().any(|arg| arg.text == wanted)
}

/// The arguments that are not options, nor a toolchain such as `+nightly`.
fn operands(call: &Call) -> impl Iterator<Item = &str> {
    let args = call.args.iter().map(|arg| arg.text.as_str());
    args.filter(|arg| !arg.starts_with(['-', '+']))
}

/// One word for `sh`.
fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn quote_all<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(" ")
}

/// A regular expression for any of these texts.
fn any_of(texts: &[&str]) -> String {
    let escaped: Vec<String> = texts.iter().map(|text| regex::escape(text)).collect();
    format!("({})", escaped.join("|"))
}
