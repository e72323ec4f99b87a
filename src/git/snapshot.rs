//! The work tree as a git tree, made without touching the user's index or object store.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::nested::{EditedRepo, GITLINK_MODE, gitlinks};
use super::{CANNOT_START, Repo, blobs, line, path_from};

/// Work on a scratch index must leave no trace in the repository and run none of its hooks.
#[rustfmt::skip]
pub(super) const SCRATCH_SETTINGS: [&str; 10] = [
    "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.fsmonitor=false",
    "-c", "core.hooksPath=/dev/null", "-c", "core.looseCompression=1",
];

/// GitHub refuses a larger file, so it is hardly the project's own, and copying it would stall each turn.
pub const MAX_RECORDED_BYTES: u64 = 100 << 20;

pub struct Snapshot {
    pub tree: String,
    /// Git's words for the files and folders that it could not read.
    pub unreadable: Vec<String>,
    pub(super) edited_repos: Vec<EditedRepo>,
}

/// A file, or a nested repository, as `ls-files -v --stage` lists it.
struct Listed<'a> {
    /// `?` if it is untracked, `C` if it is changed, and `h`, `s` or `S` if git is told not to look at it.
    tag: u8,
    name: &'a [u8],
    is_repository: bool,
}

fn parse_listing(listing: &[u8]) -> impl Iterator<Item = Listed<'_>> {
    listing.split(|byte| *byte == 0).filter_map(|record| {
        let (tag, rest) = (*record.first()?, record.get(2..)?);
        let (name, is_repository) = if tag == b'?' {
            (
                rest.strip_suffix(b"/").unwrap_or(rest),
                rest.ends_with(b"/"),
            )
        } else {
            (
                &rest[memchr::memchr(b'\t', rest)? + 1..],
                rest.starts_with(GITLINK_MODE.as_bytes()),
            )
        };
        Some(Listed {
            tag,
            name,
            is_repository,
        })
    })
}

impl Snapshot {
    pub fn gaps(&self) -> Vec<String> {
        self.unreadable
            .iter()
            .map(|cause| format!("a file or folder was not checked: {cause}"))
            .collect()
    }
}

impl Repo {
    /// Whether the tree, and every tree in it, can still be read.
    pub fn has_tree(&self, tree: &str) -> bool {
        self.run(&["ls-tree", "-r", "-d", "--end-of-options", tree])
            .is_ok()
    }

    /// Whether the work tree holds the commit's files and, but for ignored ones, no others.
    pub fn holds_exactly(&self, commit: &str) -> Result<bool> {
        if self.is_bare {
            return Ok(false);
        }
        let objects = tempfile::tempdir().context("cannot create a temporary folder")?;
        let now = self.with_objects_in(objects.path())?.snapshot()?;
        let tree = line(&self.run(&["rev-parse", &format!("{commit}^{{tree}}")])?);
        Ok(now.tree == tree && now.unreadable.is_empty())
    }

    /// The files and folders that git ignores, here and in the submodules.
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        if self.is_bare {
            return Ok(Vec::new());
        }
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
        let mut paths: Vec<PathBuf> = ignored
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty())
            .map(|path| path_from(path.strip_suffix(b"/").unwrap_or(path)))
            .collect();
        for folder in gitlinks(&staged).map(|(_, name)| path_from(name)) {
            if let Some(nested) = self.nested(&folder)? {
                paths.extend(nested.ignored_paths()?.iter().map(|path| folder.join(path)));
            }
        }
        Ok(paths)
    }

    /// Lists this scratch index and the untracked files, with those of home-made nested repositories.
    fn list_work_tree(&self) -> Result<Vec<u8>> {
        let list = [
            "ls-files",
            "-z",
            "-v",
            "--stage",
            "--cached",
            "--modified",
            "--others",
            "--exclude-standard",
        ];
        let mut opened = HashSet::new();
        loop {
            let listing = self.run(&[&SCRATCH_SETTINGS[..], &list].concat())?;
            let known = opened.len();
            for folder in parse_listing(&listing).filter(|it| it.is_repository && it.tag == b'?') {
                if let Ok(Some(nested)) = self.nested(&path_from(folder.name))
                    && nested.is_home_made()?
                    && opened.insert(folder.name.to_owned())
                {
                    // Git enters a folder in which the index has a file. `add` drops this one again.
                    let absent = [folder.name, b"/.banister-absent"].concat();
                    self.set_index_entry("100644", self.empty_tree(), &absent)?;
                }
            }
            if opened.len() == known {
                return Ok(listing);
            }
        }
    }

    /// The mode `0` removes the entry.
    pub(super) fn set_index_entry(&self, mode: &str, id: &str, name: &[u8]) -> Result<()> {
        let args = [
            &SCRATCH_SETTINGS[..],
            &["update-index", "-z", "--index-info"],
        ]
        .concat();
        let record = [format!("{mode} {id}\t").as_bytes(), name, b"\0"].concat();
        self.run_with_input(&args, &record).map(drop)
    }

    /// A file marked "assume unchanged" or "skip worktree" can be edited without git looking at it.
    fn clear_hiding_marks(&self, listing: &[u8]) -> Result<()> {
        let present = parse_listing(listing)
            .filter(|file| matches!(file.tag, b'h' | b's' | b'S'))
            .map(|file| file.name)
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
        let changed = parse_listing(listing).filter(|file| matches!(file.tag, b'?' | b'C'));
        for Listed { name, .. } in changed {
            let path = self.root.join(path_from(name));
            let is_huge = path
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && file.len() > MAX_RECORDED_BYTES);
            // Git reports a file that cannot be read.
            let Some(Ok(content)) = is_huge.then(|| blobs::stand_in(&path)) else {
                continue;
            };
            let id = self.run_with_input(&["hash-object", "-w", "--stdin"], &content)?;
            self.set_index_entry("100644", &line(&id), name)?;
            let mark = ["update-index", "-z", "--assume-unchanged", "--stdin"];
            self.run_with_input(
                &[&SCRATCH_SETTINGS[..], &mark].concat(),
                &[name, b"\0"].concat(),
            )?;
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
        let listing = scratch.list_work_tree()?;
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
        let mut snapshot = Snapshot {
            tree: String::new(),
            unreadable: complaints
                .lines()
                .filter(|line| says_unreadable(line))
                .map(String::from)
                .collect(),
            edited_repos: Vec::new(),
        };
        let repositories = parse_listing(&listing).filter(|it| it.is_repository);
        for name in repositories.map(|it| it.name).collect::<BTreeSet<_>>() {
            if let Err(error) = scratch.record_nested(name, &mut snapshot) {
                snapshot
                    .unreadable
                    .push(format!("{}: {error:#}", line(name)));
            }
        }
        snapshot.tree = line(&scratch.run(&with_settings(&["write-tree"]))?);
        Ok(snapshot)
    }
}

/// Whether a line from `git add` names something that it could not read. It only warns of a folder.
fn says_unreadable(line: &str) -> bool {
    let starts = ["error: open", "fatal:", "warning: could not open directory"];
    starts.iter().any(|start| line.starts_with(start)) && !line.contains("adding files failed")
        // A tracked file in a folder that cannot be entered.
        || line.ends_with(": Permission denied") && !line.starts_with("warning:")
}
