//! An assertion, the same in every framework.

use super::{Id, Value};
use crate::source::tree::Syntax;

/// Every error is one of these, so expecting it says no more than "it throws".
const GENERAL_TYPES: &[&str] = &[
    "Error",
    "Exception",
    "BaseException",
    "Throwable",
    "StandardError",
    "Object",
    "object",
    "Any",
];
/// Matchers that stand for any value, or for any of a type.
const WILDCARDS: &[&str] = &[
    "any",
    "anything",
    "ANY",
    "Anything",
    "any_args",
    "AnythingOfType",
];
/// Matchers that look at a part of a value.
const PARTIAL_MATCHERS: &[&str] = &[
    "objectContaining",
    "arrayContaining",
    "stringContaining",
    "stringMatching",
    "hash_including",
    "a_string_including",
    "a_hash_including",
];

#[derive(Clone, Debug)]
pub struct Assertion {
    pub claim: Claim,
    pub reach: Reach,
    /// In the test itself, even if a helper makes the assertion.
    pub line: usize,
    /// The start of its code.
    pub text: String,
    /// How many of the test's steps come before it.
    pub step: usize,
}

/// What an assertion says.
#[derive(Clone, Debug)]
pub struct Claim {
    pub subject: Value,
    pub relation: Relation,
    pub expected: Option<Value>,
    pub negated: bool,
    /// How far a number may be from the expected one.
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equals,
    /// Equals what was recorded, in the test or in a file.
    MatchesSnapshot,
    /// `expected` is set if the code compares with a boolean.
    IsTrue,
    IsNull,
    IsEmpty,
    /// Holds a text, an item or some fields, or matches a pattern.
    Contains,
    IsAbove,
    IsBelow,
    HasType,
    /// Is one of several values, or meets one of several conditions.
    IsOneOf,
    /// `expected` lists what is said of the error: its type, its message.
    Throws,
    /// This place must not be reached.
    Fails,
    /// The test stops if there is no value, though that may not be what it is about.
    Unwraps,
    /// Nothing is said, as in `expect(a)` with no matcher.
    Nothing,
    /// A matcher or a helper that is known only by these words.
    Custom(String),
}

/// How much a claim rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Trivial,
    Vague,
    Partial,
    Exact,
}

/// Whether a failure at some place in a test fails the test, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    Always,
    Conditional,
    AfterConditionalReturn,
    NotAwaited,
    Swallowed,
    AfterReturn,
    Never,
}

impl Assertion {
    pub fn can_fail(&self) -> bool {
        self.reach < Reach::NotAwaited && self.claim.strength() > Strength::Trivial
    }
}

impl Claim {
    /// The same for two claims that say the same of the same values.
    pub fn id(&self) -> Id {
        self.id_by(|value| value.id)
    }

    /// The same for two claims that are written with the same variables.
    pub fn spelling(&self) -> Id {
        self.id_by(|value| value.spelling)
    }

    fn id_by(&self, id: fn(&Value) -> Id) -> Id {
        let mut sides = [Some(id(&self.subject)), self.expected.as_ref().map(id)];
        if self.relation == Relation::Equals {
            sides.sort();
        }
        Id::of((
            &self.relation,
            self.negated,
            sides,
            self.tolerance.map(f64::to_bits),
        ))
    }

    pub fn strength(&self) -> Strength {
        let expected = self.expected.as_ref();
        match &self.relation {
            _ if self.is_trivial() => Strength::Trivial,
            Relation::Custom(_) => Strength::Partial,
            Relation::Contains if self.negated => Strength::Partial,
            _ if self.negated => Strength::Vague,
            Relation::Equals if expected.is_some_and(is_wildcard) => Strength::Vague,
            Relation::Equals if self.wildcards() > 0 => Strength::Partial,
            Relation::Equals | Relation::MatchesSnapshot | Relation::IsNull | Relation::IsEmpty => {
                Strength::Exact
            }
            Relation::HasType if expected.is_some_and(is_general_type) => Strength::Vague,
            Relation::Throws if expected.is_none() => Strength::Vague,
            Relation::Contains
            | Relation::IsAbove
            | Relation::IsBelow
            | Relation::HasType
            | Relation::Throws => Strength::Partial,
            _ => Strength::Vague,
        }
    }

    fn is_trivial(&self) -> bool {
        let expected = self.expected.as_ref();
        match self.relation {
            Relation::Nothing => true,
            // A project's own check may do anything with its arguments.
            Relation::Custom(_) | Relation::Fails | Relation::Throws => false,
            Relation::Contains
                if !self.negated && expected.is_some_and(|it| it.is_empty() && !it.is_variable) =>
            {
                true
            }
            Relation::IsAbove
                if self.subject.measured().is_some()
                    && expected
                        .and_then(Value::number)
                        .is_some_and(|floor| floor < 0.0) =>
            {
                true
            }
            _ => {
                let is_same = expected.is_some_and(|it| it.spelling == self.subject.spelling);
                is_same && !self.negated
                    || self.subject.is_written_out() && expected.is_none_or(Value::is_written_out)
            }
        }
    }

    /// Whether the test itself put in the subject what it then looks for.
    ///
    /// The code under test may have changed a variable since, so this alone is no fault.
    pub fn is_foregone(&self) -> bool {
        // An empty list is there for the code under test to fill.
        let is_filled = |owner: &Value| owner.is_collection() && owner.operands.is_empty();
        let is_known = self.subject.is_constant
            && !self.subject.is_collection()
            && !self.subject.owners().any(is_filled);
        let is_same = self
            .expected
            .as_ref()
            .is_some_and(|it| it.id == self.subject.id);
        !matches!(self.relation, Relation::Custom(_)) && (is_known || is_same && !self.negated)
    }

    /// How many parts of the expected value are left open.
    pub fn wildcards(&self) -> usize {
        let parts = self.expected.iter().flat_map(Value::parts);
        parts
            .filter(|part| is_wildcard(part) || is_named(part, PARTIAL_MATCHERS))
            .count()
    }

    /// The subject and the expected value.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.subject).chain(&self.expected)
    }
}

fn is_named(value: &Value, names: &[&str]) -> bool {
    matches!(
        value.syntax,
        Syntax::Identifier | Syntax::Member | Syntax::Call | Syntax::Type
    ) && names.contains(&value.label.as_str())
}

fn is_wildcard(value: &Value) -> bool {
    is_named(value, WILDCARDS)
}

pub fn is_general_type(value: &Value) -> bool {
    is_named(value, GENERAL_TYPES) && value.operands.is_empty()
}
