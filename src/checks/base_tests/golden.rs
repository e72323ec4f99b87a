//! Finds the expected outputs that tests compare with, wherever the project keeps them.

use std::collections::BTreeSet;

use crate::base::paths;
use crate::git::{ChangeSet, Entry};
use crate::source::{self, Role};

/// In the name of a file or of a folder above it.
const WORDS: [&str; 9] = [
    "golden",
    "goldens",
    "expected",
    "approved",
    "verified",
    "snapshot",
    "snapshots",
    "baseline",
    "baselines",
];

/// Of these changed files, the data that only tests use: its path says so, or only tests name it.
pub fn among<'a>(files: &[&'a Entry], change: &ChangeSet) -> BTreeSet<&'a str> {
    let old = files
        .iter()
        .filter(|file| !file.before.is_empty())
        .map(|file| super::earlier_path(file).as_str());
    let data: Vec<&str> = old.filter(|path| is_data(path)).collect();
    let (mut golden, unsure): (BTreeSet<&str>, BTreeSet<&str>) =
        data.iter().partition(|path| has_golden_name(path));
    // A test may check that the manual is current, and that is no expected output.
    let unsure: Vec<&str> = unsure
        .into_iter()
        .filter(|path| Role::of(path) != Role::Docs)
        .collect();
    golden.extend(named_by(Role::is_for_testing, &unsure, change));
    // What the product reads belongs to the new code.
    let candidates: Vec<&str> = golden.iter().copied().collect();
    &golden - &named_by(|role| role == Role::Source, &candidates, change)
}

fn is_data(path: &str) -> bool {
    let is_hidden = path.split('/').any(|name| name.starts_with('.'));
    matches!(Role::of(path), Role::Other | Role::Config | Role::Docs)
        && !is_hidden
        && !source::is_code(path)
        && !source::is_manifest(path)
        && !paths::file_name(path).contains("lock")
}

fn has_golden_name(path: &str) -> bool {
    let lowered = path.to_lowercase();
    let mut words = lowered.split(['/', '.', '-', '_']);
    words.any(|word| WORDS.contains(&word)) && !lowered.starts_with("docs/")
}

/// The paths whose file and folder are both named by some code that has the role.
fn named_by<'a>(
    has_role: fn(Role) -> bool,
    paths: &[&'a str],
    change: &ChangeSet,
) -> BTreeSet<&'a str> {
    let mut named = BTreeSet::new();
    let names = aho_corasick::AhoCorasick::new(paths.iter().map(|path| paths::file_name(path)));
    let Some(names) = names.ok().filter(|_| !paths.is_empty()) else {
        return named;
    };
    let files = change.head_files().iter();
    let code: Vec<_> = files
        .filter(|file| source::is_code(&file.path) && has_role(Role::of(&file.path)))
        .collect();
    change.read_each(&code, |file, text| {
        let found: BTreeSet<usize> = names
            .find_overlapping_iter(text)
            .map(|name| name.pattern().as_usize())
            .collect();
        named.extend(found.into_iter().map(|index| paths[index]).filter(|path| {
            let folder = paths::parent(path);
            folder == paths::parent(&file.path) || text.contains(paths::file_name(folder))
        }));
    });
    named
}
