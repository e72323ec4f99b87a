//! Finds the tests that are most like another, so that a large change is not compared pair by pair.

use std::collections::{BTreeSet, HashMap};

use crate::source::suite::Test;

/// Among this many tests or fewer, none is passed over.
const MAX_CANDIDATES: usize = 64;

pub struct Lookalikes<'a> {
    all: Vec<usize>,
    by_word: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Lookalikes<'a> {
    /// Each test comes with the number that the caller knows it by.
    pub fn new(tests: impl Iterator<Item = (usize, &'a Test)>) -> Self {
        let mut index = Self {
            all: Vec::new(),
            by_word: HashMap::new(),
        };
        for (number, test) in tests {
            index.all.push(number);
            words(test).for_each(|word| index.by_word.entry(word).or_default().push(number));
        }
        index
    }

    pub fn of(&self, test: &Test) -> BTreeSet<usize> {
        self.sharing(words(test))
    }

    /// The tests with the rarest of these words come first.
    pub fn sharing<'w>(&self, words: impl Iterator<Item = &'w str>) -> BTreeSet<usize> {
        let mut lists: Vec<&Vec<usize>> = words.filter_map(|word| self.by_word.get(word)).collect();
        lists.sort_by_key(|list| list.len());
        let mut numbers = lists.into_iter().flatten().chain(&self.all);
        let mut found = BTreeSet::new();
        while let Some(number) = numbers.next().filter(|_| found.len() < MAX_CANDIDATES) {
            found.insert(*number);
        }
        found
    }
}

fn words(test: &Test) -> impl Iterator<Item = &str> {
    test.names
        .iter()
        .chain(&test.literals)
        .chain([&test.name])
        .map(String::as_str)
}
