//! Which of a repository's npm packages nothing ships: trial apps, fixtures and project templates.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::manifests::npm::Package;
use crate::base::documents::{self, entries};
use crate::base::paths;
use crate::source::Platform;

const MANIFEST: &str = "package.json";
const ENTRY_POINT_KEYS: &[&str] = &["main", "exports", "bin", "files"];
const DEPENDENCY_KEYS: &[&str] = &["dependencies", "devDependencies", "peerDependencies"];

#[derive(Default)]
pub struct Packages {
    publishes_one: bool,
    /// The names of the private packages that show no sign of being a product, by folder.
    idle: HashMap<String, String>,
    /// What the other packages depend on, and so may bundle.
    needed: HashSet<String>,
}

pub fn is_manifest(path: &str) -> bool {
    paths::file_name(path) == MANIFEST
}

/// Where the manifest of a file's package may be, nearest first. There is none for other languages.
pub fn manifests_above(path: &str) -> impl Iterator<Item = String> {
    let is_npm = Platform::of(path) == Platform::of_manifest(MANIFEST);
    let folders = paths::folders_above(path).filter(move |_| is_npm);
    folders.map(|folder| paths::join(folder, MANIFEST))
}

/// Whether the package is private and shows no sign of being a product. Only such a one can be unshipped.
pub fn is_idle(path: &str, text: &str) -> bool {
    let mut packages = Packages::default();
    packages.add(path, text);
    !packages.idle.is_empty()
}

impl Packages {
    /// A manifest that does not parse counts as shipped.
    pub fn add(&mut self, path: &str, text: &str) {
        let Ok(manifest) = documents::json(text) else {
            return;
        };
        let folder = paths::parent(path);
        let is_private = manifest["private"] == true;
        if is_private && !is_product(folder, &manifest) {
            let name = manifest["name"].as_str().unwrap_or_default();
            self.idle.insert(folder.to_owned(), name.to_owned());
            return;
        }
        self.publishes_one |= !is_private
            && manifest["version"].is_string()
            && ENTRY_POINT_KEYS.iter().any(|key| !manifest[key].is_null());
        let dependencies = DEPENDENCY_KEYS
            .iter()
            .flat_map(|key| entries(&manifest[key]));
        self.needed
            .extend(dependencies.map(|(name, _)| name.to_string()));
    }

    /// Where nothing is published, being private says nothing.
    pub fn is_unshipped(&self, folder: &str) -> bool {
        let name = self.idle.get(folder);
        self.publishes_one && name.is_some_and(|name| !self.needed.contains(name))
    }
}

/// Applications are private too, but they are started, deployed or tested in their own right.
fn is_product(folder: &str, manifest: &Value) -> bool {
    let scripts = &manifest["scripts"];
    folder.is_empty()
        || paths::parent(folder) == "apps"
        || Package::of(manifest).has_test_script
        || scripts["start"].is_string()
        || scripts["deploy"].is_string()
}
