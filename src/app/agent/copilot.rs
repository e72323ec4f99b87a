//! GitHub Copilot CLI, in its own format and in the one that it sends to Claude Code's hooks.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::answer::Decision;
use super::definition::{Agent, Clue, Installation, TRUST_THE_FOLDER};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks};
use super::payload::{field, has, patch, search, unpacked, written};
use super::protocol::Protocol;
use super::{claude, vscode};
use crate::app::file_change::Change;
use crate::app::guard::Action;

pub static AGENT: Agent = Agent {
    id: "copilot",
    name: "Copilot CLI",
    recognise,
    protocol,
    tool_call_words: &["toolName", "toolArgs"],
    stop_words: &["stopReason", "stop_hook_active"],
    signs: &[
        ".github/hooks",
        ".github/copilot-instructions.md",
        ".copilot",
    ],
    project_file: ".github/hooks/banister.json",
    user_file: ".copilot/hooks/banister.json",
    user_folder_variable: None,
    trust_step: Some(TRUST_THE_FOLDER),
    hooks: &HookSettings,
};

const NATIVE: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, native_trigger(payload)?)),
    write_decision: write,
    notes_field: None,
    is_second_hook: true,
    ..claude::PROTOCOL
};

const CLAUDE_FORMAT: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, claude_format_trigger(payload)?)),
    write_decision: |decision| match decision {
        Decision::Replace(_) => write(decision),
        _ => claude::write(decision),
    },
    ..claude::PROTOCOL
};

fn recognise(payload: &Value) -> Option<Clue> {
    (has(payload, "timestamp") || is_native(payload)).then_some(Clue::CommonField)
}

fn protocol(payload: &Value, is_named: bool) -> Protocol {
    if vscode::is_sender(payload) {
        vscode::protocol(is_named)
    } else if is_native(payload) {
        NATIVE
    } else {
        Protocol {
            imported_by: (!is_named).then_some(&AGENT),
            ..CLAUDE_FORMAT
        }
    }
}

fn is_native(payload: &Value) -> bool {
    ["sessionId", "toolName", "stopReason"]
        .iter()
        .any(|name| has(payload, name))
}

/// These events carry no name, so their fields tell them apart.
fn native_trigger(payload: &Value) -> Result<Trigger> {
    let has = |name| has(payload, name);
    Ok(if has("toolResult") {
        Trigger::output(&payload["toolArgs"], &payload["toolResult"], true)
    } else if has("error") {
        Trigger::output(&payload["toolArgs"], &payload["error"], false)
    } else if has("agentName") {
        Trigger::Other
    } else if has("toolName") || has("toolArgs") {
        call(&field(payload, &["toolName"])?, &payload["toolArgs"])?
    } else if has("stopReason") {
        Trigger::stop(payload["stop_hook_active"] == true)
    } else if has("prompt") {
        Trigger::prompt(payload)
    } else {
        Trigger::Other
    })
}

fn claude_format_trigger(payload: &Value) -> Result<Trigger> {
    match payload["hook_event_name"].as_str() {
        Some("PostToolUse") => {
            let result = &payload["tool_result"];
            let result = json!({"resultType": result["result_type"], "textResultForLlm": result["text_result_for_llm"]});
            Ok(Trigger::output(&payload["tool_input"], &result, true))
        }
        _ => claude::trigger(payload, call),
    }
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let input = &*unpacked(input);
    let path = field(input, &["path", "file_path"]);
    Ok(Trigger::call(match tool {
        "bash" => vec![Action::Shell(field(input, &["command"])?)],
        "powershell" => vec![Action::PowerShell(field(input, &["command"])?)],
        "view" => vec![Action::Read(path?)],
        "grep" | "rg" | "Grep" => search(input, &["paths", "path"], &["glob"]),
        "str_replace_editor" | "Edit" if input["command"] == "view" => vec![Action::Read(path?)],
        "apply_patch" => patch(input)?,
        "Edit" | "Write" if path.is_err() => patch(input).context("it has no text in `path`")?,
        "create" | "edit" | "str_replace_editor" => vec![written(path?, input)],
        _ => return claude::call(tool, input),
    }))
}

fn write(decision: &Decision) -> Value {
    let permission =
        |word, reason| json!({"permissionDecision": word, "permissionDecisionReason": reason});
    match decision {
        Decision::NoOpinion => json!({}),
        Decision::Allow(reason) => permission("allow", *reason),
        Decision::Ask(reason) => permission("ask", reason),
        Decision::Deny(reason) => permission("deny", reason),
        Decision::Replace(output) => json!({"modifiedResult": output.document()}),
        Decision::Block(reason) | Decision::RefusePrompt(reason) => {
            json!({"decision": "block", "reason": reason})
        }
    }
}

struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: "preToolUse",
            output: &["postToolUse", "postToolUseFailure"],
            prompt: &["userPromptSubmitted"],
            start: "sessionStart",
            stop: "agentStop",
        }
    }

    fn entry(&self, hook: &Hook) -> Value {
        json!({"type": "command", "bash": hook.script, "powershell": hook.script, "timeoutSec": hook.seconds})
    }

    /// The line for PowerShell was the bare call. Only the line before it tells which event's it is.
    fn own_upgrades(&self, installation: &Installation) -> Vec<Change> {
        let (call, present) = (installation.command, installation.present);
        let present = present.replace("\r\n", "\n");
        let bare = format!("\"powershell\": {}", json!(call));
        let Some((before, _)) = present.split_once(&bare) else {
            return Vec::new();
        };
        let separator = &before[before.trim_end().len()..];
        let upgrade = |guards_tools| {
            let line = json!(installation.if_missing.agent_hook(call, guards_tools));
            Change::Replace {
                old: format!("{line},{separator}{bare}"),
                new: format!("{line},{separator}\"powershell\": {line}"),
            }
        };
        vec![upgrade(true), upgrade(false)]
    }

    fn probe(&self, input: Value) -> Value {
        json!({"toolName": "bash", "toolArgs": input})
    }

    fn settings(&self, hooks: Value, _installation: &Installation) -> Value {
        json!({"version": 1, "hooks": hooks})
    }

    fn stop_seconds(&self, timeout: Option<u64>) -> u64 {
        timeout.unwrap_or(30)
    }
}
