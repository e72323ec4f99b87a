//! Source code: its syntax, the roles of files, and the tests, assertions and names in them.
//!
//! Only this layer knows which language a file has. Others hand it a path and a text.

pub mod actions;
pub mod behaviour;
mod conventions;
pub mod edited_items;
pub mod faults;
pub mod gaming;
mod imported;
mod indented;
pub mod inline_tests;
mod languages;
mod names;
pub mod operating_system;
pub mod references;
mod role;
pub mod suite;
pub mod suppressions;
pub mod tree;

use anyhow::{Context, Result};

pub use conventions::{
    Platform, can_test_each_other, is_code, is_manifest, is_test_folder, stem, tested_name,
    usual_test,
};
use languages::Language;
pub use names::Names;
pub use role::{Role, is_marked_generated, is_vendored, may_hold_tests};
use tree::Tree;

/// The error is a clause that says why the file cannot be read. Syntax errors are in the tree.
pub fn parse<'a>(path: &str, text: &'a str) -> Result<Tree<'a>> {
    let language = Language::of(path).context("its language is not known")?;
    Tree::parse(&language.grammar, path, text)
}

/// Whether the file is a component, whose markup does work too but is not in its tree.
pub fn has_markup(path: &str) -> bool {
    let embedded_code = Language::of(path).and_then(|language| language.grammar.embedded_code);
    embedded_code.is_some_and(|code| code(path, "").is_some())
}
