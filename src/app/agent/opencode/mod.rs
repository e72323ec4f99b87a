//! OpenCode, through the plugin beside this file.

use anyhow::Result;
use serde_json::Value;

use super::claude;
use super::definition::{Agent, Clue};
use super::event::{Event, Trigger};
use super::payload::{field, other_tool, patch, search, written};
use super::plugin::Plugin;
use super::protocol::Protocol;
use crate::app::guard::Action;

pub static AGENT: Agent = Agent {
    id: "opencode",
    name: "OpenCode",
    recognise: |payload| (payload["client"] == "opencode").then_some(Clue::OwnField),
    protocol: |_, _| PROTOCOL,
    tool_call_words: &["tool_name", "tool_input"],
    stop_words: &["Stop", "stop_hook_active"],
    signs: &[
        ".opencode",
        "opencode.json",
        "opencode.jsonc",
        ".config/opencode",
    ],
    project_file: ".opencode/plugins/banister.js",
    user_file: ".config/opencode/plugins/banister.js",
    user_folder_variable: None,
    trust_step: None,
    hooks: &Plugin {
        code: include_str!("plugin.js"),
    },
};

const PROTOCOL: Protocol = Protocol {
    read_event: |payload| Ok(Event::new(payload, claude::trigger(payload, call)?)),
    // A plugin has no say in its prompts.
    can_ask: false,
    can_approve: false,
    ..claude::PROTOCOL
};

fn call(tool: &str, input: &Value) -> Result<Trigger> {
    let path = || field(input, &["filePath"]);
    Ok(Trigger::call(match tool {
        "bash" => {
            return Ok(Trigger::ToolCall {
                actions: vec![Action::Shell(field(input, &["command"])?)],
                folder: field(input, &["workdir"]).ok(),
            });
        }
        "read" => vec![Action::Read(path()?)],
        "grep" => search(input, &["path"], &["include"]),
        "write" | "edit" => vec![written(path()?, input)],
        "apply_patch" => patch(input)?,
        // Its `command` names the slash command that started the subagent.
        "task" => Vec::new(),
        _ => vec![other_tool(tool, input)],
    }))
}
