//! What a script does when it is run: the files that it touches, the commands that it starts and
//! what it prints. The code is followed from its top, into the functions that it calls.

mod calls;
mod evaluate;
mod imports;
mod library;
mod value;

use anyhow::Result;

use evaluate::Evaluator;

/// Stands in a text for each part that is only known when the script runs.
pub const UNKNOWN: char = '\0';
/// Stands in the code itself for such a part, because the parsers take no NUL character.
pub const PLACEHOLDER: &str = "__unknown__";

/// What a script can see of the machine.
pub struct Surroundings<'a> {
    pub home: Option<&'a str>,
    /// The script's own file. Its ending gives the language.
    pub path: &'a str,
    pub args: &'a [String],
}

#[derive(Default)]
pub struct Script {
    pub actions: Vec<Action>,
    /// It may reach a service or a database in a way that is not among its actions.
    pub may_reach_out: bool,
}

pub struct Action {
    pub operation: Operation,
    pub line: usize,
    /// No condition of unknown outcome stands before it.
    pub is_sure: bool,
}

pub enum Operation {
    /// The path may be a glob.
    File(FileUse, String),
    ChangeFolder(String),
    Run {
        command: Command,
        folder: Option<String>,
    },
    Sql(String),
    /// A library's call that empties a table or a database.
    EmptyStore(String),
    PrintEnvironment,
    PrintVariable(String),
    RunDownload,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileUse {
    Read,
    Write,
    Append,
    Delete,
    DeleteTree,
}

pub enum Command {
    Shell(String),
    Words(Vec<String>),
}

pub fn read(text: &str, surroundings: &Surroundings) -> Result<Script> {
    let tree = super::parse(surroundings.path, text)?;
    let mut script = Evaluator::run(&tree.root, surroundings);
    script.may_reach_out |= !tree.errors.is_empty();
    Ok(script)
}
