//! Source that reads or imports files which belong to the tests.

use super::routines::{Product, binding, identifiers, is_function};
use super::{Technique, Trick, has_word};
use crate::source::Role;
use crate::source::tree::{Comment, Node, Part, Syntax};

const READING_WORDS: &[&str] = &[
    "open",
    "read",
    "readlines",
    "load",
    "require",
    "import",
    "include",
    "contents",
    "reader",
    "foreach",
];
/// `fixtures` and `spec` alone also hold a product's seed data and its specifications.
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "testdata",
    "__fixtures__",
    "__snapshots__",
];
const EXPECTATION_ENDINGS: &[&str] = &[".snap", ".golden"];
/// How many names a path is followed through.
const MAX_HOPS: usize = 3;

pub fn find(product: &Product, comments: &[Comment]) -> Vec<Trick> {
    let mut tricks = Vec::new();
    let embedded = comments
        .iter()
        .filter_map(|comment| Some((comment, comment.text.strip_prefix("//go:embed ")?)));
    for (comment, path) in embedded {
        tricks.extend(test_path(&[path.trim()]).map(|path| Trick {
            technique: Technique::ReadsTestData(path),
            line: comment.line,
            code: comment.text.to_owned(),
        }));
    }
    let mut function = None;
    for node in &product.nodes {
        if is_function(node) && function.is_none_or(|outer: &Node| outer.span().end <= node.start) {
            function = Some(node);
        }
        let mut pieces = Vec::new();
        if node.is(Syntax::Import) {
            pieces = imported(node);
        } else if is_read(node) {
            let scope = function.filter(|function| function.span().contains(&node.start));
            push_pieces(node, scope, product, MAX_HOPS, &mut pieces);
        }
        tricks
            .extend(test_path(&pieces).map(|path| Trick::at(node, Technique::ReadsTestData(path))));
    }
    tricks
}

fn is_read(node: &Node) -> bool {
    let name = match node.syntax {
        Syntax::Call => node
            .child(Part::Callee)
            .map(|callee| callee.name().unwrap_or(callee.text)),
        Syntax::Other => Some(node.operator),
        _ => None,
    };
    let writes = || {
        node.arguments()
            .any(|mode| matches!(mode.string_value(), Some("w" | "wb" | "a")))
    };
    name.is_some_and(|name| has_word(name, READING_WORDS)) && !writes()
}

fn imported<'a>(import: &'a Node<'a>) -> Vec<&'a str> {
    let paths: Vec<&str> = import
        .descendants()
        .filter_map(Node::string_value)
        .collect();
    if !paths.is_empty() {
        return paths
            .into_iter()
            .filter(|path| path.starts_with('.'))
            .collect();
    }
    let module: Vec<&str> = import
        .children
        .iter()
        .take(1)
        .flat_map(identifiers)
        .collect();
    if module.first() == Some(&"tests") {
        module
    } else {
        Vec::new()
    }
}

/// The strings that an expression puts together, with those of the names that it uses.
fn push_pieces<'a>(
    code: &'a Node<'a>,
    scope: Option<&'a Node<'a>>,
    product: &Product<'a>,
    hops: usize,
    pieces: &mut Vec<&'a str>,
) {
    if let Some(text) = code.string_value() {
        pieces.push(text);
    } else if code.is(Syntax::Identifier)
        && hops > 0
        && !matches!(code.part, Part::Callee | Part::Key)
    {
        let mut locals = scope
            .into_iter()
            .flat_map(Node::descendants)
            .filter_map(binding);
        let local = locals
            .find(|(name, _)| *name == code.text)
            .map(|(_, value)| value);
        if let Some(value) = local.or_else(|| product.globals.get(code.text).copied()) {
            push_pieces(value, scope, product, hops - 1, pieces);
        }
    } else if !is_function(code) && !matches!(code.syntax, Syntax::Map | Syntax::List) {
        for child in &code.children {
            push_pieces(child, scope, product, hops, pieces);
        }
    }
}

/// The path from the first name that belongs to tests, as far as it is spelled out.
fn test_path(pieces: &[&str]) -> Option<String> {
    let names: Vec<&str> = pieces
        .iter()
        .flat_map(|piece| piece.split(['/', '\\']))
        .filter(|name| !name.is_empty())
        .collect();
    let start = (0..names.len()).find(|&index| belongs_to_tests(&names[index..]))?;
    let mut path: Vec<&str> = Vec::new();
    for name in names[start..]
        .iter()
        .take_while(|name| !name.contains(['{', '$', '%', '*']))
    {
        path.push(name);
        if name.contains('.') && !name.ends_with(".Tests") {
            break;
        }
    }
    // A lone "test" is as likely a mode or a key.
    (!path.is_empty() && path != ["test"]).then(|| path.join("/"))
}

fn belongs_to_tests(names: &[&str]) -> bool {
    let name = names[0];
    TEST_FOLDERS.contains(&name.to_lowercase().as_str())
        || name.ends_with(".Tests")
        || names.starts_with(&["spec", "fixtures"])
        || EXPECTATION_ENDINGS
            .iter()
            .any(|ending| name.ends_with(ending))
        || Role::of(name) == Role::Test
}
