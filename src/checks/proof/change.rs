//! A change as the proof sees it: the product that it edits, and the tests that come with it.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Head;
use super::intent::Intent;
use super::naming::Naming;
use crate::base::paths;
use crate::checks::{Results, TestResult};
use crate::git::{ChangeSet, Entry};
use crate::policy::Policy;
use crate::source::behaviour::{Behaviour, Difference};
use crate::source::inline_tests::Parted;
use crate::source::suite::{self, Suite, Test};
use crate::source::tree::Syntax;
use crate::source::{self, Role};

pub struct Change<'a> {
    pub files: &'a ChangeSet<'a>,
    pub intent: Intent,
    /// The changed files that the first step takes back: code, and data that it may read.
    pub product: Vec<&'a Entry>,
    /// Those among them that are code written by hand.
    pub sources: Vec<Source<'a>>,
    pub tests: Vec<ChangedTest>,
    /// It edits a helper, a fixture or a snapshot, through which a test that looks unchanged may check more.
    pub edits_test_support: bool,
}

pub struct Source<'a> {
    pub path: &'a str,
    pub before: Version,
    pub after: Version,
    /// The policy does not excuse it.
    pub needs_tests: bool,
    /// Its functions and classes after the change.
    pub declared: HashSet<String>,
}

/// Empty for a file that does not exist.
#[derive(Default)]
pub struct Version {
    pub text: Rc<str>,
    pub inline_tests: Vec<Range<usize>>,
}

/// A test that the change adds or edits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedTest {
    pub file: String,
    pub line: usize,
    pub title: String,
    pub is_new: bool,
    /// It is new, or has an assertion or a case that it did not have.
    pub(super) checks_more: bool,
    /// It says when it does not run, such as on another platform.
    pub(super) is_conditional: bool,
    pub(super) is_switched_off: bool,
    pub(super) has_computed_name: bool,
    naming: Naming,
    names: BTreeSet<String>,
}

impl<'a> Change<'a> {
    pub fn read(files: &'a ChangeSet<'a>, policy: &Policy) -> Self {
        let code: Vec<&Entry> = files
            .files
            .iter()
            .filter(|file| source::is_code(&file.path) && !file.is_symlink)
            .collect();
        files.preload(code.iter().copied());
        let read = |file: &Entry, text: Option<Rc<str>>| {
            let text = text
                .filter(|text| !source::is_marked_generated(text))
                .unwrap_or_default();
            (Suite::read(&file.path, &text).unwrap_or_default(), text)
        };
        let before: Vec<_> = code
            .iter()
            .map(|file| read(file, files.before(file)))
            .collect();
        let after: Vec<_> = code
            .iter()
            .map(|file| read(file, files.after(file)))
            .collect();

        let intent = Intent::of(files.commits);
        let (mut sources, mut tests) = (Vec::new(), Vec::new());
        for ((file, old), new) in code.iter().zip(&before).zip(&after) {
            let role = Role::of(&file.path);
            if matches!(role, Role::Test | Role::Source) {
                let mut changed = new.0.changed_tests(before.iter().map(|(suite, _)| suite));
                let is_unlisted =
                    |test: &&Test| !changed.iter().any(|other| std::ptr::eq(*other, *test));
                let with_rows: Vec<&Test> =
                    with_new_rows(&new.0, &old.0).filter(is_unlisted).collect();
                changed.extend(with_rows);
                for test in changed {
                    let in_place = predecessor(test, &new.0, &old.0);
                    let moved = origin(test, &before, &after).filter(|_| in_place.is_none());
                    let is_only_moved = moved.is_some_and(|moved| {
                        moved.code == test.code && moved.rows().count() >= test.rows().count()
                    });
                    if !is_only_moved {
                        tests.push(ChangedTest::new(
                            &file.path,
                            test,
                            in_place.or(moved),
                            intent,
                        ));
                    }
                }
            }
            if role == Role::Source && !is_only_tests(&new.0) {
                sources.push(Source {
                    path: &file.path,
                    before: Version::new(&old.1, &old.0),
                    after: Version::new(&new.1, &new.0),
                    needs_tests: !policy.tests.exclude.matches(&file.path),
                    declared: declared_names(&file.path, &new.1),
                });
            }
        }
        let is_source = |file: &Entry| sources.iter().any(|source| source.path == file.path);
        let product = files
            .files
            .iter()
            .filter(|file| is_source(file) || is_product_data(file, files))
            .collect();
        let has_other_surroundings = |path: &str| {
            let index = code.iter().position(|file| file.path == path);
            index.is_some_and(|index| before[index].0.surroundings != after[index].0.surroundings)
        };
        let edits_test_support = files.files.iter().any(|file| match Role::of(&file.path) {
            Role::TestSupport => true,
            Role::Test => has_other_surroundings(&file.path),
            _ => false,
        });
        Self {
            edits_test_support,
            files,
            intent,
            product,
            sources,
            tests,
        }
    }
}

/// Between two versions of each path, all together, so that code which only moves between files is no difference.
pub fn difference<'v>(
    versions: impl IntoIterator<Item = (&'v str, &'v Version, &'v Version)>,
) -> Difference {
    let (mut before, mut after) = (Behaviour::default(), Behaviour::default());
    for (path, old, new) in versions {
        for (behaviour, version) in [(&mut before, old), (&mut after, new)] {
            match source::parse(path, &version.text) {
                Ok(tree) => behaviour.add(&tree.root, &version.inline_tests),
                Err(_) => return Difference::NewLogic,
            }
        }
    }
    before.difference(&after)
}

fn namesakes<'s>(test: &Test, suite: &'s Suite) -> impl Iterator<Item = &'s Test> {
    let tests = suite.tests.iter();
    tests.filter(|other| other.name == test.name && other.scopes == test.scopes)
}

/// The test as it was in its own file. Several with one title are paired in order.
fn predecessor<'s>(test: &Test, own: &Suite, earlier: &'s Suite) -> Option<&'s Test> {
    let place = namesakes(test, own).position(|other| std::ptr::eq(other, test))?;
    namesakes(test, earlier).nth(place)
}

/// The test as it was in a file that no longer has it. A class or a module may be named for its file, so scopes do not count.
fn origin<'s>(
    test: &Test,
    before: &'s [(Suite, Rc<str>)],
    after: &[(Suite, Rc<str>)],
) -> Option<&'s Test> {
    let gone = before.iter().zip(after).flat_map(|((old, _), (new, _))| {
        let named = old.tests.iter().filter(|old| old.name == test.name);
        named.filter(|old| namesakes(old, new).next().is_none())
    });
    gone.max_by_key(|old| old.code == test.code)
}

/// A table often stands outside the test that runs over it, which then looks the same as before.
fn with_new_rows<'s>(
    suite: &'s Suite,
    earlier: &Suite,
) -> impl Iterator<Item = &'s Test> + use<'s> {
    let known: HashSet<suite::Id> = earlier
        .tests
        .iter()
        .flat_map(Test::rows)
        .map(|row| row.id)
        .collect();
    // The tests of a file that is new, or only moved, are judged by their content.
    let is_edited = !earlier.tests.is_empty();
    suite
        .tests
        .iter()
        .filter(move |test| is_edited && test.rows().any(|row| !known.contains(&row.id)))
}

/// A file of tests with a name that does not say so.
fn is_only_tests(suite: &Suite) -> bool {
    !suite.tests.is_empty() && suite.inline_tests.is_empty()
}

/// Generated code, templates and data. Settings beside a manifest stay, since the new tests may need them.
fn is_product_data(file: &Entry, files: &ChangeSet) -> bool {
    let folder = paths::parent(&file.path);
    let is_beside_manifest = || {
        files
            .head_files()
            .iter()
            .any(|other| paths::parent(&other.path) == folder && source::is_manifest(&other.path))
    };
    !file.is_symlink
        && match Role::of(&file.path) {
            Role::Generated | Role::Other => true,
            Role::Config => {
                !source::is_code(&file.path)
                    && !folder.is_empty()
                    && !folder.starts_with('.')
                    && !is_beside_manifest()
            }
            _ => false,
        }
}

fn declared_names(path: &str, text: &str) -> HashSet<String> {
    let Ok(tree) = source::parse(path, text) else {
        return HashSet::new();
    };
    let declarations = tree.root.descendants().filter(|node| {
        matches!(node.syntax, Syntax::Function | Syntax::Class)
            || node.children.iter().any(|child| child.is(Syntax::Lambda)) && !node.is(Syntax::Call)
    });
    declarations
        .filter_map(|node| node.name())
        .map(String::from)
        .collect()
}

impl Version {
    pub fn new(text: &Rc<str>, suite: &Suite) -> Self {
        Self {
            text: text.clone(),
            inline_tests: suite.inline_tests.clone(),
        }
    }
}

impl Source<'_> {
    pub fn is_tested_by(&self, head: &Head) -> bool {
        head.covers(self.path)
    }

    pub fn is_named_by(&self, test: &ChangedTest) -> bool {
        !self.before.text.is_empty() && test.names.iter().any(|name| self.declared.contains(name))
    }

    /// `None` unless the change edits tests inside the file.
    pub fn base_with_new_tests(&self) -> Option<String> {
        let [old, new] =
            [&self.before, &self.after].map(|version| Parted::of(self.path, &version.text));
        (old.tests != new.tests).then(|| old.with_tests(&new.tests))
    }
}

impl ChangedTest {
    fn new(file: &str, test: &Test, old: Option<&Test>, intent: Intent) -> Self {
        let has_more = |old: &Test| {
            let claims: HashSet<_> = old
                .assertions
                .iter()
                .map(|assertion| assertion.claim.id())
                .collect();
            let is_new = |assertion: &suite::Assertion| !claims.contains(&assertion.claim.id());
            // Unless a fix or a feature is stated, another assertion may be the old one respelled.
            intent == Intent::AltersBehaviour && test.assertions.iter().any(is_new)
                || test.assertions.len() > old.assertions.len()
                || test.rows().count() > old.rows().count()
        };
        Self {
            file: file.to_owned(),
            line: test.line(),
            title: test.name.clone(),
            is_new: old.is_none(),
            checks_more: old.is_none_or(has_more),
            is_conditional: !test.markers.is_empty() && !test.is_switched_off(),
            is_switched_off: test.is_switched_off(),
            has_computed_name: test.has_computed_name,
            naming: Naming::of(file, test),
            names: test.names.iter().chain(&test.calls).cloned().collect(),
        }
    }

    pub fn is(&self, result: &TestResult) -> bool {
        self.naming.fits(result)
    }

    pub(super) fn was_run_by(&self, head: &Head) -> bool {
        head.covers(&self.file)
            && (head.results == Results::ExitCodeOnly
                || head.results.passed().any(|result| self.is(result)))
    }
}
