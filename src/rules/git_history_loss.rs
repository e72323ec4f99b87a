use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "git-history-loss",
    level: Level::Ask,
    finds: "rewriting or dropping history",
    example: "```sh\ngit reflog expire --expire=now --all\n```",
    page: "\
`git branch -D`, `git filter-branch`, `git update-ref -d`, `git reflog expire` and `git gc --prune=now` can drop \
the only copy of a commit. Deleting an unprotected branch whose commits another ref has passes, and so do \
`rebase` and `commit --amend`, which the reflog can undo.

Use `git branch -d`, which refuses an unmerged branch, or `git revert`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(subject, Deed::HistoryLoss, "Commits may be lost for good. Use `git branch -d` or `git revert`, or keep a copy first with `git branch backup`.");
}
