//! Names for sets of files, the same whether they are committed or only on disk.

use anyhow::{Context, Result, ensure};

use super::nested::gitlinks;
use super::{Repo, line, path_from};

impl Repo {
    /// The id of a revision's tree, or without one, of the work tree's tracked and untracked files.
    ///
    /// It is an error if the id would not cover everything, as with a checked-out submodule's files.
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
        let folders = self.run(&["ls-tree", "-r", "-d", "-z", "--full-tree", &tree])?;
        let has_files = |name| {
            let entries = self.root.join(path_from(name)).read_dir();
            entries.is_ok_and(|mut entries| entries.next().is_some())
        };
        ensure!(
            !gitlinks(&folders).any(|(_, name)| has_files(name)),
            "it holds another repository"
        );
        Ok(tree)
    }
}
