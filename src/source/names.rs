//! The names that a source file declares and mentions.

use std::collections::HashSet;

use super::tree::{Node, Part, Syntax};

#[derive(Default)]
pub struct Names {
    /// Functions, types, constants, fields, parameters and keys, but no local variables.
    pub declared: HashSet<String>,
    /// Every identifier. Comments and strings have none.
    pub mentioned: HashSet<String>,
}

impl Names {
    /// Tests inside the source are left out. A file that cannot be parsed has no names.
    pub fn of(path: &str, text: &str) -> Self {
        let mut names = Self::default();
        if let Ok(tree) = super::parse(path, text) {
            names.collect(&tree.root, false);
        }
        names
    }

    fn collect(&mut self, node: &Node, is_in_function: bool) {
        if is_only_for_tests(node) {
            return;
        }
        if node.is(Syntax::Identifier) {
            self.mentioned.extend(words(node.text).map(String::from));
        }
        let declared = declared_by(node, is_in_function);
        self.declared
            .extend(declared.into_iter().flat_map(words).map(String::from));
        let is_in_function =
            is_in_function || matches!(node.syntax, Syntax::Function | Syntax::Lambda);
        for child in &node.children {
            self.collect(child, is_in_function);
        }
    }
}

fn declared_by<'a>(node: &Node<'a>, is_in_function: bool) -> Vec<&'a str> {
    match node.syntax {
        Syntax::Function | Syntax::Class | Syntax::Module | Syntax::Parameter | Syntax::Pair => {
            node.name().into_iter().collect()
        }
        Syntax::Identifier if node.part == Part::Parameter => vec![node.text],
        // Inside a function, only a field such as `self.total` outlives the call.
        Syntax::Variable | Syntax::Assignment => node
            .parts(Part::Target)
            .filter(|target| {
                !is_in_function || target.is(Syntax::Member) || target.text.starts_with('@')
            })
            .filter_map(Node::name)
            .collect(),
        _ => Vec::new(),
    }
}

/// An item under `#[test]` or `#[cfg(test)]`.
fn is_only_for_tests(item: &Node) -> bool {
    item.parts(Part::Attribute).any(|attribute| {
        let mentions = |name| attribute.descendants().any(|node| node.text == name);
        mentions("test") && !mentions("not") && !mentions("cfg_attr")
    })
}

/// Identifiers without their sigils and qualifiers: `$total` is `total`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !is_word_character(c))
        .filter(|word| !word.is_empty())
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Lower case without separators, so that `user-card`, `user_card` and `UserCard` are one name.
pub(super) fn fold(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// A name of several words is unlikely to be in a test by chance.
pub(super) fn is_compound(name: &str) -> bool {
    let mut pairs = name.as_bytes().windows(2);
    pairs.any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        || name.trim_matches('_').contains('_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_declared_but_locals_comments_and_strings_are_not() {
        let sources = [
            (
                "a.ts",
                "class Cart { sum = 0; add(item) { const local = 'quoted' } } // remark",
            ),
            (
                "a.py",
                "class Cart:\n  def add(item):\n    local = 'quoted' # remark\n    item.sum = 0",
            ),
            (
                "a.go",
                "type Cart struct { sum int }\nfunc add(item int) { local := \"quoted\" } // remark",
            ),
            (
                "a.rs",
                "struct Cart { sum: u8 }\nfn add(item: u8) { let local = \"quoted\"; }\n#[test]\nfn remark() {}",
            ),
            (
                "A.java",
                "class Cart { int sum; void add(int item) { var local = \"quoted\"; } } // remark",
            ),
            (
                "a.kt",
                "class Cart {\n  val sum = 0\n  fun add(item: Int) {\n    val local = \"quoted\"\n  }\n} // remark",
            ),
            (
                "a.rb",
                "class Cart\n  def add(item)\n    local = 'quoted' # remark\n    @sum = 0\n  end\nend",
            ),
            (
                "a.cs",
                "class Cart { int sum; void add(int item) { var local = \"quoted\"; } } // remark",
            ),
            (
                "a.php",
                "<?php class Cart { public $sum; function add($item) { $local = 'quoted'; } } // remark",
            ),
        ];
        for (path, text) in sources {
            let names = Names::of(path, text);
            let declared = ["Cart", "sum", "add", "item"].map(String::from);
            assert_eq!(names.declared, declared.into(), "{path}");
            let mentions = ["local", "quoted", "remark"].map(|name| names.mentioned.contains(name));
            assert_eq!(mentions, [true, false, false], "{path}");
        }
    }
}
