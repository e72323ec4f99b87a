//! The agents' hook protocols: a payload becomes an [`Event`], and an [`Answer`] becomes output.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod protocol;
mod tool_call;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

pub use protocol::{Protocol, resembles_stop};
pub use tool_call::answer_tool_call;

use crate::app::guard::Action;
use crate::secrets::{Redacted, Scanner};

const APPROVAL: &str = "Banister: this command only reads.";
/// Clients cut a message at 10,000 characters.
const MAX_MESSAGE: usize = 9000;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

#[derive(Debug)]
pub struct Event {
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    ToolCall {
        /// Empty for a tool that Banister does not know.
        actions: Vec<Action>,
        /// Where the tool runs, if not in the event's folder. It may be relative to that.
        folder: Option<String>,
    },
    Stop {
        /// A hook has already sent the agent back in this turn.
        is_repeat: bool,
        /// The commands of the tasks that are still running.
        background: Vec<String>,
    },
    Other,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub decision: Decision,
    /// For the person alone.
    pub notes: Vec<Redacted>,
}

#[derive(Debug, Default)]
pub enum Decision {
    #[default]
    NoOpinion,
    Allow,
    Ask(Redacted),
    Deny(Redacted),
    /// Sends the agent back to work at Stop.
    Block(Redacted),
}

impl Answer {
    pub fn note(&mut self, text: &str) {
        self.notes.push(Scanner::default().redact(text).inert());
    }

    /// All notes as one text, which is empty if there are none.
    pub fn message(&self) -> Redacted {
        Redacted::join(self.notes.iter().cloned(), "\n").shorten(MAX_MESSAGE)
    }
}

impl Kind {
    fn call(actions: Vec<Action>) -> Self {
        Self::ToolCall {
            actions,
            folder: None,
        }
    }

    fn stop(is_repeat: bool) -> Self {
        Self::Stop {
            is_repeat,
            background: Vec::new(),
        }
    }
}

/// The first of these fields that is text.
fn field(object: &Value, names: &[&str]) -> Result<String> {
    let text = names.iter().find_map(|name| object[name].as_str());
    text.map(String::from)
        .with_context(|| format!("it has no text in `{}`", names[0]))
}

/// The text in all of these fields, each of which may hold one or a list.
fn texts(object: &Value, names: &[&str]) -> Vec<String> {
    let values = names.iter().map(|name| &object[name]);
    let items = values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    items.filter_map(Value::as_str).map(String::from).collect()
}

fn search(input: &Value, path_fields: &[&str], glob_fields: &[&str]) -> Vec<Action> {
    let mut paths = texts(input, path_fields);
    if paths.is_empty() {
        paths.push(".".to_owned());
    }
    paths
        .into_iter()
        .map(|path| Action::Search {
            path,
            glob: field(input, glob_fields).ok(),
        })
        .collect()
}

fn written(path: String, input: &Value) -> Action {
    const NEW_TEXT: [&str; 6] = [
        "content",
        "new_string",
        "new_source",
        "file_text",
        "new_str",
        "contents",
    ];
    let edits = input["edits"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([input]);
    let texts: Vec<String> = edits.flat_map(|edit| texts(edit, &NEW_TEXT)).collect();
    Action::Write {
        path,
        text: texts.join("\n"),
    }
}

fn patch(input: &Value) -> Result<Vec<Action>> {
    let text = input.as_str().map_or_else(
        || field(input, &["command", "input", "patch"]),
        |text| Ok(text.into()),
    )?;
    let edits = crate::shell::patch::edits(&text);
    ensure!(!edits.is_empty(), "it has no patch that names a file");
    Ok(vec![Action::Patch(edits)])
}
