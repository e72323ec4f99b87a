//! Which tests can belong to which source, going by paths alone.

use std::collections::{HashMap, HashSet};

use super::{Modules, is_folder_entry};
use crate::base::paths;
use crate::source::names::fold;
use crate::source::{Platform, Role, is_test_folder, may_hold_tests, stem, tested_name};

/// Names that many unrelated files share.
const GENERIC_NAMES: &[&str] = &[
    "api",
    "app",
    "base",
    "client",
    "common",
    "config",
    "constants",
    "core",
    "error",
    "errors",
    "handler",
    "handlers",
    "helper",
    "helpers",
    "index",
    "init",
    "lib",
    "main",
    "misc",
    "mod",
    "model",
    "models",
    "page",
    "route",
    "routes",
    "server",
    "service",
    "shared",
    "types",
    "util",
    "utils",
    "view",
    "views",
];
/// A test with one of these names is about a whole program, if no source has the name.
const WHOLE_PROGRAM_NAMES: &[&str] = &["main", "app", "api", "index", "mod"];
/// Folders that differ between a source and its test without saying what either is about.
const STRUCTURAL_FOLDERS: &[&str] = &[
    "",
    "src",
    "lib",
    "app",
    "main",
    "java",
    "kotlin",
    "groovy",
    "unit",
    "integration",
    "functional",
    "feature",
];
/// What `cart.unit.test.ts` and `CartIntegrationTest.java` add to `cart`.
const TEST_TYPES: &[&str] = &[
    "unit",
    "integration",
    "int",
    "e2e",
    "internal",
    "functional",
    "browser",
];
/// Each folder in one of these is a project, even before it has a manifest.
const WORKSPACE_FOLDERS: &[&str] = &["packages", "apps", "crates"];
/// In the path of a project without sources, these say that it tests the others.
const SUITE_WORDS: &[&str] = &["test", "spec", "e2e", "integration"];

/// The sources that a test can be about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Project(String),
    /// `Shop.Tests` is for the project called `shop`.
    ProjectNamed(String),
    Repository,
}

/// The sources in a scope that have one name and whose last topics are the same.
#[derive(PartialEq, Eq, Hash)]
struct Namesakes {
    scope: Scope,
    name: String,
    last_topics: String,
}

/// The projects, sources and tests of one platform. Every question is a few look-ups, however many there are.
#[derive(Default)]
pub struct Placement<'a> {
    /// The files that may hold tests. Only their content can tell.
    pub tests: Vec<&'a str>,
    projects: HashSet<&'a str>,
    unshipped: HashSet<&'a str>,
    projects_with_sources: HashSet<&'a str>,
    project_names: HashSet<String>,
    source_topics: HashSet<String>,
    /// How few topics the shallowest of them has.
    depths: HashMap<Namesakes, usize>,
    /// Each test is with the namesakes that share most of its folders.
    named_tests: HashMap<Namesakes, Vec<&'a str>>,
}

/// The parts of the code that some tests are about, although they are named for no source.
pub struct Areas<'p, 'a> {
    placement: &'p Placement<'a>,
    /// By scope and topic. Without a topic they are about all of the scope.
    by_topic: HashMap<(Scope, Option<String>), Vec<&'a str>>,
    by_folder: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Placement<'a> {
    /// `unshipped` has the folders of projects whose code is no part of the product.
    pub fn new(files: &[&'a str], platform: Platform, unshipped: &HashSet<&'a str>) -> Self {
        let manifests = files
            .iter()
            .filter(|path| Platform::of_manifest(path) == Some(platform));
        let projects: HashSet<&str> = manifests.map(|path| paths::parent(path)).collect();
        let mut placement = Self {
            unshipped: unshipped & &projects,
            projects,
            ..Self::default()
        };
        for path in files
            .iter()
            .filter(|path| Platform::of(path) == Some(platform))
        {
            match Role::of(path) {
                Role::Source if placement.is_shipped(path) => placement.add_source(path),
                Role::Test | Role::TestSupport if may_hold_tests(path) => {
                    placement.tests.push(path)
                }
                _ => {}
            }
        }
        let mut named_tests: HashMap<Namesakes, Vec<&str>> = HashMap::new();
        for test in &placement.tests {
            for name in test_names(test) {
                if let Some(namesakes) = placement.nearest_namesakes(test, &name) {
                    named_tests.entry(namesakes).or_default().push(test);
                }
            }
        }
        Self {
            named_tests,
            ..placement
        }
    }

    fn add_source(&mut self, source: &'a str) {
        let project = self.project(source);
        if self.projects_with_sources.insert(project) {
            self.project_names.insert(fold(paths::file_name(project)));
        }
        self.source_topics.extend(topics(source));
        for (namesakes, depth) in self.memberships(source) {
            let least = self.depths.entry(namesakes).or_insert(depth);
            *least = depth.min(*least);
        }
    }

    pub fn is_shipped(&self, path: &str) -> bool {
        !self.unshipped.contains(self.project(path))
    }

    /// The folder of the nearest manifest, or of the package in the usual monorepo layouts.
    pub(super) fn project<'p>(&self, path: &'p str) -> &'p str {
        let project = paths::folders_above(path).find(|folder| {
            self.projects.contains(folder) || WORKSPACE_FOLDERS.contains(&paths::parent(folder))
        });
        project.unwrap_or_default()
    }

    /// A test's own project, unless that exists only to test others.
    pub(super) fn scope(&self, test: &str) -> Scope {
        let project = self.project(test);
        if project.is_empty() && test.split('/').next().is_some_and(is_test_folder) {
            return Scope::Repository;
        }
        let folded = fold(project);
        let is_suite = project.is_empty()
            || self.unshipped.contains(project)
            || SUITE_WORDS.iter().any(|word| folded.contains(word));
        if !is_suite || self.projects_with_sources.contains(project) {
            return Scope::Project(project.to_owned());
        }
        let name = paths::file_name(project);
        let subject = topic(name);
        if is_test_folder(name) && !subject.is_empty() && self.project_names.contains(&subject) {
            Scope::ProjectNamed(subject)
        } else {
            Scope::Repository
        }
    }

    pub(super) fn scopes_around(&self, source: &str) -> [Scope; 3] {
        let project = self.project(source);
        [
            Scope::Project(project.to_owned()),
            Scope::ProjectNamed(fold(paths::file_name(project))),
            Scope::Repository,
        ]
    }

    pub(super) fn is_in_scope(&self, test: &str, source: &str) -> bool {
        self.scopes_around(source).contains(&self.scope(test))
    }

    /// Whether the source is in the test's scope, and no other with its file name is nearer.
    pub(super) fn is_nearest(&self, test: &str, source: &str) -> bool {
        let nearest = self.nearest_namesakes(test, &fold(stem(source)));
        nearest.is_some_and(|nearest| self.led_by(source).any(|namesakes| namesakes == nearest))
    }

    pub fn tests_named_for(&self, source: &str) -> impl Iterator<Item = &'a str> {
        self.led_by(source).flat_map(move |namesakes| {
            let tests = self.named_tests.get(&namesakes).into_iter().flatten();
            tests.copied().filter(move |test| {
                if Modules::of(source).is_tested_by_folder {
                    paths::parent(test) == paths::parent(source)
                } else {
                    !is_generic(&namesakes.name) || self.mirrors(test, source)
                }
            })
        })
    }

    pub fn areas(&self, tests: &[&'a str]) -> Areas<'_, 'a> {
        let mut areas = Areas {
            placement: self,
            by_topic: HashMap::new(),
            by_folder: HashMap::new(),
        };
        for test in tests {
            let is_by_folder = Modules::of(test).is_tested_by_folder;
            if is_by_folder {
                areas
                    .by_folder
                    .entry(paths::parent(test))
                    .or_default()
                    .push(test);
            }
            let reaches_out = !is_by_folder || test.split('/').any(is_test_folder);
            if reaches_out && !self.is_named_for_a_source(test) {
                let topic = self.topics_in_project(test).pop();
                let topic = topic.filter(|topic| self.source_topics.contains(topic));
                areas
                    .by_topic
                    .entry((self.scope(test), topic))
                    .or_default()
                    .push(test);
            }
        }
        areas
    }

    /// Such a test says little about other sources.
    fn is_named_for_a_source(&self, test: &str) -> bool {
        test_names(test).any(|name| {
            is_generic(&name) && !WHOLE_PROGRAM_NAMES.contains(&name.as_str())
                || self.nearest_namesakes(test, &name).is_some()
        })
    }

    /// Every group of namesakes that the source is in, and its depth there.
    fn memberships(&self, source: &str) -> Vec<(Namesakes, usize)> {
        let topics = topics(source);
        let mut spellings = vec![(fold(stem(source)), &topics[..])];
        // The test of `cart/index.ts` may be called `cart`, and be inside the folder or beside it.
        if let Some((folder, above)) = topics.split_last().filter(|_| is_folder_entry(source)) {
            spellings.extend([(folder.clone(), &topics[..]), (folder.clone(), above)]);
        }
        let mut all = Vec::new();
        for scope in self.scopes_around(source) {
            for (name, topics) in &spellings {
                all.extend(
                    Namesakes::longest_first(&scope, name, topics).map(|it| (it, topics.len())),
                );
            }
        }
        all
    }

    /// The groups of namesakes in which no other source is shallower.
    fn led_by(&self, source: &str) -> impl Iterator<Item = Namesakes> {
        self.memberships(source)
            .into_iter()
            .filter(|(namesakes, depth)| self.depths.get(namesakes) == Some(depth))
            .map(|(namesakes, _)| namesakes)
    }

    fn nearest_namesakes(&self, test: &str, name: &str) -> Option<Namesakes> {
        let mut topics = topics(test);
        topics.retain(|topic| self.source_topics.contains(topic));
        Namesakes::longest_first(&self.scope(test), name, &topics)
            .find(|namesakes| self.depths.contains_key(namesakes))
    }

    /// Whether the test's folders repeat the source's, as `tests/shop` does `src/acme/shop`.
    fn mirrors(&self, test: &str, source: &str) -> bool {
        let (of_test, of_source) = (self.topics_in_project(test), self.topics_in_project(source));
        if topics(test) == topics(source) {
            true
        } else if of_test.is_empty() {
            self.project(test) == self.project(source)
                && of_source.len() <= usize::from(Modules::of(source).has_top_package)
        } else {
            of_source.ends_with(&of_test)
        }
    }

    fn topics_in_project(&self, path: &str) -> Vec<String> {
        topics(&path[self.project(path).len()..])
    }
}

impl Namesakes {
    fn longest_first(scope: &Scope, name: &str, topics: &[String]) -> impl Iterator<Item = Self> {
        (0..=topics.len()).map(move |skipped| Self {
            scope: scope.clone(),
            name: name.to_owned(),
            last_topics: topics[skipped..].join("/"),
        })
    }
}

impl<'a> Areas<'_, 'a> {
    /// The tests whose area holds this source.
    pub fn tests_around(&self, source: &str) -> impl Iterator<Item = &'a str> {
        let mut groups = vec![self.by_folder.get(paths::parent(source))];
        for scope in self.placement.scopes_around(source) {
            let topics = topics(source).into_iter().chain([fold(stem(source))]);
            let topics = topics.map(Some).chain([None]);
            groups.extend(topics.map(|topic| self.by_topic.get(&(scope.clone(), topic))));
        }
        groups.into_iter().flatten().flatten().copied()
    }
}

pub(super) fn is_generic(name: &str) -> bool {
    GENERIC_NAMES.contains(&fold(name).as_str())
}

/// The folders that say what a file is about.
pub(super) fn topics(path: &str) -> Vec<String> {
    paths::parent(path)
        .split('/')
        .map(topic)
        .filter(|topic| !STRUCTURAL_FOLDERS.contains(&topic.as_str()))
        .collect()
}

/// What a folder is about: nothing for `tests`, `shop` for `Shop.Tests`.
fn topic(folder: &str) -> String {
    if !is_test_folder(folder) {
        return fold(folder);
    }
    let subject = folder.trim_matches('_').rsplit_once(['.', '-', '_']);
    subject
        .map(|(subject, _)| fold(subject))
        .unwrap_or_default()
}

/// The names of the sources that a test may be named for. `cart/tests.rs` is named for its folder.
fn test_names(test: &str) -> impl Iterator<Item = String> {
    let name = fold(tested_name(test));
    let other = if matches!(name.as_str(), "test" | "tests") {
        topics(test).pop()
    } else {
        let shorter = TEST_TYPES
            .iter()
            .find_map(|ending| name.strip_suffix(ending));
        shorter.map(String::from)
    };
    std::iter::once(name).chain(other)
}
