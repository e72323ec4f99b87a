//! Gemini CLI.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Decision, Kind, field, search, texts, written};
use crate::app::guard::Action;

pub const EVENTS: [&str; 4] = ["BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"];

pub fn read(payload: &Value) -> Result<Kind> {
    Ok(match field(payload, &["hook_event_name"])?.as_str() {
        "BeforeTool" => call(&field(payload, &["tool_name"])?, &payload["tool_input"])?,
        "AfterAgent" => Kind::stop(payload["stop_hook_active"] == true),
        _ => Kind::Other,
    })
}

fn call(tool: &str, input: &Value) -> Result<Kind> {
    let path = || field(input, &["file_path", "absolute_path"]);
    Ok(Kind::call(match tool {
        "run_shell_command" => {
            let actions = vec![Action::Shell(field(input, &["command"])?)];
            return Ok(Kind::ToolCall {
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
        _ => Vec::new(),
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

pub fn write(decision: &Decision) -> Value {
    match decision {
        Decision::NoOpinion | Decision::Allow => json!({}),
        Decision::Ask(reason) | Decision::Deny(reason) => {
            json!({"decision": "deny", "reason": reason})
        }
        Decision::Block(reason) => json!({"decision": "block", "reason": reason}),
    }
}
