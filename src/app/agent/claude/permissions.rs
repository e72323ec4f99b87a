//! The permission rules that `init` gives Claude Code, as a second line of defence.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::app::agent::Installation;
use crate::project::agents::EVERYDAY_COMMANDS;
use crate::project::install_hint::{IfMissing, Response};

/// Shows that a file has these rules.
const OWN_RULE: &str = "Bash(banister check)";
/// These take further words for further tasks.
const TASK_RUNNERS: [&str; 2] = ["make ", "just "];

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

pub fn notice(installation: &Installation) -> Option<String> {
    let is_new = rules(installation).is_some() && !installation.present.contains(OWN_RULE);
    is_new.then(|| {
        "Claude Code also gets permission rules. They allow the project's checks, its build and lint scripts and everyday git; \
         ask before a push, a rebase or a workflow's edit; deny secret files and sudo; and disable bypass mode, so a headless \
         run with `--dangerously-skip-permissions` is refused what it would be asked about. `--no-permissions` leaves them out."
            .to_owned()
    })
}

/// Each teammate runs a plain `init`, which must not undo the project's `--no-permissions`.
fn were_declined(present: &str) -> bool {
    let had_the_choice = IfMissing::written_in(present)
        .is_some_and(|form| form.response != Response::RefuseByDefault);
    had_the_choice && !present.contains(OWN_RULE)
}

/// There is no rule on curl or wget, which would overrule the hook's approval of loopback.
pub fn rules(installation: &Installation) -> Option<Value> {
    let checks = installation
        .allowed
        .filter(|_| !were_declined(installation.present))?;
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
    Some(
        json!({"allow": allow, "ask": ask, "deny": deny, "disableBypassPermissionsMode": "disable"}),
    )
}

/// Each command alone, and with any arguments.
fn bash_rules<'a>(commands: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    commands
        .into_iter()
        .flat_map(|command| {
            let takes_arguments = !TASK_RUNNERS
                .iter()
                .any(|runner| command.starts_with(runner));
            let with_arguments = takes_arguments.then(|| format!("Bash({command} *)"));
            [format!("Bash({command})")]
                .into_iter()
                .chain(with_arguments)
        })
        .collect()
}
