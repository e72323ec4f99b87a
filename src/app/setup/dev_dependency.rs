//! Banister as a dev dependency, which teammates and hosted agents get with their usual install.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::binary;
use crate::base::{documents, text};
use crate::checks::package_manager;
use crate::project::hook_line::Lookup;
use crate::project::manifests::python::Pyproject;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A project with one of these does not install through uv, unless it has uv's lock file too.
const OTHER_INSTALLERS: [&str; 4] = ["poetry.lock", "pdm.lock", "Pipfile", "requirements.txt"];

/// A package manager that puts the binary at a known place.
struct Manager {
    lookup: Lookup,
    /// It runs no install script, and if it can, only edits the manifest and the lock file.
    add: String,
    has_banister: bool,
}

/// Where the hooks of the project at `root` are to look.
pub fn lookup(root: &Path) -> Lookup {
    let declaring = managers(root).find(|manager| manager.has_banister);
    declaring.map_or(Lookup::Home, |manager| manager.lookup)
}

/// The command that adds Banister. Only a binary that came in a package shows that there is one.
pub fn offer(root: &Path) -> Option<String> {
    binary::packaged().filter(|_| lookup(root) == Lookup::Home)?;
    managers(root).next().map(|manager| manager.add)
}

pub fn add(command: &str, root: &Path) -> Result<()> {
    // On Windows most of the managers are batch files.
    let (shell, option) = if cfg!(windows) {
        ("cmd", "/C")
    } else {
        ("sh", "-c")
    };
    let output = Command::new(shell)
        .args([option, command])
        .current_dir(root)
        .stdin(Stdio::null())
        .output()?;
    let said = text::decode(&output.stderr);
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    ensure!(
        output.status.success(),
        "{}",
        lines.next().map_or(output.status.to_string(), String::from)
    );
    Ok(())
}

fn managers(root: &Path) -> impl Iterator<Item = Manager> {
    node(root).into_iter().chain(uv(root))
}

fn node(root: &Path) -> Option<Manager> {
    let manifest: Value = documents::json(&text::read(&root.join("package.json")).ok()?).ok()?;
    let has = |name: &str| root.join(name).exists();
    let (lookup, add) = match package_manager(&manifest, has).unwrap_or("npm") {
        "npm" => (
            Lookup::Npm,
            "npm install --save-dev --save-exact --package-lock-only",
        ),
        "pnpm" => (
            Lookup::Pnpm,
            "pnpm add --save-dev --save-exact --lockfile-only --ignore-workspace-root-check",
        ),
        "bun" => (Lookup::Npm, "bun add --dev --exact --lockfile-only"),
        // Later versions link only the programs of direct dependencies, if any.
        "yarn" if !has(".yarnrc.yml") => (
            Lookup::Npm,
            "yarn add --dev --exact --ignore-workspace-root-check",
        ),
        _ => return None,
    };
    Some(Manager {
        lookup,
        add: format!("{add} --ignore-scripts banister@{VERSION}"),
        has_banister: ["devDependencies", "dependencies"]
            .iter()
            .any(|section| manifest[section]["banister"].is_string()),
    })
}

fn uv(root: &Path) -> Option<Manager> {
    let pyproject = Pyproject::parse(&text::read(&root.join("pyproject.toml")).ok()?).ok()?;
    let has = |name: &&str| root.join(name).exists();
    let has_banister = pyproject.supply_of("banister").is_some();
    let uses_uv = has(&"uv.lock") || pyproject.is_package && !OTHER_INSTALLERS.iter().any(has);
    (uses_uv || has_banister).then(|| Manager {
        lookup: Lookup::Venv,
        add: format!("uv add --dev --no-sync banister=={VERSION}"),
        has_banister,
    })
}
