//! Kotlin.

mod faults;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["kt", "kts"],
    conventions: super::java::conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    faults: faults::SPELLING,
};
