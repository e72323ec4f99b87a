//! Ruby.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["rb"],
    grammar: grammar::GRAMMAR,
};
