//! Every kind of evidence that a source is tested, or needs no test. A new kind is a step in [`untested`].

use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;

use super::nearness::{self, Tree};
use super::outline;
use super::patterns::Patterns;
use super::references::{Target, User};
use super::targets::Targets;
use crate::base::{paths, text};
use crate::git::{ChangeSet, Entry};
use crate::source::layout::{self, Language, Role};

/// Shorter lines, such as `}` or `return nil`, are alike in all code.
const TELLING_LINE: usize = 12;

/// The `sources` for which nothing speaks. Each step costs more than the one before, and runs only for
/// the sources that are left. `are_guessed` says that conventions chose them, not the policy.
pub fn untested<'a>(
    change: &'a ChangeSet,
    mut sources: Vec<&'a Entry>,
    patterns: &Patterns,
    are_guessed: bool,
) -> Vec<&'a Entry> {
    if patterns.is_empty() {
        drop_with_test_changed_beside(change, &mut sources);
    } else {
        sources.retain(|file| !patterns.find_test(&file.path, change.head_files()));
    }
    change.preload(sources.iter().copied());
    let settles_itself = |file: &Entry| {
        let Some(text) = change.after(file) else {
            return true;
        };
        let Some(language) = Language::of(&file.path) else {
            return false;
        };
        !layout::inline_test_lines(&text, language).is_empty()
            || (are_guessed || patterns.is_empty())
                && (layout::is_marked_generated(&text)
                    || outline::has_no_behaviour(&file.path, &text, language))
    };
    sources.retain(|file| !settles_itself(file));
    if !patterns.is_empty() {
        return sources;
    }

    let languages: HashSet<Language> = sources
        .iter()
        .filter_map(|file| Language::of(&file.path))
        .collect();
    let mut left = HashSet::new();
    for language in languages {
        let search = Search {
            change,
            language,
            tree: Tree::new(change.head_files(), language),
        };
        let mut files: Vec<&Entry> = sources
            .iter()
            .copied()
            .filter(|file| search.speaks(file))
            .collect();
        files.retain(|file| search.tree.tests_named_for(&file.path).is_empty());
        search.drop_tested_alongside(&mut files);
        let mut targets = search.targets(&files);
        search.drop_reached_from_changed_tests(&mut targets);
        search.drop_used_by_any_test(&mut targets);
        left.extend(targets.files().map(|file| file.path.as_str()));
    }
    sources.retain(|file| left.contains(file.path.as_str()));
    if are_guessed {
        drop_moved_code(change, &mut sources);
    }
    sources
}

/// Whether the change adds or edits a test inside this source.
pub fn changes_inline_tests(change: &ChangeSet, file: &Entry) -> bool {
    let language = Language::of(&file.path);
    let Some(language @ (Language::Rust | Language::Python | Language::JavaScript)) = language
    else {
        return false;
    };
    let Some(after) = change.after(file) else {
        return false;
    };
    let tests = layout::inline_test_lines(&after, language);
    let added = || text::added_lines(change.before(file).as_deref().unwrap_or_default(), &after);
    !tests.is_empty()
        && added()
            .iter()
            .any(|line| tests.iter().any(|test| test.contains(line)))
}

/// The commonest case, which the changed paths alone settle.
fn drop_with_test_changed_beside(change: &ChangeSet, sources: &mut Vec<&Entry>) {
    let mut tested = HashSet::new();
    for test in edited(change)
        .map(|file| file.path.as_str())
        .filter(|path| Role::of(path) == Role::Test)
    {
        let place = paths::parent(test);
        let above = (paths::file_name(place) == "__tests__").then(|| paths::parent(place));
        tested.extend(
            above
                .into_iter()
                .chain([place])
                .map(|folder| (folder, layout::tested_name(test), Language::of(test))),
        );
    }
    sources.retain(|Entry { path, .. }| {
        !tested.contains(&(paths::parent(path), layout::stem(path), Language::of(path)))
    });
}

/// The files with new content.
fn edited<'a>(change: &'a ChangeSet) -> impl Iterator<Item = &'a Entry> {
    change
        .files
        .iter()
        .filter(|file| file.after.is_some() && file.after.as_ref() != file.before.first())
}

/// Code that was split off from other files is no newer than a renamed file.
fn drop_moved_code(change: &ChangeSet, sources: &mut Vec<&Entry>) {
    if sources.is_empty() {
        return;
    }
    let telling = |file: &Entry, text: Option<std::rc::Rc<str>>| -> HashSet<String> {
        let (Some(text), Some(language)) = (text, Language::of(&file.path)) else {
            return HashSet::new();
        };
        let lines = layout::code_lines(&text, language)
            .map(|line| line.trim().trim_start_matches("export "));
        let is_import = |line: &str| {
            ["import ", "from ", "use ", "using ", "package "]
                .iter()
                .any(|s| line.starts_with(s))
        };
        lines
            .filter(|line| line.len() >= TELLING_LINE && !is_import(line))
            .map(String::from)
            .collect()
    };
    let mut removed = HashSet::new();
    for file in change
        .files
        .iter()
        .filter(|file| !file.before.is_empty() && Role::of(&file.path) == Role::Source)
    {
        let kept = telling(file, change.after(file));
        removed.extend(
            telling(file, change.before(file))
                .into_iter()
                .filter(|line| !kept.contains(line)),
        );
    }
    sources.retain(|file| {
        let lines = telling(file, change.after(file));
        lines.intersection(&removed).count() * 3 <= lines.len() * 2
    });
}

/// The search for the tests of one language.
struct Search<'a, 'c> {
    change: &'a ChangeSet<'c>,
    language: Language,
    tree: Tree<'a>,
}

impl<'a> Search<'a, '_> {
    fn speaks(&self, file: &Entry) -> bool {
        Language::of(&file.path) == Some(self.language)
    }

    fn edited(&self, role: Role) -> Vec<&'a Entry> {
        edited(self.change)
            .filter(|file| self.speaks(file) && Role::of(&file.path) == role)
            .collect()
    }

    fn targets<'f>(&self, files: &[&'f Entry]) -> Targets<'f> {
        let target = |file: &'f Entry| {
            Some((
                file,
                Target::new(&file.path, &self.change.after(file)?, self.language),
            ))
        };
        Targets::new(files.iter().copied().filter_map(target))
    }

    /// A changed test with no source of its own tests behaviour, which may live anywhere in its area.
    /// Go tests a package as a whole.
    fn drop_tested_alongside(&self, sources: &mut Vec<&Entry>) {
        let tests = self
            .edited(Role::Test)
            .into_iter()
            .map(|test| test.path.as_str());
        let (mut packages, mut general) = (HashSet::new(), HashMap::new());
        for test in tests {
            let is_go = self.language == Language::Go;
            packages.extend(is_go.then(|| paths::parent(test)));
            if !self.tree.is_named_for_a_source(test)
                && (!is_go || test.split('/').any(layout::is_test_folder))
            {
                // Tests in one folder have the same area.
                general.insert(paths::parent(test), test);
            }
        }
        sources.retain(|Entry { path, .. }| {
            let covers = |test: &&str| {
                self.tree.in_reach(test, path) && !self.tree.is_for_another_area(test, path)
            };
            !packages.contains(paths::parent(path)) && !general.values().any(covers)
        });
    }

    /// Follows uses from the changed tests through the changed sources, which finds a new helper of tested code.
    fn drop_reached_from_changed_tests(&self, targets: &mut Targets) {
        if targets.is_empty() {
            return;
        }
        let mut reached = self.edited(Role::Test);
        let changed_tests: HashSet<&str> = reached.iter().map(|test| test.path.as_str()).collect();
        let has_changed_test = |file: &&Entry| {
            self.tree
                .tests_named_for(&file.path)
                .iter()
                .any(|test| changed_tests.contains(test))
                || self.language == Language::Rust && changes_inline_tests(self.change, file)
        };
        let (tested, others): (Vec<&Entry>, Vec<&Entry>) = self
            .edited(Role::Source)
            .into_iter()
            .partition(has_changed_test);
        reached.extend(tested);
        if reached.is_empty() {
            return;
        }
        let mut others = self.targets(&others);
        while let Some(file) = reached.pop().filter(|_| !targets.is_empty()) {
            let Some(text) = self.change.after(file) else {
                continue;
            };
            let user = User::new(&file.path, &text, self.language);
            targets.take_used_by(&user, &self.tree);
            reached.extend(others.take_used_by(&user, &self.tree));
        }
    }

    fn drop_used_by_any_test(&self, targets: &mut Targets) {
        if targets.is_empty() {
            return;
        }
        let clues = AhoCorasick::new(targets.clues()).ok();
        let entries = targets
            .files()
            .filter(|file| nearness::is_folder_entry(&file.path));
        let packages: HashSet<&str> = entries.map(|file| paths::parent(&file.path)).collect();
        self.change.read_each(&self.tree.tests, |test, text| {
            let is_inside_one =
                || paths::folders_above(&test.path).any(|folder| packages.contains(folder));
            if !targets.is_empty()
                && (clues.as_ref().is_none_or(|clues| clues.is_match(text)) || is_inside_one())
            {
                targets.take_used_by(&User::new(&test.path, text, self.language), &self.tree);
            }
        });
    }
}
