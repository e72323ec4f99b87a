//! Claude Code, whose protocol several other clients copy.

mod permissions;
pub mod prompt;
mod settings;
mod shape;

use anyhow::Result;
use serde_json::{Value, json};

pub use settings::handler;

use super::answer::Decision;
use super::definition::{Agent, Clue};
use super::event::{Event, Trigger};
use super::payload::{field, has, other_tool, written};
use super::protocol::Protocol;
use crate::app::guard::Action;
use settings::HookSettings;

pub static AGENT: Agent = Agent {
    id: "claude",
    name: "Claude Code",
    recognise,
    protocol: |_, _| PROTOCOL,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["Stop", "SubagentStop", "stop_hook_active"],
    signs: &[".claude", "CLAUDE.md"],
    project_file: ".claude/settings.json",
    user_file: ".claude/settings.json",
    user_folder_variable: Some(settings::FOLDER_VARIABLE),
    trust_step: None,
    hooks: &HookSettings,
};

pub const PROTOCOL: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, trigger(payload, call)?)),
    write_decision: write,
    can_ask: true,
    can_approve: true,
    can_mask: true,
    is_preliminary: false,
    notes_field: Some("systemMessage"),
    needs_answer: false,
    is_second_hook: false,
    imported_by: None,
};

fn recognise(payload: &Value) -> Option<Clue> {
    has(payload, "prompt_id").then_some(Clue::OwnField)
}

pub fn event_name(payload: &Value) -> Result<String> {
    field(payload, &["hook_event_name", "hookEventName"]).or_else(|error| {
        if payload["tool_name"].is_string() {
            Ok("PreToolUse".to_owned())
        } else {
            Err(error)
        }
    })
}

/// `call` reads a tool's name and input, which is where the clients with these events differ.
pub fn trigger(payload: &Value, call: fn(&str, &Value) -> Result<Trigger>) -> Result<Trigger> {
    Ok(match event_name(payload)?.as_str() {
        "PreToolUse" => call(&field(payload, &["tool_name"])?, &payload["tool_input"])?,
        "PostToolUse" => Trigger::output(&payload["tool_input"], &payload["tool_response"], true),
        "PostToolUseFailure" => Trigger::output(&payload["tool_input"], &payload["error"], false),
        "UserPromptSubmit" => Trigger::prompt(payload),
        "Stop" => {
            let tasks = payload["background_tasks"].as_array().into_iter().flatten();
            let running = tasks.filter(|task| {
                task["status"]
                    .as_str()
                    .is_none_or(|status| matches!(status, "running" | "pending"))
            });
            let background = running
                .map(|task| field(task, &["command"]).unwrap_or_default())
                .collect();
            Trigger::Stop {
                is_repeat: payload["stop_hook_active"] == true,
                background,
            }
        }
        _ => Trigger::Other,
    })
}

pub fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = || field(input, &["file_path", "notebook_path", "path"]);
    Ok(Trigger::call(vec![match tool {
        // A monitor may watch a socket instead of a command.
        "Monitor" if input["command"].is_null() => return Ok(Trigger::call(Vec::new())),
        "Bash" | "Monitor" => Action::Shell(field(input, &["command"])?),
        "PowerShell" => Action::PowerShell(field(input, &["command"])?),
        "Read" => Action::Read(path()?),
        "Grep" => Action::Search {
            path: path().unwrap_or_else(|_| ".".to_owned()),
            glob: field(input, &["glob"]).ok(),
        },
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => written(path()?, input),
        _ => other_tool(tool, input),
    }]))
}

pub fn write(decision: &Decision) -> Value {
    let (word, reason) = match decision {
        Decision::NoOpinion => return json!({}),
        Decision::Block(reason) | Decision::RefusePrompt(reason) => {
            return json!({"decision": "block", "reason": reason});
        }
        Decision::Replace(output) => {
            let output =
                json!({"hookEventName": "PostToolUse", "updatedToolOutput": output.document()});
            return json!({"hookSpecificOutput": output});
        }
        Decision::Allow(reason) => ("allow", *reason),
        Decision::Ask(reason) => ("ask", &**reason),
        Decision::Deny(reason) => ("deny", &**reason),
    };
    let output = json!({"hookEventName": "PreToolUse", "permissionDecision": word, "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": output})
}
