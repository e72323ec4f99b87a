use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::{CiArgs, Format};
use crate::config::{self, Occasion, PolicyFile};
use crate::finding::Level;
use crate::git::{Hunks, Repo, abbreviate};
use crate::github::{Client, Event, Range, comments, runner};
use crate::inspect::{Scope, inspect, policy_file_at};
use crate::report::markdown::Summary;
use crate::report::{self, Report, Status, annotations};
use crate::rules::{self, commit_message::exempt::is_bot};
use crate::secrets::Scanner;
use crate::subject::{CommitMessage, MessageOrigin, Subject};

const BLOCKING: Level = Level::Ask;

struct Outcome {
    report: Report,
    reproduce: Option<String>,
    /// Where inline comments can go. `None` unless the pull request's head was checked.
    hunks: Option<Hunks>,
}

pub fn run(args: &CiArgs, config: Option<&Path>) -> Result<Status> {
    let (event, outcome) = match Event::from_environment() {
        Ok(event) => {
            let outcome = check(&event, args, config);
            (event, outcome)
        }
        Err(error) => (Event::default(), Err(error)),
    };
    let Outcome { mut report, reproduce, hunks } = outcome.unwrap_or_else(|error| {
        let mut outcome = Outcome::unchecked();
        outcome.report.gap(format!("{error:#}"));
        outcome
    });
    if let Some(path) = &args.sarif
        && let Err(error) = std::fs::write(path, report.render(Format::Sarif, report.status(BLOCKING)))
    {
        report.gap(format!("cannot write {}: {error}", path.display()));
    }

    // The verdict. Nothing below may change it.
    let status = report.status(BLOCKING);

    let summary = Summary { report: &report, status, reproduce: reproduce.as_deref() };
    // The runner reads commands from both streams, so a document can have standard output to itself.
    let is_document = matches!(args.format, Format::Json | Format::Sarif);
    let log = if is_document { report::print_to_stderr } else { report::print };
    match args.format {
        Format::Text => log(&runner::without_commands(&report.render(Format::Text, status)))?,
        // A JSON escape keeps the runner from obeying `##[command]` inside a string.
        Format::Json | Format::Sarif => report::print(&report.render(args.format, status).replace("##[", "#\\u0023["))?,
        Format::Github => {}
    }
    log(&annotations::render(&report))?;
    let mut problems = Vec::new();
    problems.extend(runner::append("GITHUB_OUTPUT", &outputs(&report, status)).err());
    problems.extend(runner::append("GITHUB_STEP_SUMMARY", &summary.render(runner::MAX_SUMMARY_BYTES, |_| false)).err());
    if let Some(pull) = event.pull_request.as_ref().filter(|_| !args.no_comments) {
        match Client::from_environment() {
            Ok(client) => problems.extend(comments::publish(&client, pull, &args.id, &summary, hunks.as_ref())),
            Err(_) if report.is_clean() => {}
            Err(error) => problems.push(error.context("no comments were posted")),
        }
    }
    for problem in problems {
        let message = Scanner::default().redact(&format!("{problem:#}"));
        log(&annotations::command("warning", &[("title", "Banister".to_owned())], &message))?;
    }
    Ok(status)
}

impl Outcome {
    fn unchecked() -> Self {
        let mut report = Report::default();
        (report.scope, report.policy) = ("nothing".to_owned(), "no policy".to_owned());
        Self { report, reproduce: None, hunks: None }
    }
}

fn check(event: &Event, args: &CiArgs, config: Option<&Path>) -> Result<Outcome> {
    let repo = runner::checkout()?;
    let Some(range) = Range::of(event, &repo, args.base.as_deref(), args.head.as_deref())? else {
        let mut outcome = Outcome::unchecked();
        outcome.report.notes.push("The push deleted a branch or tag, so it has no commits.".to_owned());
        return Ok(outcome);
    };
    let mut notes = Vec::new();
    let file = policy_file(&repo, &range, config, &mut notes)?;
    let policy = config::load(file.as_ref(), &args.selection)?;

    let mut scope = Scope::range(&repo, range.base.as_deref(), &range.head)?;
    if range.test_merge.is_some() {
        scope.must_be_checked_out.clone_from(&range.test_merge);
    }
    scope.checks_refused = event.is_privileged().then_some(
        "pull_request_target would hand the change's code a write token; run them under pull_request, and skip \
         `check-failed` here",
    );
    let mut report = inspect(&repo, &scope, &policy, Some(Occasion::Ci))?;
    report.notes.extend(notes);
    let pull = event.pull_request.as_ref().filter(|pull| policy.commit.pr_title && !is_bot(pull.author(), ""));
    if let Some(text) = pull.and_then(|pull| pull.title.as_deref()) {
        let title = CommitMessage { text, origin: MessageOrigin::PullRequestTitle };
        rules::judge(&Subject::Message(&title), &policy, &mut report);
    }
    let reproduce = Some(policy.scanner().redact(&local_command(&range, args, config)));
    let is_pull_head = event.pull_request.as_ref().is_some_and(|pull| pull.head.sha.as_str() == range.head);
    let hunks = (is_pull_head && !args.no_comments).then(|| {
        let placed = report.by_gravity().into_iter().filter(|finding| finding.head_line.is_some());
        let paths: Vec<&str> = placed.filter_map(|finding| finding.path.as_deref()).collect();
        // Without hunks, every finding goes to the summary.
        repo.hunks(&scope.base, &range.head, &paths).unwrap_or_default()
    });
    Ok(Outcome { report, reproduce, hunks })
}

/// The policy as the base has it, so that the change does not judge itself.
fn policy_file(
    repo: &Repo,
    range: &Range,
    named: Option<&Path>,
    notes: &mut Vec<String>,
) -> Result<Option<PolicyFile>> {
    let path = match named.map(|named| path_in(repo, named)).transpose()? {
        Some(Some(path)) => path,
        Some(None) => return PolicyFile::choose(named, None),
        None => config::FILE_NAME.to_owned(),
    };
    // A repository's first push has no earlier policy to answer to.
    let base = range.base.as_deref().unwrap_or(&range.head);
    if let Some(file) = policy_file_at(repo, base, &path)? {
        return Ok(Some(file));
    }
    if policy_file_at(repo, &range.head, &path)?.is_some() {
        notes.push(format!("This change adds `{path}`, which takes effect once it is merged."));
    } else if let Some(named) = named {
        // An absolute path may name a file that an earlier step wrote.
        ensure!(named.is_absolute(), "the policy file {path} does not exist in the base commit {}", abbreviate(base));
        return PolicyFile::choose(Some(named), None);
    }
    Ok(None)
}

/// The path as git names it, if it is inside the repository. Links are not followed: the change controls them.
fn path_in(repo: &Repo, path: &Path) -> Result<Option<String>> {
    let mut absolute = PathBuf::new();
    for part in std::path::absolute(path).context("cannot locate the policy file")?.components() {
        if part == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(part);
        }
    }
    let inside = absolute.strip_prefix(&repo.root).ok();
    Ok(inside.map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
}

fn local_command(range: &Range, args: &CiArgs, config: Option<&Path>) -> String {
    let mut command = match &range.base {
        Some(base) => format!("banister check --base {base} --head {}", range.head),
        None => "banister check --all".to_owned(),
    };
    let selection = &args.selection;
    let lists = [("only", &selection.only), ("skip", &selection.skip)];
    let lists = lists.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(flag, ids)| (flag, ids.join(",")));
    let runs = selection.run.iter().map(|run| ("run", run.clone()));
    for (flag, value) in config.map(|path| ("config", path.display().to_string())).into_iter().chain(lists).chain(runs)
    {
        command += &format!(" --{flag} '{}'", value.replace('\'', r"'\''"));
    }
    command
}

fn outputs(report: &Report, status: Status) -> String {
    let result = match status {
        Status::Passed => "passed",
        Status::Blocked => "blocked",
        Status::CouldNotCheck => "error",
    };
    let blocking = report.findings.iter().filter(|finding| finding.level >= BLOCKING).count();
    format!("result={result}\nfindings={}\nblocking={blocking}\ngaps={}\n", report.findings.len(), report.gaps.len())
}
