use std::path::Path;

use anyhow::Result;

use crate::app::cli::CiArgs;
use crate::app::forge::{self, Outcome, Publication};
use crate::app::report::markdown::Summary;
use crate::app::report::{self, Format};
use crate::base::finding::Level;
use crate::rules::Status;

pub fn run(args: &CiArgs, config: Option<&Path>) -> Result<Status> {
    let job = forge::current_job();
    let Outcome {
        mut report,
        reproduce,
        hunks,
        approval,
    } = forge::check(&*job, args, config).unwrap_or_else(|error| Outcome::failed(&error));
    let blocking = if approval.as_ref().is_some_and(|approval| approval.is_given) {
        Level::Deny
    } else {
        Level::Ask
    };
    let approval = approval.map(|approval| report.redact(&approval.explanation));
    if let Some(path) = &args.sarif
        && let Err(error) = std::fs::write(
            path,
            report::render(&report, Format::Sarif, report.status(blocking)).as_bytes(),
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
    job.publish(&Publication {
        args,
        summary,
        blocking,
        hunks: hunks.as_ref(),
    })?;
    Ok(status)
}
