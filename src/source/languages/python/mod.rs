//! Python.

mod conventions;
mod doctests;
mod faults;
mod grammar;
mod modules;
mod tests;

use super::Language;
use crate::source::suppressions::Directive;

pub static LANGUAGE: Language = Language {
    extensions: &["py"],
    conventions: conventions::CONVENTIONS,
    grammar: grammar::GRAMMAR,
    tests: tests::FRAMEWORKS,
    modules: modules::MODULES,
    suppressions: &[
        Directive::rules("noqa"),
        Directive::rules("NOQA"),
        Directive::file("ruff: noqa"),
        Directive::file("flake8: noqa"),
        Directive::rules("type: ignore"),
        Directive::rules("type:ignore"),
        Directive::rules("ty: ignore"),
        Directive::rules("pyright: ignore"),
        Directive::blanket_file("mypy: ignore-errors"),
        Directive::rules("pylint: disable"),
        Directive::rules("pylint:disable"),
        Directive::blanket_file("pylint: skip-file"),
        Directive::blanket("pragma: no cover"),
        Directive::rules("nosec"),
    ],
    faults: faults::SPELLING,
};
