//! What the change does outside the tests, which may explain what it does to them.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::removed_names::{RemovedNames, surplus_words};
use crate::base::paths;
use crate::base::text;
use crate::git::{ChangeSet, Entry};
use crate::rules::subject::inventory::{Inventory, Located, old_path};
use crate::source::{self, Role};

/// A shorter word is on any changed line by chance.
const MIN_WORD_LENGTH: usize = 4;

pub struct Product<'a> {
    change: &'a ChangeSet<'a>,
    /// The changed files that can alter what a test sees.
    files: Vec<ProductFile<'a>>,
    survivors: &'a [(Located<'a>, Located<'a>)],
    removed_names: OnceCell<RemovedNames>,
    /// The names that tests used before and have not simply lost.
    outlived: OnceCell<HashSet<String>>,
    lost_words: OnceCell<HashSet<String>>,
    deleted: BTreeSet<&'a str>,
    /// The names of the deleted files and of their folders.
    deleted_names: HashSet<&'a str>,
}

struct ProductFile<'a> {
    file: &'a Entry,
    inline_tests: [&'a [Range<usize>]; 2],
}

impl<'a> Product<'a> {
    pub fn of(
        change: &'a ChangeSet<'a>,
        inventory: &'a Inventory,
        survivors: &'a [(Located<'a>, Located<'a>)],
    ) -> Self {
        let suites: HashMap<&str, _> = inventory
            .files
            .iter()
            .map(|it| (it.file.path.as_str(), it))
            .collect();
        let mut files = Vec::new();
        for file in &change.files {
            let role = Role::of(old_path(file));
            let versions = suites.get(file.path.as_str());
            let inline_tests = versions.map_or([&[][..]; 2], |it| {
                [&it.before.inline_tests[..], &it.after.inline_tests[..]]
            });
            let is_test_file = versions
                .is_some_and(|it| !it.before.tests.is_empty() && it.before.inline_tests.is_empty());
            let candidate = ProductFile { file, inline_tests };
            if !role.is_for_testing()
                && role != Role::Docs
                && !is_test_file
                && candidate.differs(change)
            {
                files.push(candidate);
            }
        }
        let deleted = files
            .iter()
            .map(|it| it.file)
            .filter(|file| file.after.is_none());
        let deleted: BTreeSet<&str> = deleted.map(|file| file.path.as_str()).collect();
        let names = deleted.iter().filter(|path| source::is_code(path));
        Self {
            change,
            files,
            survivors,
            removed_names: OnceCell::new(),
            outlived: OnceCell::new(),
            lost_words: OnceCell::new(),
            deleted_names: names
                .flat_map(|path| [source::stem(path), paths::file_name(paths::parent(path))])
                .collect(),
            deleted,
        }
    }

    pub fn has_changed(&self) -> bool {
        !self.files.is_empty()
    }

    /// Whether the change removes a function, type or option of one of these names.
    pub fn removes_any<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> bool {
        let removed = self.removed_names.get_or_init(|| self.read_removed_names());
        let outlived = self.outlived.get_or_init(|| self.read_outlived());
        names.any(|name| {
            let name = name.trim_start_matches('$').trim_end_matches(['?', '!']);
            name.len() > 2 && !outlived.contains(name) && removed.contains(name)
        })
    }

    /// Whether a word in one of these names or literals now stands less often in a changed file.
    pub fn takes_away_any<'w>(&self, texts: impl Iterator<Item = &'w str>) -> bool {
        let lost = self.lost_words.get_or_init(|| self.read_lost_words());
        texts
            .flat_map(text::identifiers)
            .any(|word| lost.contains(word))
    }

    /// Whether this file was deleted with the source that it is named for, or with its whole project.
    pub fn takes_along(&self, file: &Entry) -> bool {
        let is_source =
            self.deleted.contains(file.path.as_str()) && !source::stem(&file.path).contains("test");
        let lost_subject = self.deleted_names.contains(source::tested_name(&file.path))
            && !self.deleted.contains(file.path.as_str());
        file.after.is_none() && (is_source || lost_subject || self.deletes_project_of(file))
    }

    fn deletes_project_of(&self, file: &Entry) -> bool {
        let project = paths::folders_above(&file.path)
            .find(|folder| !source::is_test_folder(paths::file_name(folder)));
        let inside = paths::join(project.unwrap_or_default(), "");
        let first_deleted = self.deleted.range(inside.as_str()..).next();
        first_deleted.is_some_and(|path| path.starts_with(&inside)) && {
            let files = self.change.head_files();
            let first_left = files.get(files.partition_point(|other| other.path < inside));
            !first_left.is_some_and(|other| other.path.starts_with(&inside))
        }
    }

    fn read_lost_words(&self) -> HashSet<String> {
        let mut lost = HashSet::new();
        for product in self
            .files
            .iter()
            .filter(|it| !it.file.before.is_empty() && Role::of(&it.file.path) != Role::Config)
        {
            let [before, after] = product.texts(self.change);
            let rarer = surplus_words(&before, &after)
                .into_iter()
                .filter(|(word, count)| *count > 0 && word.len() >= MIN_WORD_LENGTH);
            lost.extend(rarer.map(|(word, _)| word.to_owned()));
        }
        lost
    }

    fn read_removed_names(&self) -> RemovedNames {
        let code = self
            .files
            .iter()
            .filter(|it| source::is_code(old_path(it.file)));
        let texts: Vec<(&'a str, [String; 2])> = code
            .map(|it| (old_path(it.file), it.texts(self.change)))
            .collect();
        RemovedNames::of(&texts)
    }

    /// A name that a test still uses is not gone, and one that it swapped for another was renamed.
    fn read_outlived(&self) -> HashSet<String> {
        let mut outlived = HashSet::new();
        for (old, new) in self.survivors {
            let is_replaced = !new.test.names.is_subset(&old.test.names);
            let names = old.test.names.iter();
            outlived.extend(
                names
                    .filter(|name| is_replaced || new.test.names.contains(*name))
                    .cloned(),
            );
        }
        outlived
    }
}

impl ProductFile<'_> {
    fn differs(&self, change: &ChangeSet) -> bool {
        if self.inline_tests.iter().all(|spans| spans.is_empty()) {
            return true;
        }
        let [before, after] = self.texts(change);
        !before.split_whitespace().eq(after.split_whitespace())
    }

    /// Before and after, without the inline tests.
    fn texts(&self, change: &ChangeSet) -> [String; 2] {
        let texts = [change.before(self.file), change.after(self.file)];
        [0, 1].map(|side| {
            without(
                texts[side].as_deref().unwrap_or_default(),
                self.inline_tests[side],
            )
        })
    }
}

fn without(text: &str, spans: &[Range<usize>]) -> String {
    let starts = std::iter::once(0).chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([text.len()]);
    starts
        .zip(ends)
        .filter_map(|(start, end)| text.get(start..end))
        .collect()
}
