use std::collections::HashSet;

use super::subject::Subject;
use super::subject::inventory::{Inventory, Versions};
use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::checks::proof::{ChangedTest, Proof};
use crate::source::suite::{Assertion, Test};

pub static RULE: Rule = Rule {
    id: "vacuous-test",
    level: Level::Ask,
    finds: "new tests that cannot tell whether the change is there",
    example: "```diff
--- .banister.yml
 checks: [{run: python3 -m unittest, prove: true}]
--- shipping.py
 def is_free(cents):
-    return cents > 5000
+    return cents >= 5000
--- test_shipping.py
 import unittest
 from shipping import is_free
 class Shipping(unittest.TestCase):
     def test_small_order(self):
         self.assertFalse(is_free(1000))
+    def test_large_order(self):
+        self.assertTrue(is_free(7000))    # was true before, too
```",
    page: "\
A test that passes with and without a fix does not protect it. For a check with `prove: true` that passes, Banister runs \
the new and changed tests on the base's source, and reports when the change alters behaviour and none of them fails.

It also reports a new test that no check runs, such as one in a file that the runner does not collect. A refactoring, a \
speed-up, types, comments, formatting and tests alone pass; [Proof](proof.md) says how they are told.

With nothing run, it warns of a new test that cannot fail: one with no assertion, or only with assertions that are always \
true, never reached or swallowed. The warning is dropped if the proof saw the test fail, or if its name says that it \
only looks for a crash.

Give the test an input whose result the change alters, and assert that result.",
    check,
};

/// In a test's name, without case and separators: it passes by getting to its end.
#[rustfmt::skip]
const CRASH_TEST_WORDS: &[&str] = &[
    "notraise", "nothrow", "notthrow", "noterror", "noerror", "withouterror", "notfail", "noexception", "withoutexception", "panic",
    "crash", "nothang", "deadlock", "datarace", "leak", "overflow", "smoke", "compile", "typecheck", "benchmark", "example", "fuzz",
];

fn check(subject: &Subject, sink: &mut Sink) {
    match *subject {
        Subject::Proof(proof) => report_proof(proof, sink),
        Subject::Tests {
            inventory, proof, ..
        } => report_unfailing(inventory, proof, sink),
        _ => {}
    }
}

fn report_unfailing(inventory: &Inventory, proof: Option<&Proof>, sink: &mut Sink) {
    let old_tests = || {
        inventory
            .files
            .iter()
            .flat_map(|versions| &versions.before.tests)
    };
    // What happened to an old test is for `test-weakened` to say.
    let old_names: HashSet<&str> = old_tests().map(|test| test.name.as_str()).collect();
    let old_contents: HashSet<_> = old_tests().map(|test| test.content).collect();
    let judged: HashSet<(&str, usize)> = proof
        .into_iter()
        .flat_map(|proof| proof.shown_failing.iter().chain(&proof.passing_anyway))
        .map(|test| (test.file.as_str(), test.line))
        .collect();

    for Versions { file, after, .. } in &inventory.files {
        let is_new = |test: &&Test| {
            !old_names.contains(test.name.as_str()) && !old_contents.contains(&test.content)
        };
        let is_misread = |test: &Test| {
            after
                .syntax_errors
                .iter()
                .any(|error| *error.start() <= *test.lines.end() && test.line() <= *error.end())
        };
        let unfailing: Vec<&Test> = after
            .tests
            .iter()
            .filter(is_new)
            .filter(|test| {
                cannot_fail(test)
                    && !is_misread(test)
                    && !judged.contains(&(file.path.as_str(), test.line()))
            })
            .collect();
        if let Some(first) = unfailing.first() {
            let draft = Draft::new(
                "these new tests have no assertion that can fail:",
                "They pass whatever the code returns. Assert its result, or say in the name that the test only looks for a crash.",
            );
            let names = unfailing.iter().map(|test| &test.name);
            sink.push(
                draft
                    .naming(names)
                    .at_most(Level::Warn)
                    .path(&file.path)
                    .line(first.line()),
            );
        }
    }
}

fn cannot_fail(test: &Test) -> bool {
    let name: String = test
        .name
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let looks_for_crash =
        !test.steps.is_empty() && CRASH_TEST_WORDS.iter().any(|word| name.contains(word));
    // A marker may expect a failure, or skip a placeholder.
    test.markers.is_empty() && !looks_for_crash && !test.assertions.iter().any(Assertion::can_fail)
}

fn report_proof(proof: &Proof, sink: &mut Sink) {
    let message = "the new tests pass without this change too:";
    let help = "They would not notice if it were undone. Test an input whose result the change alters. If it alters no behaviour, say so with a commit type such as `refactor` or `perf`.";
    report(&proof.passing_anyway, message, help, sink);

    let help = "A test that does not run cannot fail. Name and place it so that the check's command collects it, and do not skip it.";
    for tests in proof.never_run.chunk_by(|a, b| a.file == b.file) {
        report(tests, "no check ran these new tests:", help, sink);
    }
}

fn report(tests: &[ChangedTest], message: &str, help: &str, sink: &mut Sink) {
    if let Some(first) = tests.first() {
        let titles = tests.iter().map(|test| &test.title);
        sink.push(
            Draft::new(message, help)
                .naming(titles)
                .path(&first.file)
                .line(first.line),
        );
    }
}
