//! Reads the name of a matcher by its words, which frameworks share though they join them differently.
//!
//! `assertNotEquals`, `not.toEqual`, `ShouldNotEqual` and `refute_equal` all come to "not" and "equal".

/// What a matcher says of its subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matcher {
    Equals,
    CloseTo,
    Snapshot,
    True,
    False,
    Null,
    Exists,
    Empty,
    Zero,
    Length,
    Contains,
    /// The subject is a part of the expected value.
    In,
    Above,
    AtLeast,
    Below,
    AtMost,
    Type,
    Throws,
    Called,
    CalledOnce,
    CallCount,
    CalledWith,
}

const NEGATIONS: &[&str] = &["not", "no", "never", "refute", "wont", "ne"];
/// Words that make a name read well and say nothing.
const FILLERS: &[&str] = &[
    "assert",
    "debug",
    "expect",
    "should",
    "must",
    "to",
    "be",
    "been",
    "is",
    "are",
    "has",
    "have",
    "does",
    "that",
    "which",
    "and",
    "deep",
    "strict",
    "strictly",
    "value",
    "values",
    "async",
    "resolves",
    "rejects",
    "eventually",
    "of",
    "than",
    "as",
];

/// The matcher for a name's words, joined, without fillers and negations.
fn matcher(key: &str) -> Option<Matcher> {
    Some(match key {
        "equal" | "equals" | "eq" | "eql" | "equalf" | "same" | "sameinstance" | "exactly"
        | "equivalent" | "identical" | "arrayequals" | "contentequals" | "iterableequals"
        | "listequal" | "dictequal" | "tupleequal" | "setequal" | "sequenceequal"
        | "multilineequal" | "countequal" | "containsexactly" | "containexactly" | "matcharray"
        | "elementsmatch" | "jsoneq" | "equalerror" | "streq" => Matcher::Equals,
        "close" | "closeto" | "almostequal" | "approximately" | "indelta" | "inepsilon"
        | "equalswithdelta" | "allclose" => Matcher::CloseTo,
        "snapshot"
        | "matchsnapshot"
        | "matchinlinesnapshot"
        | "matchfilesnapshot"
        | "matchessnapshot"
        | "jsonsnapshot"
        | "yamlsnapshot" => Matcher::Snapshot,
        "true" | "truthy" | "ok" | "truef" => Matcher::True,
        "false" | "falsy" | "falsey" | "falsef" => Matcher::False,
        "null" | "nil" | "none" | "undefined" | "iferror" => Matcher::Null,
        "defined" | "exist" | "exists" | "some" | "error" | "errorf" | "occurred" => {
            Matcher::Exists
        }
        "empty" => Matcher::Empty,
        "zero" => Matcher::Zero,
        "length" | "len" | "size" | "count" => Matcher::Length,
        "contain"
        | "contains"
        | "include"
        | "includes"
        | "containequal"
        | "containsstring"
        | "stringcontainsstring"
        | "containsubstring"
        | "match"
        | "matches"
        | "regex"
        | "regexp"
        | "matchesregularexpression"
        | "regexpmatches"
        | "matchobject"
        | "like"
        | "startwith"
        | "startswith"
        | "endwith"
        | "endswith"
        | "stringstartswith"
        | "stringendswith"
        | "prefix"
        | "suffix"
        | "errorcontains"
        | "item"
        | "items"
        | "containsatleast" => Matcher::Contains,
        "in" | "one" | "oneof" => Matcher::In,
        "greater" | "above" | "gt" => Matcher::Above,
        "greaterequal" | "greaterorequal" | "least" | "atleast" | "gte" => Matcher::AtLeast,
        "less" | "below" | "lt" => Matcher::Below,
        "lessequal" | "lessorequal" | "most" | "atmost" | "lte" => Matcher::AtMost,
        "instance" | "instanceof" | "isinstance" | "type" | "a" | "an" | "kind" | "akind"
        | "aninstance" | "assignablefrom" => Matcher::Type,
        "throw" | "throws" | "throwerror" | "throwexception" | "throwsexception"
        | "throwsexactly" | "throwexactly" | "throwany" | "throwsany" | "catch" | "raise"
        | "raises" | "raiseerror" | "raiseexception" | "raisesregex" | "raisesmessage"
        | "fails" | "failswith" | "panics" | "exception" | "rejected" | "rejectedwith"
        | "warns" => Matcher::Throws,
        "called" => Matcher::Called,
        "calledonce" => Matcher::CalledOnce,
        "calledtimes" | "callcount" => Matcher::CallCount,
        "calledwith"
        | "calledoncewith"
        | "lastcalledwith"
        | "calledexactlyoncewith"
        | "anycall" => Matcher::CalledWith,
        _ => return None,
    })
}

impl Matcher {
    pub(super) fn takes_expected(self) -> bool {
        use Matcher::{Called, CalledOnce, Empty, Exists, False, Null, True, Zero};
        !matches!(
            self,
            True | False | Null | Exists | Empty | Zero | Called | CalledOnce
        )
    }
}

pub struct Phrase {
    /// The words that say something, joined.
    pub key: String,
    pub negated: bool,
}

impl Phrase {
    pub fn of(name: &str) -> Self {
        let mut phrase = Self {
            key: String::new(),
            negated: false,
        };
        for word in words(name) {
            if NEGATIONS.contains(&word.as_str()) {
                phrase.negated = !phrase.negated;
            } else if !FILLERS.contains(&word.as_str()) {
                phrase.key.push_str(&word);
            }
            if word == "ne" {
                phrase.key.push_str("equal");
            }
        }
        phrase
    }

    pub fn of_operator(operator: &str) -> Option<Self> {
        let name = match operator {
            "==" | "===" | "is" => "equal",
            "!=" | "!==" | "is not" => "not equal",
            "in" | "not in" => operator,
            "!in" => "not in",
            "=~" => "match",
            "instanceof" => "instance",
            ">" => "above",
            ">=" => "at least",
            "<" => "below",
            "<=" => "at most",
            _ => return None,
        };
        Some(Self::of(name))
    }

    pub fn matcher(&self) -> Option<Matcher> {
        matcher(&self.key)
    }

    /// The matcher that a method of any value stands for, as `isEmpty()` and `includes(a)` do.
    pub fn predicate(&self) -> Option<Matcher> {
        use Matcher::{Above, AtLeast, AtMost, Below, Contains, Empty, Equals, In, Null, Type};
        match self.key.as_str() {
            "ok" | "some" => Some(Matcher::Exists),
            _ => self.matcher().filter(|matcher| {
                matches!(
                    matcher,
                    Equals | Contains | In | Empty | Null | Type | Above | AtLeast | Below | AtMost
                )
            }),
        }
    }
}

/// The words of a name in lower case, whether it joins them with capitals or with signs.
pub fn words(name: &str) -> impl Iterator<Item = String> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut pairs = rest.char_indices().zip(rest.chars().skip(1));
        let last = pairs.find(|((_, this), next)| {
            !next.is_alphanumeric() || this.is_lowercase() && next.is_uppercase()
        });
        let (word, later) =
            rest.split_at(last.map_or(rest.len(), |((at, this), _)| at + this.len_utf8()));
        rest = later;
        (!word.is_empty()).then(|| word.to_lowercase())
    })
}
