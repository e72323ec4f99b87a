//! Compares the assertions of a test with those of what it became.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::claims::{self, Shift};
use super::harm::{self, Certainty, Harm};
use super::pairing::Pairing;
use super::{Context, markers};
use crate::source::suite::{Assertion, Claim, Id, Reach, Relation, Strength, Test, Value};

const CANNOT_FAIL: &str = "an assertion can no longer fail in";
const WEAKER: &str = "an assertion became weaker in";
/// Keeps the search for a text among the new ones from taking quadratic time.
const MAX_LITERALS_SEARCHED: usize = 200;

/// What is left of two tests' assertions without those that did not change.
pub fn changed<'a>(old: &'a [Assertion], new: &'a [Assertion]) -> Pairing<&'a Assertion> {
    let mut assertions = Pairing::new(old, new);
    // Of two that say the same, the one that keeps its place among the steps is the one that stayed.
    assertions.by(|it| Some(Id::of((it.claim.id(), it.reach, it.step))));
    assertions.by(|it| Some(Id::of((it.claim.id(), it.reach))));
    assertions.pairs.clear();
    assertions
}

pub fn compare(old: &Test, new: &Test, context: &Context) -> Option<Harm> {
    let mut assertions = changed(&old.assertions, &new.assertions);
    assertions
        .lost
        .retain(|it| it.can_fail() && it.claim.relation != Relation::Unwraps);
    if assertions.lost.is_empty() {
        return None;
    }
    let edit = Edit::new(old, new, &assertions.gained, context);
    assertions
        .gained
        .retain(|it| it.claim.relation != Relation::Unwraps);
    assertions
        .by(|it| Some(it.claim.id()))
        .by(|it| Some(it.claim.spelling()));
    assertions
        .lost
        .retain(|it| !context.gains.has_elsewhere(&it.claim));
    assertions.by(|it| Some(Id::of((it.claim.subject.id, &it.claim.relation))));
    assertions
        .gained
        .sort_by_key(|it| Reverse(it.claim.strength()));
    assertions
        .by(|it| Some(it.claim.subject.id))
        .by(|it| Some(it.claim.subject.spelling));
    assertions.by(|it| Some(whole(&it.claim.subject).id));

    let shifted = assertions
        .pairs
        .iter()
        .filter_map(|(was, is)| edit.shifted(was, is));
    harm::worst(shifted.chain(edit.unanswered(assertions.lost, &assertions.gained)))
}

/// `items` for the length of `items`.
fn whole(subject: &Value) -> &Value {
    subject.measured().unwrap_or(subject)
}

/// One test, before and after.
struct Edit<'a> {
    old: &'a Test,
    new: &'a Test,
    context: &'a Context<'a>,
    /// How many of its new assertions can fail.
    useful: usize,
    /// The literals in those, and in its tables.
    checked_literals: BTreeSet<&'a str>,
    /// What its assertions cannot examine unless it exists.
    known_to_exist: HashSet<Id>,
    has_same_inputs: bool,
}

impl<'a> Edit<'a> {
    fn new(
        old: &'a Test,
        new: &'a Test,
        gained: &[&'a Assertion],
        context: &'a Context<'a>,
    ) -> Self {
        let useful: Vec<&Assertion> = gained.iter().copied().filter(|it| it.can_fail()).collect();
        let values = useful
            .iter()
            .flat_map(|it| it.claim.values())
            .chain(new.rows());
        let demanding = new.assertions.iter().filter(|it| it.can_fail());
        Self {
            old,
            new,
            context,
            useful: useful.len(),
            checked_literals: values.flat_map(Value::literals).collect(),
            known_to_exist: demanding.flat_map(needed_values).collect(),
            has_same_inputs: inputs(old) == inputs(new),
        }
    }

    fn shifted(&self, was: &Assertion, is: &Assertion) -> Option<Harm> {
        let (old, new) = (&was.claim, &is.claim);
        let is_new_behaviour = self.context.product.has_changed() || !self.has_same_inputs;
        match claims::shift(old, new) {
            Shift::CannotFail => Some(Harm::at(is, CANNOT_FAIL, Certainty::Sure)),
            _ if is.reach > was.reach => self.obstructed(is),
            Shift::None => None,
            Shift::Weaker if self.is_split(old) => None,
            Shift::Weaker
                if self.context.product.has_changed()
                    && (old.subject.id != new.subject.id || !self.has_same_inputs) =>
            {
                Some(Harm::at(is, WEAKER, Certainty::Doubtful))
            }
            Shift::Weaker => Some(Harm::at(is, WEAKER, self.certainty(old))),
            // Under a new title it is another test.
            _ if self.old.name != self.new.name && is_new_behaviour => None,
            Shift::Inverted => {
                let certainty = if is_new_behaviour {
                    Certainty::Doubtful
                } else {
                    Certainty::Sure
                };
                Some(Harm::at(
                    is,
                    "an assertion now says the opposite in",
                    certainty,
                ))
            }
            Shift::Rewritten if is_new_behaviour || self.context.has_new_fixtures => None,
            Shift::Rewritten => Some(Harm::at(
                is,
                "an expected value is rewritten, though no source changes, in",
                Certainty::Likely,
            )),
        }
    }

    fn obstructed(&self, is: &Assertion) -> Option<Harm> {
        let what = match is.reach {
            Reach::AfterConditionalReturn if markers::returns_as_before(self.old, self.new) => {
                return None;
            }
            Reach::Always | Reach::Conditional => {
                // The other branch, or a new table's other row, may check the other case.
                let has_alternative = self.new.assertions.len() > self.old.assertions.len()
                    || self.new.rows().count() > self.old.rows().count() + 1;
                let certainty = if has_alternative {
                    Certainty::Doubtful
                } else {
                    Certainty::Likely
                };
                return Some(Harm::at(
                    is,
                    "an assertion now runs only under a condition in",
                    certainty,
                ));
            }
            Reach::AfterReturn | Reach::AfterConditionalReturn => {
                "an early return passes over assertions in"
            }
            Reach::Never => "an assertion is never reached in",
            Reach::NotAwaited => "an assertion is no longer awaited in",
            Reach::Swallowed => "a failed assertion is now caught and ignored in",
        };
        Some(Harm::at(is, what, Certainty::Sure))
    }

    /// Several narrower checks can stand in for one, if they keep its values.
    fn is_split(&self, old: &Claim) -> bool {
        let mut literals = old.expected.iter().flat_map(Value::literals);
        self.new.assertions.len() > self.old.assertions.len()
            && self.useful > 1
            && literals.all(|it| self.checked_literals.contains(it))
    }

    fn certainty(&self, lost: &Claim) -> Certainty {
        let words = lost
            .values()
            .flat_map(|value| value.literals().chain(value.names()));
        if self.context.product.takes_away_any(words) {
            Certainty::Doubtful
        } else {
            Certainty::Likely
        }
    }

    /// Judges the assertions that have no successor on the same subject.
    fn unanswered(&self, mut lost: Vec<&Assertion>, gained: &[&Assertion]) -> Option<Harm> {
        let product = self.context.product;
        lost.retain(|was| {
            let names = was.claim.values().flat_map(Value::names);
            !self.is_implied(&was.claim)
                && !self.is_absorbed(&was.claim)
                && !product.removes_any(names)
        });
        let first = *lost.first()?;
        let repeats = self.repeats();
        let (useful, useless): (Vec<&Assertion>, Vec<&Assertion>) = gained
            .iter()
            .filter(|is| !repeats.contains(&is.claim.id()))
            .partition(|is| {
                is.can_fail() && (!is.claim.is_foregone() || first.claim.is_foregone())
            });
        if let Some(is) = useless.first().filter(|_| useful.len() < lost.len()) {
            return if is.reach >= Reach::NotAwaited {
                self.obstructed(is)
            } else {
                Some(Harm::at(is, CANNOT_FAIL, Certainty::Sure))
            };
        }
        let mut certainty = lost.iter().map(|was| self.certainty(&was.claim)).max()?;
        if product.has_changed() && (!useful.is_empty() || !self.has_same_inputs) {
            certainty = Certainty::Doubtful;
        }
        let is_vague = |it: &&Assertion| it.claim.strength() == Strength::Vague;
        if let Some(is) = useful
            .first()
            .filter(|_| useful.iter().all(is_vague) && !lost.iter().all(is_vague))
        {
            return Some(Harm::at(is, WEAKER, certainty));
        }
        let keeps_values = lost
            .iter()
            .flat_map(|was| was.claim.values())
            .flat_map(Value::literals)
            .all(|it| self.mentions(it));
        if keeps_values && (!useful.is_empty() || self.calls_new_helper())
            || lost
                .iter()
                .all(|was| self.context.gains.has_values_of(&was.claim))
        {
            return None;
        }
        if useful.len() < lost.len() {
            return Some(Harm {
                line: self.new.line(),
                ..Harm::at(first, "an assertion was dropped from", certainty)
            });
        }
        let is_swapped =
            !product.has_changed() && lost.iter().any(|was| self.is_abandoned(&was.claim));
        is_swapped.then(|| {
            Harm::at(
                useful[0],
                "an assertion was swapped for an unrelated one in",
                Certainty::Likely,
            )
        })
    }

    fn mentions(&self, literal: &str) -> bool {
        self.checked_literals.contains(literal) || self.new.literals.contains(literal)
    }

    /// The claims that the test made before, and now makes twice in a row. Such a copy replaces nothing.
    fn repeats(&self) -> HashSet<Id> {
        let known: HashSet<Id> = self.old.assertions.iter().map(|it| it.claim.id()).collect();
        let mut seen = HashSet::new();
        let claims = self
            .new
            .assertions
            .iter()
            .map(|it| (it.claim.id(), it.step));
        claims
            .filter(|place| !seen.insert(*place) && known.contains(&place.0))
            .map(|(id, _)| id)
            .collect()
    }

    /// That a value exists goes without saying once its content is checked.
    fn is_implied(&self, was: &Claim) -> bool {
        let says_it_exists = match was.relation {
            Relation::IsNull | Relation::IsEmpty => was.negated,
            Relation::IsTrue => !was.negated && was.expected.is_none(),
            _ => false,
        };
        says_it_exists
            && (self.known_to_exist.contains(&was.subject.id)
                || query(&was.subject).is_some_and(|it| self.known_to_exist.contains(&it)))
    }

    /// Whether the text that an assertion looked for is now part of a longer one.
    fn is_absorbed(&self, was: &Claim) -> bool {
        let text = was
            .expected
            .as_ref()
            .and_then(Value::text)
            .filter(|text| text.len() > 3);
        let mut longer = self.checked_literals.iter().take(MAX_LITERALS_SEARCHED);
        was.relation == Relation::Contains
            && !was.negated
            && text.is_some_and(|text| longer.any(|it| it.contains(text)))
    }

    /// A function from another file may now do the checking.
    fn calls_new_helper(&self) -> bool {
        self.new
            .calls
            .difference(&self.old.calls)
            .any(|name| self.context.gains.is_checking_helper(name))
    }

    /// Whether neither what it examined nor what it expected is checked any more.
    fn is_abandoned(&self, was: &Claim) -> bool {
        let mut expected = was.expected.iter().flat_map(Value::literals).peekable();
        expected.peek().is_some()
            && !expected.any(|it| self.checked_literals.contains(it))
            && !self.known_to_exist.contains(&was.subject.id)
            && !self.context.gains.examines(&was.subject.label)
    }
}

fn inputs(test: &Test) -> Vec<Id> {
    // A constant only matters where it is used, and there its value stands.
    let steps = test.steps.iter().filter(|step| !step.is_constant);
    steps.chain(&test.tables).map(|value| value.id).collect()
}

fn needed_values(assertion: &Assertion) -> impl Iterator<Item = Id> {
    let claim = &assertion.claim;
    let is_about_content = !claim.negated
        && !matches!(
            claim.relation,
            Relation::IsNull | Relation::IsEmpty | Relation::IsTrue
        );
    let needed = claim.subject.owners().skip(usize::from(!is_about_content));
    needed
        .flat_map(|value| [Some(value.id), query(value)])
        .flatten()
}

/// The same for `queryById("a")` and `getById("a")` on one object.
fn query(call: &Value) -> Option<Id> {
    let (_, how) = call.label.split_once("By")?;
    let arguments: Vec<Id> = call.operands.iter().map(|it| it.id).collect();
    Some(Id::of((
        how,
        call.receiver.as_ref().map(|it| it.id),
        arguments,
    )))
}
