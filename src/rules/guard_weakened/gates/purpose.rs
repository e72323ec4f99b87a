//! What a gate checks.

use crate::base::text::has_part;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Test,
    Lint,
    /// It only tidies files.
    Format,
    Types,
    Security,
    /// A threshold that is checked after the tests have run.
    Coverage,
    /// A hook manager, which may run any check but the tests.
    Hooks,
    Banister,
    /// A task such as `check` or `ci`, which may do any of the above.
    General,
    Unknown,
}

/// A name with one of these is for work around a check, such as `test:watch` or `lint-fix`.
#[rustfmt::skip]
const CHORE_WORDS: &[&str] = &[
    "watch", "fix", "update", "install", "setup", "upload", "report", "reporter", "results",
    "clean", "prepare", "debug", "generate", "gen", "publish", "deps", "dev", "ui", "serve",
    "server", "build", "summary",
];
#[rustfmt::skip]
const FORMAT_WORDS: &[&str] = &[
    "format", "fmt", "formatter", "pretty", "pyupgrade", "whitespace", "fixer", "ending", "lock",
    "compile", "spell", "spelling",
];

impl Purpose {
    /// What a task, a script or an action of this name checks, as far as the name says so in plain words.
    pub fn of_name(name: &str) -> Option<Self> {
        let has = |words: &[&str]| has_part(name, words);
        if is_chore(name) {
            None
        } else if has(&["banister"]) {
            Some(Self::Banister)
        } else if has(&["typecheck", "typing"])
            || has(&["type", "types"]) && has(&["check", "test"])
        {
            Some(Self::Types)
        } else if has(&["test", "tests", "testenv", "e2e", "spec", "coverage"]) {
            Some(Self::Test)
        } else if has(FORMAT_WORDS) && has(&["check", "lint"]) {
            Some(Self::Format)
        } else if has(&["lint", "linter", "clippy"]) {
            Some(Self::Lint)
        } else {
            has(&["check", "checks", "verify", "validate", "ci"]).then_some(Self::General)
        }
    }

    /// What a ready-made hook checks when its name is not that of a known program.
    pub(super) fn of_hook(name: &str) -> Self {
        match Self::of_name(name) {
            _ if name.starts_with("detect-") => Self::Security,
            Some(purpose) if purpose != Self::General => purpose,
            _ if has_part(name, FORMAT_WORDS) => Self::Format,
            _ if name == "check" => Self::General,
            _ => Self::Lint,
        }
    }

    pub(super) fn can_replace(self, old: Self) -> bool {
        match (old, self) {
            (Self::Banister, new) => new == Self::Banister,
            (_, Self::Unknown) => false,
            (Self::General, _) | (_, Self::General | Self::Banister) => true,
            (Self::Test | Self::Coverage, Self::Hooks) => false,
            (_, Self::Hooks) | (Self::Hooks | Self::Format, Self::Lint) => true,
            (old, new) => old == new,
        }
    }
}

pub(super) fn is_chore(name: &str) -> bool {
    has_part(name, CHORE_WORDS)
}
