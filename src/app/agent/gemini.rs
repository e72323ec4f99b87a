//! Gemini CLI.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::answer::{Decision, as_refusal};
use super::claude;
use super::definition::{Agent, Clue, TRUST_THE_FOLDER};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks};
use super::payload::{field, other_tool, search, texts, written};
use super::protocol::Protocol;
use crate::app::guard::Action;

pub static AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    recognise,
    protocol: |_, _| PROTOCOL,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["AfterAgent", "stop_hook_active"],
    signs: &[".gemini", "GEMINI.md"],
    project_file: ".gemini/settings.json",
    user_file: ".gemini/settings.json",
    user_folder_variable: None,
    trust_step: Some(TRUST_THE_FOLDER),
    hooks: &HookSettings,
};

const PROTOCOL: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, trigger(payload)?)),
    write_decision: write,
    // It hangs on `ask` if nobody is there.
    can_ask: false,
    can_approve: false,
    ..claude::PROTOCOL
};

fn recognise(payload: &Value) -> Option<Clue> {
    let event = payload["hook_event_name"].as_str()?;
    matches!(
        event,
        "BeforeTool" | "AfterTool" | "BeforeAgent" | "AfterAgent"
    )
    .then_some(Clue::EventName)
}

fn trigger(payload: &Value) -> Result<Trigger> {
    Ok(match field(payload, &["hook_event_name"])?.as_str() {
        "BeforeTool" => call(&tool_name(payload)?, &payload["tool_input"])?,
        "AfterTool" => {
            let content = &payload["tool_response"]["llmContent"];
            Trigger::output(&payload["tool_input"], content, true)
        }
        "BeforeAgent" => Trigger::prompt(payload),
        "AfterAgent" => Trigger::stop(payload["stop_hook_active"] == true),
        _ => Trigger::Other,
    })
}

/// Gemini's own spelling of an MCP tool does not show where the server's name ends.
fn tool_name(payload: &Value) -> Result<String> {
    let context = &payload["mcp_context"];
    match context["server_name"]
        .as_str()
        .zip(context["tool_name"].as_str())
    {
        Some((server, tool)) => Ok(format!("mcp__{server}__{tool}")),
        None => field(payload, &["tool_name"]),
    }
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = || field(input, &["file_path", "absolute_path"]);
    Ok(Trigger::call(match tool {
        "run_shell_command" => {
            let actions = vec![Action::Shell(field(input, &["command"])?)];
            return Ok(Trigger::ToolCall {
                actions,
                folder: field(input, &["dir_path", "directory"]).ok(),
            });
        }
        "read_file" => vec![Action::Read(path()?)],
        "read_many_files" => {
            let patterns = texts(input, &["include", "paths"]);
            ensure!(!patterns.is_empty(), "it has no text in `include`");
            patterns.into_iter().map(read_matching).collect()
        }
        "grep_search" | "search_file_content" => search(
            input,
            &["dir_path", "path"],
            &["include_pattern", "include"],
        ),
        "write_file" | "replace" => vec![written(path()?, input)],
        _ => vec![other_tool(tool, input)],
    }))
}

/// A file, a folder, or a glob under the folder that its literal start names.
fn read_matching(pattern: String) -> Action {
    let Some(wildcard) = pattern.find(['*', '?', '[', '{']) else {
        return Action::Search {
            path: pattern,
            glob: None,
        };
    };
    let folder = pattern[..wildcard]
        .rfind('/')
        .map_or(".", |slash| &pattern[..=slash]);
    Action::Search {
        path: folder.to_owned(),
        glob: Some(pattern),
    }
}

fn write(decision: &Decision) -> Value {
    match decision {
        Decision::NoOpinion | Decision::Allow(_) => json!({}),
        Decision::Ask(reason) | Decision::Deny(reason) => {
            json!({"decision": "deny", "reason": reason})
        }
        Decision::Replace(output) => json!({"decision": "deny", "reason": as_refusal(output)}),
        Decision::Block(reason) | Decision::RefusePrompt(reason) => {
            json!({"decision": "block", "reason": reason})
        }
    }
}

/// Its timeouts are in milliseconds.
struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: "BeforeTool",
            output: &["AfterTool"],
            prompt: &["BeforeAgent"],
            start: "SessionStart",
            stop: "AfterAgent",
        }
    }

    fn entry(&self, hook: &Hook) -> Value {
        json!({"hooks": [{"type": "command", "command": hook.script, "timeout": hook.seconds * 1000}]})
    }

    fn probe(&self, input: Value) -> Value {
        json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": input})
    }

    fn allows_comments(&self) -> bool {
        true
    }

    fn stop_seconds(&self, timeout: Option<u64>) -> u64 {
        timeout.unwrap_or(60_000) / 1000
    }
}
