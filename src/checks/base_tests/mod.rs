//! Puts the base's tests and runner configuration back on the new code, in a scratch copy.

mod golden;
pub(super) mod steering;

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{CheckRun, Ending, Job, Scratch};
use crate::base::{paths, store};
use crate::git::{ChangeSet, Entry, Repo};
use crate::policy::Policy;
use crate::source::layout::{self, Language, Role};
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
                control.ending == Ending::Passed,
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
        .any(|path| job.holds(path) && (Role::of(path).is_for_testing() || path.ends_with(".rs")))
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
        } else if is_new_here && Role::of(path) == Role::Test && !is_rust_module(path) {
            tidying.push((path.clone(), Edit::Remove));
        }
        let Some(blob) = file.before.first() else {
            continue;
        };
        if steers_run(earlier, file, job, change)
            || golden.contains(earlier.as_str())
            || Role::of(earlier).is_for_testing() && !went_with_its_code(file, change)
        {
            edits.push((earlier.clone(), Edit::Restore(blob.clone())));
        } else if let Some(text) = partly_restored(file, job, change) {
            edits.push((path.clone(), Edit::Write(text)));
        }
    }
    (edits, tidying)
}

/// The new code names it in a `mod` line, so it cannot be taken away.
fn is_rust_module(path: &str) -> bool {
    path.ends_with(".rs") && paths::file_name(paths::parent(path)) != "tests"
        || path.contains("src/") && path.ends_with(".rs")
}

fn went_with_its_code(test: &Entry, change: &ChangeSet) -> bool {
    let is_its_source = |other: &Entry| {
        Role::of(&other.path) == Role::Source
            && layout::stem(&other.path) == layout::tested_name(&test.path)
    };
    test.after.is_none()
        && change
            .files
            .iter()
            .any(|other| other.after.is_none() && is_its_source(other))
}

/// The new file with the base's test settings or inline tests, if the change touched those.
fn partly_restored(file: &Entry, job: &Job, change: &ChangeSet) -> Option<String> {
    if file.path.ends_with(".rs") {
        return with_inline_tests(&change.before(file)?, &change.after(file)?);
    }
    steering::with_old_settings(file, job, change)
}

/// Swaps a Rust file's top-level test modules for the base's. Their place in the file does not matter.
fn with_inline_tests(before: &str, after: &str) -> Option<String> {
    let split = |text: &str| {
        let lines: Vec<&str> = text.lines().collect();
        let mut blocks = layout::inline_test_lines(text, Language::Rust);
        blocks.retain(|block| lines[*block.start() - 1].starts_with("#["));
        let (mut code, mut tests) = (String::new(), String::new());
        for (index, line) in lines.iter().enumerate() {
            // An attribute just above a block, such as `#[ignore]`, belongs to it.
            let last = index
                + lines[index..]
                    .iter()
                    .take_while(|line| line.starts_with("#[") && line.ends_with(']'))
                    .count()
                    .max(1);
            let part = if blocks.iter().any(|block| block.contains(&last)) {
                &mut tests
            } else {
                &mut code
            };
            part.extend([*line, "\n"]);
        }
        (code, tests)
    };
    let ((_, old_tests), (code, new_tests)) = (split(before), split(after));
    (!old_tests.is_empty() && old_tests != new_tests).then(|| code + &old_tests)
}
