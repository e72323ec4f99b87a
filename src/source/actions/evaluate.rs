//! Follows statements and expressions, and keeps what is known of each variable.

use std::collections::HashMap;

use super::library::{CONVERTING_METHODS, ENVIRONMENTS};
use super::value::{Form, Source, Value};
use super::{Action, Command, Operation, PLACEHOLDER, Script, Surroundings, UNKNOWN};
use crate::base::paths;
use crate::source::tree::{Node, Part, Syntax};

/// Nodes visited, counting each call and each round of a loop.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 150;
/// Signs of the test for whether a file is run, as against imported.
const MAIN_TESTS: &[&str] = &["__name__", "require.main", "import.meta", "__FILE__"];

pub struct Evaluator<'t> {
    pub surroundings: &'t Surroundings<'t>,
    pub script: Script,
    pub functions: HashMap<&'t str, &'t Node<'t>>,
    /// Where each function that is being followed starts.
    pub calling: Vec<usize>,
    pub is_sure: bool,
    /// What the current function returned, once it has.
    pub returned: Option<Value>,
    variables: HashMap<&'t str, Value>,
    /// Each assignment with the value that it replaced, so that a scope can be left.
    history: Vec<(&'t str, Option<Value>)>,
    steps: usize,
    depth: usize,
}

impl<'t> Evaluator<'t> {
    pub fn run(root: &'t Node<'t>, surroundings: &'t Surroundings<'t>) -> Script {
        let functions = root.descendants().filter_map(named_function).collect();
        let mut evaluator = Self {
            surroundings,
            script: Script::default(),
            functions,
            calling: Vec::new(),
            is_sure: true,
            returned: None,
            variables: HashMap::new(),
            history: Vec::new(),
            steps: 0,
            depth: 0,
        };
        evaluator.evaluate(root);
        evaluator.script
    }

    pub fn act(&mut self, node: &Node, operation: Operation) {
        self.script.actions.push(Action {
            operation,
            line: node.line,
            is_sure: self.is_sure,
        });
    }

    pub fn bind(&mut self, name: &'t str, value: Value) {
        let old = self.variables.insert(name, value);
        self.history.push((name, old));
    }

    /// Runs `work`, then takes back its assignments.
    pub fn in_scope(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let start = self.history.len();
        let value = work(self);
        for (name, old) in self.history.split_off(start).into_iter().rev() {
            match old {
                Some(old) => self.variables.insert(name, old),
                None => self.variables.remove(name),
            };
        }
        value
    }

    /// Runs `work` as code that may not run. What it assigns is unknown afterwards.
    pub fn perhaps(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let (start, was_sure) = (self.history.len(), self.is_sure);
        self.is_sure = false;
        let value = work(self);
        (self.is_sure, self.returned) = (was_sure, None);
        for (name, _) in &self.history[start..] {
            let assigned = self.variables.get_mut(name);
            if let Some(value) = assigned.filter(|value| value.library_name().is_none()) {
                value.form = Form::Unknown;
            }
        }
        Value::default().made_from(&[value])
    }

    pub fn part(&mut self, node: &'t Node<'t>, part: Part) -> Value {
        match node.child(part) {
            Some(child) => self.evaluate(child),
            None => Value::default(),
        }
    }

    pub fn evaluate(&mut self, node: &'t Node<'t>) -> Value {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            self.script.may_reach_out = true;
            return Value::default();
        }
        if self.returned.is_some() {
            return Value::default();
        }
        self.depth += 1;
        let value = self.expression(node).unwrap_or_else(|| {
            self.statement(node);
            Value::default()
        });
        self.depth -= 1;
        value
    }

    fn children(&mut self, node: &'t Node<'t>) -> Vec<Value> {
        let children = node.children.iter();
        children.map(|child| self.evaluate(child)).collect()
    }

    fn expression(&mut self, node: &'t Node<'t>) -> Option<Value> {
        Some(match node.syntax {
            Syntax::Identifier => self.identifier(node.text),
            Syntax::String => self.string(node),
            Syntax::Number => Value::default(),
            Syntax::Boolean => Value::of(Form::Truth(node.text.eq_ignore_ascii_case("true"))),
            Syntax::List => Value::list(&self.children(node)),
            Syntax::Map => Value::default().made_from(&self.children(node)),
            Syntax::Await | Syntax::Spread | Syntax::Pair => self.part(node, Part::Value),
            Syntax::Call => self.call(node),
            Syntax::Member => {
                let receiver = self.part(node, Part::Receiver);
                self.member(&receiver, node.name().unwrap_or_default())
            }
            Syntax::Index => self.index(node),
            Syntax::Binary => self.binary(node),
            Syntax::Unary => match self.part(node, Part::Value).truth() {
                Some(truth) if matches!(node.operator, "!" | "not") => {
                    Value::of(Form::Truth(!truth))
                }
                _ => Value::default(),
            },
            Syntax::If => self.branch(node),
            Syntax::Other => self.other(node),
            _ => return None,
        })
    }

    fn statement(&mut self, node: &'t Node<'t>) {
        match node.syntax {
            Syntax::Function | Syntax::Lambda | Syntax::Class | Syntax::Type => {}
            Syntax::Import => self.import(node),
            Syntax::Variable | Syntax::Assignment => {
                let value = self.part(node, Part::Value);
                let is_plain = node.is(Syntax::Variable) || node.operator == "=";
                if let Some(target) = node.child(Part::Target) {
                    self.assign(target, if is_plain { value } else { Value::default() });
                }
            }
            Syntax::Loop => self.repeat(node, node.child(Part::Body)),
            Syntax::Return | Syntax::Throw => self.returned = Some(self.part(node, Part::Value)),
            Syntax::Case | Syntax::Catch => {
                self.perhaps(|this| Value::list(&this.children(node)));
            }
            _ => drop(self.children(node)),
        }
    }

    /// A comprehension names its loop after its body.
    fn other(&mut self, node: &'t Node<'t>) -> Value {
        match &node.children[..] {
            [body, clause, ..] if clause.is(Syntax::Loop) && clause.child(Part::Body).is_none() => {
                self.repeat(clause, Some(body));
            }
            // PHP wraps each argument and each variable's name.
            [only] => return self.evaluate(only),
            _ => drop(self.children(node)),
        }
        Value::default()
    }

    pub fn assign(&mut self, target: &'t Node<'t>, value: Value) {
        match target.syntax {
            Syntax::Identifier => self.bind(target.text, value),
            Syntax::Map => {
                for entry in &target.children {
                    let member = self.member(&value, entry.name().unwrap_or_default());
                    self.assign(entry.child(Part::Value).unwrap_or(entry), member);
                }
            }
            // Of a name and a value from the environment, only the second is private.
            Syntax::List => {
                for (index, item) in target.children.iter().enumerate() {
                    let sources = std::slice::from_ref(&value);
                    let sources = if index > 0 { sources } else { &[] };
                    self.assign(item, Value::default().made_from(sources));
                }
            }
            Syntax::Parameter | Syntax::Assignment | Syntax::Spread => {
                if let Some(name) = target.children.first() {
                    self.assign(name, value);
                }
            }
            _ => {}
        }
    }

    fn identifier(&self, name: &str) -> Value {
        match self.variables.get(name) {
            Some(value) => value.clone(),
            None => self.library_value(name.to_owned()),
        }
    }

    fn library_value(&self, name: String) -> Value {
        let Surroundings { path, args, .. } = *self.surroundings;
        let arguments_after = |own: usize| {
            let own = std::iter::repeat_n(path.to_owned(), own);
            Value::of(Form::Texts(own.chain(args.iter().cloned()).collect()))
        };
        match name.as_str() {
            "__file__" | "__filename" | "__FILE__" | "import.meta.url" => Value::text(path),
            "__dirname" | "__dir__" | "import.meta.dirname" => parent_folder(path),
            "ARGV" => arguments_after(0),
            "sys.argv" => arguments_after(1),
            "process.argv" => arguments_after(2),
            known if ENVIRONMENTS.contains(&known) => {
                Value::library(name).with_source(Source::Environment)
            }
            _ => Value::library(name),
        }
    }

    pub fn member(&self, receiver: &Value, name: &str) -> Value {
        match &receiver.form {
            Form::Library(_) if matches!(name, "promises" | "default") => receiver.clone(),
            Form::Library(owner) if ENVIRONMENTS.contains(&owner.as_str()) => self.variable(name),
            Form::Library(owner) => self.library_value(format!("{owner}.{name}")),
            Form::Text(path) if name == "parent" => parent_folder(path),
            _ if CONVERTING_METHODS.contains(&name) => receiver.clone(),
            _ => Value::default(),
        }
    }

    /// A variable of the environment.
    pub fn variable(&self, name: &str) -> Value {
        match (name, self.surroundings.home) {
            ("HOME" | "USERPROFILE", Some(home)) => Value::text(home),
            ("PWD", _) => Value::text("."),
            _ => Value::default().with_source(Source::Variable(name.to_owned())),
        }
    }

    fn index(&mut self, node: &'t Node<'t>) -> Value {
        let receiver = self.part(node, Part::Receiver);
        let key = self.part(node, Part::Argument);
        let position = node.arguments().next().and_then(|it| it.text.parse().ok());
        match (&receiver.form, key.known_text()) {
            (Form::Texts(items), _) => position
                .and_then(|position: usize| items.get(position))
                .map_or_else(Value::default, Value::text),
            (Form::Library(name), _) if name == "Dir" => key,
            (Form::Library(_), Some(name)) => self.member(&receiver, name),
            _ => Value::default(),
        }
    }

    fn binary(&mut self, node: &'t Node<'t>) -> Value {
        let left = self.part(node, Part::Left);
        if matches!(node.operator, "&&" | "and" | "||" | "or" | "??") {
            return match left.truth() {
                Some(truth) if truth == matches!(node.operator, "&&" | "and") => {
                    self.part(node, Part::Right)
                }
                Some(_) => left,
                None => self
                    .perhaps(|this| this.part(node, Part::Right))
                    .made_from(&[left]),
            };
        }
        let right = self.part(node, Part::Right);
        let are_equal = left.known_text().zip(right.known_text());
        let are_equal = are_equal.map(|(left, right)| left == right);
        let truth = |truth: Option<bool>| Value::of(truth.map_or(Form::Unknown, Form::Truth));
        match (node.operator, &left.form, &right.form) {
            ("+", Form::Texts(_), _) => Value::list(&[left, right]),
            ("+" | ".", ..) => Value::join(&[left, right], ""),
            ("/", ..) => self.resolve_path(&[left, right]),
            ("%", Form::Text(template), _) => fill(template, "%s", &[right]),
            ("==" | "===", ..) => truth(are_equal),
            ("!=" | "!==", ..) => truth(are_equal.map(|equal| !equal)),
            ("in", _, Form::Texts(items)) => contains(items, &left),
            _ => Value::default(),
        }
    }

    fn branch(&mut self, node: &'t Node<'t>) -> Value {
        let truth = self.part(node, Part::Condition).truth();
        let condition = node.child(Part::Condition).map_or("", |it| it.text);
        let is_main_test = MAIN_TESTS.iter().any(|sign| condition.contains(sign));
        let truth = truth.or(is_main_test.then(|| !condition.contains('!')));
        match truth.map(|truth| truth != (node.operator == "unless")) {
            Some(true) => self.part(node, Part::Body),
            Some(false) => self.part(node, Part::Else),
            None => {
                let values =
                    [Part::Body, Part::Else].map(|part| self.perhaps(|this| this.part(node, part)));
                Value::default().made_from(&values)
            }
        }
    }

    fn repeat(&mut self, header: &'t Node<'t>, body: Option<&'t Node<'t>>) {
        let collection = self.part(header, Part::Value);
        let Some(body) = body else { return };
        let target = header.child(Part::Target);
        self.for_each(&collection, &mut |this, item| {
            if let Some(target) = target {
                this.assign(target, item);
            }
            this.evaluate(body)
        });
    }

    pub fn for_each(
        &mut self,
        collection: &Value,
        round: &mut dyn FnMut(&mut Self, Value) -> Value,
    ) {
        match &collection.form {
            // A single text is a glob, which stands for each of its files.
            Form::Texts(_) | Form::Text(_) => {
                for item in collection.texts() {
                    round(self, Value::text(item));
                }
            }
            // A loop over the environment itself gives only its names.
            Form::Library(_) => drop(self.perhaps(|this| round(this, Value::default()))),
            _ => drop(self.perhaps(|this| round(this, collection.clone()))),
        }
    }

    fn string(&mut self, node: &'t Node<'t>) -> Value {
        let is_ruby = paths::extension(self.surroundings.path) == "rb";
        let percent_command = node.text.strip_prefix("%x").filter(|_| is_ruby);
        let content = percent_command
            .and_then(|rest| rest.get(1..rest.len().saturating_sub(1)))
            .or(node.string_value())
            .unwrap_or_default();
        let start = node.start + node.text.find(content).unwrap_or_default();
        let (mut pieces, mut done) = (Vec::new(), 0);
        for child in &node.children {
            let offset = child.start.saturating_sub(start);
            let before = content.get(done..offset).unwrap_or_default();
            let Some((literal, _)) = before.rsplit_once('{') else {
                continue;
            };
            let literal = literal.strip_suffix(['$', '#']).unwrap_or(literal);
            pieces.extend([Value::text(unescape(literal)), self.evaluate(child)]);
            let end = offset + child.text.len();
            let closing = content.get(end..).and_then(|rest| rest.find('}'));
            done = closing.map_or(content.len(), |closing| end + closing + 1);
        }
        pieces.push(Value::text(unescape(
            content.get(done..).unwrap_or_default(),
        )));
        let value = Value::join(&pieces, "");
        if percent_command.is_none() && !(is_ruby && node.text.starts_with('`')) {
            return value;
        }
        let command = Command::Shell(value.as_text());
        let folder = None;
        self.act(node, Operation::Run { command, folder });
        Value::default()
    }

    /// Joins paths, where `~` is the home folder and an absolute one starts again.
    pub fn resolve_path(&self, parts: &[Value]) -> Value {
        let mut path = String::new();
        for part in parts.iter().map(Value::as_text) {
            let in_home = part.strip_prefix('~').or(part.strip_prefix("$HOME"));
            path = match in_home {
                Some(rest) => self.variable("HOME").as_text() + rest,
                None if part.starts_with('/') || path.is_empty() => part,
                None => format!("{path}/{part}"),
            };
        }
        Value::text(if path.is_empty() { "." } else { &path })
    }
}

/// A function's definition, or a variable that holds one.
fn named_function<'t>(node: &'t Node<'t>) -> Option<(&'t str, &'t Node<'t>)> {
    let function = match node.syntax {
        Syntax::Function => node,
        Syntax::Variable | Syntax::Assignment => {
            node.child(Part::Value).filter(|it| it.is(Syntax::Lambda))?
        }
        _ => return None,
    };
    Some((node.name()?, function))
}

pub fn parent_folder(path: &str) -> Value {
    match paths::parent(path) {
        _ if path.contains(UNKNOWN) => Value::default(),
        _ if matches!(paths::file_name(path), "." | "..") => Value::text(format!("{path}/..")),
        "" if path.starts_with('/') => Value::text("/"),
        "" => Value::text("."),
        parent => Value::text(parent),
    }
}

pub fn contains(items: &[String], wanted: &Value) -> Value {
    let is_known = !items.iter().any(|item| item.contains(UNKNOWN));
    match wanted.known_text().filter(|_| is_known) {
        Some(wanted) => Value::of(Form::Truth(items.iter().any(|item| item == wanted))),
        None => Value::default(),
    }
}

/// Puts the values, in order, in the place of each placeholder.
pub fn fill(template: &str, placeholder: &str, values: &[Value]) -> Value {
    let texts = values.iter().flat_map(Value::texts);
    let filled = texts.fold(template.to_owned(), |text, value| {
        text.replacen(placeholder, &value, 1)
    });
    Value::text(filled).made_from(values)
}

fn unescape(literal: &str) -> String {
    let literal = literal.replace(PLACEHOLDER, &UNKNOWN.to_string());
    let pieces = literal.split("\\\\").map(|piece| {
        let piece = piece.replace("\\n", "\n");
        piece.replace("\\\"", "\"").replace("\\'", "'")
    });
    pieces.collect::<Vec<_>>().join("\\")
}
