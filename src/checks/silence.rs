//! Tests that a green run did not run: none at all, or some that ran before the change and are still there.

use std::collections::HashSet;

use super::base_tests::{has_tests, steering};
use super::{CheckRun, Job, Results, TestResult, TestStatus};
use crate::base::{paths, text};
use crate::git::ChangeSet;
use crate::source::{self, Role, suite};

#[derive(Debug)]
pub enum Silence {
    /// With whether the project has any.
    NoTestRan { has_tests: bool },
    /// They passed on the base.
    Vanished(Vec<TestResult>),
}

pub fn no_test_ran(run: &CheckRun, change: &ChangeSet) -> Option<Silence> {
    let Results::Tests(tests) = &run.results else {
        return None;
    };
    let is_idle = tests.iter().all(|test| test.status == TestStatus::Skipped);
    (is_idle && !may_run_nothing(&run.job)).then(|| Silence::NoTestRan {
        has_tests: !tests.is_empty() || has_tests(&run.job, change),
    })
}

/// Some commands only list or compile tests, or pick them by what changed.
fn may_run_nothing(job: &Job) -> bool {
    const OPTIONS: [&str; 16] = [
        "--collect-only",
        "--co",
        "--list",
        "-list",
        "--listTests",
        "--list-tests",
        "--dry-run",
        "--onlyChanged",
        "--changed",
        "--changedSince",
        "--findRelatedTests",
        "related",
        "--passWithNoTests",
        "--testmon",
        "-bench",
        "^$",
    ];
    let mut words = job.command.split([' ', '=', '\'', '"']);
    words.any(|word| OPTIONS.contains(&word))
}

/// Whether there is a sign of lost tests that is worth a run on the base.
pub fn is_suspect(run: &CheckRun, change: &ChangeSet) -> bool {
    let Results::Tests(tests) = &run.results else {
        return false;
    };
    steering::is_edited(&run.job, change) || lacks_a_file(&run.job, tests, change)
}

/// Whether the run has nothing from a test file next to the change, or from most test files.
///
/// Most projects have some files that a check never runs, so one of those alone means little.
fn lacks_a_file(job: &Job, tests: &[TestResult], change: &ChangeSet) -> bool {
    // node:test reports a file that ended before its first test as one test, named for the file.
    let ran = tests.iter().filter(|test| {
        test.status != TestStatus::Skipped
            && test
                .file
                .as_ref()
                .is_none_or(|file| !test.title.ends_with(file))
    });
    let (mut files, mut titles) = (HashSet::new(), HashSet::new());
    for test in ran {
        match &test.file {
            Some(file) => files.insert(source::stem(file)),
            None => titles.insert(test.title.as_str()),
        };
    }
    let sources: Vec<&str> = change
        .files
        .iter()
        .map(|file| file.path.as_str())
        .filter(|path| Role::of(path) == Role::Source)
        .collect();
    let stems: HashSet<&str> = sources.iter().map(|path| source::stem(path)).collect();
    let folders: HashSet<&str> = sources.iter().map(|path| paths::parent(path)).collect();
    let extensions: HashSet<&str> = sources.iter().map(|path| paths::extension(path)).collect();

    let unnamed = change.head_files().iter().filter(|file| {
        extensions.contains(paths::extension(&file.path))
            && job.holds(&file.path)
            && change.file(&file.path).is_none()
            && !files.contains(source::stem(&file.path))
    });
    let (near, far): (Vec<_>, Vec<_>) = unnamed
        .filter(|file| Role::of(&file.path) == Role::Test)
        .partition(|file| {
            stems.contains(source::tested_name(&file.path))
                || folders.contains(paths::parent(&file.path))
        });
    let mut is_lacking = titles.is_empty() && !far.is_empty() && far.len() >= files.len();
    // Where the runner names no files, a file ran if it holds the title of a test that did.
    change.read_each(&near, |file, text| {
        // A file such as Go's `export_test.go` has none.
        let has_tests = titles.is_empty() || suite::has_signs_of_tests(&file.path, text);
        is_lacking |= has_tests && !text::identifiers(text).any(|word| titles.contains(word))
    });
    is_lacking
}

/// The tests that passed `before` and did not run `now`, although the change leaves them as they were.
///
/// One that the change deletes or marks as skipped is there for all to see, and `test-weakened` reports it.
pub fn vanished(before: &Results, now: &Results, change: &ChangeSet) -> Option<Silence> {
    let ran: HashSet<_> = now
        .passed()
        .chain(now.failed())
        .map(|test| (test.file.as_deref(), test.title.as_str()))
        .collect();
    let mut lost: Vec<&TestResult> = before
        .passed()
        .filter(|test| !ran.contains(&(test.file.as_deref(), test.title.as_str())))
        .collect();
    if lost.is_empty() {
        return None;
    }
    let edited: Vec<_> = change
        .files
        .iter()
        .filter(|file| source::is_code(&file.path))
        .filter_map(|file| change.before(file))
        .collect();
    let edited_words: HashSet<&str> = edited
        .iter()
        .flat_map(|text| text::identifiers(text))
        .collect();
    lost.retain(|test| match &test.file {
        // A title that is not in the file is made from data, and may change with it.
        Some(file) => {
            change.file(file).is_none()
                && change
                    .head_text(file)
                    .is_some_and(|text| text.contains(&test.title))
        }
        None => {
            text::identifiers(&test.title).count() == 1
                && !edited_words.contains(test.title.as_str())
        }
    });
    (!lost.is_empty()).then(|| Silence::Vanished(lost.into_iter().cloned().collect()))
}
