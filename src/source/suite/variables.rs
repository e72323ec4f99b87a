//! The variables in scope, and with them the [`Value`] of an expression.

use std::collections::HashMap;

use super::{Frameworks, Id, Value};
use crate::source::tree::{Node, Part, Syntax};

const SIZE_MEMBERS: &[&str] = &["length", "size", "len", "count", "Length", "Count", "Len"];
const SIZE_FUNCTIONS: &[&str] = &["len", "count"];
/// These give no value of their own, but the name of a module.
const IMPORTERS: &[&str] = &["require", "import"];

pub struct Variables {
    frameworks: &'static Frameworks,
    /// By the spelling of the variable, which may be a member such as `order.total`.
    values: HashMap<Id, Value>,
    /// What each assignment replaced, so that leaving a scope can put it back.
    replaced: Vec<(Id, Option<Value>)>,
}

/// How far to look into functions that are passed as values.
#[derive(Clone, Copy, PartialEq)]
enum Lambdas {
    ReadResult,
    Ignore,
}

impl Variables {
    pub fn new(frameworks: &'static Frameworks) -> Self {
        Self {
            frameworks,
            values: HashMap::new(),
            replaced: Vec::new(),
        }
    }

    /// Returns what `leave_scope` takes.
    pub fn enter_scope(&self) -> usize {
        self.replaced.len()
    }

    pub fn leave_scope(&mut self, start: usize) {
        for (variable, earlier) in self.replaced.drain(start..).rev() {
            match earlier {
                Some(value) => self.values.insert(variable, value),
                None => self.values.remove(&variable),
            };
        }
    }

    /// Like `leave_scope`, but an outer variable that the callback assigns to stays changed.
    pub fn leave_callback(&mut self, start: usize) {
        let outer = self.replaced[start..]
            .iter()
            .filter(|(_, earlier)| earlier.is_some());
        let current =
            outer.filter_map(|(variable, _)| Some((*variable, self.values.get(variable)?.clone())));
        let changed: Vec<(Id, Value)> = current
            .filter(|(_, value)| value.is(Syntax::Assignment))
            .collect();
        self.leave_scope(start);
        for (variable, value) in changed {
            self.store(variable, value);
        }
    }

    /// Notes that a variable is changed in place, as by `count++`.
    pub fn update(&mut self, target: &Node) {
        let changed = Value::new(Syntax::Assignment, "", None, vec![self.value(target)]);
        self.bind(target, &changed);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.values
            .contains_key(&Value::leaf(Syntax::Identifier, name).spelling)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.store(Value::leaf(Syntax::Identifier, name).spelling, value);
    }

    fn store(&mut self, variable: Id, value: Value) {
        let earlier = self.values.insert(variable, value);
        self.replaced.push((variable, earlier));
    }

    /// Defines the names in a parameter or a pattern as standing for themselves.
    pub fn declare(&mut self, pattern: &Node) {
        let handle_type = self.frameworks.handle_type;
        let is_handle = handle_type.is_some_and(|name| pattern.text.contains(name));
        let names = pattern.child(Part::Name).unwrap_or(pattern).descendants();
        for name in names.filter(|node| node.is(Syntax::Identifier)) {
            let handle = self.frameworks.handles.first().filter(|_| is_handle);
            self.set(
                name.text,
                Value::leaf(Syntax::Identifier, handle.unwrap_or(&name.text)),
            );
        }
    }

    /// Carries out a declaration or an assignment, and returns the value.
    ///
    /// If it may not happen exactly once, the variable is no constant afterwards.
    pub fn assign(&mut self, statement: &Node, is_certain: bool) -> Option<Value> {
        let mut values: Vec<Value> = statement
            .parts(Part::Value)
            .map(|node| self.value(node))
            .collect();
        let mut value = if values.len() > 1 {
            Value::list(values)
        } else {
            values.pop()?
        };
        if value
            .owners()
            .any(|owner| IMPORTERS.contains(&owner.label.as_str()))
        {
            return None;
        }
        let is_update =
            statement.is(Syntax::Assignment) && !matches!(statement.operator, "=" | ":" | ":=");
        if is_update || statement.is(Syntax::Assignment) && !is_certain {
            value = Value::new(Syntax::Assignment, "", None, vec![value]);
        }
        let targets: Vec<&Node> = statement.parts(Part::Target).collect();
        match targets[..] {
            [target] => self.bind(target, &value),
            _ => self.bind_each(targets, &value),
        }
        Some(value)
    }

    fn bind(&mut self, target: &Node, value: &Value) {
        match target.syntax {
            Syntax::Identifier => self.set(target.text, value.clone()),
            Syntax::Member | Syntax::Index | Syntax::Call => {
                self.store(self.value(target).spelling, value.clone())
            }
            Syntax::Map => {
                for entry in &target.children {
                    let field = value.member(entry.name().unwrap_or_default());
                    self.bind(
                        entry
                            .child(Part::Value)
                            .filter(|_| entry.is(Syntax::Pair))
                            .unwrap_or(entry),
                        &field,
                    );
                }
            }
            _ => self.bind_each(target.children.iter().collect(), value),
        }
    }

    fn bind_each(&mut self, targets: Vec<&Node>, value: &Value) {
        for (index, target) in targets.into_iter().enumerate() {
            let position = Value::leaf(Syntax::Number, &index.to_string());
            let item = match value.operands.get(index) {
                Some(item) if value.is(Syntax::List) => item.clone(),
                _ => Value::new(Syntax::Index, "", Some(value.clone()), vec![position]),
            };
            self.bind(target, &item);
        }
    }

    pub fn value(&self, node: &Node) -> Value {
        self.read(node, Lambdas::ReadResult)
    }

    /// The value of a call without the blocks that it is given, which is quicker.
    pub fn head(&self, node: &Node) -> Value {
        self.read(node, Lambdas::Ignore)
    }

    fn read(&self, node: &Node, lambdas: Lambdas) -> Value {
        let part = |part| node.child(part).map(|child| self.read(child, lambdas));
        match node.syntax {
            Syntax::Identifier if node.text == "None" => Value::null(),
            Syntax::Identifier => self.resolve(Value::leaf(Syntax::Identifier, node.text)),
            Syntax::Null => Value::null(),
            Syntax::Boolean => Value::leaf(Syntax::Boolean, &node.text.to_lowercase()),
            Syntax::Number | Syntax::Regex | Syntax::String | Syntax::Symbol => Value::new(
                node.syntax,
                &literal_text(node),
                None,
                self.read_all(&node.children, lambdas),
            ),
            Syntax::Await | Syntax::Return => part(Part::Value).unwrap_or_else(Value::null),
            Syntax::Unary => unary(node, part(Part::Value).unwrap_or_else(Value::unknown)),
            Syntax::Member => self.member(node, part(Part::Receiver)),
            Syntax::Index => {
                let index = self.read_all(node.arguments(), lambdas);
                self.resolve(Value::new(Syntax::Index, "", part(Part::Receiver), index))
            }
            Syntax::Call | Syntax::Attribute => self.call(node, lambdas),
            Syntax::Binary if is_infix_call(node.operator) => {
                let arguments = part(Part::Right).into_iter().collect();
                Value::new(Syntax::Call, node.operator, part(Part::Left), arguments)
            }
            Syntax::Pair => {
                let key = node.name().or(node.child(Part::Key).map(|key| key.text));
                Value::new(
                    Syntax::Pair,
                    key.unwrap_or_default(),
                    None,
                    part(Part::Value).into_iter().collect(),
                )
            }
            Syntax::If => {
                let parts = [Part::Condition, Part::Body, Part::Else]
                    .into_iter()
                    .filter_map(part);
                Value::new(Syntax::If, "", None, parts.collect())
            }
            Syntax::Lambda => {
                let last = node
                    .statements()
                    .last()
                    .filter(|_| lambdas == Lambdas::ReadResult);
                Value::new(
                    Syntax::Lambda,
                    "",
                    None,
                    self.read_all(last, Lambdas::Ignore),
                )
            }
            Syntax::List | Syntax::Map => {
                let items = node
                    .children
                    .iter()
                    .filter(|child| child.part != Part::Type)
                    .map(|item| self.read(item, lambdas).written_at(Some(item.start)));
                Value::new(node.syntax, "", None, items.collect())
            }
            Syntax::Type => Value::leaf(Syntax::Identifier, type_name(node)),
            _ if node.children.is_empty() => Value::leaf(node.syntax, node.text),
            _ => Value::new(
                node.syntax,
                node.operator,
                None,
                self.read_all(&node.children, lambdas),
            ),
        }
    }

    fn read_all<'a>(
        &self,
        nodes: impl IntoIterator<Item = &'a Node<'a>>,
        lambdas: Lambdas,
    ) -> Vec<Value> {
        nodes
            .into_iter()
            .map(|node| self.read(node, lambdas))
            .collect()
    }

    fn resolve(&self, written: Value) -> Value {
        match self.values.get(&written.spelling) {
            Some(held) => held.held_by(&written),
            None => written,
        }
    }

    fn member(&self, node: &Node, receiver: Option<Value>) -> Value {
        match (node.name().unwrap_or(node.text), receiver) {
            // `Error::class` is the type itself.
            ("class", Some(receiver)) => receiver,
            (name, Some(receiver)) if SIZE_MEMBERS.contains(&name) => receiver.length(),
            // A class declares its constants by their bare names.
            (name, Some(owner)) if is_own_constant(name, &owner) && self.is_defined(name) => {
                self.resolve(Value::leaf(Syntax::Identifier, name))
            }
            (name, Some(receiver)) => self.resolve(receiver.member(name)),
            (name, None) => Value::leaf(Syntax::Identifier, name),
        }
    }

    fn call(&self, node: &Node, lambdas: Lambdas) -> Value {
        let Some(callee) = node.child(Part::Callee) else {
            return Value::unknown();
        };
        let mut arguments = self.read_all(node.arguments(), lambdas);
        // Some grammars put type arguments into the call, and others into the name.
        let generic = callee.child(Part::Name).unwrap_or(callee);
        let types = node.parts(Part::Type).chain(generic.parts(Part::Type));
        arguments.extend(types.map(|node| Value::leaf(Syntax::Type, type_name(node))));

        let (name, receiver) = match callee.syntax {
            Syntax::Member => (callee.name(), callee.child(Part::Receiver)),
            Syntax::Identifier | Syntax::Type | Syntax::Other => (callee.name(), None),
            _ => (None, Some(callee)),
        };
        let name = name.unwrap_or_default();
        let receiver = receiver.map(|receiver| self.read(receiver, lambdas));
        let is_conversion = self.frameworks.conversions.contains(&name);
        match (receiver, &arguments[..]) {
            (Some(receiver), []) if SIZE_MEMBERS.contains(&name) => receiver.length(),
            (None, [only]) if SIZE_FUNCTIONS.contains(&name) => only.length(),
            (Some(receiver), _) if is_conversion => receiver,
            (None, [only]) if is_conversion => only.clone(),
            _ if self.frameworks.list_builders.contains(&name) => Value::list(arguments),
            (None, _) if callee.is(Syntax::Identifier) => self.plain_call(callee, arguments),
            (receiver, _) => self.resolve(Value::new(Syntax::Call, name, receiver, arguments)),
        }
    }

    /// The name may be another for a method, as after `const it = test.skip`.
    fn plain_call(&self, callee: &Node, arguments: Vec<Value>) -> Value {
        let held = self.head(callee);
        if held.is_variable && matches!(held.syntax, Syntax::Identifier | Syntax::Member) {
            Value::new(Syntax::Call, &held.label, held.receiver.clone(), arguments)
        } else {
            Value::new(Syntax::Call, callee.text, None, arguments)
        }
    }
}

/// Kotlin's `a shouldBe b`, as against an operator that is a word.
pub fn is_infix_call(operator: &str) -> bool {
    operator.len() > 3
        && operator.bytes().all(|byte| byte.is_ascii_alphabetic())
        && operator != "instanceof"
}

fn unary(node: &Node, operand: Value) -> Value {
    let is_prefix = node.text.starts_with(node.operator);
    match (node.operator, operand.number()) {
        ("!" | "not", _) if is_prefix => Value::new(Syntax::Unary, "!", None, vec![operand]),
        // References and assurances that a value is there leave it as it is.
        ("&" | "*" | "?" | "!" | "!!", _) => operand,
        ("-", Some(number)) => Value::leaf(Syntax::Number, &(-number).to_string()),
        (operator, _) => Value::new(Syntax::Unary, operator, None, vec![operand]),
    }
}

/// The last name in a type, which is the same with or without its package.
fn type_name<'a>(node: &Node<'a>) -> &'a str {
    let names = node
        .descendants()
        .filter(|part| part.is(Syntax::Identifier));
    names.last().map_or(node.text, |name| name.text)
}

/// A literal's content, the same whatever its quotes, indentation, suffix and interpolated names.
pub fn literal_text(node: &Node) -> String {
    let Some(text) = node.string_value() else {
        let digits = node.text.replace('_', "");
        let number = digits.trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D', 'm', 'M', 'u', 'U']);
        return number
            .parse::<f64>()
            .map_or_else(|_| node.text.to_owned(), |number| number.to_string());
    };
    let mut fixed = String::with_capacity(text.len());
    let mut rest = text;
    for hole in &node.children {
        if let Some((before, after)) = rest.split_once(hole.text) {
            fixed.push_str(before);
            rest = after;
        }
    }
    fixed.push_str(rest);
    if fixed.contains('\\') {
        fixed = fixed.replace("\\'", "'").replace("\\\"", "\"");
    }
    if fixed.contains('\n') {
        fixed = fixed
            .lines()
            .map(str::trim_start)
            .collect::<Vec<_>>()
            .join("\n");
    }
    fixed
}

fn is_own_constant(name: &str, owner: &Value) -> bool {
    super::styles::is_self(&owner.label) && !name.contains(char::is_lowercase)
}
