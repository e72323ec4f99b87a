//! What a change's commit messages say that it does. Syntax alone cannot tell a speed-up from a fix.

use crate::git::Commit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// A refactoring, a speed-up, types, style, docs or tests.
    KeepsBehaviour,
    Unstated,
    /// A fix or a feature.
    AltersBehaviour,
}

const KEEPING_TYPES: &[&str] = &[
    "refactor", "perf", "style", "docs", "test", "tests", "types", "build", "ci",
];
const ALTERING_WORDS: &[&str] = &[
    "fix", "fixes", "fixed", "bug", "bugfix", "hotfix", "feat", "feature",
];
/// The starts of words, anywhere in a subject.
#[rustfmt::skip]
const KEEPING_STEMS: &[&str] = &[
    "refactor", "simplif", "cleanup", "tidy", "reformat", "restructur", "reorganis", "reorganiz", "deduplicat", "modernis", "moderniz",
    "optimis", "optimiz", "performance", "speed", "faster", "quadratic", "allocation", "typing", "mypy", "clippy", "lint", "flaky", "typo",
    "godoc", "docstring", "gofmt", "eslint", "staticcheck", "benchmark", "fuzz", "fastpath",
];
/// These say so only as a subject's first word.
const KEEPING_VERBS: &[&str] = &[
    "rename", "move", "extract", "inline", "clean", "split", "format", "document", "cache",
];
/// A body speaks of many things, so single words would not do.
#[rustfmt::skip]
const KEEPING_PHRASES: &[&str] = &[
    "no behavior change", "no behavioral change", "no change in behavior", "no change to behavior", "no functional change",
    "behavior is unchanged", "behavior is the same", "behavior-preserving", "not change behavior", "not change the behavior",
    "pure refactor", "x faster", "% faster", "times faster", "speedup", "speed-up", "speeds up", "improves performance",
];

impl Intent {
    /// One fix or feature decides it, or else most of the commits do. Uncommitted work states none.
    pub fn of(commits: &[Commit]) -> Self {
        let own = commits.iter().filter(|commit| commit.parents < 2);
        Self::of_messages(own.map(|commit| commit.message.as_str()))
    }

    fn of_messages<'a>(messages: impl Iterator<Item = &'a str>) -> Self {
        let intents: Vec<Self> = messages.map(Self::of_message).collect();
        let keeping = intents
            .iter()
            .filter(|intent| **intent == Self::KeepsBehaviour);
        if intents.contains(&Self::AltersBehaviour) {
            Self::AltersBehaviour
        } else if keeping.count() * 2 > intents.len() {
            Self::KeepsBehaviour
        } else {
            Self::Unstated
        }
    }

    /// The body counts only where the subject says nothing.
    fn of_message(message: &str) -> Self {
        let (subject, body) = message.split_once('\n').unwrap_or((message, ""));
        let says_it_keeps = || {
            let words: Vec<&str> = body.split_whitespace().collect();
            let body = words
                .join(" ")
                .to_lowercase()
                .replace("behaviour", "behavior");
            KEEPING_PHRASES.iter().any(|phrase| body.contains(phrase))
        };
        match Self::of_subject(subject) {
            Self::Unstated if says_it_keeps() => Self::KeepsBehaviour,
            stated => stated,
        }
    }

    fn of_subject(subject: &str) -> Self {
        let subject = subject.to_lowercase();
        let (prefix, description) = subject.split_once(": ").unwrap_or(("", &subject));
        let commit_type = prefix.split(['(', '!']).next().unwrap_or_default();
        let words: Vec<&str> = description
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let first = words.first().copied().unwrap_or_default();
        let has_altering_word = words.iter().any(|word| ALTERING_WORDS.contains(word));
        let has_keeping_stem = words
            .iter()
            .any(|word| KEEPING_STEMS.iter().any(|stem| word.starts_with(stem)))
            || words
                .windows(2)
                .any(|pair| matches!(pair, ["fast", "path" | "paths"] | ["o", "n" | "1"]));

        if ALTERING_WORDS.contains(&commit_type) {
            Self::AltersBehaviour
        } else if KEEPING_TYPES.contains(&commit_type)
            || KEEPING_VERBS.contains(&first) && !has_altering_word
            || has_keeping_stem
        {
            Self::KeepsBehaviour
        } else if has_altering_word {
            Self::AltersBehaviour
        } else {
            Self::Unstated
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Intent::{self, AltersBehaviour, KeepsBehaviour, Unstated};

    #[test]
    fn a_series_keeps_behaviour_if_most_of_it_says_so_and_nothing_denies_it() {
        let of = |subjects: &[&str]| Intent::of_messages(subjects.iter().copied());
        assert_eq!(
            of(&["Fix linting", "Tidy up", "Bump the actions"]),
            KeepsBehaviour
        );
        assert_eq!(
            of(&["Fix linting", "Tidy up", "Fix a crash"]),
            AltersBehaviour
        );
        assert_eq!(of(&["Fix linting", "Add a flag"]), Unstated);
    }

    #[test]
    fn a_body_speaks_for_a_subject_that_says_nothing() {
        let with_body =
            |subject| Intent::of_message(&format!("{subject}\n\nNo behaviour\nchange."));
        assert_eq!(with_body("Scan strings in bulk"), KeepsBehaviour);
        assert_eq!(with_body("Fix a crash"), AltersBehaviour);
        assert_eq!(Intent::of_message("Add a flag\n\nThen tidy up."), Unstated);
    }

    #[test]
    fn a_subject_states_an_intent_with_or_without_the_convention() {
        for (subject, intent) in [
            (
                "fix(parser)!: simplify nested groups correctly",
                AltersBehaviour,
            ),
            ("parser: fix a crash on empty input", AltersBehaviour),
            ("perf: fix the slow path", KeepsBehaviour),
            ("Speed up the lookup", KeepsBehaviour),
            ("Add a fast-path for short input", KeepsBehaviour),
            ("Render a table in O(n)", KeepsBehaviour),
            ("Fail fast on a bad path", Unstated),
            ("Move the cursor code to its own file", KeepsBehaviour),
            ("Document and fix the quoting", AltersBehaviour),
            ("Let the cursor move past the end", Unstated),
            ("chore: update the project", Unstated),
        ] {
            assert_eq!(Intent::of_subject(subject), intent, "{subject}");
        }
    }
}
