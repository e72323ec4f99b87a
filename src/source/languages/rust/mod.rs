//! Rust.

mod conventions;
mod faults;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["rs"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    faults: faults::SPELLING,
};
