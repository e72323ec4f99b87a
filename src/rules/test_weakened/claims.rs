//! Compares what two assertions say about one subject.

use std::collections::HashSet;

use crate::source::suite::{Claim, Id, Relation, Strength, Value};

/// A tolerance below this share of the expected value only allows for rounding.
const ROUNDING_SHARE: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    /// It says at least as much, or something that cannot be compared.
    None,
    CannotFail,
    Inverted,
    Weaker,
    /// It expects another value.
    Rewritten,
}

pub fn shift(old: &Claim, new: &Claim) -> Shift {
    let has_same_subject =
        old.subject.id == new.subject.id || old.subject.spelling == new.subject.spelling;
    if new.strength() == Strength::Trivial || new.is_foregone() && !old.is_foregone() {
        Shift::CannotFail
    } else if has_same_subject && is_inverted(old, new) {
        Shift::Inverted
    } else if is_weaker(old, new) {
        Shift::Weaker
    } else if old.subject.id == new.subject.id && is_rewritten(old, new)
        || is_other_length(old, new)
        || is_other_length(new, old)
    {
        Shift::Rewritten
    } else {
        Shift::None
    }
}

fn expected_id(claim: &Claim) -> Option<Id> {
    claim.expected.as_ref().map(|value| value.id)
}

fn is_inverted(old: &Claim, new: &Claim) -> bool {
    match (&old.relation, &new.relation) {
        (Relation::IsAbove, Relation::IsBelow) | (Relation::IsBelow, Relation::IsAbove) => {
            expected_id(old) == expected_id(new)
        }
        (Relation::IsTrue, Relation::IsTrue) | (Relation::Throws, Relation::Throws) => {
            old.negated != new.negated
        }
        (was, is) => {
            was == is && old.negated != new.negated && expected_id(old) == expected_id(new)
        }
    }
}

fn is_weaker(old: &Claim, new: &Claim) -> bool {
    let (was, is) = (old.expected.as_ref(), new.expected.as_ref());
    let numbers = was.and_then(Value::number).zip(is.and_then(Value::number));
    match (&old.relation, &new.relation) {
        // `not items` is the usual way to say `items == []`.
        (Relation::IsEmpty | Relation::IsNull, Relation::IsTrue) => {
            old.negated == new.negated && !old.negated
        }
        (Relation::IsTrue, Relation::IsNull) => was.is_some() && new.negated,
        (Relation::IsTrue, Relation::IsOneOf) => true,
        _ if is_now_a_boolean(old, new) => false,
        // What a project's own check demands is not known.
        (_, Relation::Custom(_)) if old.relation != new.relation => {
            is.is_none() && was.is_some() && old.strength() == Strength::Exact
        }
        (Relation::Custom(_), Relation::IsTrue) => was.is_some(),
        (Relation::IsAbove, Relation::IsAbove) => numbers.is_some_and(|(was, is)| is < was),
        (Relation::IsBelow, Relation::IsBelow) => numbers.is_some_and(|(was, is)| is > was),
        (Relation::Equals, Relation::Equals)
            if new.wildcards() > old.wildcards() || allows_more(old, new) =>
        {
            true
        }
        (Relation::Contains, Relation::Contains) | (Relation::Throws, Relation::Throws)
            if !new.negated =>
        {
            was.is_some_and(|was| is.is_none_or(|is| is_part_of(is, was)))
        }
        (Relation::IsOneOf, Relation::IsOneOf) => {
            was.zip(is).is_some_and(|(was, is)| is_part_of(was, is))
        }
        _ => new.strength() < old.strength(),
    }
}

/// `toBe(1)` became `toBe(true)`, which is as exact.
fn is_now_a_boolean(old: &Claim, new: &Claim) -> bool {
    (&old.relation, &new.relation) == (&Relation::Equals, &Relation::IsTrue)
        && new.expected.is_some()
        && old.subject.id == new.subject.id
}

fn allows_more(old: &Claim, new: &Claim) -> bool {
    let size = new
        .expected
        .as_ref()
        .and_then(Value::number)
        .map_or(1.0, f64::abs);
    new.tolerance.is_some_and(|is| match old.tolerance {
        Some(was) => is > was * 10.0 && is > size * 1e-4 || is > was && is > size * ROUNDING_SHARE,
        None => is > (size * ROUNDING_SHARE).max(1e-5),
    })
}

/// Whether one is a piece of the other's text, or has only some of its items.
fn is_part_of(part: &Value, whole: &Value) -> bool {
    if let Some((part, whole)) = part.text().zip(whole.text()) {
        return part.len() < whole.len() && whole.contains(part);
    }
    let items: HashSet<Id> = whole.operands.iter().map(|item| item.id).collect();
    let is_subset = part.is_collection()
        && part.operands.len() < items.len()
        && part.operands.iter().all(|item| items.contains(&item.id));
    whole.is_collection() && (is_subset || items.len() > 1 && items.contains(&part.id))
}

/// One says that a collection is empty, and the other that it has so many items.
fn is_other_length(empty: &Claim, sized: &Claim) -> bool {
    (&empty.relation, &sized.relation) == (&Relation::IsEmpty, &Relation::Equals)
        && !empty.negated
        && !sized.negated
        && sized.subject.measured().map(|whole| whole.id) == Some(empty.subject.id)
        && sized.expected.as_ref().is_some_and(|it| it.is_constant)
}

fn is_rewritten(old: &Claim, new: &Claim) -> bool {
    let is_plain_equality = |claim: &Claim| {
        matches!(
            claim.relation,
            Relation::Equals | Relation::IsNull | Relation::IsEmpty
        ) && !claim.negated
    };
    match (&old.expected, &new.expected) {
        (Some(was), Some(is)) if old.relation == new.relation => match old.relation {
            Relation::IsAbove | Relation::IsBelow => false,
            // The arguments of a project's own check may be its input.
            Relation::Custom(_) if is.is_collection() || is.label.contains('\n') => false,
            Relation::Contains | Relation::Throws if is_part_of(was, is) => false,
            _ => has_other_literals(was, is),
        },
        (Some(only), None) | (None, Some(only)) => {
            only.is_constant && !only.is_empty() && is_plain_equality(old) && is_plain_equality(new)
        }
        _ => is_now_a_boolean(old, new),
    }
}

/// Whether the two are built alike, but from other strings, numbers or booleans.
pub fn has_other_literals(old: &Value, new: &Value) -> bool {
    let booleans = |value: &Value| Vec::from_iter(value.parts().filter_map(Value::boolean));
    let spelt = |value: &Value| {
        let mut literals: Vec<String> = value.literals().map(String::from).collect();
        literals.sort();
        literals.concat()
    };
    let is_built_alike = old.is_constant && new.is_constant || old.names().eq(new.names());
    // A text may be split over lines, or joined, without changing.
    let is_respelt = old.literals().collect::<String>() == new.literals().collect::<String>()
        && old.syntax != new.syntax;
    let is_reordered_map = spelt(old) == spelt(new) && old.names().next().is_some();
    is_built_alike
        && old.id != new.id
        && (!is_respelt && !is_reordered_map && !old.literals().eq(new.literals())
            || booleans(old) != booleans(new) && old.names().eq(new.names()))
}
