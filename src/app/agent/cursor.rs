//! Cursor, from its documentation.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::answer::Decision;
use super::claude;
use super::definition::{Agent, Clue, Installation, TRUST_THE_FOLDER};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks, Shell, registers};
use super::payload::{field, has, other_tool, search, unpacked, written};
use super::protocol::Protocol;
use super::second_call::launch_root;
use crate::app::guard::Action;

// The only events at which Cursor obeys `ask`. At any other, it runs the call.
const SHELL_EVENT: &str = "beforeShellExecution";
const MCP_EVENT: &str = "beforeMCPExecution";

const TOOL_EVENT: &str = "preToolUse";
const READ_EVENT: &str = "beforeReadFile";
const PROMPT_EVENT: &str = "beforeSubmitPrompt";
const MCP_PREFIX: &str = "MCP:";

pub static AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    recognise,
    protocol,
    tool_call_words: &["tool_name", "tool_input", SHELL_EVENT, READ_EVENT],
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
    let event = payload["hook_event_name"].as_str().unwrap_or_default();
    Protocol {
        read_event: |payload| Ok(Event::new(payload, trigger(payload)?)),
        write_decision: match event {
            PROMPT_EVENT => write_for_prompt,
            _ => write,
        },
        can_ask: matches!(event, SHELL_EVENT | MCP_EVENT),
        can_approve: true,
        can_mask: true,
        is_preliminary: is_named && event == TOOL_EVENT && has_later_event(payload),
        notes_field: None,
        needs_answer: true,
        is_second_hook: is_named,
        imported_by: (!is_named).then_some(&AGENT),
    }
}

/// Whether the settings that lead here also register the event of this tool. Older ones do not.
fn has_later_event(payload: &Value) -> bool {
    let later = match payload["tool_name"].as_str() {
        Some("Shell") => SHELL_EVENT,
        Some("Read") => READ_EVENT,
        Some(tool) if tool.starts_with(MCP_PREFIX) => MCP_EVENT,
        _ => return false,
    };
    let project = payload["workspace_roots"][0].as_str();
    let project_file = project.map(|root| AGENT.file(&launch_root(Path::new(root)), false));
    let user_file = std::env::home_dir().map(|home| AGENT.file(&home, true));
    let mut files = project_file.into_iter().chain(user_file);
    files
        .find(|file| registers(&HookSettings, file, &[TOOL_EVENT]))
        .is_some_and(|file| registers(&HookSettings, &file, &[later]))
}

fn trigger(payload: &Value) -> Result<Trigger> {
    Ok(match field(payload, &["hook_event_name"])?.as_str() {
        SHELL_EVENT => Trigger::call(vec![Action::Shell(field(payload, &["command"])?)]),
        MCP_EVENT => {
            let tool = field(payload, &["tool_name"])?;
            let server = payload["mcp_server_name"].as_str();
            let name = server.map_or(tool.clone(), |server| format!("mcp__{server}__{tool}"));
            Trigger::call(vec![other_tool(&name, &payload["tool_input"])])
        }
        READ_EVENT => Trigger::call(vec![Action::Read(field(payload, &["file_path"])?)]),
        TOOL_EVENT | "PreToolUse" => {
            call(&field(payload, &["tool_name"])?, &payload["tool_input"])?
        }
        "postToolUse" | "PostToolUse" => {
            let is_mcp =
                field(payload, &["tool_name"]).is_ok_and(|name| name.starts_with(MCP_PREFIX));
            Trigger::output(
                &payload["tool_input"],
                &unpacked(&payload["tool_output"]),
                is_mcp,
            )
        }
        PROMPT_EVENT | "UserPromptSubmit" => Trigger::prompt(payload),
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
        _ => return claude::call(tool, input),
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

fn write_for_prompt(decision: &Decision) -> Value {
    match decision {
        Decision::NoOpinion => json!({"continue": true}),
        _ => write(decision),
    }
}

struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: TOOL_EVENT,
            output: &["postToolUse"],
            prompt: &[PROMPT_EVENT],
            start: "sessionStart",
            stop: "stop",
        }
    }

    fn later_tool_events(&self) -> &'static [&'static str] {
        &[SHELL_EVENT, MCP_EVENT, READ_EVENT]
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
