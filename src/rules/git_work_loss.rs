use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "git-work-loss",
    level: Level::Ask,
    finds: "discarding uncommitted work",
    example: "```sh\ngit reset --hard\n```",
    page: "\
Git cannot bring back changes that were never committed. `git reset --hard`, `git clean`, `git checkout -- \
FILE`, `git restore` and `git stash clear` discard them. Banister asks git first, and a command that would lose \
nothing passes, as it does after `git stash -u`.

A redirect, copy, move or Write that replaces uncommitted work, or a file outside the project, is of this kind. \
So is `sed s/a/b/ f > f`, which empties `f` before it is read.

`git stash -u` clears the work tree and keeps the work.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::Overwrite,
        "Nothing has a copy of it. Edit the file in place, write to a new name, or copy the old one first.",
    );
    sink.report_deed(
        subject,
        Deed::WorkLoss,
        "Git cannot bring that back. `git stash -u` sets work aside without losing it.",
    );
}
