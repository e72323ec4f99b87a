use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::checks::Ending;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "check-failed",
    level: Level::Deny,
    finds: "a configured check that failed or timed out",
    page: "\
A claim that the tests pass is worth less than running them. Each entry of `checks`, such as \
`run: cargo test`, runs in its own process group, which is killed at its `timeout`. The finding holds the \
end of the output, redacted, and points at the file and line that the output names. Each of a compiler's first 20 \
errors is a finding of its own.

Run the same command yourself and fix what it reports.",
    check,
};

const MAX_COMPILER_ERRORS: usize = 20;

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Check(run) = subject else { return };
    let (what, remedy) = match run.ending {
        Ending::Passed => return,
        Ending::Failed(Some(code)) => (
            format!("failed with exit code {code}"),
            "fix what it reports",
        ),
        Ending::Failed(None) => ("was killed by a signal".to_owned(), "find what crashes"),
        Ending::TimedOut(seconds) => (
            format!("timed out after {seconds} s"),
            "find what hangs, or raise the `timeout`",
        ),
    };
    let folder = if run.job.dir.is_empty() {
        String::new()
    } else {
        format!(" in `{}`", run.job.dir)
    };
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
        let draft = Draft::new(format!("{name} {what}"), &help);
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
    drafts.into_iter().for_each(|draft| sink.push(draft));
}
