//! JavaScript and TypeScript, with JSX and the scripts of Vue and Svelte components.

mod grammar;

use super::Language;

pub static LANGUAGE: Language = Language {
    extensions: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte",
    ],
    grammar: grammar::GRAMMAR,
};
