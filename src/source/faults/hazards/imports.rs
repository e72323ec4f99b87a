//! What the names that a file imports stand for.

use std::collections::HashMap;

use crate::base::text;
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
            let words: Vec<&str> = text::identifiers(import.text)
                .filter(|word| !word.is_empty())
                .collect();
            for three in words.windows(3) {
                if let [original, "as", alias] = *three {
                    imports.renamed.insert(alias, original);
                }
            }
            let (module, names) = match &words[..] {
                ["from", module, "import", names @ ..] => (module, names),
                ["import", names @ .., "from", "node", module] => (module, names),
                ["import", names @ .., "from", module] => (module, names),
                _ => continue,
            };
            let pairs = names.iter().map(|name| (*name, *module));
            imports.modules.extend(pairs);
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
            chain.splice(..0, self.modules.get(first).copied());
        }
        chain
    }
}
