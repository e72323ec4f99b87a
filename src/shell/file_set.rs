//! The files that a recursive program reaches, such as `grep -r` or `find`.

use std::path::{Path, PathBuf};

use crate::base::wildcard;
use crate::git;

/// Entries looked at before a set counts as too large to know.
const MAX_ENTRIES: usize = 50_000;
/// Other people's code, whose test keys are nobody's secret.
const SKIPPED_FOLDERS: [&str; 6] = [
    ".git",
    "node_modules",
    ".venv",
    "site-packages",
    "target",
    "__pycache__",
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Visibility {
    #[default]
    All,
    /// What git tracks or does not ignore.
    NotIgnored,
    Tracked,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileSet {
    /// With symlinks resolved.
    pub roots: Vec<PathBuf>,
    /// Globs on a file's name, of which one must match. Empty means any name.
    pub names: Vec<String>,
    /// Globs on the name of a file or of any folder above it.
    pub excluded: Vec<String>,
    /// Globs that leave out files of that name, but not what a folder of that name holds.
    pub excluded_files: Vec<String>,
    /// Globs that leave out what folders of that name hold, but not a file of that name.
    pub excluded_folders: Vec<String>,
    pub visibility: Visibility,
    pub skips_hidden: bool,
    pub follows_links: bool,
    /// 1 means only what is directly in a root.
    pub max_depth: Option<usize>,
    /// Tests that are not modelled, such as age, leave out some of the files.
    pub is_narrowed: bool,
}

impl FileSet {
    pub fn under(roots: Vec<PathBuf>) -> Self {
        Self {
            roots,
            ..Self::default()
        }
    }

    pub fn has_exclusions(&self) -> bool {
        [&self.excluded, &self.excluded_files, &self.excluded_folders]
            .iter()
            .any(|globs| !globs.is_empty())
    }

    pub fn describe(&self) -> String {
        let roots: Vec<_> = self
            .roots
            .iter()
            .map(|root| root.to_string_lossy())
            .collect();
        let what = if self.names.is_empty() {
            "files".to_owned()
        } else {
            self.names.join(", ")
        };
        format!("{what} in {}", roots.join(", "))
    }

    /// The files and links in the set, or `None` if there are too many to look at.
    pub fn list(&self) -> Option<Vec<PathBuf>> {
        let (mut files, mut budget) = (Vec::new(), MAX_ENTRIES);
        for root in &self.roots {
            if !root.is_dir() {
                files.extend(root.exists().then(|| root.clone()));
            } else if let Some(listed) = self.known_to_git(root) {
                files.extend(
                    listed
                        .iter()
                        .filter(|file| self.admits(&file.path))
                        .map(|file| root.join(&file.path)),
                );
            } else {
                self.walk(root, 1, &mut files, &mut budget)?;
            }
        }
        Some(files)
    }

    fn known_to_git(&self, root: &Path) -> Option<Vec<git::VisibleFile>> {
        match self.visibility {
            Visibility::All => None,
            Visibility::Tracked => git::visible_files(root, false),
            // A search that is started inside an ignored folder does look at it.
            Visibility::NotIgnored => {
                git::visible_files(root, true).filter(|listed| !listed.is_empty())
            }
        }
    }

    fn admits(&self, relative: &str) -> bool {
        let mut parts = relative.rsplit('/');
        parts.next().is_some_and(|name| self.selects(name))
            && parts.all(|folder| self.enters(folder))
    }

    fn leaves_out(&self, name: &str, of_its_kind: &[String]) -> bool {
        self.skips_hidden && name.starts_with('.')
            || self
                .excluded
                .iter()
                .chain(of_its_kind)
                .any(|glob| wildcard::matches(glob, name))
    }

    fn enters(&self, folder: &str) -> bool {
        !self.leaves_out(folder, &self.excluded_folders)
    }

    pub(super) fn selects(&self, name: &str) -> bool {
        let is_named = self.names.is_empty()
            || self
                .names
                .iter()
                .any(|glob| wildcard::matches_any_case(glob, name));
        is_named && !self.leaves_out(name, &self.excluded_files)
    }

    fn walk(
        &self,
        folder: &Path,
        depth: usize,
        files: &mut Vec<PathBuf>,
        budget: &mut usize,
    ) -> Option<()> {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            *budget = budget.checked_sub(1)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let kind = entry.file_type().ok()?;
            if kind.is_symlink() && self.follows_links && entry.path().is_dir() {
                // Where a link leads is judged by whoever gets the list.
                files.extend(self.enters(&name).then(|| entry.path()));
            } else if kind.is_dir() {
                let is_within_depth = self.max_depth.is_none_or(|limit| depth < limit);
                if is_within_depth && !SKIPPED_FOLDERS.contains(&&*name) && self.enters(&name) {
                    self.walk(&entry.path(), depth + 1, files, budget)?;
                }
            } else if (self.follows_links || !kind.is_symlink()) && self.selects(&name) {
                files.push(entry.path());
            }
        }
        Some(())
    }
}
