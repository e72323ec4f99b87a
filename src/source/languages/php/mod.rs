//! PHP.

mod conventions;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["php"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
};
