//! Go.

mod conventions;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["go"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
};
