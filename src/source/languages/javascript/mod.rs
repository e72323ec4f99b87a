//! JavaScript and TypeScript, with JSX and the scripts of Vue and Svelte components.

mod conventions;
mod faults;
mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte",
    ],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    faults: faults::SPELLING,
};
