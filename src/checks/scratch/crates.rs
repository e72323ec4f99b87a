//! Starts a copy's Cargo build with the dependencies that the project has built already.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::mirror::{self, Mirror};

/// Where Cargo keeps the parts of a unit. Each is named `NAME-HASH`, with or without an extension.
const PARTS: [&str; 3] = [".fingerprint", "build", "deps"];
/// A larger build is mostly what earlier versions left behind.
const MAX_BYTES: u64 = 4 << 30;

#[derive(Deserialize)]
struct Lockfile {
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    /// The project's own packages have none.
    source: Option<String>,
}

/// Fills `target`, which is new, from the build of the workspace. If it fails, Cargo builds them itself.
pub fn seed(workspace: &Path, target: &Path) -> Result<()> {
    let lockfile: Lockfile = toml::from_str(&fs::read_to_string(workspace.join("Cargo.lock"))?)?;
    let folder = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    let built = workspace.join(folder).join("debug");
    let parts = parts_of_dependencies(&built, &lockfile)?;
    let bytes: u64 = (parts.iter())
        .filter_map(|part| Some(built.join(part).metadata().ok()?.len()))
        .sum();
    ensure!(bytes <= MAX_BYTES, "the build is too large to copy");

    // Half of a build must never be taken for the whole.
    let draft = target.with_extension("draft");
    mirror::remove(&draft)?;
    let copy = draft.join("debug");
    let mirror = Mirror {
        original: &built,
        copy: &copy,
    };
    fs::create_dir_all(copy.join("deps"))?;
    for part in parts {
        let source = built.join(&part).symlink_metadata()?;
        if source.is_dir() {
            mirror.folder(&part)?;
        } else {
            mirror.entry(&built.join(&part), &source, &copy.join(&part))?;
        }
    }
    Ok(fs::rename(draft, target)?)
}

/// From the profile's folder. The project's own packages are left out, so the copy cannot run the work tree's code.
fn parts_of_dependencies(built: &Path, lockfile: &Lockfile) -> Result<Vec<PathBuf>> {
    let is_dependency = |name: &str| {
        let mut namesakes = lockfile.package.iter().filter(|it| it.name == name);
        namesakes.clone().next().is_some() && namesakes.all(|it| it.source.is_some())
    };
    let mut hashes = HashSet::new();
    let mut parts = Vec::new();
    for folder in PARTS {
        for entry in fs::read_dir(built.join(folder))? {
            let file = entry?.file_name().to_string_lossy().into_owned();
            let stem = file.split('.').next().unwrap_or_default();
            let (name, hash) = stem.rsplit_once('-').unwrap_or_default();
            if folder == PARTS[0] && is_dependency(name) {
                hashes.insert(hash.to_owned());
            }
            if hashes.contains(hash) {
                parts.push(Path::new(folder).join(&file));
            }
        }
    }
    Ok(parts)
}
