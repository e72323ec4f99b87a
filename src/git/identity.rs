//! Names for sets of files, the same whether they are committed or only on disk.

use anyhow::{Context, Result, ensure};

use super::{Repo, line};

impl Repo {
    /// The id of a revision's tree, or without one, of the work tree's tracked and untracked files.
    ///
    /// It is an error if the id would not cover everything, as with a submodule's files.
    pub fn files_id(&self, revision: Option<&str>) -> Result<String> {
        let Some(revision) = revision else {
            let objects = tempfile::tempdir().context("cannot create a temporary folder")?;
            let repo = self.with_objects_in(objects.path())?;
            let snapshot = repo.snapshot()?;
            ensure!(snapshot.unreadable.is_empty(), "a file cannot be read");
            return repo.files_id(Some(&snapshot.tree));
        };
        let tree = format!("{revision}^{{tree}}");
        let tree = line(&self.run(&["rev-parse", "--verify", "--end-of-options", &tree])?);
        let folders = self.run(&["ls-tree", "-r", "-d", "-z", &tree])?;
        let mut records = folders.split(|byte| *byte == 0);
        ensure!(
            !records.any(|record| record.starts_with(b"160000")),
            "it holds another repository"
        );
        Ok(tree)
    }
}
