//! The tests in the changed files, before and after.

use std::collections::{HashMap, HashSet};

use crate::base::{paths, threads};
use crate::git::{ChangeSet, Entry};
use crate::source::layout::{self, Language, Role};
use crate::source::test_suite::{Suite, Test};

pub struct Located<'a> {
    pub file: &'a Entry,
    pub test: Test,
}

#[derive(Default)]
pub struct Inventory<'a> {
    pub before: Vec<Located<'a>>,
    pub after: Vec<Located<'a>>,
    /// Functions that exist after the change, but that no runner collects.
    pub uncollected: Vec<Located<'a>>,
    pub unreadable: Vec<&'a str>,
    /// Each file, before and after.
    pub suites: Vec<(&'a Entry, Suite, Suite)>,
}

pub fn old_path(file: &Entry) -> &str {
    file.renamed_from.as_deref().unwrap_or(&file.path)
}

impl<'a> Inventory<'a> {
    pub fn of(change: &'a ChangeSet) -> Self {
        let mut inventory = Self::default();
        let files = || {
            change.files.iter().filter(|file| {
                !file.is_symlink && may_hold_tests(old_path(file)) | may_hold_tests(&file.path)
            })
        };
        for (file, parsed) in parse_all(files().collect(), change) {
            match parsed {
                (Some(before), Some(after)) => inventory.suites.push((file, before, after)),
                // A new file has no test to lose.
                _ if file.before.is_empty() => {}
                _ => inventory.unreadable.push(&file.path),
            }
        }
        let suites = &inventory.suites;
        let for_testing = || {
            suites
                .iter()
                .filter(|(file, ..)| Role::of(&file.path) == Role::TestSupport)
        };
        let old_helpers = by_name(for_testing().map(|(_, before, _)| before));
        let new_helpers = by_name(for_testing().map(|(.., after)| after));
        let modules: HashSet<&str> = suites
            .iter()
            .flat_map(|(.., after)| &after.modules)
            .map(|module| module.name.as_str())
            .collect();
        for (file, before, after) in suites {
            let locate = |test| Located { file, test };
            if is_collected(old_path(file)) {
                inventory.before.extend(
                    before
                        .tests_with_helpers(&old_helpers)
                        .into_iter()
                        .map(locate),
                );
            }
            let is_orphan = needs_declaration(file)
                && !modules.contains(module_name(&file.path))
                && layout::stem(old_path(file)) != "mod";
            let runs = is_collected(&file.path) && !lost_its_marker(file) && !is_orphan;
            let place = if runs {
                &mut inventory.after
            } else {
                &mut inventory.uncollected
            };
            place.extend(
                after
                    .tests_with_helpers(&new_helpers)
                    .into_iter()
                    .map(locate),
            );
            inventory
                .uncollected
                .extend(after.helpers.iter().cloned().map(locate));
        }
        inventory
    }
}

/// A file's suite before and after; `None` for one that cannot be read.
type Versions = (Option<Suite>, Option<Suite>);

fn parse_all<'a>(files: Vec<&'a Entry>, change: &ChangeSet) -> Vec<(&'a Entry, Versions)> {
    change.preload(files.iter().copied());
    let texts: Vec<_> = files
        .iter()
        .map(|file| (*file, change.before(file), change.after(file)))
        .collect();
    let mut versions: Vec<_> = texts
        .iter()
        .map(|(file, before, after)| (*file, before.as_deref(), after.as_deref()))
        .collect();
    versions.retain(|(file, before, after)| {
        !before
            .zip(*after)
            .is_some_and(|(before, after)| only_imports_differ(file, before, after))
    });
    if versions.is_empty() {
        return Vec::new();
    }
    let (old, new): (Vec<_>, Vec<_>) = threads::join(
        || {
            versions
                .iter()
                .map(|(file, before, _)| parse(old_path(file), *before))
                .collect()
        },
        || {
            versions
                .iter()
                .map(|(file, _, after)| parse(&file.path, *after))
                .collect()
        },
    );
    versions
        .iter()
        .map(|(file, ..)| *file)
        .zip(old.into_iter().zip(new))
        .collect()
}

fn parse(path: &str, text: Option<&str>) -> Option<Suite> {
    match (Language::of(path), text) {
        (Some(language), Some(text))
            if !layout::is_marked_generated(text) && has_test_words(path, text) =>
        {
            Suite::parse(text, language)
        }
        _ => Some(Suite::default()),
    }
}

/// A refactoring can touch the imports of every test file, and leaves their tests as they were.
fn only_imports_differ(file: &Entry, before: &str, after: &str) -> bool {
    let is_import = |line: &str| {
        (line.starts_with("import ") || line.starts_with("} from "))
            && !line.trim_end_matches(';').contains([';', '(', '`'])
            && !line.contains("/*")
    };
    let is_plain_test = file.renamed_from.is_none()
        && Role::of(&file.path) == Role::Test
        && Language::of(&file.path) == Some(Language::JavaScript);
    is_plain_test
        && before
            .lines()
            .filter(|line| !is_import(line))
            .eq(after.lines().filter(|line| !is_import(line)))
}

fn by_name<'a>(suites: impl Iterator<Item = &'a Suite>) -> HashMap<&'a str, &'a Test> {
    suites
        .flat_map(|suite| &suite.helpers)
        .map(|helper| (helper.name.as_str(), helper))
        .collect()
}

fn may_hold_tests(path: &str) -> bool {
    match (Language::of(path), Role::of(path)) {
        (None, _) => false,
        (Some(language), Role::Source) => language == Language::Rust,
        (_, role) => role.is_for_testing(),
    }
}

/// Spares parsing a source that has neither tests nor modules.
fn has_test_words(path: &str, text: &str) -> bool {
    Language::of(path) != Some(Language::Rust)
        || Role::of(path) != Role::Source
        || text.contains("test")
        || text.contains("mod ")
}

pub fn is_collected(path: &str) -> bool {
    match (Language::of(path), Role::of(path)) {
        (Some(Language::Rust), role) => matches!(role, Role::Source | Role::Test),
        (Some(Language::Go), role) => {
            role == Role::Test && !paths::file_name(path).starts_with('_')
        }
        (_, role) => role == Role::Test && !path.split('/').any(|part| part.starts_with('.')),
    }
}

/// `cart.test.js` became `cart.js`, or `test_cart.py` became `cart_tests.py`.
fn lost_its_marker(file: &Entry) -> bool {
    let is_marked = |path: &str| {
        let stem = layout::stem(path);
        match Language::of(path) {
            Some(Language::JavaScript) => {
                layout::tested_name(path) != stem || path.contains("__tests__/")
            }
            Some(Language::Python) => stem.starts_with("test") || stem.ends_with("_test"),
            _ => true,
        }
    };
    is_marked(old_path(file)) && !is_marked(&file.path)
}

/// Whether this is a Rust file in a new place, where Cargo compiles it only if a `mod` line names it.
fn needs_declaration(file: &Entry) -> bool {
    let path = &file.path;
    let folder = paths::parent(path);
    let is_root = matches!(layout::stem(path), "lib" | "main")
        || matches!(paths::file_name(folder), "tests" | "bin") && !folder.contains("src/tests");
    let stays_in_its_module = file.renamed_from.as_deref().is_some_and(|old| {
        module_name(old) == module_name(path) && paths::file_name(paths::parent(old)) != "tests"
    });
    let is_new_here = file.before.is_empty() || file.renamed_from.is_some();
    Language::of(path) == Some(Language::Rust) && is_new_here && !is_root && !stays_in_its_module
}

fn module_name(path: &str) -> &str {
    if layout::stem(path) == "mod" {
        paths::file_name(paths::parent(path))
    } else {
        layout::stem(path)
    }
}

/// Rust files that still hold tests, but whose `mod` line is gone or newly conditional.
pub fn dropped_modules<'a>(
    inventory: &Inventory<'a>,
    change: &ChangeSet,
) -> Vec<(&'a str, usize, String)> {
    let mut dropped = Vec::new();
    let mut added = Vec::new();
    for (_, before, after) in &inventory.suites {
        added.extend(
            after
                .modules
                .iter()
                .filter(|new| before.modules.iter().all(|old| old.name != new.name)),
        );
    }
    for (file, before, after) in inventory
        .suites
        .iter()
        .filter(|(file, ..)| file.after.is_some())
    {
        for module in &before.modules {
            let mut declared = after.modules.iter().chain(added.iter().copied());
            let may_be_gated = module.is_conditional || !module.name.contains("test");
            if declared.any(|new| new.name == module.name && (may_be_gated || !new.is_conditional))
            {
                continue;
            }
            let folder = paths::parent(&file.path);
            let folders = [
                folder.to_owned(),
                paths::join(folder, layout::stem(&file.path)),
            ];
            let places = folders.iter().flat_map(|folder| {
                [".rs", "/mod.rs"].map(|end| paths::join(folder, &format!("{}{end}", module.name)))
            });
            let has_tests = |path: &String| {
                let suite = change
                    .head_text(path)
                    .and_then(|text| Suite::parse(&text, Language::Rust));
                suite.is_some_and(|suite| !suite.tests.is_empty())
            };
            if let Some(path) = places.into_iter().find(has_tests) {
                let message = format!(
                    "without a plain `mod {};`, the tests in `{path}` are no longer compiled",
                    module.name
                );
                dropped.push((file.path.as_str(), module.line, message));
            }
        }
    }
    dropped
}
