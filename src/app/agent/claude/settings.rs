//! Claude Code's settings: what `init` writes, and what `doctor` looks for.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{permissions, shape};
use crate::app::agent::Installation;
use crate::app::agent::json_hooks::{Events, Handler, Hook, JsonHooks, Settings, Shell};
use crate::app::diagnosis::Diagnosis;
use crate::app::file_change::Change;
use crate::base::{paths, store};

pub const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const MATCHER: &str = "Bash|PowerShell|Monitor|Read|Write|Edit|NotebookEdit|Grep|mcp__.*";
/// As version 0.1 wrote it.
const FORMER_MATCHER: &str = "Bash|PowerShell|Monitor|Read|Write|Edit|NotebookEdit|Grep";
/// A matcher that leaves out one of these is a failure.
const MAIN_TOOLS: [&str; 4] = ["Bash", "Read", "Write", "Edit"];

pub struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: "PreToolUse",
            output: &["PostToolUse", "PostToolUseFailure"],
            prompt: &["UserPromptSubmit"],
            start: "SessionStart",
            stop: "Stop",
        }
    }

    fn entry(&self, hook: &Hook) -> Value {
        if hook.guards_tools {
            json!({"matcher": MATCHER, "hooks": [handler(hook)]})
        } else {
            json!({"hooks": [handler(hook)]})
        }
    }

    fn probe(&self, input: Value) -> Value {
        json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input})
    }

    fn settings(&self, hooks: Value, installation: &Installation) -> Value {
        match permissions::rules(installation) {
            Some(rules) => json!({"permissions": rules, "hooks": hooks}),
            None => json!({"hooks": hooks}),
        }
    }

    fn own_upgrades(&self, _installation: &Installation) -> Vec<Change> {
        let [old, new] = [FORMER_MATCHER, MATCHER].map(|matcher| json!(matcher).to_string());
        vec![Change::Replace { old, new }]
    }

    /// On Windows it prefers Git Bash, but Copilot and Cursor run these hooks in PowerShell.
    fn shells(&self) -> &'static [Shell] {
        &[Shell::Sh, Shell::PowerShell]
    }

    fn local_file(&self) -> Option<&'static str> {
        Some(".claude/settings.local.json")
    }

    fn permissions_notice(&self, installation: &Installation) -> Option<String> {
        permissions::notice(installation)
    }

    fn wrong_shape(&self, settings: &Value) -> Option<String> {
        shape::first_mistake(settings)
    }

    fn enables_plugin(&self, file: &Settings) -> bool {
        file.value["enabledPlugins"]
            .as_object()
            .into_iter()
            .flatten()
            .any(|(name, is_on)| name.starts_with("banister@") && *is_on == true)
    }

    fn examine_matchers(&self, diagnosis: &mut Diagnosis, file: &Settings, guards: &[Handler]) {
        let missed: Vec<&str> = MAIN_TOOLS
            .into_iter()
            .filter(|tool| !guards.iter().any(|guard| matches_tool(guard.matcher, tool)))
            .collect();
        if !missed.is_empty() {
            diagnosis.fail(
                format!(
                    "the matcher in {} leaves out {}",
                    file.name,
                    missed.join(", ")
                ),
                format!("Set it to `{MATCHER}`."),
            );
        } else if !guards
            .iter()
            .any(|guard| matches_tool(guard.matcher, "mcp__server__tool"))
        {
            diagnosis.warn(
                format!("the matcher in {} leaves out MCP tools", file.name),
                format!("Set it to `{MATCHER}`."),
            );
        }
    }

    fn examine_client(
        &self,
        diagnosis: &mut Diagnosis,
        files: &[Settings],
        only_in_project: bool,
        root: &Path,
    ) {
        if only_in_project && std::env::current_dir().is_ok_and(|here| paths::real(&here) != root) {
            diagnosis.warn(
                "Claude Code, started in this subdirectory, would not load the project's hooks",
                "Start it at the repository's root, or run `banister init --user`.",
            );
        }
        if !is_trusted(root) {
            diagnosis.warn(
                "Claude Code has not been told to trust this folder, so its settings do not fully apply",
                "Start `claude` here once and accept the trust dialog.",
            );
        }
        for file in files {
            for rule in curl_rules(&file.value) {
                diagnosis.warn(
                    format!(
                        "`{rule}` in {} overrules the hook's approval of loopback requests",
                        file.name
                    ),
                    "Remove it; the `network` rule asks about other hosts.",
                );
            }
        }
    }
}

pub fn handler(hook: &Hook) -> Value {
    let mut handler = json!({"type": "command", "command": hook.script, "timeout": hook.seconds});
    if hook.guards_tools {
        handler["onFailure"] = "block".into();
    }
    handler
}

/// A matcher of plain names is a list of them. Any other is a regular expression.
fn matches_tool(matcher: &str, tool: &str) -> bool {
    if matcher
        .chars()
        .all(|c| c.is_alphanumeric() || "_|, ".contains(c))
    {
        matcher.is_empty() || matcher.split(['|', ',']).any(|name| name.trim() == tool)
    } else {
        matcher == "*" || regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool))
    }
}

/// Whether the person has accepted the trust dialog here or in a folder above.
fn is_trusted(root: &Path) -> bool {
    let folder = std::env::var_os(FOLDER_VARIABLE)
        .map(PathBuf::from)
        .or_else(std::env::home_dir);
    let state: Value = folder
        .and_then(|folder| store::read(&folder.join(".claude.json")))
        .unwrap_or_default();
    root.ancestors().any(|folder| {
        state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true
    })
}

fn curl_rules(settings: &Value) -> impl Iterator<Item = &str> {
    ["ask", "deny"]
        .into_iter()
        .filter_map(|list| settings["permissions"][list].as_array())
        .flatten()
        .filter_map(Value::as_str)
        .filter(|rule| rule.starts_with("Bash(curl"))
}
