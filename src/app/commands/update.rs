//! Refreshes the committed copies of the policies that `extends` takes from other repositories.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::app::{report, setup};
use crate::base::{paths, text};
use crate::git::RemoteCommit;
use crate::policy::extends::{self, GitSource, Source};
use crate::policy::{FILE_NAME, PolicyFile};
use crate::rules::Status;

struct Fetched {
    source: GitSource,
    commit: String,
    text: String,
}

pub fn run(config: Option<&Path>) -> Result<Status> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let (root, policy) = match config {
        Some(path) => (here, path.to_string_lossy()),
        None => (paths::project_root(&here), FILE_NAME.into()),
    };
    let copies = fetch_all(&root, &policy)?;

    let mut lines = Vec::new();
    for (
        path,
        Fetched {
            source,
            commit,
            text,
        },
    ) in &copies
    {
        ensure!(
            !root.join(path).ancestors().take(3).any(Path::is_symlink),
            "{path} leads through a symbolic link; remove the link"
        );
        let old = PolicyFile::in_folder(&root, path)?.map(|old| old.text.replace("\r\n", "\n"));
        if old.as_deref().and_then(extends::copied_text) == Some(text) {
            lines.push(format!("{source} is up to date."));
        } else {
            setup::write(&root.join(path), &source.copy(commit, text), false)
                .with_context(|| format!("cannot write {path}"))?;
            lines.push(format!(
                "Wrote {path} from {source} at {}. Review it and commit it.",
                text::abbreviate(commit)
            ));
        }
    }
    let folder = extends::copies_folder(&policy);
    // Policies that `--config` names may share a folder, and so each other's copies.
    for entry in std::fs::read_dir(root.join(&folder))
        .into_iter()
        .flatten()
        .flatten()
        .filter(|_| config.is_none())
    {
        let path = paths::join(&folder, &entry.file_name().to_string_lossy());
        let is_copy =
            text::read(&entry.path()).is_ok_and(|text| extends::copied_text(&text).is_some());
        if is_copy && !copies.contains_key(&path) {
            std::fs::remove_file(entry.path()).with_context(|| format!("cannot remove {path}"))?;
            lines.push(format!("Removed {path}, which is no longer extended."));
        }
    }
    if lines.is_empty() {
        lines.push(format!("{policy} extends nothing from another repository."));
    }
    report::say(&format!("{}\n", lines.join("\n")))?;
    Ok(Status::Passed)
}

/// By the path of each copy. It fails unless the whole new policy is valid, so that a bad one replaces nothing.
fn fetch_all(root: &Path, policy: &str) -> Result<BTreeMap<String, Fetched>> {
    let on_disk = |path: &str| PolicyFile::in_folder(root, path);
    let file =
        on_disk(policy)?.with_context(|| format!("the policy file {policy} does not exist"))?;
    let folder = root.join(paths::parent(policy));
    // Files of one reference come from one commit.
    let commits = RefCell::new(BTreeMap::new());
    let copies = RefCell::new(BTreeMap::new());
    let file = file.with_extended(policy, &|source| {
        let Source::Git(remote) = source else {
            return extends::read_committed(source, policy, &on_disk);
        };
        let cannot_fetch = || format!("cannot fetch {remote}");
        let mut commits = commits.borrow_mut();
        let commit = match commits.entry((remote.url.clone(), remote.reference.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                RemoteCommit::fetch(&remote.url, &remote.reference, &folder)
                    .with_context(cannot_fetch)?,
            ),
        };
        let text = commit
            .text(&remote.path)
            .with_context(cannot_fetch)?
            .replace("\r\n", "\n");
        let file = PolicyFile::new(remote.to_string(), &text);
        let fetched = Fetched {
            source: remote.clone(),
            commit: commit.id.clone(),
            text,
        };
        copies
            .borrow_mut()
            .insert(remote.copy_path(policy), fetched);
        Ok(file)
    });
    file.policy().context("nothing was changed")?;
    Ok(copies.into_inner())
}
