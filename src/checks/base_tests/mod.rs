//! Puts the base's tests and runner configuration back on the new code, in a scratch copy.

mod golden;
pub(super) mod steering;
mod test_code;

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{CheckRun, Ending, Job, Scratch};
use crate::base::store;
use crate::git::{ChangeSet, Entry, Repo};
use crate::policy::Policy;
use crate::source::inline_tests::Parted;
use crate::source::{self, Role, suite};
use steering::steers_run;

/// By path.
type Edits = Vec<(String, Edit)>;

#[derive(Debug)]
enum Edit {
    /// The base's blob, at the base's path.
    Restore(String),
    Write(String),
    Remove,
}

/// What must be put back for a job to run the base's tests.
pub struct Restoration {
    /// Never empty.
    edits: Edits,
    /// These only keep new tests out of the way.
    tidying: Edits,
}

impl Restoration {
    /// `None` if the change leaves the base's tests as they were, so that the job itself has run them.
    pub fn of(job: &Job, change: &ChangeSet) -> Option<Self> {
        let (edits, tidying) = edits(job, change);
        (!edits.is_empty() && had_tests(job, change)).then_some(Self { edits, tidying })
    }

    pub fn first_path(&self) -> &str {
        &self.edits[0].0
    }

    /// The same for the same edits.
    pub fn id(&self) -> String {
        store::key(format!("{:?}", (&self.edits, &self.tidying)))
    }

    pub fn run(
        &self,
        job: &Job,
        repo: &Repo,
        head: &str,
        policy: &Policy,
        deadline: Option<Instant>,
    ) -> Result<CheckRun> {
        let scratch = Scratch::of(repo, head)?;
        for (path, edit) in self.tidying.iter().chain(&self.edits) {
            apply(edit, path, &scratch, repo).with_context(|| format!("cannot put back {path}"))?;
        }
        let run = job.run(&scratch.site(), policy, deadline)?;
        // The next copy takes over this one's warm build.
        drop(scratch);
        if run.ending != Ending::Passed {
            // The copy itself may be at fault, and then the failure says nothing about the change.
            let control = job.run(&Scratch::of(repo, head)?.site(), policy, deadline)?;
            let last_line = control.output.lines().last().unwrap_or_default();
            ensure!(
                control.ending.is_green(),
                "check `{}` does not pass in a scratch copy even with the new tests ({last_line})",
                job.name()
            );
        }
        Ok(run)
    }
}

fn apply(edit: &Edit, path: &str, scratch: &Scratch, repo: &Repo) -> Result<()> {
    match edit {
        Edit::Remove => scratch.remove(path),
        Edit::Restore(blob) => scratch.write(path, repo.blob_bytes(blob)?),
        Edit::Write(text) => scratch.write(path, text),
    }
}

/// A project whose first tests come with this change has none to go back to.
fn had_tests(job: &Job, change: &ChangeSet) -> bool {
    let added: HashSet<&str> = change
        .files
        .iter()
        .filter(|file| file.before.is_empty())
        .map(|file| file.path.as_str())
        .collect();
    let kept = change
        .head_files()
        .iter()
        .map(|file| &file.path)
        .filter(|path| !added.contains(path.as_str()));
    let touched = change
        .files
        .iter()
        .filter(|file| !file.before.is_empty())
        .map(earlier_path);
    kept.chain(touched)
        .any(|path| job.holds(path) && Role::of(path).is_for_testing())
        || change
            .files
            .iter()
            .any(|file| job.holds(&file.path) && old_inline_tests(file, change).is_some())
        || holds_inline_tests(job, change)
}

/// Whether a source file that the change leaves alone may have tests in it.
fn holds_inline_tests(job: &Job, change: &ChangeSet) -> bool {
    let files = change.head_files().iter();
    let sources: Vec<_> = files
        .filter(|file| {
            job.holds(&file.path)
                && change.file(&file.path).is_none()
                && Role::of(&file.path) == Role::Source
        })
        .collect();
    let mut is_found = false;
    change.read_each(&sources, |file, text| {
        is_found = is_found || suite::has_signs_of_tests(&file.path, text)
    });
    is_found
}

pub(super) fn has_tests(job: &Job, change: &ChangeSet) -> bool {
    let mut files = change.head_files().iter();
    files.any(|file| job.holds(&file.path) && Role::of(&file.path) == Role::Test)
}

fn earlier_path(file: &Entry) -> &String {
    file.renamed_from.as_ref().unwrap_or(&file.path)
}

/// The edits that call for a run, and those that only keep new tests out of its way.
fn edits(job: &Job, change: &ChangeSet) -> (Edits, Edits) {
    let (mut edits, mut tidying) = (Vec::new(), Vec::new());
    let files = change.files.iter();
    let files: Vec<&Entry> = files
        .filter(|file| job.concerns(&file.path) || job.concerns(earlier_path(file)))
        .collect();
    let golden = golden::among(&files, change);
    for file in files {
        let (path, earlier) = (&file.path, earlier_path(file));
        let is_new_here = file.after.is_some() && (file.before.is_empty() || path != earlier);
        if is_new_here && steers_run(path, file, job, change) {
            edits.push((path.clone(), Edit::Remove));
        } else if is_new_here && Role::of(path) == Role::Test && suite::module_name(path).is_none()
        {
            // A module that the new code declares cannot be taken away.
            tidying.push((path.clone(), Edit::Remove));
        }
        let Some(blob) = file.before.first() else {
            continue;
        };
        let restored = (earlier.clone(), Edit::Restore(blob.clone()));
        if steers_run(earlier, file, job, change) || golden.contains(earlier.as_str()) {
            edits.push(restored);
        } else if Role::of(earlier).is_for_testing() {
            if only_gains_tests(file, change) {
                tidying.push(restored);
            } else if !went_with_its_code(file, change) {
                edits.push(restored);
            }
        } else if let Some(text) = steering::with_old_settings(file, job, change) {
            edits.push((path.clone(), Edit::Write(text)));
        } else if let Some(old_tests) = old_inline_tests(file, change)
            && let Some(new) = change.after(file).map(|text| Parted::of(path, &text))
            && new.tests != old_tests
        {
            let is_addition = test_code::only_adds_tests(path, &old_tests, &new.tests);
            let list = if is_addition {
                &mut tidying
            } else {
                &mut edits
            };
            list.push((path.clone(), Edit::Write(new.with_tests(&old_tests))));
        }
    }
    (edits, tidying)
}

fn only_gains_tests(file: &Entry, change: &ChangeSet) -> bool {
    let versions = change.before(file).zip(change.after(file));
    file.renamed_from.is_none()
        && versions
            .is_some_and(|(before, after)| test_code::only_adds_tests(&file.path, &before, &after))
}

fn old_inline_tests(file: &Entry, change: &ChangeSet) -> Option<String> {
    let text = suite::is_readable(&file.path).then(|| change.before(file))??;
    let parted =
        suite::has_signs_of_tests(&file.path, &text).then(|| Parted::of(&file.path, &text))?;
    Some(parted.tests).filter(|tests| !tests.is_empty())
}

fn went_with_its_code(test: &Entry, change: &ChangeSet) -> bool {
    let is_its_source = |other: &Entry| {
        Role::of(&other.path) == Role::Source
            && source::stem(&other.path) == source::tested_name(&test.path)
    };
    test.after.is_none()
        && change
            .files
            .iter()
            .any(|other| other.after.is_none() && is_its_source(other))
}
