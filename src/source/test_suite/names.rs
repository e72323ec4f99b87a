//! The names that a source file offers to its tests.

use std::collections::HashSet;

use super::lexer;
use super::syntax::{self, Kind, Nodes, is_at, mentions};
use crate::source::layout::Language;

const DECLARERS: &[&str] = &[
    "def",
    "class",
    "fn",
    "func",
    "fun",
    "function",
    "struct",
    "enum",
    "trait",
    "type",
    "interface",
    "mod",
];

#[derive(Default)]
pub struct Names {
    /// Functions, types, constants, fields and parameters. Rust's inline tests are left out.
    pub declared: HashSet<String>,
    pub mentioned: HashSet<String>,
}

impl Names {
    pub fn of(text: &str, language: Language) -> Self {
        let mut names = Self::default();
        names.collect(
            &lexer::parse(text, language).unwrap_or_default(),
            language,
            true,
        );
        names
    }

    fn collect(&mut self, nodes: Nodes, language: Language, is_top: bool) {
        let mut in_tests = false;
        for (at, node) in nodes.iter().enumerate() {
            if node.is("[")
                && at > 0
                && nodes[at - 1].is("#")
                && mentions(&node.children, &["test"])
            {
                in_tests = true;
            } else if in_tests {
                in_tests = !node.is_any(&["{", ";"]);
            } else if node.kind == Kind::Word {
                let next_is =
                    |texts: &[&str]| nodes.get(at + 1).is_some_and(|next| next.is_any(texts));
                let is_member = at > 0 && nodes[at - 1].is(".");
                let is_method = next_is(&["("])
                    && nodes
                        .get(at + 2)
                        .is_some_and(|next| next.is_any(&["{", ":", "throws"]));
                let follows = |texts: &[&str]| at > 0 && nodes[at - 1].is_any(texts);
                let is_go_member = language == Language::Go
                    && (at > 1 && nodes[at - 2].is("func")
                        || node.indent.is_some() && node.text.starts_with(char::is_uppercase));
                let is_variant =
                    language == Language::Rust && node.indent.is_some() && next_is(&[","]);
                if follows(DECLARERS)
                    || is_go_member
                    || is_variant
                    || !is_member && is_method && language != Language::Python
                    || !is_member
                        && (next_is(&[":"]) || next_is(&["?"]) && is_at(nodes, at + 2, ":"))
                    || next_is(&["="])
                        && (is_top
                            || is_member
                            || !syntax::starts_statement(nodes, at)
                                && !follows(&["const", "let", "var", "mut"]))
                {
                    self.declared.insert(node.text.to_owned());
                }
                // In Go, `other.Name` is as likely another package's function.
                if !(is_member && language == Language::Go || self.mentioned.contains(node.text)) {
                    self.mentioned.insert(node.text.to_owned());
                }
            } else {
                self.collect(&node.children, language, false);
            }
        }
    }
}
