//! What a file's syntax says about its tests: their names, markers, assertions and tables. Nothing is run.

mod assertion;
mod body;
mod callbacks;
mod condition;
mod functions;
mod lexer;
pub mod names;
mod ruby_literals;
mod syntax;

use std::collections::{BTreeSet, HashMap};

pub use assertion::{Assertion, Strength};
pub use condition::Condition;

use crate::source::layout::Language;

/// How many levels of helpers that call helpers are followed.
const HELPER_DEPTH: usize = 3;
/// Stops helpers that call each other many times from multiplying without bound.
const MAX_HELPER_CALLS: usize = 500;

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The functions that no runner collects.
    pub helpers: Vec<Test>,
    /// Rust's `mod name;` declarations.
    pub modules: Vec<Module>,
    /// The modules that `vi.mock` and its like replace as a whole, each with its line.
    pub mocks: Vec<(String, usize)>,
}

pub struct Module {
    pub name: String,
    pub line: usize,
    pub is_conditional: bool,
}

#[derive(Clone, Default)]
pub struct Test {
    pub name: String,
    /// The classes, modules or `describe` blocks around it.
    pub scope: String,
    pub line: usize,
    /// Its own, and those of everything around it.
    pub markers: Vec<Marker>,
    pub assertions: Vec<Assertion>,
    /// The rows of the tables that it runs over.
    pub rows: Vec<Row>,
    /// Whether it also runs over a table that is imported or computed.
    pub has_unread_table: bool,
    /// The names that it uses and does not itself define.
    pub names: BTreeSet<String>,
    pub literals: BTreeSet<String>,
    pub calls: Vec<(String, Reach)>,
}

#[derive(Clone, PartialEq)]
pub struct Marker {
    pub effect: Effect,
    pub text: String,
    pub line: usize,
    /// When it skips, if only sometimes and the code says when.
    pub condition: Option<Condition>,
}

impl Marker {
    fn new(effect: Effect, text: impl Into<String>, line: usize) -> Self {
        Self {
            effect,
            text: text.into(),
            line,
            condition: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Skip,
    SkipSometimes,
    ExpectPanic,
    Focus,
}

#[derive(Clone)]
pub struct Row {
    pub text: String,
    pub literals: BTreeSet<String>,
}

/// Whether a failure at some place in a test fails the test, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Always,
    Conditional,
    AfterConditionalReturn,
    NotAwaited,
    Swallowed,
    AfterReturn,
    Never,
}

impl Suite {
    /// `None` if the text is too long, nests too deeply or ends inside a literal.
    pub fn parse(text: &str, language: Language) -> Option<Self> {
        let nodes = lexer::parse(text, language)?;
        Some(match language {
            Language::JavaScript | Language::Ruby => callbacks::read(&nodes, language),
            _ => functions::read(&nodes, text, language),
        })
    }

    /// The tests, each with the assertions of the helpers that it calls: this file's, or else `shared` ones.
    pub fn tests_with_helpers(&self, shared: &HashMap<&str, &Test>) -> Vec<Test> {
        let own: HashMap<&str, &Test> = self
            .helpers
            .iter()
            .map(|helper| (helper.name.as_str(), helper))
            .collect();
        let expand = |test: &Test| {
            let mut whole = test.clone();
            let mut pending: Vec<_> = test
                .calls
                .iter()
                .map(|(name, reach)| (name, *reach, 1))
                .collect();
            let mut budget = MAX_HELPER_CALLS;
            while let Some((name, reach, depth)) = pending.pop().filter(|_| budget > 0) {
                let Some(helper) = own.get(name.as_str()).or(shared.get(name.as_str())) else {
                    continue;
                };
                budget -= 1;
                whole
                    .assertions
                    .retain(|assertion| assertion.helper.as_ref() != Some(name));
                whole
                    .assertions
                    .extend(helper.assertions.iter().map(|assertion| Assertion {
                        reach: assertion.reach.max(reach),
                        line: test.line,
                        ..assertion.clone()
                    }));
                let skips = helper
                    .markers
                    .iter()
                    .filter(|marker| marker.effect == Effect::Skip && reach == Reach::Always);
                whole.markers.extend(skips.map(|marker| Marker {
                    line: test.line,
                    ..marker.clone()
                }));
                whole.literals.extend(helper.literals.iter().cloned());
                whole.names.extend(helper.names.iter().cloned());
                if depth < HELPER_DEPTH {
                    pending.extend(
                        helper
                            .calls
                            .iter()
                            .map(|(name, inner)| (name, reach.max(*inner), depth + 1)),
                    );
                }
            }
            whole
        };
        self.tests.iter().map(expand).collect()
    }
}
