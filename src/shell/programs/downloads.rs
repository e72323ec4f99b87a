//! Runners such as `npx` and `uvx`, which download a package that the project does not have.

use std::path::Path;

use super::{Model, Options};
use crate::base::{paths, text};
use crate::shell::effect::Deed;
use crate::shell::value::Value;

#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "-p", "-c", "-w", "-C", "--package", "--call", "--workspace", "--prefix", "--registry",
    "--from", "--spec", "--with", "--python", "--index-url",
];
#[rustfmt::skip]
const PYTHON_MANIFESTS: &[&str] = &[
    "pyproject.toml", "uv.lock", "poetry.lock", "Pipfile", "requirements.txt",
    "requirements-dev.txt",
];

pub fn model(model: &mut Model) {
    let program = model.program();
    let word = |index: usize| model.args().get(index).map_or("", |word| word);
    let verb_words = match (program, word(0), word(1)) {
        ("npx" | "pnpx" | "bunx" | "uvx", ..) => 0,
        ("npm", "exec" | "x", _)
        | ("pnpm" | "yarn", "dlx", _)
        | ("bun", "x", _)
        | ("pipx" | "go" | "uv", "run", _) => 1,
        ("uv", "tool", "run") => 2,
        _ => return,
    };
    let options = Options::leading(&model.args()[verb_words..], VALUED_OPTIONS);
    let is_python = matches!(program, "uv" | "uvx" | "pipx");
    let package_options: &[&str] = if is_python {
        &["--from", "--spec"]
    } else {
        &["-p", "--package"]
    };
    let package = match (program, word(0)) {
        ("uv", "run") => options.value(&["--with"]),
        _ => options.value(package_options).or(options.operands.first()),
    };
    let (Some(package), Some(cwd)) = (package.and_then(Value::known), model.cwd.as_deref()) else {
        return;
    };
    if package.starts_with(['.', '/']) || options.has(&["--no", "--no-install", "--offline"]) {
        return;
    }
    let folders: Vec<&Path> = cwd
        .ancestors()
        .take_while(|folder| *folder == cwd || folder.starts_with(&model.workspace.root))
        .collect();
    let name = without_version(package);
    let downloads = if program == "go" {
        package.contains('@')
    } else if is_python {
        !folders
            .iter()
            .any(|folder| has_python_package(folder, name))
    } else {
        // Before the first install, a bare `npx tool` most likely means one that the project will get.
        let is_explicit = options.has(&["-y", "--yes"])
            || name != package
            || word(0) == "dlx"
            || program == "pnpx";
        let is_installed = folders
            .iter()
            .any(|folder| folder.join("node_modules/.bin").is_dir());
        (is_explicit || is_installed)
            && !folders.iter().any(|folder| has_node_package(folder, name))
    };
    if downloads {
        model.does(
            Deed::Install,
            "downloads and runs a package that the project does not have",
        );
    }
}

/// The first character may be the `@` of a scope.
fn without_version(package: &str) -> &str {
    let end = package
        .char_indices()
        .skip(1)
        .find(|(_, c)| "@=<>[".contains(*c));
    end.map_or(package, |(at, _)| &package[..at])
}

fn has_node_package(folder: &Path, name: &str) -> bool {
    let modules = folder.join("node_modules");
    modules.join(name).exists()
        || modules.join(".bin").join(name).exists()
        || text::read(&folder.join("package.json"))
            .is_ok_and(|manifest| manifest.contains(&format!("\"{name}\"")))
}

fn has_python_package(folder: &Path, name: &str) -> bool {
    let mentions = |manifest: String| {
        manifest
            .split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
            .any(|word| word.eq_ignore_ascii_case(name))
    };
    paths::is_executable(&folder.join(".venv/bin").join(name))
        || PYTHON_MANIFESTS
            .iter()
            .any(|file| text::read(&folder.join(file)).is_ok_and(mentions))
}
