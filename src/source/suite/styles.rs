//! Reads the claims in a call, in each of the styles that assertion libraries have.
//!
//! - A chain that opens with the subject: `expect(a).toBe(b)`, `assertThat(a, is(b))`.
//! - A method of the subject: `a.Should().Be(b)`, `response.assertStatus(b)`.
//! - A function: `assertEquals(b, a)`, `t.is(a, b)`.

use super::comparisons::{self, ROUNDING, claim};
use super::matchers::{Phrase, words};
use super::{Claim, Frameworks, Matcher, Relation, Value};
use crate::source::tree::Syntax;

/// Calls whose first argument is the subject of the chain.
const OPENERS: &[&str] = &[
    "expect",
    "Expect",
    "expectThat",
    "expectTypeOf",
    "assertThat",
    "assertThatCode",
    "assertThatThrownBy",
    "Eventually",
    "Consistently",
    "verify",
    "is_expected",
    "_",
];
/// These open a chain after a word such as `Assert` or `expect`.
const SECOND_OPENERS: &[&str] = &["That", "that", "soft", "poll", "element"];
/// Links whose argument is the matcher, as in `to eq(1)`.
const DELEGATES: &[&str] = &[
    "to",
    "not_to",
    "to_not",
    "To",
    "ToNot",
    "NotTo",
    "Should",
    "ShouldNot",
    "should",
    "should_not",
    "shouldNot",
    "and",
];
/// Links that only word the failure.
const DESCRIPTIONS: &[&str] = &[
    "as",
    "describedAs",
    "withFailMessage",
    "because",
    "Because",
    "named",
];
const ASSERTING_VERBS: &[&str] = &["assert", "refute"];
/// A project's own checks start with one of these, though other functions may too.
const CHECKING_VERBS: &[&str] = &["expect", "verify", "check", "should", "ensure"];
const SELVES: &[&str] = &["self", "this", "$this", "static", "cls"];

/// Whether a chain with this name in it is worth reading.
pub fn may_assert(name: &str, frameworks: &Frameworks) -> bool {
    OPENERS.contains(&name)
        || frameworks.handles.contains(&name)
        || (frameworks.is_subject_method)(name)
        || is_library(name)
        || is_named_as_check(name)
}

pub fn is_named_as_check(name: &str) -> bool {
    starts_with_word(name, ASSERTING_VERBS) || starts_with_word(name, CHECKING_VERBS)
}

pub fn is_self(name: &str) -> bool {
    SELVES.contains(&name)
}

/// `is_statement` says that the call's result is not used, as an assertion's seldom is.
pub fn claims(call: &Value, frameworks: &Frameworks, is_statement: bool) -> Vec<Claim> {
    let links = call.links();
    for (index, link) in links
        .iter()
        .enumerate()
        .filter(|(_, link)| !link.is_variable)
    {
        let later = &links[index + 1..];
        if is_opener(link, later) {
            return opened_chain(link, later);
        }
        match &link.receiver {
            Some(subject)
                if (frameworks.is_subject_method)(&link.label) && !is_self(&subject.label) =>
            {
                return chain(subject, &links[index..]);
            }
            _ if !link.is(Syntax::Call) => {}
            // Truth's `assertWithMessage(a).that(b)`.
            _ if later
                .first()
                .is_some_and(|next| next.label == "that" && next.is(Syntax::Call)) => {}
            Some(subject) if is_method_of_subject(link, subject, frameworks) => {
                let checks = links[index..].iter().filter(|link| is_check(&link.label));
                return checks.flat_map(|link| chain(subject, &[link])).collect();
            }
            _ if is_assertion_function(link, frameworks, is_statement) => {
                let mut claims = function(link, frameworks);
                // `assertThatExceptionOfType(a).isThrownBy(b)` goes on about the same subject.
                let subject = claims.first().map(|claim| claim.subject.clone());
                claims.extend(
                    subject
                        .filter(|_| is_statement)
                        .iter()
                        .flat_map(|subject| chain(subject, later)),
                );
                return claims;
            }
            _ => {}
        }
    }
    Vec::new()
}

/// The claim of a check that is known only by its name.
pub fn custom(call: &Value, arguments: &[&Value]) -> Claim {
    let phrase = Phrase::of(&call.label);
    let subject = arguments
        .first()
        .map_or_else(Value::unknown, |first| first.result().clone());
    let named = call
        .operands
        .iter()
        .filter(|operand| operand.is(Syntax::Pair));
    let expected = as_one(arguments.iter().copied().skip(1).chain(named));
    claim(
        &subject,
        Relation::Custom(phrase.key),
        expected.as_ref(),
        phrase.negated,
    )
}

fn starts_with_word(name: &str, verbs: &[&str]) -> bool {
    let name = name.trim_start_matches('_').trim_start_matches("debug_");
    verbs.iter().any(|verb| {
        let start = name.get(..verb.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(verb))
            && !name[verb.len()..].starts_with(char::is_lowercase)
    })
}

/// `assert`, `Assertions`, `StringAssert` and the like.
fn is_library(name: &str) -> bool {
    matches!(
        name,
        "assert" | "require" | "Require" | "Assertions" | "Should"
    ) || name.ends_with("Assert")
}

fn is_check(name: &str) -> bool {
    starts_with_word(name, &["assert", "expect", "expects", "andExpect"])
}

fn is_opener(link: &Value, later: &[&Value]) -> bool {
    let name = link.label.as_str();
    if !link.is(Syntax::Call) {
        return name == "is_expected";
    }
    let Some(receiver) = &link.receiver else {
        return OPENERS.contains(&name) && (!later.is_empty() || !matches!(name, "verify" | "_"));
    };
    let is_owned = starts_with_word(&receiver.label, &["assert", "expect"])
        || receiver.label.ends_with("Assert");
    // A request's `.expect(200)` looks like an opener, but no matcher follows it.
    let has_matcher = later.first().is_some_and(|next| {
        next.label != name && !receiver.is(Syntax::Call) || DELEGATES.contains(&next.label.as_str())
    });
    SECOND_OPENERS.contains(&name) && is_owned
        || OPENERS.contains(&name) && (has_matcher || name == "assertThat")
}

fn is_method_of_subject(link: &Value, receiver: &Value, frameworks: &Frameworks) -> bool {
    let is_type_or_module = !receiver.is_variable
        && matches!(receiver.syntax, Syntax::Identifier | Syntax::Member)
        && (receiver.label.starts_with(char::is_uppercase) || link.arguments().nth(1).is_some());
    let is_runner =
        is_self(&receiver.label) || is_library(&receiver.label) || frameworks.is_handle(receiver);
    is_check(&link.label) && !is_type_or_module && !is_runner
}

fn is_assertion_function(link: &Value, frameworks: &Frameworks, is_statement: bool) -> bool {
    let name = link.label.as_str();
    let is_known = || Phrase::of(name).matcher().is_some() || matches!(name, "is" | "not");
    let is_check = || starts_with_word(name, CHECKING_VERBS) && (is_statement || is_known());
    match &link.receiver {
        _ if starts_with_word(name, ASSERTING_VERBS) => name != "assertions",
        None => is_check() || name == "raises",
        Some(owner) if is_self(&owner.label) => is_check(),
        // testify's `assert.New(t)` makes an object with the same functions.
        Some(owner) if owner.label == "New" => owner
            .receiver
            .as_ref()
            .is_some_and(|it| is_library(&it.label)),
        Some(owner) if is_library(&owner.label) => !matches!(name, "New" | "resolve"),
        Some(owner) => frameworks.is_handle(owner) && is_known(),
    }
}

fn opened_chain(opener: &Value, later: &[&Value]) -> Vec<Claim> {
    let mut arguments: Vec<&Value> = opener.arguments().collect();
    // Hamcrest takes a reason first.
    if later.is_empty() && arguments.len() == 3 && arguments[0].text().is_some() {
        arguments.remove(0);
    }
    let subject = arguments.first().map_or(opener, |first| first.result());
    let mut claims = match arguments.get(1).filter(|second| second.text().is_none()) {
        Some(matcher) if later.is_empty() => chain(subject, &matcher.links()),
        _ if later.is_empty() && opener.label == "That" => {
            comparisons::of_condition(subject, false)
        }
        _ => chain(subject, later),
    };
    if opener.label == "assertThatThrownBy" {
        claims.extend(comparisons::of_matcher(
            Matcher::Throws,
            subject,
            None,
            false,
        ));
    }
    if claims.is_empty() {
        claims.push(claim(subject, Relation::Nothing, None, false));
    }
    claims
}

fn chain(subject: &Value, links: &[&Value]) -> Vec<Claim> {
    let mut reader = Chain {
        subject: subject.result().clone(),
        negated: false,
        tolerance: None,
        claims: Vec::new(),
    };
    reader.read(links);
    reader.claims
}

/// The state between the links of a chain of matchers.
struct Chain {
    subject: Value,
    negated: bool,
    /// One that is given before its matcher, as in `be_within(a).of(b)`.
    tolerance: Option<f64>,
    claims: Vec<Claim>,
}

impl Chain {
    fn read(&mut self, links: &[&Value]) {
        for (index, link) in links.iter().enumerate() {
            if !DESCRIPTIONS.contains(&link.label.as_str()) {
                self.link(link, index + 1 == links.len());
            }
        }
    }

    fn link(&mut self, link: &Value, is_last: bool) {
        let mut arguments: Vec<&Value> = link.arguments().collect();
        let mut phrase = Phrase::of(&link.label);
        let is_delegate = DELEGATES.contains(&link.label.as_str());
        if link.is(Syntax::Binary) {
            // RSpec's `be > 1`.
            phrase = Phrase::of_operator(&link.label).unwrap_or(phrase);
            arguments.drain(..arguments.len().min(1));
        } else if let Some(name) = arguments
            .first()
            .and_then(|first| first.text())
            .filter(|_| is_delegate)
        {
            // Cypress's `should('have.length', 1)`.
            phrase = Phrase::of(name);
            arguments.remove(0);
        }
        self.negated ^= phrase.negated;
        let first = arguments.first().copied();
        match (phrase.key.as_str(), first) {
            ("", None) if link.operands.is_empty() => {}
            ("", Some(inner))
                if is_delegate
                    || matches!(link.label.as_str(), "is" | "not") && is_matcher(inner) =>
            {
                self.read(&inner.links());
            }
            ("", _) => self.emit(Matcher::Equals, link, &arguments),
            ("within", Some(tolerance)) if arguments.len() == 1 => match self.claims.last_mut() {
                Some(last) => last.tolerance = tolerance.number(),
                None => self.tolerance = tolerance.number(),
            },
            _ => match phrase.matcher() {
                Some(matcher) => self.emit(matcher, link, &arguments),
                // It leads on to a part of the subject, as `hasMessageThat()` does.
                None if link.operands.is_empty() && !is_last => {
                    self.subject = self.subject.member(&phrase.key)
                }
                None => {
                    let named = link
                        .operands
                        .iter()
                        .filter(|it| matches!(it.syntax, Syntax::Pair | Syntax::Type));
                    let expected = as_one(arguments.iter().copied().chain(named));
                    let negated = std::mem::take(&mut self.negated);
                    self.claims.push(claim(
                        &self.subject,
                        Relation::Custom(phrase.key),
                        expected.as_ref(),
                        negated,
                    ));
                }
            },
        }
    }

    fn emit(&mut self, matcher: Matcher, link: &Value, arguments: &[&Value]) {
        let takes_all = matches!(matcher, Matcher::Throws | Matcher::CalledWith)
            || words(&link.label).any(|word| word.starts_with("contain") || word == "include");
        let expected = match arguments.first() {
            Some(first) if !takes_all => Some((*first).clone()),
            _ if link.is(Syntax::Binary) => None,
            _ => as_one(&link.operands),
        };
        let negated = std::mem::take(&mut self.negated);
        let mut claims =
            comparisons::of_matcher(matcher, &self.subject, expected.as_ref(), negated);
        let tolerance =
            self.tolerance
                .take()
                .or(tolerance(matcher, link, arguments.get(1).copied()));
        claims
            .iter_mut()
            .for_each(|claim| claim.tolerance = claim.tolerance.or(tolerance));
        self.claims.append(&mut claims);
    }
}

fn is_matcher(value: &Value) -> bool {
    let phrase = Phrase::of(&value.label);
    value.is(Syntax::Call)
        && !value.is_variable
        && (phrase.key.is_empty() || phrase.matcher().is_some())
}

/// One value as it is, and several as a list.
fn as_one<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    let mut values: Vec<Value> = values.into_iter().cloned().collect();
    if values.len() > 1 {
        Some(Value::list(values))
    } else {
        values.pop()
    }
}

fn function(call: &Value, frameworks: &Frameworks) -> Vec<Claim> {
    let mut arguments: Vec<&Value> = call.arguments().collect();
    // Kotlin and C# may name the two sides.
    arguments.extend(
        ["expected", "actual"]
            .into_iter()
            .filter_map(|name| call.entry(name)),
    );
    if frameworks.handle_type.is_some() && arguments.len() > 1 && frameworks.is_handle(arguments[0])
    {
        arguments.remove(0);
    }
    let phrase = Phrase::of(&call.label);
    let matcher = match phrase.matcher() {
        _ if call.label == "rejects" || call.label == "doesNotReject" => Matcher::Throws,
        _ if call.label == "ErrorIs" => Matcher::Equals,
        Some(Matcher::Exists) if arguments.len() > 1 && !call.label.contains("Error") => {
            return vec![custom(call, &arguments)];
        }
        Some(matcher) => matcher,
        None if call.label == "not"
            || phrase.key.is_empty() && words(&call.label).any(|word| word == "is") =>
        {
            Matcher::Equals
        }
        None if phrase.key.is_empty() && starts_with_word(&call.label, ASSERTING_VERBS) => {
            Matcher::True
        }
        None => return vec![custom(call, &arguments)],
    };
    let is_expected_first = (frameworks.is_expected_first)(matcher);
    if matcher == Matcher::Throws {
        return throwing_function(call, &arguments, is_expected_first, phrase.negated);
    }
    let sides = 1 + usize::from(matcher.takes_expected());
    if frameworks.message_may_lead
        && arguments.len() > sides
        && is_message(arguments[0])
        && !arguments.last().is_some_and(|last| is_message(last))
    {
        arguments.remove(0);
    }
    let (subject, expected) = match arguments[..] {
        [] => return vec![custom(call, &arguments)],
        [expected, subject, ..] if sides == 2 && is_expected_first => (subject, Some(expected)),
        [subject, expected, ..] if sides == 2 => (subject, Some(expected)),
        // `assertIs<Type>(a)`.
        [subject] if sides == 2 && matcher != Matcher::Snapshot => {
            let type_argument = call
                .operands
                .iter()
                .find(|operand| operand.is(Syntax::Type));
            let Some(named) = type_argument else {
                return vec![custom(call, &arguments)];
            };
            return comparisons::of_matcher(Matcher::Type, subject, Some(named), phrase.negated);
        }
        [subject, ..] => (subject.result(), None),
    };
    let mut claims = comparisons::of_matcher(matcher, subject, expected, phrase.negated);
    let tolerance = tolerance(matcher, call, arguments.get(2).copied());
    claims
        .iter_mut()
        .for_each(|claim| claim.tolerance = claim.tolerance.or(tolerance));
    claims
}

fn throwing_function(
    call: &Value,
    arguments: &[&Value],
    is_expected_first: bool,
    negated: bool,
) -> Vec<Claim> {
    let block = arguments
        .iter()
        .find(|argument| argument.is(Syntax::Lambda));
    let code = block.or(arguments.first().filter(|_| !is_expected_first));
    let details = call
        .operands
        .iter()
        .filter(|operand| code.is_none_or(|code| !std::ptr::eq(*code, *operand)));
    // After the block, a text is the message for the failure.
    let is_message = |detail: &&Value| {
        block.is_some()
            && detail.text().is_some()
            && call
                .operands
                .last()
                .is_some_and(|last| std::ptr::eq(last, *detail))
    };
    // TypeScript's type arguments check nothing at run time.
    let is_idle =
        |detail: &&Value| detail.is(Syntax::Null) || detail.is(Syntax::Type) && !is_expected_first;
    let details = as_one(details.filter(|detail| !is_message(detail) && !is_idle(detail)));
    let subject = code.map_or_else(Value::unknown, |code| (*code).clone());
    comparisons::of_matcher(Matcher::Throws, &subject, details.as_ref(), negated)
}

fn is_message(value: &Value) -> bool {
    value.text().is_some() || value.label == "+" && value.literals().next().is_some()
}

/// `extra` is the argument after the expected value.
fn tolerance(matcher: Matcher, call: &Value, extra: Option<&Value>) -> Option<f64> {
    // `powf` would make every start of the program load the C maths library.
    let of_digits = |digits: f64| 10_f64.powi(-digits as i32) / 2.0;
    // AssertJ's `within(0.1)`.
    let number =
        extra.and_then(|extra| extra.number().or_else(|| extra.operands.first()?.number()));
    match (matcher, call.label.as_str()) {
        (Matcher::CloseTo, "toBeCloseTo") => Some(of_digits(number.unwrap_or(2.0))),
        (Matcher::CloseTo, "assertAlmostEqual") => {
            let places = call.entry("places").and_then(Value::number).or(number);
            call.entry("delta")
                .and_then(Value::number)
                .or(Some(of_digits(places.unwrap_or(7.0))))
        }
        (Matcher::CloseTo, _) => number.or(Some(ROUNDING)),
        // xUnit takes a number of digits where the others take a distance.
        (Matcher::Equals, "Equal") => extra?
            .number()
            .map(|it| if it.fract() == 0.0 { of_digits(it) } else { it }),
        (Matcher::Equals, "assertEquals" | "AreEqual" | "ShouldBe") => extra?.number(),
        _ => None,
    }
}
