//! What a file's syntax says about its tests: their names, markers, assertions and tables.
//!
//! Nothing is run. `collect` finds the tests and `body` reads each of them, both as the language's
//! [`Frameworks`] direct. The result owns its data and is the same for every framework.

pub mod abridged;
mod assertion;
mod blocks;
mod body;
mod collect;
mod comparisons;
mod condition;
mod frameworks;
mod helpers;
mod markers;
mod matchers;
mod mocks;
mod styles;
mod tables;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::collections::{BTreeSet, HashSet};
use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result};

pub use assertion::{Assertion, Claim, Reach, Relation, Strength};
pub use condition::Condition;
pub(super) use frameworks::{Declaration, Frameworks, Switch, Trigger, attribute_named};
pub use markers::{Effect, Marker};
pub(super) use matchers::Matcher;
pub use mocks::Mock;
pub use value::{Id, Value};

use super::languages::Language;
use super::tree::Tree;

#[derive(Default)]
pub struct Suite {
    /// In the order of the text.
    pub tests: Vec<Test>,
    /// The functions among the tests that no runner collects.
    pub helpers: Vec<Test>,
    /// What runs before or after each test.
    pub set_ups: Vec<Test>,
    /// What switches off the whole file. Each test has these too.
    pub markers: Vec<Marker>,
    /// The bytes of a source file that exist only for its tests, such as a `#[cfg(test)]` module.
    pub inline_tests: Vec<Range<usize>>,
    /// The files that this one has compiled, as with Rust's `mod name;`.
    pub modules: Vec<Module>,
    /// Changes with the code around the tests, apart from imports.
    pub surroundings: Id,
    pub syntax_errors: Vec<RangeInclusive<usize>>,
}

pub struct Module {
    pub name: String,
    pub line: usize,
    pub is_conditional: bool,
}

/// A test, with all that the helpers of its file do for it.
#[derive(Clone)]
pub struct Test {
    /// As written, so it may hold placeholders. Empty for an example with no title.
    pub name: String,
    /// Whether the runner reports it under another name, which only a run can tell.
    pub has_computed_name: bool,
    /// The namespaces, modules, classes or `describe` blocks around it, outermost first.
    pub scopes: Vec<String>,
    pub lines: RangeInclusive<usize>,
    /// The same for two tests that differ only in name, place, comments and formatting.
    pub content: Id,
    /// Its own code alone, without the helpers, constants and markers of the file that it is in.
    pub code: Id,
    /// Its own, and those of everything around it.
    pub markers: Vec<Marker>,
    pub assertions: Vec<Assertion>,
    /// The statements that assert nothing, in order.
    pub steps: Vec<Value>,
    /// The tables of cases that it runs over.
    pub tables: Vec<Value>,
    pub mocks: Vec<Mock>,
    /// The names of the functions and methods that it calls.
    pub calls: BTreeSet<String>,
    /// The names that it uses and does not itself define.
    pub names: BTreeSet<String>,
    /// Its strings, without their quotes, and its numbers.
    pub literals: BTreeSet<String>,
}

impl Suite {
    /// The error is a clause that says why the file cannot be read. Syntax errors are in the suite.
    pub fn read(path: &str, text: &str) -> Result<Self> {
        Self::of_tree(path, &super::parse(path, text)?)
    }

    /// For a caller that has parsed the file already.
    pub fn of_tree(path: &str, tree: &Tree) -> Result<Self> {
        let frameworks = frameworks(path).context("its language is not known")?;
        Ok(collect::suite(path, tree, frameworks))
    }

    /// The tests that are new or edited since `before`, which holds the earlier versions of any files.
    ///
    /// A test that is only renamed, moved or reformatted is not among them.
    pub fn changed_tests<'a>(&self, before: impl IntoIterator<Item = &'a Self>) -> Vec<&Test> {
        let old_tests = before.into_iter().flat_map(|suite| &suite.tests);
        let known: HashSet<Id> = old_tests.map(|test| test.content).collect();
        let is_changed = |test: &&Test| !known.contains(&test.content);
        self.tests.iter().filter(is_changed).collect()
    }
}

impl Test {
    fn new(name: &str, lines: RangeInclusive<usize>) -> Self {
        Self {
            name: name.to_owned(),
            has_computed_name: false,
            scopes: Vec::new(),
            lines,
            content: Id::default(),
            code: Id::default(),
            markers: Vec::new(),
            assertions: Vec::new(),
            steps: Vec::new(),
            tables: Vec::new(),
            mocks: Vec::new(),
            calls: BTreeSet::new(),
            names: BTreeSet::new(),
            literals: BTreeSet::new(),
        }
    }

    pub fn line(&self) -> usize {
        *self.lines.start()
    }

    /// Whether its name says that it is there to check something, as `assert_total` does.
    pub fn is_named_as_check(&self) -> bool {
        styles::is_named_as_check(&self.name)
    }

    /// Whether its result never counts.
    pub fn is_switched_off(&self) -> bool {
        let mut markers = self.markers.iter();
        markers.any(|marker| marker.effect.hides_failure() && marker.condition.is_always())
    }

    /// The cases that are written out in its tables.
    pub fn rows(&self) -> impl Iterator<Item = &Value> {
        self.tables.iter().flat_map(tables::rows)
    }

    /// Whether it also runs over a table that is imported or computed.
    pub fn has_unread_table(&self) -> bool {
        self.tables.iter().any(|table| !table.is_collection())
    }
}

/// A quick look that spares parsing: false only if the file has no tests, whatever its name.
pub fn has_signs_of_tests(path: &str, text: &str) -> bool {
    let signs = frameworks(path).map_or(&[][..], |frameworks| frameworks.signs);
    signs.iter().any(|sign| {
        memchr::memmem::find_iter(text.as_bytes(), sign).any(|at| {
            let above = text[..at].trim_end_matches([' ', '\t']);
            above.is_empty() || above.ends_with('\n')
        })
    })
}

fn is_sign(line: &str, signs: &[&str]) -> bool {
    let code = line.trim_start();
    signs.iter().any(|sign| code.starts_with(sign))
}

/// Whether runners look for tests in a file of this name when they have no settings.
pub fn is_collected_by_default(path: &str) -> bool {
    frameworks(path).is_some_and(|frameworks| (frameworks.collects_file)(path))
}

/// The name under which another file must declare this one, if it is compiled only then.
pub fn module_name(path: &str) -> Option<&str> {
    (frameworks(path)?.module_name)(path)
}

/// The files in which a module that this file declares may be.
pub fn module_paths(path: &str, module: &Module) -> Vec<String> {
    let paths = frameworks(path).and_then(|frameworks| frameworks.module_paths);
    paths.map_or_else(Vec::new, |paths| paths(path, &module.name))
}

/// Whether runners load this file for the tests of other files, so that this marker stops those.
pub fn is_shared_set_up(path: &str, marker: &Marker) -> bool {
    frameworks(path).is_some_and(|frameworks| (frameworks.is_shared_set_up)(path, marker))
}

/// Whether the file is in a language whose tests can be read.
pub fn is_readable(path: &str) -> bool {
    Language::of(path).is_some_and(|language| (language.grammar.parser)(path, "").is_some())
}

fn frameworks(path: &str) -> Option<&'static Frameworks> {
    Language::of(path).map(|language| &language.tests)
}
