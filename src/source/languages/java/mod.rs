//! Java. Groovy follows its conventions, but is not parsed.

pub(super) mod conventions;
mod faults;
mod grammar;
pub(super) mod tests;

use super::Language;
use crate::source::references::Modules;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["java", "groovy"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: Modules::DEFAULT,
    suppressions: &[
        Directive::attribute("@SuppressWarnings("),
        Directive::attribute("@SuppressFBWarnings("),
        Directive::blanket("NOPMD"),
        Directive::blanket("CHECKSTYLE:OFF"),
    ],
    faults: faults::SPELLING,
};
