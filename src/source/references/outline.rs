//! What one file offers to others and takes from them, read in one parse.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::{Import, Modules};
use crate::source::names::words;
use crate::source::tree::{Node, Part, Syntax};
use crate::source::{self, stem};

pub struct Outline {
    /// False if it only imports, re-exports or declares types, so that a test would have nothing to run.
    pub has_behaviour: bool,
    pub holds_tests: bool,
    /// The lines of the tests inside a source.
    pub inline_tests: Vec<RangeInclusive<usize>>,
    /// The lines with code other than imports.
    pub code_lines: BTreeSet<usize>,
    pub(super) exports: Vec<String>,
    pub(super) imports: Vec<Import>,
    /// The identifiers that it does not export itself.
    pub(super) uses: HashSet<String>,
}

impl Outline {
    pub fn of(path: &str, text: &str) -> Self {
        let Ok(tree) = source::parse(path, text) else {
            return Self::unparsed(path, text);
        };
        let modules = Modules::of(path);
        let exports = (modules.exports)(&tree.root, stem(path));
        let identifiers = tree
            .root
            .descendants()
            .filter(|node| node.is(Syntax::Identifier));
        let mut uses: HashSet<&str> = identifiers.flat_map(|node| words(node.text)).collect();
        for own in &exports {
            uses.remove(own);
        }
        let inline_tests = source::layout::Language::of(path)
            .map(|language| source::layout::inline_test_lines(text, language))
            .unwrap_or_default();
        Self {
            has_behaviour: !tree.errors.is_empty()
                || source::has_markup(path)
                || has_behaviour(&tree.root, modules),
            holds_tests: source::Role::of(path) == source::Role::Test || !inline_tests.is_empty(),
            inline_tests,
            code_lines: code_lines(&tree.root, modules),
            exports: exports.into_iter().map(String::from).collect(),
            imports: tree
                .root
                .descendants()
                .flat_map(|node| (modules.imports)(node, path))
                .collect(),
            uses: uses.into_iter().map(String::from).collect(),
        }
    }

    /// Without a tree, as for Groovy, the path and the words are all that there is to go by.
    fn unparsed(path: &str, text: &str) -> Self {
        Self {
            has_behaviour: true,
            holds_tests: source::Role::of(path) == source::Role::Test,
            inline_tests: Vec::new(),
            code_lines: BTreeSet::new(),
            exports: vec![stem(path).to_owned()],
            imports: Vec::new(),
            uses: words(text).map(String::from).collect(),
        }
    }
}

/// The statements of a file, also those inside namespaces and conditional compilation.
pub fn top_level<'n, 'a>(root: &'n Node<'a>) -> impl Iterator<Item = &'n Node<'a>> {
    let mut pending: Vec<&Node> = root.statements().iter().collect();
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        if matches!(
            statement.syntax,
            Syntax::Module | Syntax::Block | Syntax::Other
        ) {
            pending.extend(&statement.children);
        }
        Some(statement)
    })
}

/// The functions, types and constants at the top level, less the entry points, which nothing calls.
pub fn declarations<'n, 'a>(root: &'n Node<'a>) -> impl Iterator<Item = &'n Node<'a>> {
    top_level(root).filter(|node| {
        matches!(
            node.syntax,
            Syntax::Function | Syntax::Class | Syntax::Variable
        ) && !matches!(node.name(), Some("main" | "init" | "_"))
    })
}

fn code_lines(root: &Node, modules: &Modules) -> BTreeSet<usize> {
    let statements = root.children.iter();
    statements
        .filter(|statement| has_behaviour(statement, modules))
        .flat_map(Node::descendants)
        .map(|node| node.line)
        .collect()
}

fn has_behaviour(node: &Node, modules: &Modules) -> bool {
    if (modules.is_boilerplate)(node) || matches!(node.part, Part::Name | Part::Base | Part::Type) {
        return false;
    }
    let in_children = || {
        node.children
            .iter()
            .any(|child| has_behaviour(child, modules))
    };
    match node.syntax {
        // A signature has no body, and a macro has only rules.
        Syntax::Function => node.child(Part::Body).is_some() || node.operator.ends_with('!'),
        Syntax::Variable | Syntax::Assignment => node.child(Part::Value).is_some() || in_children(),
        Syntax::Block | Syntax::Module | Syntax::Class | Syntax::Export | Syntax::Other => {
            in_children()
        }
        Syntax::Import
        | Syntax::Type
        | Syntax::Attribute
        | Syntax::Modifier
        | Syntax::Parameter
        | Syntax::Identifier
        | Syntax::Member => false,
        _ => !node.is_literal(),
    }
}
