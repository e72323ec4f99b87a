//! What an agent tells the hook, in terms that all clients share.

use std::path::PathBuf;

use serde_json::Value;

use super::payload::field;
use crate::app::guard::Action;

#[derive(Debug)]
pub struct Event {
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub trigger: Trigger,
    /// What the agent last told the person. Only some clients pass it on, at Stop.
    pub last_message: String,
    /// The client is known to ask the person about a command that its settings do not allow.
    pub is_client_cautious: bool,
}

#[derive(Debug)]
pub enum Trigger {
    ToolCall {
        /// Empty if there is nothing to judge.
        actions: Vec<Action>,
        /// Where the tool runs, if not in the event's folder. It may be relative to that.
        folder: Option<String>,
    },
    Output(ToolOutput),
    Prompt(String),
    Stop {
        /// A hook has already sent the agent back in this turn.
        is_repeat: bool,
        /// The commands of the tasks that are still running.
        background: Vec<String>,
    },
    Other,
}

/// What a tool gave back.
#[derive(Debug)]
pub struct ToolOutput {
    /// In the client's own shape, which a replacement must keep.
    pub content: Value,
    /// The file that the tool was given.
    pub path: Option<String>,
    /// The client has not yet shown it to the model, and takes another in its place.
    pub is_replaceable: bool,
}

impl Event {
    /// Reads the conversation and the folder from where clients usually put them.
    pub fn new(payload: &Value, trigger: Trigger) -> Self {
        let session = field(payload, &["conversation_id", "session_id", "sessionId"]);
        let cwd = payload["cwd"].as_str().filter(|cwd| !cwd.is_empty());
        let cwd = cwd.or_else(|| payload["workspace_roots"][0].as_str());
        let said = payload["last_assistant_message"]
            .as_str()
            .or(payload["prompt_response"].as_str());
        Self {
            session: session.unwrap_or_default(),
            cwd: cwd.map(PathBuf::from),
            trigger,
            last_message: said.unwrap_or_default().to_owned(),
            is_client_cautious: super::claude::prompt::is_cautious(payload),
        }
    }
}

impl Trigger {
    pub fn call(actions: Vec<Action>) -> Self {
        Self::ToolCall {
            actions,
            folder: None,
        }
    }

    pub fn output(input: &Value, content: &Value, is_replaceable: bool) -> Self {
        Self::Output(ToolOutput {
            content: content.clone(),
            path: field(input, &["file_path", "filePath", "path"]).ok(),
            is_replaceable,
        })
    }

    pub fn prompt(payload: &Value) -> Self {
        Self::Prompt(field(payload, &["prompt"]).unwrap_or_default())
    }

    pub fn stop(is_repeat: bool) -> Self {
        Self::Stop {
            is_repeat,
            background: Vec::new(),
        }
    }
}
