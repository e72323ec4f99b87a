//! Go.

mod conventions;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["go"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::rules("nolint"),
        Directive::rules("lint:ignore"),
        Directive::rules("lint:file-ignore"),
        Directive::rules("revive:disable"),
    ],
    faults: faults::SPELLING,
};
