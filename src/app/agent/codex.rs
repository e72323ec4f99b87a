//! Codex. Its events and answers have Claude Code's shape, but it reads files only through the shell.

use anyhow::Result;
use serde_json::{Value, json};

use super::answer::{Decision, as_refusal};
use super::claude;
use super::definition::{Agent, Clue};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks};
use super::payload::{field, has, patch};
use super::protocol::Protocol;
use crate::app::guard::Action;
use crate::base::paths;

pub static AGENT: Agent = Agent {
    id: "codex",
    name: "Codex",
    recognise,
    protocol: |_, _| PROTOCOL,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["Stop", "stop_hook_active"],
    signs: &[".codex"],
    project_file: ".codex/hooks.json",
    user_file: ".codex/hooks.json",
    user_folder_variable: None,
    trust_step: Some(
        "approve each hook when Codex lists them; `codex exec` silently skips unapproved ones",
    ),
    hooks: &HookSettings,
};

const PROTOCOL: Protocol = Protocol {
    read_event,
    write_decision: write,
    // It runs a call that is answered with `ask`.
    can_ask: false,
    can_approve: false,
    ..claude::PROTOCOL
};

fn recognise(payload: &Value) -> Option<Clue> {
    // Copilot has a tool of this name too, and stamps its events.
    let is_patch = payload["tool_name"] == "apply_patch" && !has(payload, "timestamp");
    (has(payload, "turn_id") || is_patch).then_some(Clue::RareField)
}

fn read_event(payload: &Value) -> Result<Event> {
    let mut event = Event::new(payload, claude::trigger(payload, call)?);
    // Codex gives the command's folder, but starts the hook in the project, whose policy follows the agent out.
    if let Trigger::ToolCall { folder, .. } = &mut event.trigger {
        let outside = event
            .cwd
            .take_if(|cwd| paths::work_tree_root(cwd).is_none());
        *folder = outside.map(|cwd| cwd.display().to_string());
    }
    Ok(event)
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    Ok(Trigger::call(match tool {
        "apply_patch" => patch(input)?,
        "view_image" => vec![Action::Read(field(input, &["path"])?)],
        _ => return claude::call(tool, input),
    }))
}

fn write(decision: &Decision) -> Value {
    match decision {
        Decision::Replace(output) => json!({"decision": "block", "reason": as_refusal(output)}),
        _ => claude::write(decision),
    }
}

struct HookSettings;

impl JsonHooks for HookSettings {
    fn events(&self) -> Events {
        Events {
            tool: "PreToolUse",
            output: &["PostToolUse"],
            prompt: &["UserPromptSubmit"],
            start: "SessionStart",
            stop: "Stop",
        }
    }

    fn entry(&self, hook: &Hook) -> Value {
        json!({"hooks": [claude::handler(hook)]})
    }

    fn probe(&self, input: Value) -> Value {
        json!({"hook_event_name": "PreToolUse", "turn_id": "probe", "tool_name": "Bash", "tool_input": input})
    }
}
