use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "privilege",
    level: Level::Deny,
    finds: "sudo, su and their relatives",
    example: "```sh\nsudo make install\n```",
    page: "\
A mistake made as root is not confined to the project, and no rule here can say what `sudo make install` does. \
The command under `sudo` is judged as well.

Do the work as the current user, or let the person run the command.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::Privilege,
        "A mistake there reaches the whole machine. Do it as the current user, or ask the person to run it.",
    );
}
