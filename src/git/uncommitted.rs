//! The files of a work tree that no commit holds, listed at the cost of one `git status`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{ObjectFormat, Repo, line, path_from};
use crate::base::threads;

/// Paths are from the top of the work tree. Those in nested repositories are included.
#[derive(Default)]
pub struct Uncommitted {
    pub head: Option<String>,
    /// Tracked files that differ from HEAD, or that git is told not to look at.
    pub edited: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    /// Files and whole folders.
    pub ignored: Vec<PathBuf>,
}

impl Uncommitted {
    pub fn in_work_tree(root: &Path) -> Result<Self> {
        let repo = Repo {
            is_nested: true,
            ..Repo::unlocated(root)
        };
        // In a home folder that is a repository, all that its owner has would count as untracked.
        let is_home = std::env::home_dir().is_some_and(|home| home == root);
        let others: &[&str] = if is_home {
            &["-uno"]
        } else {
            &["-uall", "--ignored=matching"]
        };
        #[rustfmt::skip]
        let status = [
            "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
            "--ignore-submodules=none",
        ];
        // Were `.git` no repository, git would answer for the one around it.
        let start = ["-c", "core.fsmonitor=false", "--git-dir=.git"];
        let (marks, status) = threads::join(
            || repo.run(&[&start[..], &["ls-files", "-z", "-v"]].concat()),
            || repo.run(&[&start[..], &status, others].concat()),
        );
        let mut listing = Self::default();
        for record in status?.split(|byte| *byte == 0) {
            listing.add(root, record);
        }
        for record in marks?.split(|byte| *byte == 0) {
            if let [b'h' | b's' | b'S', b' ', name @ ..] = record {
                listing.edited.push(path_from(name));
            }
        }
        Ok(listing)
    }

    pub fn object_format(&self) -> ObjectFormat {
        ObjectFormat::of(self.head.as_deref().unwrap_or_default())
    }

    fn add(&mut self, root: &Path, record: &[u8]) {
        let name_after = |fields: usize| {
            let name = record.splitn(fields + 1, |byte| *byte == b' ').last();
            let name = name.unwrap_or_default();
            path_from(name.strip_suffix(b"/").unwrap_or(name))
        };
        match record {
            [b'#', ..] => {
                let head = record.strip_prefix(b"# branch.oid ");
                if let Some(head) = head.filter(|head| *head != b"(initial)") {
                    self.head = Some(line(head));
                }
            }
            [b'1', _, _, _, _, b'S', ..] => self.add_nested(root, &name_after(8)),
            [b'1', _, _, b'D', ..] => {}
            [b'1', ..] => self.edited.push(name_after(8)),
            [b'u', ..] => self.edited.push(name_after(10)),
            [b'?', .., b'/'] => self.add_nested(root, &name_after(1)),
            [b'?', ..] => self.untracked.push(name_after(1)),
            [b'!', ..] => self.ignored.push(name_after(1)),
            _ => {}
        }
    }

    /// A submodule that is not checked out, or is broken, has nothing to list.
    fn add_nested(&mut self, root: &Path, folder: &Path) {
        let Ok(mut inner) = Self::in_work_tree(&root.join(folder)) else {
            return;
        };
        // Its commits exist nowhere else, and go with the folder.
        let nested = Repo::unlocated(root.join(folder));
        if nested.is_home_made().unwrap_or(false) {
            let tracked = nested.run(&["ls-files", "-z"]).unwrap_or_default();
            let names = tracked.split(|byte| *byte == 0);
            inner.untracked.extend(names.map(path_from));
        }
        for (list, names) in [
            (&mut self.edited, inner.edited),
            (&mut self.untracked, inner.untracked),
            (&mut self.ignored, inner.ignored),
        ] {
            list.extend(names.iter().map(|name| folder.join(name)));
        }
    }
}

impl Repo {
    /// The objects that HEAD, a branch or a tag has gained since `old_tips`. A stash does not count.
    pub fn objects_since(&self, old_tips: &[String]) -> Result<Vec<String>> {
        let excluded: String = old_tips.iter().map(|id| format!("^{id}\n")).collect();
        #[rustfmt::skip]
        let args = [
            "rev-list", "--objects", "--no-object-names", "--ignore-missing", "--stdin", "--branches",
            "--tags", "HEAD", "--",
        ];
        let listing = line(&self.run_with_input(&args, excluded.as_bytes())?);
        Ok(listing.lines().map(String::from).collect())
    }
}
