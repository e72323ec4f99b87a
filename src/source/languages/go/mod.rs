//! Go.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["go"],
    grammar: grammar::GRAMMAR,
};
