//! Rust.

mod conventions;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["rs"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
};
