//! What a push would send, from the lines that git gives the pre-push hook.

use anyhow::{Result, bail};

use super::scope::Scope;
use crate::git::{RefChange, RefUpdate, Repo};
use crate::policy::{Occasion, Policy};
use crate::rules::subject::Subject;
use crate::rules::{self, Report};

pub fn inspect(repo: &Repo, updates: &str, policy: &Policy) -> Result<Report> {
    let mut report = Report::new("the push", policy);
    let mut checked_tips = Vec::new();
    for line in updates.lines().filter(|line| !line.trim().is_empty()) {
        // The local name comes first and may hold spaces, as in `HEAD@{1 day ago}`.
        let [remote_id, remote_ref, local_id, _] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..]
        else {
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
            rules::judge(&Subject::Ref(&update), policy, &mut report);
        }
        // Notes and similar refs hold git's own commits, not the project's.
        if kind == RefChange::Delete || remote_ref.starts_with("refs/notes/") {
            continue;
        }
        let Some(tip) = repo
            .resolve(local_id)?
            .filter(|tip| !checked_tips.contains(tip))
        else {
            continue;
        };
        let scope = outgoing(repo, branch, old.as_deref(), &tip)?;
        if !scope.commits.is_empty() || !scope.gaps.is_empty() {
            report.absorb(super::inspect(repo, &scope, policy, Some(Occasion::Push))?);
        }
        checked_tips.push(tip);
    }
    Ok(report)
}

/// The commits that the remote lacks, and the change that a pull request from them would show.
fn outgoing(repo: &Repo, branch: Option<&str>, old: Option<&str>, tip: &str) -> Result<Scope> {
    let default = repo.default_branch()?;
    let is_pushed_branch =
        |name: &String| branch.is_some_and(|branch| name.ends_with(&format!("/{branch}")));
    let published = default.filter(|name| name.starts_with("refs/remotes/"));
    let base = match (old, &published) {
        (Some(old), name) if name.as_ref().is_none_or(is_pushed_branch) => Some(old.to_owned()),
        (_, Some(name)) => repo.resolve(name)?,
        (_, None) => None,
    };
    // A fork's branch holds the upstream's commits too, and those are not this push's doing.
    let mut excluded: Vec<String> = old.iter().map(|old| format!("^{old}")).collect();
    excluded.extend(["--not".to_owned(), "--remotes".to_owned()]);
    Scope::commits_except(repo, base.as_deref(), tip, &excluded)
}
