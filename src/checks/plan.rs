//! Which checks a change calls for, and in which folders.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::{Job, typescript};
use crate::base::values::Globs;
use crate::base::{paths, wildcard};
use crate::git::ChangeSet;
use crate::policy::{Check, CheckPreset, Occasion, Policy};
use crate::project::manifests::workspace::Graph;
use crate::source::Role;

/// The jobs, or for one that cannot be set up, the reason.
pub fn plan(
    policy: &Policy,
    occasion: Option<Occasion>,
    change: &ChangeSet,
    root: &Path,
) -> Vec<Result<Job, String>> {
    let packages = LazyCell::new(|| packages(change));
    let mut planned = Vec::new();
    for check in due(policy, occasion) {
        let mut touched: Vec<&str> = change.touched_paths().collect();
        if !check.paths.is_empty() || !check.nearest.is_empty() || check.preset.is_some() {
            touched.extend(files_of_dependents(check, change, &packages));
        }
        touched.retain(|path| check.paths.selects(path));
        planned.extend(jobs(check, &touched, change, root));
    }
    planned
}

/// A sentence for each pattern in `paths` that no file matches, since it may be why a check never runs.
pub fn unmatched_patterns(
    policy: &Policy,
    occasion: Option<Occasion>,
    change: &ChangeSet,
) -> Vec<String> {
    let in_submodules = LazyCell::new(|| change.files_in_submodules());
    let mut sentences = Vec::new();
    for check in due(policy, occasion) {
        for pattern in check
            .paths
            .patterns()
            .filter(|pattern| !pattern.starts_with('!'))
        {
            let glob = Globs::from_iter([pattern]);
            let present = change.head_files().iter().map(|file| file.path.as_str());
            if !change
                .touched_paths()
                .chain(present)
                .any(|path| glob.matches(path))
                && !in_submodules.iter().any(|path| glob.matches(path))
            {
                let name = [&check.name, &check.run]
                    .into_iter()
                    .find(|name| !name.is_empty());
                let name = name.map_or("typecheck", String::as_str);
                sentences.push(format!(
                    "The pattern `{pattern}` in the `paths` of check `{name}` matches no file."
                ));
            }
        }
    }
    sentences
}

fn due(policy: &Policy, occasion: Option<Occasion>) -> impl Iterator<Item = &Check> {
    let checks = policy.checks.iter();
    checks.filter(move |check| {
        check.on_the_spot || check.when.iter().any(|when| Some(when.0) == occasion)
    })
}

fn packages(change: &ChangeSet) -> Graph {
    let files = change.head_files().iter();
    let manifests: Vec<_> = files
        .filter(|file| Graph::reads(&file.path) && Role::of(&file.path) != Role::Generated)
        .collect();
    let mut graph = Graph::default();
    if manifests.len() > 1 {
        change.read_each(&manifests, |file, text| graph.add(&file.path, text));
    }
    graph
}

/// The files of the packages that depend on a changed one. They count as changed too.
fn files_of_dependents<'a>(check: &Check, change: &'a ChangeSet, packages: &Graph) -> Vec<&'a str> {
    let reaches_others = |path: &&str| {
        !matches!(Role::of(path), Role::Docs | Role::Test) && !check.paths.excludes(path)
    };
    let changed = change.touched_paths().filter(reaches_others);
    let changed: BTreeSet<&str> = changed
        .filter_map(|path| packages.package_of(path))
        .collect();
    let dependents = packages.dependents(&changed);
    if dependents.is_empty() {
        return Vec::new();
    }
    let files = change.head_files().iter().map(|file| file.path.as_str());
    files
        .filter(|path| {
            packages
                .package_of(path)
                .is_some_and(|package| dependents.contains(package))
        })
        .collect()
}

fn jobs(
    check: &Check,
    touched: &[&str],
    change: &ChangeSet,
    root: &Path,
) -> Vec<Result<Job, String>> {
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
        typescript::jobs(check, touched, change, root)
    } else if !check.nearest.is_empty() {
        let projects = Projects::marked_by(&check.nearest, change);
        let dirs: BTreeSet<&str> = touched
            .iter()
            .filter_map(|path| projects.nearest(path))
            .collect();
        dirs.into_iter().map(job).collect()
    } else if check.on_the_spot || check.paths.is_empty() || !touched.is_empty() {
        vec![job(check
            .dir
            .trim_start_matches("./")
            .trim_end_matches('/'))]
    } else {
        Vec::new()
    }
}

/// The folders that hold a marker file.
pub struct Projects<'a>(HashSet<&'a str>);

impl<'a> Projects<'a> {
    /// A marker is a file's name, which may have a `*`, or a path from the folder.
    pub fn marked_by(markers: &[impl AsRef<str>], change: &'a ChangeSet) -> Self {
        let mut folders = HashSet::new();
        for marker in markers.iter().map(AsRef::as_ref) {
            folders.extend(change.head_files().iter().filter_map(|file| {
                let folder = paths::folders_above(&file.path).nth(marker.matches('/').count())?;
                let inside = file.path[folder.len()..].trim_start_matches('/');
                wildcard::matches(marker, inside).then_some(folder)
            }));
        }
        Self(folders)
    }

    pub fn nearest<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::folders_above(path).find(|folder| self.0.contains(folder))
    }
}
