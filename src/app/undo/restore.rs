//! Brings files back from a snapshot. What is in their place is saved first, or else moved aside.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::app::state::snapshots::{Kind, SavedFile, Snapshot, Store};
use crate::git;
use crate::secrets::Scanner;

const DRAFT_PREFIX: &str = ".banister-draft-";

pub struct Restoration<'a> {
    store: &'a Store,
    snapshot: &'a Snapshot,
    pub steps: Vec<Step<'a>>,
}

/// A saved file that the work tree does not have as it was.
pub struct Step<'a> {
    pub file: &'a SavedFile,
    pub is_missing: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// The snapshot of how things were just before.
    pub before: Option<String>,
    /// What was in the way and could not be saved, and its new name.
    pub moved: Vec<(PathBuf, PathBuf)>,
    pub failures: Vec<anyhow::Error>,
}

impl<'a> Restoration<'a> {
    /// Of the files at or below `paths`, or of all if there are none.
    pub fn plan(store: &'a Store, snapshot: &'a Snapshot, paths: &[PathBuf]) -> Self {
        let root = &snapshot.root;
        let steps = (snapshot.files.iter())
            .filter(|file| paths.is_empty() || paths.iter().any(|it| file.path.starts_with(it)))
            .filter_map(|file| {
                let is_missing = obstacle_above(root, &file.path).is_some()
                    || Kind::at(&root.join(&file.path)).is_none();
                (is_missing || !file.is_in(root)).then_some(Step { file, is_missing })
            });
        Self {
            store,
            snapshot,
            steps: steps.collect(),
        }
    }

    pub fn carry_out(&self) -> Result<Outcome> {
        let (before, unsaved) = self
            .save_present()
            .context("nothing was changed, because the present state cannot be saved")?;
        let mut outcome = Outcome {
            before,
            ..Outcome::default()
        };
        for Step { file, .. } in &self.steps {
            if let Err(error) = self.restore(file, unsaved.contains(&file.path), &mut outcome) {
                let failure = error.context(format!("cannot restore {}", file.path.display()));
                outcome.failures.push(failure);
            }
        }
        Ok(outcome)
    }

    /// The new snapshot's id, and the files that it lacks.
    fn save_present(&self) -> Result<(Option<String>, HashSet<PathBuf>)> {
        let root = &self.snapshot.root;
        // The repository may be what broke. The files that get replaced are saved without it.
        let listing = super::list(root).ok().flatten().unwrap_or_default();
        let command = Scanner::default().redact(&format!("banister undo {}", self.snapshot.id));
        let mut request = super::request(root, listing, command);
        let replaced = (self.steps.iter().map(|step| step.file.path.clone()))
            .filter(|path| obstacle_above(root, path).is_none());
        request.paths.splice(..0, replaced);
        let saved = self.store.save(request)?;
        let unsaved = saved.left_out.into_iter().map(|(path, _)| path);
        Ok((saved.id, unsaved.collect()))
    }

    fn restore(&self, file: &SavedFile, is_unsaved: bool, outcome: &mut Outcome) -> Result<()> {
        let root = &self.snapshot.root;
        let content = self.store.objects.read(&file.id)?;
        let target = root.join(&file.path);
        let is_in_the_way =
            || target.symlink_metadata().is_ok() && (is_unsaved || Kind::at(&target).is_none());
        let obstacle =
            obstacle_above(root, &file.path).or_else(|| is_in_the_way().then_some(&*file.path));
        if let Some(obstacle) = obstacle {
            let aside = free_name(root, obstacle);
            fs::rename(root.join(obstacle), root.join(&aside))?;
            outcome.moved.push((obstacle.to_owned(), aside));
        }
        let folder = target.parent().unwrap_or(root);
        fs::create_dir_all(folder)?;
        let mut drafts = tempfile::Builder::new();
        drafts.prefix(DRAFT_PREFIX);
        let draft = match file.kind {
            Kind::File { mode } => {
                let mut draft = drafts.tempfile_in(folder)?;
                draft.as_file_mut().write_all(&content)?;
                set_mode(draft.as_file(), mode)?;
                draft.into_temp_path()
            }
            Kind::Link => drafts
                .make_in(folder, |draft| symlink(git::path_from(&content), draft))?
                .into_temp_path(),
        };
        Ok(draft.persist(&target)?)
    }
}

/// A file or link where the path needs a folder. Through a link, a write could land anywhere.
fn obstacle_above<'p>(root: &Path, path: &'p Path) -> Option<&'p Path> {
    let above = path.ancestors().skip(1).filter(|folder| *folder != "");
    above
        .filter(|folder| (root.join(folder).symlink_metadata()).is_ok_and(|it| !it.is_dir()))
        .last()
}

fn free_name(root: &Path, path: &Path) -> PathBuf {
    let mut name = path.with_added_extension("before-undo");
    let mut number = 1;
    while root.join(&name).symlink_metadata().is_ok() {
        number += 1;
        name = path.with_added_extension(format!("before-undo-{number}"));
    }
    name
}

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;

#[cfg(unix)]
fn set_mode(file: &fs::File, mode: u32) -> std::io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_file: &fs::File, _mode: u32) -> std::io::Result<()> {
    Ok(())
}
