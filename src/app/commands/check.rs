use std::path::Path;

use anyhow::{Context, Result};

use super::local_policy;
use crate::app::cli::CheckArgs;
use crate::app::inspect::{Scope, both, inspect};
use crate::app::policy_source::Range;
use crate::app::report;
use crate::base::finding::Level;
use crate::git::Repo;
use crate::policy::{self, Occasion};
use crate::rules::{Report, Status};

pub fn run(args: &CheckArgs, config: Option<&Path>) -> Result<Status> {
    let repo = Repo::discover(".")?;
    let report = match &args.base {
        Some(base) => check_range(&repo, base, args, config)?,
        None => check_here(&repo, args, config)?,
    };
    let status = report.status(Level::Ask);
    report::print(&report::render(&report, args.format, status))?;
    Ok(status)
}

fn check_range(repo: &Repo, base: &str, args: &CheckArgs, config: Option<&Path>) -> Result<Report> {
    let (base, head) = both(
        || repo.require(base),
        || repo.require(args.head.as_deref().unwrap_or("HEAD")),
    )?;
    let policy = || match config {
        Some(_) => local_policy(config, &args.selection),
        None => Range {
            repo,
            base: &base,
            head: &head,
        }
        .policy(None, &args.selection),
    };
    let (policy, mut scope) = both(policy, || Scope::range(repo, Some(&base), &head))?;
    scope.excludes_uncommitted = args.head.is_some() || std::env::var_os("CI").is_none();
    scope.base_policy_path = config.is_none().then(|| policy::FILE_NAME.to_owned());
    inspect(repo, &scope, &policy, Some(Occasion::Ci))
}

fn check_here(repo: &Repo, args: &CheckArgs, config: Option<&Path>) -> Result<Report> {
    let policy = local_policy(config, &args.selection)?;
    if args.staged {
        let (mut scope, unmerged) = both(|| Scope::staged(repo), || repo.unmerged())?;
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
