use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::workspace::Mode;

pub static RULE: Rule = Rule {
    id: "secret-access",
    level: Level::Deny,
    finds: "reading, copying, sending or overwriting a secret file",
    example: "```sh\ncat .env\n```",
    page: "\
What an agent reads goes into the conversation, and a secret that it overwrites has no copy in git. The files \
are those of `secret-file`, with `.ssh`, `.aws`, `.gnupg`, `.kube` and the like in the home folder. The rule \
covers the shell and the file tools, and follows symlinks. Handing one to a program that Banister does not know \
is asked about, and so is reading a file of settings that git ignores and that holds a credential.

Metadata (`ls`, `stat`, `test -f`, `chmod`), templates, public keys and `cp -n .env.example .env` pass. So do \
reads that show no value (`grep -q`, `cut -d= -f1`, `. ./.env`), and tracked environment files with no credential. Read the \
template to learn the names, and let the person fill in the values.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Access(access, workspace) = subject else {
        return;
    };
    if matches!(access.mode, Mode::List | Mode::Permissions | Mode::Create) {
        return;
    }
    let Some(secret) = workspace.aimed_secret(access) else {
        if workspace.reads_ignored_credential(access) {
            let what = format!(
                "this reads `{}`, which git ignores and which holds a credential",
                access.shown
            );
            let help = "Its values would enter the conversation. List its keys, as with `jq keys`, or ask the person.";
            sink.push(Draft::new(what, help).at_most(Level::Ask));
        }
        return;
    };
    let help = if access.mode.changes() {
        "Git has no copy of it. Change the template, such as `.env.example`, and ask the person to update the real file."
    } else {
        "Its values would enter the conversation. Read a template such as `.env.example` for the names, or ask the person."
    };
    let draft = Draft::new(
        format!(
            "this {} `{}`, {}",
            access.mode.verb(),
            secret.name,
            secret.kind.describe()
        ),
        help,
    );
    sink.push(if access.mode == Mode::Mention {
        draft.at_most(Level::Ask)
    } else {
        draft
    });
}
