use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::workspace::Loss;

pub static RULE: Rule = Rule {
    id: "risky-delete",
    level: Level::Ask,
    finds: "deleting outside the project, by an unknown path, or sources in bulk",
    example: "```sh\nrm -rf ../other-repo\n```",
    page: "\
`rm -rf ../other`, `rm -rf \"$DIR\"` with a variable that the command does not set, `rm -rf src` and `find . \
-name '*.ts' -delete` can take more than was meant. So can deleting what git ignores and no build \
makes again: a database, uploads, keys or a nested clone. Build folders, caches, test databases, temporary folders \
and sources named one by one pass.

Name each path in full, or use `git rm -r`, which git can undo.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Access(access, workspace) = subject else {
        return;
    };
    let data_clause;
    let (what, help) = match workspace.loss(access) {
        Some(Loss::Outside) => (
            "is outside the project",
            "It may be someone's only copy. Leave it, or have the person confirm.",
        ),
        Some(Loss::UnknownPath) => (
            "is only known when the command runs",
            "It could be anything. Name the path in full.",
        ),
        Some(Loss::Sources) => (
            "takes sources in bulk",
            "Uncommitted work would go with them. Name the files, or use `git rm -r`, which git can undo.",
        ),
        Some(Loss::Data(what)) => {
            data_clause = format!("takes {what}");
            (
                data_clause.as_str(),
                "Git has no copy of it, and no build makes it again. Move it aside, or have the person confirm.",
            )
        }
        Some(Loss::Everything(_)) | None => return,
    };
    let name = access
        .glob
        .as_deref()
        .unwrap_or(&access.shown)
        .replace('\0', "…");
    sink.push(Draft::new(format!("the deletion of `{name}` {what}"), help));
}
