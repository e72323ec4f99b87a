use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;
use crate::shell::workspace::Mode;

pub static RULE: Rule = Rule {
    id: "secret-env",
    level: Level::Ask,
    finds: "printing the environment or a secret variable",
    example: "```sh\nprintenv\n```",
    page: "\
Whatever a command prints goes into the conversation, and from there to the model's provider and its logs. \
`env`, `printenv`, `echo $API_TOKEN` and `gh auth token` all do that. So do the commands that show \
stored credentials, such as `vault kv get` and `heroku config`, and a recursive grep that matches a secret line of \
`.env`. Passing a secret to a program, as in `curl \
-H \"Authorization: $TOKEN\"`, passes.

Test a variable without showing it: `test -n \"$API_TOKEN\" && echo set`.",
    check,
};

const HELP: &str = "Its output goes into the conversation. Print one harmless variable by name, or test for one with `test -n \"$NAME\"`.";

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(subject, Deed::PrintsSecret, HELP);
    if let Subject::Access(access, _) = subject
        && access.mode == Mode::Read
        && access.shown.starts_with("/proc/")
        && access.shown.ends_with("/environ")
    {
        sink.push(Draft::new(
            "this reads the whole environment of a process",
            HELP,
        ));
    }
}
