//! The agents' hook protocols: a payload becomes an [`Event`], and an [`Answer`] becomes output.

mod claude;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde_json::Value;

use crate::guard::Action;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Agent {
    Claude,
}

#[derive(Debug)]
pub struct Event {
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// No actions means a tool that Banister does not know.
    ToolCall(Vec<Action>),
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
    pub notes: Vec<String>,
}

#[derive(Debug, Default)]
pub enum Decision {
    #[default]
    NoOpinion,
    Allow,
    Ask(String),
    Deny(String),
    /// Sends the agent back to work at Stop.
    Block(String),
}

impl Agent {
    pub fn recognise(_payload: &Value) -> Self {
        Self::Claude
    }

    pub fn read(self, payload: &Value) -> Result<Event> {
        if !payload.is_object() {
            bail!("it is not a JSON object");
        }
        let kind = match self {
            Self::Claude => claude::read(payload)?,
        };
        Ok(Event {
            session: field(payload, &["session_id"]).unwrap_or_default(),
            cwd: payload["cwd"].as_str().filter(|cwd| !cwd.is_empty()).map(PathBuf::from),
            kind,
        })
    }

    /// The one JSON object to print, or nothing for no opinion.
    pub fn write(self, answer: &Answer) -> Option<Value> {
        let object = match self {
            Self::Claude => claude::write(answer),
        };
        (!object.is_empty()).then_some(Value::Object(object))
    }
}

/// The first of these fields that is text.
fn field(object: &Value, names: &[&str]) -> Result<String> {
    let text = names.iter().find_map(|name| object[name].as_str());
    text.map(String::from).with_context(|| format!("it has no text in `{}`", names[0]))
}
