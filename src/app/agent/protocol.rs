//! How a client's events are read, and what can be said to it. It ignores a refusal in another's shape.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::answer::{Answer, Decision};
use super::definition::Agent;
use super::event::{Event, Trigger};
use crate::secrets::{Layout, Redacted, Scanner};

pub const SECOND_HOOK_SUFFIX: &str = " native";

#[derive(Clone, Copy)]
pub struct Protocol {
    pub read_event: fn(&Value) -> Result<Event>,
    pub write_decision: fn(&Decision) -> Value,
    /// The client puts an `ask` to the person. Where it does not, the call is refused instead.
    pub can_ask: bool,
    /// The client skips its own prompt on `allow`.
    pub can_approve: bool,
    /// The client takes a replacement for a tool's output.
    pub can_mask: bool,
    /// Unless the call is refused now, the client sends it again in an event with more powers.
    pub is_preliminary: bool,
    /// The field of an answer that the person is shown. Without one, notes go to standard error.
    pub notes_field: Option<&'static str>,
    /// The client may take silence for a failure, so even no opinion is printed.
    pub needs_answer: bool,
    /// The client runs Claude Code's hooks as well as this one.
    pub is_second_hook: bool,
    /// This hook is Claude Code's, and is run by a client that may have one of its own.
    pub imported_by: Option<&'static Agent>,
}

impl Protocol {
    pub fn read(self, payload: &Value) -> Result<Event> {
        ensure!(payload.is_object(), "it is not a JSON object");
        let mut event = (self.read_event)(payload)?;
        // With one count of attempts between two hooks, one would give up just as the other sends
        // the agent back, and the turn might never end.
        if self.is_second_hook {
            event.session.push_str(SECOND_HOOK_SUFFIX);
        }
        if let Trigger::Output(output) = &mut event.trigger {
            output.is_replaceable &= self.can_mask;
        }
        Ok(event)
    }

    /// The one line of JSON to print, or nothing for no opinion.
    pub fn write(self, answer: &Answer) -> Option<Redacted> {
        let mut object = (self.write_decision)(&answer.decision);
        if let Some(field) = self.notes_field.filter(|_| !answer.notes.is_empty()) {
            object[field] = String::from(answer.message()).into();
        }
        let is_empty = object.as_object().is_none_or(|fields| fields.is_empty());
        (self.needs_answer || !is_empty).then(|| match &answer.decision {
            Decision::Replace(output) => output.answer_line(&object),
            _ => Scanner::default().redact_json(object, Layout::OneLine),
        })
    }
}
