//! Ruby.

mod conventions;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["rb"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::rules("rubocop:disable"),
        Directive::rules("rubocop:todo"),
        Directive::rules("standard:disable"),
        Directive::blanket(":nocov:"),
    ],
    faults: faults::SPELLING,
};
