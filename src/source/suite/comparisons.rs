//! Gives claims one form, so that `a.includes(b) === true` and `toContain(b)` are the same.

use super::assertion::is_general_type;
use super::matchers::Phrase;
use super::{Claim, Matcher, Relation, Value};
use crate::source::tree::Syntax;

/// What `approx` and its like allow when they are given no tolerance.
pub const ROUNDING: f64 = 1e-6;
/// Conditions share their parts, so one that is split without bound could take exponential time.
const MAX_CLAIMS: usize = 32;
const APPROXIMATIONS: &[&str] = &["approx", "closeTo", "plusOrMinus"];

pub fn claim(
    subject: &Value,
    relation: Relation,
    expected: Option<&Value>,
    negated: bool,
) -> Claim {
    Claim {
        subject: subject.clone(),
        relation,
        expected: expected.cloned(),
        negated,
        tolerance: None,
    }
}

/// The claims that a condition is true, or false if `negated`.
pub fn of_condition(condition: &Value, negated: bool) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut pending = vec![(condition, negated)];
    while let Some((condition, negated)) = pending.pop().filter(|_| claims.len() < MAX_CLAIMS) {
        match (
            condition.syntax,
            condition.label.as_str(),
            &condition.operands[..],
            negated,
        ) {
            (Syntax::Unary, "!", [operand], _) => pending.push((operand, !negated)),
            (Syntax::Binary, "&&" | "and", [left, right], false)
            | (Syntax::Binary, "||" | "or", [left, right], true) => {
                pending.extend([(right, negated), (left, negated)]);
            }
            (Syntax::Binary, "&&" | "and" | "||" | "or", [left, _], _) => {
                claims.push(either(condition, left, negated))
            }
            _ => claims.extend(of_test(condition, negated)),
        }
    }
    claims
}

fn either(whole: &Value, first: &Value, negated: bool) -> Claim {
    let is_settled = whole
        .operands
        .iter()
        .any(|side| side.boolean() == Some(!negated));
    let relation = if is_settled {
        Relation::Nothing
    } else {
        Relation::IsOneOf
    };
    let first_claim = of_condition(first, negated).into_iter().next();
    claim(
        first_claim.as_ref().map_or(first, |claim| &claim.subject),
        relation,
        Some(whole),
        false,
    )
}

fn of_test(test: &Value, negated: bool) -> Vec<Claim> {
    let mut sides: Vec<&Value> = test.arguments().collect();
    let phrase = match test.syntax {
        Syntax::Binary => Phrase::of_operator(&test.label),
        Syntax::Call | Syntax::Member => {
            // In `strings.Contains(a, b)` the receiver is a module.
            if sides.len() < 2 {
                sides.splice(..0, &test.receiver);
            }
            Some(Phrase::of(&test.label))
        }
        // Python's `assert (a, "why")` is about a tuple, which is always true.
        Syntax::List if !test.is_variable && !negated => {
            return vec![claim(test, Relation::Nothing, None, false)];
        }
        _ => None,
    };
    let known = phrase.and_then(|phrase| Some((phrase.predicate()?, phrase.negated)));
    match (known, &sides[..]) {
        (Some((matcher, inverts)), [subject, rest @ ..])
            if matcher.takes_expected() != rest.is_empty() =>
        {
            of_matcher(matcher, subject, rest.first().copied(), negated ^ inverts)
        }
        _ => vec![claim(test, Relation::IsTrue, None, negated)],
    }
}

pub fn of_matcher(
    matcher: Matcher,
    subject: &Value,
    expected: Option<&Value>,
    negated: bool,
) -> Vec<Claim> {
    let simple = |relation, negated| vec![claim(subject, relation, None, negated)];
    let calls = || subject.member("calls");
    match (matcher, expected) {
        (Matcher::Equals | Matcher::CloseTo, Some(expected)) => {
            equality(subject, expected, negated)
        }
        (Matcher::Length, Some(expected)) => equality(&subject.length(), expected, negated),
        (Matcher::CallCount, Some(expected)) => equality(&calls().length(), expected, negated),
        (Matcher::CalledOnce, _) => equality(
            &calls().length(),
            &Value::leaf(Syntax::Number, "1"),
            negated,
        ),
        (Matcher::Called, _) => vec![claim(&calls(), Relation::IsEmpty, None, !negated)],
        (Matcher::CalledWith, _) => vec![claim(&calls(), Relation::Contains, expected, negated)],
        (Matcher::True, _) => of_condition(subject, negated),
        (Matcher::False, _) => of_condition(subject, !negated),
        (Matcher::Null, _) => simple(Relation::IsNull, negated),
        (Matcher::Exists, _) => simple(Relation::IsNull, !negated),
        (Matcher::Empty, _) => simple(Relation::IsEmpty, negated),
        (Matcher::Zero, _) => equality(subject, &Value::leaf(Syntax::Number, "0"), negated),
        // `isOne()` has the same words as `isOneOf(a, b)`.
        (Matcher::In, None) => equality(subject, &Value::leaf(Syntax::Number, "1"), negated),
        (Matcher::Snapshot, _) => {
            vec![claim(subject, Relation::MatchesSnapshot, expected, negated)]
        }
        (Matcher::Throws, _) => vec![throws(subject, expected, negated)],
        (Matcher::In, Some(all)) if all.is(Syntax::List) && !all.is_variable => {
            vec![claim(subject, Relation::IsOneOf, expected, negated)]
        }
        (Matcher::In, Some(whole)) => {
            vec![claim(whole, Relation::Contains, Some(subject), negated)]
        }
        (Matcher::Contains, Some(part)) => {
            // Frameworks disagree on the order, and nobody searches a literal.
            let is_swapped =
                subject.is_written_out() && !subject.is_collection() && !part.is_constant;
            let (whole, part) = if is_swapped {
                (part, subject)
            } else {
                (subject, part)
            };
            vec![claim(whole, Relation::Contains, Some(part), negated)]
        }
        (Matcher::Above | Matcher::AtLeast | Matcher::Below | Matcher::AtMost, Some(limit)) => {
            vec![bound(matcher, subject, limit, negated)]
        }
        (Matcher::Type, Some(_)) => vec![claim(subject, Relation::HasType, expected, negated)],
        _ => vec![claim(
            subject,
            Relation::Custom(format!("{matcher:?}")),
            expected,
            negated,
        )],
    }
}

fn equality(left: &Value, right: &Value, negated: bool) -> Vec<Claim> {
    let is_swapped = left.is_written_out() && !right.is_written_out()
        || left.is_constant && !left.is_collection() && !right.is_constant
        || APPROXIMATIONS.contains(&left.label.as_str());
    let (subject, expected) = if is_swapped {
        (right, left)
    } else {
        (left, right)
    };
    if subject.spelling == expected.spelling {
        return vec![claim(subject, Relation::Equals, Some(expected), negated)];
    }
    if let Some(wanted) = expected.boolean().filter(|_| !subject.is_constant) {
        let mut claims = of_condition(subject, wanted == negated);
        for claim in claims
            .iter_mut()
            .filter(|claim| claim.relation == Relation::IsTrue)
        {
            claim.expected = Some(Value::leaf(Syntax::Boolean, "true"));
        }
        return claims;
    }
    let fallback = match &subject.operands[..] {
        [value, fallback] if matches!(subject.label.as_str(), "??" | "||" | "or" | "?:") => {
            Some((value, fallback))
        }
        _ => None,
    };
    vec![match (subject.measured(), fallback) {
        _ if expected.is(Syntax::Null) => claim(subject, Relation::IsNull, None, negated),
        _ if expected.is_empty() && (!expected.is_variable || !expected.is_collection()) => {
            claim(subject, Relation::IsEmpty, None, negated)
        }
        (Some(whole), _) if expected.number() == Some(0.0) => {
            claim(whole, Relation::IsEmpty, None, negated)
        }
        (_, Some((value, fallback))) if fallback.id == expected.id => {
            claim(value, Relation::IsOneOf, Some(expected), negated)
        }
        _ => approximation(subject, expected, negated)
            .unwrap_or_else(|| claim(subject, Relation::Equals, Some(expected), negated)),
    }]
}

fn approximation(subject: &Value, expected: &Value, negated: bool) -> Option<Claim> {
    if !expected.is(Syntax::Call) || !APPROXIMATIONS.contains(&expected.label.as_str()) {
        return None;
    }
    let number = expected
        .receiver
        .iter()
        .filter(|receiver| receiver.is_constant);
    let mut arguments = number.chain(expected.arguments());
    let center = arguments.next()?;
    let absolute = expected
        .entry("abs")
        .or(arguments.next())
        .and_then(Value::number);
    let relative = expected.entry("rel").and_then(Value::number);
    let relative = relative.map(|share| share * center.number().map_or(1.0, f64::abs));
    let widest = absolute.into_iter().chain(relative).reduce(f64::max);
    Some(Claim {
        tolerance: widest.or(Some(ROUNDING)),
        ..claim(subject, Relation::Equals, Some(center), negated)
    })
}

fn bound(matcher: Matcher, left: &Value, right: &Value, negated: bool) -> Claim {
    let is_swapped = left.is_written_out() && !right.is_constant;
    let (subject, limit) = if is_swapped {
        (right, left)
    } else {
        (left, right)
    };
    let is_floor = matches!(matcher, Matcher::Above | Matcher::AtLeast) ^ negated ^ is_swapped;
    let is_strict = matches!(matcher, Matcher::Above | Matcher::Below) ^ negated;
    match (subject.measured(), limit.number(), is_strict) {
        (Some(whole), Some(0.0), true) | (Some(whole), Some(1.0), false) if is_floor => {
            claim(whole, Relation::IsEmpty, None, true)
        }
        (Some(whole), Some(0.0), false) if is_floor => claim(whole, Relation::Nothing, None, false),
        (Some(whole), Some(0.0), false) => claim(whole, Relation::IsEmpty, None, false),
        _ if is_floor => claim(subject, Relation::IsAbove, Some(limit), false),
        _ => claim(subject, Relation::IsBelow, Some(limit), false),
    }
}

/// `details` is whatever the code says of the error, in any shape.
fn throws(subject: &Value, details: Option<&Value>, negated: bool) -> Claim {
    let mut pending: Vec<&Value> = details.into_iter().collect();
    let mut said = Vec::new();
    while let Some(detail) = pending.pop().filter(|_| said.len() < MAX_CLAIMS) {
        match detail.syntax {
            Syntax::List | Syntax::Map | Syntax::Pair if !detail.is_variable => {
                pending.extend(detail.operands.iter().rev())
            }
            // Rust's `expected = "text"`.
            Syntax::Assignment => pending.extend(detail.operands.last()),
            _ if is_general_type(detail) => {}
            // A type is the same with or without its package.
            Syntax::Type | Syntax::Member => {
                said.push(Value::leaf(Syntax::Identifier, &detail.label))
            }
            _ => said.push(detail.clone()),
        }
    }
    let expected = (!said.is_empty()).then(|| Value::list(said));
    claim(
        subject.result(),
        Relation::Throws,
        expected.as_ref(),
        negated,
    )
}
