use std::path::Path;

use anyhow::{Context, Result};

use super::local_policy;
use crate::app::cli::CheckArgs;
use crate::app::inspect::{Scope, both, inspect};
use crate::app::policy_source::Range;
use crate::app::report;
use crate::base::finding::Level;
use crate::base::threads;
use crate::git::Repo;
use crate::policy::{self, Occasion};
use crate::rules::{Report, Status};

pub fn run(args: &CheckArgs, config: Option<&Path>) -> Result<Status> {
    let report = match &args.base {
        Some(base) => check_range(base, args, config)?,
        None => check_here(&Repo::discover(".")?, args, config)?,
    };
    let status = report.status(Level::Ask);
    report::print(&report::render(&report, args.format, status))?;
    Ok(status)
}

fn check_range(base: &str, args: &CheckArgs, config: Option<&Path>) -> Result<Report> {
    let head = args.head.as_deref().unwrap_or("HEAD");
    let (commits, located) = threads::join(
        || Repo::commits_around(".", base, head),
        || Repo::discover_with(".", [base, head]),
    );
    let (repo, [base_id, head_id]) = located?;
    let repo = &repo;
    // `require` says what is wrong with a revision.
    let base = base_id.map_or_else(|| repo.require(base), Ok)?;
    let head = head_id.map_or_else(|| repo.require(head), Ok)?;
    let policy = || match config {
        Some(_) => local_policy(config, &args.selection),
        None => Range {
            repo,
            base: &base,
            head: &head,
        }
        .policy(None, &args.selection),
    };
    let scope = || match commits {
        // The head's name may have moved on between the two questions.
        Ok(commits) if commits.last().is_some_and(|last| last.id == head) => {
            Scope::of_commits(repo, Some(&base), &head, commits)
        }
        _ => Scope::range(repo, Some(&base), &head),
    };
    let (policy, mut scope) = both(policy, scope)?;
    scope.excludes_uncommitted = args.head.is_some() || std::env::var_os("CI").is_none();
    scope.base_policy_path = config.is_none().then(|| policy::FILE_NAME.to_owned());
    inspect(repo, &scope, &policy, Some(Occasion::Ci))
}

fn check_here(repo: &Repo, args: &CheckArgs, config: Option<&Path>) -> Result<Report> {
    let policy = local_policy(config, &args.selection)?;
    if args.staged {
        let (head, unmerged) = both(|| repo.resolve("HEAD"), || repo.unmerged())?;
        let mut scope = Scope::staged(repo, head.as_deref());
        let gap = |path| {
            format!(
                "{path} was not checked: it has a merge conflict; resolve it, then `git add` it"
            )
        };
        scope.gaps.extend(unmerged.iter().map(gap));
        inspect(repo, &scope, &policy, None)
    } else if args.all {
        inspect(repo, &Scope::every_file(repo)?, &policy, None)
    } else {
        let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
        let (repo, scope) = Scope::branch(repo, scratch.path(), policy.protected())?;
        inspect(&repo, &scope, &policy, Some(Occasion::Ci))
    }
}
