use super::subject::Subject;
use super::{Draft, Rule, Sink};
use crate::base::finding::Level;

pub static RULE: Rule = Rule {
    id: "untested-change",
    level: Level::Warn,
    finds: "changed code that can be broken with no test failing",
    example: "```text
warn[untested-change]: with `>` in place of `>=`, every test still passes
   | -    if cents >= 5000:
   | +    if cents > 5000:
```",
    page: "\
A test of a new function fails without it whatever it asserts, and a line that a test runs may still go unchecked. For \
a check with `prove: true` that passes, Banister breaks the changed lines in a scratch copy, one small fault at a time, \
and reports up to ten faults with which the whole check still passes.

[Proof](proof.md) lists the faults, and the code that is left alone. Stop and pre-push try faults only when this rule is \
set to `ask` or `deny`.

Add a test that fails with the fault, or list the file in `tests.exclude`.",
    check,
};

const HELP: &str = "A mistake like this would be merged unnoticed. Add a test that fails with it.";

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Proof(proof) = subject else {
        return;
    };
    for survivor in &proof.survivors {
        let original = survivor.original.lines().map(|line| format!("- {line}"));
        let broken = survivor.broken.lines().map(|line| format!("+ {line}"));
        let message = format!("{}, every test still passes", survivor.description);
        let excerpt = original.chain(broken).collect::<Vec<_>>().join("\n");
        sink.push(
            Draft::new(message, HELP)
                .path(&survivor.path)
                .line(survivor.line)
                .excerpt(excerpt),
        );
    }
}
