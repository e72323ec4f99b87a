//! Commits, branches and how they relate.

use std::collections::HashSet;
use std::io::ErrorKind;

use anyhow::{Context, Result};

use super::{ProtectedBranches, Repo, line};

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub parents: usize,
    pub first_parent: Option<String>,
    pub author_name: String,
    pub author_email: String,
    pub message: String,
    /// GitHub made it, as it does for a squash merge or in its editor. Like any name, this can be forged.
    pub is_by_github: bool,
}

impl Repo {
    /// The commits that `git rev-list` selects by these arguments, parents first.
    pub fn commits(&self, selection: &[String]) -> Result<Vec<Commit>> {
        let format = "--format=%x00%H%x00%P%x00%an%x00%ae%x00%B%x00%cn <%ce>%x00";
        let mut args = vec![
            "rev-list",
            "--reverse",
            "--topo-order",
            "--encoding=UTF-8",
            format,
        ];
        args.extend(selection.iter().map(String::as_str));
        args.push("--");
        let output = self.run(&args)?;
        let output = String::from_utf8_lossy(&output);
        let fields: Vec<&str> = output.split('\0').collect();
        let commit = |fields: &[&str]| Commit {
            id: fields[1].to_owned(),
            parents: fields[2].split_whitespace().count(),
            first_parent: fields[2].split_whitespace().next().map(String::from),
            author_name: fields[3].to_owned(),
            author_email: fields[4].to_owned(),
            message: fields[5].to_owned(),
            is_by_github: fields[6] == "GitHub <noreply@github.com>"
                || fields[6].starts_with("GitHub Enterprise <noreply@"),
        };
        Ok(fields.chunks_exact(7).map(commit).collect())
    }

    /// The commits `base..head` of the repository around a folder, which need not be located first.
    pub fn commits_around(folder: &str, base: &str, head: &str) -> Result<Vec<Commit>> {
        let selection = [
            "--end-of-options".to_owned(),
            head.to_owned(),
            format!("^{base}"),
        ];
        Self::unlocated(folder).commits(&selection)
    }

    /// The commits that every ref and HEAD point at.
    pub fn tips(&self) -> Result<Vec<String>> {
        let listing = self.run(&["rev-list", "--no-walk", "--all"])?;
        Ok(String::from_utf8_lossy(&listing)
            .lines()
            .map(String::from)
            .collect())
    }

    /// The commits up to `heads` that were made here since `old_tips`, and the others' commits that
    /// they build on. One that a remote has, and someone else committed, was only fetched.
    pub fn own_commits(
        &self,
        heads: &[String],
        old_tips: &[String],
    ) -> Result<(Vec<Commit>, Vec<String>)> {
        let excluded: String = old_tips.iter().map(|id| format!("^{id}\n")).collect();
        let list = |options: &[&str]| {
            let mut args = vec!["rev-list", "--ignore-missing", "--stdin"];
            args.extend(
                heads
                    .iter()
                    .map(String::as_str)
                    .chain(options.iter().copied()),
            );
            self.run_with_input(&args, excluded.as_bytes())
                .map(|listing| line(&listing))
        };
        let me = self.config("user.email")?.unwrap_or_default();
        // A pull from a URL updates no remote branch.
        let unpublished = list(&["--not", "--remotes", "FETCH_HEAD"])?;
        let unpublished: HashSet<&str> = unpublished.lines().collect();
        let new = list(&["--topo-order", "--format=%H%x00%ce%x00%P"])?;

        // Children come first, so a commit is known to lie under a fetched one before it is met.
        let (mut own, mut under_fetched) = (HashSet::new(), HashSet::new());
        let mut bases: Vec<&str> = heads.iter().map(String::as_str).collect();
        for record in new.lines() {
            let [id, committer, parents] = record.split('\0').collect::<Vec<_>>()[..] else {
                continue;
            };
            if under_fetched.contains(id) || committer != me && !unpublished.contains(id) {
                under_fetched.extend(parents.split_whitespace());
            } else {
                own.insert(id);
                bases.extend(parents.split_whitespace());
            }
        }
        let mut seen = HashSet::new();
        bases.retain(|id| !own.contains(id) && seen.insert(*id));

        let exclusions = bases.iter().map(|id| format!("^{id}"));
        let selection: Vec<String> = exclusions.chain(heads.iter().cloned()).collect();
        let commits = if own.is_empty() {
            Vec::new()
        } else {
            self.commits(&selection)?
        };
        Ok((commits, bases.into_iter().map(String::from).collect()))
    }

    /// Those of the commits that no other one of them leads to.
    pub fn independent(&self, commits: &[&str]) -> Result<HashSet<String>> {
        if commits.len() < 2 {
            return Ok(commits.iter().map(|id| (*id).to_owned()).collect());
        }
        let listing = self.run(&[&["merge-base", "--independent"], commits].concat())?;
        Ok(line(&listing).lines().map(String::from).collect())
    }

    /// Asks a remote for the commits of its branches, that of its default branch first.
    pub fn remote_tips(&self, remote: &str) -> Result<Vec<String>> {
        let listing = line(&self.run(&["ls-remote", "--", remote, "HEAD", "refs/heads/*"])?);
        let ids = listing
            .lines()
            .filter_map(|record| record.split('\t').next());
        Ok(ids.map(String::from).collect())
    }

    /// The commits of `base..head` that first parents lead to, newest first.
    pub fn first_parent_line(&self, base: Option<&str>, head: &str) -> Result<Vec<String>> {
        let range = base.map_or_else(|| head.to_owned(), |base| format!("{base}..{head}"));
        let listing = self.run(&["rev-list", "--first-parent", &range, "--"])?;
        Ok(String::from_utf8_lossy(&listing)
            .lines()
            .map(String::from)
            .collect())
    }

    /// Whether `merge` holds just what merging the two gives. An error before git 2.38.
    pub fn is_plain_merge(&self, merge: &str, ours: &str, theirs: &str) -> Result<bool> {
        let merged = self.ask(&[
            "-c",
            "merge.directoryRenames=false",
            "merge-tree",
            "--write-tree",
            ours,
            theirs,
        ])?;
        Ok(merged.is_some() && merged == self.ask(&["rev-parse", &format!("{merge}^{{tree}}")])?)
    }

    /// Whether a commit with a parent leaves every file as it was.
    pub fn is_empty_commit(&self, id: &str) -> Result<bool> {
        let tree = |commit: &str| {
            self.ask(&[
                "rev-parse",
                "--verify",
                "--quiet",
                &format!("{commit}^{{tree}}"),
            ])
        };
        Ok(tree(id)? == tree(&format!("{id}^"))?)
    }

    pub fn merge_base(&self, a: &str, b: &str) -> Result<Option<String>> {
        self.ask(&["merge-base", a, b])
    }

    pub fn is_ancestor(&self, ancestor: &str, descendant: &str) -> Result<bool> {
        Ok(self
            .ask(&["merge-base", "--is-ancestor", ancestor, descendant])?
            .is_some())
    }

    /// The commits whose parents a shallow clone lacks. Empty for a full clone.
    pub fn shallow_boundary(&self) -> Result<Vec<String>> {
        match std::fs::read_to_string(self.common_dir.join("shallow")) {
            Ok(ids) => Ok(ids.lines().map(String::from).collect()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(error).context("cannot read the list of shallow commits"),
        }
    }

    /// Whether a commit really has parents, which a shallow clone hides from `rev-list`.
    pub fn has_parents(&self, commit: &str) -> Result<bool> {
        let object = self.run(&["cat-file", "commit", commit])?;
        let second_line = object.split(|byte| *byte == b'\n').nth(1);
        Ok(second_line.is_some_and(|line| line.starts_with(b"parent ")))
    }

    /// The other parents of the merge that is being committed.
    pub fn merge_heads(&self) -> Vec<String> {
        // MERGE_HEAD is a plain file in every ref storage format.
        let ids = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        ids.lines().map(String::from).collect()
    }

    /// The full name of the branch that pull requests go to, preferring the remote's copy.
    pub fn default_branch(&self) -> Result<Option<String>> {
        self.find_default_branch(|_| true)
    }

    /// As `default_branch`, to compare a change with. A checkout's only ref may be the change itself,
    /// so it counts only if it is protected.
    pub fn base_branch(&self, protected: ProtectedBranches) -> Result<Option<String>> {
        self.find_default_branch(|name| {
            name.strip_prefix("refs/heads/")
                .is_some_and(|name| protected.contains(name))
        })
    }

    fn find_default_branch(
        &self,
        may_be_only_ref: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];
        let listing = self.run(&[
            "for-each-ref",
            "--format=%(refname) %(symref)",
            "refs/remotes",
            "refs/heads",
        ])?;
        let listing = String::from_utf8_lossy(&listing);
        let refs: Vec<(&str, &str)> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .collect();
        let lookup = |name: String| {
            let (name, target) = refs.iter().find(|(known, _)| *known == name)?;
            Some(if target.is_empty() { *name } else { *target })
        };
        let remotes = refs
            .iter()
            .filter_map(|(name, _)| name.strip_prefix("refs/remotes/")?.split('/').next());
        let remote = ["origin"].into_iter().chain(remotes).find_map(|remote| {
            let mut names = ["HEAD"].into_iter().chain(USUAL);
            names.find_map(|name| lookup(format!("refs/remotes/{remote}/{name}")))
        });
        let local = || {
            USUAL
                .iter()
                .find_map(|name| lookup(format!("refs/heads/{name}")))
        };
        let only = || (refs.len() == 1 && may_be_only_ref(refs[0].0)).then(|| refs[0].0);
        Ok(remote.or_else(local).or_else(only).map(String::from))
    }
}
