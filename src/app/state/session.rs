//! What is remembered about one conversation in one work tree. All of it can be rebuilt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::snapshots::Store;
use crate::base::store;
use crate::policy::PolicyFile;

pub struct Session {
    key: String,
    /// Shared by the work trees of one conversation.
    folder: PathBuf,
    work_tree: String,
}

/// How things stood when the conversation began. Written once.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    #[serde(with = "crate::app::state::stored_path")]
    pub root: PathBuf,
    /// The git folder that linked worktrees share.
    #[serde(with = "crate::app::state::stored_path")]
    pub repository: PathBuf,
    pub head: Option<String>,
    /// All files, committed or not. `None` if nobody looked in time.
    pub tree: Option<String>,
    /// The snapshot of what was uncommitted, if anything was.
    #[serde(default)]
    pub snapshot: Option<String>,
    /// Commits that already existed, and so are not the agent's.
    pub tips: Vec<String>,
    pub policy: Option<PolicyFile>,
    /// The policy file was there, but could not be read.
    #[serde(default)]
    pub is_policy_unread: bool,
    /// The real record was lost, or could never be written.
    #[serde(default)]
    pub is_guessed: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Times in a row that the agent was sent back.
    pub blocks: u32,
    /// The tree for which it was last sent back.
    pub blocked: Option<String>,
    /// The tree with which a turn ended although it was red.
    pub released: Option<String>,
    /// What the agent has been sent back for once, and will not be again.
    pub told: BTreeSet<String>,
    /// By check and starting tree: the signs of failure there, or `None` if it passed.
    pub at_start: BTreeMap<String, Option<BTreeSet<String>>>,
}

/// The result for one tree, in the words that are passed on.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub version: String,
    pub objections: Vec<Objection>,
    /// Told when they are found.
    pub warnings: Vec<String>,
    /// Told at every Stop, since silence would mean that all was checked.
    pub gaps: Vec<String>,
}

/// A reason to send the agent back.
#[derive(Serialize, Deserialize)]
pub struct Objection {
    /// Names the matter, from one tree to the next.
    pub key: String,
    pub hold: Hold,
    pub rule: String,
    /// One line, for the log.
    pub headline: String,
    pub text: String,
}

/// For how long an objection holds the agent. After that the person is told.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Hold {
    Once,
    UntilExplained,
    UntilFixed,
}

impl Session {
    pub fn new(id: &str, root: &Path) -> Result<Self> {
        let key = store::key(id);
        Ok(Self {
            folder: store::folder("sessions")?.join(&key),
            key,
            work_tree: store::key(root.as_os_str().as_encoded_bytes()),
        })
    }

    fn file(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{}.{kind}.json", self.work_tree))
    }

    pub fn has_begun(&self) -> bool {
        self.file("start").exists()
    }

    /// Whether a start was ever recorded, even if the state has been deleted since.
    pub fn had_begun(&self, root: &Path) -> bool {
        self.has_begun() || self.witness(root).exists()
    }

    /// An empty file that outlives the state. A new repository in the same place gets another.
    fn witness(&self, root: &Path) -> PathBuf {
        let made = root.join(".git").metadata().and_then(|it| it.created());
        outside_state(&self.file(&format!("{:?}", made.ok())))
    }

    pub fn start(&self) -> Option<Start> {
        store::read(&self.file("start"))
    }

    /// The starts of all this conversation's work trees.
    pub fn all_starts(&self) -> Vec<Start> {
        let files = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        files
            .filter(|file| file.to_string_lossy().ends_with(".start.json"))
            .filter_map(|file| store::read(&file))
            .collect()
    }

    /// Of parallel hooks, the first to finish wins.
    pub fn begin(&self, start: &Start) -> Result<()> {
        let _ = store::staged(&self.file("start"), start)?.persist_noclobber(self.file("start"));
        create_mark(&self.witness(&start.root));
        store::prune(&store::folder("sessions")?);
        Store::prune_idle();
        Ok(())
    }

    pub fn begin_again(&self, start: &Start) -> Result<()> {
        store::write(&self.file("start"), start)
    }

    /// Has the store keep what the start refers to.
    pub fn keep_baseline(&self, store: &Store, start: &Start) -> Result<()> {
        store.keep_baseline(&self.key, start.tree.clone(), start.snapshot.clone())
    }

    /// True once in a conversation for each matter. The mark is an empty file, which a full disk may
    /// still take.
    pub fn is_news(&self, matter: &str) -> bool {
        if self.was_told(matter) {
            return false;
        }
        let _ = store::create_private(&self.folder);
        let _ = self.marks(matter).iter().find(|mark| create_mark(mark));
        true
    }

    pub fn was_told(&self, matter: &str) -> bool {
        self.marks(matter).iter().any(|mark| mark.exists())
    }

    /// The second is for when the state folder is what fails.
    fn marks(&self, matter: &str) -> [PathBuf; 2] {
        let mark = self.file(&store::key(matter)).with_extension("told");
        let outside = outside_state(&mark);
        [mark, outside]
    }

    /// The project's env files. Looking for them costs more than masking does, so the list is kept for a while.
    pub fn env_files(&self, look: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        const KEPT_FOR: Duration = Duration::from_secs(60);
        let file = self.file("env-files");
        let written = file.metadata().and_then(|it| it.modified()).ok();
        let is_fresh = written.is_some_and(|time| time.elapsed().is_ok_and(|age| age < KEPT_FOR));
        is_fresh
            .then(|| store::read(&file))
            .flatten()
            .unwrap_or_else(|| {
                let found = look();
                let _ = store::write(&file, &found);
                found
            })
    }

    pub fn progress(&self) -> Progress {
        store::read(&self.file("progress")).unwrap_or_default()
    }

    pub fn save_progress(&self, progress: &Progress) -> Result<()> {
        store::write(&self.file("progress"), progress)
    }

    pub fn outcome(&self, version: &str) -> Option<Outcome> {
        ["green", "red"]
            .iter()
            .filter_map(|kind| store::read::<Outcome>(&self.file(kind)))
            .find(|outcome| outcome.version == version)
    }

    pub fn save_outcome(&self, outcome: &Outcome) -> Result<()> {
        let is_red = outcome.objections.iter().any(|it| it.hold != Hold::Once);
        store::write(&self.file(if is_red { "red" } else { "green" }), outcome)
    }

    /// A command can mend a failure without changing the tree, as by installing a dependency.
    pub fn forget_failure(&self) {
        let _ = std::fs::remove_file(self.file("red"));
    }
}

/// A name in the temporary folder that stands for a file of the state.
fn outside_state(file: &Path) -> PathBuf {
    let key = store::key(file.as_os_str().as_encoded_bytes());
    std::env::temp_dir().join(format!("banister-{key}"))
}

fn create_mark(path: &Path) -> bool {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).is_ok()
}
