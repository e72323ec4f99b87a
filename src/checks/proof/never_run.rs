//! New tests that no check ran, though the checks run their like.

use super::Head;
use super::change::{Change, ChangedTest};
use super::naming::Naming;
use crate::base::paths;
use crate::checks::{Results, TestStatus};
use crate::source::suite::Suite;
use crate::source::{self, Role};

/// Tests with one of these words in their path usually have a command of their own.
const SEPARATE_SUITES: &[&str] = &[
    "e2e",
    "integration",
    "acceptance",
    "cypress",
    "cy",
    "playwright",
    "browser",
    "smoke",
    "bench",
    "fuzz",
    "d",
    "types",
    "typing",
];
/// How many of the nearest test files are asked whether they ran.
const NEIGHBOURS: usize = 3;

pub fn find(change: &Change, heads: &[Head]) -> Vec<ChangedTest> {
    let is_unrun = |test: &&ChangedTest| {
        let mut covering = heads.iter().filter(|head| head.covers(&test.file));
        // A check that gives only an exit code may have run it.
        covering.all(|head| {
            let mut results = head.results.tests().iter();
            head.results != Results::ExitCodeOnly
                && !results.any(|result| result.status != TestStatus::Skipped && test.is(result))
        })
    };
    let new = change
        .tests
        .iter()
        .filter(|test| test.is_new && !test.is_conditional && !test.has_computed_name);
    new.filter(is_unrun)
        .filter(|test| should_have_run(test, change, heads))
        .cloned()
        .collect()
}

fn should_have_run(test: &ChangedTest, change: &Change, heads: &[Head]) -> bool {
    let is_reported = heads
        .iter()
        .any(|head| head.results.tests().iter().any(|result| test.is(result)));
    if is_reported {
        // Skipped by the runner, for a reason that only a run shows, such as a missing service.
        return test.is_switched_off;
    }
    let has_run = |file: &str| has_run(file, change, heads);
    let is_new_file = change
        .files
        .file(&test.file)
        .is_some_and(|file| file.before.is_empty());
    if !is_new_file {
        return has_run(&test.file);
    }
    let mut words = test.file.split(['/', '.', '_', '-']);
    !words.any(|word| SEPARATE_SUITES.contains(&word))
        && neighbours(&test.file, change).into_iter().all(has_run)
}

/// Whether most of the file's tests ran. Where few do, the command selects some on purpose.
fn has_run(file: &str, change: &Change, heads: &[Head]) -> bool {
    let suite = change
        .files
        .head_text(file)
        .and_then(|text| Suite::read(file, &text).ok())
        .unwrap_or_default();
    let is_old = |title: &str| {
        !change
            .tests
            .iter()
            .any(|test| test.is_new && test.file == file && test.title == title)
    };
    let old: Vec<_> = suite
        .tests
        .iter()
        .filter(|test| is_old(&test.name) && test.markers.is_empty())
        .collect();
    let results = || heads.iter().flat_map(|head| head.results.tests());
    let ran = old.iter().filter(|test| {
        let naming = Naming::of(file, test);
        results().any(|result| naming.fits(result))
    });
    heads.iter().any(|head| head.covers(file)) && ran.count() * 2 >= old.len()
}

/// The older test files in the closest folder that has any, or the file itself.
fn neighbours<'a>(file: &'a str, change: &'a Change) -> Vec<&'a str> {
    let is_old_test = |path: &&str| {
        let is_added = change
            .files
            .file(path)
            .is_some_and(|entry| entry.before.is_empty());
        source::can_test_each_other(path, file) && Role::of(path) == Role::Test && !is_added
    };
    let tests: Vec<&str> = change
        .files
        .head_files()
        .iter()
        .map(|file| file.path.as_str())
        .filter(is_old_test)
        .collect();
    for folder in paths::folders_above(file) {
        let mut inside: Vec<&str> = tests
            .iter()
            .copied()
            .filter(|test| paths::folders_above(test).any(|above| above == folder))
            .collect();
        inside.sort_by_key(|test| test.matches('/').count());
        inside.truncate(NEIGHBOURS);
        if !inside.is_empty() {
            return inside;
        }
    }
    vec![file]
}
