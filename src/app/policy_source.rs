//! Which version of the policy judges a change, and which policy files have no say.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::base::paths;
use crate::base::text::abbreviate;
use crate::git::{self, Blob, ChangeSet, Repo};
use crate::policy::{self, FILE_NAME, Policy, PolicyFile, Selection};

/// One file as a commit has it. A path outside the repository has no versions, and is read from the disk.
fn read_at(repo: &Repo, commit: &str, path: &str) -> Result<Option<PolicyFile>> {
    let Some(path) = paths::inside(&repo.root, &repo.root.join(path)) else {
        return PolicyFile::in_folder(&repo.root, path);
    };
    let origin = format!("{path} at {}", abbreviate(commit));
    match repo.file_at(commit, &path)? {
        None => Ok(None),
        Some(Blob::Text(text)) => Ok(Some(PolicyFile::new(origin, text))),
        Some(Blob::Missing) => bail!(
            "cannot read {origin}: its content is missing from this clone, or it links to no file of that commit"
        ),
        Some(Blob::Binary | Blob::TooLarge) => bail!("{origin} is not a readable text file"),
    }
}

fn policy_file_at(repo: &Repo, commit: &str, path: &str) -> Result<Option<PolicyFile>> {
    PolicyFile::read_whole(path, &|path| read_at(repo, commit, path))
}

/// What `PolicyFile::choose` would find from the folder `here`, as a commit has it.
pub fn project_policy_at(repo: &Repo, commit: &str, here: &Path) -> Result<Option<PolicyFile>> {
    let here = if here.starts_with(&repo.root) {
        here
    } else {
        &repo.root
    };
    PolicyFile::of_project(here, &repo.root, &|path| read_at(repo, commit, path))
}

/// The commits from `base` to `head`, which must not choose the policy that judges them.
pub struct Range<'a> {
    pub repo: &'a Repo,
    pub base: &'a str,
    pub head: &'a str,
}

impl Range<'_> {
    /// The base's policy over the floor. `named` is from `--config`.
    pub fn policy(&self, named: Option<&Path>, flags: &Selection) -> Result<Policy> {
        let mut notices = Vec::new();
        let file = self.policy_file(named, &mut notices)?;
        let floor = flags
            .floor
            .as_deref()
            .map(|path| self.floor(path))
            .transpose()?;
        let mut policy = policy::load(PolicyFile::over_floor(file, floor).as_ref(), flags)?;
        policy.notices.extend(notices);
        Ok(policy)
    }

    fn policy_file(
        &self,
        named: Option<&Path>,
        notices: &mut Vec<String>,
    ) -> Result<Option<PolicyFile>> {
        let Some(path) = policy_path(self.repo, named)? else {
            return PolicyFile::choose(named, None);
        };
        let at_base = match named {
            Some(_) => policy_file_at(self.repo, self.base, &path)?,
            None => project_policy_at(self.repo, self.base, &std::env::current_dir()?)?,
        };
        if at_base.as_ref().is_some_and(|file| file.path == path) {
            return Ok(at_base);
        }
        if let Some(added) = policy_file_at(self.repo, self.head, &path)? {
            // The settings of claude-code-safety-hooks are a policy too.
            if at_base.is_some() {
                notices.push(format!(
                    "This change adds `{path}`, which takes effect once it is merged."
                ));
                return Ok(at_base);
            }
            notices.push(format!(
                "This change adds `{path}`. Its checks and its settings for commit messages and missing tests \
                 apply already; the rest takes effect once it is merged."
            ));
            return added.adopted_part().map(Some);
        }
        let Some(named) = named else {
            return Ok(at_base);
        };
        // An absolute path may name a file that an earlier step wrote.
        ensure!(
            named.is_absolute(),
            "the policy file {path} does not exist in the base commit {}",
            abbreviate(self.base)
        );
        PolicyFile::choose(Some(named), None)
    }

    /// A floor that the repository itself tracks is the base's. Any other is read from the disk.
    fn floor(&self, named: &Path) -> Result<PolicyFile> {
        if let Some(path) = policy_path(self.repo, Some(named))? {
            if let Some(file) = policy_file_at(self.repo, self.base, &path)? {
                return Ok(file);
            }
            ensure!(
                policy_file_at(self.repo, self.head, &path)?.is_none(),
                "this change adds the floor {path}, which must come from outside it"
            );
        }
        PolicyFile::named(named)
    }
}

/// The policy file's path in the repository. `None` if the named one lies outside.
pub fn policy_path(repo: &Repo, named: Option<&Path>) -> Result<Option<String>> {
    let Some(named) = named else {
        return Ok(Some(FILE_NAME.to_owned()));
    };
    let named = std::path::absolute(named).context("cannot locate the policy file")?;
    Ok(paths::inside(&repo.root, &named))
}

/// A sentence for each nested policy file that seems to govern a changed file.
pub fn nested_beside(root: &Path, change: &ChangeSet, policy: &Policy) -> Vec<String> {
    let changed = change.files.iter().filter(|file| file.after.is_some());
    let folders: BTreeSet<&str> = changed
        .flat_map(|file| paths::folders_above(&file.path))
        .collect();
    let candidates = folders
        .into_iter()
        .map(|folder| paths::join(folder, FILE_NAME));
    let is_there = |path: &String| {
        change
            .file(path)
            .map_or_else(|| root.join(path).exists(), |file| file.after.is_some())
    };
    candidates
        .filter(is_there)
        .filter_map(|path| nested_notice(&path, policy))
        .collect()
}

/// The policy's own notices, and one for each nested policy file in the work tree.
pub fn all_notices(root: &Path, policy: &Policy) -> Vec<String> {
    let files = git::visible_files(root, true).unwrap_or_default();
    let nested = files
        .iter()
        .filter_map(|file| nested_notice(&file.path, policy));
    policy.notices.iter().cloned().chain(nested).collect()
}

fn nested_notice(path: &str, policy: &Policy) -> Option<String> {
    let is_ignored = path != FILE_NAME
        && paths::file_name(path) == FILE_NAME
        && !policy.paths.iter().any(|it| it == path);
    is_ignored.then(|| format!("{path} is ignored: only the {FILE_NAME} at the repository's root is read. Use `overrides` there."))
}
