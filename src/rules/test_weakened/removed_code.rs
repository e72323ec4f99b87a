//! What the change removes from the product, which its tests may follow.

use std::collections::{BTreeSet, HashSet};

use super::inventory::old_path;
use crate::git::Entry;
use crate::layout::{self, Language, Role};
use crate::paths;
use crate::subject::ChangeSet;
use crate::test_suite::names::Names;

#[derive(Default)]
pub struct RemovedCode<'a> {
    names: HashSet<String>,
    files: Vec<&'a str>,
}

impl<'a> RemovedCode<'a> {
    /// `survivors` gives the names that tests used before and after. A name that one of them gave up was only renamed.
    pub fn of<'t>(
        change: &'a ChangeSet,
        survivors: impl Iterator<Item = (&'t BTreeSet<String>, &'t BTreeSet<String>)>,
    ) -> Self {
        let mut removed = Self::default();
        let mut declared = HashSet::new();
        for file in change.files.iter().filter(|file| !Role::of(old_path(file)).is_for_testing()) {
            let Some(language) = Language::of(old_path(file)) else { continue };
            let names = |text: Option<std::rc::Rc<str>>| Names::of(text.as_deref().unwrap_or_default(), language);
            let (before, after) = (names(change.before(file)), names(change.after(file)));
            if file.after.is_none() {
                removed.files.push(&file.path);
            }
            removed.names.extend(before.declared.iter().filter(|name| !after.mentioned.contains(*name)).cloned());
            declared.extend(after.declared.into_iter().filter(|name| !before.declared.contains(name)));
        }
        removed.names.retain(|name| name.len() > 2 && !declared.contains(name));
        for (before, after) in survivors {
            let is_replaced = !after.is_subset(before);
            for name in before.iter().filter(|name| is_replaced || after.contains(*name)) {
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
        let is_subject = |source: &&str| {
            let name = layout::tested_name(&file.path);
            layout::stem(source) == name || paths::file_name(paths::parent(source)) == name
        };
        let project = paths::folders_above(&file.path).find(|folder| !layout::is_test_folder(paths::file_name(folder)));
        let lost_project = || {
            let inside = paths::join(project.unwrap_or_default(), "");
            self.files.iter().any(|source| source.starts_with(&inside))
                && !change.head_files().iter().any(|other| other.path.starts_with(&inside))
        };
        let is_source = self.files.contains(&file.path.as_str()) && !layout::stem(&file.path).contains("test");
        let lost_subject = self.files.iter().any(|source| *source != file.path && is_subject(source));
        file.after.is_none() && (is_source || lost_subject || lost_project())
    }
}
