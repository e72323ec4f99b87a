//! When a test is skipped, in a form that shows whether a change skips it more often.

use super::body::vocabulary;
use super::syntax::{Bindings, Nodes, items, mentions, render};

/// Deeper parts are compared as text.
const MAX_DEPTH: usize = 6;
const WINDOWS: &[&str] = &[
    "win",
    "win32",
    "nt",
    "windows",
    "windows_nt",
    "iswindows",
    "is_windows",
    "iswin",
];

#[derive(Clone, PartialEq)]
pub enum Condition {
    Any(Vec<Self>),
    All(Vec<Self>),
    /// A claim, and whether it is to hold.
    Fact(String, bool),
}

impl Condition {
    /// That the expression is true, or with `holds` unset that it is false.
    pub(super) fn of(nodes: Nodes, holds: bool, bindings: &Bindings) -> Self {
        Self::read(nodes, holds, bindings, 0)
    }

    fn read(nodes: Nodes, holds: bool, bindings: &Bindings, depth: usize) -> Self {
        let inner = |nodes: Nodes, holds| Self::read(nodes, holds, bindings, depth + 1);
        let join = |parts: Vec<Nodes>, is_any: bool| {
            let parts = parts.into_iter().map(|part| inner(part, holds)).collect();
            if is_any == holds {
                Self::Any(parts)
            } else {
                Self::All(parts)
            }
        };
        let split = |signs: &[&str]| {
            Some(nodes.split(|node| node.is_any(signs)).collect::<Vec<_>>())
                .filter(|parts| parts.len() > 1)
        };
        if depth == MAX_DEPTH {
            return Self::Fact(render(nodes), holds);
        } else if let Some(parts) = split(&["or", "||"]) {
            return join(parts, true);
        } else if let Some(parts) = split(&["and", "&&"]) {
            return join(parts, false);
        }
        match nodes {
            [not, rest @ ..] if not.is_any(&["not", "!"]) => inner(rest, !holds),
            [group] if group.is("(") => inner(&group.children, holds),
            [name, group] if name.is_any(&["any", "all"]) => {
                join(items(&group.children), name.is("any"))
            }
            [name] if !name.is_literal() && bindings.contains_key(name.text) => {
                inner(bindings[name.text], holds)
            }
            _ => Self::fact(nodes, holds),
        }
    }

    /// A test for some words is the same however it is spelt: `os == "a"`, `os.startswith("a")`, `os in ["a"]`.
    fn fact(nodes: Nodes, holds: bool) -> Self {
        let literals = vocabulary(nodes).1;
        let claim = |word: &str| {
            if WINDOWS.contains(&word.to_lowercase().as_str()) {
                "windows"
            } else {
                word
            }
            .into()
        };
        let is_about_words = !literals.is_empty()
            && literals
                .iter()
                .all(|word| word.starts_with(char::is_alphabetic))
            && !mentions(nodes, &["<", ">", "<=", ">="]);
        if !is_about_words {
            return Self::Fact(claim(&render(nodes)), holds);
        }
        let is_missing = mentions(nodes, &["None", "null", "undefined"]);
        let holds = holds ^ mentions(nodes, &["!=", "!==", "not"]) ^ is_missing;
        let facts = literals
            .iter()
            .map(|word| Self::Fact(claim(word), holds))
            .collect();
        if holds {
            Self::Any(facts)
        } else {
            Self::All(facts)
        }
    }

    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any(parts), _) => parts.iter().all(|part| part.implies(other)),
            (_, Self::All(parts)) => parts.iter().all(|part| self.implies(part)),
            (Self::All(parts), _) if parts.iter().any(|part| part.implies(other)) => true,
            (_, Self::Any(parts)) => parts.iter().any(|part| self.implies(part)),
            _ => self == other,
        }
    }
}
