//! Rust.

mod conventions;
mod doctests;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["rs"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::attribute("#[allow("),
        Directive::attribute("#![allow("),
        Directive::attribute("#[expect("),
        Directive::attribute("#![expect("),
        Directive::attribute(", allow("),
    ],
    faults: faults::SPELLING,
};
