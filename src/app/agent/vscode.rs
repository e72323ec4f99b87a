//! Copilot's agent in VS Code, from its source. It has no settings of its own: it runs the hooks of
//! Claude Code and of Copilot CLI, and sends both the same events.

use anyhow::Result;
use serde_json::{Value, json};

use super::answer::Decision;
use super::claude;
use super::event::{Event, Trigger};
use super::payload::{field, has, other_tool, patch, search, written};
use super::protocol::Protocol;
use crate::app::guard::Action;
use crate::base::documents::items;

const TERMINAL: &str = "run_in_terminal";

/// Tells its events from those that Copilot CLI sends to Claude Code's hooks.
pub fn is_sender(payload: &Value) -> bool {
    match claude::event_name(payload).as_deref() {
        Ok("Stop") => !has(payload, "stop_reason"),
        Ok("PreToolUse" | "PostToolUse") => {
            has(payload, "tool_use_id")
                || has(payload, "tool_response")
                || has(&payload["tool_input"], "filePath")
                || payload["tool_name"] == TERMINAL
        }
        // Both have the same answer to the other events.
        _ => has(payload, "hookEventName"),
    }
}

pub fn protocol(is_named: bool) -> Protocol {
    Protocol {
        read_event: |payload| Ok(Event::new(payload, claude::trigger(payload, call)?)),
        write_decision: write,
        // Its terminal stays where a `cd` left it, and the event does not say where that is.
        can_approve: false,
        can_mask: false,
        is_second_hook: is_named,
        ..claude::PROTOCOL
    }
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = |input| field(input, &["filePath"]);
    Ok(Trigger::call(match tool {
        TERMINAL => vec![Action::in_system_shell(field(input, &["command"])?)],
        "create_and_run_task" => vec![other_tool("run_command", &input["task"])],
        "read_file" | "view_image" => vec![Action::Read(path(input)?)],
        "grep_search" => search(input, &[], &["includePattern"]),
        "create_file"
        | "insert_edit_into_file"
        | "replace_string_in_file"
        | "edit_notebook_file" => {
            vec![written(path(input)?, input)]
        }
        "multi_replace_string_in_file" => items(&input["replacements"])
            .iter()
            .map(|edit| Ok(written(path(edit)?, edit)))
            .collect::<Result<_>>()?,
        "apply_patch" => patch(input)?,
        // Its paths name the agent's own notes, which are not on the disk there.
        "memory" => Vec::new(),
        _ => return claude::call(tool, input),
    }))
}

fn write(decision: &Decision) -> Value {
    let mut answer = claude::write(decision);
    if let Decision::Block(reason) = decision {
        answer["hookSpecificOutput"] =
            json!({"hookEventName": "Stop", "decision": "block", "reason": reason});
    }
    answer
}
