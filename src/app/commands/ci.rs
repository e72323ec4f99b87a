use std::path::Path;

use anyhow::Result;

use crate::app::cli::CiArgs;
use crate::app::github::{self, Client, Event, Outcome, comments, runner};
use crate::app::report::markdown::Summary;
use crate::app::report::{self, Format, annotations};
use crate::base::finding::Level;
use crate::rules::{Report, Status};

pub fn run(args: &CiArgs, config: Option<&Path>) -> Result<Status> {
    let (event, outcome) = match Event::from_environment() {
        Ok(event) => {
            let outcome = github::check(&event, args, config);
            (event, outcome)
        }
        Err(error) => (Event::default(), Err(error)),
    };
    let Outcome {
        mut report,
        reproduce,
        hunks,
        approval,
    } = outcome.unwrap_or_else(|error| Outcome::failed(&error));
    let blocking = if approval.as_ref().is_some_and(|approval| approval.is_given) {
        Level::Deny
    } else {
        Level::Ask
    };
    let approval = approval.map(|approval| report.redact(&approval.explanation));
    if let Some(path) = &args.sarif
        && let Err(error) = std::fs::write(
            path,
            report::render(&report, Format::Sarif, report.status(blocking)),
        )
    {
        report.gap(format!("cannot write {}: {error}", path.display()));
    }

    // The verdict. Nothing below may change it.
    let status = report.status(blocking);

    let summary = Summary {
        report: &report,
        status,
        reproduce: reproduce.as_ref(),
        approval: approval.as_ref(),
    };
    // The runner reads commands from both streams, so a document can have standard output to itself.
    let is_document = matches!(args.format, Format::Json | Format::Sarif);
    let log = if is_document {
        report::print_to_stderr
    } else {
        report::print
    };
    match args.format {
        Format::Text => log(&runner::without_commands(&report::render(
            &report,
            Format::Text,
            status,
        )))?,
        // A JSON escape keeps the runner from obeying `##[command]` inside a string.
        Format::Json | Format::Sarif => report::print(
            &report::render(&report, args.format, status).replace("##[", "#\\u0023["),
        )?,
        Format::Github => {}
    }
    log(&annotations::render(&report, blocking))?;
    if let Some(explanation) = &approval {
        log(&annotations::titled(
            "notice",
            "Banister approval",
            explanation,
        ))?;
    }
    let mut problems = Vec::new();
    problems.extend(runner::append("GITHUB_OUTPUT", &outputs(&report, status, blocking)).err());
    problems.extend(
        runner::append(
            "GITHUB_STEP_SUMMARY",
            &summary.render(runner::MAX_SUMMARY_BYTES, |_| false),
        )
        .err(),
    );
    if let Some(pull) = event.pull_request.as_ref().filter(|_| !args.no_comments) {
        match Client::from_environment() {
            Ok(client) => problems.extend(comments::publish(
                &client,
                pull,
                &args.id,
                &summary,
                hunks.as_ref(),
            )),
            Err(_) if report.is_clean() => {}
            Err(error) => problems.push(error.context("no comments were posted")),
        }
    }
    for problem in problems {
        let message = report.redact(&format!("{problem:#}"));
        log(&annotations::titled("warning", "Banister", &message))?;
    }
    Ok(status)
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
