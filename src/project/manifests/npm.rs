//! `package.json` and pnpm's workspace file.

use anyhow::Result;
use serde_json::Value;

use super::Dependency;
use crate::base::documents::{self, at, entries};

const SECTIONS: &[&str] = &[
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
    "pnpm.overrides",
];
const CATALOG_SECTIONS: &[&str] = &["catalog", "catalogs", "overrides"];

/// What a `package.json` says about how it is installed and tested.
#[derive(Default)]
pub struct Package {
    pub has_test_script: bool,
    pub has_workspaces: bool,
    /// It names its package manager's version, which Corepack then installs.
    pub pins_manager: bool,
}

impl Package {
    pub fn of(manifest: &Value) -> Self {
        let test_script = manifest["scripts"]["test"].as_str();
        Self {
            // `npm init` writes a test script that only fails.
            has_test_script: test_script.is_some_and(|it| !it.contains("no test specified")),
            has_workspaces: !manifest["workspaces"].is_null(),
            pins_manager: manifest["packageManager"].is_string(),
        }
    }
}

pub(super) fn dependencies(text: &str) -> Result<Vec<Dependency>> {
    Ok(in_sections(&documents::json(text)?, SECTIONS))
}

pub(super) fn catalog_dependencies(text: &str) -> Result<Vec<Dependency>> {
    Ok(in_sections(&documents::yaml(text)?, CATALOG_SECTIONS))
}

fn in_sections(root: &Value, sections: &[&str]) -> Vec<Dependency> {
    let tables = sections.iter().map(|key| at(root, key));
    tables.flat_map(in_table).collect()
}

/// Overrides and named catalogs nest.
fn in_table(table: &Value) -> Vec<Dependency> {
    entries(table)
        .flat_map(|(name, value)| match value.as_str() {
            Some(source) => vec![Dependency::new(name, source)],
            None => in_table(value),
        })
        .collect()
}
