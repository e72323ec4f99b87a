//! The work tree as a git tree, made without touching the user's index or object store.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use super::{CANNOT_START, Repo, line};

pub struct Snapshot {
    pub tree: String,
    /// Git's words for the files that it could not read.
    pub unreadable: Vec<String>,
}

impl Repo {
    /// The same repository, writing new objects to `folder` and reading from both stores.
    pub fn with_objects_in(&self, folder: &Path) -> Result<Self> {
        let alternates = folder.join("info/alternates");
        if !alternates.exists() {
            let store = self.common_dir.join("objects");
            fs::create_dir_all(folder.join("info"))
                .and_then(|()| fs::write(&alternates, store.as_os_str().as_encoded_bytes()))
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        let mut repo = self.clone();
        repo.variables.push(("GIT_OBJECT_DIRECTORY", folder.into()));
        Ok(repo)
    }

    /// The same repository with another index file.
    fn with_index(&self, index: &Path) -> Self {
        let mut repo = self.clone();
        repo.variables.push(("GIT_INDEX_FILE", index.into()));
        repo
    }

    /// Records tracked and untracked files, leaving out ignored ones. Call it on `with_objects_in`.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let (original, copy) = (self.git_dir.join("index"), folder.path().join("index"));
        // The copy's cached file times spare reading unchanged files. Git trusts them relative to
        // the index's own time, so that must carry over.
        if let Ok(modified) = fs::metadata(&original).and_then(|index| index.modified()) {
            fs::copy(&original, &copy)
                .and_then(|_| File::options().write(true).open(&copy)?.set_modified(modified))
                .context("cannot copy the index")?;
        }
        let scratch = self.with_index(&copy);
        let settings =
            ["splitIndex=false", "safecrlf=false", "fsmonitor=false", "hooksPath=/dev/null", "looseCompression=0"];
        let settings: Vec<String> =
            settings.iter().flat_map(|setting| ["-c".to_owned(), format!("core.{setting}")]).collect();
        let with_settings = |args: &[&'static str]| -> Vec<&str> {
            settings.iter().map(String::as_str).chain(args.iter().copied()).collect()
        };

        let add = with_settings(&["add", "--all", "--ignore-errors"]);
        let added = scratch.command(&add).env("LC_ALL", "C").output().context(CANNOT_START)?;
        let complaints = line(&added.stderr);
        // A nested repository with no commit is an error to git, but holds nothing of this one.
        let is_failure = |line: &&str| {
            (line.starts_with("error: open") || line.starts_with("fatal:")) && !line.contains("adding files failed")
        };
        Ok(Snapshot {
            tree: line(&scratch.run(&with_settings(&["write-tree"]))?),
            unreadable: complaints.lines().filter(is_failure).map(String::from).collect(),
        })
    }
}
