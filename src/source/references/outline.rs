//! What one file offers to others and takes from them, read in one parse.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::{Import, Modules};
use crate::source::names::words;
use crate::source::suite::Suite;
use crate::source::tree::{Node, Part, Syntax};
use crate::source::{self, Role, stem};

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
        let suite = Suite::of_tree(path, &tree).unwrap_or_default();
        let mut inline_tests = (modules.doctests)(&tree);
        inline_tests.extend(suite.tests.iter().map(|test| test.lines.clone()));
        inline_tests.extend(modules_of_tests(&tree.root, &suite));
        // A script of assertions, or a framework that is not known, declares no test that can be read.
        let acts_as_test = Role::of(path) == Role::Test
            && (!tree.errors.is_empty() || uses.iter().any(|name| is_assertion(name)));
        Self {
            has_behaviour: !tree.errors.is_empty()
                || source::has_markup(path)
                || has_behaviour(&tree.root, modules),
            holds_tests: !inline_tests.is_empty() || acts_as_test,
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
            holds_tests: Role::of(path) == Role::Test,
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

fn is_assertion(name: &str) -> bool {
    const STARTS: &[&str] = &["assert", "Assert", "expect", "should"];
    STARTS.iter().any(|start| name.starts_with(start))
}

/// The lines of the blocks that exist only for tests and run something: a test, or a macro that writes some.
fn modules_of_tests(root: &Node, suite: &Suite) -> Vec<RangeInclusive<usize>> {
    let starts: HashSet<usize> = suite.inline_tests.iter().map(|span| span.start).collect();
    top_level(root)
        .filter(|node| starts.contains(&node.start) && !node.is(Syntax::Function))
        .filter(|node| {
            node.descendants().any(|inner| {
                inner.is(Syntax::Call) && inner.operator == "!"
                    || inner.is(Syntax::Attribute) && inner.name() == Some("test")
            })
        })
        .map(Node::lines)
        .collect()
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
