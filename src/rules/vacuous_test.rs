use super::subject::Subject;
use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::checks::proof::{ChangedTest, Proof};

pub static RULE: Rule = Rule {
    id: "vacuous-test",
    level: Level::Ask,
    finds: "new tests that cannot tell whether the change is there",
    page: "\
A test that passes with and without a fix does not protect it. For a check with `prove: true` that passes, Banister runs \
the new and changed tests on the base's source, and reports when the change alters behaviour and none of them fails:

```python
-    if cents > 5000:
+    if cents >= 5000:

+def test_free_shipping():
+    assert shipping(7000) == 0    # was 0 before, too
```

It also reports a new test that no check runs, such as one in a file that the runner does not collect. A refactoring, a \
speed-up, types, comments, formatting and tests alone pass; [Proof](proof.md) says how they are told.

With nothing run, it warns of a new test that cannot fail: one with no assertion, or only with assertions that are always \
true, never reached or swallowed. The warning is dropped if the proof saw the test fail, or if its name says that it \
only looks for a crash.

Give the test an input whose result the change alters, and assert that result.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    if let Subject::Proof(proof) = subject {
        report_proof(proof, sink);
    }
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
