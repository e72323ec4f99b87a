//! Manifests: what a package depends on, less the repository's own packages.

pub mod cargo;
mod go;
pub mod npm;
pub mod python;
pub mod workspace;

use anyhow::Result;
use serde_json::Value;

use crate::base::documents::{entries, items};
use crate::base::paths;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    pub name: String,
    /// The version wanted, or where else it comes from.
    pub source: String,
}

/// Sources that name another package in a registry.
const ALIASES: &[&str] = &["npm:", "jsr:", "patch:"];
/// Sources inside the repository or on the same machine.
const LOCAL_SOURCES: &[&str] = &[
    ".",
    "/",
    "~/",
    "$",
    "workspace:",
    "catalog:",
    "file:",
    "link:",
    "portal:",
];

impl Dependency {
    fn new(name: &str, source: &str) -> Self {
        Self {
            name: name.to_owned(),
            source: if source.is_empty() { "*" } else { source }.to_owned(),
        }
    }

    /// Whether it comes from git or a URL. `owner/name` is npm's short form for GitHub.
    pub fn is_unregistered(&self) -> bool {
        !self.source_starts_with(ALIASES)
            && (self.source.contains('/') || self.source.starts_with("git"))
    }

    fn source_starts_with(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.source.starts_with(start))
    }
}

/// A kind of file that lists dependencies.
#[derive(Clone, Copy)]
pub struct Format(fn(&str) -> Result<Vec<Dependency>>);

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        Some(Self(match paths::file_name(path) {
            "package.json" => npm::dependencies,
            "pnpm-workspace.yaml" => npm::catalog_dependencies,
            "Cargo.toml" => cargo::dependencies,
            "go.mod" => go::dependencies,
            "pyproject.toml" | "Pipfile" => python::dependencies,
            _ if python::is_requirements_file(path) => python::requirements,
            _ => return None,
        }))
    }

    pub fn dependencies(self, text: &str) -> Result<Vec<Dependency>> {
        let mut all = self.0(text)?;
        all.retain(|dependency| !dependency.source_starts_with(LOCAL_SOURCES));
        Ok(all)
    }
}

fn values(table: &Value) -> impl Iterator<Item = &Value> {
    entries(table).map(|(_, value)| value)
}

/// The form that Cargo, Poetry, Pipenv and uv share: each name has a version, a table, or a list of tables.
fn toml_table(table: &Value) -> impl Iterator<Item = Dependency> {
    entries(table).flat_map(|(name, choices)| {
        let choices = items(choices).iter();
        choices.filter_map(|choice| toml_dependency(name, choice))
    })
}

fn toml_dependency(name: &str, value: &Value) -> Option<Dependency> {
    const PLACES: &[&str] = &["git", "url", "file", "version"];
    const DETAILS: &[&str] = &["rev", "tag", "branch", "ref", "registry", "index", "source"];
    if value["path"].is_string() || value["workspace"] == true {
        return None;
    }
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| value[key].as_str());
    let place = value.as_str().or(first_of(PLACES));
    let source: Vec<&str> = place.into_iter().chain(first_of(DETAILS)).collect();
    let name = value["package"].as_str().unwrap_or(name);
    Some(Dependency::new(name, &source.join(" ")))
}
