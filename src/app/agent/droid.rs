//! Factory's Droid. Its events and answers have Claude Code's shape, with tools of its own.

use anyhow::Result;
use serde_json::{Value, json};

use super::claude;
use super::definition::{Agent, Clue, Installation};
use super::event::{Event, Trigger};
use super::json_hooks::{Events, Hook, JsonHooks};
use super::payload::{field, patch, search, written};
use super::protocol::Protocol;
use crate::app::guard::Action;
use crate::base::{documents, text};

pub static AGENT: Agent = Agent {
    id: "droid",
    name: "Droid",
    recognise,
    protocol: |_, _| PROTOCOL,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["Stop", "stop_hook_active"],
    signs: &[".factory"],
    project_file: ".factory/hooks.json",
    user_file: ".factory/hooks.json",
    user_folder_variable: None,
    trust_step: None,
    hooks: &HookSettings,
};

const PROTOCOL: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, claude::trigger(payload, call)?)),
    // `droid exec` runs a call that is answered with `ask`.
    can_ask: false,
    can_approve: false,
    can_mask: false,
    ..claude::PROTOCOL
};

fn recognise(payload: &Value) -> Option<Clue> {
    let transcript = payload["transcript_path"].as_str().unwrap_or_default();
    (transcript.contains(".factory") || payload["tool_name"] == "Execute")
        .then_some(Clue::RareField)
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    Ok(Trigger::call(match tool {
        "Execute" => vec![Action::in_system_shell(field(input, &["command"])?)],
        "Create" => vec![written(field(input, &["file_path"])?, input)],
        "ApplyPatch" => patch(input)?,
        "Grep" => search(input, &["path"], &["glob_pattern"]),
        _ => return claude::call(tool, input),
    }))
}

/// The events stand at the top level of the file.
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
        json!({"hooks": [{"type": "command", "command": hook.script, "timeout": hook.seconds}]})
    }

    fn probe(&self, input: Value) -> Value {
        json!({"hook_event_name": "PreToolUse", "tool_name": "Execute", "tool_input": input})
    }

    /// An event in this file hides the same event in `settings.json`, so the hooks there are carried over.
    fn settings(&self, mut hooks: Value, installation: &Installation) -> Value {
        let read = |text: &str| documents::json(text).unwrap_or_default();
        let beside = text::read(&installation.file.with_file_name("settings.json"));
        let (beside, present) = (
            read(&beside.unwrap_or_default()),
            read(installation.present),
        );
        for (event, theirs) in documents::entries(&beside["hooks"]) {
            if let Some(Value::Array(ours)) =
                hooks.get_mut(event).filter(|_| present[event].is_null())
            {
                ours.extend_from_slice(documents::items(theirs));
            }
        }
        hooks
    }

    fn hooks_in<'a>(&self, settings: &'a Value) -> &'a Value {
        settings
    }

    fn stop_seconds(&self, timeout: Option<u64>) -> u64 {
        timeout.unwrap_or(60)
    }
}
