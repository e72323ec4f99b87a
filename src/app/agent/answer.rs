//! What the hook tells an agent, before it is put in the client's own shape.

use crate::secrets::{Masked, Redacted, Scanner};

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
    /// What the model gets in place of a tool's output.
    Replace(Masked),
    RefusePrompt(Redacted),
}

/// A masked output for a client that can only pass it off as a refusal, after which a model would try again.
pub fn as_refusal(output: &Masked) -> String {
    const PREFACE: &str =
        "The tool did run. This is its whole output, with the credentials in it masked:";
    format!("{PREFACE}\n{}", output.text())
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
