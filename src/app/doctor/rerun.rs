//! Whether a review re-runs the check.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::workflow::{runs_on, starts_on};
use crate::app::diagnosis::{Diagnosis, RUN_INIT};
use crate::app::setup::{RERUN_WORKFLOW, REVIEW_WORKFLOW};
use crate::base::documents::{self, entries};
use crate::base::text;

/// `checks` are the workflow files that run Banister.
pub fn examine(diagnosis: &mut Diagnosis, root: &Path, checks: &[PathBuf]) {
    let absent = [REVIEW_WORKFLOW, RERUN_WORKFLOW]
        .into_iter()
        .find(|path| !root.join(path).exists());
    if let Some(path) = absent {
        return diagnosis.warn(
            format!("there is no {path}, so a check stays red after an approval and green after a dismissal"),
            RUN_INIT,
        );
    }
    match verify(root, checks) {
        Ok(()) => diagnosis.fine("a review re-runs the check"),
        Err(error) => diagnosis.fail(
            format!("{error:#}"),
            "Mend it, or delete it and run `banister init`.",
        ),
    }
}

fn verify(root: &Path, checks: &[PathBuf]) -> Result<()> {
    let (review, rerun) = (read(root, REVIEW_WORKFLOW)?, read(root, RERUN_WORKFLOW)?);
    for activity in ["submitted", "edited", "dismissed"] {
        ensure!(
            starts_on(&review["on"], "pull_request_review", activity),
            "{REVIEW_WORKFLOW} does not run when a review is {activity}"
        );
    }
    let awaited = &rerun["on"]["workflow_run"]["workflows"];
    let name = review["name"].as_str().unwrap_or(REVIEW_WORKFLOW);
    ensure!(
        runs_on(awaited, name) && starts_on(&rerun["on"], "workflow_run", "completed"),
        "{RERUN_WORKFLOW} does not run when `{name}` has completed"
    );
    let jobs: Vec<&Value> = entries(&rerun["jobs"]).map(|(_, job)| job).collect();
    ensure!(
        jobs.iter().any(|job| {
            job.get("permissions").unwrap_or(&rerun["permissions"])["actions"] == "write"
        }),
        "{RERUN_WORKFLOW} lacks `actions: write`, so it cannot re-run the check"
    );
    let steps = || {
        jobs.iter()
            .filter_map(|job| job["steps"].as_array())
            .flatten()
    };
    ensure!(
        !steps()
            .filter_map(|step| step["uses"].as_str())
            .any(|action| action.starts_with("actions/checkout")),
        "{RERUN_WORKFLOW} checks out code while it holds a write token"
    );
    ensure!(
        steps()
            .filter_map(|step| step["env"]["WORKFLOW"].as_str())
            .any(|target| checks.iter().any(|check| check.ends_with(target))),
        "the `WORKFLOW` in {RERUN_WORKFLOW} is not one that runs Banister"
    );
    Ok(())
}

fn read(root: &Path, path: &str) -> Result<Value> {
    documents::yaml(&text::read(&root.join(path))?)
        .with_context(|| format!("{path} is not valid YAML"))
}
