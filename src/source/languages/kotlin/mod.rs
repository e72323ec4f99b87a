//! Kotlin.

mod faults;
mod grammar;
mod tests;

use super::Language;
use crate::source::references::Modules;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["kt", "kts"],
    conventions: super::java::conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: Modules::DEFAULT,
    suppressions: &[
        Directive::attribute("@Suppress("),
        Directive::attribute("@file:Suppress("),
        Directive::rules("ktlint-disable"),
    ],
    faults: faults::SPELLING,
};
