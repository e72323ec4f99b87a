//! Files that neither git nor a build can bring back: uncommitted work, and the data that git ignores.

use std::io::Read;
use std::path::Path;

use super::{Access, FileSet, Mode, Workspace, Zone, is_disposable};
use crate::base::{paths, text};
use crate::git::FileStatus;
use crate::secrets::files;

#[rustfmt::skip]
const DATA_EXTENSIONS: &[&str] = &[
    "sqlite", "sqlite3", "db", "duckdb", "mdb", "rdb", "aof", "dump", "tfstate",
];
/// The files by which PostgreSQL, MySQL and MongoDB mark their folders.
#[rustfmt::skip]
const DATABASE_MARKERS: &[&str] = &["PG_VERSION", "ibdata1", "WiredTiger"];
/// Folders for what people or a running program put there.
#[rustfmt::skip]
const DATA_FOLDERS: &[&str] = &[
    "data", "dataset", "datasets", "uploads", "media", "backup", "backups", "dumps", "volumes",
    "checkpoints", "recordings",
];
/// With one of these in its path, data is made again by whatever uses it.
#[rustfmt::skip]
const THROWAWAY_WORDS: &[&str] = &[
    "test", "tests", "testing", "e2e", "cache", "fixtures", "generated",
];
/// Where agents keep their own notes and plans, in the home folder.
#[rustfmt::skip]
const TOOL_FOLDERS: &[&str] = &[".claude", ".codex", ".gemini", ".cursor", ".copilot", ".factory", ".opencode", ".pi"];
/// A new text that is this many times shorter than the old one is no longer a version of it.
const SHRINK_FACTOR: u64 = 4;

impl Workspace<'_> {
    /// What is lost if the access replaces its file whole, as a clause.
    pub fn loss_by_overwrite(&self, access: &Access) -> Option<String> {
        let path = access.path()?;
        let size = path.metadata().ok().filter(|file| file.is_file())?.len();
        let name = self.name_of(path);
        let zone = self.zone(path);
        if size == 0 || zone == Zone::Temp || self.is_made_again(path) {
            return None;
        }
        let content = access.content.as_ref();
        // To write a file out anew is how agents edit it. One line from `echo` is not that.
        let is_new_version = content.is_some_and(|text| {
            text.len() as u64 * SHRINK_FACTOR >= size && text.trim_end().contains('\n')
        });
        if zone == Zone::Project && is_new_version {
            return None;
        }
        let is_authored = files::is_source(&name) || paths::extension(&name) == "md";
        let what = match FileStatus::of(path) {
            None if zone == Zone::Outside => "which is outside the project",
            _ if is_new_version => return None,
            Some(FileStatus::Changed) => "which has uncommitted changes",
            // Output that is saved to the same name again is routine.
            Some(FileStatus::Untracked)
                if is_authored
                    || access.mode == Mode::CopyTo
                    || content.is_some_and(|text| text.is_empty()) =>
            {
                "which was never committed"
            }
            Some(FileStatus::Untracked | FileStatus::Ignored) if is_database(path) => "a database",
            _ => return None,
        };
        Some(format!("this overwrites `{}`, {what}", access.shown))
    }

    /// As `loss_by_overwrite` for a file tool, whose every text is meant as a version of the file.
    pub fn loss_by_replacement(&self, access: &Access) -> Option<String> {
        let path = access.path()?;
        let shrinks =
            access.content.as_ref()?.len() as u64 * SHRINK_FACTOR < path.metadata().ok()?.len();
        (shrinks || self.zone(path) == Zone::Outside && paths::work_tree_root(path).is_none())
            .then(|| self.loss_by_overwrite(access))?
    }

    fn is_made_again(&self, path: &Path) -> bool {
        let below_home = self
            .home
            .as_deref()
            .and_then(|home| path.strip_prefix(home).ok());
        let relative = path
            .strip_prefix(&self.root)
            .ok()
            .or(below_home)
            .unwrap_or(path);
        let is_outside = !path.starts_with(&self.root);
        relative
            .iter()
            .filter_map(|part| part.to_str())
            .any(|part| is_disposable(part) || is_outside && TOOL_FOLDERS.contains(&part))
    }

    /// What the file or folder holds that no checkout and no build brings back, such as "a database".
    pub(super) fn ignored_data(&self, path: &Path) -> Option<&'static str> {
        if path.is_symlink() || self.is_throwaway(path) {
            return None;
        } else if path.is_file() {
            let what = self.data_in(path)?;
            let status = FileStatus::of(path);
            let is_only_copy = status == Some(FileStatus::Ignored)
                || status != Some(FileStatus::Committed) && is_database(path);
            return is_only_copy.then_some(what);
        }
        let mut children = path.read_dir().ok()?.flatten().map(|entry| entry.path());
        if path.join(".git").is_dir() || children.any(|child| child.join(".git").is_dir()) {
            return Some("a repository of its own");
        }
        let files = FileSet::under(vec![path.to_owned()]).list();
        let Some(files) = files else {
            return self.data_in(&path.join("any"));
        };
        files
            .iter()
            .filter(|file| !self.is_throwaway(file))
            .find_map(|file| self.data_in(file))
    }

    fn is_throwaway(&self, path: &Path) -> bool {
        self.is_made_again(path) || text::has_part(&self.name_of(path), THROWAWAY_WORDS)
    }

    fn data_in(&self, file: &Path) -> Option<&'static str> {
        let name = self.name_of(file);
        let file_name = paths::file_name(&name);
        if DATABASE_MARKERS.contains(&file_name) || is_database(file) {
            Some("a database or its state")
        } else if self.secret_kind(file, Mode::Read).is_some() {
            Some("keys or secrets")
        } else {
            let is_in_data_folder = paths::parent(&name)
                .split('/')
                .any(|folder| DATA_FOLDERS.contains(&folder));
            (is_in_data_folder && !file_name.starts_with('.')).then_some("data")
        }
    }
}

fn is_database(file: &Path) -> bool {
    const SQLITE_HEADER: &[u8; 15] = b"SQLite format 3";
    match file.extension().and_then(|extension| extension.to_str()) {
        Some(extension) => DATA_EXTENSIONS.contains(&extension),
        None => {
            let mut header = [0; SQLITE_HEADER.len()];
            file.is_file()
                && std::fs::File::open(file)
                    .and_then(|mut file| file.read_exact(&mut header))
                    .is_ok()
                && header == *SQLITE_HEADER
        }
    }
}
