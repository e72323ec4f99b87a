//! Quick questions about a work tree, for judging what a command would do there. Each answers
//! `None` if git cannot say.

use std::path::Path;

use super::Repo;

pub struct VisibleFile {
    pub path: String,
    pub is_tracked: bool,
}

pub struct ChangedFile {
    pub is_staged: bool,
    pub is_unstaged: bool,
}

/// The question is asked before the command is allowed, so it must run nothing of the repository's.
fn query(folder: &Path, args: &[&str]) -> Option<String> {
    let args = [&["-c", "core.fsmonitor=false"], args].concat();
    Repo::unlocated(folder)
        .run(&args)
        .ok()
        .map(|output| String::from_utf8_lossy(&output).into_owned())
}

/// The tracked files under a folder, and if wanted the untracked ones that are not ignored.
pub fn visible_files(folder: &Path, with_untracked: bool) -> Option<Vec<VisibleFile>> {
    let mut args = vec!["ls-files", "-z", "-t", "--cached"];
    args.extend(
        ["--others", "--exclude-standard"]
            .iter()
            .filter(|_| with_untracked),
    );
    let listing = query(folder, &args)?;
    let files = listing
        .split('\0')
        .filter_map(|record| record.split_once(' '));
    Some(
        files
            .map(|(tag, path)| VisibleFile {
                path: path.to_owned(),
                is_tracked: tag != "?",
            })
            .collect(),
    )
}

/// The tracked files among `pathspecs` that have uncommitted changes.
pub fn changed_files(folder: &Path, pathspecs: &[&str]) -> Option<Vec<ChangedFile>> {
    let listing = query(
        folder,
        &[
            &[
                "status",
                "--porcelain",
                "-z",
                "--no-renames",
                "--untracked-files=no",
                "--",
            ],
            pathspecs,
        ]
        .concat(),
    )?;
    let records = listing
        .split('\0')
        .filter_map(|record| record.as_bytes().first_chunk::<2>());
    // A deleted file has no content to lose, and a conflict can be made again.
    let holds_work = |status: u8| b"MATC".contains(&status);
    let settled = records.filter(|status| !status.contains(&b'U') && *status != b"AA");
    Some(
        settled
            .map(|[index, tree]| ChangedFile {
                is_staged: holds_work(*index),
                is_unstaged: holds_work(*tree),
            })
            .collect(),
    )
}

/// Whether all of `files` are as HEAD has them, and nothing among `pathspecs` is new or changed.
pub fn are_committed(folder: &Path, files: &[&str], pathspecs: &[&str]) -> Option<bool> {
    let literal: Vec<String> = files
        .iter()
        .map(|file| format!(":(literal){file}"))
        .collect();
    let literal: Vec<&str> = literal.iter().map(String::as_str).collect();
    // `git status` says nothing of a file that is ignored.
    query(
        folder,
        &[&["ls-files", "--error-unmatch", "--"], &literal[..]].concat(),
    )?;
    let status = ["status", "--porcelain", "--untracked-files=all", "--"];
    Some(query(folder, &[&status[..], &literal, pathspecs].concat())?.is_empty())
}

/// Whether `git clean` would find anything among `pathspecs`.
pub fn has_untracked_files(folder: &Path, pathspecs: &[&str], with_ignored: bool) -> Option<bool> {
    let mut args = vec![
        "ls-files",
        "-z",
        "--others",
        "--directory",
        "--no-empty-directory",
    ];
    args.extend((!with_ignored).then_some("--exclude-standard"));
    Some(!query(folder, &[&args[..], &["--"], pathspecs].concat())?.is_empty())
}

/// A file's text in the newest commit.
pub fn committed_text(file: &Path) -> Option<String> {
    let name = format!("HEAD:./{}", file.file_name()?.to_str()?);
    query(file.parent()?, &["cat-file", "blob", &name])
}

pub fn is_ignored_file(file: &Path) -> bool {
    let place = file.parent().zip(file.to_str());
    place.is_some_and(|(folder, name)| query(folder, &["check-ignore", "-q", "--", name]).is_some())
}

pub fn current_branch(folder: &Path) -> Option<String> {
    let name = query(folder, &["symbolic-ref", "--quiet", "HEAD"])?;
    name.trim_end()
        .strip_prefix("refs/heads/")
        .map(String::from)
}

pub fn setting(folder: &Path, key: &str) -> Option<String> {
    query(folder, &["config", "--get", key]).map(|value| value.trim_end().to_owned())
}

/// Every setting in force, one `key=value` to a line.
pub fn settings(folder: &Path) -> Option<String> {
    query(folder, &["config", "--list"])
}

/// How much of a file git could bring back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileStatus {
    Committed,
    Changed,
    Untracked,
    Ignored,
}

impl FileStatus {
    /// For a file that exists.
    pub fn of(file: &Path) -> Option<Self> {
        #[rustfmt::skip]
        let args = [
            "--literal-pathspecs", "--no-optional-locks", "status", "--porcelain", "--ignored",
            "--untracked-files=all", "--", file.file_name()?.to_str()?,
        ];
        Some(match query(file.parent()?, &args)?.get(..2) {
            None => Self::Committed,
            Some("??") => Self::Untracked,
            Some("!!") => Self::Ignored,
            Some(_) => Self::Changed,
        })
    }

    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Committed | Self::Changed)
    }
}

pub fn names_commit(folder: &Path, revision: &str) -> bool {
    matches!(Repo::unlocated(folder).resolve(revision), Ok(Some(_)))
}

/// Whether a branch has commits that no other branch, remote or tag has, nor any of `kept`.
pub fn has_own_commits(folder: &Path, branch: &str, kept: &[&str]) -> Option<bool> {
    let (tip, exclusion) = (
        format!("refs/heads/{branch}"),
        format!("--exclude={branch}"),
    );
    let others = [
        "--not",
        &exclusion,
        "--branches",
        "--remotes",
        "--tags",
        "--end-of-options",
    ];
    let listing = query(
        folder,
        &[&["rev-list", "-1", &tip], &others[..], kept, &["--"]].concat(),
    )?;
    Some(!listing.is_empty())
}

pub fn is_merging(folder: &Path) -> bool {
    let root = crate::base::paths::work_tree_root(folder).map(|root| root.join(".git"));
    // In a linked worktree `.git` is a file, and only git knows where it leads.
    root.is_some_and(|git| {
        if git.is_dir() {
            git.join("MERGE_HEAD").exists()
        } else {
            names_commit(folder, "MERGE_HEAD")
        }
    })
}
