//! Shows a result in the job's log, outputs and summary, and on the pull request.

use anyhow::{Error, Result};

use super::client::Client;
use super::event::{Event, PullRequest};
use super::{comments, runner};
use crate::app::forge::job::Publication;
use crate::app::report::markdown::Summary;
use crate::app::report::{self, Format, annotations};
use crate::base::finding::Level;
use crate::rules::{Report, Status};

pub fn publish(event: &Event, publication: &Publication) -> Result<()> {
    let Publication {
        args,
        summary,
        blocking,
        ..
    } = publication;
    let Summary { report, status, .. } = *summary;
    // The runner reads commands from both streams, so a document can have standard output to itself.
    let print = match args.format {
        Format::Json | Format::Sarif | Format::Codequality => report::print_to_stderr,
        Format::Text | Format::Github => report::print,
    };
    let log = |text: &str| print(&report.redact(text));
    let rendered = || report::render(report, args.format, status);
    match args.format {
        Format::Text => log(&runner::without_commands(&rendered()))?,
        // A JSON escape keeps the runner from obeying `##[command]` inside a string.
        Format::Json | Format::Sarif | Format::Codequality => {
            report::print(&rendered().replacing("##[", "#\\u0023["))?
        }
        Format::Github => {}
    }
    log(&annotations::render(report, *blocking))?;
    if let Some(explanation) = summary.approval {
        log(&annotations::titled(
            "notice",
            "Banister approval",
            explanation,
        ))?;
    }

    let page = summary.render(runner::MAX_SUMMARY_BYTES, |_| false);
    let mut problems = Vec::new();
    problems.extend(runner::append("GITHUB_OUTPUT", &outputs(report, status, *blocking)).err());
    problems.extend(runner::append("GITHUB_STEP_SUMMARY", &page).err());
    if let Some(pull) = event.pull_request.as_ref().filter(|_| !args.no_comments) {
        problems.extend(comment(pull, publication));
    }
    for problem in problems {
        let message = report.redact(&format!("{problem:#}"));
        log(&annotations::titled("warning", "Banister", &message))?;
    }
    Ok(())
}

/// Returns what went wrong.
fn comment(pull: &PullRequest, publication: &Publication) -> Vec<Error> {
    let Publication {
        args,
        summary,
        hunks,
        ..
    } = publication;
    match Client::from_environment() {
        Ok(client) => comments::publish(&client, pull, &args.id, summary, *hunks),
        Err(_) if summary.report.is_clean() => Vec::new(),
        Err(error) => vec![error.context("no comments were posted")],
    }
}

fn outputs(report: &Report, status: Status, blocking: Level) -> String {
    let result = match status {
        Status::Passed => "passed",
        Status::Blocked => "blocked",
        Status::CouldNotCheck => "error",
    };
    let blocking = report
        .findings
        .iter()
        .filter(|finding| finding.level >= blocking)
        .count();
    format!(
        "result={result}\nfindings={}\nblocking={blocking}\ngaps={}\n",
        report.findings.len(),
        report.gaps.len()
    )
}
