//! Calls: of the script's own functions, of libraries, and of methods on what is known.

use super::evaluate::{Evaluator, contains, fill, parent_folder};
use super::library::{self, Purpose};
use super::value::{Form, Source, Value};
use super::{Command, FileUse, Operation, UNKNOWN};
use crate::source::tree::{Node, Part, Syntax};

impl<'t> Evaluator<'t> {
    pub fn call(&mut self, call: &'t Node<'t>) -> Value {
        let Some(callee) = call.child(Part::Callee) else {
            return Value::default();
        };
        let name = callee.name().unwrap_or_default();
        let is_method = callee.is(Syntax::Member);
        let receiver = self.part(callee, Part::Receiver);
        let full_name = if is_method {
            let owner = receiver.library_name();
            owner.map(|owner| format!("{owner}.{name}"))
        } else {
            self.evaluate(callee).library_name().map(String::from)
        };
        let is_positional = |it: &&Node| !matches!(it.syntax, Syntax::Pair | Syntax::Lambda);
        let positional = call.arguments().filter(is_positional);
        let args: Vec<Value> = positional.map(|it| self.evaluate(it)).collect();

        let own = self.functions.get(name).copied();
        let purpose = full_name.as_deref().and_then(library::purpose);
        let value = match (own, purpose) {
            _ if callee.is(Syntax::Lambda) => self.enter(callee, &args, None),
            (Some(function), _) if !is_method || purpose.is_none() => {
                self.enter(function, &args, Some(call))
            }
            (_, Some(purpose)) => self.library_call(call, purpose, &args),
            _ if is_method => self.method(call, name, &receiver, &args),
            // SQLAlchemy wraps each statement in it.
            _ if name == "text" => Value::join(&args, ""),
            _ => Value::default(),
        };
        for callback in call.arguments().filter(|it| it.is(Syntax::Lambda)) {
            self.callback(callback, name, &receiver);
        }
        value
    }

    fn callback(&mut self, callback: &'t Node<'t>, method: &str, receiver: &Value) {
        let rest = Value::default().made_from(std::slice::from_ref(receiver));
        if library::ITERATING_METHODS.contains(&method) {
            self.for_each(receiver, &mut |this, item| {
                this.enter(callback, &[item, rest.clone()], None)
            });
        } else if library::CONTINUING_METHODS.contains(&method) {
            self.enter(callback, &[rest], None);
        } else {
            self.perhaps(|this| this.enter(callback, &[], None));
        }
    }

    /// Follows one of the script's own functions. `call` may give arguments by name.
    fn enter(
        &mut self,
        function: &'t Node<'t>,
        args: &[Value],
        call: Option<&'t Node<'t>>,
    ) -> Value {
        if self.calling.contains(&function.start) {
            return Value::default();
        }
        self.calling.push(function.start);
        let value = self.in_scope(|this| {
            let parameters = function.parts(Part::Parameter);
            for (index, parameter) in parameters.filter(|it| it.text != "self").enumerate() {
                let named = call.and_then(|call| call.entry(parameter.name()?));
                let value = match (named, args.get(index)) {
                    _ if parameter.text.starts_with(['*', '.']) => {
                        Value::list(args.get(index..).unwrap_or_default())
                    }
                    (Some(named), _) => this.evaluate(named),
                    (_, Some(value)) => value.clone(),
                    _ => this.part(parameter, Part::Value),
                };
                this.assign(parameter, value);
            }
            let last = this.part(function, Part::Body);
            this.returned.take().unwrap_or(last)
        });
        self.calling.pop();
        value
    }

    fn library_call(&mut self, call: &'t Node<'t>, purpose: Purpose, args: &[Value]) -> Value {
        let first = args.first().cloned().unwrap_or_default();
        match purpose {
            Purpose::File(usage) => {
                // shelljs takes options first.
                let paths = args.iter().find(|arg| !arg.as_text().starts_with('-'));
                self.use_files(call, usage, paths.unwrap_or(&first));
            }
            Purpose::Open => self.open(call, &first, args.get(1)),
            Purpose::ChangeFolder => self.act(call, Operation::ChangeFolder(first.as_text())),
            Purpose::Evaluate if first.sources.contains(&Source::Download) => {
                self.act(call, Operation::RunDownload);
            }
            // In Ruby and PHP, `exec` starts a command. In Python it takes code.
            Purpose::Evaluate if call.name() == Some("eval") || first.as_text().contains('(') => {}
            Purpose::Run | Purpose::Evaluate => self.start_command(call, args),
            Purpose::Print => self.print(call, args),
            Purpose::Download => {
                self.script.may_reach_out = true;
                return Value::default().with_source(Source::Download);
            }
            Purpose::Convert if first.sources.is_empty() => return first,
            Purpose::Convert => return Value::default().made_from(args),
            Purpose::ResolvePath => return self.resolve_path(args),
            Purpose::JoinPath => return Value::join(args, "/"),
            Purpose::ExpandPath => {
                let base_first: Vec<Value> = args.iter().rev().cloned().collect();
                return self.resolve_path(&base_first);
            }
            Purpose::ParentFolder => return parent_folder(&first.as_text()),
            Purpose::HomeFolder => return self.variable("HOME"),
            Purpose::WorkingFolder => return Value::text("."),
            Purpose::ReadVariable => return self.variable(&first.as_text()),
            // What is done to a file only if it is there costs as much as doing it anyway.
            Purpose::TestExistence => return Value::of(Form::Truth(true)),
            Purpose::Import => {
                self.script.may_reach_out |= call.name() == Some("require_relative");
                return self.module(&first.as_text());
            }
        }
        Value::default()
    }

    fn method(
        &mut self,
        call: &'t Node<'t>,
        name: &str,
        receiver: &Value,
        args: &[Value],
    ) -> Value {
        let first = args.first().cloned().unwrap_or_default();
        match (name, &receiver.form) {
            ("read_text" | "read_bytes", _) => self.use_files(call, FileUse::Read, receiver),
            ("write_text" | "write_bytes", _) => self.use_files(call, FileUse::Write, receiver),
            ("unlink", _) => self.use_files(call, FileUse::Delete, receiver),
            ("rmtree", _) => self.use_files(call, FileUse::DeleteTree, receiver),
            ("open", Form::Text(_)) => self.open(call, receiver, args.first()),
            ("exists" | "is_dir" | "is_file", Form::Text(_)) => {
                return Value::of(Form::Truth(true));
            }
            ("expanduser" | "joinpath" | "glob", Form::Text(_)) => {
                return self.resolve_path(&[std::slice::from_ref(receiver), args].concat());
            }
            ("format", Form::Text(template)) => return fill(template, "{}", args),
            ("split", Form::Text(text)) if matches!(first.known_text(), None | Some(" ")) => {
                let words = text.split_whitespace().map(String::from);
                return Value::of(Form::Texts(words.collect()));
            }
            ("split", Form::Library(module)) if module == "shlex" => return first,
            ("join", Form::Text(separator)) if matches!(first.form, Form::Texts(_)) => {
                return Value::join(args, separator);
            }
            ("includes" | "include?", Form::Texts(items)) => return contains(items, &first),
            (_, Form::Library(_)) if library::CONVERTING_METHODS.contains(&name) => {
                return Value::default().made_from(std::slice::from_ref(receiver));
            }
            _ if library::CONVERTING_METHODS.contains(&name) => return receiver.clone(),
            (_, _) if library::SQL_METHODS.contains(&name) && takes_sql(call, &first) => {
                self.act(call, Operation::Sql(first.as_text()));
            }
            _ if empties_store(call, name) => {
                self.act(call, Operation::EmptyStore(call.chain().join(".")));
            }
            _ => {}
        }
        Value::default()
    }

    fn use_files(&mut self, call: &Node, usage: FileUse, paths: &Value) {
        // A path that is worked out at run time is ordinary programming, and nothing can be said of it.
        for path in paths.texts() {
            if !path.is_empty() && !path.contains(UNKNOWN) {
                self.act(call, Operation::File(usage, path));
            }
        }
    }

    fn open(&mut self, call: &'t Node<'t>, path: &Value, mode: Option<&Value>) {
        let named = call.entry("mode").map(|mode| self.evaluate(mode));
        let mode = named.as_ref().or(mode).map(Value::as_text);
        let usage = match mode.and_then(|mode| mode.chars().next()) {
            Some('w') => FileUse::Write,
            Some('a' | 'x') => FileUse::Append,
            _ => FileUse::Read,
        };
        self.use_files(call, usage, path);
    }

    /// A command is one line of shell, a list of words, or a program and then its words.
    fn start_command(&mut self, call: &'t Node<'t>, args: &[Value]) {
        let is_word = |arg: &&Value| matches!(arg.form, Form::Text(_) | Form::Texts(_));
        let words: Vec<&Value> = args.iter().take_while(is_word).collect();
        let command = match words[..] {
            [] => Command::Words(vec![UNKNOWN.into()]),
            [line] if matches!(line.form, Form::Text(_)) => Command::Shell(line.as_text()),
            _ => Command::Words(words.into_iter().flat_map(Value::texts).collect()),
        };
        let mut settings = std::iter::once(call).chain(call.arguments());
        let folder = settings.find_map(|it| it.entry("cwd").or(it.entry("chdir")));
        let folder = folder.map(|folder| self.evaluate(folder).as_text());
        self.act(call, Operation::Run { command, folder });
    }

    fn print(&mut self, call: &Node, args: &[Value]) {
        for source in Value::default().made_from(args).sources {
            match source {
                Source::Environment => self.act(call, Operation::PrintEnvironment),
                Source::Variable(name) => self.act(call, Operation::PrintVariable(name)),
                Source::Download => {}
            }
        }
    }
}

/// A pattern has an `exec` method too.
fn takes_sql(call: &Node, argument: &Value) -> bool {
    let receiver = call
        .child(Part::Callee)
        .and_then(|it| it.child(Part::Receiver));
    matches!(argument.form, Form::Text(_)) && !receiver.is_some_and(|it| it.is(Syntax::Regex))
}

fn empties_store(call: &Node, method: &str) -> bool {
    let chain = call.chain();
    let has_any = |names: &[&str]| chain.iter().any(|link| names.contains(link));
    let is_unfiltered = call
        .arguments()
        .all(|it| it.is(Syntax::Map) && it.children.is_empty())
        && !has_any(library::FILTERING_METHODS);
    let takes_all_rows = library::ROW_DELETING_METHODS.contains(&method)
        || matches!(method, "delete" | "truncate") && has_any(&["all", "query", "table"]);
    library::STORE_DROPPING_METHODS.contains(&method) || takes_all_rows && is_unfiltered
}
