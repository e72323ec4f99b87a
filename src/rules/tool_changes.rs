//! What a change does to the settings of linters, test runners and coverage tools.
//!
//! Settings are paired by tool and not by file, so that moving them to another file changes nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::edit::{Edit, Unreadable};
use crate::base::paths;
use crate::git::{ChangeSet, TreeFile};
use crate::project::tools::{self, Check, Duty, Strictness, Tool};
use crate::source::{self, Role};

/// A tool's settings in one version, with the edit that they were read from.
pub struct Configured<'a> {
    pub edit: &'a Edit<'a>,
    pub tool: Tool,
}

#[derive(Default)]
struct Folder<'a> {
    before: Vec<Configured<'a>>,
    after: Vec<Configured<'a>>,
}

pub struct ToolChanges<'a> {
    change: &'a ChangeSet<'a>,
    duties: &'static [Duty],
    /// By the folder that the settings are in after the change.
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The tools that each folder has after the change, changed or not, as far as they were needed.
    standing: RefCell<HashMap<String, Rc<[Tool]>>>,
}

/// The settings that one tool has in one folder. A side is absent if the changed files hold none.
pub struct ToolChange<'c> {
    pub edit: &'c Edit<'c>,
    pub before: Option<&'c Tool>,
    pub after: Option<&'c Tool>,
}

impl<'a> ToolChanges<'a> {
    pub fn read(
        change: &'a ChangeSet<'a>,
        edits: &'a [Edit<'a>],
        duties: &'static [Duty],
        mut unreadable: impl FnMut(&Edit, Unreadable),
    ) -> Self {
        let mut folders: BTreeMap<&str, Folder> = BTreeMap::new();
        for edit in edits {
            match edit.parse(|path, text, read| tools::parse(path, text, duties, read)) {
                Ok(versions) => {
                    let folder = folders.entry(paths::parent(edit.path)).or_default();
                    let configured = |tool| Configured { edit, tool };
                    folder
                        .before
                        .extend(versions.before.into_iter().flatten().map(configured));
                    folder
                        .after
                        .extend(versions.after.into_iter().flatten().map(configured));
                }
                Err(reason) => unreadable(edit, reason),
            }
        }
        Self {
            change,
            duties,
            folders,
            standing: RefCell::default(),
        }
    }

    pub fn pairs(&self) -> Vec<ToolChange<'_>> {
        self.folders.values().flat_map(Folder::pairs).collect()
    }

    /// The changed settings that hold for a folder after the change: its own, and those above it.
    pub fn changed_above<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'s Tool> {
        let folders = paths::folders_above(path).filter_map(|folder| self.folders.get(folder));
        folders.flat_map(|folder| &folder.after).map(|it| &it.tool)
    }

    /// Whether any settings beside or above the path, changed or not, pass the test.
    pub fn any_above(&self, path: &str, test: impl Fn(&Tool) -> bool) -> bool {
        paths::folders_above(path).any(|folder| self.standing_in(folder).iter().any(&test))
    }

    fn standing_in(&self, folder: &str) -> Rc<[Tool]> {
        let read = |path: &str| self.change.head_text(path);
        let load = || {
            let files = self
                .change
                .head_files_in(folder)
                .iter()
                .map(|file| file.path.as_str());
            files
                .filter(|path| {
                    paths::parent(path) == folder && tools::is_settings_file(path, self.duties)
                })
                .filter_map(|path| tools::parse(path, &read(path)?, self.duties, &read).ok())
                .flatten()
                .collect()
        };
        let mut standing = self.standing.borrow_mut();
        standing
            .entry(folder.to_owned())
            .or_insert_with(load)
            .clone()
    }

    /// The files of this role that the tool worked on before the change, and that none works on now.
    pub fn dropped_files(&self, before: &Tool, after: &Tool, role: Role) -> Vec<String> {
        if before.files == after.files || before.folder() != after.folder() {
            return Vec::new();
        }
        let is_dropped = |path: &&str| {
            before.files.selects(path) == Some(true)
                && after.files.selects(path) == Some(false)
                && Role::of(path) == role
                && !self.was_left_out(path, before)
                && !self.any_above(path, |other| takes_over(self.change, other, after, path))
        };
        let mut files: Vec<&TreeFile> = self.change.head_files_in(before.folder()).iter().collect();
        files.retain(|file| {
            before.files.could_select(&file.path)
                && !tools::is_settings_file(&file.path, self.duties)
        });
        if files.is_empty() {
            let examples: BTreeSet<String> = [before, after]
                .iter()
                .flat_map(|it| it.files.examples())
                .collect();
            return examples
                .iter()
                .map(String::as_str)
                .filter(is_dropped)
                .map(String::from)
                .collect();
        }
        files.retain(|file| existed(self.change, &file.path) && is_dropped(&file.path.as_str()));
        let mut dropped = Vec::new();
        if !files.is_empty() {
            self.change.read_each(&files, |file, text| {
                dropped.extend((!source::is_marked_generated(text)).then(|| file.path.clone()));
            });
        }
        dropped
    }

    /// Whether a second file of the tool, such as `.eslintignore`, left the path out already.
    fn was_left_out(&self, path: &str, tool: &Tool) -> bool {
        let folders = paths::folders_above(path).filter_map(|folder| self.folders.get(folder));
        let mut earlier = folders.flat_map(|folder| &folder.before).map(|it| &it.tool);
        earlier.any(|other| {
            other.is_supplement != tool.is_supplement
                && other.name() == tool.name()
                && other.files.selects(path) == Some(false)
        })
    }
}

/// Whether other settings see to a file that `tool` gives up. They must lie closer to it, or lie
/// beside the tool's and be aimed at it: those of a parent folder, or for any file, often never run.
fn takes_over(change: &ChangeSet, other: &Tool, tool: &Tool, path: &str) -> bool {
    let is_other = other.path != tool.path && !other.is_supplement && !tool.is_supplement;
    let is_same_work = match tool.reader.duty {
        Duty::Lints => other.name() == tool.name(),
        duty => other.reader.duty == duty,
    };
    let is_placed_for_it = if other.folder() == tool.folder() {
        other.files.included != other.defaults().files.included
            && (other.files.names_folders() || change.file(&other.path).is_some())
    } else {
        paths::is_within(other.folder(), tool.folder())
    };
    is_other && is_same_work && is_placed_for_it && other.files.selects(path) != Some(false)
}

/// Whether the file was at this path before the change.
pub fn existed(change: &ChangeSet, path: &str) -> bool {
    change
        .file(path)
        .is_none_or(|file| !file.before.is_empty() && file.renamed_from.is_none())
}

impl Folder<'_> {
    fn pairs(&self) -> Vec<ToolChange<'_>> {
        let mut unpaired: Vec<&Configured> = self.before.iter().collect();
        let mut pairs: Vec<ToolChange> = self
            .after
            .iter()
            .map(|new| ToolChange {
                edit: new.edit,
                before: None,
                after: Some(&new.tool),
            })
            .collect();
        // First the settings that stay in their file, then those that move to another.
        for must_stay in [true, false] {
            for (pair, new) in pairs
                .iter_mut()
                .zip(&self.after)
                .filter(|(it, _)| it.before.is_none())
            {
                let position = unpaired.iter().position(|old| {
                    std::ptr::eq(old.tool.reader, new.tool.reader)
                        && (!must_stay || old.edit.path == new.edit.path)
                });
                pair.before = position.map(|index| &unpaired.swap_remove(index).tool);
            }
        }
        let gone = unpaired.into_iter();
        pairs.extend(gone.map(|old| ToolChange {
            edit: old.edit,
            before: Some(&old.tool),
            after: None,
        }));
        pairs
    }
}

/// The checks that are less strict than before, apart from those that something else makes up for.
pub fn lowered_checks<'t>(before: &'t Tool, after: &'t Tool) -> Vec<&'t Check> {
    let all: BTreeSet<&Check> = before.levels.keys().chain(after.levels.keys()).collect();
    let mut lowered: Vec<&Check> = all
        .into_iter()
        .filter(|check| after.level_of(check) < before.level_of(check))
        .filter(|check| !is_made_up_for(check, before, after))
        .collect();
    // `strict` is short for what it implies. It is named in their place, and is no loss without them.
    let is_implied = |check: &Check| before.implied_by_strict.contains(&check.name.as_str());
    if let Some(strict) = lowered.iter().position(|check| check.name == "strict") {
        if lowered.iter().any(|check| is_implied(check)) {
            lowered.retain(|check| !is_implied(check));
        } else if !before.implied_by_strict.is_empty() {
            lowered.remove(strict);
        }
    }
    lowered
}

fn is_made_up_for(check: &Check, before: &Tool, after: &Tool) -> bool {
    let (old, new) = (before.level_of(check), after.level_of(check));
    let strict = Check::new("strict", "");
    let gains_preset = !after.presets.is_subset(&before.presets);
    let gains_strict = after.level_of(&strict) > before.level_of(&strict);
    // An exception from checks that the same change brings in leaves the whole stricter.
    let is_new_exception = (gains_preset || gains_strict) && old == Strictness::UNSET;
    let is_left_to_preset =
        (gains_preset || after.may_inherit_any) && !after.levels.contains_key(check);
    let moved_here = before.levels.iter().any(|(other, level)| {
        other.name == check.name && *level <= new && !after.levels.contains_key(other)
    });
    // A plugin's rule takes the place of the one with its name, or the rule moves to another scope.
    let has_successor = after.levels.iter().any(|(other, level)| {
        let is_namesake = paths::file_name(&other.name) == paths::file_name(&check.name);
        let is_new = other.name != check.name || !before.levels.contains_key(other);
        is_namesake && is_new && other != check && *level >= old.max(Strictness::WARNS)
    });
    is_new_exception || is_left_to_preset || has_successor || moved_here && !check.scope.is_empty()
}
