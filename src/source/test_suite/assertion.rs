//! Recognises one assertion, and how much it demands of what.

use std::collections::BTreeSet;

use super::Reach;
use super::body::vocabulary;
use super::syntax::{self, Chain, Kind, Nodes, items, mentions, render};
use crate::source::layout::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It cannot fail.
    Trivial,
    /// The value exists, has a type, or differs from one other.
    Vague,
    /// The value is truthy, in a range, or contains something.
    Partial,
    /// The value is true, false or empty, which a truthiness check says as well.
    Flag,
    Exact,
}

#[derive(Clone)]
pub struct Assertion {
    pub text: String,
    /// The expression that it examines.
    pub subject: String,
    pub strength: Strength,
    pub tolerance: f64,
    pub reach: Reach,
    pub line: usize,
    pub names: BTreeSet<String>,
    pub literals: BTreeSet<String>,
    /// Set when only the name of this function says that it asserts.
    pub helper: Option<String>,
}

type Claim<'a> = (Nodes<'a>, Strength);

const CONSTANTS: &[&str] = &[
    "true",
    "false",
    "True",
    "False",
    "None",
    "null",
    "undefined",
    "nil",
];
const VAGUE: &[&str] = &[
    "defined",
    "exist",
    "exists",
    "isnotnone",
    "notnull",
    "notnil",
    "isnotnull",
    "notempty",
    "isnotempty",
    "instanceof",
    "isinstance",
    "typeof",
    "istype",
    "a",
    "an",
    "notequal",
    "notequals",
    "notstrictequal",
    "notdeepequal",
    "notdeepstrictequal",
    "isnot",
    "notsame",
    "ne",
    "notzero",
    "doesnotthrow",
    "called",
    "havebeencalled",
];
const PARTIAL: &[&str] = &[
    "greater", "less", "above", "below", "least", "most", "contain", "include", "match", "oneof",
    "regex", "with",
];
const FLAGS: &[&str] = &[
    "false",
    "falsy",
    "null",
    "nil",
    "none",
    "isnone",
    "undefined",
    "empty",
    "noerror",
    "isempty",
];
const THROWS: &[&str] = &[
    "throw",
    "throws",
    "throwerror",
    "raises",
    "rejects",
    "raisesregex",
    "error",
];

impl Assertion {
    /// The assertion that starts at `start`, and the index after it.
    pub(super) fn at(
        nodes: Nodes,
        start: usize,
        chain: &Chain,
        language: Language,
    ) -> Option<(Self, usize)> {
        let (mut end, mut helper) = (chain.end, None);
        let (first, first_arguments) = *chain.links.first()?;
        let claim = if first == "assert" && matches!(language, Language::Python | Language::Jvm) {
            end = syntax::statement_end(nodes, start);
            condition(items(&nodes[start + 1..end]).first()?)
        } else if let Some(at) = chain
            .links
            .iter()
            .position(|(name, _)| matches!(*name, "expect" | "assertThat"))
            && (language == Language::Jvm || language == Language::JavaScript)
        {
            fluent(&chain.links[at..])?
        } else {
            let (name, arguments) = if language == Language::Rust && first_arguments.is_some() {
                (first, first_arguments)
            } else {
                chain.last()
            };
            let mut arguments = items(arguments?);
            let is_library =
                chain.links.len() > 1 && chain.has(&["assert", "require", "Assert", "strict"]);
            let name = name
                .trim_start_matches("debug_")
                .trim_start_matches("prop_");
            if language == Language::Go && is_library && arguments.len() > 1 {
                arguments.remove(0);
            }
            if matches!(
                language,
                Language::Go | Language::Jvm | Language::CSharp | Language::Php
            ) && (name.contains("Equal") || name.contains("Same"))
                && arguments.len() > 1
            {
                arguments.swap(0, 1);
            }
            let is_bare = language == Language::JavaScript
                && chain.links.len() == 1
                && matches!(
                    name,
                    "strictEqual" | "deepStrictEqual" | "deepEqual" | "equal" | "ok" | "throws"
                );
            let is_known =
                |rest: &&str| rest.is_empty() || chain.links.len() > 1 || is_matcher(&plain(rest));
            if is_library || is_bare || matches!(name, "raises" | "warns") {
                matcher(name, &arguments)
            } else if let Some(rest) = name.strip_prefix("assert").filter(is_known) {
                match chain.links.len() > 1 && rest.starts_with('_') && !is_matcher(&plain(rest)) {
                    true => (&nodes[start..start + 1], Strength::Exact),
                    false => matcher(rest, &arguments),
                }
            } else if ["assert", "expect", "verify"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
                && !matches!(name, "expect" | "expect_err")
                && !name.starts_with("expected")
                || language == Language::Rust && name == "eqnice"
            {
                helper = Some(name.to_owned());
                (
                    arguments.first().copied().unwrap_or_default(),
                    Strength::Exact,
                )
            } else {
                return None;
            }
        };
        Some((
            Self {
                helper,
                ..Self::new(&nodes[start..end], claim)
            },
            end,
        ))
    }

    /// `if got != want { fail }`, where `header` is what stands between `if` and the block.
    pub(super) fn failing_when(header: Nodes) -> Self {
        let test = header.rsplit(|node| node.is(";")).next().unwrap_or(header);
        let never = |part: Nodes| part.len() == 1 && part[0].is_any(&["false", "False"]);
        let sign = test
            .iter()
            .position(|node| node.is_any(&["!=", "==", "<", ">", "<=", ">="]));
        let claim = match sign.map(|at| (&test[..at], test[at].text, &test[at + 1..])) {
            _ if test.split(|node| node.is_any(&["&&", "and"])).any(never) => {
                (test, Strength::Trivial)
            }
            Some((left, "!=", right)) => (left, equality(left, right)),
            Some((left, "==", _)) => (left, Strength::Vague),
            Some((left, ..)) => (left, Strength::Partial),
            None => (test, Strength::Flag),
        };
        Self::new(header, claim)
    }

    fn new(whole: Nodes, (subject, strength): Claim) -> Self {
        let (names, literals) = vocabulary(whole);
        let subject = if subject.first().is_some_and(|node| node.is("await")) {
            &subject[1..]
        } else {
            subject
        };
        let (text, subject, tolerance) = (render(whole), render(subject), tolerance(whole));
        let line = whole.first().map_or(1, |node| node.line);
        Self {
            text,
            subject,
            strength,
            tolerance,
            reach: Reach::Always,
            line,
            names,
            literals,
            helper: None,
        }
    }

    pub fn is_weaker_than(&self, earlier: &Self) -> bool {
        const ROUNDING: f64 = 0.006;
        let allowed = if earlier.tolerance > 0.0 {
            earlier.tolerance
        } else {
            ROUNDING
        };
        self.tolerance > allowed
            || self.strength < earlier.strength
                && !matches!(
                    (earlier.strength, self.strength),
                    (Strength::Flag, Strength::Partial) | (Strength::Exact, Strength::Flag)
                )
    }
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn is_matcher(name: &str) -> bool {
    [
        VAGUE,
        FLAGS,
        THROWS,
        &["eq", "equals", "equal", "true", "same", "arrayequals"],
    ]
    .iter()
    .any(|set| set.contains(&name))
}

/// `expect(subject).not.toBe(expected)` and `assertThat(subject).isEqualTo(expected)`.
fn fluent<'a>(links: &[(&'a str, Option<Nodes<'a>>)]) -> Option<Claim<'a>> {
    let at = usize::from(links[0].1.is_none());
    let (name, subject) = links.get(at)?;
    let subject = *items((*subject)?)
        .first()
        .filter(|_| at == 0 || matches!(*name, "soft" | "poll" | "element"))?;
    let Some((name, expected)) = links[at + 1..].last() else {
        let has_matcher =
            links[0].0 == "assertThat" && links[0].1.is_some_and(|all| items(all).len() > 1);
        return Some((
            subject,
            if has_matcher {
                Strength::Exact
            } else {
                Strength::Trivial
            },
        ));
    };
    if expected.is_none() && name.starts_with("to") {
        return Some((subject, Strength::Trivial));
    }
    let name = name.trim_start_matches("toBe").trim_start_matches("to");
    let arguments = [vec![subject], items(expected.unwrap_or_default())].concat();
    let (subject, strength) = matcher(if name.is_empty() { "equal" } else { name }, &arguments);
    let is_negated = links.iter().any(|(name, _)| *name == "not");
    Some(match strength {
        Strength::Exact | Strength::Flag if is_negated => (subject, Strength::Vague),
        Strength::Vague if is_negated && !THROWS.contains(&plain(name).as_str()) => {
            (subject, Strength::Flag)
        }
        _ => (subject, strength),
    })
}

/// A named check, whose first argument is its subject.
fn matcher<'a>(name: &str, arguments: &[Nodes<'a>]) -> Claim<'a> {
    let name = plain(name);
    let name = name.as_str();
    let Some(&subject) = arguments.first() else {
        return (&[], Strength::Partial);
    };
    let is_broad = |error: &Nodes| {
        error
            .first()
            .is_some_and(|node| node.is_any(&["Exception", "BaseException", "Error", "Throwable"]))
    };
    let strength = if name.starts_with("raises") {
        let strength = if arguments.len() > 1 {
            Strength::Exact
        } else {
            Strength::Partial
        };
        return (
            &[],
            if is_broad(&subject) && arguments.len() == 1 {
                Strength::Vague
            } else {
                strength
            },
        );
    } else if THROWS.contains(&name) {
        if arguments.len() == 1 || arguments.iter().any(is_broad) {
            Strength::Vague
        } else {
            Strength::Exact
        }
    } else if matches!(name, "" | "true" | "ok" | "truthy" | "istrue") {
        return condition(subject);
    } else if arguments
        .iter()
        .take(2)
        .all(|argument| is_constant(argument))
    {
        Strength::Trivial
    } else if VAGUE.contains(&name) {
        Strength::Vague
    } else if FLAGS.contains(&name) {
        Strength::Flag
    } else if name == "in"
        || PARTIAL.iter().any(|part| name.contains(part))
            && !name.contains("snapshot")
            && !name.contains("called")
    {
        Strength::Partial
    } else if let Some(expected) = arguments.get(1) {
        return (
            if is_constant(subject) {
                expected
            } else {
                subject
            },
            equality(subject, expected),
        );
    } else {
        Strength::Exact
    };
    (subject, strength)
}

/// An expression that must be true.
fn condition<'a>(nodes: Nodes<'a>) -> Claim<'a> {
    let strengths = |joiners: &[&str]| {
        let parts: Vec<Nodes> = nodes.split(|node| node.is_any(joiners)).collect();
        (parts.len() > 1).then(|| parts.into_iter().map(condition).collect::<Vec<_>>())
    };
    if let Some(parts) = strengths(&["or", "||"]) {
        return (
            parts[0].0,
            parts
                .iter()
                .map(|part| part.1)
                .fold(Strength::Partial, Strength::min),
        );
    } else if let Some(parts) = strengths(&["and", "&&"]) {
        return parts
            .into_iter()
            .rev()
            .max_by_key(|part| part.1)
            .unwrap_or((nodes, Strength::Partial));
    }
    let signs = [
        "==",
        "===",
        "!=",
        "!==",
        "<=",
        ">=",
        "<",
        ">",
        "is",
        "in",
        "instanceof",
    ];
    let sign = signs
        .iter()
        .find_map(|sign| nodes.iter().position(|node| node.is(sign)));
    match (nodes, sign) {
        // A tuple is always true.
        ([group], _) if group.is("(") && items(&group.children).len() > 1 => {
            (nodes, Strength::Trivial)
        }
        ([group], _) if group.is("(") => condition(&group.children),
        _ if is_constant(nodes) => (nodes, Strength::Trivial),
        (_, Some(at)) if !syntax::is_at(nodes, at.wrapping_sub(1), "::") => {
            let (left, right) = (&nodes[..at], &nodes[at + 1..]);
            let strength = match nodes[at].text {
                "is" if syntax::is_at(right, 0, "not") => Strength::Vague,
                "==" | "===" | "is" => equality(left, right),
                "!=" | "!==" | "instanceof" => Strength::Vague,
                ">=" if render(right) == "0" && mentions(left, &["len", "length"]) => {
                    Strength::Trivial
                }
                _ => Strength::Partial,
            };
            (if is_constant(left) { right } else { left }, strength)
        }
        ([not, rest @ ..], _) if not.is_any(&["not", "!"]) => (rest, Strength::Flag),
        ([subject @ .., _, method, _], _) if method.is_any(&["is_ok", "is_some", "is_err"]) => {
            (subject, Strength::Vague)
        }
        ([subject @ .., _, method, _], _) if method.is_any(&["is_empty", "is_none"]) => {
            (subject, Strength::Flag)
        }
        ([name, call], _) if name.is_any(&["isinstance", "callable", "hasattr"]) => (
            items(&call.children).first().copied().unwrap_or(nodes),
            Strength::Vague,
        ),
        ([name, _, call], _) if name.is("matches") => {
            let strength = if mentions(&call.children, &["_"]) {
                Strength::Partial
            } else {
                Strength::Exact
            };
            (
                items(&call.children).first().copied().unwrap_or(nodes),
                strength,
            )
        }
        _ => (nodes, Strength::Partial),
    }
}

fn equality(left: Nodes, right: Nodes) -> Strength {
    let (actual, expected) = (render(left), render(right));
    if actual == expected || is_constant(left) && is_constant(right) {
        Strength::Trivial
    } else if ["expect.any", "ANY", "mock.ANY"]
        .iter()
        .any(|any| expected.starts_with(any))
        || actual.starts_with("typeof ")
        || actual.starts_with("type(")
    {
        Strength::Vague
    } else if [&actual, &expected]
        .iter()
        .any(|side| CONSTANTS.contains(&side.as_str()))
        || matches!(expected.as_str(), "[]" | "{}" | "\"\"")
    {
        Strength::Flag
    } else {
        Strength::Exact
    }
}

fn is_constant(nodes: Nodes) -> bool {
    nodes.iter().all(|node| match node.kind {
        Kind::Word => node.is_any(CONSTANTS) || node.is_any(&["not", "is"]),
        Kind::Text => !node.text.contains('{'),
        _ => is_constant(&node.children),
    })
}

/// How far a number may be from the expected one, where the assertion says so.
fn tolerance(whole: Nodes) -> f64 {
    let mut widest = 0.0_f64;
    let number = |nodes: Nodes| render(nodes).parse::<f64>().ok();
    // `powf` would link the maths library, and loading that slows every call of the hook.
    let digits = |count: f64| format!("0.5e{}", -count as i32).parse().unwrap_or(0.0);
    syntax::visit(whole, &mut |nodes, at| {
        let Some(call) = nodes.get(at + 1).filter(|node| node.is("(")) else {
            return;
        };
        if !nodes[at].is_any(&[
            "toBeCloseTo",
            "approx",
            "isclose",
            "assertAlmostEqual",
            "closeTo",
            "InDelta",
        ]) {
            return;
        }
        let arguments = items(&call.children);
        let found = match (
            nodes[at].text,
            arguments.last().copied().unwrap_or_default(),
        ) {
            ("toBeCloseTo", _) => Some(digits(
                arguments
                    .get(1)
                    .and_then(|count| number(count))
                    .unwrap_or(2.0),
            )),
            (_, [name, sign, value @ ..]) if sign.is("=") && name.is("places") => {
                number(value).map(digits)
            }
            (_, [_, sign, value @ ..]) if sign.is("=") => number(value),
            ("approx" | "closeTo" | "InDelta", last) if arguments.len() > 1 => number(last),
            _ => None,
        };
        widest = widest.max(found.unwrap_or(0.0));
    });
    widest
}
