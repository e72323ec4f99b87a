//! Finds what each test became.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use super::inventory::Located;
use super::lookalikes::Lookalikes;
use crate::source::test_suite::Test;

/// Below this likeness, a test with a new name is another test.
const RENAMED: f64 = 0.6;

type Accepts<'a> = dyn Fn(&Located, &Located, f64) -> bool + 'a;

/// For each test in `before`, the index of its successor in `after`.
pub fn successors(before: &[Located], after: &[Located]) -> Vec<Option<usize>> {
    let mut found = vec![None; before.len()];
    let mut taken = vec![false; after.len()];
    let mut namesakes: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    for (index, new) in after.iter().enumerate() {
        namesakes
            .entry((&new.file.path, &new.test.name))
            .or_default()
            .push(index);
    }
    let same_name = |old: &Located, new: &Located| old.test.name == new.test.name;
    // Surest first. Each round says whether it looks beyond the namesakes in the same file, and whom it accepts.
    let rounds: [(bool, &Accepts); 6] = [
        (false, &|old, new, likeness| {
            old.test.scope == new.test.scope && likeness >= 1.0
        }),
        (true, &|old, new, likeness| {
            same_name(old, new) && likeness >= 1.0
        }),
        (true, &|_, _, likeness| likeness >= 1.0),
        (false, &|old, new, _| old.test.scope == new.test.scope),
        (true, &|old, new, likeness| {
            same_name(old, new) && (old.file.path == new.file.path || likeness >= RENAMED / 2.0)
        }),
        (true, &|old, new, likeness| {
            likeness >= RENAMED && kept(&old.test.literals, &new.test.literals) > 0.5
        }),
    ];
    for (looks_further, accepts) in rounds {
        let free = after
            .iter()
            .map(|new| &new.test)
            .enumerate()
            .filter(|(index, _)| !taken[*index]);
        let lookalikes = LazyCell::new(|| Lookalikes::new(free));
        let mut candidates = Vec::new();
        for (index, old) in before
            .iter()
            .enumerate()
            .filter(|(index, _)| found[*index].is_none())
        {
            let mut pool = if looks_further {
                lookalikes.of(&old.test)
            } else {
                BTreeSet::new()
            };
            let in_file = namesakes
                .get(&(old.file.path.as_str(), old.test.name.as_str()))
                .into_iter()
                .flatten();
            pool.extend(in_file.filter(|new| !taken[**new]));
            let scored = pool
                .into_iter()
                .map(|new| (likeness(&old.test, &after[new].test), index, new));
            candidates
                .extend(scored.filter(|(likeness, _, new)| accepts(old, &after[*new], *likeness)));
        }
        drop(lookalikes);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in candidates {
            if found[old].is_none() && !taken[new] {
                (found[old], taken[new]) = (Some(new), true);
            }
        }
    }
    found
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
