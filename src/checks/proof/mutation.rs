//! The second step: does a test fail when a changed line is broken?
//!
//! Each fault first meets only the likeliest tests. Those that pass then meet the whole check all
//! together, so that confirming any number of survivors usually costs one run.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::Head;
use super::bench::{self, Bench, Observation, Overlay};
use super::change::{Change, Source, Version, difference};
use super::intent::Intent;
use super::{Proof, Survivor, likely};
use crate::base::text;
use crate::checks::{Choice, Results, TestResult};
use crate::source::behaviour::Difference;
use crate::source::faults::{self, Edit, Fault, Operation};
use crate::source::suite::Suite;

/// No more than these are reported, so looking further would only cost time.
const MAX_SURVIVORS: usize = 10;
/// Tests that take less in all run to the end. A test that is trusted already is then usually among the
/// failures, which saves the second run that a new one needs.
const QUICK_SECONDS: f64 = 0.25;
/// With more, one fault is unlikely to take back the whole change, and to ask costs a parse for each.
const MAX_FAULTS_OF_ONE_EDIT: usize = 10;

pub struct Mutant<'a> {
    source: &'a Source<'a>,
    fault: Fault,
    state: State,
    /// The checks that have yet to pass with it before it has survived.
    checks_left: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Caught,
    /// The command stopped before any test ran, usually in a compiler.
    Refused,
    /// It lies inside a survivor.
    Void,
}

impl Mutant<'_> {
    /// Whether it takes back all that the change does to its file.
    fn is_base(&self) -> bool {
        let mut fault = self.fault.clone();
        if let Some(statement) = fault.disables.take() {
            (fault.span, fault.replacement) = (statement, String::new());
        } else if fault.operation != Operation::TakeBack {
            return false;
        }
        let broken = Fault::apply([&fault], &self.source.after.text);
        let suite = Suite::read(self.source.path, &broken).unwrap_or_default();
        let broken = Version::new(&broken.into(), &suite);
        difference([(self.source.path, &self.source.before, &broken)]) == Difference::None
    }
}

/// The faults in every source that one of the checks tests.
pub fn plan<'a>(change: &'a Change<'a>, runs: &[&Head], proof: &mut Proof) -> Vec<Mutant<'a>> {
    let checks_of = |source: &Source| runs.iter().filter(|run| source.is_tested_by(run)).count();
    let sources: Vec<&Source> = change
        .sources
        .iter()
        .filter(|source| checks_of(source) > 0 && source.needs_tests)
        .collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let hazards = change.hazards();
    let mut mutants = Vec::new();
    for source in sources {
        let edit = Edit {
            path: source.path,
            before: &source.before.text,
            after: &source.after.text,
            inline_tests: &source.after.inline_tests,
            is_meant_to_alter: change.intent == Intent::AltersBehaviour,
        };
        match faults::find(&edit, &hazards) {
            Ok(found) => {
                proof.hazardous_lines += found.hazardous;
                let mutant = |fault| Mutant {
                    source,
                    fault,
                    state: State::Open,
                    checks_left: checks_of(source),
                };
                mutants.extend(found.safe.into_iter().map(mutant));
            }
            Err(error) => proof
                .remarks
                .push(format!("No fault was tried in `{}`: {error}.", source.path)),
        }
    }
    mutants
}

pub fn run(
    bench: &mut Bench,
    head: &Head,
    change: &Change,
    mutants: &mut [Mutant],
    proof: &mut Proof,
) -> Result<()> {
    let is_small = change.product.len() == 1 && mutants.len() <= MAX_FAULTS_OF_ONE_EDIT;
    if is_small && change.tests.iter().any(|test| bench.has_seen_failing(test)) {
        // The first step has tried this one.
        for mutant in mutants.iter_mut().filter(|mutant| mutant.is_base()) {
            mutant.state = State::Caught;
        }
    }
    let mut open: Vec<&mut Mutant> = mutants
        .iter_mut()
        .filter(|mutant| mutant.state == State::Open && mutant.source.is_tested_by(head))
        .collect();
    if open.is_empty() {
        return Ok(());
    }
    let mut likely = likely::Tests::new(change, head, open.iter().map(|mutant| mutant.source));
    if !bench.has_run(&head.job) {
        let mut tests = likely.of(open[0].source, &open[0].fault);
        // A test without a name stands for the whole check.
        tests.extend(tests.is_empty().then(TestResult::default));
        bench.control(head, &tests)?;
    }

    let mut survivors: Vec<&mut Mutant> = Vec::new();
    while !open.is_empty() && survivors.len() < MAX_SURVIVORS {
        let mut batch = screen(bench, head, &mut open, &survivors, &mut likely)?;
        confirm(bench, head, &mut batch, &mut likely)?;
        ensure_loaded(bench, head, &batch, &likely)?;
        batch.iter_mut().for_each(|mutant| mutant.checks_left -= 1);
        survivors.extend(batch);
    }
    for mutant in open
        .iter_mut()
        .filter(|mutant| is_covered(mutant, &survivors))
    {
        mutant.state = State::Void;
    }
    if open.iter().any(|mutant| mutant.state == State::Open) {
        proof.remarks.push(format!(
            "The proof stopped at {MAX_SURVIVORS} faults that no test caught."
        ));
    }
    Ok(())
}

/// Tries faults against their likeliest tests, and takes out those that pass and can be in the source together.
fn screen<'m, 'a>(
    bench: &mut Bench,
    head: &Head,
    open: &mut Vec<&'m mut Mutant<'a>>,
    survivors: &[&mut Mutant],
    likely: &mut likely::Tests,
) -> Result<Vec<&'m mut Mutant<'a>>> {
    let mut batch: Vec<&mut Mutant> = Vec::new();
    for mutant in std::mem::take(open) {
        if is_covered(mutant, survivors) {
            mutant.state = State::Void;
        } else if is_covered(mutant, &batch) || survivors.len() + batch.len() >= MAX_SURVIVORS {
            open.push(mutant);
        } else {
            let tests = likely.of(mutant.source, &mutant.fault);
            if !tests.is_empty() {
                let is_slow = tests.iter().map(|test| test.seconds).sum::<f64>() > QUICK_SECONDS;
                let choice = bench.choose(&head.job, &tests, is_slow);
                attempt(bench, head, mutant, &choice, likely)?;
            }
            batch.extend((mutant.state == State::Open).then_some(mutant));
        }
    }
    Ok(batch)
}

/// Keeps in `batch` the faults with which the whole check passes.
fn confirm(
    bench: &mut Bench,
    head: &Head,
    batch: &mut Vec<&mut Mutant>,
    likely: &mut likely::Tests,
) -> Result<()> {
    while batch.len() > 1 && head.results != Results::ExitCodeOnly {
        let all = overlay(batch.iter().map(|mutant| &**mutant));
        let failed = match bench.observe(head, &all, &bench::all(false))? {
            Observation::Passed(_) => return Ok(()),
            Observation::Failed(failed) => failed,
            Observation::NotBuilt(_) | Observation::Hung => break,
        };
        let (suspects, before) = (bench.choose(&head.job, &failed, true), batch.len());
        for mutant in batch.iter_mut() {
            attempt(bench, head, mutant, &suspects, likely)?;
        }
        batch.retain(|mutant| mutant.state == State::Open);
        if suspects.tests.is_empty() {
            // There were too many to name, so each fault has just met the whole check.
            return Ok(());
        } else if batch.len() == before {
            break;
        }
    }
    for mutant in batch.iter_mut() {
        attempt(bench, head, mutant, &bench::all(true), likely)?;
    }
    batch.retain(|mutant| mutant.state == State::Open);
    Ok(())
}

fn attempt(
    bench: &mut Bench,
    head: &Head,
    mutant: &mut Mutant,
    choice: &Choice,
    likely: &mut likely::Tests,
) -> Result<()> {
    let broken = overlay([&*mutant]);
    match bench.observe(head, &broken, choice)? {
        Observation::Passed(_) => {}
        Observation::NotBuilt(_) => mutant.state = State::Refused,
        Observation::Hung => mutant.state = State::Caught,
        Observation::Failed(failed) => {
            match bench.believe(head, &broken, failed)?.into_iter().next() {
                Some(test) => {
                    likely.learn(mutant.source, test);
                    mutant.state = State::Caught;
                }
                // An unreliable test stopped the run, so the others have not had their turn.
                None if choice.fail_fast => {
                    return attempt(
                        bench,
                        head,
                        mutant,
                        &Choice {
                            fail_fast: false,
                            ..choice.clone()
                        },
                        likely,
                    );
                }
                None => {}
            }
        }
    }
    Ok(())
}

/// Tests that name the code, and notice nothing at all, may be running another copy of it.
fn ensure_loaded(
    bench: &mut Bench,
    head: &Head,
    survivors: &[&mut Mutant],
    likely: &likely::Tests,
) -> Result<()> {
    let is_named = survivors
        .iter()
        .any(|mutant| likely.names(mutant.source, &mutant.fault));
    ensure!(
        !is_named || bench.loads(head, survivors.iter().map(|mutant| mutant.source.path))?,
        "its tests do not load the changed source from a scratch copy, but an installed or built version"
    );
    Ok(())
}

fn is_covered(mutant: &Mutant, others: &[&mut Mutant]) -> bool {
    others.iter().any(|other| {
        let (own, theirs) = (&mutant.fault.span, &other.fault);
        other.source.path == mutant.source.path
            && (theirs.covers.contains(&own.start) || faults::overlap(own, &theirs.span))
    })
}

fn overlay<'m>(mutants: impl IntoIterator<Item = &'m Mutant<'m>>) -> Overlay {
    let mut by_path: BTreeMap<&str, Vec<&Mutant>> = BTreeMap::new();
    for mutant in mutants {
        by_path.entry(mutant.source.path).or_default().push(mutant);
    }
    let broken = by_path.into_iter().map(|(path, mutants)| {
        let text = Fault::apply(
            mutants.iter().map(|mutant| &mutant.fault),
            &mutants[0].source.after.text,
        );
        let text = faults::without_type_checks(path, text);
        (path.to_owned(), Some(text.into_bytes()))
    });
    broken.collect()
}

pub fn conclude(mutants: Vec<Mutant>, proof: &mut Proof) {
    let mut refused = 0;
    for mutant in mutants {
        match mutant.state {
            State::Caught => proof.counts.caught += 1,
            State::Open if mutant.checks_left == 0 => proof.survivors.push(survivor(&mutant)),
            State::Open => proof.counts.not_tried += 1,
            State::Refused => refused += 1,
            State::Void => {}
        }
    }
    proof.counts.mutants = proof.counts.caught + proof.survivors.len();
    if refused > proof.counts.mutants {
        proof.remarks.push(format!(
            "No test saw {} that a compiler or a linter refused.",
            text::count(refused, "fault")
        ));
    }
}

fn survivor(Mutant { source, fault, .. }: &Mutant) -> Survivor {
    let code = &*source.after.text;
    let last = fault.span.start + code[fault.span.clone()].trim_end().len();
    let (start, end) = (
        text::line_span(code, fault.span.start).start,
        text::line_span(code, last).end,
    );
    let rest = code.get(fault.span.end..end).unwrap_or_default();
    Survivor {
        path: source.path.to_owned(),
        line: fault.line,
        description: fault.description.clone(),
        original: code[start..end].to_owned(),
        broken: [&code[start..fault.span.start], &fault.replacement, rest].concat(),
    }
}
