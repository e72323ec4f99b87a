//! A private copy of one version of the project, from which no write reaches the original.
//!
//! The copy finds the installed dependencies but loads its own code, and is a git repository.

mod crates;
mod furnish;
mod mirror;
mod slot;
mod variables;

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

pub use furnish::is_cache;

use super::Site;
use crate::base::paths;
use crate::git::Repo;
use slot::Slot;

/// Removed when it is dropped. Making one costs a checkout, so reuse it for runs on similar files.
pub struct Scratch {
    pub root: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    _slot: Slot,
}

impl Scratch {
    /// `tree` names a commit or tree of `repo`.
    pub fn of(repo: &Repo, tree: &str) -> Result<Self> {
        let mut slot = Slot::take(&repo.root).context("cannot make room for a scratch copy")?;
        let root = slot.project();
        repo.export(tree, &root)?;
        furnish::bring_ignored_files(repo, &mut slot).context("cannot make a scratch copy")?;
        Ok(Self {
            variables: variables::for_copy(repo, tree, &slot)?,
            root,
            _slot: slot,
        })
    }

    pub fn site(&self) -> Site<'_> {
        Site {
            root: &self.root,
            variables: &self.variables,
        }
    }

    /// Creates or replaces a file, named from the root. It keeps its permissions.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let file = self.inside(path)?;
        let old = file.symlink_metadata().ok().filter(|old| old.is_file());
        self.remove(path)?;
        fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
        fs::write(&file, content)?;
        if let Some(old) = old {
            // Python takes a file of the same size, written in the same second, for the one that it compiled.
            let seconds = old
                .modified()?
                .duration_since(SystemTime::UNIX_EPOCH)?
                .as_secs();
            let next_second = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds + 1);
            // Cargo reads finer times, and would build a file from the future again on each run.
            let is_soon = SystemTime::now() < next_second + Duration::from_millis(20);
            if is_soon && paths::extension(path) != "rs" {
                fs::File::open(&file)?.set_modified(next_second)?;
            }
            fs::set_permissions(&file, old.permissions())?;
        }
        Ok(())
    }

    /// Removes a file, named from the root, if it is there.
    pub fn remove(&self, path: &str) -> Result<()> {
        Ok(mirror::remove(&self.inside(path)?)?)
    }

    /// A link in the change must not lead a write out of the copy.
    fn inside(&self, path: &str) -> Result<PathBuf> {
        let folder = paths::real(&self.root.join(paths::parent(path)));
        let name = paths::file_name(path);
        ensure!(
            folder.starts_with(&self.root) && !matches!(name, "" | "." | ".."),
            "its folder is a link that leaves the project"
        );
        Ok(folder.join(name))
    }
}
