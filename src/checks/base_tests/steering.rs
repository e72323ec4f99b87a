//! The files, and the parts of manifests, that decide how tests are run.

use serde_json::Value;

use crate::base::{documents, paths, wildcard};
use crate::checks::Job;
use crate::git::{ChangeSet, Entry};
use crate::source::{self, Role};

/// Files that exist only to steer a test run.
const RUNNER_FILES: &[&str] = &[
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "noxfile.py",
    ".coveragerc",
    "sitecustomize.py",
    "usercustomize.py",
    "pytest.py",
    "unittest.py",
    "jest.config.*",
    "jest.setup.*",
    "vitest.config.*",
    "vitest.workspace.*",
    "vitest.projects.*",
    "vitest.setup.*",
    "setupTests.*",
    ".mocharc*",
    ".nycrc*",
    ".c8rc*",
    "ava.config.*",
    "karma.conf.*",
    "playwright.config.*",
    "bunfig.toml",
    "node.config.json",
    ".rspec",
    "phpunit.xml*",
    "nextest.toml",
];

/// A manifest of which only some parts steer a test run. The rest belongs to the new code.
struct Manifest {
    name: &'static str,
    /// Each as the keys that lead to it.
    parts: &'static [&'static [&'static str]],
}

const MANIFESTS: [Manifest; 3] = [
    Manifest {
        name: "package.json",
        parts: &[
            &["jest"],
            &["mocha"],
            &["vitest"],
            &["ava"],
            &["c8"],
            &["nyc"],
        ],
    },
    Manifest {
        name: "pyproject.toml",
        parts: &[
            &["tool", "pytest"],
            &["tool", "coverage"],
            &["project", "entry-points", "pytest11"],
        ],
    },
    Manifest {
        name: "Cargo.toml",
        parts: &[
            &["lib", "test"],
            &["lib", "doctest"],
            &["lib", "harness"],
            &["package", "autotests"],
            &["test"],
            &["profile", "test"],
            &["workspace", "default-members"],
        ],
    },
];

/// Whether the change edits anything that steers the job's run.
pub fn is_edited(job: &Job, change: &ChangeSet) -> bool {
    let mut files = change.files.iter().filter(|file| job.concerns(&file.path));
    files.any(|file| {
        // A new package of tests cannot take any away.
        let is_new_package =
            file.before.is_empty() && paths::file_name(&file.path) == "__init__.py";
        !is_new_package && steers_run(&file.path, file, job, change)
            || with_old_settings(file, job, change).is_some()
    })
}

/// Whether the whole of a changed file, under its old or new `path`, does.
pub fn steers_run(path: &str, file: &Entry, job: &Job, change: &ChangeSet) -> bool {
    let name = paths::file_name(path);
    let mentions = |word: &str| {
        let mut versions = change.before(file).into_iter().chain(change.after(file));
        versions.any(|text| text.contains(word))
    };
    let mut words = job.command.split_whitespace();
    match name {
        "Makefile" => words.any(|word| word == "make"),
        "justfile" => words.any(|word| word == "just"),
        "setup.cfg" => mentions("pytest"),
        ".npmrc" => mentions("script-shell") || mentions("node-options"),
        "__init__.py" => Role::of(path).is_for_testing(),
        "config.toml" => {
            path.ends_with(".cargo/config.toml") && (mentions("runner") || mentions("test"))
        }
        _ if name.starts_with("vite.config.") => mentions("test:") || mentions("vitest"),
        _ => {
            let is_named =
                words.any(|word| paths::join(&job.dir, word.trim_start_matches("./")) == path);
            is_named && !source::is_code(path) && manifest(path).is_none()
                || path.contains("__mocks__/")
                || RUNNER_FILES
                    .iter()
                    .any(|glob| wildcard::matches(glob, name))
        }
    }
}

fn manifest(path: &str) -> Option<&'static Manifest> {
    MANIFESTS
        .iter()
        .find(|manifest| manifest.name == paths::file_name(path))
}

/// The new manifest with the base's test settings, if the change touched those.
pub fn with_old_settings(file: &Entry, job: &Job, change: &ChangeSet) -> Option<String> {
    let manifest = manifest(&file.path)?;
    let is_json = paths::extension(&file.path) == "json";
    let read = if is_json {
        documents::json
    } else {
        documents::toml
    };
    let (before, after) = (
        read(&change.before(file)?).ok()?,
        read(&change.after(file)?).ok()?,
    );

    let mut restored = after.clone();
    for keys in manifest.parts {
        copy_part(&before, &mut restored, keys);
    }
    for script in test_scripts(&before, &after, &job.command) {
        copy_part(&before, &mut restored, &["scripts", &script]);
    }
    if restored == after {
        None
    } else if is_json {
        Some(restored.to_string())
    } else {
        toml::to_string(&restored).ok()
    }
}

/// The base's scripts that the check may reach, and any hooks around them.
fn test_scripts(before: &Value, after: &Value, command: &str) -> Vec<String> {
    let Some(scripts) = before["scripts"].as_object() else {
        return Vec::new();
    };
    let mut reached: Vec<String> = Vec::new();
    let mut callers = format!("{command} test");
    while let Some((name, script)) = scripts.iter().find(|(name, _)| {
        !reached.contains(name) && callers.split_whitespace().any(|word| word == *name)
    }) {
        reached.push(name.clone());
        callers = format!("{callers} {}", script.as_str().unwrap_or_default());
    }
    let hooks: Vec<String> = reached
        .iter()
        .flat_map(|name| [format!("pre{name}"), format!("post{name}")])
        .collect();
    reached.extend(
        hooks
            .into_iter()
            .filter(|hook| scripts.contains_key(hook) || after["scripts"].get(hook).is_some()),
    );
    reached
}

fn copy_part(from: &Value, to: &mut Value, keys: &[&str]) {
    let (Some(table), [key, deeper @ ..]) = (to.as_object_mut(), keys) else {
        return;
    };
    match (from.get(key), table.get_mut(*key)) {
        (part, Some(inner)) if !deeper.is_empty() => {
            copy_part(part.unwrap_or(&Value::Null), inner, deeper)
        }
        (Some(part), _) => drop(table.insert((*key).to_owned(), part.clone())),
        (None, _) => drop(table.shift_remove(*key)),
    }
}
