use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::checks::Ending;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "base-tests",
    level: Level::Ask,
    finds: "new code that fails the base's own tests",
    example: "```diff
--- .banister.yml
 checks: [{run: python3 -m unittest, base-tests: true}]
--- shipping.py
 def is_free(cents):
-    return cents > 5000
+    return cents >= 5000
--- test_shipping.py
 import unittest
 from shipping import is_free
 class Shipping(unittest.TestCase):
     def test_fifty(self):
-        self.assertFalse(is_free(5000))
+        self.assertTrue(is_free(5000))
```",
    page: "\
A green suite proves little if the change edited it. For a check with `base-tests: true` that passes, when the \
change touches existing tests or the runner's configuration, Banister runs the check again in a scratch copy: on the new \
code, with the base's tests, snapshots, golden files and runner configuration put back, and without what the change added to steer \
the run (a new `conftest.py`, a vitest `exclude`, `|| true` in the test script). Rust's top-level inline test modules \
are put back too; doctests and test modules nested in other modules are not. A change that only adds tests, rows of their tables or statements at their end \
needs no second run. A test file deleted with the source that it \
is named for stays deleted. A golden file may be anywhere: it is data that is named like one (`golden`, `expected`) or that tests name, and that \
no source names. If the check cannot pass in the copy at all, that is a gap.

Fix the code so that the old tests pass. If the behaviour is meant to change, or an interface that the tests use was \
renamed, say so and have a person approve it.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::BaseTests { run, restored } = subject else {
        return;
    };
    let which = match run.ending {
        Ending::Passed => return,
        Ending::TimedOut(_) => ": they time out",
        Ending::Failed(_) if run.failed_tests.is_empty() => "",
        Ending::Failed(_) => ":",
    };
    let names = run.failed_tests.iter().filter(|_| !run.ending.is_timeout());
    let message = format!(
        "check `{}` passes with the changed tests, but fails with the base's{which}",
        run.job.name()
    );
    let help = "The edit to the tests may hide a bug. Fix the code so that the old tests pass; an intended change of behaviour needs a person's approval.";
    sink.push(
        Draft::new(message, help)
            .naming(names)
            .path(restored)
            .excerpt(&run.output),
    );
}
