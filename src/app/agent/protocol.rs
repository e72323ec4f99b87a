//! Which protocol an event is in, and what can be said in it. A client ignores a refusal in another's shape.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Agent, Answer, Event, Kind, claude, codex, copilot, cursor, field, gemini};
use crate::base::paths;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Claude,
    Codex,
    Gemini,
    Copilot,
    /// Copilot running the hooks in Claude Code's settings.
    CopilotAsClaude,
    Cursor {
        can_ask: bool,
        /// The hook names Cursor, so it is not the one that Cursor imports from Claude Code's settings.
        is_named: bool,
    },
}

impl Protocol {
    pub fn of(payload: &Value, named: Option<Agent>) -> Self {
        match named.unwrap_or_else(|| recognise(payload)) {
            Agent::Claude => Self::Claude,
            Agent::Codex => Self::Codex,
            Agent::Gemini => Self::Gemini,
            Agent::Copilot if copilot::is_native(payload) => Self::Copilot,
            Agent::Copilot => Self::CopilotAsClaude,
            Agent::Cursor => Self::Cursor {
                can_ask: payload["hook_event_name"] == cursor::SHELL_EVENT,
                is_named: named.is_some(),
            },
        }
    }

    pub fn read(self, payload: &Value) -> Result<Event> {
        ensure!(payload.is_object(), "it is not a JSON object");
        let mut kind = match self {
            Self::Claude => claude::read(payload),
            Self::Codex => codex::read(payload),
            Self::Gemini => gemini::read(payload),
            Self::Copilot => copilot::read_native(payload),
            Self::CopilotAsClaude => copilot::read_claude_format(payload),
            Self::Cursor { .. } => cursor::read(payload),
        }?;
        let mut session =
            field(payload, &["conversation_id", "session_id", "sessionId"]).unwrap_or_default();
        // These clients also run Claude Code's hooks. With one count of attempts between two hooks,
        // one would give up just as the other sends the agent back, and the turn might never end.
        if matches!(self, Self::Copilot | Self::Cursor { is_named: true, .. }) {
            session.push_str(" native");
        }
        let cwd = payload["cwd"].as_str().filter(|cwd| !cwd.is_empty());
        let mut cwd = cwd
            .or_else(|| payload["workspace_roots"][0].as_str())
            .map(PathBuf::from);
        // Codex gives the command's folder, but starts the hook in the project, whose policy follows the agent out.
        if let (Self::Codex, Kind::ToolCall { folder, .. }) = (self, &mut kind) {
            *folder = cwd
                .take_if(|cwd| paths::work_tree_root(cwd).is_none())
                .map(|cwd| cwd.display().to_string());
        }
        Ok(Event { session, cwd, kind })
    }

    /// Codex and Cursor run a call that is answered with `ask`, and Gemini CLI hangs if nobody is there.
    pub fn can_ask(self) -> bool {
        match self {
            Self::Claude | Self::Copilot | Self::CopilotAsClaude => true,
            Self::Codex | Self::Gemini => false,
            Self::Cursor { can_ask, .. } => can_ask,
        }
    }

    pub fn can_approve(self) -> bool {
        !matches!(self, Self::Codex | Self::Gemini)
    }

    /// Whether an answer has a place for notes to the person.
    pub fn carries_notes(self) -> bool {
        !matches!(self, Self::Copilot | Self::Cursor { .. })
    }

    /// The one JSON object to print, or nothing for no opinion.
    pub fn write(self, answer: &Answer) -> Option<Value> {
        let mut object = match self {
            Self::Claude | Self::Codex | Self::CopilotAsClaude => claude::write(&answer.decision),
            Self::Gemini => gemini::write(&answer.decision),
            Self::Copilot => copilot::write(&answer.decision),
            // Cursor may take silence for a failure, which refuses the call if the hook fails closed.
            Self::Cursor { .. } => return Some(cursor::write(&answer.decision)),
        };
        if self.carries_notes() && !answer.notes.is_empty() {
            object["systemMessage"] = String::from(answer.message()).into();
        }
        object
            .as_object()
            .is_some_and(|fields| !fields.is_empty())
            .then_some(object)
    }
}

/// The start of a session may be taken for another client's, which gets the same answer.
fn recognise(payload: &Value) -> Agent {
    let has = |name| payload.get(name).is_some();
    if has("prompt_id") {
        Agent::Claude
    } else if has("cursor_version") || has("workspace_roots") {
        Agent::Cursor
    } else if gemini::EVENTS
        .iter()
        .any(|event| payload["hook_event_name"] == *event)
    {
        Agent::Gemini
    } else if has("turn_id") || payload["tool_name"] == "apply_patch" && !has("timestamp") {
        Agent::Codex
    } else if has("timestamp") || copilot::is_native(payload) {
        Agent::Copilot
    } else {
        Agent::Claude
    }
}

/// Whether input that cannot be read was the end of a turn. Inside a JSON string these quotes would be escaped.
pub fn resembles_stop(input: &str) -> bool {
    let has_any = |words: &[&str]| {
        words
            .iter()
            .any(|word| input.contains(&format!("\"{word}\"")))
    };
    let is_call = has_any(&[
        "tool_name",
        "tool_input",
        "toolName",
        "toolArgs",
        cursor::SHELL_EVENT,
        "beforeReadFile",
    ]);
    !is_call
        && has_any(&[
            "Stop",
            "stop",
            "SubagentStop",
            "AfterAgent",
            "stopReason",
            "stop_hook_active",
            "loop_count",
        ])
}
