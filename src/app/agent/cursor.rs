//! Cursor, from its documentation.

use anyhow::Result;
use serde_json::{Value, json};

use super::answer::Decision;
use super::definition::{Agent, Clue, Installation, TRUST_THE_FOLDER};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks, Shell};
use super::payload::{field, has, other_tool, search, unpacked, written};
use super::protocol::Protocol;
use crate::app::guard::Action;

// The only events at which Cursor obeys `ask`. At any other, it runs the call.
const SHELL_EVENT: &str = "beforeShellExecution";
const MCP_EVENT: &str = "beforeMCPExecution";

pub static AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    recognise,
    protocol,
    tool_call_words: &["tool_name", "tool_input", SHELL_EVENT, "beforeReadFile"],
    stop_words: &["stop", "loop_count"],
    signs: &[".cursor", ".cursorrules"],
    project_file: ".cursor/hooks.json",
    user_file: ".cursor/hooks.json",
    user_folder_variable: None,
    trust_step: Some(TRUST_THE_FOLDER),
    hooks: &HookSettings,
};

fn recognise(payload: &Value) -> Option<Clue> {
    (has(payload, "cursor_version") || has(payload, "workspace_roots")).then_some(Clue::OwnField)
}

fn protocol(payload: &Value, is_named: bool) -> Protocol {
    Protocol {
        read_event: |payload| Ok(Event::new(payload, trigger(payload)?)),
        write_decision: write,
        can_ask: payload["hook_event_name"] == SHELL_EVENT
            || payload["hook_event_name"] == MCP_EVENT,
        can_approve: true,
        notes_field: None,
        needs_answer: true,
        is_second_hook: is_named,
    }
}

fn trigger(payload: &Value) -> Result<Trigger> {
    Ok(match field(payload, &["hook_event_name"])?.as_str() {
        SHELL_EVENT => Trigger::call(vec![Action::Shell(field(payload, &["command"])?)]),
        MCP_EVENT => Trigger::call(vec![other_tool(
            &field(payload, &["tool_name"])?,
            &payload["tool_input"],
        )]),
        "beforeReadFile" => Trigger::call(vec![Action::Read(field(payload, &["file_path"])?)]),
        "preToolUse" | "PreToolUse" => {
            call(&field(payload, &["tool_name"])?, &payload["tool_input"])?
        }
        "postToolUse" | "PostToolUse" => {
            let is_mcp = field(payload, &["tool_name"]).is_ok_and(|name| name.starts_with("MCP:"));
            Trigger::output(
                &payload["tool_input"],
                &unpacked(&payload["tool_output"]),
                is_mcp,
            )
        }
        "beforeSubmitPrompt" | "UserPromptSubmit" => Trigger::prompt(payload),
        // A follow-up would restart an agent that the person has just interrupted.
        "stop" | "Stop"
            if payload["status"]
                .as_str()
                .is_none_or(|status| status == "completed") =>
        {
            Trigger::stop(
                payload["loop_count"]
                    .as_u64()
                    .is_some_and(|count| count > 0),
            )
        }
        _ => Trigger::Other,
    })
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = || field(input, &["file_path", "path", "target_file"]);
    Ok(Trigger::call(match tool {
        "Shell" => {
            let actions = vec![Action::Shell(field(input, &["command"])?)];
            return Ok(Trigger::ToolCall {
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

fn write(decision: &Decision) -> Value {
    let objection =
        |word, reason| json!({"permission": word, "user_message": reason, "agent_message": reason});
    match decision {
        Decision::NoOpinion => json!({}),
        Decision::Allow(_) => json!({"permission": "allow"}),
        Decision::Ask(reason) => objection("ask", reason),
        Decision::Deny(reason) => objection("deny", reason),
        Decision::Block(reason) => json!({"followup_message": reason}),
        Decision::Replace(output) => json!({"updated_mcp_tool_output": output.document()}),
        Decision::RefusePrompt(reason) => json!({"continue": false, "user_message": reason}),
    }
}

struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: "preToolUse",
            output: &["postToolUse"],
            prompt: &["beforeSubmitPrompt"],
            start: "sessionStart",
            stop: "stop",
        }
    }

    fn entry(&self, hook: &Hook) -> Value {
        json!({"command": hook.script, "timeout": hook.seconds, "failClosed": hook.guards_tools})
    }

    /// Its command-line client gives the event as a here-document.
    fn shells(&self) -> &'static [Shell] {
        &[
            Shell::Sh,
            Shell::ShWithHereDocument,
            Shell::PowerShellWithPipe,
        ]
    }

    fn probe(&self, input: Value) -> Value {
        json!({"hook_event_name": "preToolUse", "cursor_version": "1", "tool_name": "Shell", "tool_input": input})
    }

    fn settings(&self, hooks: Value, _installation: &Installation) -> Value {
        json!({"version": 1, "hooks": hooks})
    }
}
