//! Remembers the runs that passed on this machine, so that Stop, a push and `check` do not repeat them.
//!
//! A failure is never remembered: mending the environment changes no file.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::proof::Proof;
use super::{CheckRun, Job, Results, output, scratch};
use crate::base::store;
use crate::git::Repo;
use crate::policy::Policy;

const KEPT_RUNS: usize = 16;
/// Tools outside the project change too, and nothing tells of that.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);
/// Ignored files that are looked at for changes, those nearest the top first.
const MAX_STAMPED_FILES: usize = 20_000;
/// The starts of the names of variables that differ between a hook and a terminal, and steer no test.
const INCIDENTAL_VARIABLES: [&str; 24] = [
    "_",
    "BANISTER_",
    "CLAUDE",
    "CODEX_",
    "COLORTERM",
    "COLUMNS",
    "COPILOT_",
    "CURSOR_",
    "EDITOR",
    "GEMINI_",
    "GIT_",
    "LINES",
    "LS_COLORS",
    "NO_COLOR",
    "OLDPWD",
    "PAGER",
    "PS1",
    "PWD",
    "SHLVL",
    "SSH_",
    "TERM",
    "TMUX",
    "VSCODE_",
    "XDG_SESSION",
];

/// What is kept of a run that passed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pass {
    pub results: Results,
    pub duration: Duration,
    pub coverage: Coverage,
    /// Only in the entry that stands for a whole proof.
    pub proof: Option<Proof>,
}

impl Pass {
    pub fn of(run: &CheckRun) -> Self {
        Self {
            results: run.results.clone(),
            duration: run.duration,
            coverage: Coverage::new(),
            proof: None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Of the files that git ignores, as the last run left them.
    stamp: String,
    /// The oldest first.
    runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
struct Run {
    key: String,
    ended: SystemTime,
    pass: Pass,
}

/// The default one knows nothing and keeps nothing.
#[derive(Default)]
pub struct Memory {
    file: Option<PathBuf>,
    runs: Vec<Run>,
    is_changed: bool,
}

impl Memory {
    pub fn open(repo: &Repo) -> Self {
        let Ok(projects) = store::folder("results") else {
            return Self::default();
        };
        store::prune(&projects);
        let project = projects.join(store::key(repo.root.as_os_str().as_encoded_bytes()));
        let file = project.join("passed.json");
        let stored = store::read::<Stored>(&file)
            .filter(|stored| stamp(repo).as_ref() == Some(&stored.stamp));
        let mut runs = stored.unwrap_or_default().runs;
        runs.retain(|run| run.ended.elapsed().is_ok_and(|age| age < KEPT_FOR));
        Self {
            file: Some(file),
            runs,
            is_changed: false,
        }
    }

    /// `files` names what the job runs on, such as a tree's id.
    pub fn recall(&self, job: &Job, files: &str) -> Option<Pass> {
        let key = key(job, files);
        let run = self.runs.iter().rfind(|run| run.key == key);
        run.map(|run| run.pass.clone())
    }

    pub fn remember(&mut self, job: &Job, files: &str, pass: Pass, policy: &Policy) {
        // A command that asks git may judge the commits, which the files do not settle.
        let asks_git = job
            .command
            .split_whitespace()
            .any(|word| word.ends_with("git"));
        if self.file.is_none() || asks_git {
            return;
        }
        // A test's name or a line in a proof may hold a secret, and none is stored.
        let names: Vec<&str> = pass
            .results
            .tests()
            .iter()
            .map(|test| &*test.name)
            .collect();
        let names = format!("{}\n{:?}", names.join("\n"), pass.proof);
        if output::redact(&names, policy) == names {
            self.is_changed = true;
            self.runs.push(Run {
                key: key(job, files),
                ended: SystemTime::now(),
                pass,
            });
        }
    }

    pub fn has_news(&self) -> bool {
        self.is_changed
    }

    /// Call it after the last run, since runs leave ignored files. If it fails, they are only run again.
    pub fn save(mut self, repo: &Repo) {
        if let Some(file) = self.file
            && let Some(stamp) = stamp(repo)
        {
            let runs = self
                .runs
                .split_off(self.runs.len().saturating_sub(KEPT_RUNS));
            let _ = store::write(&file, &Stored { stamp, runs });
        }
    }
}

fn key(job: &Job, files: &str) -> String {
    let mut variables: BTreeMap<String, String> = std::env::vars_os()
        .map(|(name, value)| {
            (
                name.to_string_lossy().into_owned(),
                value.to_string_lossy().into_owned(),
            )
        })
        .collect();
    variables.retain(|name, _| {
        job.command.contains(&format!("${name}"))
            || !INCIDENTAL_VARIABLES
                .iter()
                .any(|start| name.starts_with(start))
    });
    // Git puts its own programs on the PATH of a hook.
    if let Some(path) = variables.get_mut("PATH") {
        let folders: Vec<&str> = path
            .split(':')
            .filter(|folder| !folder.ends_with("git-core"))
            .collect();
        *path = folders.join(":");
    }
    let check = (
        &job.command,
        &job.dir,
        &job.check.coverage,
        job.check.timeout,
    );
    store::key(format!(
        "{:?}",
        (env!("CARGO_PKG_VERSION"), files, check, variables)
    ))
}

/// Changes when a dependency is installed, or `.env` or generated code is edited.
fn stamp(repo: &Repo) -> Option<String> {
    let ignored = repo.ignored_paths().ok()?;
    let mut pending: VecDeque<PathBuf> = ignored.iter().map(|path| repo.root.join(path)).collect();
    let mut seen = Vec::new();
    while let Some(path) = pending
        .pop_front()
        .filter(|_| seen.len() < MAX_STAMPED_FILES)
    {
        let Ok(file) = path.symlink_metadata() else {
            continue;
        };
        if scratch::is_cache(&path) {
            continue;
        } else if file.is_dir() {
            let entries = path.read_dir().into_iter().flatten().flatten();
            let mut entries: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
            entries.sort();
            pending.extend(entries);
            seen.push((path, 0, None));
        } else {
            let file = path.metadata().unwrap_or(file);
            let written = file.modified().ok().filter(|_| !file.is_dir());
            seen.push((path, file.len(), written));
        }
    }
    Some(store::key(format!("{seen:?}")))
}
