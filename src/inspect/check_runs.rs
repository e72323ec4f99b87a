//! Runs the checks that a scope calls for, and shows each run to the rules.

use anyhow::Result;

use super::Scope;
use crate::checks::{self, Scratch, Site};
use crate::config::{Occasion, Policy};
use crate::git::Repo;
use crate::report::Report;
use crate::rules;
use crate::subject::{ChangeSet, Subject};

pub fn judge(
    repo: &Repo,
    scope: &Scope,
    change: &ChangeSet,
    policy: &Policy,
    occasion: Option<Occasion>,
    report: &mut Report,
) -> Result<()> {
    let jobs = checks::plan(policy, occasion, change, &repo.root);
    if jobs.is_empty() || occasion == Some(Occasion::Stop) && change.files.is_empty() {
        let reason = if policy.checks.is_empty() { "No check is configured" } else { "No configured check applies" };
        report.notes.extend(occasion.map(|_| format!("{reason}, so no tests were run.")));
        return Ok(());
    }
    if let Some(reason) = scope.checks_refused {
        report.gap(format!("the checks did not run, because {reason}"));
        return Ok(());
    }
    let scratch = match &scope.must_be_checked_out {
        Some(head) if !is_on_disk(repo, head, occasion)? => Some(Scratch::of(repo, head)?),
        _ => None,
    };
    let site = scratch.as_ref().map_or(Site { root: &repo.root, variables: &[] }, Scratch::site);
    for job in jobs {
        match job.map_err(anyhow::Error::msg).and_then(|job| job.run(&site, policy, scope.deadline)) {
            Ok(run) => {
                rules::judge(&Subject::Check(&run), policy, report);
                report.checks.push(run);
            }
            Err(error) if error.is::<checks::Interrupted>() => return Err(error),
            Err(error) => report.gap(format!("{error:#}")),
        }
    }
    Ok(())
}

/// An uncommitted fix must not vouch for a push. In CI, earlier steps may change files on purpose.
fn is_on_disk(repo: &Repo, commit: &str, occasion: Option<Occasion>) -> Result<bool> {
    let is_edited = || {
        occasion == Some(Occasion::Push)
            && crate::git::changed_files(&repo.root, &[]).is_some_and(|files| !files.is_empty())
    };
    Ok(repo.resolve("HEAD")?.as_deref() == Some(commit) && !is_edited())
}
