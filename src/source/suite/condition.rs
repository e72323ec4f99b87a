//! When a test is skipped, in a form that shows whether a change skips it more often.

use super::Value;
use crate::source::tree::Syntax;

/// Deeper parts are compared as a whole.
const MAX_DEPTH: usize = 6;
const NAMES_OF_WINDOWS: &[&str] = &[
    "win",
    "win32",
    "nt",
    "windows",
    "windows_nt",
    "iswindows",
    "is_windows",
    "iswin",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Any(Vec<Self>),
    All(Vec<Self>),
    Fact { claim: String, holds: bool },
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    /// That the expression is true, or with `holds` unset that it is false.
    pub(in crate::source) fn of(value: &Value, holds: bool) -> Self {
        Self::read(value, holds, 0)
    }

    pub(in crate::source) fn fact(claim: &str, holds: bool) -> Self {
        let claim = claim.to_lowercase();
        let is_windows = NAMES_OF_WINDOWS.contains(&claim.as_str());
        let claim = if is_windows { "windows".into() } else { claim };
        Self::Fact { claim, holds }
    }

    fn constant(is_true: bool) -> Self {
        if is_true { Self::ALWAYS } else { Self::NEVER }
    }

    fn read(value: &Value, holds: bool, depth: usize) -> Self {
        let inner = |value, holds| Self::read(value, holds, depth + 1);
        let parts = || {
            value
                .operands
                .iter()
                .map(|part| inner(part, holds))
                .collect()
        };
        match (value.syntax, value.label.as_str(), &value.operands[..]) {
            _ if depth == MAX_DEPTH => Self::comparison(value, holds),
            (Syntax::Boolean, label, _) => Self::constant((label == "true") == holds),
            (Syntax::Number, label, _) => Self::constant((label != "0") == holds),
            (Syntax::Null, ..) => Self::constant(!holds),
            // A reason in place of `true`.
            (Syntax::String | Syntax::Symbol, ..) => Self::constant(holds),
            (Syntax::Unary, "!", [operand]) | (Syntax::Call, "not", [operand]) => {
                inner(operand, !holds)
            }
            (Syntax::Lambda, _, [result]) => inner(result, holds),
            (Syntax::If, _, [test, then, _]) => inner(test, holds == inner(then, true).is_always()),
            (Syntax::Binary, "||" | "or", _) | (Syntax::Call, "any", _)
                if value.receiver.is_none() =>
            {
                if holds {
                    Self::Any(parts())
                } else {
                    Self::All(parts())
                }
            }
            (Syntax::Binary, "&&" | "and", _) | (Syntax::Call, "all", _)
                if value.receiver.is_none() =>
            {
                if holds {
                    Self::All(parts())
                } else {
                    Self::Any(parts())
                }
            }
            (Syntax::Identifier, name, _) => Self::fact(name, holds),
            _ => Self::comparison(value, holds),
        }
    }

    /// A test for some words is the same however it is spelt: `os == "a"`, `os.startswith("a")`, `os in ["a"]`.
    fn comparison(value: &Value, holds: bool) -> Self {
        let words: Vec<&str> = value.literals().collect();
        let operator = if value.is(Syntax::Binary) {
            value.label.as_str()
        } else {
            ""
        };
        let is_about_words = !words.is_empty()
            && words
                .iter()
                .all(|word| word.starts_with(char::is_alphabetic))
            && !operator.starts_with(['<', '>']);
        if !is_about_words {
            return Self::fact(&format!("{:?}", value.id), holds);
        }
        let is_negated = matches!(operator, "!=" | "!==" | "not in" | "is not");
        let is_missing = value.operands.iter().any(|side| side.is(Syntax::Null));
        let holds = holds ^ is_negated ^ is_missing;
        let facts = words.iter().map(|word| Self::fact(word, holds)).collect();
        if holds {
            Self::Any(facts)
        } else {
            Self::All(facts)
        }
    }

    /// The condition where this claim is known to hold.
    pub(in crate::source) fn given(self, known: &str) -> Self {
        let each = |parts: Vec<Self>| parts.into_iter().map(|part| part.given(known)).collect();
        match self {
            Self::Any(parts) => Self::Any(each(parts)),
            Self::All(parts) => Self::All(each(parts)),
            Self::Fact { claim, holds } if claim == known => Self::constant(holds),
            fact @ Self::Fact { .. } => fact,
        }
    }

    pub fn is_always(&self) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(Self::is_always),
            Self::All(parts) => parts.iter().all(Self::is_always),
            Self::Fact { .. } => false,
        }
    }

    pub fn is_never(&self) -> bool {
        match self {
            Self::Any(parts) => parts.iter().all(Self::is_never),
            Self::All(parts) => parts.iter().any(Self::is_never),
            Self::Fact { .. } => false,
        }
    }

    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any(parts), _) => parts.iter().all(|part| part.implies(other)),
            (_, Self::All(parts)) => parts.iter().all(|part| self.implies(part)),
            (Self::All(parts), _) if parts.iter().any(|part| part.implies(other)) => true,
            (_, Self::Any(parts)) => parts.iter().any(|part| self.implies(part)),
            _ => self == other,
        }
    }
}
