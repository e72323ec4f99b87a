//! Java. Groovy follows its conventions, but is not parsed.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &["java", "groovy"],
    grammar: grammar::GRAMMAR,
};
