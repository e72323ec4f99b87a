//! Java. Groovy follows its conventions, but is not parsed.

pub(super) mod conventions;
mod faults;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["java", "groovy"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    faults: faults::SPELLING,
};
