//! Walks a change and shows its parts to the rules. `check`, `ci` and the hooks all come through here.

mod check_runs;
mod content;
pub mod earlier;
mod proof;
pub mod push;
mod scan;
mod scope;
mod screening;
mod successors;

use anyhow::Result;

pub use scope::{Scope, both};

use crate::app::policy_source;
use crate::checks::coverage::Coverage;
use crate::git::{ChangeSet, Entry, Repo, Revision};
use crate::policy::{self, Occasion, Policy, PolicyFile, Settings};
use crate::rules::commit_message::exempt::is_agents_opening;
use crate::rules::subject::inventory::Inventory;
use crate::rules::subject::{CommitMessage, MessageOrigin, Subject};
use crate::rules::{self, Report};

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
    // One git can start up while another lists the changes.
    repo.prepare_to_read()?;
    let screens = rules::screens(policy, scope.is_inventory);
    // A screen builds its searcher on first use, which can also happen meanwhile.
    let prepare = || Ok(screens.iter().any(|screen| screen("")));
    let (_, (mut files, history)) = both(prepare, || scope.read(repo, pairs_renames))?;
    follow_policy_link(repo, scope, &mut files)?;
    let change = ChangeSet::new(repo, files, scope.head.clone(), &scope.commits);
    report.checked.commits = scope.commits.len();
    report.checked.files = change.files.len();
    for notice in policy_source::nested_beside(&repo.root, &change, policy) {
        report.note(notice);
    }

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
    let proof = proof::judge(repo, scope, &change, policy, occasion, &mut report)?;
    if !scope.is_inventory {
        rules::judge(&Subject::Change(&change, &coverage), policy, &mut report);
        if policy.enables("test-weakened") || policy.enables("vacuous-test") {
            let tests = Subject::Tests {
                change: &change,
                inventory: &Inventory::of(&change),
                proof: proof.as_ref(),
            };
            rules::judge(&tests, policy, &mut report);
        }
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

/// If the change edits the policy file, the policy with the new exceptions set apart.
fn guard_exceptions(change: &ChangeSet, policy: &Policy) -> Option<Policy> {
    let file = change.file(policy::FILE_NAME)?;
    Some(policy.with_proposed_exceptions(
        &settings_of(change.before(file).as_deref()),
        &settings_of(change.after(file).as_deref()),
    ))
}

/// A policy file that is absent or broken has no exceptions.
fn settings_of(text: Option<&str>) -> Settings {
    let file = PolicyFile::new(policy::FILE_NAME, text.unwrap_or_default());
    file.settings().unwrap_or_default()
}
