//! Whether two versions of a branch make the same change.

use std::collections::HashSet;

use anyhow::Result;

use super::Repo;

impl Repo {
    /// Whether `new` is `old` brought up to date with `base`, by a merge or a rebase, and nothing more.
    /// An error before git 2.38.
    pub fn is_same_change(&self, base: &str, old: &str, new: &str) -> Result<bool> {
        let Some(start) = self.merge_base(base, new)? else {
            return Ok(false);
        };
        // A patch id would overlook indentation, and change with the lines around a hunk.
        if !self.is_plain_merge(new, &start, old)? {
            return Ok(false);
        }
        // What one commit adds and the next removes is in no diff, yet it stays in history.
        Ok(self
            .lines_added_by_commits(base, new)?
            .is_subset(&self.lines_added_by_commits(base, old)?))
    }

    fn lines_added_by_commits(&self, base: &str, head: &str) -> Result<HashSet<Vec<u8>>> {
        let commits = self.run(&["rev-list", &format!("{base}..{head}"), "--"])?;
        let args = [
            "diff-tree",
            "--stdin",
            "--root",
            "--cc",
            "-U0",
            "--text",
            "-M",
        ];
        let patches = self.run_with_input(&args, &commits)?;
        Ok(patches
            .split(|byte| *byte == b'\n')
            .filter(|line| line.starts_with(b"+") && !line.starts_with(b"+++ b/"))
            .map(<[u8]>::to_vec)
            .collect())
    }
}
