//! `pyproject.toml`, `Pipfile` and pip's requirements files.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::{Dependency, toml_table, values};
use crate::base::documents::{self, at, entries, items};
use crate::base::paths;

/// Lists of requirements as pip writes them.
const LISTS: &[&str] = &[
    "project.dependencies",
    "build-system.requires",
    "tool.uv.dev-dependencies",
];
/// Tables that hold such a list for each group.
const GROUPS: &[&str] = &[
    "project.optional-dependencies",
    "dependency-groups",
    "tool.pdm.dev-dependencies",
];
/// Tables with a key for each dependency.
const TABLES: &[&str] = &[
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.uv.sources",
    "packages",
    "dev-packages",
];
/// The usual names of the group that holds what the tests need.
const TEST_GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];

/// What a `pyproject.toml` says about how it is installed and checked.
#[derive(Default)]
pub struct Pyproject {
    pub is_package: bool,
    pub test_extra: Option<&'static str>,
    pub test_group: Option<&'static str>,
    pub configures_mypy: bool,
    /// mypy needs no path on its command line.
    pub names_mypy_files: bool,
    root: Value,
}

/// The part of a project's dependencies that brings a package.
pub enum Supply {
    Always,
    Group(String),
    Extra(String),
}

impl Pyproject {
    pub fn parse(text: &str) -> Result<Self> {
        let root = documents::toml(text)?;
        let for_tests = |key: &str| {
            let groups = at(&root, key);
            TEST_GROUPS.into_iter().find(|name| !groups[name].is_null())
        };
        Ok(Self {
            is_package: root["project"].is_object(),
            test_extra: for_tests("project.optional-dependencies"),
            test_group: for_tests("dependency-groups"),
            configures_mypy: at(&root, "tool.mypy").is_object(),
            names_mypy_files: !at(&root, "tool.mypy.files").is_null(),
            root,
        })
    }

    /// A plugin such as `pytest-cov` brings its host too. What is installed anyway comes first,
    /// and then what is meant for the tests.
    pub fn supply_of(&self, package: &str) -> Option<Supply> {
        let brings = |list: &Value| {
            let mut required = items(list)
                .iter()
                .filter_map(|line| requirement(line.as_str()?));
            required.any(|it| it.name.split('-').next() == Some(package))
        };
        let having = |key: &str| -> Vec<&str> {
            let lists = entries(at(&self.root, key)).filter(|(_, list)| brings(list));
            let mut names: Vec<&str> = lists.map(|(name, _)| name.as_str()).collect();
            names.sort_by_key(|name| (!self.is_default_in_uv(name), !TEST_GROUPS.contains(name)));
            names
        };
        if ["project.dependencies", "tool.uv.dev-dependencies"]
            .iter()
            .any(|key| brings(at(&self.root, key)))
        {
            return Some(Supply::Always);
        }
        let group = having("dependency-groups")
            .first()
            .map(|name| Supply::Group((*name).to_owned()));
        let extra = having("project.optional-dependencies")
            .first()
            .map(|name| Supply::Extra((*name).to_owned()));
        group.or(extra)
    }

    /// Whether uv installs the group without being told to.
    pub fn is_default_in_uv(&self, group: &str) -> bool {
        match at(&self.root, "tool.uv.default-groups") {
            Value::Null => group == "dev",
            groups => groups == "all" || items(groups).iter().any(|name| name == group),
        }
    }
}

pub(super) fn is_requirements_file(path: &str) -> bool {
    let is_named_so = paths::file_name(path).contains("requirements")
        || paths::file_name(paths::parent(path)) == "requirements";
    is_named_so && matches!(paths::extension(path), "txt" | "in")
}

pub(super) fn dependencies(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::toml(text)?;
    let section = |key: &&str| at(&root, key);
    let grouped_lists = GROUPS.iter().map(section).flat_map(values);
    let lists = LISTS.iter().map(section).chain(grouped_lists);
    let listed = lists
        .flat_map(items)
        .filter_map(|line| requirement(line.as_str()?));

    let poetry_groups = values(at(&root, "tool.poetry.group")).map(|group| &group["dependencies"]);
    let tables = TABLES.iter().map(section).chain(poetry_groups);
    let tabled = tables.flat_map(toml_table).map(|found| Dependency {
        name: normal_name(&found.name),
        ..found
    });

    let own = own_names(&root);
    let all = listed.chain(tabled);
    Ok(all.filter(|found| !own.contains(&found.name)).collect())
}

/// The project, the members of its workspace, and Python itself, which Poetry lists as a dependency.
fn own_names(root: &Value) -> HashSet<String> {
    entries(at(root, "tool.uv.sources"))
        .filter(|(_, source)| source["workspace"] == true || source["path"].is_string())
        .map(|(name, _)| name.as_str())
        .chain(root["project"]["name"].as_str())
        .chain(["python"])
        .map(normal_name)
        .collect()
}

pub(super) fn requirements(text: &str) -> Result<Vec<Dependency>> {
    Ok(text.lines().filter_map(requirement).collect())
}

/// One line as pip reads it.
fn requirement(line: &str) -> Option<Dependency> {
    let line = bare_requirement(line);
    let name_end = line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    let (name, rest) = line.split_at(name_end.unwrap_or(line.len()));
    if name.starts_with('-') {
        // Another index counts, since any package can then come from it.
        let address = rest.trim_start_matches([' ', '=']);
        return rest.contains("://").then(|| Dependency::new(name, address));
    }
    if !name.starts_with(char::is_alphanumeric) {
        return None;
    }
    let is_url = rest.starts_with(['+', ':']);
    if is_url {
        let egg = line.split_once("#egg=").map(|(_, name)| name);
        return Some(Dependency::new(egg.unwrap_or(paths::file_name(line)), line));
    }
    let has_extras = rest.trim_start().starts_with('[');
    let version = if has_extras {
        rest.split_once(']')?.1
    } else {
        rest
    };
    let version = version.replace([' ', '(', ')'], "");
    let source = version.trim_start_matches('@');
    Some(Dependency::new(&normal_name(name), source))
}

/// The line without its comment, hashes, environment marker and `--editable`.
fn bare_requirement(line: &str) -> &str {
    let ends = [" #", " --hash", ";"].map(|end| line.find(end).unwrap_or(line.len()));
    let line = &line[..ends.into_iter().min().unwrap_or_default()];
    let line = line.trim_end_matches('\\').trim();
    let editable = line
        .strip_prefix("-e ")
        .or(line.strip_prefix("--editable "));
    editable.unwrap_or(line).trim()
}

fn normal_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}
