//! Makes a folder of the copy equal to the original's, writing only what differs.
//!
//! Files are cloned where the file system can share their blocks, and never linked.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{paths, threads};

const THREADS: usize = 4;
/// A larger file is no launcher or path setting.
const MAX_RELOCATED_BYTES: u64 = 1 << 20;
/// What tools cache under `node_modules` would bring stale results along.
const NODE_CACHES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".tmp"];

pub struct Mirror<'a> {
    pub original: &'a Path,
    pub copy: &'a Path,
}

impl Mirror<'_> {
    /// `path` is a folder, or a link to one, from either root. What cannot be read is left out.
    pub fn folder(&self, path: &Path) -> io::Result<()> {
        let mut level = vec![(self.original.join(path), self.copy.join(path))];
        while !level.is_empty() {
            let shares: Vec<_> = level.chunks(level.len().div_ceil(THREADS)).collect();
            let below = threads::map(&shares, &|share| {
                let folders = share.iter().map(|(from, to)| self.entries(from, to));
                folders
                    .collect::<io::Result<Vec<_>>>()
                    .map(|folders| folders.concat())
            });
            level = below.into_iter().collect::<io::Result<Vec<_>>>()?.concat();
        }
        Ok(())
    }

    /// Mirrors a folder's files and links, and returns the folders in it.
    fn entries(&self, from: &Path, to: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        if !to.symlink_metadata().is_ok_and(|to| to.is_dir()) {
            remove(to)?;
            fs::create_dir_all(to)?;
        }
        let (mut folders, mut names) = (Vec::new(), HashSet::<OsString>::new());
        for entry in fs::read_dir(from).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_cache =
                from.ends_with("node_modules") && NODE_CACHES.iter().any(|cache| name == *cache);
            let Some(source) = entry.metadata().ok().filter(|_| !is_cache) else {
                continue;
            };
            if source.is_dir() {
                folders.push((entry.path(), to.join(&name)));
            } else {
                self.entry(&entry.path(), &source, &to.join(&name))?;
            }
            names.insert(name);
        }
        for entry in fs::read_dir(to)?.flatten() {
            // Python checks these against their sources itself, and compiling them again is slow.
            if !names.contains(&entry.file_name()) && entry.file_name() != "__pycache__" {
                remove(&entry.path())?;
            }
        }
        Ok(folders)
    }

    /// Mirrors one file or link.
    pub fn entry(&self, from: &Path, source: &Metadata, to: &Path) -> io::Result<()> {
        if source.is_symlink() {
            let target = self.link_target(from)?;
            if !to.read_link().is_ok_and(|old| old == target) {
                remove(to)?;
                link(&target, to)?;
            }
            return Ok(());
        }
        let may_name_project = source.len() <= MAX_RELOCATED_BYTES && may_name_project(from);
        let is_current = to.symlink_metadata().is_ok_and(|copied| {
            is_untouched(source, &copied) && (may_name_project || copied.len() == source.len())
        });
        if is_current {
            return Ok(());
        }
        remove(to)?;
        // A socket or a pipe is not copied, and neither is a file that the user cannot read.
        if !source.is_file() || File::open(from).is_err() {
            return Ok(());
        }
        let text = may_name_project.then(|| fs::read_to_string(from).ok());
        match text.flatten() {
            Some(text) => {
                fs::write(to, self.relocate(&text))?;
                fs::set_permissions(to, source.permissions())?;
            }
            None => drop(fs::copy(from, to)?),
        }
        File::open(to)?.set_modified(source.modified()?)
    }

    /// A link into the project leads into the copy, and one that leaves it goes on leading to the same place.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let written = link.read_link()?;
        let folder = link.parent().unwrap_or(self.original);
        let target = paths::tidy(&folder.join(&written));
        if written.is_relative() && target.starts_with(self.original) {
            return Ok(written);
        }
        Ok(self
            .moved(&paths::real(&folder.join(&written)))
            .unwrap_or(target))
    }

    /// The copy's counterpart of a path in the original.
    pub fn moved(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(path.strip_prefix(self.original).ok()?))
    }

    /// The text with the copy's root wherever it names the original's.
    pub fn relocate(&self, text: &str) -> String {
        let (original, copy) = (self.original.to_string_lossy(), self.copy.to_string_lossy());
        let continues_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let (mut relocated, mut done) = (String::new(), 0);
        for (start, _) in text.match_indices(&*original) {
            let end = start + original.len();
            if !text[..start].ends_with(continues_name) && !text[end..].starts_with(continues_name)
            {
                relocated.extend([&text[done..start], &copy]);
                done = end;
            }
        }
        relocated + &text[done..]
    }
}

/// Installers write the project's full path into launchers, and into the records of an editable install.
fn may_name_project(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let folder = file
        .parent()
        .and_then(Path::file_name)
        .and_then(OsStr::to_str);
    matches!(folder, Some("bin" | ".bin" | "Scripts"))
        || matches!(paths::extension(&name), "pth" | "egg-link")
        || name.starts_with("__editable__")
        || name.starts_with("_editable_impl_")
        || matches!(&*name, "pyvenv.cfg" | "direct_url.json")
}

/// A copy gets its source's time, so a write to either shows. Some installers give every file one
/// fixed time, and then only the inode's own time tells.
fn is_untouched(source: &Metadata, copied: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let changed = |file: &Metadata| (file.ctime(), file.ctime_nsec());
        if changed(source) > changed(copied) || source.mode() != copied.mode() {
            return false;
        }
    }
    copied.is_file() && source.modified().ok() == copied.modified().ok()
}

/// Removes whatever is at `path`, without following a link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(entry) if entry.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
    }
}

/// Tools such as Go leave folders that their owner cannot write in.
fn unlock(folder: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .for_each(|entry| unlock(&entry.path()));
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    if at.with_file_name(target).is_file() {
        std::os::windows::fs::symlink_file(target, at)
    } else {
        std::os::windows::fs::symlink_dir(target, at)
    }
}
