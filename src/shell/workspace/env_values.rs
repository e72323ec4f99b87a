//! The project's env files, and the secret values in them.

use std::path::{Path, PathBuf};

use super::content::small_text;
use super::{FileSet, Workspace};
use crate::base::paths;
use crate::secrets::KnownValue;
use crate::secrets::files::{self, SecretFileKind};

/// Deep enough for `services/billing/api/.env`.
const MAX_DEPTH: usize = 4;

impl Workspace<'_> {
    /// Those of the whole project. This walks its folders, which takes milliseconds.
    pub fn env_files(&self) -> Vec<PathBuf> {
        // Outside a repository the root may be a home folder full of other projects.
        let is_repository = self.root.join(".git").exists();
        self.env_files_under(&self.root, if is_repository { MAX_DEPTH } else { 1 })
    }

    /// Those in `cwd` and in the folders above it, up to the root.
    pub fn env_files_around(&self, cwd: &Path) -> Vec<PathBuf> {
        let is_below_root = |folder: &&Path| folder.starts_with(&self.root) && *folder != self.root;
        let folders = cwd.ancestors().take_while(is_below_root);
        folders
            .chain([self.root.as_path()])
            .flat_map(|folder| self.env_files_under(folder, 1))
            .collect()
    }

    fn env_files_under(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let candidates = FileSet {
            follows_links: true,
            max_depth: Some(depth),
            ..FileSet::under(vec![folder.to_owned()])
        };
        let mut found = candidates.list().unwrap_or_default();
        // This spares nearly all files the full look at their names.
        found.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.contains("env") || name.ends_with(".vars")
        });
        found.retain(|path| {
            let name = self.name_of(path);
            let is_env_file = match files::classify(&name, self.settings.secrets) {
                Some(SecretFileKind::Environment | SecretFileKind::Listed) => true,
                Some(_) => paths::file_name(&name) == ".envrc",
                None => false,
            };
            is_env_file && !files::is_test_data(&name)
        });
        found
    }

    /// The secrets of these env files and of the environment.
    pub fn known_values(&self, env_files: &[PathBuf]) -> Vec<KnownValue> {
        let in_file = |path: &PathBuf| {
            KnownValue::in_env_file(&self.name_of(path), &small_text(path).unwrap_or_default())
        };
        let in_files = env_files.iter().flat_map(in_file);
        in_files.chain(KnownValue::in_environment()).collect()
    }
}
