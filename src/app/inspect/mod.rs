//! Walks a change and shows its parts to the rules. `check`, `ci` and the hooks all come through here.

mod check_runs;
mod content;
pub mod earlier;
pub mod push;
mod scan;
mod scope;
mod screening;
mod successors;

use std::path::Path;

use anyhow::{Result, bail};

pub use scope::{Scope, both};

use crate::checks::coverage::Coverage;
use crate::git::{Blob, ChangeSet, Entry, Repo, Revision};
use crate::policy::{self, Occasion, Policy, PolicyFile};
use crate::rules::commit_message::exempt::is_agents_opening;
use crate::rules::subject::{CommitMessage, MessageOrigin, Subject};
use crate::rules::{self, Report};
use crate::secrets::SecretSettings;

/// Judges the scope, then runs the checks meant for `occasion` and those named by `--run`.
pub fn inspect(
    repo: &Repo,
    scope: &Scope,
    policy: &Policy,
    occasion: Option<Occasion>,
) -> Result<Report> {
    let mut report = Report::new(&scope.description, policy);
    scope.gaps.iter().for_each(|gap| report.gap(gap));
    for pattern in policy
        .secrets
        .patterns
        .iter()
        .filter(|pattern| pattern.regex().is_err())
    {
        report.gap(format!(
            "the pattern `{}` in `secrets.patterns` is too large to use",
            pattern.source()
        ));
    }

    // Pairing renames compares contents, and these two rules have no use for it.
    let pairs_renames = rules::ALL
        .iter()
        .any(|rule| rule.is_on(policy) && !matches!(rule.id, "secret" | "commit-message"));
    let (mut files, history) = scope.read(repo, pairs_renames)?;
    follow_policy_link(repo, scope, &mut files)?;
    let change = ChangeSet::new(repo, files, scope.head.clone(), &scope.commits);
    report.checked.commits = scope.commits.len();
    report.checked.files = change.files.len();

    let guarded = if scope.is_inventory {
        None
    } else {
        guard_exceptions(&change, policy)
    };
    let policy = guarded.as_ref().unwrap_or(policy);
    for commit in &scope.commits {
        let origin = if is_agents_opening(commit) && repo.is_empty_commit(&commit.id)? {
            MessageOrigin::Placeholder(commit)
        } else {
            MessageOrigin::Commit(commit)
        };
        let message = CommitMessage {
            text: &commit.message,
            origin,
        };
        rules::judge(&Subject::Message(&message), policy, &mut report);
    }
    content::judge(repo, scope, history, &change, policy, &mut report)?;
    let coverage = if policy.runs_checks() {
        check_runs::judge(repo, scope, &change, policy, occasion, &mut report)?
    } else {
        Coverage::new()
    };
    if !scope.is_inventory {
        rules::judge(&Subject::Change(&change, &coverage), policy, &mut report);
    }
    change
        .take_problems()
        .iter()
        .for_each(|problem| report.gap(problem));
    Ok(report)
}

/// If the policy file is a link, an edit to its target is shown to the rules as an edit to the policy.
fn follow_policy_link(repo: &Repo, scope: &Scope, files: &mut Vec<Entry>) -> Result<()> {
    let name = policy::FILE_NAME;
    let is_link = repo.root.join(name).is_symlink()
        || files
            .iter()
            .any(|file| file.path == name && file.is_symlink);
    if let Revision::Tree(head) = &scope.head
        && is_link
        && !scope.is_inventory
    {
        files.retain(|file| file.path != name);
        files.extend(repo.change_through_links(name, &scope.base, head)?);
    }
    Ok(())
}

/// The policy file as a commit has it.
pub fn policy_file_at(repo: &Repo, commit: &str, path: &str) -> Result<Option<PolicyFile>> {
    let origin = format!("{path} at {}", crate::base::text::abbreviate(commit));
    match repo.file_at(commit, path)? {
        None => Ok(None),
        Some(Blob::Text(text)) => Ok(Some(PolicyFile { origin, text })),
        Some(Blob::Missing) => bail!(
            "cannot read {origin}: its content is missing from this clone, or it links to no file of that commit"
        ),
        Some(Blob::Binary | Blob::TooLarge) => bail!("{origin} is not a readable text file"),
    }
}

/// What `PolicyFile::choose` would find from the folder `here`, as a commit has it.
pub fn project_policy_at(repo: &Repo, commit: &str, here: &Path) -> Result<Option<PolicyFile>> {
    let here = if here.starts_with(&repo.root) {
        here
    } else {
        &repo.root
    };
    PolicyFile::of_project(here, &repo.root, &|path| policy_file_at(repo, commit, path))
}

/// If the change edits the policy file, the policy with the new exceptions set apart.
fn guard_exceptions(change: &ChangeSet, policy: &Policy) -> Option<Policy> {
    let file = change.file(policy::FILE_NAME)?;
    Some(policy.with_proposed_exceptions(
        &secret_settings(change.before(file).as_deref()),
        &secret_settings(change.after(file).as_deref()),
    ))
}

/// A policy file that is absent or broken has no exceptions.
fn secret_settings(text: Option<&str>) -> SecretSettings {
    let file = PolicyFile {
        origin: String::new(),
        text: text.unwrap_or_default().to_owned(),
    };
    file.settings()
        .map(|settings| settings.secrets)
        .unwrap_or_default()
}
