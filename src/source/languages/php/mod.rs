//! PHP.

mod conventions;
mod faults;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["php"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    faults: faults::SPELLING,
};
