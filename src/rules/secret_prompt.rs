use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "secret-prompt",
    level: Level::Warn,
    finds: "a credential in the person's prompt",
    example: "```text\nDeploy it with my token ghp_…\n```",
    page: "\
A pasted log or `curl` command often holds a token, which then goes to the model's provider and stays in the \
conversation. The rule looks for the same values as `secret-output`. At `deny` the prompt is refused, and the model \
never gets it. At a lower level it is sent, and the person is told which credential to rotate.

Put the value in an env file, and give the agent the variable's name. For a value that is not secret, add its \
fingerprint to `secrets.ignore`.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Prompt {
        credentials,
        is_refused,
    } = subject
    else {
        return;
    };
    let advice = if *is_refused {
        "The prompt was not sent. Put the value in an env file, and give the variable's name instead."
    } else {
        "It goes to the model's provider, so rotate it."
    };
    for credential in *credentials {
        let fingerprint = &credential.fingerprint;
        sink.push(Draft::new(
            format!("your prompt holds {credential}"),
            format!("{advice} If it is not a secret, add `{fingerprint}` to `secrets.ignore`."),
        ));
    }
}
