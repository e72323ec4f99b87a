//! PHP.

mod conventions;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["php"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::rules("phpcs:ignore"),
        Directive::rules("phpcs:disable"),
        Directive::rules("@phpstan-ignore"),
        Directive::rules("@psalm-suppress"),
        Directive::blanket("@codeCoverageIgnore"),
    ],
    faults: faults::SPELLING,
};
