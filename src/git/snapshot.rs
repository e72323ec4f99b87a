//! The work tree as a git tree, made without touching the user's index or object store.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{CANNOT_START, Repo, blobs, line, path_from};

/// Work on a scratch index must leave no trace in the repository and run none of its hooks.
#[rustfmt::skip]
pub(super) const SCRATCH_SETTINGS: [&str; 10] = [
    "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.fsmonitor=false",
    "-c", "core.hooksPath=/dev/null", "-c", "core.looseCompression=1",
];

/// GitHub refuses a larger file, so it is hardly the project's own, and copying it would stall each turn.
const MAX_RECORDED_BYTES: u64 = 100 << 20;

pub struct Snapshot {
    pub tree: String,
    /// Git's words for the files that it could not read.
    pub unreadable: Vec<String>,
}

impl Snapshot {
    pub fn gaps(&self) -> Vec<String> {
        self.unreadable
            .iter()
            .map(|cause| format!("a file was not checked: {cause}"))
            .collect()
    }
}

impl Repo {
    /// Whether the tree, and every tree in it, can still be read.
    pub fn has_tree(&self, tree: &str) -> bool {
        self.run(&["ls-tree", "-r", "-d", "--end-of-options", tree])
            .is_ok()
    }

    /// What the work tree has and no tree of this repository does: ignored files and folders, and submodules.
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        let ignored = self.run(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        let staged = if self.root.join(".gitmodules").exists() {
            self.run(&["ls-files", "-z", "--stage"])?
        } else {
            Vec::new()
        };
        let submodules = staged
            .split(|byte| *byte == 0)
            .filter(|record| record.starts_with(b"160000"));
        let submodules =
            submodules.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
        let paths = ignored
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty())
            .chain(submodules);
        Ok(paths
            .map(|path| path_from(path.strip_suffix(b"/").unwrap_or(path)))
            .collect())
    }

    /// A file marked "assume unchanged" or "skip worktree" can be edited without git looking at it.
    fn clear_hiding_marks(&self, listing: &[u8]) -> Result<()> {
        let marked = listing
            .split(|byte| *byte == 0)
            .filter(|record| matches!(record.first(), Some(b'h' | b's' | b'S')));
        let present = marked
            .filter_map(|record| record.get(2..))
            .filter(|path| self.root.join(path_from(path)).exists());
        let paths: Vec<u8> = present
            .flat_map(|path| path.iter().copied().chain([0]))
            .collect();
        for mark in ["--no-assume-unchanged", "--no-skip-worktree"]
            .into_iter()
            .filter(|_| !paths.is_empty())
        {
            self.run_with_input(
                &[
                    &SCRATCH_SETTINGS[..],
                    &["update-index", mark, "-z", "--stdin"],
                ]
                .concat(),
                &paths,
            )?;
        }
        Ok(())
    }

    /// Enters a stand-in for each huge file that is new or changed, marked so that git leaves it alone.
    fn stand_in_for_huge_files(&self, listing: &[u8]) -> Result<()> {
        let changed = listing
            .split(|byte| *byte == 0)
            .filter(|record| matches!(record.first(), Some(b'?' | b'C')));
        for name in changed.filter_map(|record| record.get(2..)) {
            let path = self.root.join(path_from(name));
            let is_huge = path
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && file.len() > MAX_RECORDED_BYTES);
            // Git reports a file that cannot be read.
            let Some(Ok(content)) = is_huge.then(|| blobs::stand_in(&path)) else {
                continue;
            };
            let id = self.run_with_input(&["hash-object", "-w", "--stdin"], &content)?;
            let update = |args: &[&str], input: &[&[u8]]| {
                self.run_with_input(
                    &[&SCRATCH_SETTINGS[..], &["update-index", "-z"], args].concat(),
                    &input.concat(),
                )
            };
            update(
                &["--index-info"],
                &[b"100644 ", id.trim_ascii_end(), b"\t", name, b"\0"],
            )?;
            update(&["--assume-unchanged", "--stdin"], &[name, b"\0"])?;
        }
        Ok(())
    }

    /// The same repository, writing new objects to `folder` and reading from both stores.
    pub fn with_objects_in(&self, folder: &Path) -> Result<Self> {
        let alternates = folder.join("info/alternates");
        let store = self.common_dir.join("objects");
        if fs::read(&alternates).ok().as_deref() != Some(store.as_os_str().as_encoded_bytes()) {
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
                .and_then(|_| {
                    File::options()
                        .write(true)
                        .open(&copy)?
                        .set_modified(modified)
                })
                .context("cannot copy the index")?;
        }
        let scratch = self.with_index(&copy);
        let with_settings = |args: &[&'static str]| [&SCRATCH_SETTINGS, args].concat();
        let listing = [
            "ls-files",
            "-z",
            "-v",
            "--cached",
            "--modified",
            "--others",
            "--exclude-standard",
        ];
        let listing = scratch.run(&with_settings(&listing))?;
        scratch.clear_hiding_marks(&listing)?;
        scratch.stand_in_for_huge_files(&listing)?;
        // Git would pass over files outside a sparse checkout's folders.
        let add = with_settings(&[
            "-c",
            "core.sparseCheckout=false",
            "add",
            "--all",
            "--ignore-errors",
        ]);
        let added = scratch
            .command(&add)
            .env("LC_ALL", "C")
            .output()
            .context(CANNOT_START)?;
        let complaints = line(&added.stderr);
        // Git goes on after these, and the tree would then read as if nothing had changed.
        let is_lost = |line: &&str| {
            ["failed to insert", "unable to write", "write error"]
                .iter()
                .any(|sign| line.contains(sign))
        };
        if let Some(cause) = complaints.lines().find(is_lost) {
            bail!("cannot record the work tree: {cause}");
        }
        // A nested repository with no commit is an error to git, but holds nothing of this one.
        let is_failure = |line: &&str| {
            (line.starts_with("error: open") || line.starts_with("fatal:"))
                && !line.contains("adding files failed")
        };
        Ok(Snapshot {
            tree: line(&scratch.run(&with_settings(&["write-tree"]))?),
            unreadable: complaints
                .lines()
                .filter(is_failure)
                .map(String::from)
                .collect(),
        })
    }
}
