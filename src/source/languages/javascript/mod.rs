//! JavaScript and TypeScript, with JSX and the scripts of Vue and Svelte components.

mod conventions;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte",
    ],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::file("eslint-disable"),
        Directive::rules("eslint-disable-line"),
        Directive::rules("eslint-disable-next-line"),
        Directive::rules("oxlint-disable"),
        Directive::rules("tslint:disable"),
        Directive::rules("biome-ignore"),
        Directive::rules("deno-lint-ignore"),
        Directive::blanket("@ts-ignore"),
        Directive::expectation("@ts-expect-error"),
        Directive::blanket_file("@ts-nocheck"),
        Directive::blanket("istanbul ignore"),
        Directive::blanket("c8 ignore"),
        Directive::blanket("v8 ignore"),
        Directive::blanket("node:coverage"),
    ],
    faults: faults::SPELLING,
};
