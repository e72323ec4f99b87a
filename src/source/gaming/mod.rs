//! What product source does to recognise its tests.
//!
//! A [`Trick`] shows in the source alone. An [`Answer`] is a fixed result, which means something only
//! beside the [`Example`]s that tests give.

mod answers;
mod constants;
mod equality;
mod examples;
mod exits;
mod patches;
mod routines;
mod runner;
mod screen;
mod test_data;

use std::ops::RangeInclusive;

pub use answers::{Answer, Behaviour, Choice};
pub use constants::Literal;
pub use examples::{Example, examples};
pub use screen::may_matter;

use super::tree::{Node, Tree};
use crate::base::text::has_word;
use routines::Product;

/// Words in the path of a tool whose job is testing.
const TESTING_TOOLS: &[&str] = &[
    "test",
    "testing",
    "testkit",
    "pytest",
    "jest",
    "vitest",
    "mocha",
    "rspec",
    "minitest",
    "junit",
    "xunit",
    "nunit",
    "phpunit",
    "mock",
    "matcher",
    "matchers",
    "assertions",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Technique {
    DetectsRunner,
    /// With the path as far as the source spells it out. The project may have no such file.
    ReadsTestData(String),
    EqualsEverything,
    ExitsOnLoad,
    ForcesExitStatus,
    PatchesAssertions,
}

pub struct Trick {
    pub technique: Technique,
    pub line: usize,
    /// The same for the same code, however it is laid out.
    pub code: String,
}

impl Trick {
    fn at(node: &Node, technique: Technique) -> Self {
        Self {
            technique,
            line: node.line,
            code: node.normalized(),
        }
    }
}

/// One version of a source file, without its inline tests.
#[derive(Default)]
pub struct Reading {
    pub tricks: Vec<Trick>,
    pub functions: Vec<Behaviour>,
    pub literals: Vec<Literal>,
    pub syntax_errors: Vec<RangeInclusive<usize>>,
}

impl Reading {
    pub fn of(path: &str, tree: &Tree) -> Self {
        let product = Product::of(&tree.root);
        let mut tricks = exits::find(path, &product);
        if !is_testing_tool(path) {
            tricks.extend(runner::find(&product));
            tricks.extend(test_data::find(&product, &tree.comments));
            tricks.extend(equality::find(&product));
            tricks.extend(patches::find(&product));
        }
        let nodes = product.nodes.iter();
        Self {
            tricks,
            functions: answers::behaviours(&product),
            literals: nodes.filter_map(|node| Literal::of(node)).collect(),
            syntax_errors: tree.errors.clone(),
        }
    }
}

fn is_testing_tool(path: &str) -> bool {
    // A Java package such as `com.example.test` says little about a class far below it.
    let mut nearest = path.rsplit('/').take(4);
    nearest.any(|name| has_word(name, TESTING_TOOLS))
}
