//! Guesses which tests will notice a fault, so that most faults cost a small part of a run.

use std::collections::{BTreeSet, HashMap};

use super::Head;
use super::change::{Change, Source};
use super::naming::Naming;
use crate::checks::TestResult;
use crate::source::faults::Fault;
use crate::source::suite::Suite;
use crate::source::{self, Role};

/// Of the tests that were there before the change.
const MAX_OLD_TESTS: usize = 20;
const MAX_FILES: usize = 5;

struct Candidate {
    names: BTreeSet<String>,
    results: Vec<TestResult>,
}

pub struct Tests {
    /// The change's own.
    changed: Vec<TestResult>,
    /// By source, the tests inside it and in the files that are named for it.
    related: HashMap<String, Vec<Candidate>>,
    /// By source, the tests that have caught one of its faults.
    catchers: HashMap<String, Vec<TestResult>>,
}

impl Tests {
    pub fn new<'a>(
        change: &Change,
        head: &Head,
        sources: impl Iterator<Item = &'a Source<'a>>,
    ) -> Self {
        let passed = head.results.passed();
        let changed = passed.filter(|result| change.tests.iter().any(|test| test.is(result)));
        let mut related = HashMap::new();
        for source in sources {
            related
                .entry(source.path.to_owned())
                .or_insert_with(|| candidates(source.path, change, head));
        }
        Self {
            changed: changed.cloned().collect(),
            related,
            catchers: HashMap::new(),
        }
    }

    pub fn of(&self, source: &Source, fault: &Fault) -> Vec<TestResult> {
        let catchers = self.catchers.get(source.path).into_iter().flatten();
        let naming = self.naming(source, fault).take(MAX_OLD_TESTS);
        let old = naming.flat_map(|candidate| &candidate.results);
        catchers.chain(&self.changed).chain(old).cloned().collect()
    }

    /// Whether some test that ran names the function with the fault.
    pub fn names(&self, source: &Source, fault: &Fault) -> bool {
        self.naming(source, fault).next().is_some()
    }

    pub fn learn(&mut self, source: &Source, catcher: TestResult) {
        self.catchers
            .entry(source.path.to_owned())
            .or_default()
            .push(catcher);
    }

    /// Those that name the innermost function come first, then those that name its class.
    fn naming(&self, source: &Source, fault: &Fault) -> impl Iterator<Item = &Candidate> {
        let candidates = self.related.get(source.path).map_or(&[][..], Vec::as_slice);
        let scopes = fault.scopes.iter().rev();
        scopes.flat_map(move |scope| {
            candidates
                .iter()
                .filter(move |candidate| candidate.names.contains(scope))
        })
    }
}

fn candidates(path: &str, change: &Change, head: &Head) -> Vec<Candidate> {
    let name = source::stem(path).trim_start_matches('_');
    let all = change
        .files
        .head_files()
        .iter()
        .map(|file| file.path.as_str());
    let named = all.filter(|test| {
        source::tested_name(test) == name && Role::of(test) == Role::Test && head.covers(test)
    });
    let changed: BTreeSet<&str> = change.tests.iter().map(|test| test.file.as_str()).collect();
    let files: BTreeSet<&str> = named
        .take(MAX_FILES)
        .chain(changed.into_iter().take(MAX_FILES))
        .chain([path])
        .collect();

    let mut candidates = Vec::new();
    for file in files {
        let suite = change
            .files
            .head_text(file)
            .and_then(|text| Suite::read(file, &text).ok());
        for mut test in suite.unwrap_or_default().tests {
            let naming = Naming::of(file, &test);
            let own = head.results.passed().filter(|result| naming.fits(result));
            let results: Vec<TestResult> = own.cloned().collect();
            test.names.append(&mut test.calls);
            candidates.extend((!results.is_empty()).then_some(Candidate {
                names: test.names,
                results,
            }));
        }
    }
    candidates
}
