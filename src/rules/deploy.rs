use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::Step;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "deploy",
    level: Level::Ask,
    finds: "deploying or publishing",
    example: "```sh\nnpm publish\n```",
    page: "\
A deploy reaches users, and a published version cannot be taken back. The rule knows the usual tools (`npm \
publish`, `terraform apply`, `vercel --prod`), and scripts and tasks named for it (`npm run deploy`). `cargo \
build --release` and dry runs pass. `deploy.pattern` adds the team's own commands, and `deploy.message` replaces \
the advice.

The person unlocks deploys by exporting the variable named in `deploy.confirm-env` before starting the agent. \
With `deploy.inline-confirm`, setting it on the command line does too.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let settings = &sink.policy.deploy;
    let (what, step) = match subject {
        Subject::Deed(Deed::Deploy, what, step) => ((*what).to_owned(), step),
        Subject::Invocation(step) if matches_team_pattern(step, sink) => (
            "this matches the team's pattern for deploys".to_owned(),
            step,
        ),
        _ => return,
    };
    let name = &settings.confirm_env;
    let inline = step
        .call
        .as_ref()
        .and_then(|call| call.variable(name))
        .filter(|_| settings.inline_confirm);
    if sink.policy.is_deploy_confirmed
        || inline.is_some_and(|value| crate::base::values::is_affirmative(value))
    {
        return;
    }
    let unlock = if settings.inline_confirm {
        format!("once they agree, put `{name}=1` before the command")
    } else {
        format!("they can export `{name}=1` before starting the agent")
    };
    let help = match settings.message.as_str() {
        "" => {
            format!(
                "It reaches users and is hard to take back. Rehearse with a dry run, or ask the person; {unlock}."
            )
        }
        message => message.to_owned(),
    };
    sink.push(Draft::new(what, help));
}

/// Readers and prose, such as a commit message, only mention a deploy.
fn matches_team_pattern(step: &Step, sink: &mut Sink) -> bool {
    let pattern = &sink.policy.deploy.pattern;
    let Some(call) = step
        .call
        .as_ref()
        .filter(|_| !pattern.source().is_empty() && !step.only_reads)
        .filter(|call| !crate::shell::mcp::is_tool_call(call))
    else {
        return false;
    };
    if step.effects.iter().any(|effect| {
        matches!(
            effect,
            crate::shell::programs::Effect::Deed(Deed::Deploy, _)
                | crate::shell::programs::Effect::Commit { .. }
        )
    }) {
        return false;
    }
    let words = call
        .args
        .iter()
        .filter(|arg| !arg.contains(char::is_whitespace));
    let line = std::iter::once(&call.path)
        .chain(words)
        .map(|word| word.shown())
        .collect::<Vec<_>>()
        .join(" ");
    pattern
        .regex()
        .map(|regex| regex.is_match(&line))
        .unwrap_or_else(|_| {
            sink.gap("`deploy.pattern` is too large to use");
            false
        })
}
