//! What the names that a file imports stand for.

use std::collections::HashMap;

use crate::base::text;
use crate::source::imported;
use crate::source::tree::{Node, Syntax};

#[derive(Default)]
pub struct Imports<'a> {
    /// `subprocess` for `sp`, after `import subprocess as sp`.
    renamed: HashMap<&'a str, &'a str>,
    /// `os` for `remove`, after `from os import remove`.
    modules: HashMap<&'a str, &'a str>,
}

impl<'a> Imports<'a> {
    pub fn of(root: &Node<'a>) -> Self {
        let mut imports = Self::default();
        for import in root.descendants().filter(|node| node.is(Syntax::Import)) {
            // Rust nests its imports, so a new name may stand at any depth.
            for (original, alias) in import.descendants().map(imported::original_and_alias) {
                let last = text::identifiers(original)
                    .last()
                    .filter(|_| original != alias);
                imports.renamed.extend(last.map(|last| (alias, last)));
            }
            let names = imported::names(import).into_iter();
            imports.modules.extend(names.map(|it| (it.name, it.module)));
        }
        imports
    }

    /// The name that its own module gives it.
    pub fn original(&self, name: &'a str) -> &'a str {
        self.renamed.get(name).unwrap_or(&name)
    }

    /// The chain of a call as it would read if it began at the module.
    pub fn in_full(&self, mut chain: Vec<&'a str>) -> Vec<&'a str> {
        if let Some(&first) = chain.first() {
            chain[0] = self.original(first);
            let module = self.modules.get(first).copied().unwrap_or_default();
            chain.splice(
                ..0,
                text::identifiers(module).filter(|word| !word.is_empty()),
            );
        }
        chain
    }
}
