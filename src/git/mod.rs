//! The only place that starts git. Plumbing only, so that the user's config cannot change a result.

mod blobs;
mod change_set;
mod changes;
mod export;
mod fetch;
mod history;
mod hunks;
mod identity;
mod loose;
mod merges;
mod message;
mod nested;
mod refs;
mod remote_file;
mod same_change;
mod snapshot;
mod uncommitted;
mod work_tree;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub use blobs::{Blob, BlobReader, MAX_TEXT_BYTES};
pub use change_set::ChangeSet;
pub use changes::{Entry, Revision, TreeFile};
pub use history::Commit;
pub use hunks::Hunks;
pub use loose::{LooseFile, LooseObjects, ObjectFormat};
pub use message::{SCISSORS, concludes_merge, stored_message};
pub use refs::{ProtectedBranches, RefChange, RefUpdate};
pub use remote_file::RemoteCommit;
pub use snapshot::{MAX_RECORDED_BYTES, Snapshot};
pub use uncommitted::Uncommitted;
pub use work_tree::*;

/// Variables by which a hook's git points at its repository. Other commands must not inherit them.
pub const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CONFIG_PARAMETERS",
    "GIT_IMPLICIT_WORK_TREE",
];

/// The `sh` that runs git's hooks. Git for Windows brings one, but does not put it on the PATH.
pub fn posix_shell() -> PathBuf {
    let ask_git = || Repo::unlocated(".").ask(&["var", "GIT_SHELL_PATH"]).ok()?;
    let own = cfg!(windows).then(ask_git).flatten();
    own.unwrap_or("sh".to_owned()).into()
}

#[derive(Clone, Debug)]
pub struct Repo {
    /// The top of the work tree.
    pub root: PathBuf,
    /// This work tree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that linked worktrees share.
    pub common_dir: PathBuf,
    /// There is no work tree, and `root` is the git folder.
    pub is_bare: bool,
    /// It lies in another's work tree, so a hook's variables do not mean it.
    is_nested: bool,
    sha256: bool,
    variables: Vec<(&'static str, OsString)>,
    /// Config for our git processes alone. It may hold a credential, so it travels in their environment.
    settings: Vec<(String, String)>,
    /// The address of the repository that changes go to, if `origin` is another, such as a fork.
    upstream: Option<String>,
    reader: blobs::KeptReader,
}

impl Repo {
    /// Runs git in a folder without first asking where the repository is.
    fn unlocated(folder: impl Into<PathBuf>) -> Self {
        Self {
            root: folder.into(),
            git_dir: PathBuf::new(),
            common_dir: PathBuf::new(),
            is_bare: false,
            is_nested: false,
            sha256: false,
            variables: Vec::new(),
            settings: Vec::new(),
            upstream: None,
            reader: blobs::KeptReader::default(),
        }
    }

    pub fn discover(start: impl Into<PathBuf>) -> Result<Self> {
        Self::locate(Self::unlocated(start))
    }

    /// As `discover` and then `resolve` for each revision, with one git process where they all exist.
    /// The repository's reader starts up meanwhile.
    pub fn discover_with<const N: usize>(
        start: &str,
        revisions: [&str; N],
    ) -> Result<(Self, [Option<String>; N])> {
        let commits = revisions.map(|revision| format!("{revision}^{{commit}}"));
        let is_id = |line: &String| line.bytes().all(|byte| byte.is_ascii_hexdigit());
        let unlocated = Self::unlocated(start);
        if !revisions.iter().any(|revision| revision.starts_with('-'))
            && unlocated.prepare_to_read().is_ok()
            && let Ok((repo, ids)) = Self::locate_with(unlocated, &commits)
            && let Ok(ids) = <[String; N]>::try_from(ids)
            && ids.iter().all(is_id)
        {
            return Ok((repo, ids.map(Some)));
        }
        let repo = Self::discover(start)?;
        let mut ids = [const { None }; N];
        for (id, revision) in ids.iter_mut().zip(revisions) {
            *id = repo.resolve(revision)?;
        }
        Ok((repo, ids))
    }

    /// As `discover`, and also where there is no work tree.
    pub fn discover_even_bare(start: &str) -> Result<Self> {
        Self::discover(start).or_else(|error| {
            let bare = Self {
                is_bare: true,
                ..Self::unlocated(start)
            };
            Self::locate(bare).map_err(|_| error)
        })
    }

    /// As `discover`, even if the work tree at `root` belongs to another user.
    pub fn discover_trusted(root: &std::path::Path) -> Result<Self> {
        let settings = vec![("safe.directory".to_owned(), root.display().to_string())];
        Self::locate(Self {
            settings,
            ..Self::unlocated(root)
        })
    }

    fn locate(repo: Self) -> Result<Self> {
        Ok(Self::locate_with(repo, &[])?.0)
    }

    /// Also returns git's line for each of the revisions.
    fn locate_with(mut repo: Self, revisions: &[String]) -> Result<(Self, Vec<String>)> {
        let mut args = vec![
            "rev-parse",
            "--path-format=absolute",
            if repo.is_bare {
                "--git-dir"
            } else {
                "--show-toplevel"
            },
            "--git-dir",
            "--git-common-dir",
            "--show-object-format",
        ];
        args.extend(revisions.iter().map(String::as_str));
        let answer = repo.run(&args)?;
        let lines: Vec<&[u8]> = answer.split(|byte| *byte == b'\n').collect();
        ensure!(
            lines.len() < 6 + revisions.len(),
            "the repository's path holds a line break; rename that folder"
        );
        let [root, git_dir, common_dir, format, ref ids @ .., _] = lines[..] else {
            bail!("git did not describe the repository; Banister needs git 2.31 or later");
        };
        repo.root = path_from(root);
        repo.git_dir = path_from(git_dir);
        repo.common_dir = path_from(common_dir);
        repo.sha256 = format == b"sha256";
        Ok((repo, ids.iter().map(|id| line(id)).collect()))
    }

    pub fn empty_tree(&self) -> &'static str {
        if self.sha256 {
            "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
        } else {
            "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
        }
    }

    /// The commit that a revision names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ])
    }

    pub fn require(&self, revision: &str) -> Result<String> {
        self.resolve(revision)?.with_context(|| {
            format!(
                "`{revision}` is not a commit in this repository; check the spelling, or fetch it"
            )
        })
    }

    /// Where git looks for hooks, `core.hooksPath` included.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        Ok(path_from(
            self.run(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?
                .trim_ascii_end(),
        ))
    }

    pub fn config(&self, key: &str) -> Result<Option<String>> {
        self.ask(&["config", "--get", key])
    }

    fn command<S: AsRef<OsStr>>(&self, args: &[S]) -> Command {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES.iter().filter(|_| self.is_nested) {
            command.env_remove(name);
        }
        command
            .current_dir(&self.root)
            .args(args)
            // A replacement ref could show a harmless commit in place of the real one.
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .envs(self.variables.iter().map(|(name, value)| (name, value)))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let inherited = std::env::var("GIT_CONFIG_COUNT")
            .ok()
            .and_then(|count| count.parse().ok())
            .unwrap_or(0_usize);
        for (index, (key, value)) in (inherited..).zip(&self.settings) {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
            command.env("GIT_CONFIG_COUNT", (index + 1).to_string());
        }
        command
    }

    fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        succeeded(args, self.command(args).output().context(CANNOT_START)?)
    }

    fn run_with_input(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut child = self
            .command(args)
            .stdin(Stdio::piped())
            .spawn()
            .context(CANNOT_START)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // If git stops reading, its exit status says why.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            succeeded(args, child.wait_with_output()?)
        })
    }

    /// A question that git answers with exit code 1 for "none".
    fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.command(args).output().context(CANNOT_START)?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(line(&succeeded(args, output)?)))
    }
}

const CANNOT_START: &str = "cannot start git; is it installed and on the PATH?";

fn succeeded(args: &[&str], output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        let name = args
            .iter()
            .find(|arg| !arg.starts_with('-') && !arg.contains('='));
        bail!(
            "`git {}` failed: {}",
            name.unwrap_or(&""),
            line(&output.stderr)
        );
    }
    Ok(output.stdout)
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
