//! Finds what each test, assertion or row became.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::lookalikes::Lookalikes;
use crate::rules::subject::inventory::Located;
use crate::source::suite::{Id, Test};

/// Below this likeness, a test with a new name is another test.
const RENAMED: f64 = 0.6;
/// A shorter title, such as `works`, may be in another file by chance.
const TELLING_TITLE_LENGTH: usize = 12;

/// Items of two versions, as they are paired off.
pub struct Pairing<T> {
    pub pairs: Vec<(T, T)>,
    /// The old items that have no partner yet.
    pub lost: Vec<T>,
    pub gained: Vec<T>,
}

impl<T: Copy> Pairing<T> {
    pub fn new(before: impl IntoIterator<Item = T>, after: impl IntoIterator<Item = T>) -> Self {
        Self {
            pairs: Vec::new(),
            lost: Vec::from_iter(before),
            gained: Vec::from_iter(after),
        }
    }

    /// Pairs the items that have the same key, in order.
    pub fn by(&mut self, key: impl Fn(T) -> Option<Id>) -> &mut Self {
        if self.lost.is_empty() {
            return self;
        }
        let mut waiting: HashMap<Id, VecDeque<usize>> = HashMap::new();
        for (index, new) in self.gained.iter().enumerate() {
            key(*new)
                .into_iter()
                .for_each(|key| waiting.entry(key).or_default().push_back(index));
        }
        let partners = self
            .lost
            .iter()
            .map(|old| waiting.get_mut(&key(*old)?)?.pop_front())
            .collect();
        self.join(partners);
        self
    }

    /// For each lost item, `partners` has the index of a gained one.
    fn join(&mut self, partners: Vec<Option<usize>>) {
        let mut gained: Vec<Option<T>> = self.gained.drain(..).map(Some).collect();
        for (old, partner) in std::mem::take(&mut self.lost).into_iter().zip(partners) {
            match partner.and_then(|index| gained[index].take()) {
                Some(new) => self.pairs.push((old, new)),
                None => self.lost.push(old),
            }
        }
        self.gained.extend(gained.into_iter().flatten());
    }
}

/// The surest signs come first, so that a look-alike never takes the place of a test that is gone.
pub fn of_tests<'a>(before: &[Located<'a>], after: &[Located<'a>]) -> Pairing<Located<'a>> {
    let mut tests = Pairing::new(before.iter().copied(), after.iter().copied());
    tests
        .by(|it| {
            Some(Id::of((
                &it.file.path,
                &it.test.scopes,
                &it.test.name,
                it.test.content,
            )))
        })
        .by(|it| Some(Id::of((&it.test.name, it.test.content))))
        .by(|it| Some(Id::of(it.test.content)))
        .by(|it| Some(Id::of((&it.file.path, &it.test.scopes, &it.test.name))))
        .by(|it| (!it.test.name.is_empty()).then(|| Id::of((&it.file.path, &it.test.name))))
        .by(|it| (it.test.name.len() >= TELLING_TITLE_LENGTH).then(|| Id::of(&it.test.name)));
    pair_by_likeness(&mut tests);
    tests
}

fn pair_by_likeness(tests: &mut Pairing<Located>) {
    if tests.lost.is_empty() {
        return;
    }
    let lookalikes = Lookalikes::new(tests.gained.iter().map(|new| new.test).enumerate());
    let mut candidates = Vec::new();
    for (old_index, old) in tests.lost.iter().map(|old| old.test).enumerate() {
        for new_index in lookalikes.of(old) {
            let new = tests.gained[new_index].test;
            let likeness = likeness(old, new);
            let is_namesake = old.name == new.name && likeness >= RENAMED / 2.0;
            if is_namesake || likeness >= RENAMED && kept(&old.literals, &new.literals) > 0.5 {
                candidates.push((likeness, old_index, new_index));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut partners = vec![None; tests.lost.len()];
    let mut is_taken = vec![false; tests.gained.len()];
    for (_, old, new) in candidates {
        if partners[old].is_none() && !is_taken[new] {
            (partners[old], is_taken[new]) = (Some(new), true);
        }
    }
    tests.join(partners);
}

/// From 0 to 1: how many names and literals the two share.
pub fn likeness(old: &Test, new: &Test) -> f64 {
    let shared = old.names.intersection(&new.names).count()
        + old.literals.intersection(&new.literals).count();
    let all = old.names.len() + new.names.len() + old.literals.len() + new.literals.len();
    if all == 0 {
        1.0
    } else {
        2.0 * shared as f64 / all as f64
    }
}

/// The share of `old` that `new` has too.
pub fn kept(old: &BTreeSet<String>, new: &BTreeSet<String>) -> f64 {
    if old.is_empty() {
        1.0
    } else {
        old.intersection(new).count() as f64 / old.len() as f64
    }
}
