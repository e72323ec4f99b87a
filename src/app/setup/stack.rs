//! What a repository is built with, and how its tests are run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::base::{documents, paths, text};
use crate::checks::package_manager;
use crate::git::{self, Repo};
use crate::project::manifests::{cargo, npm::Package};
use crate::source::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ecosystem {
    Rust,
    Node,
    Python,
    Go,
    Jvm,
}

pub struct Project {
    pub ecosystem: Ecosystem,
    pub dir: String,
    pub test: Option<String>,
    pub typecheck: Option<String>,
    /// Commands that make the tests runnable on a fresh machine.
    pub install: Vec<String>,
}

pub struct Stack {
    pub projects: Vec<Project>,
    pub has_typescript: bool,
    pub default_branch: String,
    pub files: Files,
}

pub struct Files {
    root: PathBuf,
    paths: BTreeSet<String>,
}

impl Files {
    pub fn has(&self, dir: &str, name: &str) -> bool {
        self.paths.contains(&paths::join(dir, name))
    }

    /// Also a file that git ignores.
    pub fn is_on_disk(&self, dir: &str, name: &str) -> bool {
        self.root.join(dir).join(name).exists()
    }

    pub fn below<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = &'a str> {
        let all = self.paths.iter().map(String::as_str);
        all.filter(move |path| dir.is_empty() || paths::is_within(path, dir))
    }

    pub fn package_manager(&self, dir: &str) -> &'static str {
        let manifest = documents::json(&self.text(dir, "package.json")).unwrap_or_default();
        package_manager(&manifest, |name: &str| self.has(dir, name)).unwrap_or("npm")
    }

    pub fn text(&self, dir: &str, name: &str) -> String {
        text::read(&self.root.join(dir).join(name)).unwrap_or_default()
    }
}

fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    Some(match paths::file_name(path) {
        "Cargo.toml" => Ecosystem::Rust,
        "package.json" => Ecosystem::Node,
        "pyproject.toml" | "setup.py" | "setup.cfg" | "requirements.txt" | "pytest.ini" => {
            Ecosystem::Python
        }
        "go.mod" => Ecosystem::Go,
        "pom.xml"
        | "build.gradle"
        | "build.gradle.kts"
        | "settings.gradle"
        | "settings.gradle.kts" => Ecosystem::Jvm,
        _ => return None,
    })
}

impl Stack {
    pub fn detect(repo: &Repo) -> Result<Self> {
        let listed = git::visible_files(&repo.root, true).unwrap_or_default();
        let files = Files {
            root: repo.root.clone(),
            paths: listed.into_iter().map(|file| file.path).collect(),
        };
        let is_product = |dir: &str| {
            dir.matches('/').count() < 2 && Role::of(&paths::join(dir, "code.py")) == Role::Source
        };
        let mut places: BTreeSet<(Ecosystem, &str)> = files
            .paths
            .iter()
            .filter_map(|path| Some((ecosystem_of(path)?, paths::parent(path))))
            .collect();
        places.retain(|(_, dir)| is_product(dir));
        if !places
            .iter()
            .any(|(ecosystem, _)| *ecosystem == Ecosystem::Python)
            && files.paths.iter().any(|path| is_python_test(path))
        {
            places.insert((Ecosystem::Python, ""));
        }
        // A project at the top covers its own ecosystem below it.
        let outermost = places.iter().filter(|(ecosystem, dir)| {
            dir.is_empty()
                || !paths::folders_above(dir).any(|above| places.contains(&(*ecosystem, above)))
        });
        let projects = outermost
            .map(|(ecosystem, dir)| project(*ecosystem, dir, &files))
            .collect();

        let branch = repo
            .default_branch()?
            .or_else(|| git::current_branch(&repo.root));
        let branch = branch
            .as_deref()
            .unwrap_or("main")
            .trim_start_matches("refs/heads/");
        let branch = branch
            .strip_prefix("refs/remotes/")
            .and_then(|name| name.split_once('/'))
            .map_or(branch, |(_, name)| name);
        let has_typescript = files.paths.iter().any(|path| {
            paths::file_name(path) == "tsconfig.json" && is_product(paths::parent(path))
        });
        Ok(Self {
            projects,
            has_typescript,
            default_branch: branch.to_owned(),
            files,
        })
    }
}

pub fn is_python_test(path: &str) -> bool {
    path.ends_with(".py") && Role::of(path) == Role::Test
}

fn project(ecosystem: Ecosystem, dir: &str, files: &Files) -> Project {
    let mut project = Project {
        ecosystem,
        dir: dir.to_owned(),
        test: None,
        typecheck: None,
        install: Vec::new(),
    };
    let has = |name: &str| files.has(dir, name);
    let command = match ecosystem {
        Ecosystem::Node => return node(project, files),
        Ecosystem::Python => return super::python::describe(project, files),
        Ecosystem::Rust if cargo::is_workspace(&files.text(dir, "Cargo.toml")) => {
            "cargo test --workspace"
        }
        Ecosystem::Rust => "cargo test",
        Ecosystem::Go => "go test ./...",
        Ecosystem::Jvm if has("mvnw") => "./mvnw -B test",
        Ecosystem::Jvm if has("pom.xml") => "mvn -B test",
        Ecosystem::Jvm if has("gradlew") => "./gradlew test",
        Ecosystem::Jvm => "gradle test",
    };
    project.test = Some(command.to_owned());
    project
}

fn node(mut project: Project, files: &Files) -> Project {
    let has = |name: &str| files.has(&project.dir, name);
    let manifest = documents::json(&files.text(&project.dir, "package.json")).unwrap_or_default();
    let manager = files.package_manager(&project.dir);
    let package = Package::of(&manifest);
    let has_script = package.has_test_script;
    let is_workspace = package.has_workspaces || has("pnpm-workspace.yaml");
    let is_modern_yarn = has(".yarnrc.yml");
    let test = match manager {
        "bun" if has_script => "bun run test".to_owned(),
        _ if has_script => format!("{manager} test"),
        "bun" if !is_workspace => "bun test".to_owned(),
        _ if !is_workspace => String::new(),
        "npm" => "npm test --workspaces --if-present".to_owned(),
        "pnpm" => "pnpm -r test".to_owned(),
        "yarn" if is_modern_yarn => "yarn workspaces foreach -A run test".to_owned(),
        "yarn" => "yarn workspaces run test".to_owned(),
        _ => "bun run --filter '*' test".to_owned(),
    };
    let tool = match manager {
        "npm" => None,
        "pnpm" | "yarn" if package.pins_manager => {
            Some("npm install --global --force corepack && corepack enable".to_owned())
        }
        _ => Some(format!("npm install --global --force {manager}")),
    };
    let install = match manager {
        "npm" if has("package-lock.json") => "npm ci".to_owned(),
        _ => format!("{manager} install"),
    };
    project.install = tool.into_iter().chain([install]).collect();
    project.test = Some(test).filter(|test| !test.is_empty());
    project
}
