//! The registry of languages. Each is one module, which holds all that is particular to it.

mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;

use super::conventions::Conventions;
use super::faults::spelling::Spelling;
use super::references::Modules;
use super::suite::Frameworks;
use super::suppressions::Directive;
use super::tree::Grammar;
use crate::base::paths;

static ALL: &[&Language] = &[
    &javascript::LANGUAGE,
    &python::LANGUAGE,
    &go::LANGUAGE,
    &rust::LANGUAGE,
    &java::LANGUAGE,
    &kotlin::LANGUAGE,
    &ruby::LANGUAGE,
    &csharp::LANGUAGE,
    &php::LANGUAGE,
];

pub struct Language {
    pub extensions: &'static [&'static str],
    pub conventions: Conventions,
    pub grammar: Grammar,
    pub(super) tests: Frameworks,
    pub(super) modules: Modules,
    pub(super) suppressions: &'static [Directive],
    pub faults: Spelling,
}

impl Language {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter().copied()
    }

    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = paths::extension(path);
        Self::all().find(|language| language.extensions.contains(&extension))
    }
}
