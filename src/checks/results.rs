//! What a run says about each test, and how to ask for some tests only.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::paths;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Results {
    /// The tests that the runner's report names. A test that is not here did not run.
    Tests(Vec<TestResult>),
    /// The runner is known, but the command failed before it reported on any test.
    BuildFailed,
    /// The runner is unknown or left no report, so only the exit code can be relied on.
    ExitCodeOnly,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestResult {
    /// With its groups and parameters, such as `Cart::test_total[empty]`.
    pub name: String,
    /// As its source spells it: the function's name, or the innermost title.
    pub title: String,
    /// The package, class or binary that holds it, where the runner names one.
    pub suite: String,
    /// From the repository's root.
    pub file: Option<String>,
    /// What makes the runner build no more than holds the test: an option of cargo's, or a Go package.
    pub target: Option<String>,
    pub status: TestStatus,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestStatus {
    Passed,
    #[default]
    Skipped,
    /// An assertion failed. Where a runner cannot tell, any failure.
    Failed,
    /// The test raised an error of another sort, as when it calls a function that is not there.
    Crashed,
    /// A whole file or package did not load or compile. The result is named for it.
    NotLoaded,
}

/// The tests to run. Runners filter coarsely, so others may run too, and a filter that matches
/// nothing is no error: look for each test in the results, with [`TestResult::is`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Choice {
    /// Empty for all of them.
    pub tests: Vec<TestFilter>,
    /// Stop at the first failure, where the runner can.
    pub fail_fast: bool,
    /// The run is in a scratch copy and nobody reads its output, so it goes without tracebacks, and
    /// without the steps of the command that only lint or check types, where they can be reached.
    pub is_for_proof: bool,
    pub trials: Option<Trials>,
}

/// Faults for a runner's hook to try one after another, by repeating tests within one run.
#[derive(Clone, Debug, Serialize)]
pub struct Trials {
    /// The file to which the hook adds its verdicts, one JSON object a line.
    pub log: PathBuf,
    /// No trial starts later than this after the runner did.
    pub seconds: f64,
    pub tests: Vec<TrialTest>,
    pub faults: Vec<TrialFault>,
    /// By path from the repository's root, the texts that the faults edit.
    pub sources: BTreeMap<String, String>,
}

/// All results of one test in the source, which may run over a table.
#[derive(Clone, Debug, Serialize)]
pub struct TrialTest {
    pub file: String,
    pub title: String,
    /// What they took together on sound code.
    pub seconds: f64,
    /// The change adds or edits it.
    pub is_new: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrialFault {
    pub number: usize,
    /// Indices into [`Trials::tests`], likeliest first.
    pub tests: Vec<usize>,
    pub file: String,
    /// In bytes.
    pub span: Range<usize>,
    pub replacement: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestFilter {
    /// From the repository's root. Without it, any file.
    pub file: Option<String>,
    /// As [`TestResult::title`]. Without it, every test of the file.
    pub title: Option<String>,
    /// As [`TestResult::target`].
    pub target: Option<String>,
}

impl Results {
    pub fn tests(&self) -> &[TestResult] {
        match self {
            Self::Tests(tests) => tests,
            Self::BuildFailed | Self::ExitCodeOnly => &[],
        }
    }

    pub fn passed(&self) -> impl Iterator<Item = &TestResult> {
        let tests = self.tests().iter();
        tests.filter(|test| test.status == TestStatus::Passed)
    }

    /// With the files that did not load.
    pub fn failed(&self) -> impl Iterator<Item = &TestResult> {
        self.tests().iter().filter(|test| test.status.is_failure())
    }

    /// Whether a test failed, and did not pass on another try.
    pub fn has_lasting_failure(&self) -> bool {
        let mut failed: HashSet<String> = self.failed().map(TestResult::id).collect();
        for test in self.passed() {
            failed.remove(&test.id());
        }
        !failed.is_empty()
    }
}

impl TestStatus {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}

impl TestResult {
    /// Tells this test from the others of its run, and is the same in another run or copy.
    pub fn id(&self) -> String {
        let file = self.file.as_deref().unwrap_or_default();
        format!("{file} {} {}", self.suite, self.name)
    }

    /// Whether this is a test that `filter` asks for. A file that did not load stands for all of its tests.
    pub fn is(&self, filter: &TestFilter) -> bool {
        let has_file = match (&self.file, &filter.file) {
            (Some(reported), Some(wanted)) => is_same_source(reported, wanted),
            _ => true,
        };
        let has_title = filter
            .title
            .as_ref()
            .is_none_or(|title| *title == self.title);
        has_file && (has_title || self.status == TestStatus::NotLoaded)
    }

    /// A filter that runs this test again.
    pub fn filter(&self) -> TestFilter {
        TestFilter {
            file: self.file.clone(),
            title: (self.status != TestStatus::NotLoaded).then(|| self.title.clone()),
            target: self.target.clone(),
        }
    }
}

/// A runner may see what was compiled from a file, such as `dist/a.test.js` for `src/a.test.ts`.
fn is_same_source(reported: &str, wanted: &str) -> bool {
    reported == wanted
        || paths::extension(reported) != paths::extension(wanted) && stem(reported) == stem(wanted)
}

/// A file's name without its last extension.
pub(super) fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl TestFilter {
    /// Every test of the file.
    pub fn of_file(file: Option<String>) -> Self {
        Self {
            file,
            ..Self::default()
        }
    }
}

impl Choice {
    /// The chosen titles, unless a whole file is among the chosen.
    pub(super) fn titles(&self) -> Option<Vec<&str>> {
        self.all(|test| test.title.as_deref())
    }

    /// The chosen files, unless a test's file is unknown.
    pub(super) fn files(&self) -> Option<Vec<&str>> {
        self.all(|test| test.file.as_deref())
    }

    /// The chosen targets, unless a test has none.
    pub(super) fn targets(&self) -> Option<Vec<&str>> {
        self.all(|test| test.target.as_deref())
    }

    fn all(&self, part: fn(&TestFilter) -> Option<&str>) -> Option<Vec<&str>> {
        let mut parts: Vec<&str> = self.tests.iter().map(part).collect::<Option<_>>()?;
        parts.sort_unstable();
        parts.dedup();
        (!parts.is_empty()).then_some(parts)
    }
}
