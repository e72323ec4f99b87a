//! Kotlin.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["kt", "kts"],
    grammar: grammar::GRAMMAR,
};
