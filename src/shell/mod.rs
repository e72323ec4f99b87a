//! Text to invocations: works out what a command line would run, without running any of it.
//!
//! `parse` and `words` turn text into `syntax`; the other modules follow it as a shell would.

mod braces;
mod builtins;
mod call;
mod expand;
mod extent;
mod folders;
mod loops;
pub mod parse;
pub mod patch;
pub mod programs;
mod state;
pub mod syntax;
mod value;
mod variables;
mod walk;
mod words;
pub mod workspace;

use std::path::{Path, PathBuf};

pub use builtins::whole_environment;
pub use value::{Doubt, Taint, UNKNOWN, Value};
pub use words::unescape;

use crate::shell::programs::Effect;
use crate::shell::workspace::Workspace;

pub const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 40;
/// Statements followed, counting each round of a loop.
const MAX_STEPS: usize = 20_000;
/// Words in a script. What is quoted or in a here-document does not add to them.
const MAX_WORDS: usize = 20_000;
/// Words that one word may expand to.
const MAX_EXPANSION: usize = 10_000;
/// Text that all expansions together may produce.
const MAX_EXPANDED_BYTES: usize = 64 << 20;

/// One program that would run, with its words expanded.
#[derive(Clone, Debug)]
pub struct Call {
    /// The program's name without its folder.
    pub program: String,
    /// The first word as written.
    pub path: Value,
    pub args: Vec<Value>,
    /// `None` after a `cd` to an unknown place.
    pub cwd: Option<PathBuf>,
    /// The variables that the command line itself sets or exports for this program.
    pub env: Vec<(String, Value)>,
    /// `None` if nothing is piped or redirected in.
    pub stdin: Option<Value>,
}

impl Call {
    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.env
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|(_, value)| value)
    }

    /// The words for a person to read, with `…` for what is only known when it runs.
    pub fn line(&self) -> String {
        let words = std::iter::once(&self.path).chain(&self.args);
        words.map(Value::quoted).collect::<Vec<_>>().join(" ")
    }
}

/// A call, or a bare redirect, and what it does.
#[derive(Debug)]
pub struct Step {
    pub call: Option<Call>,
    pub effects: Vec<Effect>,
    /// The program is known to do nothing but the reads among its effects.
    pub only_reads: bool,
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub steps: Vec<Step>,
    /// What could not be understood.
    pub gaps: Vec<String>,
    /// The first thing in the shell's own syntax that rules out a proof that the command only reads.
    pub unproven: Option<String>,
}

pub fn analyse(command: &str, cwd: &Path, workspace: &Workspace) -> Analysis {
    if command.len() > MAX_COMMAND_BYTES {
        let gap = format!(
            "it is longer than the limit of {} MiB",
            MAX_COMMAND_BYTES >> 20
        );
        return Analysis {
            gaps: vec![gap],
            ..Analysis::default()
        };
    }
    walk::Walk::run(command, cwd, workspace)
}
