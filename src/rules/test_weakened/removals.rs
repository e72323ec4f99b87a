//! Tests that have no successor.

use std::collections::{HashMap, HashSet};

use super::Context;
use super::harm::{Certainty, Harm};
use crate::rules::subject::inventory::{Located, Roster};
use crate::source::suite::{Id, Test};

pub struct Removals<'a> {
    /// The tests that still run, by their place and content.
    remaining: HashSet<Id>,
    /// The line of each function that no runner collects, by its file and its vocabulary.
    uncollected: HashMap<Id, usize>,
    context: &'a Context<'a>,
}

impl<'a> Removals<'a> {
    pub fn new(roster: &Roster, context: &'a Context<'a>) -> Self {
        Self {
            remaining: roster.after.iter().map(place_and_content).collect(),
            uncollected: roster
                .uncollected
                .iter()
                .map(|it| (vocabulary(it), it.test.line()))
                .collect(),
            context,
        }
    }

    /// The test as it still stands in the file, but is no longer run.
    pub fn uncollected(&self, old: &Located) -> Option<Harm> {
        let line = self.uncollected.get(&vocabulary(old))?;
        // It may have become the helper of new tests.
        (!self.context.gains.cover(old.test))
            .then(|| Harm::sure("the runner no longer collects", *line))
    }

    pub fn removed(&self, old: &Located) -> Option<Harm> {
        let Context { gains, product, .. } = self.context;
        let test = old.test;
        if self.remaining.contains(&place_and_content(old))
            || gains.cover(test)
            || product.removes_any(test.names.iter().map(String::as_str))
            || product.takes_along(old.file)
        {
            return None;
        }
        let is_replaced = product.has_changed() && gains.new_tests_in(&old.file.path) > 0;
        let certainty = if is_replaced || product.takes_away_any(words(test)) {
            Certainty::Doubtful
        } else if gains.is_empty() {
            Certainty::Sure
        } else {
            Certainty::Likely
        };
        Some(Harm {
            certainty,
            ..Harm::sure("this change removes the test", test.line())
        })
    }
}

fn words(test: &Test) -> impl Iterator<Item = &str> {
    test.names.iter().chain(&test.literals).map(String::as_str)
}

fn place_and_content(located: &Located) -> Id {
    Id::of((
        &located.file.path,
        &located.test.scopes,
        located.test.content,
    ))
}

fn vocabulary(located: &Located) -> Id {
    Id::of((
        &located.file.path,
        &located.test.names,
        &located.test.calls,
        &located.test.literals,
    ))
}
