//! Works out the values of statements and expressions, and follows the commands in them.

use super::{Objects, Session, Word, derived_from, measure, size_of_objects, text_of};
use crate::shell::limits::{MAX_EXPANDED_BYTES, MAX_STEPS};
use crate::shell::parse::windows::syntax::{Node, Parameter, Redirect};
use crate::shell::value::{Doubt, UNKNOWN, Value};

/// What following one node costs, counted in bytes of expanded text.
const NODE_COST: usize = MAX_EXPANDED_BYTES / MAX_STEPS / 4;
/// Rounds of a loop that are followed with their own value.
const MAX_ROUNDS: usize = 200;
#[rustfmt::skip]
const TESTS: &[&str] = &[
    "eq", "ne", "gt", "ge", "lt", "le", "and", "or", "xor", "is", "isnot", "in", "notin",
    "contains", "notcontains", "like", "notlike", "match", "notmatch",
];

impl Session<'_, '_> {
    pub(super) fn evaluate(&mut self, node: &Node) -> Objects {
        self.evaluate_with(node, None)
    }

    /// `input` is what the pipeline gives the node.
    fn evaluate_with(&mut self, node: &Node, input: Option<Objects>) -> Objects {
        if !self.walk.spend(NODE_COST) {
            return Vec::new();
        }
        let objects = match node {
            Node::Text(text) if text.contains(UNKNOWN) => vec![Value::data().with_text(text)],
            Node::Text(text) | Node::Type(text) => vec![text.into()],
            Node::Variable(name) => self.variable(name),
            Node::Joined(parts) => {
                let parts: Objects = parts
                    .iter()
                    .map(|part| text_of(&self.evaluate(part)))
                    .collect();
                vec![Value::join(&parts, "")]
            }
            Node::Sequence(nodes) => nodes.iter().flat_map(|node| self.evaluate(node)).collect(),
            Node::Discarded(inner) => {
                self.evaluate(inner);
                Vec::new()
            }
            Node::Maybe(body) => self.maybe(body),
            // Whoever is handed a block may run it.
            Node::Block(body) => self.for_each("_", vec![Value::data()], body),
            Node::Table(entries) => self.table(entries),
            Node::Member {
                object,
                name,
                arguments,
            } => self.member(object, name, arguments),
            Node::Operation(first, rest) => {
                let first = self.evaluate(first);
                rest.iter().fold(first, |left, (operator, right)| {
                    let right = self.evaluate(right);
                    self.walk.spend(size_of_objects(&left));
                    if self.walk.spend(0) {
                        operate(left, operator, right)
                    } else {
                        Vec::new()
                    }
                })
            }
            Node::Assignment {
                target,
                value,
                keeps_old,
            } => {
                self.assignment(target, value, *keeps_old);
                Vec::new()
            }
            Node::Command { name, arguments } => self.command(name, arguments, input),
            Node::Pipeline(stages) => stages
                .iter()
                .fold(input, |input, stage| Some(self.evaluate_with(stage, input)))
                .unwrap_or_default(),
            Node::Redirected(inner, redirects) => {
                let output = self.evaluate_with(inner, input);
                self.redirect(output, redirects)
            }
            Node::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.evaluate(items);
                self.for_each(variable, items, body)
            }
            Node::Function { name, body } => {
                self.functions.insert(name.clone(), body.clone());
                Vec::new()
            }
            Node::Parameters(parameters) => {
                self.bind_parameters(parameters);
                Vec::new()
            }
        };
        self.walk.spend(size_of_objects(&objects));
        objects
    }

    fn maybe(&mut self, body: &Node) -> Objects {
        let outer = std::mem::take(&mut self.overwritten);
        let (cwd, steps) = (self.cwd.clone(), self.walk.analysis.steps.len());
        let output = self.evaluate(body);
        for (name, old) in std::mem::replace(&mut self.overwritten, outer) {
            let new = self.variable(&name);
            if new != old {
                self.variables
                    .insert(name, derived_from(&[old, new].concat()));
            }
        }
        if self.cwd != cwd {
            self.cwd = None;
        }
        // A committed script is held only to what it is sure to do.
        if self.is_in_committed_script {
            for step in &mut self.walk.analysis.steps[steps..] {
                step.effects.clear();
                step.call = None;
            }
        }
        output
    }

    pub(super) fn for_each(&mut self, variable: &str, mut items: Objects, body: &Node) -> Objects {
        if items.len() > MAX_ROUNDS {
            let later = items.split_off(MAX_ROUNDS);
            items.extend(derived_from(&later));
        } else if items.is_empty() {
            items.push(Value::data());
        }
        let (outer, mut output) = (self.variables.remove(variable), Vec::new());
        for item in items {
            self.variables.insert(variable.to_owned(), vec![item]);
            output.extend(self.evaluate(body));
        }
        self.variables
            .extend(outer.map(|objects| (variable.to_owned(), objects)));
        output
    }

    /// Each entry becomes `-Key:value`, which is what it means when the table is splatted.
    fn table(&mut self, entries: &[(Node, Node)]) -> Objects {
        let mut objects = Vec::new();
        for (key, value) in entries {
            let key = Value::from(format!("-{}", text_of(&self.evaluate(key)).shown()));
            let values = self.evaluate(value).into_iter();
            objects.extend(values.map(|value| Value::join(&[key.clone(), value], ":")));
        }
        objects
    }

    fn assignment(&mut self, target: &Node, value: &Node, keeps_old: bool) {
        let mut objects = self.evaluate(value);
        match target {
            Node::Variable(name) => {
                if let Node::Block(body) = value {
                    self.functions.insert(format!("${name}"), body.clone());
                }
                if keeps_old {
                    objects = operate(self.variable(name), "+", objects);
                }
                self.assign(name, objects);
            }
            // Each takes a part of the value.
            Node::Sequence(targets) => {
                for target in targets {
                    if let Node::Variable(name) = target {
                        self.assign(name, derived_from(&objects));
                    }
                }
            }
            _ => drop(self.evaluate(target)),
        }
    }

    pub(super) fn assign(&mut self, name: &str, objects: Objects) {
        if let Some(old) = self.variables.insert(name.to_owned(), objects) {
            self.overwritten.push((name.to_owned(), old));
        }
        // A variable such as `HUSKY=0` is judged where it is set, because it outlasts the command.
        if let Some(name) = name.strip_prefix("ENV:") {
            let value = text_of(&self.variable(&format!("ENV:{name}")));
            self.run_like(
                &["export"],
                &[Value::join(&[name.into(), value], "=")],
                None,
            );
        }
    }

    pub(super) fn variable(&self, name: &str) -> Objects {
        let inherited = |name: &str| self.walk.lookup(name, &self.state());
        let in_home = |folder: &str| {
            vec![Value::join(
                &[text_of(&inherited("HOME")), folder.into()],
                "/",
            )]
        };
        let text = |text: &str| vec![Value::from(text)];
        match name {
            "NULL" => Vec::new(),
            _ if self.variables.contains_key(name) => self.variables[name].clone(),
            "TRUE" => text("True"),
            "FALSE" => text("False"),
            "ARGS" => self
                .arguments
                .iter()
                .flat_map(|word| word.objects.clone())
                .collect(),
            "HOME" | "ENV:USERPROFILE" | "ENV:HOMEPATH" => inherited("HOME"),
            "PWD" | "ENV:CD" => inherited("PWD"),
            "PROFILE" => in_home("Documents/PowerShell/Microsoft.PowerShell_profile.ps1"),
            "ENV:TEMP" | "ENV:TMP" => inherited("TMPDIR"),
            "ENV:APPDATA" => in_home("AppData/Roaming"),
            "ENV:LOCALAPPDATA" => in_home("AppData/Local"),
            "ENV:SYSTEMDRIVE" | "ENV:HOMEDRIVE" => text("C:"),
            "ENV:SYSTEMROOT" | "ENV:WINDIR" => text("C:/Windows"),
            "ENV:PROGRAMFILES" => text("C:/Program Files"),
            "ENV:PROGRAMDATA" => text("C:/ProgramData"),
            _ => name
                .strip_prefix("ENV:")
                .map_or_else(|| vec![Value::data()], inherited),
        }
    }

    fn redirect(&mut self, mut output: Objects, redirects: &[Redirect]) -> Objects {
        for redirect in redirects {
            let target = self.evaluate(&redirect.target);
            let content = match redirect.takes_output {
                true => std::mem::take(&mut output),
                false => vec![Value::unknown(Doubt::Data)],
            };
            self.write_files(&target, &content, redirect.appends);
        }
        output
    }

    /// Follows the body of a function or a script.
    pub(super) fn with_arguments(
        &mut self,
        name: String,
        arguments: &[Word],
        follow: impl FnOnce(&mut Self) -> Objects,
    ) -> Objects {
        if self.calling.contains(&name) {
            return vec![Value::data()];
        }
        let outer = std::mem::replace(&mut self.arguments, arguments.to_vec());
        self.calling.push(name);
        let output = self.deeper(follow);
        self.calling.pop();
        self.arguments = outer;
        output
    }

    fn bind_parameters(&mut self, parameters: &[Parameter]) {
        let names = |is_switch: bool| -> Vec<&str> {
            let parameters = parameters.iter().filter(|it| it.is_switch == is_switch);
            parameters
                .map(|parameter| parameter.name.as_str())
                .collect()
        };
        if !self
            .walk
            .spend(parameters.len() * (parameters.len() + self.arguments.len()) * 16)
        {
            return;
        }
        let bound = super::binding::bind(&self.arguments, &names(false), &[], &names(true));
        for parameter in parameters {
            let objects = match (bound.all(&[&parameter.name]), &parameter.default) {
                (given, _) if !given.is_empty() => given,
                (_, Some(default)) => self.evaluate(default),
                _ => vec![Value::data()],
            };
            self.variables.insert(parameter.name.clone(), objects);
        }
    }
}

fn operate(left: Objects, operator: &str, right: Objects) -> Objects {
    let name = operator.trim_start_matches('-');
    // A `c` or an `i` before a test says whether case matters.
    let is_test = TESTS.contains(&name)
        || name
            .strip_prefix(['c', 'i'])
            .is_some_and(|name| TESTS.contains(&name));
    match operator {
        "+" if left.len() == 1 && left[0].files.is_none() => {
            vec![Value::join(&[text_of(&left), text_of(&right)], "")]
        }
        "+" => [left, right].concat(),
        "-join" => vec![Value::join(
            &left,
            text_of(&right).get(..1).unwrap_or_default(),
        )],
        _ if is_test => measure(),
        _ => derived_from(&[left, right].concat()),
    }
}
