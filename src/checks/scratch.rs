//! A throwaway copy of one version of the project, in which checks find the installed dependencies
//! but load the copy's own code.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Site;
use crate::base::text::is_in;
use crate::base::{paths, store};
use crate::git::{Repo, Revision};

/// Ignored files, such as generated code, are copied up to this size in all.
const COPIED_BYTES: u64 = 256 << 20;
/// Installed dependencies, which a test run reads and does not change.
const LINKED: [&str; 6] = [".venv", "venv", "vendor", ".bundle", ".yarn", "Pods"];
/// Caches and reports, which would bring stale results along.
const LEFT_OUT: &str = "target __pycache__ .pytest_cache .mypy_cache .ruff_cache .cache .vite .vite-temp .vitest .tmp .turbo .nx .gradle .tox .nox coverage .claude .git";

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Scratch {
    /// `tree` names a commit or tree of `repo`.
    pub fn of(repo: &Repo, tree: &str) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("banister-")
            .tempdir()
            .context("cannot create a temporary folder")?;
        // Some tools derive a name from the folder's.
        let root = dunce::canonicalize(folder.path())?
            .join(repo.root.file_name().unwrap_or("project".as_ref()));
        repo.export(tree, &root)?;
        let mut furnishing = Furnishing {
            original: &repo.root,
            copy: &root,
            budget: COPIED_BYTES,
        };
        for path in repo.ignored_paths()? {
            furnishing
                .bring(&path)
                .with_context(|| format!("cannot copy {}", path.display()))?;
        }
        let variables = variables(repo, tree, &root)?;
        Ok(Self {
            _folder: folder,
            root,
            variables,
        })
    }

    pub fn site(&self) -> Site<'_> {
        Site {
            root: &self.root,
            variables: &self.variables,
        }
    }
}

fn variables(repo: &Repo, tree: &str, root: &Path) -> Result<Vec<(&'static str, OsString)>> {
    let files = repo.files(&Revision::Tree(tree.to_owned()))?;
    let named = |names: &'static [&str]| {
        files
            .iter()
            .filter(move |file| names.contains(&paths::file_name(&file.path)))
    };
    // These tools would otherwise reinstall the shared dependencies for the copy.
    let mut variables = vec![
        ("UV_NO_SYNC", "1".into()),
        ("pnpm_config_verify_deps_before_run", "false".into()),
    ];

    // An editable install points at the work tree, so the copy's packages must come first.
    let projects = named(&["pyproject.toml", "setup.py", "setup.cfg"])
        .map(|file| root.join(paths::parent(&file.path)));
    let mut packages: Vec<PathBuf> = projects
        .map(|dir| {
            if dir.join("src").is_dir() {
                dir.join("src")
            } else {
                dir
            }
        })
        .collect();
    let inherited = std::env::var_os("PYTHONPATH").unwrap_or_default();
    let moved = |dir: PathBuf| {
        dir.strip_prefix(&repo.root)
            .map_or(dir.clone(), |inside| root.join(inside))
    };
    packages.splice(
        ..0,
        std::env::split_paths(&inherited)
            .filter(|dir| !dir.as_os_str().is_empty())
            .map(moved),
    );
    if !packages.is_empty() {
        variables.push(("PYTHONPATH", std::env::join_paths(packages)?));
    }
    // Cargo would take the copy's build for the work tree's own, so it gets a folder that is kept apart.
    if named(&["Cargo.toml"]).next().is_some() {
        let builds = store::folder("builds")
            .and_then(|builds| store::create_private(&builds).map(|()| builds));
        builds.iter().for_each(|builds| store::prune(builds));
        let kept =
            builds.map(|builds| builds.join(store::key(repo.root.as_os_str().as_encoded_bytes())));
        variables.push((
            "CARGO_TARGET_DIR",
            kept.unwrap_or_else(|_| root.join("target")).into(),
        ));
    }
    Ok(variables)
}

/// Brings the work tree's ignored files into the copy.
struct Furnishing<'a> {
    original: &'a Path,
    copy: &'a Path,
    budget: u64,
}

impl Furnishing<'_> {
    fn bring(&mut self, path: &Path) -> io::Result<()> {
        let (from, to) = (self.original.join(path), self.copy.join(path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Ok(kind) = from.symlink_metadata() else {
            return Ok(());
        };
        if is_in(&name, LEFT_OUT)
            || name.ends_with(".tsbuildinfo")
            || to.symlink_metadata().is_ok_and(|to| !to.is_dir())
        {
            return Ok(());
        }
        fs::create_dir_all(to.parent().unwrap_or(self.copy))?;
        let holder = path
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default()
            .to_string_lossy();
        let is_package = holder == "node_modules" && !name.starts_with('@')
            || holder.starts_with('@') && path.iter().any(|part| part == "node_modules");
        if !to.exists() {
            if kind.is_symlink() {
                return link(&self.redirected(&from), &to);
            }
            if is_package || LINKED.contains(&&*name) || from.join("pyvenv.cfg").exists() {
                return link(&from, &to);
            }
        }
        if kind.is_dir() {
            fs::read_dir(&from)?
                .try_for_each(|entry| self.bring(&path.join(entry?.file_name())))?;
        } else if kind.is_file() && kind.len() <= self.budget {
            self.budget -= kind.len();
            fs::copy(&from, &to)?;
        }
        Ok(())
    }

    /// A link to one of the project's own packages must lead to the copy's.
    fn redirected(&self, link: &Path) -> PathBuf {
        let target = crate::base::paths::real(link);
        match target.strip_prefix(self.original) {
            Ok(inside) if !inside.iter().any(|part| part == "node_modules") => {
                self.copy.join(inside)
            }
            _ => target,
        }
    }
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    if target.is_file() {
        fs::copy(target, at).map(drop)
    } else {
        std::os::windows::fs::symlink_dir(target, at)
    }
}
