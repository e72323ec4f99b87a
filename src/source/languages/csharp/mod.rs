//! C#.

mod conventions;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["cs"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
};
