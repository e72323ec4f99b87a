//! One check in one folder, and what came of running it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::locations::{self, Location};
use super::runners::{self, Probe};
use super::{Choice, Ending, Pass, Results, TestResult, output, process};
use crate::base::{paths, progress};
use crate::policy::{Check, Policy};

/// A check, in one of the folders where it must run.
#[derive(Clone, Debug)]
pub struct Job {
    pub check: Check,
    pub command: String,
    /// Relative to the repository's root, which is the empty path.
    pub dir: String,
}

/// The files that a job runs on.
pub struct Site<'a> {
    pub root: &'a Path,
    pub variables: &'a [(&'static str, OsString)],
}

#[derive(Debug)]
pub struct CheckRun {
    pub job: Job,
    pub ending: Ending,
    pub duration: Duration,
    /// The names in it are not redacted.
    pub results: Results,
    /// The end of what a failed check printed, redacted.
    pub output: String,
    /// The project's files that the output blames, likeliest first.
    pub locations: Vec<Location>,
    /// Their names, redacted: from the results, or else as the output gives them.
    pub failed_tests: Vec<String>,
    /// What failed, without what differs from run to run.
    pub signs: BTreeSet<String>,
    /// The command failed for want of a program, so it says nothing about the files.
    pub lacks_program: bool,
}

impl CheckRun {
    /// Whether its output names one of these lines.
    pub fn blames(&self, path: &str, lines: &RangeInclusive<usize>) -> bool {
        let mut places = self.locations.iter();
        places.any(|place| place.path == path && lines.contains(&place.line))
    }

    /// Stands for an earlier run on the same files.
    pub fn recalled(job: &Job, pass: Pass) -> Self {
        Self {
            job: job.clone(),
            ending: Ending::Passed,
            duration: pass.duration,
            results: pass.results,
            output: String::new(),
            locations: Vec::new(),
            failed_tests: Vec::new(),
            signs: BTreeSet::new(),
            lacks_program: false,
        }
    }
}

/// A run before it is made fit to show.
struct Attempt {
    ending: Ending,
    printed: String,
    results: Results,
}

impl Job {
    pub fn name(&self) -> &str {
        if self.check.name.is_empty() {
            &self.command
        } else {
            &self.check.name
        }
    }

    /// Whether a file is in the job's folder, or below it.
    pub fn holds(&self, path: &str) -> bool {
        paths::folders_above(path).any(|folder| folder == self.dir)
    }

    /// As `holds`, or directly in a folder above the job's, where shared settings are.
    pub fn concerns(&self, path: &str) -> bool {
        self.holds(path)
            || paths::folders_above(&self.dir).any(|folder| folder == paths::parent(path))
    }

    /// Runs until the check's own timeout, or `deadline` if that is sooner.
    pub fn run(&self, site: &Site, policy: &Policy, deadline: Option<Instant>) -> Result<CheckRun> {
        self.run_chosen(site, policy, deadline, &Choice::default())
    }

    /// As [`Self::run`], with the runners told to run only some tests. The rest of the command still runs.
    ///
    /// Go by the results and not by the ending: a few tests may well miss a coverage threshold.
    pub fn run_chosen(
        &self,
        site: &Site,
        policy: &Policy,
        deadline: Option<Instant>,
        choice: &Choice,
    ) -> Result<CheckRun> {
        let name = self.name();
        ensure!(
            site.root.join(&self.dir).is_dir(),
            "check `{name}` did not run: there is no folder `{}`",
            self.dir
        );
        let started = Instant::now();
        ensure!(
            deadline.is_none_or(|deadline| deadline > started),
            "check `{name}` did not run: `stop.timeout` was used up"
        );
        let _progress = progress::spinner(format!("Running {}", policy.scanner().redact(name)));
        let attempt = self
            .attempt(site, policy, deadline, choice)
            .with_context(|| format!("check `{name}` did not finish"))?;
        Ok(self.describe(attempt, started.elapsed(), site, policy))
    }

    fn attempt(
        &self,
        site: &Site,
        policy: &Policy,
        deadline: Option<Instant>,
        choice: &Choice,
    ) -> Result<Attempt> {
        let execute = |command: &str, variables| {
            let left = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            let timeout = Duration::from_secs(self.check.timeout.get()).min(left);
            process::run(command, &site.root.join(&self.dir), &variables, timeout)
                .map(|(ending, printed)| (ending, output::plain(&printed)))
        };
        let found = runners::find(&self.command, site.root, &self.dir, policy);
        // Without room for a probe, the check itself can still run.
        if !found.is_empty()
            && let Ok(probe) = Probe::new(&self.command, site, &self.dir, &found, choice)
        {
            let (ending, printed) = execute(&probe.command, probe.variables.clone())?;
            let report = probe.read(&printed);
            let printed = probe.tidy(printed);
            let results = results(ending, report, &printed);
            // Asking for results must never be what fails a check.
            let is_our_fault = matches!(ending, Ending::Failed(_))
                && results.failed().next().is_none()
                && probe.is_blamed(&printed);
            if !is_our_fault {
                let is_masked = ending == Ending::Passed && results.has_lasting_failure();
                return Ok(Attempt {
                    ending: if is_masked { Ending::MASKED } else { ending },
                    printed,
                    results,
                });
            }
        }
        let (ending, printed) = execute(&self.command, site.variables.iter().cloned().collect())?;
        Ok(Attempt {
            ending,
            printed,
            results: Results::ExitCodeOnly,
        })
    }

    fn describe(
        &self,
        attempt: Attempt,
        duration: Duration,
        site: &Site,
        policy: &Policy,
    ) -> CheckRun {
        let Attempt {
            ending,
            printed,
            results,
        } = attempt;
        let printed = match ending {
            Ending::Passed => String::new(),
            _ => output::redacted_end(&printed, policy),
        };
        let names: Vec<&str> = results.failed().map(|test| test.name.as_str()).collect();
        let (failed_tests, signs) = if names.is_empty() {
            (
                output::failed_tests(&printed),
                output::signs_of_failure(&printed, site.root),
            )
        } else {
            let names = output::redact(&names.join("\n"), policy);
            let ids = results
                .failed()
                .map(|test| crate::base::store::key(test.id()));
            (names.lines().map(String::from).collect(), ids.collect())
        };
        CheckRun {
            job: self.clone(),
            ending,
            duration,
            output: output::useful_end(&printed),
            locations: locations::find(&printed, site.root, &self.dir),
            failed_tests: failed_tests.into_iter().collect(),
            signs,
            lacks_program: results.tests().is_empty() && output::lacks_program(ending, &printed),
            results,
        }
    }
}

fn results(ending: Ending, report: (Option<Vec<TestResult>>, bool), printed: &str) -> Results {
    let (tests, is_from_every_runner) = report;
    let has_failed = matches!(ending, Ending::Failed(_)) && !output::lacks_program(ending, printed);
    match tests {
        // The runner that left no report may be the one that ran the tests.
        Some(tests) if tests.is_empty() && !is_from_every_runner && !has_failed => {
            Results::ExitCodeOnly
        }
        Some(tests) if !tests.is_empty() || !has_failed => Results::Tests(tests),
        _ if has_failed && output::failed_tests(printed).is_empty() => Results::BuildFailed,
        _ => Results::ExitCodeOnly,
    }
}
