//! Runs the checks that a scope calls for, and shows each run to the rules.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Scope;
use crate::base::text;
use crate::checks::coverage::{self, Coverage};
use crate::checks::{self, Ending, Scratch, Site, base_tests};
use crate::git::{ChangeSet, Repo, Revision};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};

/// Returns the coverage that the checks reported for the changed files.
pub fn judge(
    repo: &Repo,
    scope: &Scope,
    change: &ChangeSet,
    policy: &Policy,
    occasion: Option<Occasion>,
    report: &mut Report,
) -> Result<Coverage> {
    let jobs = checks::plan(policy, occasion, change, &repo.root);
    if jobs.is_empty() || occasion == Some(Occasion::Stop) && change.files.is_empty() {
        let reason = if policy.checks.is_empty() {
            "No check is configured"
        } else {
            "No configured check applies"
        };
        if occasion.is_some() {
            report.note(format!("{reason}, so no tests were run."));
        }
        return Ok(Coverage::new());
    }
    if let Some(reason) = scope.checks_refused {
        report.gap(format!("the checks did not run, because {reason}"));
        return Ok(Coverage::new());
    }
    let scratch = match &scope.must_be_checked_out {
        Some(head) if !is_on_disk(repo, head, occasion)? => Some(Scratch::of(repo, head)?),
        _ => None,
    };
    let site = scratch.as_ref().map_or(
        Site {
            root: &repo.root,
            variables: &[],
        },
        Scratch::site,
    );
    let mut measured = Coverage::new();
    for job in jobs {
        let outcome = job.map_err(anyhow::Error::msg).and_then(|job| {
            let report_before = coverage::written_at(&job, site.root);
            let run = job.run(&site, policy, scope.deadline)?;
            rules::judge(&Subject::Check(&run), policy, report);
            let passed = run.ending == Ending::Passed;
            report.checks.push(run);
            ensure!(
                passed || policy.enables("check-failed"),
                "check `{}` failed, so it shows nothing more",
                job.name()
            );
            if passed && !job.check.coverage.is_empty() {
                coverage::read(&job, site.root, report_before, &mut measured)
                    .unwrap_or_else(|error| report.gap(format!("{error:#}")));
            }
            if let Revision::Tree(head) = &scope.head
                && passed
                && job.check.base_tests
                && policy.enables("base-tests")
                && let Some((run, restored)) =
                    base_tests::run(&job, repo, head, change, policy, scope.deadline)
                        .context("the base's tests were not checked")?
            {
                rules::judge(
                    &Subject::BaseTests {
                        run: &run,
                        restored: &restored,
                    },
                    policy,
                    report,
                );
            }
            Ok(())
        });
        match outcome {
            Err(error) if error.is::<checks::Interrupted>() => return Err(error),
            Err(error) => report.gap(format!("{error:#}")),
            Ok(()) => {}
        }
    }
    Ok(renumbered(measured, site.root, change))
}

/// The tests may have run on other text than the head's, such as a test merge. Lines that both have are matched up.
fn renumbered(mut measured: Coverage, root: &Path, change: &ChangeSet) -> Coverage {
    let changed = change.files.iter().filter_map(|file| {
        let lines = measured.remove(&file.path)?;
        let (tested, head) = (
            text::read(&root.join(&file.path)).ok()?,
            change.after(file)?,
        );
        let shared = |own: &str, other: &str| {
            let added = text::added_lines(other, own);
            (1..=own.lines().count()).filter(move |line| added.binary_search(line).is_err())
        };
        let pairs = shared(&tested, &head).zip(shared(&head, &tested));
        Some((
            file.path.clone(),
            pairs
                .filter_map(|(tested, head)| Some((head, *lines.get(&tested)?)))
                .collect(),
        ))
    });
    changed.collect()
}

/// An uncommitted fix must not vouch for a push. In CI, earlier steps may change files on purpose.
fn is_on_disk(repo: &Repo, commit: &str, occasion: Option<Occasion>) -> Result<bool> {
    let is_edited = || {
        occasion == Some(Occasion::Push)
            && crate::git::changed_files(&repo.root, &[]).is_some_and(|files| !files.is_empty())
    };
    Ok(repo.resolve("HEAD")?.as_deref() == Some(commit) && !is_edited())
}
