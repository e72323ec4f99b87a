//! Rust.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["rs"],
    grammar: grammar::GRAMMAR,
};
