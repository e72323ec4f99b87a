//! Whether Claude Code will ask the person about a command on which the hook has no opinion.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::FOLDER_VARIABLE;
use crate::base::documents::{self, strings};
use crate::base::{text, wildcard};

/// In these, a command runs only after the person has agreed, or a rule has.
const CAUTIOUS_MODES: [&str; 4] = ["default", "acceptEdits", "plan", "dontAsk"];

/// Other clients send a mode too, but prompt by rules of their own.
pub fn is_cautious(payload: &Value) -> bool {
    super::recognise(payload).is_some()
        && CAUTIOUS_MODES
            .iter()
            .any(|mode| payload["permission_mode"] == *mode)
}

/// Whether the project's and the person's settings allow all these simple commands.
pub fn are_allowed(commands: &[String], root: &Path) -> bool {
    let own = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    let own = own.or_else(|| Some(std::env::home_dir()?.join(".claude")));
    let files = [".claude/settings.json", ".claude/settings.local.json"].map(|it| root.join(it));
    let settings: Vec<Value> = (files.into_iter())
        .chain(own.map(|folder| folder.join("settings.json")))
        .filter_map(|file| documents::json(&text::read(&file).ok()?).ok())
        .collect();
    commands.iter().all(|command| {
        let is_in = |list: &str| {
            let mut rules = settings
                .iter()
                .flat_map(|it| strings(&it["permissions"][list]));
            rules.any(|rule| covers(&rule, command))
        };
        is_in("allow") && !is_in("ask") && !is_in("deny")
    })
}

/// A pattern that ends in ` *` or `:*` also takes the command with no further word.
fn covers(rule: &str, command: &str) -> bool {
    let Some(pattern) = rule
        .strip_prefix("Bash(")
        .and_then(|it| it.strip_suffix(')'))
    else {
        return rule == "Bash";
    };
    match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
        Some(start) => wildcard::matches(&format!("{start} *"), &format!("{command} ")),
        None => wildcard::matches(pattern, command),
    }
}
