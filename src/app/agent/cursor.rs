//! Cursor, from its documentation.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Decision, Kind, field, search, written};
use crate::app::guard::Action;

/// The only event at which Cursor obeys `ask`.
pub const SHELL_EVENT: &str = "beforeShellExecution";

pub fn read(payload: &Value) -> Result<Kind> {
    Ok(match field(payload, &["hook_event_name"])?.as_str() {
        SHELL_EVENT => Kind::call(vec![Action::Shell(field(payload, &["command"])?)]),
        "beforeReadFile" => Kind::call(vec![Action::Read(field(payload, &["file_path"])?)]),
        "preToolUse" | "PreToolUse" => {
            call(&field(payload, &["tool_name"])?, &payload["tool_input"])?
        }
        // A follow-up would restart an agent that the person has just interrupted.
        "stop" | "Stop"
            if payload["status"]
                .as_str()
                .is_none_or(|status| status == "completed") =>
        {
            Kind::stop(
                payload["loop_count"]
                    .as_u64()
                    .is_some_and(|count| count > 0),
            )
        }
        _ => Kind::Other,
    })
}

fn call(tool: &str, input: &Value) -> Result<Kind> {
    let path = || field(input, &["file_path", "path", "target_file"]);
    Ok(Kind::call(match tool {
        "Shell" => {
            let actions = vec![Action::Shell(field(input, &["command"])?)];
            return Ok(Kind::ToolCall {
                actions,
                folder: field(input, &["working_directory", "cwd"]).ok(),
            });
        }
        "Read" => vec![Action::Read(path()?)],
        "Grep" => search(input, &["path", "file_path"], &["glob"]),
        "Write" | "StrReplace" => vec![written(path()?, input)],
        "Delete" => vec![Action::Delete(path()?)],
        _ => super::claude::actions(tool, input)?,
    }))
}

pub fn write(decision: &Decision) -> Value {
    let objection =
        |word, reason| json!({"permission": word, "user_message": reason, "agent_message": reason});
    match decision {
        Decision::NoOpinion => json!({}),
        Decision::Allow => json!({"permission": "allow"}),
        Decision::Ask(reason) => objection("ask", reason),
        Decision::Deny(reason) => objection("deny", reason),
        Decision::Block(reason) => json!({"followup_message": reason}),
    }
}
