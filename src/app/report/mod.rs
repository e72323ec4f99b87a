//! The formats of a report.

pub mod annotations;
pub mod brief;
mod code_quality;
pub mod explanation;
pub mod markdown;
mod sarif;
mod text;

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::base::finding::Level;
use crate::rules::{Finding, Report, Status};
use crate::secrets::{Layout, Redacted, Scanner};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Codequality,
}

pub fn render(report: &Report, format: Format, status: Status) -> Redacted {
    let as_json = |document| Scanner::default().redact_json(document, Layout::Indented);
    match format {
        Format::Text => report.redact(&text::render(report, status)),
        Format::Json => {
            let mut object = serde_json::json!({"version": 1, "findings": report.by_gravity(), "gaps": report.gaps, "checked": report.checked});
            if let Some(proof) = report.proof {
                object["proof"] = serde_json::json!(proof);
            }
            as_json(object)
        }
        Format::Sarif => as_json(sarif::render(report)),
        Format::Codequality => as_json(code_quality::render(report)),
        Format::Github => report.redact(&annotations::render(report, Level::Ask)),
    }
}

/// The findings, gravest first, each with a name of its own that lasts from run to run.
fn identified(report: &Report) -> impl Iterator<Item = (&Finding, String)> {
    let mut occurrences: HashMap<String, usize> = HashMap::new();
    report.by_gravity().into_iter().map(move |finding| {
        let key = finding.key();
        let occurrence = occurrences.entry(key.clone()).or_default();
        *occurrence += 1;
        (finding, format!("{key}:{occurrence}"))
    })
}

/// A finding with its commit and its help, for formats that have one text for all.
fn sentence(finding: &Finding) -> String {
    let commit = finding.short_commit().map(|id| format!(" (commit {id})"));
    format!(
        "{}{}. {}",
        finding.message,
        commit.unwrap_or_default(),
        finding.help
    )
}

/// Writes to standard output, with colour only on a terminal that wants it.
pub fn print(text: &Redacted) -> Result<()> {
    tolerate_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

/// For a program that reads it. Taking out colours costs time on a long text, and drops characters from it.
pub fn print_exactly(text: &Redacted) -> Result<()> {
    tolerate_closed_pipe(io::stdout().write_all(text.as_bytes()))
}

pub fn print_to_stderr(text: &Redacted) -> Result<()> {
    tolerate_closed_pipe(anstream::stderr().write_all(text.as_bytes()))
}

/// Prints text that no report has redacted yet.
pub fn say(text: &str) -> Result<()> {
    print(&Scanner::default().redact(text).inert())
}

/// Says why a command could not go on. It is one line, since an error may quote a file's name.
pub fn fatal(error: &anyhow::Error) {
    let cause = Scanner::default().redact(&format!("{error:#}")).one_line();
    let _ = print_to_stderr(&Redacted::concat(["banister: ".into(), cause, "\n".into()]));
}

fn tolerate_closed_pipe(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}
