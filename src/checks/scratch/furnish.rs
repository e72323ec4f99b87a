//! Brings what git ignores into a copy: installed dependencies, generated code and local settings.

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::mirror::{self, Mirror};
use super::slot::Slot;
use crate::base::paths;
use crate::git::Repo;

/// Ignored files other than dependencies are copied up to this size in all.
const COPIED_BYTES: u64 = 256 << 20;
/// Installed dependencies. So is any folder with a `pyvenv.cfg`.
const DEPENDENCIES: [&str; 6] = ["node_modules", ".venv", "venv", "vendor", ".yarn", "Pods"];
/// Tools' own environments. The copy makes its own, and keeps them.
const REBUILT: [&str; 2] = [".tox", ".nox"];
/// Caches and reports, which would bring stale results along.
const LEFT_OUT: [&str; 16] = [
    "target",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".cache",
    ".vite",
    ".vite-temp",
    ".vitest",
    ".tmp",
    ".turbo",
    ".nx",
    ".gradle",
    "coverage",
    ".claude",
    ".git",
];

pub fn bring_ignored_files(repo: &Repo, slot: &mut Slot) -> Result<()> {
    let root = slot.project();
    let mut furnishing = Furnishing {
        mirror: Mirror {
            original: &repo.root,
            copy: &root,
        },
        slot,
        budget: COPIED_BYTES,
    };
    furnishing.redirect_links(&root)?;
    for path in repo.ignored_paths()? {
        furnishing
            .bring(&path)
            .with_context(|| format!("cannot copy {}", path.display()))?;
    }
    Ok(())
}

pub fn is_cache(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    LEFT_OUT.contains(&&*name) || name.ends_with(".tsbuildinfo")
}

struct Furnishing<'a> {
    mirror: Mirror<'a>,
    slot: &'a mut Slot,
    budget: u64,
}

impl Furnishing<'_> {
    /// A committed link may hold the original's full path.
    fn redirect_links(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
            if kind.is_dir() && !path.ends_with(".git") {
                self.redirect_links(&path)?;
            } else if kind.is_symlink()
                && let Some(target) = self.mirror.moved(&paths::real(&path))
            {
                fs::remove_file(&path)?;
                mirror::link(&target, &path)?;
            }
        }
        Ok(())
    }

    fn bring(&mut self, path: &Path) -> io::Result<()> {
        let (from, to) = (self.mirror.original.join(path), self.mirror.copy.join(path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Ok(source) = from.symlink_metadata() else {
            return Ok(());
        };
        // The copied version may have a file or a link where the work tree has this, or a folder above it.
        let is_taken = to
            .ancestors()
            .any(|place| place.symlink_metadata().is_ok_and(|it| !it.is_dir()));
        if is_cache(path) || is_taken {
            return Ok(());
        }
        fs::create_dir_all(to.parent().unwrap_or(self.mirror.copy))?;
        let is_installed = DEPENDENCIES.contains(&&*name) || from.join("pyvenv.cfg").exists();
        if REBUILT.contains(&&*name) {
            self.slot.borrow(path);
        } else if is_installed && from.is_dir() && !to.exists() {
            self.slot.borrow(path);
            self.mirror.folder(path)?;
        } else if source.is_dir() {
            fs::create_dir_all(&to)?;
            for entry in fs::read_dir(&from).into_iter().flatten().flatten() {
                self.bring(&path.join(entry.file_name()))?;
            }
        } else if source.len() <= self.budget && !to.exists() {
            self.budget -= source.len();
            self.bring_file(&from, &source, &to)?;
        }
        Ok(())
    }

    fn bring_file(&self, from: &Path, source: &fs::Metadata, to: &Path) -> io::Result<()> {
        // A link to a file outside the project, such as a shared `.env`, would let a write through.
        let outside = from.metadata().ok().filter(|target| {
            target.is_file()
                && self.mirror.moved(&paths::real(from)).is_none()
                && target.len() <= self.budget
        });
        self.mirror
            .entry(from, outside.as_ref().unwrap_or(source), to)
    }
}
