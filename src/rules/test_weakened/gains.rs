//! What the change adds to the tests anywhere, which is where something lost may have gone.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::lookalikes::Lookalikes;
use super::pairing::{Pairing, kept};
use super::{assertions, rows};
use crate::rules::subject::inventory::{Inventory, Located};
use crate::source::suite::{Assertion, Claim, Id, Strength, Test, Value};

pub struct Gains<'a> {
    claims: HashSet<Id>,
    /// The last name in the subject of each of those.
    subjects: HashSet<&'a str>,
    rows: HashSet<Id>,
    /// Tests that are new, or that gained assertions or rows.
    tests: Vec<&'a Test>,
    lookalikes: Lookalikes<'a>,
    /// The literals that each of those did not have before.
    new_literals: Vec<HashSet<&'a str>>,
    new_tests_in_file: HashMap<&'a str, usize>,
    checking_helpers: HashSet<&'a str>,
}

impl<'a> Gains<'a> {
    pub fn of(inventory: &'a Inventory, tests: &Pairing<Located<'a>>) -> Self {
        let helpers = inventory
            .files
            .iter()
            .flat_map(|versions| &versions.after.helpers);
        let mut gains = Self {
            claims: HashSet::new(),
            subjects: HashSet::new(),
            rows: HashSet::new(),
            tests: Vec::new(),
            lookalikes: Lookalikes::new(std::iter::empty()),
            new_literals: Vec::new(),
            new_tests_in_file: HashMap::new(),
            checking_helpers: helpers
                .filter(|it| !it.assertions.is_empty())
                .map(|it| it.name.as_str())
                .collect(),
        };
        for (old, new) in tests
            .pairs
            .iter()
            .filter(|(old, new)| old.test.content != new.test.content)
        {
            gains.add(Some(old.test), new.test);
        }
        for new in tests
            .gained
            .iter()
            .filter(|new| !new.test.is_switched_off())
        {
            gains.add(None, new.test);
            if new.test.assertions.iter().any(Assertion::can_fail) {
                *gains.new_tests_in_file.entry(&new.file.path).or_default() += 1;
            }
        }
        gains.lookalikes = Lookalikes::new(gains.tests.iter().copied().enumerate());
        gains
    }

    fn add(&mut self, old: Option<&'a Test>, new: &'a Test) {
        if new.is_switched_off() {
            return;
        }
        let mut assertions =
            assertions::changed(old.map_or(&[], |old| &old.assertions), &new.assertions);
        assertions
            .by(|it| Some(it.claim.id()))
            .gained
            .retain(|it| it.can_fail());
        let rows = rows::changed(old, new).gained;
        if !assertions.gained.is_empty()
            || !rows.is_empty()
            || old.is_none() && new.assertions.is_empty()
        {
            self.tests.push(new);
            let literals = new
                .literals
                .iter()
                .filter(|it| old.is_none_or(|old| !old.literals.contains(*it)));
            self.new_literals
                .push(literals.map(String::as_str).collect());
        }
        for assertion in assertions.gained {
            self.claims
                .extend([assertion.claim.id(), assertion.claim.spelling()]);
            self.subjects.extend(assertion.claim.subject.names());
        }
        self.rows.extend(rows.iter().map(|row| row.id));
    }

    pub fn has_elsewhere(&self, claim: &Claim) -> bool {
        self.claims.contains(&claim.id()) || self.claims.contains(&claim.spelling())
    }

    pub fn examines(&self, name: &str) -> bool {
        self.subjects.contains(name)
    }

    pub fn is_checking_helper(&self, name: &str) -> bool {
        self.checking_helpers.contains(name)
    }

    pub fn new_tests_in(&self, path: &str) -> usize {
        self.new_tests_in_file
            .get(path)
            .copied()
            .unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn has_values_of(&self, claim: &Claim) -> bool {
        self.has_literals(&Vec::from_iter(claim.values().flat_map(Value::literals)))
    }

    pub fn has_row(&self, row: &Value) -> bool {
        self.rows.contains(&row.id) || self.has_literals(&Vec::from_iter(row.literals()))
    }

    /// Whether one test has all of them, and did not before.
    fn has_literals(&self, literals: &[&str]) -> bool {
        let mut alike = self
            .lookalikes
            .sharing(literals.iter().copied())
            .into_iter();
        alike.any(|index| {
            literals
                .iter()
                .all(|it| self.tests[index].literals.contains(*it))
                && literals
                    .iter()
                    .any(|it| self.new_literals[index].contains(it))
        })
    }

    /// Whether a test that is gone was split up, merged into another or turned into rows.
    pub fn cover(&self, old: &Test) -> bool {
        let alike = self
            .lookalikes
            .of(old)
            .into_iter()
            .map(|index| self.tests[index]);
        let heirs: Vec<&Test> = alike
            .filter(|new| kept(&old.names, &new.names) >= 0.5 || calls_alike(old, new))
            .collect();
        let inherited = heirs
            .iter()
            .flat_map(|new| new.literals.intersection(&old.literals));
        let literals: BTreeSet<String> = inherited.cloned().collect();
        let is_as_strong = heirs.iter().any(|new| {
            strongest(new) >= strongest(old) || new.assertions.is_empty() && !new.calls.is_empty()
        });
        let is_identified =
            !old.literals.is_empty() || heirs.iter().any(|new| kept(&old.names, &new.names) >= 0.8);
        // A long test may lose a message or a label on the way.
        is_as_strong && is_identified && kept(&old.literals, &literals) >= 0.8
    }
}

fn strongest(test: &Test) -> Option<Strength> {
    let strengths = test
        .assertions
        .iter()
        .filter(|it| it.can_fail())
        .map(|it| it.claim.strength());
    strengths
        .max()
        .map(|strength| strength.min(Strength::Partial))
}

fn calls_alike(old: &Test, new: &Test) -> bool {
    new.rows().next().is_some() && old.calls.intersection(&new.calls).next().is_some()
}
