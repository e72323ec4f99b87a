//! Where a conversation started, and which part of the difference since then is the agent's doing.

use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::app::inspect::{Scope, both};
use crate::app::policy_source::project_policy_at;
use crate::app::state::snapshots::Store;
use crate::app::state::{Session, Start};
use crate::app::undo;
use crate::base::paths;
use crate::git::{Repo, Snapshot};
use crate::policy::{HookSource, Policy, PolicyFile};

const LOST_START: &str = "its record of the conversation's start was deleted, or cannot be read or written, so it judged \
    only uncommitted work and commits that the default branch lacks. Check that its state folder is writable";

const LOST_FILES: &str = "its copy of the work that was uncommitted at the conversation's start is gone, \
    so that work was judged as the agent's";

/// Records the start, unless that was done. On all calls but the first it costs one `stat`.
/// A record that was deleted is not made again, since the agent's work so far would pass for the person's.
pub fn begin(session: &Session, root: &Path, cwd: &Path, source: HookSource) -> Result<()> {
    if session.had_begun(root) || !root.join(".git").exists() {
        return Ok(());
    }
    let store = Store::of(root)?;
    let repo = store.attach(&Repo::discover(root)?)?;
    let mut start = match inherited(session, &repo) {
        Some(start) => start,
        None => {
            let (snapshot, (head, tips)) = both(
                || repo.snapshot(),
                || Ok((repo.resolve("HEAD")?, repo.tips()?)),
            )?;
            let policy = PolicyFile::choose(source.named, Some(cwd));
            Start {
                root: root.to_owned(),
                repository: repo.common_dir.clone(),
                head,
                tree: Some(snapshot.tree),
                snapshot: None,
                tips,
                is_policy_unread: policy.is_err(),
                policy: policy.unwrap_or_default(),
                is_guessed: false,
            }
        }
    };
    if start.tree.is_some() && source.policy_or_defaults(cwd, &mut Vec::new()).undo {
        start.snapshot = undo::at_start(root);
    }
    session.begin(&start)?;
    // Of parallel hooks, another may have won.
    session.keep_baseline(&store, &session.start().unwrap_or(start))?;
    store.tidy();
    Ok(())
}

/// A further worktree answers to the same start. The agent may already have worked in it, so its
/// present files are no baseline.
fn inherited(session: &Session, repo: &Repo) -> Option<Start> {
    let first = session
        .all_starts()
        .into_iter()
        .find(|start| start.repository == repo.common_dir)?;
    Some(Start {
        root: repo.root.clone(),
        head: None,
        tree: None,
        snapshot: None,
        ..first
    })
}

/// With no record, all uncommitted work may be the agent's, the policy file included.
fn late_start(
    session: &Session,
    repo: &Repo,
    head: Option<&str>,
    cwd: &Path,
    config: Option<&Path>,
) -> Result<Start> {
    let here = if paths::work_tree_root(cwd) == Some(&repo.root) {
        cwd
    } else {
        &repo.root
    };
    let committed = match head.filter(|_| config.is_none()) {
        Some(head) => project_policy_at(repo, head, here)?,
        None => None,
    };
    let policy = committed.map_or_else(
        || PolicyFile::choose(config, Some(here)),
        |file| Ok(Some(file)),
    );
    let mut start = Start {
        root: repo.root.clone(),
        repository: repo.common_dir.clone(),
        head: head.map(String::from),
        tree: None,
        snapshot: None,
        tips: repo.tips()?,
        is_policy_unread: policy.is_err(),
        policy: policy.unwrap_or_default(),
        is_guessed: false,
    };
    // If a record is deleted, damaged or cannot be kept, the agent may also have been committing for long.
    if session.had_begun(&repo.root) || session.begin_again(&start).is_err() {
        start.is_guessed = true;
        if let Some(default) = repo.default_branch()? {
            (start.head, start.tips) = (None, vec![repo.require(&default)?]);
        }
        let _ = session.begin_again(&start);
    }
    Ok(start)
}

pub struct Baseline {
    /// Can read the snapshots.
    pub repo: Repo,
    start: Start,
    head: Option<String>,
    now: Snapshot,
    has_lost_files: bool,
    store: Option<Store>,
    /// Holds the snapshot when the state folder cannot.
    _scratch: Option<TempDir>,
}

impl Baseline {
    pub fn load(
        session: &Session,
        plain: &Repo,
        cwd: &Path,
        config: Option<&Path>,
    ) -> Result<Self> {
        let look = |repo: Repo| {
            both(|| repo.snapshot(), || repo.resolve("HEAD"))
                .map(|(now, head)| (repo.clone(), now, head))
        };
        let mut scratch = None;
        let mut store = None;
        let (repo, now, head) = Store::of(&plain.root)
            .and_then(|opened| store.insert(opened).attach(plain))
            .and_then(look)
            .or_else(|_| {
                let folder = scratch
                    .insert(tempfile::tempdir().context("cannot create a temporary folder")?);
                look(plain.with_objects_in(folder.path())?)
            })?;
        let mut start = match session.start().or_else(|| inherited(session, &repo)) {
            Some(start) => start,
            None => late_start(session, &repo, head.as_deref(), cwd, config)?,
        };
        let is_lost = |tree: &mut String| *tree != now.tree && !repo.has_tree(tree);
        let has_lost_files = start.tree.take_if(is_lost).is_some();
        if let Some(store) = &store {
            let _ = session.keep_baseline(store, &start);
        }
        Ok(Self {
            store,
            has_lost_files,
            repo: repo.with_objects_of(&now)?,
            start,
            head,
            now,
            _scratch: scratch,
        })
    }

    /// Holds the store to its limits, now that the present files have been added to it.
    pub fn close(self) {
        self.store.into_iter().for_each(Store::tidy);
    }

    pub fn is_unchanged(&self) -> bool {
        self.start.tree.as_ref() == Some(&self.now.tree)
            && self.start.head == self.head
            && self.now.unreadable.is_empty()
    }

    /// Names the state that is judged. Commits count, since one can hold what the files no longer do.
    pub fn version(&self, policy: &Policy) -> String {
        format!(
            "{} {:?} {} {}",
            self.now.tree,
            (self.repo.merge_heads(), self.gaps()),
            self.head.as_deref().unwrap_or_default(),
            policy.origin()
        )
    }

    /// The policy at the start. If that one could not be read in full, the person has probably mended it since.
    pub fn policy(&self, source: HookSource, notes: &mut Vec<String>) -> Policy {
        let root = &self.repo.root;
        if self.start.is_policy_unread {
            return source.policy_or_defaults(root, notes);
        }
        match source.policy_with(self.start.policy.as_ref(), root) {
            Ok(policy) if !policy.is_incomplete => {
                notes.extend(policy.mistake_notes());
                policy
            }
            _ => source.policy_or_defaults(root, notes),
        }
    }

    fn gaps(&self) -> Vec<String> {
        let lost = self.start.is_guessed.then(|| LOST_START.to_owned());
        let lost = lost.or(self.has_lost_files.then(|| LOST_FILES.to_owned()));
        self.now.gaps().into_iter().chain(lost).collect()
    }

    /// The agent's commits and uncommitted work. What a pull, a merge or a switch of branch brought is left out.
    pub fn scope(&self) -> Result<Scope> {
        let heads: Vec<String> = self
            .head
            .iter()
            .cloned()
            .chain(self.repo.merge_heads())
            .collect();
        let (commits, mut bases) = if heads.is_empty() || heads == self.start.head.as_slice() {
            (Vec::new(), heads)
        } else {
            self.repo.own_commits(&heads, &self.start.tips)?
        };
        let start_head = self.start.head.as_ref();
        bases.sort_by_key(|base| Some(base) != start_head);
        // An older git cannot tell. Then a file that both sides changed is compared with the first.
        let merged = (bases.len() > 1)
            .then(|| self.merged(&bases).ok())
            .flatten();
        if let Some(tree) = &self.start.tree {
            match bases.first_mut().filter(|base| Some(&**base) == start_head) {
                Some(base) => base.clone_from(tree),
                None => bases.push(tree.clone()),
            }
        }
        bases.splice(..0, merged);
        let mut scope =
            Scope::session(&self.repo, commits, bases, self.head.as_deref(), &self.now)?;
        scope.gaps = self.gaps();
        Ok(scope)
    }

    /// What merging the bases gives without anyone's help, with the work that was uncommitted at the start.
    fn merged(&self, bases: &[String]) -> Result<String> {
        let (first, others) = bases.split_first().context("there is nothing to merge")?;
        let first = match &self.start.tree {
            Some(tree) if Some(first) == self.start.head.as_ref() => {
                self.repo.loose_commit(tree, &[first])?
            }
            _ => first.clone(),
        };
        self.repo.merged_tree(&first, others)
    }
}
