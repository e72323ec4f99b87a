//! Claude Code.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Answer, Decision, Kind, field};
use crate::guard::Action;

pub fn read(payload: &Value) -> Result<Kind> {
    let event = field(payload, &["hook_event_name"])
        .or_else(|error| if payload["tool_name"].is_string() { Ok("PreToolUse".to_owned()) } else { Err(error) })?;
    Ok(match event.as_str() {
        "PreToolUse" => Kind::ToolCall(actions(&field(payload, &["tool_name"])?, &payload["tool_input"])?),
        "Stop" => {
            let tasks = payload["background_tasks"].as_array().into_iter().flatten();
            let running = tasks
                .filter(|task| task["status"].as_str().is_none_or(|status| matches!(status, "running" | "pending")));
            let background = running.map(|task| field(task, &["command"]).unwrap_or_default()).collect();
            Kind::Stop { is_repeat: payload["stop_hook_active"] == true, background }
        }
        _ => Kind::Other,
    })
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>> {
    let path = || field(input, &["file_path", "notebook_path", "path"]);
    Ok(vec![match tool {
        // A monitor may watch a socket instead of a command.
        "Monitor" if input["command"].is_null() => return Ok(Vec::new()),
        "Bash" | "Monitor" => Action::Shell(field(input, &["command"])?),
        "PowerShell" => Action::ForeignShell(field(input, &["command"])?),
        "Read" => Action::Read(path()?),
        "Grep" => {
            Action::Search { path: path().unwrap_or_else(|_| ".".to_owned()), glob: field(input, &["glob"]).ok() }
        }
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let edits = input["edits"].as_array().into_iter().flatten().chain([input]);
            let texts: Vec<String> = edits
                .flat_map(|edit| field(edit, &["content", "new_string", "new_source", "file_text", "new_str"]))
                .collect();
            Action::Write { path: path()?, text: texts.join("\n") }
        }
        _ => return Ok(Vec::new()),
    }])
}

pub fn write(answer: &Answer) -> Map<String, Value> {
    let mut object = Map::new();
    let decision = match &answer.decision {
        Decision::NoOpinion => None,
        Decision::Block(reason) => {
            object.extend([("decision".to_owned(), "block".into()), ("reason".to_owned(), reason.as_str().into())]);
            None
        }
        Decision::Allow => Some(("allow", "Banister: this command only reads.")),
        Decision::Ask(reason) => Some(("ask", reason.as_str())),
        Decision::Deny(reason) => Some(("deny", reason.as_str())),
    };
    if let Some((decision, reason)) = decision {
        let output =
            json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
        object.insert("hookSpecificOutput".to_owned(), output);
    }
    if !answer.notes.is_empty() {
        object.insert("systemMessage".to_owned(), answer.notes.join("\n").into());
    }
    object
}
