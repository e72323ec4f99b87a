use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::text;
use crate::rules::subject::Subject;
use crate::source::Role;

pub static RULE: Rule = Rule {
    id: "uncovered-lines",
    level: Level::Warn,
    finds: "changed lines that no test ran",
    example: "```text
+    if order.is_gift:
+        return 0        # no test has a gift order
```",
    page: "\
A suite says nothing about lines that it never runs. When a check names the lcov, Cobertura, Go or JaCoCo report that it writes, as \
in `coverage: coverage/lcov.info`, each changed source gets one finding that lists its added lines with no hit. A file \
that the tests ran at all satisfies `missing-tests`. A report that the run did not write is a gap.

Add a test that reaches those lines, or list the file in `tests.exclude`.",
    check,
};

const LISTED_RANGES: usize = 12;

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, coverage) = subject else {
        return;
    };
    for (file, measured) in change
        .files
        .iter()
        .filter_map(|file| Some((file, coverage.get(&file.path)?)))
    {
        if Role::of(&file.path).is_for_testing() || sink.policy.tests.exclude.matches(&file.path) {
            continue;
        }
        let Some(after) = change.after(file) else {
            continue;
        };
        let mut missed = text::added_lines(&change.before(file).unwrap_or_default(), &after);
        missed.retain(|line| measured.get(line) == Some(&false));
        let Some(&first) = missed.first() else {
            continue;
        };

        let spell = |run: &[usize]| {
            if run.len() == 1 {
                run[0].to_string()
            } else {
                format!("{}-{}", run[0], run[run.len() - 1])
            }
        };
        let mut ranges: Vec<String> = missed
            .chunk_by(|a, b| a + 1 == *b)
            .map(spell)
            .take(LISTED_RANGES + 1)
            .collect();
        ranges
            .iter_mut()
            .skip(LISTED_RANGES)
            .for_each(|more| *more = "…".to_owned());
        let message = format!(
            "no test ran {}: {}",
            text::count(missed.len(), "changed line"),
            ranges.join(", ")
        );
        sink.push(
            Draft::new(
                message,
                "A mistake there would pass unnoticed. Add a test that reaches them.",
            )
            .path(&file.path)
            .line(first),
        );
    }
}
