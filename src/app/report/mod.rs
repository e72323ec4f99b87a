//! The formats of a report.

pub mod annotations;
pub mod brief;
pub mod explanation;
pub mod markdown;
mod sarif;
mod text;

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::base::finding::Level;
use crate::rules::{Report, Status};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

pub fn render(report: &Report, format: Format, status: Status) -> String {
    match format {
        Format::Text => text::render(report, status),
        Format::Json => {
            let object = serde_json::json!({"version": 1, "findings": report.by_gravity(), "gaps": report.gaps, "checked": report.checked});
            format!("{object:#}\n")
        }
        Format::Sarif => format!("{:#}\n", sarif::render(report)),
        Format::Github => annotations::render(report, Level::Ask),
    }
}

/// Writes to standard output, with colour only on a terminal that wants it.
pub fn print(text: &str) -> Result<()> {
    tolerate_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

pub fn print_to_stderr(text: &str) -> Result<()> {
    tolerate_closed_pipe(anstream::stderr().write_all(text.as_bytes()))
}

fn tolerate_closed_pipe(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}
