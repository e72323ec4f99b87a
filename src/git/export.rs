//! Writes one version of the project into a new repository, which borrows the original's objects.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::snapshot::SCRATCH_SETTINGS;
use super::{Repo, path_from};

impl Repo {
    /// Checks a commit or tree out in `folder`. For a tree, HEAD is the original's, and the tree is staged.
    pub fn export(&self, tree: &str, folder: &Path) -> Result<()> {
        let git_dir = folder.join(".git");
        self.lay_out_repository(tree, &git_dir)?;
        // The original's settings apply, so that its filters and line endings do.
        let mut checkout = self.clone();
        checkout.variables.extend([
            ("GIT_DIR", self.git_dir.clone().into()),
            ("GIT_WORK_TREE", folder.into()),
            ("GIT_INDEX_FILE", git_dir.join("index").into()),
        ]);
        checkout.root = folder.to_owned();
        let read_tree = [
            "-c",
            "core.sparseCheckout=false",
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            tree,
        ];
        checkout.run(&[&SCRATCH_SETTINGS[..], &read_tree].concat())?;
        self.export_nested(tree, folder)
    }

    /// The files of a repository with the same refs, and no remote or hook through which to reach the original.
    fn lay_out_repository(&self, tree: &str, git_dir: &Path) -> Result<()> {
        for folder in ["objects/info", "refs", "info"] {
            fs::create_dir_all(git_dir.join(folder))?;
        }
        let objects = self.run(&[
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ])?;
        // A relative `GIT_OBJECT_DIRECTORY` is given back as it is.
        let objects = self.root.join(path_from(objects.trim_ascii_end()));
        fs::write(
            git_dir.join("objects/info/alternates"),
            [objects, self.common_dir.join("objects")]
                .map(|store| store.into_os_string().into_encoded_bytes())
                .join(&b'\n'),
        )?;
        let config = if self.sha256 {
            "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
        } else {
            "[core]\nrepositoryformatversion = 0\n"
        };
        fs::write(git_dir.join("config"), config)?;
        let refs = self.run(&[
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            "refs/heads",
            "refs/remotes",
            "refs/tags",
        ])?;
        fs::write(git_dir.join("packed-refs"), refs)?;
        // Git complains of a tree where a commit is asked for.
        let head = match self.resolve(tree) {
            Ok(Some(commit)) => Some(commit),
            _ => self.resolve("HEAD")?,
        };
        let head = head.unwrap_or_else(|| "ref: refs/heads/main".to_owned());
        fs::write(git_dir.join("HEAD"), head + "\n")?;
        for optional in ["shallow", "info/exclude"] {
            let _ = fs::copy(self.common_dir.join(optional), git_dir.join(optional));
        }
        Ok(())
    }
}
