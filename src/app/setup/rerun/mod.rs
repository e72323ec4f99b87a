//! The two workflows that re-run the check after a review. A job of the review's own would be a second check,
//! and on a fork's pull request it could not re-run the first.

use std::path::Path;

use serde_json::json;

use super::plan::Plan;
use crate::app::file_change::Change;

pub const REVIEW_WORKFLOW: &str = ".github/workflows/banister-review.yml";
pub const RERUN_WORKFLOW: &str = ".github/workflows/banister-rerun.yml";

/// `check` is the workflow file that runs Banister.
pub fn plan(plan: &mut Plan, root: &Path, check: &Path) {
    let name = check.file_name().unwrap_or_default().to_string_lossy();
    let rerun =
        include_str!("banister-rerun.yml").replace("\"banister.yml\"", &json!(name).to_string());
    let review = include_str!("banister-review.yml").to_owned();
    plan.add(root.join(REVIEW_WORKFLOW), Change::File(review));
    plan.add(root.join(RERUN_WORKFLOW), Change::File(rerun));
}
