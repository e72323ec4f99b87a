//! Which tests can belong to which source, going by paths alone.

use std::collections::{HashMap, HashSet};

use crate::base::paths;
use crate::git::TreeFile;
use crate::source::layout::{self, Language, Role};

/// Names that many unrelated files share.
const VAGUE: &[&str] = &[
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
/// Folders that differ between a source and its test without saying what either is about.
const SCAFFOLDING: &[&str] = &[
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

/// What a test with a vague name must have in common with its source.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Place<'a> {
    Topic(Option<String>),
    TopOfProject(&'a str),
}

/// The tests, sources and projects of one language.
pub struct Tree<'a> {
    language: Language,
    pub tests: Vec<&'a TreeFile>,
    /// By name and, if that is vague, by place.
    tests_by_name: HashMap<(String, Option<Place<'a>>), Vec<&'a str>>,
    sources_by_name: HashMap<String, Vec<&'a str>>,
    projects: HashSet<&'a str>,
    projects_with_sources: HashSet<&'a str>,
    source_folders: HashSet<String>,
}

impl<'a> Tree<'a> {
    pub fn new(files: &'a [TreeFile], language: Language) -> Self {
        let manifests = files
            .iter()
            .filter(|file| crate::source::is_manifest(&file.path));
        let mut tree = Self {
            language,
            tests: Vec::new(),
            tests_by_name: HashMap::new(),
            sources_by_name: HashMap::new(),
            projects: manifests.map(|file| paths::parent(&file.path)).collect(),
            projects_with_sources: HashSet::new(),
            source_folders: HashSet::new(),
        };
        for file in files
            .iter()
            .filter(|file| Language::of(&file.path) == Some(language))
        {
            let path = file.path.as_str();
            match Role::of(path) {
                Role::Test => {
                    tree.tests.push(file);
                    for key in test_names(path)
                        .flat_map(|name| tree.keys(name, path))
                        .collect::<Vec<_>>()
                    {
                        tree.tests_by_name.entry(key).or_default().push(path);
                    }
                }
                Role::Source => {
                    tree.projects_with_sources.insert(tree.project(path));
                    tree.source_folders
                        .extend(paths::parent(path).split('/').map(plain));
                    source_names(path)
                        .for_each(|name| tree.sources_by_name.entry(name).or_default().push(path));
                }
                _ => {}
            }
        }
        tree
    }

    /// The folder of the nearest manifest, or of the package in the usual monorepo layouts.
    pub fn project<'p>(&self, path: &'p str) -> &'p str {
        let mut folder = paths::parent(path);
        while !folder.is_empty()
            && !self.projects.contains(folder)
            && !matches!(paths::parent(folder), "packages" | "apps" | "crates")
        {
            folder = paths::parent(folder);
        }
        folder
    }

    /// Whether the test is in the source's project, or in one that exists only to test others.
    pub fn in_reach(&self, test: &str, source: &str) -> bool {
        let (theirs, ours) = (self.project(test), self.project(source));
        if theirs == ours
            || theirs.is_empty() && test.split('/').next().is_some_and(layout::is_test_folder)
        {
            return true;
        }
        let is_suite = |folder: &str| {
            ["test", "spec", "e2e", "integration", "playground"]
                .iter()
                .any(|word| plain(folder).contains(word))
        };
        if self.projects_with_sources.contains(theirs)
            || !theirs.is_empty() && !theirs.split('/').any(is_suite)
        {
            return false;
        }
        // `Shop.Tests` is for `Shop` alone, if there is such a project.
        let name = paths::file_name(theirs);
        let subject = if layout::is_test_folder(name) {
            folder_key(name)
        } else {
            String::new()
        };
        let is_subject = |project: &str| plain(paths::file_name(project)) == subject;
        subject.is_empty()
            || is_subject(ours)
            || !self
                .projects_with_sources
                .iter()
                .any(|other| is_subject(other))
    }

    /// Whether the test's folder is named for a folder of sources that does not hold this one.
    pub fn is_for_another_area(&self, test: &str, source: &str) -> bool {
        let area = topics(&test[self.project(test).len()..]).pop();
        area.is_some_and(|area| {
            self.source_folders.contains(&area)
                && !topics(source).contains(&area)
                && plain(layout::stem(source)) != area
        })
    }

    pub fn tests_named_for(&self, source: &'a str) -> Vec<&'a str> {
        let mut found = Vec::new();
        for key in source_names(source).flat_map(|name| self.keys(name, source)) {
            let tests = self.tests_by_name.get(&key).into_iter().flatten().copied();
            found.extend(tests.filter(|test| self.pairs(test, source, &key.0)));
        }
        found
    }

    /// A test and a source that pair under `name` share one of these.
    fn keys(&self, name: String, path: &'a str) -> Vec<(String, Option<Place<'a>>)> {
        if !VAGUE.contains(&name.as_str()) {
            return vec![(name, None)];
        }
        let is_near_top = self.inner_topics(path).len() <= self.top_packages();
        let top = is_near_top.then(|| Place::TopOfProject(self.project(path)));
        top.into_iter()
            .chain([Place::Topic(topics(path).pop())])
            .map(|place| (name.clone(), Some(place)))
            .collect()
    }

    /// Whether the test has a source of its own, and so says little about others.
    pub fn is_named_for_a_source(&self, test: &str) -> bool {
        test_names(test).any(|name| {
            VAGUE.contains(&name.as_str())
                && !matches!(name.as_str(), "main" | "app" | "api" | "index" | "mod")
                || self
                    .sources_by_name
                    .get(&name)
                    .into_iter()
                    .flatten()
                    .any(|source| self.in_reach(test, source))
        })
    }

    /// Whether no other source with the same file name is nearer to the test.
    pub fn is_nearest(&self, test: &str, source: &str) -> bool {
        self.has_no_nearer(test, source, &plain(layout::stem(source)))
    }

    fn has_no_nearer(&self, test: &str, source: &str, name: &str) -> bool {
        let ours = closeness(test, source);
        let rivals = self.sources_by_name.get(name).into_iter().flatten();
        ours == (topics(test).len(), 0)
            || rivals
                .filter(|rival| self.in_reach(test, rival))
                .all(|rival| closeness(test, rival) <= ours)
    }

    fn pairs(&self, test: &str, source: &str, name: &str) -> bool {
        if self.language == Language::Go {
            return paths::parent(test) == paths::parent(source);
        }
        self.in_reach(test, source)
            && (!VAGUE.contains(&name) || self.mirrors(test, source))
            && self.has_no_nearer(test, source, name)
    }

    /// Whether the test's folders repeat the source's, as `tests/shop` does `src/acme/shop`.
    fn mirrors(&self, test: &str, source: &str) -> bool {
        let (theirs, ours) = (self.inner_topics(test), self.inner_topics(source));
        topics(test) == topics(source)
            || !theirs.is_empty() && ours.ends_with(&theirs)
            || theirs.is_empty()
                && self.project(test) == self.project(source)
                && ours.len() <= self.top_packages()
    }

    fn inner_topics(&self, path: &str) -> Vec<String> {
        topics(&path[self.project(path).len()..])
    }

    /// Tests leave out the one package that holds a whole Python project or gem.
    fn top_packages(&self) -> usize {
        usize::from(matches!(self.language, Language::Python | Language::Ruby))
    }
}

/// Lower case without separators, so that `user-card`, `user_card` and `UserCard` are one name.
pub fn plain(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn is_vague(name: &str) -> bool {
    VAGUE.contains(&plain(name).as_str())
}

/// Whether the file stands for its folder.
pub fn is_folder_entry(path: &str) -> bool {
    matches!(layout::stem(path), "index" | "__init__" | "mod")
}

fn source_names(path: &str) -> impl Iterator<Item = String> {
    let folder = if is_folder_entry(path) {
        topics(path).pop()
    } else {
        None
    };
    std::iter::once(plain(layout::stem(path))).chain(folder)
}

/// Also `cart` for `cart.unit.test.ts`, `CartIntegrationTest.java` and `cart/tests.rs`.
fn test_names(path: &str) -> impl Iterator<Item = String> {
    let name = plain(layout::tested_name(path));
    let other = if matches!(name.as_str(), "test" | "tests") {
        topics(path).pop()
    } else {
        let kinds = [
            "unit",
            "integration",
            "int",
            "e2e",
            "internal",
            "functional",
            "browser",
        ];
        kinds
            .iter()
            .find_map(|kind| name.strip_suffix(kind))
            .map(String::from)
    };
    std::iter::once(name).chain(other)
}

/// What a folder is about: nothing for `tests`, `shop` for `Shop.Tests`.
fn folder_key(folder: &str) -> String {
    if !layout::is_test_folder(folder) {
        return plain(folder);
    }
    folder
        .trim_matches('_')
        .rsplit_once(['.', '-', '_'])
        .map(|(subject, _)| plain(subject))
        .unwrap_or_default()
}

/// The folders that say what a file is about.
pub fn topics(path: &str) -> Vec<String> {
    paths::parent(path)
        .split('/')
        .map(folder_key)
        .filter(|key| !SCAFFOLDING.contains(&key.as_str()))
        .collect()
}

/// More shared folders are nearer; among equals, fewer unshared ones.
fn closeness(test: &str, source: &str) -> (usize, isize) {
    let (theirs, mut ours) = (topics(test), topics(source));
    if is_folder_entry(source) && ours.last().is_some_and(|folder| !theirs.contains(folder)) {
        ours.pop();
    }
    let shared = ours.iter().filter(|topic| theirs.contains(topic)).count();
    (shared, shared as isize - ours.len() as isize)
}
