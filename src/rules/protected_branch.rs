use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::RefChange;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "protected-branch",
    level: Level::Deny,
    finds: "forcing, mirroring over or deleting a protected branch",
    example: "```sh\ngit push --force origin main\n```",
    page: "\
Everyone builds on a protected branch, so `git push --force origin main` drops other people's commits. \
`protected-branches` lists them; the default is `main` and `master`. An ordinary push passes. A commit \
that an MCP tool makes straight on such a branch is asked about, because no git hook sees it.

Push to a branch of your own and open a pull request, or undo a commit with `git revert`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Ref(update) = subject else {
        return;
    };
    let branch = &update.branch;
    let loses_commits = |verb: &str| {
        Draft::new(
            format!("this push {verb} the protected branch `{branch}`"),
            "Others' commits would be lost. Push to a branch of your own and open a pull request, or undo commits with `git revert`.",
        )
    };
    let draft = match update.kind {
        RefChange::Forward => return,
        RefChange::Force => loses_commits("overwrites"),
        RefChange::Delete => loses_commits("deletes"),
        RefChange::DirectCommit => Draft::new(
            format!("this commits straight to the protected branch `{branch}`"),
            "No git hook or check sees it first. Commit to a branch of your own and open a pull request.",
        )
        .at_most(Level::Ask),
    };
    if sink.policy.protects(branch) {
        sink.push(draft);
    }
}
