//! Python.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["py"],
    grammar: grammar::GRAMMAR,
};
