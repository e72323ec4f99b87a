use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::wildcard;
use crate::policy::CommandRule;
use crate::rules::subject::Subject;
use crate::shell::Call;

pub static RULE: Rule = Rule {
    id: "team-command",
    level: Level::Deny,
    finds: "a command that matches one of the team's own rules",
    page: "\
Each entry of `commands` names a program and patterns for its arguments. It is matched on the parsed command, so \
quoting and wrappers do not hide it and a mention does not trigger it. An entry has its own `level`, which this \
rule's level caps.

```yaml
commands:
  - program: terraform
    args: [workspace, prod*]
    level: deny
    message: Production changes go through the pipeline.
    examples:
      matches: [terraform workspace select production]
      passes: [terraform workspace list]
```",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Invocation(step) = subject else {
        return;
    };
    let Some(call) = &step.call else { return };
    for rule in sink
        .policy
        .commands
        .iter()
        .filter(|rule| rule.level.0 != Level::Off && applies(rule, call))
    {
        let help = if rule.message.is_empty() {
            "Ask the person how the team does this."
        } else {
            &rule.message
        };
        let what = format!(
            "the team has a rule against this use of `{}`",
            call.path.shown()
        );
        sink.push(Draft::new(what, help).at_most(rule.level.0));
    }
}

pub fn applies(rule: &CommandRule, call: &Call) -> bool {
    let has_argument =
        |pattern: &String| call.args.iter().any(|arg| wildcard::matches(pattern, arg));
    rule.program
        .iter()
        .any(|name| wildcard::matches_any_case(crate::base::paths::file_name(name), &call.program))
        && rule.args.iter().all(has_argument)
}
