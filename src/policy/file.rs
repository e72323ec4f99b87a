//! A policy file's text, with the texts of all that it extends.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::{Settings, imported};
use crate::base::{paths, text};

pub const FILE_NAME: &str = ".banister.yml";

/// Reads a path from the repository's root, on the disk or in a commit.
pub type ReadPolicy<'a> = &'a dyn Fn(&str) -> Result<Option<PolicyFile>>;

/// It is stored when a conversation begins, so a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PolicyFile {
    /// How reports name it.
    pub origin: String,
    pub text: String,
    /// Where it was read, if it was read with what it extends.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// One for each entry of `extends`, from the same version of the repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extended: Vec<PolicyFile>,
    /// Why an extended file has no text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl PolicyFile {
    pub fn new(origin: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            origin: origin.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    /// The file that `--config` names, else that of the project around the folder `here`, if it has one.
    pub fn choose(named: Option<&Path>, here: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = named else {
            let Some(here) = here else { return Ok(None) };
            let root = paths::project_root(here);
            return Self::of_project(here, &root, &|path| Self::in_folder(&root, path));
        };
        Self::named(path).map(Some)
    }

    /// A file that a flag names, and that must exist.
    pub fn named(path: &Path) -> Result<Self> {
        let file = Self::on_disk(path)?;
        file.with_context(|| format!("the policy file {} does not exist", path.display()))
    }

    /// `.banister.yml`, else the settings of claude-code-safety-hooks.
    pub fn of_project(here: &Path, root: &Path, read: ReadPolicy) -> Result<Option<Self>> {
        match Self::read_whole(FILE_NAME, read)? {
            None => imported::policy_file(here, root, read),
            file => Ok(file),
        }
    }

    pub(super) fn on_disk(path: &Path) -> Result<Option<Self>> {
        let path = path.to_string_lossy();
        Self::read_whole(&path, &|path| Self::optional(Path::new(path), path))
    }

    /// Without what it extends.
    pub fn in_folder(folder: &Path, path: &str) -> Result<Option<Self>> {
        Self::optional(&folder.join(path), path)
    }

    pub(super) fn optional(path: &Path, origin: &str) -> Result<Option<Self>> {
        match text::read(path) {
            Ok(text) => Ok(Some(Self::new(origin, text))),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {origin}")),
        }
    }

    /// The policy of `file`, taken to extend `floor` before all else.
    pub fn over_floor(file: Option<Self>, floor: Option<Self>) -> Option<Self> {
        match (file, floor) {
            (Some(mut file), Some(floor)) => {
                file.extended.insert(0, floor);
                Some(file)
            }
            (file, floor) => file.or(floor),
        }
    }

    /// This file alone, over the defaults.
    pub fn settings(&self) -> Result<Settings> {
        Ok(Document::read(self)?.settings)
    }

    /// All that it extends, weakest first, and then itself.
    pub fn chain(&self) -> Vec<&Self> {
        let below = self.extended.iter().flat_map(Self::chain);
        below.chain([self]).collect()
    }
}
