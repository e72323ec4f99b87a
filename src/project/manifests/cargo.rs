//! `Cargo.toml`.

use anyhow::Result;

use super::{Dependency, toml_table, values};
use crate::base::documents;

pub(super) const SECTIONS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub fn is_workspace(text: &str) -> bool {
    documents::toml(text).is_ok_and(|manifest| manifest["workspace"].is_object())
}

pub(super) fn dependencies(text: &str) -> Result<Vec<Dependency>> {
    let root = documents::toml(text)?;
    let holders = [&root, &root["workspace"]]
        .into_iter()
        .chain(values(&root["target"]));
    let tables = holders.flat_map(|holder| SECTIONS.map(|key| &holder[key]));
    let patches = values(&root["patch"]);
    Ok(tables.chain(patches).flat_map(toml_table).collect())
}
