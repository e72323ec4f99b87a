//! The tests in the changed files, before and after.

use std::collections::HashSet;

use crate::base::threads;
use crate::git::{ChangeSet, Entry};
use crate::source::suite::{self, Suite, Test};
use crate::source::{self, Role};

/// One changed file that holds tests or serves them. A side that does not exist is empty, and a
/// test that the change cannot have affected may lack its body.
pub struct Versions<'a> {
    pub file: &'a Entry,
    pub before: Suite,
    pub after: Suite,
}

#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: &'a Entry,
    pub test: &'a Test,
}

#[derive(Default)]
pub struct Inventory<'a> {
    pub files: Vec<Versions<'a>>,
    /// Each with the reason.
    pub unreadable: Vec<(&'a str, String)>,
}

/// The tests of an inventory, sorted by whether they run.
#[derive(Default)]
pub struct Roster<'a> {
    pub before: Vec<Located<'a>>,
    pub after: Vec<Located<'a>>,
    /// What exists after the change, but no runner collects.
    pub uncollected: Vec<Located<'a>>,
}

pub fn old_path(file: &Entry) -> &str {
    file.renamed_from.as_deref().unwrap_or(&file.path)
}

impl<'a> Inventory<'a> {
    pub fn of(change: &'a ChangeSet) -> Self {
        let is_candidate = |file: &&Entry| {
            !file.is_symlink && (is_project_code(old_path(file)) || is_project_code(&file.path))
        };
        let candidates: Vec<&Entry> = change.files.iter().filter(is_candidate).collect();
        change.preload(candidates.iter().copied());
        let texts: Vec<_> = candidates
            .iter()
            .map(|file| [change.before(file), change.after(file)])
            .collect();
        let mut edits = Vec::new();
        for (file, [before, after]) in candidates.into_iter().zip(&texts) {
            let [before, after] = [before, after].map(|text| text.as_deref().unwrap_or_default());
            if is_worth_parsing(file, before, after) {
                edits.push((file, before, after));
            }
        }
        let suites = threads::map_on_cores(&edits, &|(file, before, after)| {
            read_versions(file, before, after)
        });
        let mut inventory = Self::default();
        for ((file, ..), suites) in edits.into_iter().zip(suites) {
            match suites {
                Ok([before, after]) => inventory.files.push(Versions {
                    file,
                    before,
                    after,
                }),
                // A new file has no test to lose.
                Err(_) if file.before.is_empty() => {}
                Err(reason) => inventory.unreadable.push((&file.path, reason.to_string())),
            }
        }
        inventory
    }

    pub fn roster(&self) -> Roster<'_> {
        let declarations = self
            .files
            .iter()
            .flat_map(|versions| &versions.after.modules);
        let modules: HashSet<&str> = declarations.map(|module| module.name.as_str()).collect();
        let mut roster = Roster::default();
        for Versions {
            file,
            before,
            after,
        } in &self.files
        {
            let locate = |test| Located { file, test };
            roster.before.extend(before.tests.iter().map(locate));
            let still_runs = !has_left_the_runners_sight(file) && !is_undeclared(file, &modules);
            let place = if still_runs {
                &mut roster.after
            } else {
                &mut roster.uncollected
            };
            place.extend(after.tests.iter().map(locate));
            roster.uncollected.extend(after.helpers.iter().map(locate));
        }
        roster
    }
}

fn read_versions(file: &Entry, before: &str, after: &str) -> anyhow::Result<[Suite; 2]> {
    let path = file.path.as_str();
    if file.renamed_from.is_none()
        && is_written_here(path, before)
        && is_written_here(path, after)
        && let Some(suites) = suite::abridged::versions(path, before, after)
    {
        return Ok(suites);
    }
    Ok([read(old_path(file), before)?, read(path, after)?])
}

fn read(path: &str, text: &str) -> anyhow::Result<Suite> {
    if is_written_here(path, text) {
        Suite::read(path, text)
    } else {
        Ok(Suite::default())
    }
}

fn is_written_here(path: &str, text: &str) -> bool {
    !text.is_empty() && is_project_code(path) && !source::is_marked_generated(text)
}

/// Not a fixture, nor a copy of another project, whose tests nobody runs here.
fn is_project_code(path: &str) -> bool {
    suite::is_readable(path)
        && match Role::of(path) {
            Role::Test | Role::TestSupport => source::may_hold_tests(path),
            Role::Generated | Role::Docs => false,
            _ => true,
        }
}

fn is_worth_parsing(file: &Entry, before: &str, after: &str) -> bool {
    let is_for_tests =
        |path, text| Role::of(path).is_for_testing() || suite::has_signs_of_tests(path, text);
    // A refactoring can touch the imports of every test file, and leaves their tests as they were.
    let is_unaffected =
        file.renamed_from.is_none() && without_imports(before).eq(without_imports(after));
    (is_for_tests(old_path(file), before) || is_for_tests(&file.path, after)) && !is_unaffected
}

fn without_imports(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_list = false;
    text.lines().filter(move |line| {
        let is_listed = is_in_list && is_listed_name(line);
        is_in_list = is_listed || matches!(*line, "import {" | "import type {");
        let is_import = is_listed || line.starts_with("import ") || line.starts_with("} from ");
        !is_import || line.trim_end_matches(';').contains([';', '(', '`']) || line.contains("/*")
    })
}

fn is_listed_name(line: &str) -> bool {
    let name = line
        .trim()
        .trim_start_matches("type ")
        .trim_end_matches(',');
    name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// `cart.test.js` became `cart.js`, or `test_cart.py` became `cart_checks.py`.
fn has_left_the_runners_sight(file: &Entry) -> bool {
    let is_seen = |path: &str| {
        suite::is_collected_by_default(path) && !path.split('/').any(|part| part.starts_with('.'))
    };
    is_seen(old_path(file)) && !is_seen(&file.path)
}

/// Whether this file is in a new place, where it is compiled only if another file declares it.
fn is_undeclared(file: &Entry, declared: &HashSet<&str>) -> bool {
    let is_new_here = file.before.is_empty() || file.renamed_from.is_some();
    suite::module_name(&file.path).is_some_and(|name| {
        let keeps_its_name =
            file.renamed_from.as_deref().and_then(suite::module_name) == Some(name);
        is_new_here && !keeps_its_name && !declared.contains(name)
    })
}
