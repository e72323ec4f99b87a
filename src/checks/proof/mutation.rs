//! The second step: does a test fail when a changed line is broken?
//!
//! Each fault first meets only the likeliest tests. Those that pass then meet the whole check all
//! together, so that confirming any number of survivors usually costs one run.

use anyhow::{Result, ensure};

use super::bench::{Bench, Observation, Overlay};
use super::change::Change;
use super::mutant::{self, Mutant, State};
use super::switched::Build;
use super::trials::{self, Guess, Outcome};
use super::{Head, Proof, choosing, likely, unbuilt};
use crate::checks::{Choice, Results, TestResult};
use crate::source::faults::{self, Switching, detours};

/// No more than these are reported, so looking further would only cost time.
const MAX_SURVIVORS: usize = 10;
/// With more, one fault is unlikely to take back the whole change, and to ask costs a parse for each.
const MAX_FAULTS_OF_ONE_EDIT: usize = 10;
/// Of the tests that fail with several faults together, no more are repeated to find out which fault it was.
const MAX_SUSPECTS: usize = 20;

type Mutants<'m, 'a> = Vec<&'m mut Mutant<'a>>;

/// One check's search for the faults that it does not notice.
pub struct Search<'s> {
    /// The check's place among those that prove.
    check: usize,
    head: &'s Head<'s>,
    change: &'s Change<'s>,
    likely: likely::Tests,
    /// While there is one, its faults are switched on in place of being written.
    build: Option<Build>,
}

impl<'s> Search<'s> {
    pub fn new(check: usize, head: &'s Head, change: &'s Change, mutants: &[Mutant]) -> Self {
        let own = mutants.iter().filter(|it| it.checks_left.contains(&check));
        Self {
            check,
            head,
            change,
            likely: likely::Tests::new(change, head, own),
            build: None,
        }
    }

    /// Tries the faults that share one start of the runner, or one build.
    pub fn run_shared(&mut self, bench: &mut Bench, mutants: &mut [Mutant]) -> Result<()> {
        if self.head.results == Results::ExitCodeOnly {
            return Ok(());
        }
        let (mut open, _) = self.divide(mutants);
        self.screen_by_hook(bench, &mut open)?;

        let (mut open, survivors) = self.divide(mutants);
        if survivors.len() < MAX_SURVIVORS
            && let Some(build) = Build::make(bench, self.head, &mut open, &self.likely)?
        {
            open.retain(|mutant| build.has(mutant));
            bench.sound_source = build.sources.clone();
            self.build = Some(build);
            let outcome = self.search(bench, open, survivors);
            (bench.sound_source, self.build) = (Overlay::new(), None);
            outcome?;
        }
        Ok(())
    }

    /// Tries all that are still open.
    pub fn run(
        &mut self,
        bench: &mut Bench,
        mutants: &mut [Mutant],
        proof: &mut Proof,
    ) -> Result<()> {
        let Change { product, tests, .. } = self.change;
        let is_small = product.len() == 1 && mutants.len() <= MAX_FAULTS_OF_ONE_EDIT;
        if is_small
            && proof.counts.failing_without_change > 0
            && tests.iter().any(|test| bench.has_seen_failing(test))
        {
            // The first step has tried this one.
            for mutant in mutants
                .iter_mut()
                .filter(|it| it.state == State::Open && it.is_base())
            {
                mutant.state = State::Caught;
            }
        }
        self.run_shared(bench, mutants)?;
        let (open, survivors) = self.divide(mutants);
        if let Some(first) = open.first() {
            if !bench.has_run(&self.head.job) {
                let mut tests = self.likely.of(first.source, &first.fault);
                // A test without a name stands for the whole check.
                tests.extend(tests.is_empty().then(TestResult::default));
                bench.control(self.head, &tests)?;
            }
            self.search(bench, open, survivors)?;
        }
        let (open, survivors) = self.divide(mutants);
        if !open.is_empty() {
            proof.remarks.push(format!(
                "The proof stopped at {MAX_SURVIVORS} faults that no test caught."
            ));
        }
        let unbuilt = unbuilt::among(bench, self.head, &survivors)?;
        for mutant in survivors
            .into_iter()
            .filter(|it| unbuilt.contains(&it.number))
        {
            mutant.built_by.retain(|check| *check != self.check);
        }
        Ok(())
    }

    /// The faults that this check has yet to judge, and those that it did not notice.
    fn divide<'m, 'a>(&self, mutants: &'m mut [Mutant<'a>]) -> (Mutants<'m, 'a>, Mutants<'m, 'a>) {
        let (mut open, survivors): (Mutants, Mutants) = mutants
            .iter_mut()
            .filter(|mutant| mutant.source.is_tested_by(self.head))
            .partition(|mutant| mutant.checks_left.contains(&self.check));
        open.retain(|mutant| mutant.state == State::Open);
        (open, survivors)
    }

    /// Leaves in `open` the faults that are not caught.
    fn screen_by_hook(&mut self, bench: &mut Bench, open: &mut Mutants) -> Result<()> {
        let guess = |mutant: &Mutant| {
            if mutant.screened_by.contains(&self.check) {
                return Guess::default();
            }
            let likeliest = self.likely.of(mutant.source, &mutant.fault);
            // This hook sees which faults a test reaches, so a wrong guess costs next to nothing.
            let is_cheap = matches!(
                detours::switching(mutant.source.path),
                Some(Switching::Hook(_))
            );
            let others = match is_cheap || likeliest.is_empty() {
                true => self.likely.near(mutant.source),
                false => Vec::new(),
            };
            Guess { likeliest, others }
        };
        let outcomes = trials::run(bench, self.head, self.change, open, guess)?;
        self.note(open, outcomes);
        Ok(())
    }

    /// Takes the caught faults out of `mutants`.
    fn note(&mut self, mutants: &mut Mutants, outcomes: Vec<Outcome>) {
        for (mutant, outcome) in mutants.iter_mut().zip(outcomes) {
            match outcome {
                Outcome::Caught(catcher) => {
                    catcher
                        .into_iter()
                        .for_each(|test| self.likely.learn(mutant.source, test));
                    mutant.state = State::Caught;
                }
                Outcome::Passed => mutant.screened_by.push(self.check),
                Outcome::Unsure => mutant.is_slow = true,
                Outcome::NotTried => {}
            }
        }
        mutants.retain(|mutant| mutant.state == State::Open);
    }

    fn search<'m, 'a>(
        &mut self,
        bench: &mut Bench,
        mut open: Mutants<'m, 'a>,
        mut survivors: Mutants<'m, 'a>,
    ) -> Result<()> {
        while !open.is_empty() && survivors.len() < MAX_SURVIVORS {
            // A fault that had no likely test may have one now, which caught another.
            self.screen_by_hook(bench, &mut open)?;
            let mut batch = self.screen(bench, &mut open, &survivors)?;
            self.confirm(bench, &mut batch)?;
            self.ensure_loaded(bench, &batch)?;
            for mutant in &mut batch {
                mutant.checks_left.retain(|check| *check != self.check);
            }
            survivors.extend(batch);
        }
        for mutant in open.iter_mut().filter(|it| is_covered(it, &survivors)) {
            mutant.state = State::Void;
        }
        Ok(())
    }

    /// Tries faults against their likeliest tests, and takes out those that pass and can be in the source together.
    fn screen<'m, 'a>(
        &mut self,
        bench: &mut Bench,
        open: &mut Mutants<'m, 'a>,
        survivors: &Mutants,
    ) -> Result<Mutants<'m, 'a>> {
        let mut batch = Mutants::new();
        for mutant in std::mem::take(open) {
            if is_covered(mutant, survivors) {
                mutant.state = State::Void;
            } else if is_covered(mutant, &batch) || survivors.len() + batch.len() >= MAX_SURVIVORS {
                open.push(mutant);
            } else {
                let tests = self.likely.of(mutant.source, &mutant.fault);
                if !tests.is_empty() && !mutant.screened_by.contains(&self.check) {
                    // Quick tests run to the end. One that is trusted already is then usually among the
                    // failures, which saves the second run that a new one needs.
                    let is_slow =
                        tests.iter().map(|test| test.seconds).sum::<f64>() > likely::QUICK_SECONDS;
                    let choice = bench.choose(&self.head.job, &tests, is_slow);
                    self.attempt(bench, mutant, &choice)?;
                    mutant.screened_by.push(self.check);
                }
                batch.extend((mutant.state == State::Open).then_some(mutant));
            }
        }
        Ok(batch)
    }

    /// Keeps in `batch` the faults with which the whole check passes.
    fn confirm(&mut self, bench: &mut Bench, batch: &mut Mutants) -> Result<()> {
        let head = self.head;
        while !batch.is_empty() && head.results != Results::ExitCodeOnly {
            let (all, before) = (self.overlay(batch.iter().map(|it| &**it)), batch.len());
            let is_alone = before == 1;
            let failed = match bench.observe(head, &all, &choosing::all(is_alone))? {
                Observation::Passed(_) => return Ok(()),
                Observation::Failed(failed) => failed,
                observation if is_alone => {
                    batch.remove(0).state = state_after(&observation);
                    return Ok(());
                }
                Observation::NotBuilt(_) | Observation::Hung => break,
            };
            let spread = failed.iter().step_by(failed.len().div_ceil(MAX_SUSPECTS));
            let guess = |_: &Mutant| Guess {
                likeliest: spread.clone().cloned().collect(),
                ..Guess::default()
            };
            let outcomes = trials::run(bench, head, self.change, batch, guess)?;
            self.note(batch, outcomes);
            if batch.len() < before {
                continue;
            }
            let suspects = bench.choose(&head.job, &failed, true);
            for mutant in batch.iter_mut() {
                if is_alone {
                    self.judge(bench, mutant, failed.clone())?;
                } else {
                    self.attempt(bench, mutant, &suspects)?;
                }
            }
            batch.retain(|mutant| mutant.state == State::Open);
            if suspects.tests.is_empty() && !is_alone {
                // There were too many to name, so each fault has just met the whole check.
                return Ok(());
            } else if batch.len() == before {
                break;
            }
        }
        for mutant in batch.iter_mut() {
            self.attempt(bench, mutant, &choosing::all(true))?;
        }
        batch.retain(|mutant| mutant.state == State::Open);
        Ok(())
    }

    fn attempt(&mut self, bench: &mut Bench, mutant: &mut Mutant, choice: &Choice) -> Result<()> {
        match bench.observe(self.head, &self.overlay([&*mutant]), choice)? {
            Observation::Failed(failed) => {
                self.judge(bench, mutant, failed)?;
                // An unreliable test stopped the run, so the others have not had their turn.
                if mutant.state == State::Open && choice.fail_fast {
                    let to_the_end = Choice {
                        fail_fast: false,
                        ..choice.clone()
                    };
                    self.attempt(bench, mutant, &to_the_end)?;
                }
            }
            observation => mutant.state = state_after(&observation),
        }
        Ok(())
    }

    /// The fault is caught if one of the failures can be believed.
    fn judge(
        &mut self,
        bench: &mut Bench,
        mutant: &mut Mutant,
        failed: Vec<TestResult>,
    ) -> Result<()> {
        let believed = bench.believe(self.head, &self.overlay([&*mutant]), failed)?;
        if let Some(test) = believed.into_iter().next() {
            self.likely.learn(mutant.source, test);
            mutant.state = State::Caught;
        }
        Ok(())
    }

    fn overlay<'m>(&self, mutants: impl IntoIterator<Item = &'m Mutant<'m>>) -> Overlay {
        let mutants: Vec<&Mutant> = mutants.into_iter().collect();
        let switched = self.build.as_ref().and_then(|build| build.with(&mutants));
        switched.unwrap_or_else(|| mutant::overlay(mutants.iter().map(|it| (*it, &it.fault))))
    }

    /// Tests that name the code, and notice nothing at all, may be running another copy of it.
    fn ensure_loaded(&self, bench: &mut Bench, survivors: &Mutants) -> Result<()> {
        let is_named = survivors
            .iter()
            .any(|mutant| self.likely.names(mutant.source, &mutant.fault));
        ensure!(
            !is_named
                || bench.loads(self.head, survivors.iter().map(|mutant| mutant.source.path))?,
            "its tests do not load the changed source from a scratch copy, but an installed or built version"
        );
        Ok(())
    }
}

/// A failure leaves the fault open until it is believed.
fn state_after(observation: &Observation) -> State {
    match observation {
        Observation::Passed(_) | Observation::Failed(_) => State::Open,
        Observation::NotBuilt(_) => State::Refused,
        Observation::Hung => State::Caught,
    }
}

fn is_covered(mutant: &Mutant, others: &[&mut Mutant]) -> bool {
    others.iter().any(|other| {
        let (own, theirs) = (&mutant.fault.span, &other.fault);
        other.source.path == mutant.source.path
            && (theirs.covers.contains(&own.start) || faults::overlap(own, &theirs.span))
    })
}
