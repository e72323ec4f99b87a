//! Claude Code.

use anyhow::Result;
use serde_json::{Value, json};

use super::{APPROVAL, Decision, Kind, field, written};
use crate::app::guard::Action;

pub fn read(payload: &Value) -> Result<Kind> {
    let event = field(payload, &["hook_event_name"]).or_else(|error| {
        if payload["tool_name"].is_string() {
            Ok("PreToolUse".to_owned())
        } else {
            Err(error)
        }
    })?;
    Ok(match event.as_str() {
        "PreToolUse" => Kind::call(actions(
            &field(payload, &["tool_name"])?,
            &payload["tool_input"],
        )?),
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
            Kind::Stop {
                is_repeat: payload["stop_hook_active"] == true,
                background,
            }
        }
        _ => Kind::Other,
    })
}

pub fn actions(tool: &str, input: &Value) -> Result<Vec<Action>> {
    let path = || field(input, &["file_path", "notebook_path", "path"]);
    Ok(vec![match tool {
        // A monitor may watch a socket instead of a command.
        "Monitor" if input["command"].is_null() => return Ok(Vec::new()),
        "Bash" | "Monitor" => Action::Shell(field(input, &["command"])?),
        "PowerShell" => Action::ForeignShell(field(input, &["command"])?),
        "Read" => Action::Read(path()?),
        "Grep" => Action::Search {
            path: path().unwrap_or_else(|_| ".".to_owned()),
            glob: field(input, &["glob"]).ok(),
        },
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => written(path()?, input),
        _ => return Ok(Vec::new()),
    }])
}

pub fn write(decision: &Decision) -> Value {
    let (word, reason) = match decision {
        Decision::NoOpinion => return json!({}),
        Decision::Block(reason) => return json!({"decision": "block", "reason": reason}),
        Decision::Allow => ("allow", APPROVAL),
        Decision::Ask(reason) => ("ask", &**reason),
        Decision::Deny(reason) => ("deny", &**reason),
    };
    let output = json!({"hookEventName": "PreToolUse", "permissionDecision": word, "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": output})
}
