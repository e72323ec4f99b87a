//! Judges the agent's work, and sets apart the failures that were there before it.

use std::time::Instant;

use anyhow::Result;

use super::baseline::Baseline;
use crate::app::inspect::earlier::{self, Failure};
use crate::app::inspect::inspect;
use crate::app::report::brief;
use crate::app::state::{Hold, Objection, Outcome, Progress};
use crate::base::finding::Level;
use crate::base::store;
use crate::checks::Ending;
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Finding, Report};

const ALREADY_FAILED: &str = "This check already failed in the same way before this conversation began. Fix it only if that is the task.\n";
const ALSO_FAILED: &str =
    "This check also failed before this conversation began, but not in all these ways.\n";
const TIMED_OUT: &str = "This check did not finish, so the work is unchecked. At Stop, `stop.timeout` limits it as well as its own `timeout`.\n";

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
    let others = report
        .by_gravity()
        .into_iter()
        .filter(|finding| !is_of_failed_run(finding));
    for finding in others {
        let key = format!("{:?}", (finding.rule, &finding.path, &finding.message));
        file_findings(&mut outcome, &[finding], &key, Hold::UntilFixed, "");
    }
    for run in report
        .checks
        .iter()
        .filter(|run| run.ending != Ending::Passed)
    {
        let check = format!("{} {}", run.job.dir, run.job.command);
        let at_start = format!("{} {check}", scope.base);
        if !progress.at_start.contains_key(&at_start)
            && let Some(signs) =
                earlier::rerun(run, &baseline.repo, &scope.base, policy, Some(deadline))
        {
            progress.at_start.insert(at_start.clone(), signs);
        }
        let (hold, remark) = match Failure::of(run, progress.at_start.get(&at_start)) {
            // Each further attempt would take as long again.
            _ if run.ending.is_timeout() => (Hold::Once, TIMED_OUT),
            Failure::Old => (Hold::Once, ALREADY_FAILED),
            Failure::Grown => (Hold::UntilExplained, ALSO_FAILED),
            Failure::New => (Hold::UntilExplained, ""),
        };
        // Where a run is cut short differs from time to time.
        let signs = (!run.ending.is_timeout()).then_some(&run.signs);
        let mut own = Report::default();
        rules::judge(&Subject::Check(run), policy, &mut own);
        file_findings(
            &mut outcome,
            &own.by_gravity(),
            &format!("{check} {signs:?}"),
            hold,
            remark,
        );
    }
    // An exception that has expired, or that a lock overrules, may explain a finding.
    if !report.findings.is_empty() {
        outcome.warnings.extend(policy.notices.iter().cloned());
    }
    outcome
        .gaps
        .extend(report.gaps.iter().map(|gap| gap.message.one_line().into()));
    Ok(outcome)
}

/// Files findings that belong together. `hold` is for a denial: a question holds the agent once.
fn file_findings(
    outcome: &mut Outcome,
    findings: &[&Finding],
    key: &str,
    hold: Hold,
    remark: &str,
) {
    let Some(first) = findings.first() else {
        return;
    };
    let text = format!("{remark}{}", brief::render(findings));
    let hold = match first.level {
        Level::Deny => hold,
        Level::Ask => Hold::Once,
        Level::Warn | Level::Off => return outcome.warnings.push(text),
    };
    outcome.objections.push(Objection {
        key: store::key(key),
        hold,
        rule: first.rule.to_owned(),
        headline: brief::headline(first).into(),
        text,
    });
}
