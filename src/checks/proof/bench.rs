//! Runs tests on altered source in a scratch copy, and decides which failures can be believed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::choosing::{Company, all, choose};
use super::{ChangedTest, Request};
use crate::checks::{CheckRun, Choice, Ending, Job, Results, Scratch, TestResult, TestStatus};

/// Broken code hangs if it takes this many times as long as sound code did, and `HANG_MARGIN` more.
const HANG_FACTOR: u32 = 3;
const HANG_MARGIN: Duration = Duration::from_secs(3);

/// By path, a file's content in place of the head's. `None` removes the file.
pub type Overlay = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Debug)]
pub struct OutOfTime;

impl std::fmt::Display for OutOfTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the proof's time ran out")
    }
}

impl std::error::Error for OutOfTime {}

/// What altered source did to the tests.
pub enum Observation {
    /// With the tests that the report names as passed.
    Passed(Vec<TestResult>),
    /// A check that gives only an exit code counts as one test without a name.
    Failed(Vec<TestResult>),
    /// It did not compile or load, so no test had a say. The files that did not load are given, if known.
    NotBuilt(Vec<TestResult>),
    Hung,
}

pub struct Bench<'a> {
    request: &'a Request<'a>,
    deadline: Instant,
    /// No run starts later.
    pub last_start: Instant,
    /// What stands for the head's own source: the same with faults that are switched off saves a build.
    pub sound_source: Overlay,
    /// Made on first use: many changes need no run.
    scratch: Option<Scratch>,
    applied: Overlay,
    /// The longest that a run took to its end in the copy, a build included.
    slowest: Option<Duration>,
    /// By `key`: tests that passed in the copy, and so do not fail merely for being in it.
    sound: HashSet<String>,
    /// Sound tests that failed twice on the same altered source.
    trusted: HashSet<String>,
    /// Tests that failed in the copy on the head's own source, or only now and then.
    unreliable: HashSet<String>,
    believed: Vec<TestResult>,
    has_seen_effect: bool,
    /// By `job_key`, for the checks whose tests have failed when run alone.
    company: HashMap<String, Company>,
}

fn job_key(job: &Job) -> String {
    format!("{} {}", job.dir, job.command)
}

fn key(job: &Job, test: &TestResult) -> String {
    format!("{} {}", job_key(job), test.id())
}

pub fn has_lost_every_test(head: &CheckRun, run: &CheckRun) -> bool {
    !head.results.tests().is_empty() && run.results.tests().is_empty()
}

impl<'a> Bench<'a> {
    pub fn new(request: &'a Request<'a>, deadline: Instant) -> Self {
        Self {
            request,
            deadline,
            last_start: deadline,
            sound_source: Overlay::new(),
            scratch: None,
            applied: Overlay::new(),
            slowest: None,
            sound: HashSet::new(),
            trusted: HashSet::new(),
            unreliable: HashSet::new(),
            believed: Vec::new(),
            has_seen_effect: false,
            company: HashMap::new(),
        }
    }

    pub fn blob(&self, id: &str) -> Result<Vec<u8>> {
        self.request.repo.blob_bytes(id)
    }

    /// The copy's root.
    pub fn root(&mut self) -> Result<PathBuf> {
        let scratch = self.take_scratch()?;
        Ok(self.scratch.insert(scratch).root.clone())
    }

    fn take_scratch(&mut self) -> Result<Scratch> {
        ensure!(Instant::now() < self.last_start, OutOfTime);
        let made = self.scratch.take();
        made.map_or_else(|| Scratch::of(self.request.repo, self.request.head), Ok)
    }

    pub fn has_seen_failing(&self, test: &ChangedTest) -> bool {
        self.believed.iter().any(|result| test.is(result))
    }

    pub fn is_unreliable(&self, job: &Job, test: &TestResult) -> bool {
        self.unreliable.contains(&key(job, test))
    }

    pub fn choose(&self, job: &Job, tests: &[TestResult], fail_fast: bool) -> Choice {
        choose(tests, self.company(job), fail_fast)
    }

    fn company(&self, job: &Job) -> Company {
        self.company.get(&job_key(job)).copied().unwrap_or_default()
    }

    /// Whether a test of the check has passed in the copy, which also tells how long a run takes.
    pub fn has_run(&self, job: &Job) -> bool {
        let start = format!("{} ", job_key(job));
        self.sound.iter().any(|key| key.starts_with(&start))
    }

    /// Runs the tests on the head's own source, unless all have passed in the copy already.
    ///
    /// If some pass only in more company, later runs keep it.
    pub fn control(&mut self, head: &CheckRun, tests: &[TestResult]) -> Result<()> {
        let job = &head.job;
        let unproven = |bench: &Self| -> Vec<String> {
            let keys = tests.iter().map(|test| key(job, test));
            keys.filter(|key| !bench.sound.contains(key) && !bench.unreliable.contains(key))
                .collect()
        };
        let (mut last, mut last_choice) = (None, None);
        for company in [Company::Alone, Company::File, Company::Check] {
            let (choice, before) = (choose(tests, company, false), unproven(self).len());
            if before == 0
                || company < self.company(job)
                || last_choice == Some(choice.tests.clone())
            {
                continue;
            }
            let source = self.sound_source.clone();
            last = Some(self.run(job, &source, &choice, self.deadline)?);
            if last_choice.replace(choice.tests).is_some() && unproven(self).len() < before {
                self.company.insert(job_key(job), company);
            }
        }
        if let Some(run) = last {
            let last_line = run.output.lines().last().unwrap_or_default();
            ensure!(
                run.ending == Ending::Passed || run.results.passed().next().is_some(),
                "it does not pass in a scratch copy ({})",
                last_line.trim()
            );
        }
        self.unreliable.extend(unproven(self));
        Ok(())
    }

    /// Runs tests on source that should act as the head's own, for as long as its build takes.
    pub fn rehearse(
        &mut self,
        job: &Job,
        source: &Overlay,
        tests: &[TestResult],
    ) -> Result<CheckRun> {
        let choice = self.choose(job, tests, false);
        self.run(job, source, &choice, self.deadline)
    }

    /// One run in which the runner's hook tries faults.
    pub fn run_trials(&mut self, head: &CheckRun, source: &Overlay, choice: &Choice) -> Result<()> {
        let trials = choice.trials.as_ref().map_or(0.0, |trials| trials.seconds);
        let limit = Duration::from_secs_f64(trials) + head.duration * HANG_FACTOR + HANG_MARGIN;
        let slowest = self.slowest;
        self.run(
            &head.job,
            source,
            choice,
            self.deadline.min(Instant::now() + limit),
        )?;
        // A run without the trials is shorter.
        self.slowest = slowest.max(self.slowest.min(Some(head.duration)));
        Ok(())
    }

    /// For tests that a hook saw fail twice with a fault, and pass without it.
    pub fn trust(&mut self, job: &Job, tests: &[TestResult]) {
        let keys = tests.iter().map(|test| key(job, test));
        self.trusted
            .extend(keys.filter(|key| self.sound.contains(key)));
        self.believed.extend_from_slice(tests);
        self.has_seen_effect = true;
    }

    /// When a run that starts now has hung, if some run has shown how long they take.
    fn hang(&self, head: &CheckRun, overlay: &Overlay, choice: &Choice) -> Option<Instant> {
        let is_built = |overlay: &Overlay| {
            let mut sources = self.sound_source.iter().peekable();
            sources.peek().is_some() && sources.all(|(path, text)| overlay.get(path) == Some(text))
        };
        let expected = if choice.tests.is_empty() {
            self.slowest? + head.duration
        } else if is_built(overlay) && is_built(&self.applied) {
            // The tests' own times count too, since Go may have answered from its cache.
            let tests = head.results.passed().map(|test| test.seconds).sum();
            self.slowest?
                .min(head.duration + Duration::try_from_secs_f64(tests).unwrap_or_default())
        } else {
            self.slowest?
        };
        Some(Instant::now() + expected * HANG_FACTOR + HANG_MARGIN)
    }

    /// One run. Failures of tests that are known to be unreliable are left out.
    pub fn observe(
        &mut self,
        head: &CheckRun,
        overlay: &Overlay,
        choice: &Choice,
    ) -> Result<Observation> {
        let hang = self.hang(head, overlay, choice);
        let run = self.run(
            &head.job,
            overlay,
            choice,
            hang.map_or(self.deadline, |hang| hang.min(self.deadline)),
        )?;
        let reported: Vec<TestResult> = run.results.failed().cloned().collect();
        let mut failed = match run.ending {
            Ending::TimedOut(_) => return Ok(Observation::Hung),
            // The command hid the compiler's failure, as `|| true` does.
            Ending::Passed if choice.tests.is_empty() && has_lost_every_test(head, &run) => {
                return Ok(Observation::NotBuilt(Vec::new()));
            }
            Ending::Passed => Vec::new(),
            _ if head.results == Results::ExitCodeOnly => vec![TestResult::default()],
            _ if run.results == Results::BuildFailed => {
                return Ok(Observation::NotBuilt(Vec::new()));
            }
            // The process died before it could report, as when memory runs out.
            _ if run.results == Results::ExitCodeOnly => return Ok(Observation::Hung),
            _ => reported,
        };
        failed.retain(|test| !self.is_unreliable(&head.job, test));
        Ok(if failed.is_empty() {
            Observation::Passed(run.results.passed().cloned().collect())
        } else if failed
            .iter()
            .all(|test| test.status == TestStatus::NotLoaded)
        {
            Observation::NotBuilt(failed)
        } else {
            Observation::Failed(failed)
        })
    }

    /// Those of the failures that the overlay really causes: they come again with it, and not without it.
    pub fn believe(
        &mut self,
        head: &CheckRun,
        overlay: &Overlay,
        mut failed: Vec<TestResult>,
    ) -> Result<Vec<TestResult>> {
        let job = &head.job;
        failed.retain(|test| test.status != TestStatus::NotLoaded);
        let is_trusted = |test: &TestResult| self.trusted.contains(&key(job, test));
        if !failed.is_empty() && !failed.iter().any(is_trusted) {
            let again = self.failing_among(head, overlay, &failed)?;
            let flaky = failed.iter().filter(|test| !again.contains(&test.id()));
            self.unreliable.extend(flaky.map(|test| key(job, test)));
            let company = self.company(job);
            self.control(head, &failed)?;
            if self.company(job) != company {
                // They may have failed only for being run alone.
                let again = self.failing_among(head, overlay, &failed)?;
                failed.retain(|test| again.contains(&test.id()));
            }
            failed.retain(|test| !self.is_unreliable(job, test));
            self.trusted
                .extend(failed.iter().map(|test| key(job, test)));
        }
        self.has_seen_effect |= !failed.is_empty();
        self.believed.extend(failed.iter().cloned());
        Ok(failed)
    }

    /// The ids of the tests that fail when these are run.
    fn failing_among(
        &mut self,
        head: &CheckRun,
        overlay: &Overlay,
        tests: &[TestResult],
    ) -> Result<HashSet<String>> {
        let choice = self.choose(&head.job, tests, false);
        Ok(match self.observe(head, overlay, &choice)? {
            Observation::Failed(failed) => failed.iter().map(TestResult::id).collect(),
            _ => HashSet::new(),
        })
    }

    /// Whether the check runs these files of the copy at all, rather than an installed or built version.
    pub fn loads<'p>(
        &mut self,
        head: &CheckRun,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<bool> {
        if self.has_seen_effect {
            return Ok(true);
        }
        // The second line is for languages that print what stands outside their tags.
        let nonsense = paths.map(|path| (path.to_owned(), Some(b")(\n<?php )(\n".to_vec())));
        self.has_seen_effect = !matches!(
            self.observe(head, &nonsense.collect(), &all(true))?,
            Observation::Passed(_)
        );
        Ok(self.has_seen_effect)
    }

    fn run(
        &mut self,
        job: &Job,
        overlay: &Overlay,
        choice: &Choice,
        deadline: Instant,
    ) -> Result<CheckRun> {
        let scratch = self.take_scratch()?;
        let run = self.apply(&scratch, overlay).and_then(|()| {
            job.run_chosen(&scratch.site(), self.request.policy, Some(deadline), choice)
        });
        self.scratch = Some(scratch);
        let is_cut_short = run.as_ref().map_or_else(
            |error| !error.is::<crate::checks::Interrupted>(),
            |run| run.ending.is_timeout(),
        );
        ensure!(!is_cut_short || Instant::now() < self.deadline, OutOfTime);
        let run = run?;

        let nameless =
            (run.ending == Ending::Passed && choice.tests.is_empty()).then(TestResult::default);
        self.sound.extend(
            run.results
                .passed()
                .chain(&nameless)
                .map(|test| key(job, test)),
        );
        if !run.ending.is_timeout() && (nameless.is_some() || run.results.passed().next().is_some())
        {
            self.slowest = self.slowest.max(Some(run.duration));
        }
        Ok(run)
    }

    /// Writes only what differs from the last run, so that compilers redo little.
    fn apply(&mut self, scratch: &Scratch, overlay: &Overlay) -> Result<()> {
        let mut wanted = overlay.clone();
        for path in self
            .applied
            .keys()
            .filter(|path| !overlay.contains_key(*path))
        {
            let original = self
                .request
                .change
                .head_file(path)
                .map(|file| self.blob(&file.blob));
            wanted.insert(path.clone(), original.transpose()?);
        }
        for (path, content) in wanted
            .iter()
            .filter(|(path, content)| self.applied.get(*path) != Some(content))
        {
            let written = content.as_ref().map_or_else(
                || scratch.remove(path),
                |content| scratch.write(path, content),
            );
            written.with_context(|| format!("cannot write {path} in the scratch copy"))?;
        }
        self.applied = overlay.clone();
        Ok(())
    }
}
