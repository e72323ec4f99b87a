use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::wildcard;
use crate::policy::CommandRule;
use crate::rules::subject::Subject;
use crate::shell::{Call, mcp};

pub static RULE: Rule = Rule {
    id: "team-command",
    level: Level::Deny,
    finds: "a command that matches one of the team's own rules",
    example: "```text\nterraform workspace select production    # with the policy below\n```",
    page: "\
Each entry of `commands` names a program and patterns for its arguments. It is matched on the parsed command, so \
quoting and wrappers do not hide it and a mention does not trigger it. An entry has its own `level`, which this \
rule's level caps.

An MCP tool is named as `mcp__SERVER__TOOL`, whatever the client calls it, and its arguments as `name=value`: \
`{program: mcp__github__merge_*, args: [repo=shop]}`.

```yaml
commands:
  - program: terraform
    args: [workspace, prod*]
    level: deny
    message: Production changes go through the pipeline.
    examples:
      matches: [terraform workspace select production]
      passes: [terraform workspace list]
  - {program: terraform, args: [plan], level: allow}
```

An entry with `level: allow` approves a call and lifts its `ask` and `warn` findings, but never a `deny` or a finding \
of a locked rule. It must describe the call in full: one pattern for each argument, in order.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Invocation(step) = subject else {
        return;
    };
    let Some(call) = &step.call else { return };
    for rule in sink.policy.commands.iter() {
        let Some(level) = rule.objection().filter(|_| applies(rule, call)) else {
            continue;
        };
        let help = if rule.message.is_empty() {
            "Ask the person how the team does this."
        } else {
            &rule.message
        };
        let what = format!(
            "the team has a rule against this use of `{}`",
            call.path.shown()
        );
        sink.push(Draft::new(what, help).at_most(level));
    }
}

pub fn applies(rule: &CommandRule, call: &Call) -> bool {
    if rule.allows() {
        return describes_in_full(rule, call);
    }
    let has_argument =
        |pattern: &String| call.args.iter().any(|arg| wildcard::matches(pattern, arg));
    rule.program.iter().any(|name| names(name, call)) && rule.args.iter().all(has_argument)
}

fn names(pattern: &str, call: &Call) -> bool {
    if mcp::is_tool_call(call) {
        mcp::names_tool(pattern, call)
    } else {
        wildcard::matches_any_case(crate::base::paths::file_name(pattern), &call.program)
    }
}

/// `./npm` is not `npm`, and a wildcard stands for an option only behind a dash.
fn describes_in_full(rule: &CommandRule, call: &Call) -> bool {
    let fits = |pattern: &str, word: &str| {
        wildcard::matches(pattern, word) && (pattern.starts_with('-') || !word.starts_with('-'))
    };
    let has_depth = |name: &str| name.matches('/').count() == call.path.matches('/').count();
    rule.program
        .iter()
        .any(|name| has_depth(name) && fits(name, &call.path))
        && rule.args.len() == call.args.len()
        && rule
            .args
            .iter()
            .zip(&call.args)
            .all(|(pattern, arg)| fits(pattern, arg))
}
