//! Checks what a job asks about, and gathers all that the reports need.

use std::path::Path;

use anyhow::{Error, Result};

use super::job::{Approval, Job, Range};
use super::prefetch;
use crate::app::cli::CiArgs;
use crate::app::inspect::{Scope, inspect};
use crate::app::policy_source;
use crate::base::finding::Level;
use crate::git::{Hunks, Repo};
use crate::policy::{Occasion, Policy};
use crate::rules::commit_message::exempt::is_bot;
use crate::rules::subject::{CommitMessage, MessageOrigin, Subject};
use crate::rules::{self, Finding, Report};
use crate::secrets::Redacted;

/// The rules that find nothing unless the project's commands run.
const RUNNING_RULES: [&str; 3] = ["check-failed", "base-tests", "uncovered-lines"];

pub struct Outcome {
    pub report: Report,
    pub reproduce: Option<Redacted>,
    /// Where inline comments can go. `None` unless the pull request's head was checked.
    pub hunks: Option<Hunks>,
    /// `None` without `ask` findings.
    pub approval: Option<Approval>,
}

impl Outcome {
    pub fn failed(error: &Error) -> Self {
        let mut outcome = Self::unchecked();
        outcome.report.gap(format!("{error:#}"));
        outcome
    }

    fn unchecked() -> Self {
        Self {
            report: Report::of_nothing(),
            reproduce: None,
            hunks: None,
            approval: None,
        }
    }
}

pub fn check(job: &dyn Job, args: &CiArgs, config: Option<&Path>) -> Result<Outcome> {
    let repo = job.checkout()?;
    let Some(range) = job.range(&repo, args.base.as_deref(), args.head.as_deref())? else {
        let mut outcome = Outcome::unchecked();
        outcome
            .report
            .note("The push deleted a branch or tag, so it has no commits.");
        return Ok(outcome);
    };
    let mut notes = Vec::new();
    if let Err(error) = prefetch::contents(&repo, &range) {
        notes.push(format!(
            "This partial clone's files were fetched one by one, because {error:#}."
        ));
    }
    let commits = policy_source::Range {
        repo: &repo,
        // A repository's first push has no earlier policy to answer to.
        base: range.base.as_deref().unwrap_or(&range.head),
        head: &range.head,
    };
    let policy = commits.policy(config, &args.selection)?;

    let mut scope = Scope::range(&repo, range.base.as_deref(), &range.head)?;
    if range.test_merge.is_some() {
        scope.must_be_checked_out.clone_from(&range.test_merge);
    }
    scope.checks_refused = job.checks_refused();
    scope.base_policy_path = policy_source::policy_path(&repo, config)?;
    scope.reuses_results = false;
    let mut report = inspect(&repo, &scope, &policy, Some(Occasion::Ci))?;
    notes.iter().for_each(|note| report.note(note));
    let pull = job.pull_request();
    if let Some(pull) = &pull
        && let Some(text) = pull.title
        && policy.commit.pr_title
        && !is_bot(pull.author, "")
    {
        let title = CommitMessage {
            text,
            origin: MessageOrigin::PullRequestTitle,
        };
        rules::judge(&Subject::Message(&title), &policy, &mut report);
    }
    let reproduce = Some(
        policy
            .scanner()
            .redact(&local_command(&range, args, config)),
    );
    let is_pull_head = pull.is_some_and(|pull| pull.head == range.head);
    let hunks = (is_pull_head && !args.no_comments).then(|| {
        let placed = report
            .by_gravity()
            .into_iter()
            .filter(|finding| finding.head_line.is_some());
        let paths: Vec<&str> = placed
            .filter_map(|finding| finding.path.as_deref())
            .collect();
        // Without hunks, every finding goes to the summary.
        repo.hunks(&scope.base, &range.head, &paths)
            .unwrap_or_default()
    });
    let approval = asks(&report).next().map(|_| {
        let runs_checks = scope.checks_refused.is_none()
            && asks(&report).any(|ask| RUNNING_RULES.contains(&ask.rule));
        job.approval(&repo, &range, &|base, head| {
            let mut part = Scope::range(&repo, base, head)?;
            part.base_policy_path.clone_from(&scope.base_policy_path);
            needs_approval(&repo, part, &policy, runs_checks)
        })
    });
    Ok(Outcome {
        report,
        reproduce,
        hunks,
        approval,
    })
}

fn asks(report: &Report) -> impl Iterator<Item = &Finding> {
    report
        .findings
        .iter()
        .filter(|finding| finding.level == Level::Ask)
}

/// Judges one part of the range alone. The whole range's report already has the gaps in its files.
fn needs_approval(
    repo: &Repo,
    mut scope: Scope,
    policy: &Policy,
    runs_checks: bool,
) -> Result<bool> {
    scope.reuses_results = false;
    scope.checks_refused = (!runs_checks).then_some("no finding depends on them");
    let report = inspect(repo, &scope, policy, Some(Occasion::Ci))?;
    Ok(asks(&report).next().is_some() || runs_checks && !report.gaps.is_empty())
}

fn local_command(range: &Range, args: &CiArgs, config: Option<&Path>) -> String {
    let mut command = match &range.base {
        Some(base) => format!("banister check --base {base} --head {}", range.head),
        None => "banister check --all".to_owned(),
    };
    let selection = &args.selection;
    let lists = [("only", &selection.only), ("skip", &selection.skip)];
    let lists = lists
        .into_iter()
        .filter(|(_, ids)| !ids.is_empty())
        .map(|(flag, ids)| (flag, ids.join(",")));
    let runs = selection.run.iter().map(|run| ("run", run.clone()));
    for (flag, value) in config
        .map(|path| ("config", path.display().to_string()))
        .into_iter()
        .chain(
            selection
                .floor
                .iter()
                .map(|path| ("floor", path.display().to_string())),
        )
        .chain(lists)
        .chain(runs)
    {
        command += &format!(" --{flag} '{}'", value.replace('\'', r"'\''"));
    }
    if selection.prove {
        command += " --prove";
    }
    command
}
