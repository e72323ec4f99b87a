//! Where a conversation started, and which part of the difference since then is the agent's doing.

use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::app::inspect::{Scope, both, project_policy_at};
use crate::app::state::{Session, Start};
use crate::git::{Repo, Snapshot};
use crate::policy::{HookSource, Policy, PolicyFile};

/// Records the start, unless that was done. On all calls but the first it costs one `stat`.
pub fn begin(session: &Session, root: &Path, cwd: &Path, config: Option<&Path>) -> Result<()> {
    if session.has_begun() || !root.join(".git").exists() {
        return Ok(());
    }
    let repo = session.with_own_objects(&Repo::discover(root)?)?;
    let start = match inherited(session, &repo) {
        Some(start) => start,
        None => {
            let (snapshot, (head, tips)) = both(
                || repo.snapshot(),
                || Ok((repo.resolve("HEAD")?, repo.tips()?)),
            )?;
            let policy = PolicyFile::choose(config, Some(cwd)).unwrap_or_default();
            Start {
                root: root.to_owned(),
                repository: repo.common_dir.clone(),
                head,
                tree: Some(snapshot.tree),
                tips,
                policy,
            }
        }
    };
    session.begin(&start)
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
        ..first
    })
}

pub struct Baseline {
    /// Can read the snapshots.
    pub repo: Repo,
    start: Start,
    head: Option<String>,
    now: Snapshot,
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
        let (repo, now, head) = session
            .with_own_objects(plain)
            .and_then(look)
            .or_else(|_| {
                session.discard_objects();
                let folder = scratch
                    .insert(tempfile::tempdir().context("cannot create a temporary folder")?);
                look(plain.with_objects_in(folder.path())?)
            })?;
        let mut start = match session.start().or_else(|| inherited(session, &repo)) {
            Some(start) => start,
            // With no record, all uncommitted work may be the agent's, the policy file included.
            None => {
                let here = if crate::base::paths::work_tree_root(cwd) == Some(&repo.root) {
                    cwd
                } else {
                    &repo.root
                };
                let committed = head
                    .as_ref()
                    .filter(|_| config.is_none())
                    .and_then(|head| project_policy_at(&repo, head, here).ok()?);
                let policy = committed.or_else(|| PolicyFile::choose(config, Some(here)).ok()?);
                let start = Start {
                    root: repo.root.clone(),
                    repository: repo.common_dir.clone(),
                    head: head.clone(),
                    tree: None,
                    tips: repo.tips()?,
                    policy,
                };
                let _ = session.begin_again(&start);
                start
            }
        };
        start.tree = start
            .tree
            .filter(|tree| *tree == now.tree || repo.has_tree(tree));
        Ok(Self {
            repo,
            start,
            head,
            now,
            _scratch: scratch,
        })
    }

    pub fn is_unchanged(&self) -> bool {
        self.start.tree.as_ref() == Some(&self.now.tree)
            && self.start.head == self.head
            && self.now.unreadable.is_empty()
    }

    /// Names the state that is judged. Commits count, since one can hold what the files no longer do.
    pub fn version(&self, policy: &Policy) -> String {
        format!(
            "{} {} {}",
            self.now.tree,
            self.head.as_deref().unwrap_or_default(),
            policy.origin()
        )
    }

    /// The policy at the start. If that one was broken, the person has probably mended it since.
    pub fn policy(&self, source: HookSource, notes: &mut Vec<String>) -> Policy {
        let root = &self.repo.root;
        source
            .policy_with(self.start.policy.as_ref(), root)
            .unwrap_or_else(|_| source.policy_or_defaults(root, notes))
    }

    /// The agent's commits and uncommitted work. What a pull or a switch of branch brought is left out.
    pub fn scope(&self) -> Result<Scope> {
        let (commits, mut bases) = match &self.head {
            Some(head) if self.head != self.start.head => {
                self.repo.own_commits(head, &self.start.tips)?
            }
            head => (Vec::new(), head.iter().cloned().collect()),
        };
        if let Some(tree) = &self.start.tree {
            match bases
                .iter_mut()
                .find(|base| Some(&**base) == self.start.head.as_ref())
            {
                Some(base) => base.clone_from(tree),
                None => bases.push(tree.clone()),
            }
        }
        Ok(Scope::session(
            &self.repo,
            commits,
            bases,
            self.head.as_deref(),
            &self.now,
        ))
    }
}
