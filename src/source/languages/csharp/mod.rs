//! C#.

mod conventions;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["cs"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::rules("pragma warning disable"),
        Directive::attribute("SuppressMessage("),
        Directive::attribute("ExcludeFromCodeCoverage"),
    ],
    faults: faults::SPELLING,
};
