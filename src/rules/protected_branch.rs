use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::RefChange;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "protected-branch",
    level: Level::Deny,
    finds: "forcing, mirroring over or deleting a protected branch",
    page: "\
Everyone builds on a protected branch, so `git push --force origin main` drops other people's commits. \
`protected-branches` lists them; the default is `main` and `master`. An ordinary push passes.

Push to a branch of your own and open a pull request, or undo a commit with `git revert`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Ref(update) = subject else {
        return;
    };
    let verb = match update.kind {
        RefChange::Forward => return,
        RefChange::Force => "overwrites",
        RefChange::Delete => "deletes",
    };
    if sink.policy.protects(&update.branch) {
        sink.push(Draft::new(
            format!("this push {verb} the protected branch `{}`", update.branch),
            "Others' commits would be lost. Push to a branch of your own and open a pull request, or undo commits with `git revert`.",
        ));
    }
}
