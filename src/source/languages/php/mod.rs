//! PHP.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["php"],
    grammar: grammar::GRAMMAR,
};
