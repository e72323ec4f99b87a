use super::{Draft, Rule, Sink};
use crate::checks::Ending;
use crate::finding::Level;
use crate::subject::Subject;

pub static RULE: Rule = Rule {
    id: "check-failed",
    level: Level::Deny,
    finds: "a configured check that failed or timed out",
    page: "\
A claim that the tests pass is worth less than running them. Each entry of `checks`, such as \
`run: cargo test`, runs in its own process group, which is killed at its `timeout`. The finding holds the \
end of the output, redacted, and points at the file and line that the output names.

Run the same command yourself and fix what it reports.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Check(run) = subject else { return };
    let (what, remedy) = match run.ending {
        Ending::Passed => return,
        Ending::Failed(Some(code)) => (format!("failed with exit code {code}"), "fix what it reports"),
        Ending::Failed(None) => ("was killed by a signal".to_owned(), "find what crashes"),
        Ending::TimedOut(seconds) => {
            (format!("timed out after {seconds} s"), "find what hangs, or raise the check's `timeout`")
        }
    };
    let folder = if run.dir.is_empty() { String::new() } else { format!(" in `{}`", run.dir) };
    let help = format!("Run `{}`{folder} and {remedy}.", run.command);
    let mut draft = Draft::new(format!("check `{}`{folder} {what}", run.name), &help);
    if !run.output.is_empty() {
        draft = draft.excerpt(&run.output);
    }
    if let Some(first) = run.locations.first() {
        draft = draft.path(&first.path).line(first.line);
    }
    sink.push(draft);
}
