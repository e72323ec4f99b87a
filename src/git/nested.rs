//! Repositories inside the work tree: submodules, clones, and new folders with a `.git` of their own.
//!
//! Git records only the commit of each, so their files would otherwise change unseen.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Entry, Repo, Revision, Snapshot, line, path_from};

pub(super) const GITLINK_MODE: &str = "160000";

/// A submodule or clone with uncommitted work. In a snapshot, `tree` stands in the place of its commit.
pub struct EditedRepo {
    path: String,
    repo: Repo,
    head: Option<String>,
    tree: String,
}

impl Repo {
    /// The repository that is checked out at `path`, if one is. It writes new objects where this one does.
    pub(super) fn nested(&self, path: &Path) -> Result<Option<Self>> {
        let root = self.root.join(path);
        if self.is_bare || root.is_symlink() || !root.join(".git").exists() {
            return Ok(None);
        }
        let mut nested = Self::locate(Self {
            is_nested: true,
            settings: self.settings.clone(),
            ..Self::unlocated(&root)
        })?;
        // Git passes over a `.git` that is no repository, and finds the outer one.
        if nested.git_dir == self.git_dir {
            return Ok(None);
        }
        let shared = self
            .variables
            .iter()
            .rfind(|(name, _)| *name == "GIT_OBJECT_DIRECTORY");
        if let Some(shared) = shared {
            let own = std::env::join_paths([nested.common_dir.join("objects")])?;
            nested.variables = vec![shared.clone(), ("GIT_ALTERNATE_OBJECT_DIRECTORIES", own)];
        }
        Ok(Some(nested))
    }

    /// Whether `git init` made it here, as project generators do. Then its files are the outer project's work.
    pub(super) fn is_home_made(&self) -> Result<bool> {
        Ok(self.root.join(".git").is_dir() && self.run(&["remote"])?.is_empty())
    }

    /// Enters the nested repository at `name` in this scratch index: by its commit, or by its files if they differ.
    pub(super) fn record_nested(&self, name: &[u8], snapshot: &mut Snapshot) -> Result<()> {
        let Some(nested) = self.nested(&path_from(name))? else {
            return Ok(());
        };
        // A linked worktree is judged by itself.
        if nested.common_dir == self.common_dir {
            return self.set_index_entry("0", self.empty_tree(), name);
        }
        let status = [
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain",
            "-unormal",
            "--ignore-submodules=none",
        ];
        let (head, status) = (nested.resolve("HEAD")?, nested.run(&status)?);
        if status.is_empty() {
            return head.map_or(Ok(()), |head| {
                self.set_index_entry(GITLINK_MODE, &head, name)
            });
        }
        let inner = nested.snapshot()?;
        self.set_index_entry(GITLINK_MODE, &inner.tree, name)?;
        snapshot.unreadable.extend(inner.unreadable);
        snapshot.edited_repos.push(EditedRepo {
            path: String::from_utf8_lossy(name).into_owned(),
            repo: nested,
            head,
            tree: inner.tree,
        });
        Ok(())
    }

    /// The same repository, able to read the files of the snapshot's nested repositories too.
    pub fn with_objects_of(&self, snapshot: &Snapshot) -> Result<Self> {
        let mut repo = self.clone();
        if !snapshot.edited_repos.is_empty() {
            let stores = snapshot
                .edited_repos
                .iter()
                .map(|edited| edited.repo.common_dir.join("objects"));
            repo.variables.push((
                "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                std::env::join_paths(stores)?,
            ));
        }
        Ok(repo)
    }

    /// The uncommitted changes inside nested repositories, less those that the tree `since` already had.
    pub fn nested_edits(&self, snapshot: &Snapshot, since: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for EditedRepo {
            path,
            repo,
            head,
            tree,
        } in &snapshot.edited_repos
        {
            let recorded = self.ask(&[
                "rev-parse",
                "--verify",
                "--quiet",
                &format!("{since}:{path}"),
            ])?;
            let is_tree = |id: &String| {
                repo.run(&["cat-file", "-t", id])
                    .is_ok_and(|kind| line(&kind) == "tree")
            };
            let before = recorded.filter(is_tree).or(head.clone());
            let before = before.as_deref().unwrap_or(repo.empty_tree());
            for entry in repo.changes(before, &Revision::Tree(tree.clone()), true)? {
                entries.push(Entry {
                    path: format!("{path}/{}", entry.path),
                    renamed_from: entry
                        .renamed_from
                        .as_ref()
                        .map(|old| format!("{path}/{old}")),
                    ..entry
                });
            }
        }
        Ok(entries)
    }

    /// The paths that a change to the nested repository at `path` may touch: its folder, and each file in it.
    pub(super) fn paths_in_nested(&self, path: &str) -> Result<Vec<String>> {
        let listing = match self.nested(Path::new(path))? {
            Some(nested) => nested.run(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])?,
            None => Vec::new(),
        };
        // The last, empty name gives `path/`, which `path/**` matches even if nothing is checked out.
        let listing = String::from_utf8_lossy(&listing);
        let files = listing.split('\0').map(|file| format!("{path}/{file}"));
        Ok(files.chain([path.to_owned()]).collect())
    }

    /// Fills the folders of the nested repositories that are checked out here, each as `tree` has it.
    pub(super) fn export_nested(&self, tree: &str, folder: &Path) -> Result<()> {
        let listing = self.run(&["ls-tree", "-r", "-d", "-z", "--full-tree", tree])?;
        for (fields, name) in gitlinks(&listing) {
            let (path, id) = (
                path_from(name),
                fields.rsplit(' ').next().unwrap_or_default(),
            );
            if let Some(nested) = self.nested(&path)? {
                nested.export(id, &folder.join(&path)).with_context(|| {
                    format!(
                        "cannot check out the submodule {}; run `git submodule update`",
                        path.display()
                    )
                })?;
            }
        }
        Ok(())
    }
}

/// The records of `ls-tree -z` or `ls-files -z --stage` that are submodules: their fields, and their name.
pub(super) fn gitlinks(listing: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    listing.split(|byte| *byte == 0).filter_map(|record| {
        let tab = memchr::memchr(b'\t', record)
            .filter(|_| record.starts_with(GITLINK_MODE.as_bytes()))?;
        Some((str::from_utf8(&record[..tab]).ok()?, &record[tab + 1..]))
    })
}
