//! The values that imports bind.

use super::evaluate::Evaluator;
use super::library::{self, OUTWARD_MODULES};
use super::value::Value;
use crate::base::text;
use crate::source::imported;
use crate::source::tree::Node;

impl<'t> Evaluator<'t> {
    pub fn import(&mut self, import: &'t Node<'t>) {
        if let Some(specifier) = imported::specifier(import) {
            self.module(specifier);
        }
        for imported in imported::names(import) {
            let module = self.module(imported.module);
            let value = match imported.member {
                Some(member) => self.member(&module, member),
                None => module,
            };
            self.bind(imported.name, value);
        }
    }

    pub fn module(&mut self, specifier: &str) -> Value {
        // The project's other files are not read.
        self.script.may_reach_out |=
            specifier.starts_with('.') || text::has_part(specifier, OUTWARD_MODULES);
        Value::library(library::module_name(specifier))
    }
}
