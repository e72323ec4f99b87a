//! A fault in the changed lines, and what has become of it.

use std::collections::BTreeMap;

use super::bench::Overlay;
use super::change::{Change, Source, Version, difference};
use super::intent::Intent;
use super::{Head, Proof, Survivor, hazard_search};
use crate::base::text;
use crate::source::behaviour::Difference;
use crate::source::faults::detours::{self, Placed};
use crate::source::faults::{self, Edit, Fault, Operation};
use crate::source::suite::Suite;

pub struct Mutant<'a> {
    /// Its place among the change's faults.
    pub number: usize,
    pub source: &'a Source<'a>,
    pub fault: Fault,
    pub state: State,
    /// By their places among the proving checks, those that have yet to pass with it before it has survived.
    pub checks_left: Vec<usize>,
    /// Likewise, those whose likeliest tests have passed with it.
    pub screened_by: Vec<usize>,
    /// Likewise, those that were not seen to leave its code out of their build.
    pub built_by: Vec<usize>,
    /// It needs a build and a start of its own.
    pub is_slow: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    Caught,
    /// The command stopped before any test ran, usually in a compiler.
    Refused,
    /// It lies inside a survivor.
    Void,
}

impl Mutant<'_> {
    /// Whether it takes back all that the change does to its file.
    pub fn is_base(&self) -> bool {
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
    let checks_of = |source: &Source| -> Vec<usize> {
        (0..runs.len())
            .filter(|&check| source.is_tested_by(runs[check]))
            .collect()
    };
    let sources: Vec<&Source> = change
        .sources
        .iter()
        .filter(|source| !checks_of(source).is_empty() && source.needs_tests)
        .collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let hazards = hazard_search::search(change, proof);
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
                let mutant = |(fault, number)| Mutant {
                    number,
                    source,
                    fault,
                    state: State::Open,
                    checks_left: checks_of(source),
                    screened_by: Vec::new(),
                    built_by: checks_of(source),
                    is_slow: false,
                };
                mutants.extend(found.safe.into_iter().zip(mutants.len()..).map(mutant));
            }
            Err(error) => proof
                .remarks
                .push(format!("No fault was tried in `{}`: {error}.", source.path)),
        }
    }
    mutants
}

fn by_path<'m, T>(
    items: impl IntoIterator<Item = (&'m Mutant<'m>, T)>,
) -> impl Iterator<Item = (&'m Source<'m>, Vec<T>)> {
    let mut by_path: BTreeMap<&str, (&Source, Vec<T>)> = BTreeMap::new();
    for (Mutant { source, .. }, item) in items {
        let (_, own) = by_path.entry(source.path).or_insert((source, Vec::new()));
        own.push(item);
    }
    by_path.into_values()
}

/// The sources with a detour for each fault that can have one, and where those are.
pub fn with_detours<'m>(
    mutants: impl IntoIterator<Item = &'m Mutant<'m>>,
    flags: &str,
) -> (Overlay, Vec<(String, Placed)>) {
    let (mut sources, mut placed) = (Overlay::new(), Vec::new());
    let numbered = mutants.into_iter().map(|it| (it, (it.number, &it.fault)));
    for (Source { path, after, .. }, faults) in by_path(numbered) {
        let switched = detours::with_detours(path, &after.text, &faults, flags);
        let text = faults::without_type_checks(path, switched.text);
        sources.insert(path.to_string(), Some(text.into_bytes()));
        placed.extend(
            switched
                .placed
                .into_iter()
                .map(|place| (path.to_string(), place)),
        );
    }
    (sources, placed)
}

/// The sources of the mutants, each with the edit that comes with it.
pub fn overlay<'m>(edits: impl IntoIterator<Item = (&'m Mutant<'m>, &'m Fault)>) -> Overlay {
    let broken = by_path(edits).map(|(source, edits)| {
        let text = Fault::apply(edits, &source.after.text);
        let text = faults::without_type_checks(source.path, text);
        (source.path.to_owned(), Some(text.into_bytes()))
    });
    broken.collect()
}

pub fn conclude(mutants: Vec<Mutant>, proof: &mut Proof) {
    let (mut refused, mut unbuilt) = (0, 0);
    for mutant in mutants {
        match mutant.state {
            State::Caught => proof.counts.caught += 1,
            State::Open if mutant.built_by.is_empty() => unbuilt += 1,
            State::Open if mutant.checks_left.is_empty() => proof.survivors.push(survivor(&mutant)),
            State::Open => proof.counts.not_tried += 1,
            State::Refused => refused += 1,
            State::Void => {}
        }
    }
    proof.counts.mutants = proof.counts.caught + proof.survivors.len();
    proof.counts.not_tried += unbuilt;
    if unbuilt > 0 {
        proof.remarks.push(format!(
            "No check compiles the code of {}, as when a feature is off.",
            text::count(unbuilt, "fault")
        ));
    }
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
