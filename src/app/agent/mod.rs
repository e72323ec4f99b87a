//! The coding agents. Each is one module that fills in an [`Agent`], and one line in [`ALL`].

mod answer;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod definition;
mod droid;
mod event;
mod gemini;
mod json_hooks;
mod opencode;
mod payload;
mod pi;
mod plugin;
mod protocol;
mod second_call;
mod vscode;

use std::cmp::Reverse;

use clap::builder::PossibleValue;
use serde_json::Value;

pub use answer::{Answer, Decision};
pub use claude::prompt::are_allowed as client_allows;
pub use definition::{Agent, Installation};
pub use event::{Event, ToolOutput, Trigger};
pub use json_hooks::calls_banister;
pub use plugin::is_plugin;
pub use protocol::Protocol;
pub use second_call::is_answered_elsewhere;

pub static ALL: &[&Agent] = &[
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &cursor::AGENT,
    &droid::AGENT,
    &opencode::AGENT,
    &pi::AGENT,
];

/// Several clients read Claude Code's settings and speak its protocol. So its settings are always
/// written, their hooks name no agent, and a payload that shows no sender is taken for its own.
pub static DEFAULT: &Agent = &claude::AGENT;

/// The protocol of the agent that the hook's command names, or else of the one that sent `payload`.
pub fn protocol_of(payload: &Value, named: Option<&Agent>) -> Protocol {
    let agent = named.unwrap_or_else(|| recognise(payload));
    (agent.protocol)(payload, named.is_some())
}

/// For an answer to input that cannot be read.
pub fn default_protocol() -> Protocol {
    protocol_of(&Value::Null, Some(DEFAULT))
}

/// The start of a session may be taken for another client's, which gets the same answer.
fn recognise(payload: &Value) -> &'static Agent {
    ALL.iter()
        .filter_map(|agent| Some((*agent, (agent.recognise)(payload)?)))
        .min_by_key(|(_, clue)| Reverse(*clue))
        .map_or(DEFAULT, |(agent, _)| agent)
}

/// Whether input that cannot be read was the end of a turn.
pub fn resembles_stop(input: &str) -> bool {
    // Inside a JSON string these quotes would be escaped.
    let has = |word: &&str| input.contains(&format!("\"{word}\""));
    !ALL.iter().flat_map(|agent| agent.tool_call_words).any(has)
        && ALL.iter().flat_map(|agent| agent.stop_words).any(has)
}

impl clap::ValueEnum for &'static Agent {
    fn value_variants<'a>() -> &'a [Self] {
        ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.id))
    }
}
