use std::path::Path;

use anyhow::Result;

use crate::app::diagnosis::Diagnosis;
use crate::app::policy_source;
use crate::base::paths;
use crate::policy::{self, CommandRule, Policy};
use crate::rules::team_command;
use crate::shell;

/// These start a check without being on the PATH.
const SHELL_BUILTINS: [&str; 6] = ["cd", "export", ".", "source", "set", "exit"];

pub fn examine(diagnosis: &mut Diagnosis, root: &Path, loaded: Result<Policy>) -> Policy {
    let policy = match loaded {
        Ok(policy) => policy,
        Err(error) => {
            diagnosis.fail(
                format!("the policy cannot be read: {error:#}"),
                "Mend it. Until then the agent hook guards with the part that it can read.",
            );
            return Policy::default();
        }
    };
    diagnosis.fine(format!("the policy is valid ({})", policy.origin()));
    for notice in policy_source::all_notices(root, &policy) {
        diagnosis.warn("a part of the policy does not apply", notice);
    }
    if policy.checks.is_empty() {
        diagnosis.warn(
            "no check is configured, so no tests are run",
            format!("Add the test command to `checks` in {}.", policy::FILE_NAME),
        );
    }
    let workspace = policy.workspace(root.to_owned());
    let calls = |command: &str| {
        shell::analyse(command, root, &workspace)
            .steps
            .into_iter()
            .filter_map(|step| step.call)
    };
    for check in policy.checks.iter() {
        let program = calls(&check.run)
            .next()
            .filter(|call| !call.path.contains('/') && !SHELL_BUILTINS.contains(&&*call.path));
        if let Some(call) = program.filter(|call| paths::find_program(&call.path).is_none()) {
            diagnosis.warn(
                format!(
                    "the check `{}` will fail here: `{}` is not on the PATH",
                    check.run,
                    call.path.shown()
                ),
                "Install it.",
            );
        }
    }
    for (rule, example, should_match) in policy.commands.iter().flat_map(examples) {
        let verb = if should_match { "matches" } else { "passes" };
        if calls(example).any(|call| team_command::applies(rule, &call)) == should_match {
            diagnosis.fine(format!(
                "the rule for `{}` {verb} `{example}`",
                rule.program.join(", ")
            ));
        } else {
            diagnosis.fail(
                format!(
                    "the rule for `{}` gets its example `{example}` wrong",
                    rule.program.join(", ")
                ),
                format!("Change its `program` or `args` so that it {verb} it."),
            );
        }
    }
    policy
}

fn examples(rule: &CommandRule) -> impl Iterator<Item = (&CommandRule, &str, bool)> {
    let matches = rule
        .examples
        .matches
        .iter()
        .map(move |example| (rule, example.as_str(), true));
    matches.chain(
        rule.examples
            .passes
            .iter()
            .map(move |example| (rule, example.as_str(), false)),
    )
}
