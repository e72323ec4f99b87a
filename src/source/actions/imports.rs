//! The names that imports bind.

use super::evaluate::Evaluator;
use super::library::{self, OUTWARD_MODULES};
use super::value::Value;
use crate::base::text;
use crate::source::tree::{Node, Syntax};

impl<'t> Evaluator<'t> {
    pub fn import(&mut self, import: &'t Node<'t>) {
        if let Some(specifier) = import.children.iter().find_map(Node::string_value) {
            let module = self.module(specifier);
            for clause in &import.children {
                self.bind_clause(clause, &module);
            }
        } else if let ("from", [source, names @ ..]) = (import.operator, &import.children[..]) {
            let module = self.module(source.text);
            for name in names {
                self.bind_member(name, &module);
            }
        } else {
            for name in &import.children {
                let (original, alias) = original_and_alias(name);
                let module = self.module(original);
                self.bind(alias, module);
            }
        }
    }

    pub fn module(&mut self, specifier: &str) -> Value {
        // The project's other files are not read.
        self.script.may_reach_out |=
            specifier.starts_with('.') || text::has_part(specifier, OUTWARD_MODULES);
        Value::library(library::module_name(specifier))
    }

    /// `fs`, `* as fs` or `{ rm, rmSync as remove }`.
    fn bind_clause(&mut self, clause: &'t Node<'t>, module: &Value) {
        if clause.is(Syntax::Identifier) {
            return self.bind(clause.text, module.clone());
        }
        for child in &clause.children {
            if clause.text.starts_with('{') && !child.text.starts_with('{') {
                self.bind_member(child, module);
            } else {
                self.bind_clause(child, module);
            }
        }
    }

    fn bind_member(&mut self, name: &'t Node<'t>, module: &Value) {
        let (original, alias) = original_and_alias(name);
        let value = self.member(module, original);
        self.bind(alias, value);
    }
}

fn original_and_alias<'t>(name: &Node<'t>) -> (&'t str, &'t str) {
    match (name.operator, &name.children[..]) {
        ("as", [original, alias]) => (original.text, alias.text),
        _ => (name.text, name.text),
    }
}
