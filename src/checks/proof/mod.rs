//! Shows whether the tests test a change, in two steps on a scratch copy.
//!
//! First the new tests run on the base's source, where some should fail. Then the changed lines are
//! broken one small fault at a time, and some test should fail for each.

mod bench;
mod change;
mod choosing;
mod hazard_search;
mod head;
mod intent;
mod likely;
mod mutant;
mod mutation;
mod naming;
mod never_run;
mod switched;
mod trials;
mod unbuilt;
mod without_change;

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use change::ChangedTest;

use super::{CheckRun, Ending, Interrupted, Results};
use crate::base::text::count;
use crate::git::{ChangeSet, Repo};
use crate::policy::Policy;
use bench::{Bench, OutOfTime};
use change::Change;
use head::Head;
use intent::Intent;
use mutation::Search;

/// The `proof` object of the JSON report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub tests_run: usize,
    pub new_tests: usize,
    pub failing_without_change: usize,
    /// Those that were tried to the end and compiled.
    pub mutants: usize,
    pub caught: usize,
    pub not_tried: usize,
}

/// What was shown about one change. No text in it is redacted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proof {
    pub counts: Counts,
    /// The first step ran to its end for some check.
    pub has_tried_base: bool,
    /// New tests that were seen to fail, without the change or with a fault in it.
    pub shown_failing: Vec<ChangedTest>,
    /// The change alters behaviour, and these tests of it pass without it.
    pub passing_anyway: Vec<ChangedTest>,
    /// New tests that no check ran.
    pub never_run: Vec<ChangedTest>,
    pub survivors: Vec<Survivor>,
    /// Lines that were not broken, because they guard or feed a deletion, a process or a request.
    pub hazardous_lines: usize,
    pub is_out_of_time: bool,
    /// Sentences on what limits the proof.
    pub remarks: Vec<String>,
    /// Why a check's proof could not be made.
    pub gaps: Vec<String>,
}

/// A fault with which the whole check still passes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survivor {
    pub path: String,
    pub line: usize,
    /// Such as "with `>` in place of `>=`".
    pub description: String,
    /// The lines as they are, and with the fault.
    pub original: String,
    pub broken: String,
}

pub struct Request<'a> {
    pub repo: &'a Repo,
    /// The tree or commit that the checks ran on.
    pub head: &'a str,
    pub change: &'a ChangeSet<'a>,
    pub policy: &'a Policy,
    /// Every check that ran, with or without `prove`.
    pub runs: &'a [CheckRun],
    pub breaks_lines: bool,
    pub deadline: Option<Instant>,
}

impl Request<'_> {
    /// Whether the proof is to be made with this check.
    pub fn proves_with(&self, run: &CheckRun) -> bool {
        let is_suite = matches!(run.results, Results::Tests(_));
        run.ending == Ending::Passed
            && (run.job.check.prove || is_suite && self.policy.proves_every_suite)
    }

    /// All that decides the proof, apart from the files.
    pub fn settings_id(&self) -> String {
        let checks: Vec<_> = self
            .runs
            .iter()
            .map(|run| {
                (
                    &run.job.command,
                    &run.job.dir,
                    run.ending,
                    self.proves_with(run),
                )
            })
            .collect();
        let excluded: Vec<&str> = self.policy.tests.exclude.patterns().collect();
        format!(
            "{:?}",
            (
                checks,
                excluded,
                self.breaks_lines,
                Intent::of(self.change.commits)
            )
        )
    }
}

/// Only an interruption is an error.
pub fn prove(request: &Request) -> Result<Proof> {
    let heads: Vec<Head> = request
        .runs
        .iter()
        .map(|run| Head::new(run, request))
        .collect();
    let proving: Vec<&Head> = heads
        .iter()
        .filter(|head| request.proves_with(head))
        .collect();
    let change = Change::read(request.change, request.policy);
    let mut proof = Proof::default();
    proof.counts.tests_run = proving.iter().map(|run| run.results.passed().count()).sum();
    // A check that failed may have stopped before it came to a test.
    if request.runs.iter().all(|run| run.ending == Ending::Passed) {
        proof.never_run = never_run::find(&change, &heads);
    }

    let started = Instant::now();
    let used_up = started + Duration::from_secs(request.policy.proof.budget.into());
    let deadline = request.deadline.map_or(used_up, |it| it.min(used_up));
    let mut bench = Bench::new(request, deadline);
    let mut pending = if request.breaks_lines {
        mutant::plan(&change, &proving, &mut proof)
    } else {
        Vec::new()
    };
    let checks = proving.iter().enumerate();
    let mut searches: Vec<Search> = checks
        .map(|(check, run)| Search::new(check, run, &change, &pending))
        .collect();
    // Faults that share a run come first: it also shows the first step which tests are sound and steady.
    // That step can block, so half of the time is kept for it.
    bench.last_start = started + deadline.saturating_duration_since(started) / 2;
    for search in &mut searches {
        // Any other error comes again below.
        if let Err(error) = search.run_shared(&mut bench, &mut pending)
            && error.is::<Interrupted>()
        {
            return Err(error);
        }
    }
    bench.last_start = deadline;
    for run in &proving {
        if run.results == Results::ExitCodeOnly {
            proof.remarks.push(format!(
                "Check `{}` gives no result for each test, so the proof goes by its exit code.",
                run.job.name()
            ));
        }
        let outcome = without_change::run(&mut bench, run, &change, &mut proof);
        settle(outcome, run, &mut proof)?;
    }
    for (search, run) in searches.iter_mut().zip(&proving) {
        let outcome = search.run(&mut bench, &mut pending, &mut proof);
        settle(outcome, run, &mut proof)?;
    }
    mutant::conclude(pending, &mut proof);
    proof.shown_failing.extend(
        change
            .tests
            .iter()
            .filter(|test| bench.has_seen_failing(test))
            .cloned(),
    );
    Ok(proof)
}

impl Proof {
    /// Such as "412 tests passed. 2 of 3 new tests fail without this change."
    pub fn summary(&self) -> String {
        let Counts {
            tests_run,
            new_tests,
            failing_without_change,
            mutants,
            caught,
            not_tried,
        } = self.counts;
        let mut sentences = Vec::new();
        if tests_run > 0 {
            sentences.push(format!("{} passed.", count(tests_run, "test")));
        }
        if self.has_tried_base {
            let verb = if failing_without_change == 1 || new_tests == 1 {
                "fails"
            } else {
                "fail"
            };
            sentences.push(format!(
                "{failing_without_change} of {} {verb} without this change.",
                count(new_tests, "new test")
            ));
        }
        if mutants > 0 {
            let verb = if caught == 1 || mutants == 1 {
                "was"
            } else {
                "were"
            };
            sentences.push(format!(
                "{caught} of {} in the changed lines {verb} caught.",
                count(mutants, "fault")
            ));
        }
        if not_tried > 0 {
            sentences.push(format!("{} went untried.", count(not_tried, "fault")));
        }
        if self.hazardous_lines > 0 {
            let lines = count(self.hazardous_lines, "changed line");
            sentences.push(format!(
                "No fault was put in {lines} that could affect a deletion, a process or a request."
            ));
        }
        if self.is_out_of_time {
            sentences.push(
                "The proof is incomplete, because its time ran out. `proof.budget` sets it."
                    .to_owned(),
            );
        }
        sentences.extend(self.remarks.iter().cloned());
        sentences.join(" ")
    }
}

fn settle(outcome: Result<()>, run: &CheckRun, proof: &mut Proof) -> Result<()> {
    match outcome {
        Err(error) if error.is::<Interrupted>() => return Err(error),
        Err(error) if error.is::<OutOfTime>() => proof.is_out_of_time = true,
        Err(error) => proof.gaps.push(format!(
            "check `{}` proves nothing: {error:#}",
            run.job.name()
        )),
        Ok(()) => {}
    }
    Ok(())
}
