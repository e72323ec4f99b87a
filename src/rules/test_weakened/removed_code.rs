//! What the change removes from the product, which its tests may follow.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::inventory::old_path;
use crate::base::{paths, threads};
use crate::git::{ChangeSet, Entry, TreeFile};
use crate::source::layout::{self, Language, Role};
use crate::source::test_suite::names::Names;

const FILES_AT_ONCE: usize = 64;

#[derive(Default)]
pub struct RemovedCode<'a> {
    names: HashSet<String>,
    files: BTreeSet<&'a str>,
    /// The same files, by their own name and by their folder's.
    by_name: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> RemovedCode<'a> {
    /// `survivors` gives the names that tests used before and after. A name that one of them gave up was only renamed.
    pub fn of<'t>(
        change: &'a ChangeSet,
        survivors: impl Iterator<Item = (&'t BTreeSet<String>, &'t BTreeSet<String>)>,
    ) -> Self {
        let mut removed = Self::default();
        let mut declared = HashSet::new();
        let product = change
            .files
            .iter()
            .filter(|file| !Role::of(old_path(file)).is_for_testing());
        let product: Vec<_> = product
            .filter_map(|file| Some((file, Language::of(old_path(file))?)))
            .collect();
        change.preload(product.iter().map(|(file, _)| *file));
        for (file, (before, after)) in product
            .chunks(FILES_AT_ONCE)
            .flat_map(|files| read_names(files, change))
        {
            if file.after.is_none() {
                removed.files.insert(&file.path);
                for name in [
                    layout::stem(&file.path),
                    paths::file_name(paths::parent(&file.path)),
                ] {
                    removed.by_name.entry(name).or_default().push(&file.path);
                }
            }
            removed.names.extend(
                before
                    .declared
                    .iter()
                    .filter(|name| !after.mentioned.contains(*name))
                    .cloned(),
            );
            declared.extend(
                after
                    .declared
                    .into_iter()
                    .filter(|name| !before.declared.contains(name)),
            );
        }
        removed
            .names
            .retain(|name| name.len() > 2 && !declared.contains(name));
        for (before, after) in survivors {
            let is_replaced = !after.is_subset(before);
            for name in before
                .iter()
                .filter(|name| is_replaced || after.contains(*name))
            {
                removed.names.remove(name);
            }
        }
        removed
    }

    pub fn is_used_by(&self, names: &BTreeSet<String>) -> bool {
        names.iter().any(|name| self.names.contains(name))
    }

    /// Whether this file was deleted with the source that it is named for, or with its whole project.
    pub fn took_along(&self, file: &Entry, change: &ChangeSet) -> bool {
        let project = paths::folders_above(&file.path)
            .find(|folder| !layout::is_test_folder(paths::file_name(folder)));
        let lost_project = || {
            let inside = paths::join(project.unwrap_or_default(), "");
            let is_left = |files: &[TreeFile]| {
                let first = files.get(files.partition_point(|other| other.path < inside));
                first.is_some_and(|other| other.path.starts_with(&inside))
            };
            self.files
                .range(inside.as_str()..)
                .next()
                .is_some_and(|source| source.starts_with(&inside))
                && !is_left(change.head_files())
        };
        let is_source =
            self.files.contains(file.path.as_str()) && !layout::stem(&file.path).contains("test");
        let mut subjects = self
            .by_name
            .get(layout::tested_name(&file.path))
            .into_iter()
            .flatten();
        let lost_subject = subjects.any(|source| *source != file.path);
        file.after.is_none() && (is_source || lost_subject || lost_project())
    }
}

/// Each file with its names before and after.
fn read_names<'a>(
    files: &[(&'a Entry, Language)],
    change: &ChangeSet,
) -> Vec<(&'a Entry, (Names, Names))> {
    let texts: Vec<_> = files
        .iter()
        .map(|(file, _)| [change.before(file), change.after(file)])
        .collect();
    let texts: Vec<_> = texts
        .iter()
        .map(|pair| {
            pair.each_ref()
                .map(|text| text.as_deref().unwrap_or_default())
        })
        .collect();
    let read = |side: usize| -> Vec<Names> {
        texts
            .iter()
            .zip(files)
            .map(|(pair, (_, language))| Names::of(pair[side], *language))
            .collect()
    };
    let (before, after) = threads::join(|| read(0), || read(1));
    files
        .iter()
        .map(|(file, _)| *file)
        .zip(before.into_iter().zip(after))
        .collect()
}
