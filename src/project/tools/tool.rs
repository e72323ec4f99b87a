//! What one file asks of one tool.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::Reader;
use crate::base::paths;
use crate::project::selection::Selection;

pub struct Tool {
    pub reader: &'static Reader,
    /// The file that has the settings.
    pub path: String,
    pub files: Selection,
    /// The file only restricts what the tool's main settings ask for, as `conftest.py` does.
    pub is_supplement: bool,
    /// It sets up a run of its own, beside the usual one, as `jest.config.e2e.js` does.
    pub is_extra_run: bool,
    pub levels: BTreeMap<Check, Strictness>,
    /// The checks that one called `strict` stands for.
    pub implied_by_strict: &'static [&'static str],
    /// The sets of checks that it switches on, whose members are not known here.
    pub presets: BTreeSet<String>,
    /// A preset may set any of its options, so that one which is left out may still be on.
    pub may_inherit_any: bool,
    /// The checks that concern only the look of the code.
    pub is_about_style: fn(&str) -> bool,
    /// The settings that keep a test from running or from failing, each as its author would write it.
    pub bypasses: BTreeMap<String, Bypass>,
    /// The least coverage in percent, by what is measured.
    pub floors: BTreeMap<String, f64>,
}

/// A rule or an option that can be more or less strict.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Check {
    pub name: String,
    /// The files or the module that it is set for. Empty means all.
    pub scope: String,
}

/// Higher is stricter. A tool with a scale of its own uses other numbers too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strictness(pub i8);

impl Strictness {
    pub const OFF: Self = Self(-1);
    /// The settings leave it to the tool or to a preset.
    pub const UNSET: Self = Self(0);
    pub const WARNS: Self = Self(1);
    pub const FAILS: Self = Self(2);
}

#[derive(Clone, PartialEq)]
pub enum Bypass {
    Filters,
    SwitchesOff,
    /// Switches off the tests in this file.
    SwitchesOffFile(String),
    IgnoresFailures,
    /// Code that the runner calls.
    Overrides,
}

/// A level under this name holds for every check that has no level of its own.
pub(super) const EVERY_CHECK: &str = "ALL";

impl Tool {
    pub(super) fn new(reader: &'static Reader, path: &str) -> Self {
        Self {
            reader,
            path: path.to_owned(),
            files: Selection {
                folder: paths::parent(path).to_owned(),
                extensions: reader.extensions,
                ..Selection::default()
            },
            is_supplement: false,
            is_extra_run: is_variant(paths::file_name(path)),
            levels: BTreeMap::new(),
            implied_by_strict: &[],
            presets: BTreeSet::new(),
            may_inherit_any: false,
            is_about_style: |_| false,
            bypasses: BTreeMap::new(),
            floors: BTreeMap::new(),
        }
    }

    pub fn name(&self) -> &'static str {
        self.reader.name
    }

    pub fn folder(&self) -> &str {
        &self.files.folder
    }

    /// A check's own level, or the one that it inherits from a wider scope or from its family.
    pub fn level_of(&self, check: &Check) -> Strictness {
        let level = |name: &str, scope: &str| self.levels.get(&Check::new(name, scope)).copied();
        let families = || families(&check.name);
        let in_scope = families().find_map(|name| level(name, &check.scope));
        let anywhere = || families().find_map(|name| level(name, ""));
        in_scope.or_else(anywhere).unwrap_or(Strictness::UNSET)
    }

    pub(super) fn set(&mut self, name: &str, level: Strictness) {
        self.set_for("", name, level);
    }

    pub(super) fn set_for(&mut self, scope: &str, name: &str, level: Strictness) {
        self.levels.insert(Check::new(name, scope), level);
    }

    /// An option that asks for more when it is on.
    pub(super) fn demand_if(&mut self, name: &str, is_on: bool) {
        if is_on {
            self.set(name, Strictness::FAILS);
        }
    }

    /// An option that asks for less when it is on.
    pub(super) fn exempt_if(&mut self, name: &str, is_on: bool) {
        if is_on {
            self.set(name, Strictness::OFF);
        }
    }

    pub(super) fn bypass_if(&mut self, setting: impl Into<String>, bypass: Bypass, is_on: bool) {
        if is_on {
            self.bypasses.insert(setting.into(), bypass);
        }
    }

    /// A filter for each of a setting's values.
    pub(super) fn filter_by(&mut self, key: &str, values: impl IntoIterator<Item = String>) {
        let settings = values
            .into_iter()
            .map(|value| format!("{key} {value}").trim().to_owned());
        self.bypasses
            .extend(settings.map(|setting| (setting, Bypass::Filters)));
    }
}

/// Whether a word is added to a name such as `tsconfig.json` or `jest.config.js`.
fn is_variant(file_name: &str) -> bool {
    let rest = file_name.split_once("config.").map(|(_, rest)| rest);
    rest.is_some_and(|rest| rest.contains('.'))
}

/// The name itself, then each shorter code that selects it: `PLR0913`, `PLR091`, … `PLR`, `PL`, `ALL`.
pub(super) fn families(name: &str) -> impl Iterator<Item = &str> {
    let is_code = name.starts_with(|c: char| c.is_ascii_uppercase());
    let shorter = move |code: &'_ &str| {
        let is_pylint_group = code.len() == 3 && code.starts_with("PL");
        let ends_in_digit = code.ends_with(|c: char| c.is_ascii_digit());
        (is_code && (ends_in_digit || is_pylint_group)).then(|| code.len() - 1)
    };
    std::iter::successors(Some(name), move |code| name.get(..shorter(code)?)).chain([EVERY_CHECK])
}

impl Check {
    pub fn new(name: &str, scope: &str) -> Self {
        Self {
            name: name.to_owned(),
            scope: scope.to_owned(),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.scope.as_str() {
            "" => formatter.write_str(&self.name),
            scope => write!(formatter, "{} for {scope}", self.name),
        }
    }
}
