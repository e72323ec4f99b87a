//! C#.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["cs"],
    grammar: grammar::GRAMMAR,
};
