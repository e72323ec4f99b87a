use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::local_policy;
use crate::cli::{Format, GitHook, Selection};
use crate::config::Policy;
use crate::doctor::PROBE_VARIABLE;
use crate::finding::Level;
use crate::git::{self, Repo};
use crate::inspect::{Scope, inspect, push};
use crate::report::{self, Report, Status};
use crate::subject::{CommitMessage, MessageOrigin, Subject};
use crate::{rules, text};

pub fn run(hook: &GitHook, config: Option<&Path>) -> Result<Status> {
    ensure!(std::env::var_os(PROBE_VARIABLE).is_none(), "refusing, because {PROBE_VARIABLE} is set");
    let policy = local_policy(config, &Selection::default())?;
    let report = match hook {
        GitHook::PreCommit => {
            let repo = Repo::discover(".")?;
            inspect(&repo, &Scope::staged(&repo)?, &policy, None)?
        }
        GitHook::CommitMsg { file } => check_message(file, &policy)?,
        GitHook::PrePush { .. } => {
            let mut updates = Vec::new();
            std::io::stdin().read_to_end(&mut updates).context("cannot read the ref updates")?;
            push::inspect(&Repo::discover(".")?, &text::decode(&updates), &policy)?
        }
    };
    let status = report.status(Level::Deny);
    // A hook with nothing to say stays out of the way.
    if !report.findings.is_empty() || !report.gaps.is_empty() {
        report::print_to_stderr(&report.render(Format::Text, status))?;
    }
    Ok(status)
}

fn check_message(file: &Path, policy: &Policy) -> Result<Report> {
    let written = text::read(file).with_context(|| format!("cannot read the message in {}", file.display()))?;
    let text = git::stored_message(&written)?;
    let mut report = Report::new("the commit message", policy);
    report.checked.commits = 1;
    let origin = if git::concludes_merge(file) { MessageOrigin::MergeDraft } else { MessageOrigin::Draft };
    let message = CommitMessage { text: &text, origin };
    rules::judge(&Subject::Message(&message), policy, &mut report);
    Ok(report)
}
