//! What git alone would make of a merge, to tell that from the work of whoever merges.

use anyhow::{Context, Result};

use super::{CANNOT_START, Repo, line};

impl Repo {
    /// A commit that no ref points at. Call it on `with_objects_in`.
    pub fn loose_commit(&self, tree: &str, parents: &[&str]) -> Result<String> {
        let mut args = vec![
            "-c",
            "user.name=Banister",
            "-c",
            "user.email=banister@localhost",
        ];
        args.extend(["commit-tree", "--no-gpg-sign", "-m", "scratch", tree]);
        args.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        Ok(line(&self.run(&args)?))
    }

    /// The tree of merging the commits, with a conflict settled for the first. An error before git 2.38,
    /// and for a conflict in a git whose `merge-tree` cannot settle one.
    pub fn merged_tree(&self, first: &str, others: &[String]) -> Result<String> {
        let (mut commit, mut tree) = (first.to_owned(), first.to_owned());
        for other in others {
            tree = match self.ask(&["merge-tree", "--write-tree", &commit, other])? {
                Some(tree) => tree,
                None => self.merged_for_ours(&commit, other)?,
            };
            commit = self.loose_commit(&tree, &[&commit, other])?;
        }
        Ok(tree)
    }

    /// A deleted file that the other side edits stays a conflict, but git still names a tree.
    fn merged_for_ours(&self, ours: &str, theirs: &str) -> Result<String> {
        let args = ["merge-tree", "--write-tree", "-Xours", ours, theirs];
        let output = self.command(&args).output().context(CANNOT_START)?;
        let printed = line(&output.stdout);
        let tree = printed
            .lines()
            .next()
            .filter(|_| matches!(output.status.code(), Some(0 | 1)));
        Ok(tree
            .context("git cannot settle the merge's conflicts")?
            .to_owned())
    }
}
