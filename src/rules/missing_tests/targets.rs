//! The sources that no test has been seen to use yet, indexed so that a large change is not compared pair by pair.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::nearness::Tree;
use super::references::{Target, User};
use crate::git::Entry;

#[derive(Default)]
pub struct Targets<'a> {
    left: BTreeMap<&'a str, (&'a Entry, Target<'a>)>,
    by_clue: HashMap<String, Vec<&'a str>>,
    /// Those that an import can reach without spelling a clue.
    unnamed: BTreeSet<&'a str>,
}

impl<'a> Targets<'a> {
    pub fn new(files: impl Iterator<Item = (&'a Entry, Target<'a>)>) -> Self {
        let mut targets = Self::default();
        for (file, target) in files {
            target.clues().for_each(|clue| {
                targets
                    .by_clue
                    .entry(clue.to_owned())
                    .or_default()
                    .push(&file.path)
            });
            targets
                .unnamed
                .extend(target.may_be_a_package().then_some(file.path.as_str()));
            targets.left.insert(&file.path, (file, target));
        }
        targets
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = &'a Entry> {
        self.left.values().map(|(file, _)| *file)
    }

    pub fn clues(&self) -> impl Iterator<Item = &str> {
        self.left.values().flat_map(|(_, target)| target.clues())
    }

    pub fn take_used_by(&mut self, user: &User, tree: &Tree) -> Vec<&'a Entry> {
        let named = user
            .mentions()
            .filter_map(|word| self.by_clue.get(word))
            .flatten();
        let is_used = |path: &&str| {
            self.left
                .get(path)
                .is_some_and(|(_, target)| user.uses(target, tree))
        };
        let used: Vec<&str> = named
            .chain(&self.unnamed)
            .copied()
            .filter(is_used)
            .collect();
        used.into_iter()
            .filter_map(|path| Some(self.left.remove(path)?.0))
            .collect()
    }
}
