//! What the hook tells an agent, before it is put in the client's own shape.

use crate::secrets::{Redacted, Scanner};

/// Clients cut a message at 10,000 characters.
const MAX_MESSAGE: usize = 9000;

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
    /// With the reason.
    Allow(&'static str),
    Ask(Redacted),
    Deny(Redacted),
    /// Sends the agent back to work at Stop.
    Block(Redacted),
}

impl Answer {
    /// Adds one line. It may quote a file's name, which must not start another.
    pub fn note(&mut self, text: &str) {
        self.notes.push(Scanner::default().redact(text).one_line());
    }

    /// All notes as one text, which is empty if there are none.
    pub fn message(&self) -> Redacted {
        Redacted::join(self.notes.iter().cloned(), "\n").shorten(MAX_MESSAGE)
    }
}
