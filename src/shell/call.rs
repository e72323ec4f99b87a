//! A program with its arguments, folder, variables and input.

use std::path::PathBuf;

use crate::base::paths;
use crate::shell::value::{Doubt, Value};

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
    pub fn new(
        mut words: Vec<Value>,
        cwd: Option<PathBuf>,
        env: Vec<(String, Value)>,
        stdin: Option<Value>,
    ) -> Self {
        let path = if words.is_empty() {
            Value::unknown(Doubt::Data)
        } else {
            words.remove(0)
        };
        // Names ignore case on macOS and Windows.
        let program = paths::file_name(&path)
            .trim_end_matches(".exe")
            .to_ascii_lowercase();
        Self {
            program,
            path,
            args: words,
            cwd,
            env,
            stdin,
        }
    }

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
