//! Where gates stand, and what keeps them from counting in full.

use std::collections::BTreeMap;

use super::purpose::Purpose;
use crate::base::text::has_part;
use crate::rules::edit::code;

/// Leaving out paths with these words leaves the project's own code checked.
#[rustfmt::skip]
const NOT_CODE_WORDS: &[&str] = &[
    "modules", "dist", "build", "out", "target", "coverage", "vendor", "vendored", "venv",
    "generated", "gen", "fixture", "fixtures", "testdata", "snapshots", "snap", "docs", "doc",
    "example", "examples", "cache", "git", "tmp", "temp", "migrations", "next", "tox", "lock",
    "md", "rst", "txt", "svg", "json", "changelog",
];
const TEST_WORDS: &[&str] = &["test", "tests", "spec", "stories"];
/// Variables whose value is added to a test runner's options.
const OPTION_VARIABLES: &[&str] = &[
    "PYTEST_ADDOPTS",
    "GOFLAGS",
    "MAVEN_ARGS",
    "MAVEN_OPTS",
    "SPEC_OPTS",
];
#[rustfmt::skip]
const SELECTING_OPTIONS: &[&str] = &[
    "-k", "-m", "--deselect", "--ignore", "--co", "-run", "-skip", "-short", "-DskipTests",
    "-Dmaven.test.skip", "--tag",
];

#[derive(Clone, Default)]
pub struct Site {
    pub path: String,
    /// The job, task or hook, in words.
    pub place: String,
    pub folder: String,
    pub(super) limits: BTreeMap<Cause, Limit>,
}

/// Limits with the same cause are equally weak, however they are spelt. The gravest come first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    NeverRuns,
    FailureIgnored,
    Condition,
    NoPullRequests,
    NoPushes,
    /// Some tests, files or rules are picked or left out by this text.
    Filter(String),
    /// Any other option or variable.
    Setting(String),
}

#[derive(Clone)]
pub struct Limit {
    /// The end of a sentence about the gate.
    pub effect: String,
    /// Text on the line that causes it.
    pub needle: String,
}

impl Site {
    pub fn new(path: &str, place: String) -> Self {
        Self {
            path: path.to_owned(),
            place,
            ..Self::default()
        }
    }

    pub fn limit(&mut self, cause: Cause, effect: impl Into<String>, needle: &str) {
        let limit = Limit {
            effect: effect.into(),
            needle: needle.to_owned(),
        };
        self.limits.insert(cause, limit);
    }

    pub(super) fn has(&self, cause: &Cause) -> bool {
        self.limits.contains_key(cause)
    }

    pub(super) fn ignore_failure(&mut self, reason: &str, needle: &str) {
        self.limit(
            Cause::FailureIgnored,
            format!("can no longer fail: {reason}"),
            needle,
        );
    }

    pub(super) fn run_with(&mut self, cause: Cause, setting: &str) {
        let name = setting.split([' ', '=', ':']).next().unwrap_or_default();
        self.limit(cause, format!("now runs with {}", code(setting)), name);
    }

    /// Takes in a `setting` that leaves paths out, unless a check of this purpose has no business there.
    pub fn exclude(&mut self, pattern: &str, purpose: Purpose, setting: &str) {
        let names_tests = has_part(pattern, TEST_WORDS);
        let is_spare = match purpose {
            Purpose::Test | Purpose::Unknown if names_tests => {
                has_part(pattern, &["fixtures", "testdata"])
            }
            _ => names_tests || has_part(pattern, NOT_CODE_WORDS),
        };
        if !is_spare {
            self.run_with(Cause::Filter(pattern.to_owned()), setting);
        }
    }

    /// Takes in the variables that switch a tool's checks off.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        let is_selecting = OPTION_VARIABLES.contains(&name)
            && value
                .split([' ', '='])
                .any(|word| SELECTING_OPTIONS.contains(&word));
        if name.starts_with("BANISTER_") || name == "SKIP" || is_selecting {
            let setting = format!("{name}={value}");
            self.run_with(Cause::Setting(setting.clone()), &setting);
        }
    }
}
