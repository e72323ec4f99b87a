//! Guesses which tests will notice a fault, so that most faults cost a small part of a run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Head;
use super::change::{Change, Source};
use super::mutant::Mutant;
use super::naming::Naming;
use crate::base::text;
use crate::checks::TestResult;
use crate::source::faults::Fault;
use crate::source::suite::Suite;
use crate::source::{self, Role};

/// Of the tests that were there before the change.
const MAX_OLD_TESTS: usize = 20;
const MAX_FILES: usize = 5;
/// Tests that take less in all are never worth sparing.
pub const QUICK_SECONDS: f64 = 0.25;
/// An old test that takes more of the whole check is left to the run that confirms the survivors.
const SLOW_SHARE: f64 = 0.25;

struct Candidate {
    names: BTreeSet<String>,
    results: Vec<TestResult>,
    seconds: f64,
}

pub struct Tests {
    /// The change's own.
    changed: Vec<TestResult>,
    /// By source, the tests inside it and in the files that are named for it, or mention it.
    related: HashMap<String, Vec<Candidate>>,
    /// By source, the tests that have caught one of its faults.
    catchers: HashMap<String, Vec<TestResult>>,
    slow_seconds: f64,
}

impl Tests {
    pub fn new<'a>(
        change: &Change,
        head: &Head,
        mutants: impl Iterator<Item = &'a Mutant<'a>>,
    ) -> Self {
        let passed = head.results.passed();
        let changed = passed.filter(|result| change.tests.iter().any(|test| test.is(result)));
        let changed: Vec<TestResult> = changed.cloned().collect();
        let mut functions: BTreeMap<&str, HashSet<&str>> = BTreeMap::new();
        for Mutant { source, fault, .. } in mutants {
            let scopes = fault.scopes.iter().map(String::as_str);
            functions.entry(source.path).or_default().extend(scopes);
        }
        // Each further file makes a run slower, so they are looked for only when the change brings no test.
        let mut mentioning = if changed.is_empty() {
            files_that_mention(&functions, change, head)
        } else {
            HashMap::new()
        };
        let related = functions.keys().map(|&path| {
            let mentioning = mentioning.remove(path).unwrap_or_default();
            (path.to_owned(), candidates(path, &mentioning, change, head))
        });
        Self {
            changed,
            related: related.collect(),
            catchers: HashMap::new(),
            slow_seconds: QUICK_SECONDS.max(head.duration.as_secs_f64() * SLOW_SHARE),
        }
    }

    pub fn of(&self, source: &Source, fault: &Fault) -> Vec<TestResult> {
        let catchers = self.catchers.get(source.path).into_iter().flatten();
        let naming = self.naming(source, fault);
        let quick = naming.filter(|candidate| candidate.seconds < self.slow_seconds);
        let old = quick.take(MAX_OLD_TESTS).flat_map(|it| &it.results);
        catchers.chain(&self.changed).chain(old).cloned().collect()
    }

    /// The quickest tests near the source, whatever they name.
    pub fn near(&self, source: &Source) -> Vec<TestResult> {
        let mut near: Vec<&Candidate> = self
            .related
            .get(source.path)
            .into_iter()
            .flatten()
            .collect();
        near.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut seconds = 0.0;
        let quickest = near.into_iter().take_while(|candidate| {
            seconds += candidate.seconds;
            seconds < self.slow_seconds
        });
        quickest.flat_map(|it| it.results.clone()).collect()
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

/// By source, a few test files that name one of its broken functions, or else anything that it declares.
fn files_that_mention<'p>(
    functions: &BTreeMap<&'p str, HashSet<&str>>,
    change: &Change,
    head: &Head,
) -> HashMap<&'p str, Vec<String>> {
    let all = change.files.head_files().iter();
    let tests: Vec<_> = all
        .filter(|file| {
            !functions.is_empty() && Role::of(&file.path) == Role::Test && head.covers(&file.path)
        })
        .collect();
    let (mut by_function, mut by_source) = (HashMap::new(), HashMap::new());
    change.files.read_each(&tests, |file, text| {
        let words: HashSet<&str> = text::identifiers(text).collect();
        for source in &change.sources {
            let found = match functions.get_key_value(source.path) {
                Some((path, names)) if !names.is_disjoint(&words) => by_function.entry(*path),
                Some((path, _)) if source.declared.iter().any(|it| words.contains(&**it)) => {
                    by_source.entry(*path)
                }
                _ => continue,
            };
            let files: &mut Vec<String> = found.or_default();
            files.extend((files.len() < MAX_FILES).then(|| file.path.clone()));
        }
    });
    by_source.extend(by_function);
    by_source
}

fn candidates(path: &str, mentioning: &[String], change: &Change, head: &Head) -> Vec<Candidate> {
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
        .chain(mentioning.iter().map(String::as_str))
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
                seconds: results.iter().map(|result| result.seconds).sum(),
                results,
            }));
        }
    }
    candidates
}
