//! Runs the checks that a scope calls for, and shows each run to the rules.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Scope, successors};
use crate::base::text;
use crate::checks::coverage::{self, Coverage};
use crate::checks::{
    self, CheckRun, Ending, Job, Memory, Pass, Results, Scratch, Site, base_tests, silence,
};
use crate::git::{ChangeSet, Repo, Revision};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};

/// What the jobs of one inspection share.
struct Runs<'a> {
    repo: &'a Repo,
    scope: &'a Scope,
    change: &'a ChangeSet<'a>,
    policy: &'a Policy,
    site: Site<'a>,
    /// Names the site's files, if results may be reused for them.
    files: Option<String>,
    memory: Memory,
    coverage: Coverage,
}

/// Returns the coverage that the checks reported for the changed files.
pub fn judge<'a>(
    repo: &Repo,
    scope: &Scope,
    change: &'a ChangeSet<'a>,
    policy: &Policy,
    occasion: Option<Occasion>,
    report: &mut Report,
) -> Result<Coverage> {
    let jobs = checks::plan(policy, occasion, change, &repo.root);
    for sentence in checks::unmatched_patterns(policy, occasion, change) {
        report.note(sentence);
    }
    if jobs.is_empty() || occasion == Some(Occasion::Stop) && change.is_empty() {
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
    let copied = scope.commit_to_copy(repo)?;
    let scratch = copied.map(|head| Scratch::of(repo, head)).transpose()?;
    let work_tree = Site {
        root: &repo.root,
        variables: &[],
    };
    let files = scope
        .reuses_results
        .then(|| repo.files_id(copied).ok())
        .flatten();
    let mut runs = Runs {
        repo,
        scope,
        change,
        policy,
        site: scratch.as_ref().map_or(work_tree, Scratch::site),
        memory: files
            .as_ref()
            .map(|_| Memory::open(repo))
            .unwrap_or_default(),
        files,
        coverage: Coverage::new(),
    };
    for job in jobs {
        match job
            .map_err(anyhow::Error::msg)
            .and_then(|job| runs.judge(&job, report))
        {
            Err(error) if error.is::<checks::Interrupted>() => return Err(error),
            Err(error) => report.gap(format!("{error:#}")),
            Ok(()) => {}
        }
    }
    // If the files changed meanwhile, nobody knows which of them the checks saw.
    if runs.memory.has_news() && repo.files_id(copied).ok() == runs.files {
        runs.memory.save(repo);
    }
    Ok(renumbered(runs.coverage, runs.site.root, change))
}

impl Runs<'_> {
    fn judge(&mut self, job: &Job, report: &mut Report) -> Result<()> {
        let run = self.run(job, report)?;
        if run.ending == Ending::Passed {
            return self.judge_run(run, report);
        }
        let successors = successors::of(job, self.repo, self.scope, self.change, self.policy);
        let mut is_replaced = !successors.is_empty();
        for successor in &successors {
            let run = self.run(successor, report)?;
            is_replaced &= run.ending == Ending::Passed;
            self.judge_run(run, report)?;
        }
        if !is_replaced {
            return self.judge_run(run, report);
        }
        rules::judge(
            &Subject::ReplacedCheck(job, &successors),
            self.policy,
            report,
        );
        Ok(())
    }

    fn judge_run(&mut self, run: CheckRun, report: &mut Report) -> Result<()> {
        let job = run.job.clone();
        rules::judge(&Subject::Check(&run), self.policy, report);
        let outcome = if run.ending.is_green() {
            self.judge_green(&run, report)
        } else {
            Ok(())
        };
        let is_told = run.ending == Ending::Passed || self.policy.enables("check-failed");
        report.checks.push(run);
        ensure!(
            is_told,
            "check `{}` failed, so it shows nothing more",
            job.name()
        );
        outcome
    }

    /// Runs the job on the site, unless it has already passed on the same files.
    fn run(&mut self, job: &Job, report: &mut Report) -> Result<CheckRun> {
        let files = self.files.clone().unwrap_or_default();
        if let Some(pass) = self.memory.recall(job, &files) {
            coverage::merge(&mut self.coverage, &pass.coverage);
            return Ok(CheckRun::recalled(job, pass));
        }
        let written_before = coverage::written_at(job, self.site.root);
        let run = job.run(&self.site, self.policy, self.scope.deadline)?;
        if run.ending == Ending::Passed {
            match coverage::read(job, self.site.root, written_before, self.change) {
                Ok(coverage) => {
                    coverage::merge(&mut self.coverage, &coverage);
                    let pass = Pass {
                        coverage,
                        ..Pass::of(&run)
                    };
                    self.memory.remember(job, &files, pass, self.policy);
                }
                Err(error) => report.gap(format!("{error:#}")),
            }
        }
        Ok(run)
    }

    /// Asks what a run that passed is worth.
    fn judge_green(&mut self, run: &CheckRun, report: &mut Report) -> Result<()> {
        let job = &run.job;
        if run.results == Results::ExitCodeOnly && job.check.base_tests {
            report.note(format!(
                "Check `{}` gave no result for each test, so only its exit code counts.",
                job.name()
            ));
        }
        if run.ending == Ending::Passed && self.policy.enables("check-failed") {
            self.judge_silence(run, report)?;
        }
        if job.check.base_tests && self.policy.enables("base-tests") {
            self.judge_base_tests(run, report)
                .context("the base's tests were not checked")?;
        }
        Ok(())
    }

    fn judge_silence(&mut self, run: &CheckRun, report: &mut Report) -> Result<()> {
        let mut found = silence::no_test_ran(run, self.change);
        if found.is_none() && silence::is_suspect(run, self.change) {
            let before = self
                .results_at_base(&run.job)
                .context("whether tests have vanished was not checked")?;
            found = silence::vanished(&before, &run.results, self.change);
        }
        if let Some(silence) = &found {
            rules::judge(&Subject::Silence(&run.job, silence), self.policy, report);
        }
        Ok(())
    }

    fn results_at_base(&mut self, job: &Job) -> Result<Results> {
        let base = &self.scope.base;
        let files = self
            .repo
            .files_id(Some(base))
            .unwrap_or_else(|_| base.clone());
        if let Some(pass) = self.memory.recall(job, &files) {
            return Ok(pass.results);
        }
        let scratch = Scratch::of(self.repo, base)?;
        if !scratch.root.join(&job.dir).is_dir() {
            return Ok(Results::Tests(Vec::new()));
        }
        let run = job.run(&scratch.site(), self.policy, self.scope.deadline)?;
        // It lacks the coverage that a job's own run on these files would need.
        if run.ending == Ending::Passed && job.check.coverage.is_empty() {
            self.memory
                .remember(job, &files, Pass::of(&run), self.policy);
        }
        Ok(run.results)
    }

    fn judge_base_tests(&mut self, own: &CheckRun, report: &mut Report) -> Result<()> {
        let job = &own.job;
        let Revision::Tree(head) = &self.scope.head else {
            return Ok(());
        };
        let Some(restoration) = base_tests::Restoration::of(job, self.change) else {
            return Ok(());
        };
        let head_files = self
            .repo
            .files_id(Some(head))
            .unwrap_or_else(|_| head.clone());
        let files = format!("{head_files} with {}", restoration.id());
        let run = match self.memory.recall(job, &files) {
            Some(pass) => CheckRun::recalled(job, pass),
            None => {
                let run =
                    restoration.run(job, self.repo, head, self.policy, self.scope.deadline)?;
                if run.ending == Ending::Passed {
                    self.memory
                        .remember(job, &files, Pass::of(&run), self.policy);
                }
                run
            }
        };
        let subject = Subject::BaseTests {
            run: &run,
            restored: restoration.first_path(),
        };
        // Failures that both runs hide are reported already.
        if run.ending != own.ending || !run.signs.is_subset(&own.signs) {
            rules::judge(&subject, self.policy, report);
        }
        report
            .base_tests
            .extend(run.results.tests().iter().cloned());
        Ok(())
    }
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
