//! The forges that `banister ci` runs on. Each is one module with a [`Job`], and one line in `ALL`.

mod branch_range;
mod github;
mod gitlab;
mod job;
mod outcome;
mod prefetch;

pub use job::Publication;
pub use outcome::{Outcome, check};

use job::{Forge, Job};

static ALL: &[&Forge] = &[&github::FORGE, &gitlab::FORGE];

/// The job that this process runs in. Outside any forge it is GitHub's, which then asks for `--base`.
pub fn current_job() -> Box<dyn Job> {
    let detected = ALL.iter().find(|forge| (forge.is_detected)());
    (detected.unwrap_or(&ALL[0]).job)()
}
