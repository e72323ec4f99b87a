//! Which checks a change calls for, and in which folders.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Job, typescript};
use crate::base::{paths, wildcard};
use crate::git::ChangeSet;
use crate::policy::{Check, CheckPreset, Occasion, Policy};

/// The jobs, or for one that cannot be set up, the reason.
pub fn plan(
    policy: &Policy,
    occasion: Option<Occasion>,
    change: &ChangeSet,
    root: &Path,
) -> Vec<Result<Job, String>> {
    let is_due = |check: &&Check| {
        check.on_the_spot || check.when.iter().any(|when| Some(when.0) == occasion)
    };
    policy
        .checks
        .iter()
        .filter(is_due)
        .flat_map(|check| jobs(check, change, root))
        .collect()
}

fn jobs(check: &Check, change: &ChangeSet, root: &Path) -> Vec<Result<Job, String>> {
    let changed = change
        .files
        .iter()
        .flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    let mut selected = changed
        .map(String::as_str)
        .filter(|path| check.paths.selects(path));
    let job = |dir: &str| {
        Ok(Job {
            check: check.clone(),
            command: check.run.clone(),
            dir: dir.to_owned(),
        })
    };
    if check
        .preset
        .is_some_and(|preset| preset.0 == CheckPreset::Typescript)
    {
        typescript::jobs(check, selected, change, root)
    } else if !check.nearest.is_empty() {
        let projects: BTreeSet<&str> = selected
            .filter_map(|path| nearest(path, &check.nearest, change))
            .collect();
        projects.into_iter().map(job).collect()
    } else if check.on_the_spot || check.paths.is_empty() || selected.next().is_some() {
        vec![job(check
            .dir
            .trim_start_matches("./")
            .trim_end_matches('/'))]
    } else {
        Vec::new()
    }
}

/// The closest folder above `path` that holds a file named like one of the markers.
pub fn nearest<'a>(
    path: &'a str,
    markers: &[impl AsRef<str>],
    change: &ChangeSet,
) -> Option<&'a str> {
    let holds = |folder: &str, marker: &str| {
        let is_like = |path: &str| {
            paths::parent(path) == folder && wildcard::matches(marker, paths::file_name(path))
        };
        if marker.contains('*') {
            change.head_files().iter().any(|file| is_like(&file.path))
        } else {
            change.head_file(&paths::join(folder, marker)).is_some()
        }
    };
    paths::folders_above(path)
        .find(|folder| markers.iter().any(|marker| holds(folder, marker.as_ref())))
}
