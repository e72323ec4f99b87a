use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "git-work-loss",
    level: Level::Ask,
    finds: "discarding uncommitted work",
    page: "\
Git cannot bring back changes that were never committed. `git reset --hard`, `git clean`, `git checkout -- \
FILE`, `git restore` and `git stash clear` discard them. Banister asks git first, and a command that would lose \
nothing passes.

`git stash -u` clears the work tree and keeps the work.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::WorkLoss,
        "Git cannot bring that back. `git stash -u` sets work aside without losing it.",
    );
}
