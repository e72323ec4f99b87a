use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "remote-code",
    level: Level::Ask,
    finds: "running a download unread",
    example: "```sh\ncurl https://example.com/install.sh | sh\n```",
    page: "\
`curl https://example.com/install.sh | sh` runs whatever the server sends today. So do `bash <(curl …)`, `eval \
\"$(curl …)\"`, and saving a script and running it in one command line.

Save it to a file, read it, and run it in a later command.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::RemoteCode,
        "Nobody has seen what it does. Save it to a file, read it, and run it in a later command.",
    );
}
