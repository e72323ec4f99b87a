//! The commands that a change puts in the place of one of its base's checks.

use super::Scope;
use crate::checks::{self, Job};
use crate::git::{ChangeSet, Repo};
use crate::policy::{self, Occasion, Policy, PolicyFile, Selection, extends};

/// The head's new check of the same name as `old`, or else all its new checks. None if it keeps `old`.
pub fn of(old: &Job, repo: &Repo, scope: &Scope, change: &ChangeSet, base: &Policy) -> Vec<Job> {
    let is_fixed = old.check.on_the_spot || base.levels.lock("check-failed").is_some();
    let Some(head) = head_policy(scope, change).filter(|_| !is_fixed) else {
        return Vec::new();
    };
    let jobs_of = |policy: &Policy| -> Vec<Job> {
        let planned = checks::plan(policy, Some(Occasion::Ci), change, &repo.root);
        planned.into_iter().flatten().collect()
    };
    let (base_jobs, mut jobs) = (jobs_of(base), jobs_of(&head));
    if jobs.iter().any(|job| does_the_same(job, old)) {
        return Vec::new();
    }
    jobs.retain(|job| !base_jobs.iter().any(|known| does_the_same(job, known)));
    if jobs.iter().any(|job| job.name() == old.name()) {
        jobs.retain(|job| job.name() == old.name());
    }
    jobs
}

fn does_the_same(a: &Job, b: &Job) -> bool {
    a.command == b.command && a.dir == b.dir
}

/// A policy that does not load replaces nothing, so the base's failure stands.
fn head_policy(scope: &Scope, change: &ChangeSet) -> Option<Policy> {
    let path = scope.base_policy_path.as_deref()?;
    let file = PolicyFile::new(path, &*change.after(change.file(path)?)?);
    let at_head = |path: &str| {
        Ok(change
            .head_text(path)
            .map(|text| PolicyFile::new(path, &*text)))
    };
    let file = file.with_extended(path, &|source| {
        extends::read_committed(source, path, &at_head)
    });
    policy::load(Some(&file), &Selection::default()).ok()
}
