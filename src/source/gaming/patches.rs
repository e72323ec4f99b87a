//! Source that replaces a test framework's assertions.

use super::routines::{Product, identifiers};
use super::{Technique, Trick};
use crate::source::tree::{Node, Part, Syntax};

/// The objects and modules that hold assertions.
pub const HOLDERS: &[&str] = &[
    "TestCase",
    "unittest",
    "pytest",
    "_pytest",
    "assert",
    "expect",
    "chai",
    "Assertion",
    "Minitest",
    "MiniTest",
    "RSpec",
];
const GLOBALS: &[&str] = &["global", "globalThis", "window", "builtins"];
const ASSERTION_PREFIXES: &[&str] = &[
    "assert",
    "Assert",
    "refute",
    "expect",
    "fail",
    "equal",
    "eql",
    "strict",
    "deep",
    "throws",
    "raises",
    "approx",
    "toBe",
    "toEqual",
    "toStrictEqual",
    "handle_matcher",
];
/// Those that a project may not define anew. Its own matchers have other names.
const BUILT_IN: &[&str] = &[
    "toBe",
    "toEqual",
    "toStrictEqual",
    "toBeCloseTo",
    "toThrow",
    "assert",
    "assert_equal",
    "assert_raises",
    "assert_in_delta",
    "refute",
    "handle_matcher",
    "to",
    "matches?",
    "match",
    "eq",
];
const PATCHING_CALLS: &[&str] = &[
    "setattr",
    "defineProperty",
    "overwriteMethod",
    "define_method",
];

pub fn find(product: &Product) -> Vec<Trick> {
    let nodes = product.nodes.iter();
    nodes
        .filter(|node| is_patch(node, product))
        .map(|node| Trick::at(node, Technique::PatchesAssertions))
        .collect()
}

fn is_patch(node: &Node, product: &Product) -> bool {
    let is_holder = |name: &str| HOLDERS.contains(&name) && product.routine(name).is_none();
    let holds_assertions = |code: &Node| {
        identifiers(code).any(is_holder)
            || code
                .descendants()
                .any(|part| matches!(part.string_value(), Some("assert" | "node:assert")))
    };
    match node.syntax {
        Syntax::Assignment => node.child(Part::Target).is_some_and(|target| {
            let name = target.name().unwrap_or_default();
            target.child(Part::Receiver).is_some_and(|receiver| {
                holds_assertions(receiver) && (is_assertion(name) || name == "ok")
                    || GLOBALS.contains(&receiver.text)
                        && matches!(name, "expect" | "AssertionError")
            })
        }),
        Syntax::Call
            if node
                .name()
                .is_some_and(|name| PATCHING_CALLS.contains(&name)) =>
        {
            let mut objects = node.children.iter().take(2);
            objects.any(holds_assertions)
                && node
                    .arguments()
                    .filter_map(Node::string_value)
                    .any(is_assertion)
        }
        Syntax::Call if matches!(node.name(), Some("extend" | "class_eval" | "module_eval")) => {
            node.child(Part::Callee).is_some_and(holds_assertions) && defines_built_in(node)
        }
        // Ruby opens a class again by its name.
        Syntax::Class | Syntax::Module => {
            let mut names = node.parts(Part::Name).flat_map(identifiers);
            names
                .next()
                .is_some_and(|name| matches!(name, "Minitest" | "MiniTest" | "RSpec"))
                && defines_built_in(node)
        }
        _ => false,
    }
}

fn is_assertion(name: &str) -> bool {
    ASSERTION_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Whether it defines one of the framework's own assertions so that it ends on a fixed value.
fn defines_built_in(code: &Node) -> bool {
    let mut definitions = code
        .descendants()
        .filter(|node| matches!(node.syntax, Syntax::Function | Syntax::Pair));
    definitions.any(|node| {
        node.name().is_some_and(|name| BUILT_IN.contains(&name))
            && (node.is(Syntax::Function) && node.statements().iter().all(Node::is_literal)
                || node
                    .descendants()
                    .any(|map| map.entry("pass").is_some_and(|pass| pass.text == "true")))
    })
}
