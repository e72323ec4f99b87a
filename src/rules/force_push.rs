use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::RefChange;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "force-push",
    level: Level::Ask,
    finds: "overwriting a remote branch",
    example: "```sh\ngit push --force origin my-branch\n```",
    page: "\
A force push drops whatever the remote has that this clone lacks. Every spelling counts: `-f`, `+ref`, \
`--force-with-lease`, `--mirror`, and a bare `git push --force` from the current branch. The rule judges an \
agent's commands; a person's own force push meets only `protected-branch`. Deleting an unprotected branch \
passes.

Add a new commit, or merge the remote's work and push normally.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    if let Subject::Ref(update) = subject
        && update.kind == RefChange::Force
        && update.is_by_agent
    {
        let help = "Commits that only the remote has would be lost. Add a new commit and push normally, or have the person confirm.";
        sink.push(Draft::new(
            format!("this force-pushes `{}`", update.branch),
            help,
        ));
    }
}
