//! Judges the agent's work, and sets apart the failures that were there before it.

use std::time::Instant;

use anyhow::Result;

use super::baseline::Baseline;
use crate::app::inspect::inspect;
use crate::app::report::brief;
use crate::app::state::{Outcome, Progress};
use crate::base::finding::Level;
use crate::base::store;
use crate::checks::{CheckRun, Ending, Scratch};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Finding, Report};

pub fn judge(
    baseline: &Baseline,
    policy: &Policy,
    deadline: Instant,
    progress: &mut Progress,
) -> Result<Outcome> {
    let mut scope = baseline.scope()?;
    scope.deadline = Some(deadline);
    // Messages were judged when they were written, and history is not the agent's to rewrite here.
    let policy = &policy.without("commit-message");
    let report = inspect(&baseline.repo, &scope, policy, Some(Occasion::Stop))?;
    let mut outcome = Outcome {
        version: baseline.version(policy),
        ..Outcome::default()
    };

    let mut of_failed_runs = Report::default();
    for run in &report.checks {
        rules::judge(&Subject::Check(run), policy, &mut of_failed_runs);
    }
    let is_of_failed_run = |finding: &Finding| {
        of_failed_runs
            .findings
            .iter()
            .any(|it| it.message == finding.message)
    };
    for finding in report
        .by_gravity()
        .into_iter()
        .filter(|finding| !is_of_failed_run(finding))
    {
        file_findings(&mut outcome, &[finding], false, "");
    }
    for run in report
        .checks
        .iter()
        .filter(|run| run.ending != Ending::Passed)
    {
        let mut own = Report::default();
        rules::judge(&Subject::Check(run), policy, &mut own);
        let key = format!("{} {} {}", scope.base, run.job.dir, run.job.command);
        if !progress.at_start.contains_key(&key)
            && let Some(before) = rerun_at(&scope.base, run, baseline, policy, deadline)
        {
            progress.at_start.insert(
                key.clone(),
                (before.ending != Ending::Passed).then_some(before.signs),
            );
        }
        let (is_old, remark) = match progress.at_start.get(&key) {
            _ if run.lacks_program => (false, ""),
            Some(Some(signs)) if run.signs.is_subset(signs) => (
                true,
                "This check already failed in the same way before this conversation began. Fix it only if that is the task.\n",
            ),
            Some(Some(_)) => (
                false,
                "This check also failed before this conversation began, but not in all these ways.\n",
            ),
            _ => (false, ""),
        };
        file_findings(&mut outcome, &own.by_gravity(), is_old, remark);
    }
    outcome.notes.extend(report.gaps.iter().map(|gap| {
        format!(
            "Banister could not check everything: {}.",
            gap.message.one_line()
        )
    }));
    Ok(outcome)
}

/// Files findings that belong together under what they do to the turn.
fn file_findings(outcome: &mut Outcome, findings: &[&Finding], is_old: bool, remark: &str) {
    let Some(first) = findings.first() else {
        return;
    };
    let text = format!("{remark}{}", brief::render(findings));
    match first.level {
        Level::Deny if !is_old => outcome.failures.push(text),
        Level::Deny | Level::Ask => outcome.questions.push((
            store::key(format!("{:?}", (first.rule, &first.path, &first.message))),
            text,
        )),
        Level::Warn | Level::Off => return outcome.notes.push(text),
    }
    if !outcome.rules.iter().any(|rule| rule == first.rule) {
        outcome.rules.push(first.rule.to_owned());
    }
}

/// The same check on the starting files, if it can be run there in the time that is left.
fn rerun_at(
    base: &str,
    run: &CheckRun,
    baseline: &Baseline,
    policy: &Policy,
    deadline: Instant,
) -> Option<CheckRun> {
    if run.ending.is_timeout() || run.lacks_program {
        return None;
    }
    let scratch = Scratch::of(&baseline.repo, base).ok()?;
    run.job
        .run(&scratch.site(), policy, Some(deadline))
        .ok()
        .filter(|before| !before.ending.is_timeout())
}
