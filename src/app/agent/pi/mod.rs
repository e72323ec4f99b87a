//! pi, through the extension beside this file.

use anyhow::Result;
use serde_json::Value;

use super::claude;
use super::definition::{Agent, Clue, TRUST_THE_FOLDER};
use super::event::{Event, Trigger};
use super::payload::{field, other_tool, search, written};
use super::plugin::Plugin;
use super::protocol::Protocol;
use crate::app::guard::Action;

pub static AGENT: Agent = Agent {
    id: "pi",
    name: "pi",
    recognise: |payload| (payload["client"] == "pi").then_some(Clue::OwnField),
    protocol,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["Stop", "stop_hook_active"],
    signs: &[".pi"],
    project_file: ".pi/extensions/banister.js",
    user_file: ".pi/agent/extensions/banister.js",
    user_folder_variable: None,
    trust_step: Some(TRUST_THE_FOLDER),
    hooks: &Plugin {
        code: include_str!("extension.js"),
    },
};

fn protocol(payload: &Value, _is_named: bool) -> Protocol {
    Protocol {
        read_event: |payload| Ok(Event::new(payload, claude::trigger(payload, call)?)),
        can_ask: payload["can_ask"] == true,
        // It has no prompts of its own to skip.
        can_approve: false,
        ..claude::PROTOCOL
    }
}

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = || field(input, &["path"]).map(as_pi_reads_it);
    Ok(Trigger::call(match tool {
        "bash" => vec![Action::Shell(field(input, &["command"])?)],
        "powershell" => vec![Action::PowerShell(field(input, &["command"])?)],
        "read" => vec![Action::Read(path()?)],
        "grep" => search(input, &["path"], &["glob"]),
        "write" | "edit" => vec![written(path()?, input)],
        _ => vec![other_tool(tool, input)],
    }))
}

/// It takes a file's URL for the file, and some versions drop the `@` of a mention.
fn as_pi_reads_it(path: String) -> String {
    match path.strip_prefix("file://") {
        Some(encoded) => percent_encoding::percent_decode_str(encoded)
            .decode_utf8_lossy()
            .into_owned(),
        None => path.trim_start_matches('@').to_owned(),
    }
}
