//! The ready-made TypeScript check: each changed project's `typecheck` script, else its own compiler.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::Job;
use super::plan::Projects;
use crate::base::paths;
use crate::git::ChangeSet;
use crate::policy::Check;

pub fn jobs(
    check: &Check,
    changed: &[&str],
    change: &ChangeSet,
    root: &Path,
) -> Vec<Result<Job, String>> {
    let is_typescript = |path: &&str| {
        matches!(paths::extension(path), "ts" | "tsx" | "mts" | "cts")
            || paths::file_name(path) == "tsconfig.json"
    };
    let mut commands = BTreeMap::new();
    let packages = Projects::marked_by(&["package.json"], change);
    let projects = Projects::marked_by(&["tsconfig.json"], change);
    let mut scripts = BTreeMap::new();
    for path in changed.iter().copied().filter(is_typescript) {
        let scripted = packages.nearest(path).and_then(|dir| {
            let script = scripts
                .entry(dir)
                .or_insert_with(|| script_command(dir, change));
            Some((dir, script.clone()?))
        });
        if let Some((dir, script)) = scripted {
            commands.insert(dir, Ok(script));
        } else if let Some(dir) = projects.nearest(path) {
            commands
                .entry(dir)
                .or_insert_with(|| compiler_command(dir, change, root));
        }
    }
    let name = if check.name.is_empty() {
        "typecheck"
    } else {
        &check.name
    };
    let job = |dir: &str, command| Job {
        check: Check {
            name: name.to_owned(),
            ..check.clone()
        },
        command,
        dir: dir.to_owned(),
    };
    commands
        .into_iter()
        .map(|(dir, command)| Ok(job(dir, command?)))
        .collect()
}

fn manifest(dir: &str, change: &ChangeSet) -> Value {
    change
        .head_text(&paths::join(dir, "package.json"))
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

fn script_command(dir: &str, change: &ChangeSet) -> Option<String> {
    let scripts = &manifest(dir, change)["scripts"];
    let script = ["typecheck", "type-check"]
        .into_iter()
        .find(|name| scripts[name].is_string())?;
    let inside = paths::join(dir, "package.json");
    let manager = paths::folders_above(&inside).find_map(|folder| {
        package_manager(&manifest(folder, change), |name| {
            change.head_file(&paths::join(folder, name)).is_some()
        })
    });
    Some(format!("{} run {script}", manager.unwrap_or("npm")))
}

/// The package manager that a folder's manifest or lockfile names.
pub fn package_manager(manifest: &Value, has_file: impl Fn(&str) -> bool) -> Option<&'static str> {
    const LOCKFILES: [(&str, &str); 6] = [
        ("pnpm-lock.yaml", "pnpm"),
        ("pnpm-workspace.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
        ("package-lock.json", "npm"),
    ];
    let declared = manifest["packageManager"]
        .as_str()
        .and_then(|field| field.split('@').next());
    let by_name = LOCKFILES
        .iter()
        .find(|(_, manager)| Some(*manager) == declared);
    by_name
        .or_else(|| LOCKFILES.iter().find(|(file, _)| has_file(file)))
        .map(|(_, manager)| *manager)
}

/// Never `npx`, which would download a package of that name if none is installed.
fn compiler_command(dir: &str, change: &ChangeSet, root: &Path) -> Result<String, String> {
    const COMPILER: &str = "node_modules/.bin/tsc";
    let config = paths::join(dir, "tsconfig.json");
    let levels =
        paths::folders_above(&config).position(|folder| root.join(folder).join(COMPILER).exists());
    let levels = levels.ok_or_else(|| {
        format!("{config} was not type-checked: TypeScript is not installed in the project")
    })?;
    // A configuration that only refers to others has no files of its own, and would always pass.
    let text = change
        .head_text(&config)
        .unwrap_or_default()
        .replace(char::is_whitespace, "");
    let build = if text.contains("\"references\"") && text.contains("\"files\":[]") {
        " --build"
    } else {
        ""
    };
    Ok(format!(
        "{}{COMPILER}{build} --noEmit",
        "../".repeat(levels)
    ))
}
