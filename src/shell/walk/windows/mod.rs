//! Follows PowerShell and cmd. A cmdlet or a built-in is judged as the program that does the same job, so
//! all shells share one set of models. Nothing here is ever proven to only read.

mod binding;
mod cmd;
mod cmdlets;
mod commands;
mod dotnet;
mod evaluate;
mod items;
mod launch;
mod paths;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use super::state::State;
use super::{PARSING_COST, Streams, Walk};
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::limits::check_depth;
use crate::shell::parse::windows::syntax::{Form, Node};
use crate::shell::parse::windows::{self, Language};
use crate::shell::value::{Doubt, Taint, Value};

/// What a command or an expression gives: any number of objects, each known by its text.
type Objects = Vec<Value>;

/// An argument with its value worked out.
#[derive(Clone)]
struct Word {
    objects: Objects,
    form: Form,
}

/// One running shell. Its branches are followed one after the other, and what they change becomes unknown.
struct Session<'w, 'a> {
    walk: &'w mut Walk<'a>,
    language: Language,
    cwd: Option<PathBuf>,
    /// The folders for `Pop-Location`.
    pushed: Vec<Option<PathBuf>>,
    variables: BTreeMap<String, Objects>,
    /// The earlier values of the variables that the current branch has set.
    overwritten: Vec<(String, Objects)>,
    functions: HashMap<String, Rc<Node>>,
    /// The functions being called, innermost last.
    calling: Vec<String>,
    /// The arguments of the innermost function or script.
    arguments: Vec<Word>,
    /// What goes to the screen past the pipeline, as with `Write-Host`.
    displayed: Objects,
    is_in_committed_script: bool,
}

impl<'w, 'a> Session<'w, 'a> {
    fn new(walk: &'w mut Walk<'a>, language: Language, shell: &Call) -> Self {
        walk.unproven("only the commands of a POSIX shell are approved");
        let inherited = shell
            .env
            .iter()
            .map(|(name, value)| (format!("ENV:{}", name.to_uppercase()), vec![value.clone()]));
        Self {
            walk,
            language,
            cwd: shell.cwd.clone(),
            pushed: Vec::new(),
            variables: inherited.collect(),
            overwritten: Vec::new(),
            functions: HashMap::new(),
            calling: Vec::new(),
            arguments: Vec::new(),
            displayed: Vec::new(),
            is_in_committed_script: false,
        }
    }

    fn finish(mut self, output: Objects, streams: &mut Streams) {
        self.displayed.extend(output);
        streams.stdout.append(&Value::join(&self.displayed, "\n"));
    }

    fn run_text(&mut self, text: &Value) -> Objects {
        match text.taint {
            Taint::Downloaded => {
                self.deed(
                    Deed::RemoteCode,
                    "this runs a downloaded script unread".to_owned(),
                );
                return Vec::new();
            }
            Taint::ShellSetup => return Vec::new(),
            _ if !self.walk.spend(text.len() * PARSING_COST) => return Vec::new(),
            _ => {}
        }
        match windows::script(text, self.language, self.walk.depth) {
            Ok(node) => self.deeper(|session| session.evaluate(&node)),
            Err(cause) => {
                self.walk.gap(cause);
                vec![Value::data()]
            }
        }
    }

    fn deeper(&mut self, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        if let Err(cause) = check_depth(self.walk.depth + 1) {
            self.walk.gap(cause);
            return vec![Value::data()];
        }
        self.walk.depth += 1;
        let output = follow(self);
        self.walk.depth -= 1;
        output
    }

    fn deed(&mut self, deed: Deed, what: String) {
        self.walk.record(Effect::Deed(deed, what));
    }

    fn call_of(&self, words: Vec<Value>, input: Option<&[Value]>) -> Call {
        let env = self.variables.iter().filter_map(|(name, objects)| {
            Some((name.strip_prefix("ENV:")?.to_owned(), text_of(objects)))
        });
        let stdin = input.map(|lines| Value::join(lines, "\n"));
        Call::new(words, self.cwd.clone(), env.collect(), stdin)
    }

    fn state(&self) -> State {
        State {
            cwd: self.cwd.clone(),
            ..State::default()
        }
    }

    /// Gives the lines that the program prints.
    fn run_program(&mut self, words: Vec<Value>, input: Option<&[Value]>) -> Objects {
        let (call, state) = (self.call_of(words, input), self.state());
        let mut streams = Streams::reading(call.stdin.clone());
        self.walk
            .spend(call.env.iter().map(|(_, value)| value.len() + 64).sum());
        self.walk.call_within(call, state, &mut streams);
        let output = streams.stdout;
        output.lines().map(|line| output.with_text(line)).collect()
    }

    /// Runs the program that does the same job, with its options in `start`.
    fn run_like(&mut self, start: &[&str], operands: &[Value], input: Option<&[Value]>) -> Objects {
        let start = start.iter().map(|word| Value::from(*word));
        self.run_program(start.chain(operands.iter().cloned()).collect(), input)
    }
}

/// The objects as one string, as between double quotes.
fn text_of(objects: &[Value]) -> Value {
    Value::join(objects, " ")
}

/// Something unknown that is made from the objects, and is as secret as they are.
fn derived_from(objects: &[Value]) -> Objects {
    vec![Value::data().tainted(text_of(objects).taint)]
}

/// A number or a truth value, which shows nothing of what it was made from.
fn measure() -> Objects {
    vec![Value::unknown(Doubt::Harmless)]
}

/// What they count for against the limit on expanded text.
fn size_of_objects(objects: &[Value]) -> usize {
    objects.iter().map(|object| object.len() + 64).sum()
}
