//! Whether a check that fails now already failed before the change.

use std::collections::BTreeSet;
use std::time::Instant;

use crate::checks::{CheckRun, Ending, Scratch};
use crate::git::Repo;
use crate::policy::Policy;

/// The signs of failure in an earlier run of a check, or `None` if it passed.
pub type Signs = Option<BTreeSet<String>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    New,
    /// The check failed before too, but not in all these ways.
    Grown,
    Old,
}

impl Failure {
    pub fn of(run: &CheckRun, before: Option<&Signs>) -> Self {
        match before {
            _ if !is_comparable(run) => Self::New,
            Some(Some(signs)) if run.signs.is_subset(signs) => Self::Old,
            Some(Some(_)) => Self::Grown,
            _ => Self::New,
        }
    }
}

/// Runs the same check on the files of `version`, if that can be done in the time that is left.
pub fn rerun(
    run: &CheckRun,
    repo: &Repo,
    version: &str,
    policy: &Policy,
    deadline: Option<Instant>,
) -> Option<Signs> {
    if !is_comparable(run) {
        return None;
    }
    let scratch = Scratch::of(repo, version).ok()?;
    let before = run.job.run(&scratch.site(), policy, deadline).ok()?;
    is_comparable(&before).then(|| (before.ending != Ending::Passed).then_some(before.signs))
}

/// A run that was cut short, or lacked a program, says nothing about the files.
fn is_comparable(run: &CheckRun) -> bool {
    !run.ending.is_timeout() && !run.lacks_program
}
