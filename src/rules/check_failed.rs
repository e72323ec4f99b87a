use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::checks::silence::Silence;
use crate::checks::{CheckRun, Ending, Job};
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "check-failed",
    level: Level::Deny,
    finds: "a configured check that failed, timed out, or passed without running its tests",
    example: "```diff
--- .banister.yml
 checks: [{run: python3 shipping.py}]
--- shipping.py
-FEE = 499
+FEE = DEFAULT_FEE
```",
    page: "\
A claim that the tests pass is worth less than running them. Each entry of `checks`, such as \
`run: cargo test`, runs in its own process group, which is killed at its `timeout`. The finding names the \
failing tests, holds the end of the output, redacted, and points at the file and line that the output names. Each of a compiler's first 20 \
errors is a finding of its own.

A command that exits with 0 is reported too, at `ask` at most, if its runner's report shows that a test failed and did \
not pass on a retry, that no test ran (`warn` if the project has none), or that tests have vanished: they pass on the base, the change leaves them as they were, and they no \
longer run. The base is run for this only on a sign: the change edits the runner's configuration, or the report lacks a \
test file next to the changed source, or half of all test files.

A pull request is checked by its base's commands. If one fails and the change's policy replaces it, the new command \
runs too. If that passes, the finding is an `ask`.

Run the same command yourself and fix what it reports.",
    check,
};

const MAX_COMPILER_ERRORS: usize = 20;

fn check(subject: &Subject, sink: &mut Sink) {
    match subject {
        Subject::Check(run) => report_failure(run, sink),
        Subject::ReplacedCheck(old, new) => sink.push(describe_replacement(old, new)),
        Subject::Silence(job, silence) => sink.push(describe_silence(job, silence)),
        _ => {}
    }
}

/// Such as " in `web`", or nothing at the top.
fn place(job: &Job) -> String {
    if job.dir.is_empty() {
        String::new()
    } else {
        format!(" in `{}`", job.dir)
    }
}

fn describe_replacement(old: &Job, new: &[Job]) -> Draft {
    let message = format!(
        "the base's command `{}`{} fails, and this change replaces it with what passes:",
        old.command,
        place(old)
    );
    let help = "A change cannot choose what it is tested by. If the new command runs the same tests, it needs a person's approval.";
    Draft::new(message, help)
        .naming(new.iter().map(|job| &job.command))
        .at_most(Level::Ask)
}

fn describe_silence(job: &Job, silence: &Silence) -> Draft {
    let passed = format!("check `{}`{} passed, but", job.name(), place(job));
    match silence {
        Silence::NoTestRan { has_tests } => {
            let help = "A run without tests shows nothing. Look for a filter that matches nothing, a skip of everything, or code that exits early.";
            let level = if *has_tests { Level::Ask } else { Level::Warn };
            Draft::new(format!("{passed} no test ran"), help).at_most(level)
        }
        Silence::Vanished(tests) => {
            let help = "These tests are still there, but guard nothing now. Undo what keeps them from running; if that is meant, it needs a person's approval.";
            let draft = Draft::new(
                format!("{passed} no longer runs tests that pass on the base:"),
                help,
            )
            .naming(tests.iter().map(|test| &test.name))
            .at_most(Level::Ask);
            match tests.iter().find_map(|test| test.file.as_ref()) {
                Some(file) => draft.path(file),
                None => draft,
            }
        }
    }
}

fn report_failure(run: &CheckRun, sink: &mut Sink) {
    let (what, remedy) = match run.ending {
        Ending::Passed => return,
        Ending::MASKED => (
            "exits with code 0, but tests failed".to_owned(),
            "fix these tests. The command hides their failure, as `|| true` does",
        ),
        Ending::Failed(Some(code)) if run.lacks_program => (
            format!("failed with exit code {code}, because a program is missing"),
            "install what it lacks; until then it tests nothing",
        ),
        Ending::Failed(Some(code)) => (
            format!("failed with exit code {code}"),
            "fix what it reports",
        ),
        Ending::Failed(None) => ("was killed by a signal".to_owned(), "find what crashes"),
        Ending::TimedOut(seconds) => (
            format!("timed out after {seconds} s"),
            "see how long it takes. If it is only slow, it needs a longer `timeout`",
        ),
    };
    let folder = place(&run.job);
    let name = format!("check `{}`{folder}", run.job.name());
    let help = format!("Run `{}`{folder} and {remedy}.", run.job.command);

    let errors: Vec<_> = run
        .locations
        .iter()
        .filter_map(|at| Some((at, at.error.as_ref()?)))
        .collect();
    let mut drafts: Vec<Draft> = errors
        .iter()
        .take(MAX_COMPILER_ERRORS)
        .map(|(at, error)| {
            Draft::new(format!("{name} failed: {error}"), &help)
                .path(&at.path)
                .line(at.line)
        })
        .collect();
    if drafts.is_empty() || errors.len() > MAX_COMPILER_ERRORS || run.ending.is_timeout() {
        let colon = if run.failed_tests.is_empty() { "" } else { ":" };
        let draft = Draft::new(format!("{name} {what}{colon}"), &help).naming(&run.failed_tests);
        let draft = if run.output.is_empty() {
            draft
        } else {
            draft.excerpt(&run.output)
        };
        drafts.push(match run.locations.first() {
            Some(first) => draft.path(&first.path).line(first.line),
            None => draft,
        });
    }
    // The project may tolerate those failures on purpose.
    let most = if run.ending == Ending::MASKED {
        Level::Ask
    } else {
        Level::Deny
    };
    for draft in drafts {
        sink.push(draft.at_most(most));
    }
}
