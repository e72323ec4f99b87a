//! Turns what a program's source does into the effects that a command would have.

use std::rc::Rc;

use super::files::is_too_large;
use crate::base::paths;
use crate::secrets;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::origin::{Medium, ScriptFile};
use crate::shell::parse::syntax::Part;
use crate::shell::value::{Taint, UNKNOWN, Value};
use crate::shell::walk::state::State;
use crate::shell::walk::{Streams, Walk};
use crate::shell::workspace::Mode;
use crate::source::actions::{self, Command, FileUse, Operation, Surroundings};

impl Walk<'_> {
    pub(super) fn run_inline_code(
        &mut self,
        call: &Call,
        code: &Value,
        extension: &str,
        args: &[Value],
        streams: &mut Streams,
    ) {
        let opening = if extension == "php" { "<?php " } else { "" };
        let text = format!("{opening}{}", code.replace(UNKNOWN, actions::PLACEHOLDER));
        let words = vec![call.path.clone()];
        let interpreter = Call::new(words, call.cwd.clone(), call.env.clone(), None);
        self.enter(&interpreter, None, Medium::Code, |walk| {
            let path = format!("{UNKNOWN}.{extension}");
            walk.run_code(&interpreter, &path, &text, args, streams);
        });
    }

    pub(super) fn run_code_file(
        &mut self,
        caller: &Call,
        script: &Call,
        file: &Rc<ScriptFile>,
        extension: &str,
        streams: &mut Streams,
    ) {
        if is_too_large(&file.text) {
            self.following.unread += 1;
            return;
        }
        let mut path = file.path.to_string_lossy().into_owned();
        if paths::extension(&file.name).is_empty() {
            path = format!("{path}.{extension}");
        }
        self.enter(caller, Some(file.clone()), Medium::Code, |walk| {
            walk.run_code(script, &path, &file.text, &script.args, streams);
        });
    }

    fn run_code(
        &mut self,
        call: &Call,
        path: &str,
        text: &str,
        args: &[Value],
        streams: &mut Streams,
    ) {
        let home = self.workspace.home.as_ref().and_then(|home| home.to_str());
        let args: Vec<String> = args.iter().map(|arg| arg.text.clone()).collect();
        let surroundings = Surroundings {
            home,
            path,
            args: &args,
        };
        let Ok(script) = actions::read(text, &surroundings) else {
            self.following.unread += 1;
            return;
        };
        self.following.unread += usize::from(script.may_reach_out);
        let mut state = State::of_shell(call);
        let is_in_memory = text.contains(":memory:");
        for action in script.actions {
            if is_in_memory && matches!(action.operation, Operation::Sql(_)) {
                continue;
            }
            self.with_origin(
                |origin| (origin.line, origin.is_sure) = (Some(action.line), action.is_sure),
                |walk| walk.perform(action.operation, call, &mut state, streams),
            );
        }
    }

    fn perform(
        &mut self,
        operation: Operation,
        call: &Call,
        state: &mut State,
        streams: &mut Streams,
    ) {
        let value = |text: &str| Value::data().with_text(text);
        match operation {
            Operation::File(usage, path) => self.use_file(usage, path, state),
            Operation::ChangeFolder(name) => {
                state.cwd = self.workspace.folder(&value(&name), state.cwd.as_deref());
            }
            Operation::Run { command, folder } => {
                let mut state = state.clone();
                if let Some(name) = folder {
                    state.cwd = self.workspace.folder(&value(&name), state.cwd.as_deref());
                }
                match command {
                    Command::Shell(line) => self.run_text(&value(&line), state, streams),
                    Command::Words(words) => {
                        let words = words.iter().map(|word| value(word)).collect();
                        let inner = Call::new(words, state.cwd.clone(), call.env.clone(), None);
                        self.call_within(inner, state, streams)
                    }
                };
            }
            Operation::Sql(sql) if self.drops_data(value(&sql)) => {
                self.record_deed(
                    Deed::DataLoss,
                    "this runs SQL that drops data from a database",
                );
            }
            Operation::EmptyStore(name) => {
                self.record_deed(
                    Deed::DataLoss,
                    format!("`{name}` drops data from a database"),
                );
            }
            Operation::PrintEnvironment => self.print(&Value::whole_environment(), streams),
            Operation::PrintVariable(name) if secrets::is_secret_variable(&name) => {
                let secret = Taint::Secret(format!("`${name}`").into());
                self.print(&Value::data().tainted(secret), streams);
            }
            Operation::RunDownload => {
                self.record_deed(Deed::RemoteCode, "this runs a downloaded script unread");
            }
            Operation::Sql(_) | Operation::PrintVariable(_) => {}
        }
    }

    pub(super) fn record_deed(&mut self, deed: Deed, what: impl Into<String>) {
        self.record(Effect::Deed(deed, what.into()));
    }

    /// Code in a file prints an error's details on many paths that are never taken.
    fn print(&self, output: &Value, streams: &mut Streams) {
        if self
            .origin
            .as_ref()
            .is_some_and(|origin| origin.is_sure || origin.script.file.is_none())
        {
            streams.stdout.append(output);
        }
    }

    fn use_file(&mut self, usage: FileUse, path: String, state: &mut State) {
        let mode = match usage {
            FileUse::Read => Mode::Read,
            FileUse::Write => Mode::Write,
            FileUse::Append => Mode::Append,
            FileUse::Delete => Mode::Delete,
            FileUse::DeleteTree => Mode::DeleteTree,
        };
        let word = if path.contains('*') {
            Part::Bare(path)
        } else {
            Part::Quoted(path)
        };
        for name in self.expand_all(&[vec![word]], state) {
            let access = self.workspace.access(&name, state.cwd.as_deref(), mode);
            if !access.is_stream() {
                self.record(Effect::File(access));
            }
        }
    }
}
