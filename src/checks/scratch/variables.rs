//! The environment that makes tools use the copy in place of the original.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::crates;
use super::mirror::Mirror;
use super::slot::Slot;
use crate::base::paths;
use crate::git::{Repo, Revision};

/// Variables that may name a folder of the project, as they do in an activated environment.
const RELOCATED: [&str; 14] = [
    "PATH",
    "VIRTUAL_ENV",
    "UV_PROJECT_ENVIRONMENT",
    "CONDA_PREFIX",
    "NODE_PATH",
    "GEM_HOME",
    "GEM_PATH",
    "BUNDLE_PATH",
    "BUNDLE_GEMFILE",
    "RUBYLIB",
    "GOBIN",
    "GOWORK",
    "CLAUDE_PROJECT_DIR",
    "GITHUB_WORKSPACE",
];
const PYTHON_MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

pub fn for_copy(repo: &Repo, tree: &str, slot: &Slot) -> Result<Vec<(&'static str, OsString)>> {
    let root = slot.project();
    let mirror = Mirror {
        original: &repo.root,
        copy: &root,
    };
    let relocated = |name: &str| Some(mirror.relocate(&std::env::var(name).ok()?));
    let mut variables: Vec<_> = RELOCATED
        .into_iter()
        .filter_map(|name| Some((name, relocated(name)?.into())))
        .collect();
    // These tools would otherwise install the dependencies again.
    variables.push(("UV_NO_SYNC", "1".into()));
    variables.push(("pnpm_config_verify_deps_before_run", "false".into()));

    // An editable install in an environment outside the project still points at the work tree.
    let inherited = relocated("PYTHONPATH").unwrap_or_default();
    let mut packages: Vec<PathBuf> = std::env::split_paths(&inherited)
        .filter(|dir| !dir.as_os_str().is_empty())
        .collect();
    let files = repo.files(&Revision::Tree(tree.to_owned()))?;
    for file in &files {
        if PYTHON_MANIFESTS.contains(&paths::file_name(&file.path)) {
            let dir = root.join(paths::parent(&file.path));
            packages.push(
                Some(dir.join("src"))
                    .filter(|src| src.is_dir())
                    .unwrap_or(dir),
            );
        }
    }
    if !packages.is_empty() {
        variables.push(("PYTHONPATH", std::env::join_paths(packages)?));
    }
    let outermost = (files.iter().map(|file| file.path.as_str()))
        .filter(|path| paths::file_name(path) == "Cargo.toml")
        .min_by_key(|path| path.len());
    // In a folder shared with the work tree, cargo would take the copy's build for the work tree's own.
    if let Some(outermost) = outermost {
        let target = slot.kept("target");
        if !target.exists() {
            let _ = crates::seed(&repo.root.join(paths::parent(outermost)), &target);
        }
        variables.push(("CARGO_TARGET_DIR", target.into()));
    }
    Ok(variables)
}
