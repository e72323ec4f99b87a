//! GitHub Copilot CLI, in its own format and in the one that it sends to Claude Code's hooks.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{APPROVAL, Decision, Kind, field, patch, search, written};
use crate::app::guard::Action;

pub fn is_native(payload: &Value) -> bool {
    ["sessionId", "toolName", "stopReason"]
        .iter()
        .any(|name| payload.get(name).is_some())
}

/// These events carry no name, so their fields tell them apart.
pub fn read_native(payload: &Value) -> Result<Kind> {
    let has = |name| payload.get(name).is_some();
    Ok(if has("toolResult") || has("error") || has("agentName") {
        Kind::Other
    } else if has("toolName") || has("toolArgs") {
        Kind::call(actions(
            &field(payload, &["toolName"])?,
            &payload["toolArgs"],
        )?)
    } else if has("stopReason") {
        Kind::stop(payload["stop_hook_active"] == true)
    } else {
        Kind::Other
    })
}

pub fn read_claude_format(payload: &Value) -> Result<Kind> {
    match payload["hook_event_name"].as_str() {
        Some("PreToolUse") => Ok(Kind::call(actions(
            &field(payload, &["tool_name"])?,
            &payload["tool_input"],
        )?)),
        _ => super::claude::read(payload),
    }
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>> {
    // The arguments may come as JSON inside a string.
    let unpacked = input
        .as_str()
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    let input = unpacked.as_ref().unwrap_or(input);
    let path = field(input, &["path", "file_path"]);
    Ok(match tool {
        "bash" => vec![Action::Shell(field(input, &["command"])?)],
        "powershell" => vec![Action::ForeignShell(field(input, &["command"])?)],
        "view" => vec![Action::Read(path?)],
        "grep" | "rg" | "Grep" => search(input, &["paths", "path"], &["glob"]),
        "str_replace_editor" | "Edit" if input["command"] == "view" => vec![Action::Read(path?)],
        "apply_patch" => patch(input)?,
        "Edit" | "Write" if path.is_err() => patch(input).context("it has no text in `path`")?,
        "create" | "edit" | "str_replace_editor" => vec![written(path?, input)],
        _ => super::claude::actions(tool, input)?,
    })
}

pub fn write(decision: &Decision) -> Value {
    let permission =
        |word, reason| json!({"permissionDecision": word, "permissionDecisionReason": reason});
    match decision {
        Decision::NoOpinion => json!({}),
        Decision::Allow => permission("allow", APPROVAL),
        Decision::Ask(reason) => permission("ask", reason),
        Decision::Deny(reason) => permission("deny", reason),
        Decision::Block(reason) => json!({"decision": "block", "reason": reason}),
    }
}
