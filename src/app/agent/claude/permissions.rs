//! The permission rules that `init` gives Claude Code, as a second line of defence.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::project::agents::EVERYDAY_COMMANDS;

const SECRET_FILES: &[&str] = &[
    ".env",
    ".env.*",
    "!.env.example",
    "!.env.sample",
    "!.env.template",
    "!.env.dist",
    "!.env.defaults",
    "!.env.schema",
    "~/.ssh/**",
    "~/.aws/**",
    "~/.gnupg/**",
    "~/.netrc",
];

/// There is no rule on curl or wget, which would overrule the hook's approval of loopback.
pub fn rules(checks: &[String]) -> Value {
    // A rule matches one simple command, so a check's `cd` is dropped, and a compound check gets none.
    let checks: BTreeSet<&str> = checks
        .iter()
        .filter_map(|check| check.rsplit(" && ").next())
        .filter(|check| !check.contains(['\n', '(', ')', ';', '|']))
        .collect();
    let allow = bash_rules(checks.iter().chain(EVERYDAY_COMMANDS).copied());
    let mut ask = bash_rules(["git push", "git rebase"]);
    ask.push("Edit(**/.github/workflows/**)".to_owned());
    let mut deny: Vec<String> = SECRET_FILES
        .iter()
        .map(|files| format!("Read({files})"))
        .collect();
    deny.push("Bash(sudo *)".to_owned());
    json!({"allow": allow, "ask": ask, "deny": deny, "disableBypassPermissionsMode": "disable"})
}

/// Each command alone, and with any arguments.
fn bash_rules<'a>(commands: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    commands
        .into_iter()
        .flat_map(|command| [format!("Bash({command})"), format!("Bash({command} *)")])
        .collect()
}
