use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::local_policy;
use crate::app::cli::GitHook;
use crate::app::doctor::PROBE_VARIABLE;
use crate::app::inspect::{Scope, both, inspect, push};
use crate::app::policy_source::project_policy_at;
use crate::app::report::{self, Format, brief};
use crate::app::state::log;
use crate::base::finding::Level;
use crate::base::{paths, text};
use crate::git::{self, Repo};
use crate::policy::{self, Policy, Selection};
use crate::rules::subject::{CommitMessage, MessageOrigin, Subject};
use crate::rules::{self, Report, Status};

pub fn run(hook: &GitHook, config: Option<&Path>) -> Result<Status> {
    ensure!(
        std::env::var_os(PROBE_VARIABLE).is_none(),
        "refusing, because {PROBE_VARIABLE} is set"
    );
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let local = || local_policy(config, &Selection::default());
    let (policy, report) = match hook {
        GitHook::PreCommit => {
            let (policy, (repo, [head])) = both(local, || Repo::discover_with(".", ["HEAD"]))?;
            let report = inspect(&repo, &Scope::staged(&repo, head.as_deref()), &policy, None)?;
            (policy, report)
        }
        GitHook::CommitMsg { file } => {
            let policy = local()?;
            let report = check_message(file, &policy)?;
            (policy, report)
        }
        GitHook::PrePush { remote, url } => {
            let repo = Repo::discover_even_bare(".")?;
            let policy = if repo.is_bare && config.is_none() {
                policy_at_head(&repo)?
            } else {
                local()?
            };
            let remote = url.as_deref().or(remote.as_deref());
            let report = push::inspect(&repo, &ref_updates(&repo)?, remote, &policy)?;
            (policy, report)
        }
    };
    let status = report.status(Level::Deny);
    // A hook with nothing to say stays out of the way.
    if !report.findings.is_empty() || !report.gaps.is_empty() {
        report::print_to_stderr(&report::render(&report, Format::Text, status))?;
    }
    if status != Status::Passed {
        log_refusal(hook, &report, &policy, &paths::real(&here));
    }
    Ok(status)
}

fn log_refusal(hook: &GitHook, report: &Report, policy: &Policy, here: &Path) {
    let denials = || {
        report
            .findings
            .iter()
            .filter(|finding| finding.level == Level::Deny)
    };
    let gaps = report.gaps.iter().map(|gap| gap.message.clone());
    let decision = log::Decision {
        verdict: "block",
        rules: denials().map(|finding| finding.rule.to_owned()).collect(),
        command: match hook {
            GitHook::PreCommit => "pre-commit",
            GitHook::CommitMsg { .. } => "commit-msg",
            GitHook::PrePush { .. } => "pre-push",
        },
        reasons: denials()
            .map(brief::headline)
            .chain(gaps)
            .map(String::from)
            .collect(),
    };
    log::record(
        policy,
        paths::work_tree_root(here).unwrap_or(here),
        decision,
    );
}

fn policy_at_head(repo: &Repo) -> Result<Policy> {
    let file = match repo.resolve("HEAD")? {
        Some(head) => project_policy_at(repo, &head, &repo.root)?,
        None => None,
    };
    policy::load(file.as_ref(), &Selection::default())
}

fn ref_updates(repo: &Repo) -> Result<String> {
    let mut updates = Vec::new();
    std::io::stdin()
        .read_to_end(&mut updates)
        .context("cannot read the ref updates")?;
    if updates.is_empty() {
        framework_update(repo)
    } else {
        Ok(text::decode(&updates).into())
    }
}

/// The pre-commit framework keeps git's input to itself, and describes one update in variables.
fn framework_update(repo: &Repo) -> Result<String> {
    let variable = |name: &str| {
        std::env::var(format!("PRE_COMMIT_{name}"))
            .ok()
            .filter(|value| !value.is_empty())
    };
    // It gives no range for a push that includes the root commit.
    let Some(local) = variable("TO_REF").or_else(|| variable("LOCAL_BRANCH")) else {
        return Ok(String::new());
    };
    let old = variable("FROM_REF").map_or(Ok("0".to_owned()), |old| repo.require(&old))?;
    let remote = variable("REMOTE_BRANCH").unwrap_or_else(|| "HEAD".to_owned());
    Ok(format!("{local} {} {remote} {old}", repo.require(&local)?))
}

fn check_message(file: &Path, policy: &Policy) -> Result<Report> {
    let written = text::read(file)
        .with_context(|| format!("cannot read the message in {}", file.display()))?;
    let text = git::stored_message(&written)?;
    let mut report = Report::new("the commit message", policy);
    report.checked.commits = 1;
    let origin = if git::concludes_merge(file) {
        MessageOrigin::MergeDraft
    } else {
        MessageOrigin::Draft
    };
    let message = CommitMessage {
        text: &text,
        origin,
    };
    rules::judge(&Subject::Message(&message), policy, &mut report);
    Ok(report)
}
