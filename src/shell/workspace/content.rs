//! Secrets that a file's content gives away, whatever its name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Access, FileSet, Mode, Visibility, Workspace, is_disposable};
use crate::base::{paths, text};
use crate::git::FileStatus;
use crate::secrets::files::{self, SecretFileKind};

/// Larger files are not keys or settings.
const MAX_INSPECTED_BYTES: u64 = 1 << 20;
/// Larger sources are not a program's local settings.
const MAX_INSPECTED_SOURCE_BYTES: u64 = 16 << 10;
/// A line of a key file that is shorter than this gives nothing away.
const MIN_KEY_LINE: usize = 16;
#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "json", "jsonc", "yml", "yaml", "toml", "ini", "cnf", "conf", "cfg", "config", "properties",
    "tfvars", "hcl", "xml", "plist",
];
/// A source file with one of these in its name holds settings, as `local_settings.py` does.
const SETTINGS_WORDS: &[&str] = &["config", "settings", "local", "secrets", "credentials"];

pub struct SecretLine {
    pub file: String,
    pub line: String,
}

pub(super) fn small_text(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    (file.is_file() && file.len() <= MAX_INSPECTED_BYTES).then(|| text::read(path).ok())?
}

/// Also counts a weak value under a telling key, such as `DB_PASSWORD=hunter2`.
pub(super) fn holds_credential(name: &str, text: &str) -> bool {
    files::holds_secret(SecretFileKind::ToolSettings, name, Some(text))
}

fn is_settings(name: &str) -> bool {
    SETTINGS_EXTENSIONS.contains(&paths::extension(name))
        || text::has_part(paths::file_name(name), SETTINGS_WORDS)
}

impl Workspace<'_> {
    /// Whether the read would show a credential. A project's tests and dependencies hold made-up ones.
    pub fn shows_credential(&self, access: &Access) -> bool {
        access.path().is_some_and(|path| {
            let name = self.name_of(path);
            // A weak password counts only in local settings: committed ones are full of `postgres`.
            self.has_credential(path)
                || is_settings(&name)
                    && small_text(path).is_some_and(|text| holds_credential(&name, &text))
                    && FileStatus::of(path) == Some(FileStatus::Ignored)
        })
    }

    /// Whether the access reads local settings that git ignores and that hold a credential.
    pub fn reads_ignored_credential(&self, access: &Access) -> bool {
        access.mode == Mode::Read
            && access.path().is_some_and(|path| {
                is_settings(&self.name_of(path))
                    && self.has_credential(path)
                    && FileStatus::of(path) == Some(FileStatus::Ignored)
            })
    }

    fn has_credential(&self, path: &Path) -> bool {
        let name = self.name_of(path);
        let secrets = self.settings.secrets;
        let is_large_source = files::is_source(&name)
            && path
                .metadata()
                .is_ok_and(|file| file.len() > MAX_INSPECTED_SOURCE_BYTES);
        let is_exempt = is_large_source
            || name.contains("node_modules/")
            || path.starts_with(&self.root) && files::is_test_data(&name)
            || secrets.not_files.matches(&name);
        !is_exempt
            && small_text(path).is_some_and(|text| !secrets.scanner().scan(&text, &name).is_empty())
    }

    /// The first file of settings among `files` that git ignores and that holds a credential.
    pub(super) fn first_ignored_credential(
        &self,
        set: &FileSet,
        files: &[PathBuf],
    ) -> Option<String> {
        let is_candidate = |file: &&PathBuf| {
            let name = self.name_of(file);
            is_settings(&name) && !paths::parent(&name).split('/').any(is_disposable)
        };
        let mut candidates: Vec<&PathBuf> = files
            .iter()
            .filter(|_| set.visibility == Visibility::All)
            .filter(is_candidate)
            .collect();
        // Reading a few files costs less than asking git which are ignored.
        if candidates.len() > 8 {
            let listing = self.visible_files(&self.root).unwrap_or_default();
            let visible: HashSet<&str> = listing.iter().map(|file| file.path.as_str()).collect();
            candidates.retain(|file| !visible.contains(self.name_of(file).as_str()));
        }
        let found = candidates
            .into_iter()
            .find(|file| self.has_credential(file))?;
        Some(self.name_of(found))
    }

    /// The lines that must not be printed, from the secret files of a set.
    pub fn secret_lines(&self, set: &FileSet) -> Vec<SecretLine> {
        let mut lines = Vec::new();
        for path in set.list().unwrap_or_default() {
            let Some(kind) = self.secret_kind(&path, Mode::Read) else {
                continue;
            };
            let file = self.name_of(&path);
            let is_secret = |line: &&str| match kind {
                SecretFileKind::Environment | SecretFileKind::ToolSettings => {
                    holds_credential(&file, line)
                }
                _ => line.len() >= MIN_KEY_LINE && !line.starts_with("-----"),
            };
            let text = small_text(&path).unwrap_or_default();
            lines.extend(text.lines().filter(is_secret).map(|line| SecretLine {
                file: file.clone(),
                line: line.to_owned(),
            }));
        }
        lines
    }

    /// Whether this is an environment file in which each value stays on the line of its name.
    pub fn is_list_of_variables(&self, path: &Path) -> bool {
        let opens_quote = |line: &str| !line.starts_with('#') && line.matches('"').count() % 2 == 1;
        self.secret_kind(path, Mode::Read) == Some(SecretFileKind::Environment)
            && small_text(path)
                .is_none_or(|text| !text.contains("-----\n") && !text.lines().any(opens_quote))
    }
}
