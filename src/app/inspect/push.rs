//! What a push would send, from the lines that git gives the pre-push hook.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::earlier::{self, Failure};
use super::scope::Scope;
use crate::base::text::abbreviate;
use crate::checks::Ending;
use crate::git::{RefChange, RefUpdate, Repo};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};

/// A ref that the push points at a commit.
struct Pushed<'a> {
    /// `None` for a tag.
    branch: Option<&'a str>,
    /// Where the remote has it now, if this repository has that commit.
    old: Option<String>,
    tip: String,
}

pub fn inspect(
    repo: &Repo,
    updates: &str,
    remote: Option<&str>,
    policy: &Policy,
) -> Result<Report> {
    let mut report = Report::new("the push", policy);
    let mut pushed = Vec::new();
    for line in updates.lines().filter(|line| !line.trim().is_empty()) {
        pushed.extend(judge_update(repo, line, policy, &mut report)?);
    }
    // A bare clone keeps no record of its remote's branches. If the remote does not answer, more is checked.
    let remote_tips = remote
        .filter(|_| repo.is_bare && !pushed.is_empty())
        .and_then(|remote| repo.remote_tips(remote).ok())
        .unwrap_or_default();
    for pushed in without_covered(repo, pushed)? {
        let scope = outgoing(repo, &pushed, &remote_tips, policy)?;
        if !scope.commits.is_empty() || !scope.gaps.is_empty() {
            let mut found = super::inspect(repo, &scope, policy, Some(Occasion::Push))?;
            note_old_failures(
                repo,
                pushed.old.as_ref().unwrap_or(&scope.base),
                policy,
                &mut found,
            );
            report.absorb(found);
        }
    }
    Ok(report)
}

/// Judges what one line does to the remote's ref, and returns the commit that it sends, if any.
fn judge_update<'a>(
    repo: &Repo,
    line: &'a str,
    policy: &Policy,
    report: &mut Report,
) -> Result<Option<Pushed<'a>>> {
    // The local name comes first and may hold spaces, as in `HEAD@{1 day ago}`.
    let [remote_id, remote_ref, local_id, _] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        bail!("`{line}` is not a ref update as git gives it to pre-push");
    };
    let exists = |id: &str| id.bytes().any(|digit| digit != b'0');
    let old = if exists(remote_id) {
        repo.resolve(remote_id)?
    } else {
        None
    };
    let kind = match &old {
        _ if !exists(local_id) => RefChange::Delete,
        _ if !exists(remote_id) => RefChange::Forward,
        Some(old) if repo.is_ancestor(old, local_id)? => RefChange::Forward,
        _ => RefChange::Force,
    };
    let branch = remote_ref.strip_prefix("refs/heads/");
    if let Some(branch) = branch {
        let update = RefUpdate {
            branch: branch.to_owned(),
            kind,
            is_by_agent: false,
        };
        rules::judge(&Subject::Ref(&update), policy, report);
    }
    // Notes and similar refs hold git's own commits, not the project's.
    if kind == RefChange::Delete || remote_ref.starts_with("refs/notes/") {
        return Ok(None);
    }
    Ok(repo
        .resolve(local_id)?
        .map(|tip| Pushed { branch, old, tip }))
}

/// Leaves out a second ref at the same commit, and a tag whose commits another ref of the push brings.
fn without_covered<'a>(repo: &Repo, mut pushed: Vec<Pushed<'a>>) -> Result<Vec<Pushed<'a>>> {
    pushed.sort_by_key(|it| it.branch.is_none());
    let mut seen = HashSet::new();
    pushed.retain(|it| seen.insert(it.tip.clone()));
    let tips: Vec<&str> = pushed.iter().map(|it| it.tip.as_str()).collect();
    let newest = repo.independent(&tips)?;
    pushed.retain(|it| it.branch.is_some() || newest.contains(&it.tip));
    Ok(pushed)
}

/// The commits that the remote lacks, and the change that a pull request from them would show.
fn outgoing(
    repo: &Repo,
    pushed: &Pushed,
    remote_tips: &[String],
    policy: &Policy,
) -> Result<Scope> {
    let Pushed { branch, old, tip } = pushed;
    let default = repo.base_branch(policy.protected())?;
    let is_pushed_branch =
        |name: &String| branch.is_some_and(|branch| name.ends_with(&format!("/{branch}")));
    let published = default.filter(|name| name.starts_with("refs/remotes/"));
    let base = match (old, &published) {
        (Some(old), name) if name.as_ref().is_none_or(is_pushed_branch) => Some(old.clone()),
        (_, Some(name)) => repo.resolve(name)?,
        (_, None) => remote_tips.iter().find_map(|id| repo.resolve(id).ok()?),
    };
    // A fork's branch holds the upstream's commits too, and those are not this push's doing.
    let mut excluded = ["--ignore-missing", "--not", "--remotes"]
        .map(String::from)
        .to_vec();
    excluded.extend(old.iter().chain(remote_tips).cloned());
    let mut scope = Scope::commits_except(repo, base.as_deref(), tip, &excluded)?;
    scope.excludes_uncommitted = true;
    Ok(scope)
}

/// Says which failed checks also fail on `before`, which the remote already has.
fn note_old_failures(repo: &Repo, before: &str, policy: &Policy, report: &mut Report) {
    let failed = report
        .checks
        .iter()
        .filter(|run| run.ending != Ending::Passed && before != repo.empty_tree());
    let sentences: Vec<String> = failed
        .filter_map(|run| {
            let signs = earlier::rerun(run, repo, before, policy, None);
            let (name, commit) = (run.job.name(), abbreviate(before));
            match Failure::of(run, signs.as_ref()) {
                Failure::Old => Some(format!(
                    "Check `{name}` already failed in the same way at {commit}, before these commits. \
                     Mend it first, or let a person push with `--no-verify`."
                )),
                Failure::Grown => Some(format!("Check `{name}` also failed at {commit}, before these commits, but not in all these ways.")),
                Failure::New => None,
            }
        })
        .collect();
    sentences.iter().for_each(|sentence| report.note(sentence));
}
