//! What one run covers: which commits, and between which two versions.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::base::text::abbreviate;
use crate::git::{Commit, Entry, ProtectedBranches, Repo, Revision, Snapshot};

/// Commits whose file lists are held in memory at once.
pub(super) const COMMITS_PER_BATCH: usize = 2000;

pub struct Scope {
    /// In words, for the end of a report.
    pub description: String,
    pub commits: Vec<Commit>,
    /// The tree or commit that the change starts from.
    pub base: String,
    pub head: Revision,
    /// Versions after the last commit, each with the version that it is compared with.
    pub(super) uncommitted: Vec<(String, Revision)>,
    /// The uncommitted work inside submodules.
    pub(super) nested_edits: Vec<Entry>,
    /// Further parents of the commit that is being made. What it takes from them is not new.
    pub(super) merging: Vec<String>,
    /// The last of `commits`, if `uncommitted` starts before it. What it holds is not reported twice.
    pub(super) already_scanned: Option<String>,
    /// Every file counts as added, and only the rules about files apply.
    pub(super) is_inventory: bool,
    /// The commit that checks must see. If the work tree has another, they run in a copy.
    pub must_be_checked_out: Option<String>,
    /// Checks see that commit's files alone. Not so in CI, where earlier steps may change files on purpose.
    pub excludes_uncommitted: bool,
    /// Why the project's commands must not run here.
    pub checks_refused: Option<&'static str>,
    /// Whether a check that has passed on the same files on this machine counts as run.
    pub reuses_results: bool,
    /// The policy file that was read from the base. The head's version may replace a check that fails.
    pub base_policy_path: Option<String>,
    /// When checks must be over, whatever their own timeouts.
    pub deadline: Option<Instant>,
    pub gaps: Vec<String>,
}

pub(super) type History = Vec<(String, Vec<Entry>)>;

impl Scope {
    fn between(description: String, base: &str, head: Revision) -> Self {
        Self {
            description,
            commits: Vec::new(),
            base: base.to_owned(),
            head,
            uncommitted: Vec::new(),
            nested_edits: Vec::new(),
            merging: Vec::new(),
            already_scanned: None,
            is_inventory: false,
            must_be_checked_out: None,
            excludes_uncommitted: false,
            checks_refused: None,
            base_policy_path: None,
            reuses_results: std::env::var_os("CI").is_none(),
            deadline: None,
            gaps: Vec::new(),
        }
    }

    /// The commits `base..head`, and the change from their merge base. No base means all history.
    pub fn range(repo: &Repo, base: Option<&str>, head: &str) -> Result<Self> {
        let excluded: Vec<String> = base.iter().map(|base| format!("^{base}")).collect();
        Self::commits_except(repo, base, head, &excluded)
    }

    /// As `range`, with the commits to leave out given as `git rev-list` arguments.
    pub fn commits_except(
        repo: &Repo,
        base: Option<&str>,
        head: &str,
        excluded: &[String],
    ) -> Result<Self> {
        let commits = repo.commits(&[&[head.to_owned()], excluded].concat())?;
        Self::of_commits(repo, base, head, commits)
    }

    /// As `range`, with the commits already listed.
    pub fn of_commits(
        repo: &Repo,
        base: Option<&str>,
        head: &str,
        commits: Vec<Commit>,
    ) -> Result<Self> {
        let follows = |base| {
            commits
                .iter()
                .any(|it| it.first_parent.as_deref() == Some(base))
        };
        let merge_base = match base {
            Some(base) if follows(base) => Some(base.to_owned()),
            Some(base) => repo.merge_base(base, head)?,
            None => None,
        };
        let description = match base {
            Some(base) => format!("{}..{}", abbreviate(base), abbreviate(head)),
            None => format!("the history of {}", abbreviate(head)),
        };
        let start = merge_base.as_deref().unwrap_or(repo.empty_tree());
        let mut scope = Self::between(description, start, Revision::Tree(head.to_owned()));
        scope.commits = commits;
        scope.must_be_checked_out = Some(head.to_owned());
        scope.set_aside_shallow_commits(repo, merge_base.is_some(), head)?;
        Ok(scope)
    }

    /// A shallow clone's oldest commits look as if they added every file, so they are a gap instead.
    fn set_aside_shallow_commits(
        &mut self,
        repo: &Repo,
        has_merge_base: bool,
        head: &str,
    ) -> Result<()> {
        let mut cut = Vec::new();
        for id in repo.shallow_boundary()? {
            if self.commits.iter().any(|commit| commit.id == id) && repo.has_parents(&id)? {
                cut.push(id);
            }
        }
        if let Some(first) = cut.first() {
            self.gaps.push(format!(
                "this shallow clone has no history before {}, so part of the range was not checked; run `git fetch --unshallow`",
                abbreviate(first)
            ));
            self.commits.retain(|commit| !cut.contains(&commit.id));
            if !has_merge_base {
                head.clone_into(&mut self.base);
            }
        }
        Ok(())
    }

    /// `head` is the commit that is checked out, if there is one yet.
    pub fn staged(repo: &Repo, head: Option<&str>) -> Self {
        let base = head.unwrap_or(repo.empty_tree());
        let mut scope = Self::between("the index".to_owned(), base, Revision::Index);
        scope.uncommitted = vec![(base.to_owned(), Revision::Index)];
        scope.merging = repo.merge_heads();
        scope
    }

    pub fn every_file(repo: &Repo) -> Result<Self> {
        let Some(head) = repo.resolve("HEAD")? else {
            anyhow::bail!("there is no commit yet; use `banister check` or `--staged`");
        };
        let mut scope = Self::between(
            "every file at HEAD".to_owned(),
            repo.empty_tree(),
            Revision::Tree(head),
        );
        scope.uncommitted = vec![(scope.base.clone(), scope.head.clone())];
        scope.is_inventory = true;
        Ok(scope)
    }

    /// The branch's commits and all uncommitted work. New objects go to `scratch`, which the
    /// returned repository can read.
    pub fn branch(
        repo: &Repo,
        scratch: &Path,
        protected: ProtectedBranches,
    ) -> Result<(Repo, Self)> {
        let repo = repo.with_objects_in(scratch)?;
        let (snapshot, (head, default)) = both(
            || repo.snapshot(),
            || Ok((repo.resolve("HEAD")?, repo.base_branch(protected)?)),
        )?;
        let last = head.as_deref().unwrap_or(repo.empty_tree());
        let mut scope = Self::between("uncommitted work".to_owned(), last, Revision::Index);
        match (&head, default) {
            (Some(head), Some(default)) => {
                scope = Self::range(&repo, Some(&repo.require(&default)?), head)?;
                let name = default.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
                scope.description = format!("this branch since {name}, with uncommitted work");
            }
            (Some(_), None) => scope.gaps.push(
                "no commits were checked, because the default branch is not known; name it with `--base`".to_owned(),
            ),
            (None, _) => {}
        }
        scope.head = Revision::Tree(snapshot.tree.clone());
        scope.uncommitted = vec![
            (last.to_owned(), scope.head.clone()),
            (last.to_owned(), Revision::Index),
        ];
        scope.merging = repo.merge_heads();
        scope.must_be_checked_out = None;
        scope.gaps.extend(snapshot.gaps());
        scope.nested_edits = repo.nested_edits(&snapshot, last)?;
        Ok((repo.with_objects_of(&snapshot)?, scope))
    }

    /// An agent's commits and uncommitted work. Only what differs from every one of `bases` is its doing.
    pub fn session(
        repo: &Repo,
        commits: Vec<Commit>,
        mut bases: Vec<String>,
        head: Option<&str>,
        now: &Snapshot,
    ) -> Result<Self> {
        let base = if bases.is_empty() {
            repo.empty_tree().to_owned()
        } else {
            bases.remove(0)
        };
        let mut scope = Self::between(
            "this conversation's work".to_owned(),
            &base,
            Revision::Tree(now.tree.clone()),
        );
        scope.uncommitted = vec![(base, scope.head.clone())];
        scope.already_scanned = head.filter(|_| !commits.is_empty()).map(String::from);
        scope.commits = commits;
        scope.merging = bases;
        scope.nested_edits = repo.nested_edits(now, &scope.base)?;
        Ok(scope)
    }

    /// The commit whose files the checks need a copy of, if the work tree will not do.
    pub(super) fn commit_to_copy(&self, repo: &Repo) -> Result<Option<&str>> {
        let Some(commit) = self.must_be_checked_out.as_deref() else {
            return Ok(None);
        };
        let is_on_disk = repo.resolve("HEAD")?.as_deref() == Some(commit)
            && (!self.excludes_uncommitted || repo.holds_exactly(commit)?);
        Ok((!is_on_disk).then_some(commit))
    }

    /// The whole change, and beside it what the first batch of commits changed.
    pub(super) fn read(&self, repo: &Repo, pairs_renames: bool) -> Result<(Vec<Entry>, History)> {
        let whole = || self.changes(repo, (&self.base, &self.head), None, pairs_renames);
        match self.commits.chunks(COMMITS_PER_BATCH).next() {
            Some(batch) if !pairs_renames && self.is_made_by(batch) => {
                let history = history(repo, batch)?;
                let steps = history.iter().flat_map(|(_, files)| files);
                Ok((Entry::sum_of(steps).map_or_else(whole, Ok)?, history))
            }
            Some(batch) => both(whole, || history(repo, batch)),
            None => Ok((whole()?, Vec::new())),
        }
    }

    /// Whether these commits lead from the base to the head in a straight line.
    fn is_made_by(&self, commits: &[Commit]) -> bool {
        let last = commits.iter().try_fold(&self.base, |parent, commit| {
            let follows = commit.parents == 1 && commit.first_parent.as_ref() == Some(parent);
            follows.then_some(&commit.id)
        });
        self.merging.is_empty() && last.is_some_and(|id| Revision::Tree(id.clone()) == self.head)
    }

    /// The changed files, less those that a merge in progress takes from its other side, or that `other` has.
    pub(super) fn changes(
        &self,
        repo: &Repo,
        (before, after): (&str, &Revision),
        other: Option<&String>,
        pairs_renames: bool,
    ) -> Result<Vec<Entry>> {
        let mut files = repo.changes(before, after, pairs_renames)?;
        for parent in self.merging.iter().chain(other) {
            let theirs = repo.changes(parent, after, pairs_renames)?;
            let theirs: std::collections::HashMap<&str, &Entry> = theirs
                .iter()
                .map(|file| (file.path.as_str(), file))
                .collect();
            files.retain_mut(|file| {
                let other = theirs.get(file.path.as_str());
                other
                    .map(|other| file.before.extend(other.before.iter().cloned()))
                    .is_some()
            });
        }
        Ok(files)
    }
}

/// What each commit changes. A run of them is shared between two git processes.
pub(super) fn history(repo: &Repo, commits: &[Commit]) -> Result<History> {
    let list = |commits: &[Commit]| {
        repo.changes_by_commit(commits.iter().map(|commit| commit.id.as_str()))
    };
    if commits.len() < 16 {
        return list(commits);
    }
    let (older, newer) = commits.split_at(commits.len() / 2);
    both(|| list(older), || list(newer))
        .map(|(older, newer)| older.into_iter().chain(newer).collect())
}

/// Runs two git calls side by side, since each spends most of its time starting up.
pub fn both<A: Send, B>(
    first: impl FnOnce() -> Result<A> + Send,
    second: impl FnOnce() -> Result<B>,
) -> Result<(A, B)> {
    let (first, second) = crate::base::threads::join(first, second);
    Ok((first?, second?))
}
