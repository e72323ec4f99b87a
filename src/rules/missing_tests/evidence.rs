//! The search for a source's tests. Each step costs more than the one before, and runs only for the
//! sources that are left.

use std::collections::{BTreeSet, HashSet};

use super::outlines::{BATCH, Outlines};
use crate::base::paths;
use crate::git::{ChangeSet, TreeFile};
use crate::project::shipping;
use crate::source::references::{Areas, Placement, SourceIndex};
use crate::source::{self, Platform, Role};

/// The `sources` with no sign of a test. `skips_unshipped` leaves out packages that nothing ships.
pub fn untested<'a>(
    outlines: &Outlines<'a>,
    mut sources: Vec<&'a str>,
    skips_unshipped: bool,
) -> Vec<&'a str> {
    if sources.is_empty() {
        return sources;
    }
    let change = outlines.change;
    let unshipped = if skips_unshipped {
        unshipped(change)
    } else {
        HashSet::new()
    };
    let files: Vec<&str> = change
        .head_files()
        .iter()
        .map(|file| file.path.as_str())
        .collect();
    let platforms: BTreeSet<Platform> = sources
        .iter()
        .filter_map(|path| Platform::of(path))
        .collect();
    let mut left = HashSet::new();
    for platform in platforms {
        let search = Search {
            outlines,
            placement: Placement::new(&files, platform, &unshipped),
            changed: edited(change)
                .filter(|path| Platform::of(path) == Some(platform))
                .collect(),
        };
        let mut own = sources.clone();
        own.retain(|path| {
            Platform::of(path) == Some(platform) && search.placement.is_shipped(path)
        });
        left.extend(search.untested(own));
    }
    sources.retain(|path| left.contains(path));
    sources
}

/// The commonest case, which needs no list of the repository's files.
pub fn drop_with_test_changed_beside<'a>(outlines: &Outlines<'a>, sources: &mut Vec<&'a str>) {
    let subjects: HashSet<_> = sources
        .iter()
        .map(|path| place(path, source::stem(path)))
        .collect();
    let mut tests: Vec<&str> = edited(outlines.change).collect();
    tests.retain(|test| {
        Role::of(test) == Role::Test && subjects.contains(&place(test, source::tested_name(test)))
    });
    outlines.load(&tests);
    let tested: HashSet<_> = tests
        .into_iter()
        .filter(|test| outlines.get(test).holds_tests)
        .map(|test| place(test, source::tested_name(test)))
        .collect();
    sources.retain(|path| !tested.contains(&place(path, source::stem(path))));
}

/// What a source and the test beside it have in common.
fn place<'a>(path: &'a str, name: &'a str) -> (&'a str, &'a str, Option<Platform>) {
    let folder = paths::parent(path);
    let folder = folder.strip_suffix("/__tests__").unwrap_or(folder);
    (folder, name, Platform::of(path))
}

pub fn any_is_shipped(change: &ChangeSet, sources: &[&str]) -> bool {
    let manifests: Vec<Option<String>> = sources
        .iter()
        .map(|path| shipping::manifests_above(path).find(|it| change.head_file(it).is_some()))
        .collect();
    // Most sources are in a package that is plainly shipped, which saves reading all the others.
    let may_be_unshipped = |manifest: &String| {
        change
            .head_text(manifest)
            .is_some_and(|text| shipping::is_idle(manifest, &text))
    };
    if !manifests
        .iter()
        .all(|it| it.as_ref().is_some_and(may_be_unshipped))
    {
        return true;
    }
    let unshipped = unshipped(change);
    manifests
        .iter()
        .flatten()
        .any(|manifest| !unshipped.contains(paths::parent(manifest)))
}

/// The folders of the packages that are no part of the product.
fn unshipped<'a>(change: &'a ChangeSet) -> HashSet<&'a str> {
    let files = change.head_files().iter();
    let manifests: Vec<&TreeFile> = files
        .filter(|file| shipping::is_manifest(&file.path))
        .collect();
    let mut packages = shipping::Packages::default();
    // A package on its own is the product.
    if manifests.len() > 1 {
        change.read_each(&manifests, |file, text| packages.add(&file.path, text));
    }
    let folders = manifests.iter().map(|file| paths::parent(&file.path));
    folders
        .filter(|folder| packages.is_unshipped(folder))
        .collect()
}

/// The files with new content.
fn edited<'a>(change: &'a ChangeSet) -> impl Iterator<Item = &'a str> {
    change
        .files
        .iter()
        .filter(|file| file.after.is_some() && file.after.as_ref() != file.before.first())
        .map(|file| file.path.as_str())
}

/// The search among the files of one platform.
struct Search<'s, 'a> {
    outlines: &'s Outlines<'a>,
    placement: Placement<'a>,
    changed: Vec<&'a str>,
}

impl<'a> Search<'_, 'a> {
    fn untested(&self, mut sources: Vec<&'a str>) -> Vec<&'a str> {
        let mut changed_tests = self.changed.clone();
        changed_tests.retain(|path| source::may_hold_tests(path));

        // A changed test with no source of its own tests behaviour, which may live anywhere in its area.
        let areas = self.placement.areas(&changed_tests);
        sources.retain(|path| !areas.tests_around(path).any(|test| self.holds_tests(test)));
        self.drop_with_named_test(&mut sources);
        if sources.is_empty() {
            return sources;
        }
        let mut index = self.index(&sources);
        self.drop_reached_from(&changed_tests, &areas, &mut index);
        self.drop_used_by_any_test(&mut index);
        index.paths().collect()
    }

    fn holds_tests(&self, path: &'a str) -> bool {
        self.outlines.get(path).holds_tests
    }

    fn index(&self, sources: &[&'a str]) -> SourceIndex<'_, 'a> {
        self.outlines.load(sources);
        let outlines = sources.iter().map(|path| (*path, self.outlines.get(path)));
        SourceIndex::new(&self.placement, outlines.collect())
    }

    fn drop_with_named_test(&self, sources: &mut Vec<&'a str>) {
        let likeliest: Vec<&str> = sources
            .iter()
            .filter_map(|path| self.placement.tests_named_for(path).next())
            .collect();
        self.outlines.load(&likeliest);
        sources.retain(|path| {
            !self
                .placement
                .tests_named_for(path)
                .any(|test| self.holds_tests(test))
        });
    }

    /// Follows uses from the changed tests through the changed sources, which finds a new helper of tested code.
    fn drop_reached_from(
        &self,
        changed_tests: &[&'a str],
        areas: &Areas<'_, 'a>,
        index: &mut SourceIndex<'_, 'a>,
    ) {
        let mut sources = self.changed.clone();
        sources.retain(|path| Role::of(path) == Role::Source);
        self.outlines.load(&[changed_tests, &sources].concat());
        let tests: BTreeSet<&str> = changed_tests
            .iter()
            .copied()
            .filter(|test| self.holds_tests(test))
            .collect();
        let (mut reached, others): (Vec<&str>, Vec<&str>) = sources.into_iter().partition(|path| {
            self.placement
                .tests_named_for(path)
                .chain(areas.tests_around(path))
                .any(|test| tests.contains(test))
                || self.outlines.changes_inline_tests(path)
        });
        reached.extend(&tests);
        let mut others = self.index(&others);
        while let Some(user) = reached.pop().filter(|_| !index.is_empty()) {
            let outline = self.outlines.get(user);
            index.take_used_by(user, &outline);
            reached.extend(others.take_used_by(user, &outline));
        }
    }

    fn drop_used_by_any_test(&self, index: &mut SourceIndex<'_, 'a>) {
        if index.is_empty() {
            return;
        }
        let change = self.outlines.change;
        let tests: Vec<&TreeFile> = self
            .placement
            .tests
            .iter()
            .filter_map(|test| change.head_file(test))
            .collect();
        let screen = index.screen();
        let mut passed = HashSet::new();
        change.read_each(&tests, |test, text| {
            if screen.passes(&test.path, text) {
                passed.insert(test.path.clone());
            }
        });
        let mut candidates = self.placement.tests.clone();
        candidates.retain(|test| passed.contains(*test));
        for batch in candidates.chunks(BATCH) {
            self.outlines.load(batch);
            for test in batch.iter().filter(|test| self.holds_tests(test)) {
                index.take_used_by(test, &self.outlines.get(test));
            }
            if index.is_empty() {
                break;
            }
        }
    }
}
