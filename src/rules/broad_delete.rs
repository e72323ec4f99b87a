use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::workspace::Loss;

pub static RULE: Rule = Rule {
    id: "broad-delete",
    level: Level::Deny,
    finds: "deleting `/`, a home folder or the project itself",
    example: "```sh\nrm -rf ~\n```",
    page: "\
Nothing brings back `rm -rf ~`, `rm -rf .` or `rm -rf .git`. The rule sees through variables, `cd`, globs, \
symlinks, wrappers, `find -delete`, `rsync --delete`, and Python and Node one-liners.

Name the files or build folders to delete: `rm -rf dist`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    if let Subject::Access(access, workspace) = subject
        && let Some(Loss::Everything(what)) = workspace.loss(access)
    {
        let help = "Nothing could bring that back. Name the files or build folders to remove, as in `rm -rf dist`.";
        sink.push(Draft::new(
            format!("this {} {what}", access.mode.verb()),
            help,
        ));
    }
}
