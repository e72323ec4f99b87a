//! Where a step stands when it is not on the command line itself: in a script, a task or a container.

use std::path::PathBuf;
use std::rc::Rc;

/// Something that a command runs in turn.
#[derive(Debug)]
pub struct Script {
    /// The command that runs it, for a person to read.
    pub command: String,
    /// Where that command stands. `None` is the command line.
    pub caller: Option<Origin>,
    /// `None` for code that the command itself holds.
    pub file: Option<Rc<ScriptFile>>,
    pub medium: Medium,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Shell,
    /// A program's source, or SQL.
    Code,
    /// A container or another machine, whose files are not these.
    Remote,
    /// Keys sent to a terminal, where something other than a shell may be listening.
    Keys,
}

#[derive(Debug)]
pub struct ScriptFile {
    pub path: PathBuf,
    /// From the project's root.
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl ScriptFile {
    pub fn new(path: PathBuf, name: String, text: String) -> Self {
        let after_breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self {
            line_starts: std::iter::once(0).chain(after_breaks).collect(),
            path,
            name,
            text,
        }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub script: Rc<Script>,
    /// From 1. `None` stands for the file as a whole.
    pub line: Option<usize>,
    /// Once the script runs, so does this: no condition of unknown outcome stands before it.
    pub is_sure: bool,
    /// What is printed here goes into a substitution.
    pub is_captured: bool,
    /// The offsets of the commands here count from the start of the file, unlike those in `eval`.
    pub has_offsets: bool,
}

impl Origin {
    /// This place and those that led to it, innermost first.
    pub fn links(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |origin| origin.script.caller.as_ref())
    }

    /// The way from the command line to here, such as `npm run fresh`, `scripts/reset.sh:12`.
    pub fn chain(&self) -> Vec<String> {
        let mut chain = Vec::new();
        for Self { script, line, .. } in self.links() {
            chain.extend(script.file.iter().map(|file| match line {
                Some(line) => format!("{}:{line}", file.name),
                None => file.name.clone(),
            }));
            if script.caller.is_none() || script.file.is_none() {
                chain.push(script.command.clone());
            }
        }
        chain.reverse();
        chain
    }
}
