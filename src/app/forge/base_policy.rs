//! Finds the policy file that judges a range.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::job::Range;
use crate::app::inspect::{policy_file_at, project_policy_at};
use crate::base::paths;
use crate::base::text::abbreviate;
use crate::git::Repo;
use crate::policy::{self, PolicyFile};

/// The policy as the base has it, so that the change does not judge itself.
pub fn policy_file(
    repo: &Repo,
    range: &Range,
    named: Option<&Path>,
    notes: &mut Vec<String>,
) -> Result<Option<PolicyFile>> {
    let Some(path) = policy_path(repo, named)? else {
        return PolicyFile::choose(named, None);
    };
    // A repository's first push has no earlier policy to answer to.
    let base = range.base.as_deref().unwrap_or(&range.head);
    if let Some(file) = policy_file_at(repo, base, &path)? {
        return Ok(Some(file));
    }
    if policy_file_at(repo, &range.head, &path)?.is_some() {
        notes.push(format!(
            "This change adds `{path}`, which takes effect once it is merged."
        ));
    } else if let Some(named) = named {
        // An absolute path may name a file that an earlier step wrote.
        ensure!(
            named.is_absolute(),
            "the policy file {path} does not exist in the base commit {}",
            abbreviate(base)
        );
        return PolicyFile::choose(Some(named), None);
    }
    if named.is_some() {
        Ok(None)
    } else {
        project_policy_at(repo, base, &std::env::current_dir()?)
    }
}

/// The policy file's path in the repository. `None` if the named one lies outside.
pub fn policy_path(repo: &Repo, named: Option<&Path>) -> Result<Option<String>> {
    let Some(named) = named else {
        return Ok(Some(policy::FILE_NAME.to_owned()));
    };
    let named = std::path::absolute(named).context("cannot locate the policy file")?;
    Ok(paths::inside(&repo.root, &named))
}
