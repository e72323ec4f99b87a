//! Evaluates a workflow's `if` for an ordinary pull request: no label, no special author or message.

/// Each operator costs a pass over the text and a level of recursion.
const MAX_LENGTH: usize = 1000;
/// An ordinary pull request has no particular value for these.
const ARBITRARY_NAMES: &[&str] = &[
    "github.actor",
    "github.ref",
    "github.ref_name",
    "github.head_ref",
];
const ARBITRARY_EVENT_FIELDS: &[&str] =
    &[".labels", ".message", ".title", ".body", ".login", ".draft"];

pub struct Condition {
    /// The setting that holds it, such as `if`.
    pub key: &'static str,
    pub text: String,
    /// Its value, if its reader has worked that out.
    settled: Option<bool>,
}

impl Condition {
    pub(super) fn new(key: &'static str, text: String) -> Self {
        Self {
            key,
            text,
            settled: None,
        }
    }

    pub(super) fn settled(key: &'static str, text: String, holds: bool) -> Self {
        Self {
            settled: Some(holds),
            ..Self::new(key, text)
        }
    }

    /// `None` if it depends on more, such as the matrix or an earlier job's output.
    pub fn holds(&self) -> Option<bool> {
        if self.settled.is_some() {
            return self.settled;
        }
        let text = self
            .text
            .to_lowercase()
            .replace("${{", "")
            .replace("}}", "");
        evaluate(Some(&text).filter(|text| text.len() <= MAX_LENGTH)?)
    }
}

fn evaluate(text: &str) -> Option<bool> {
    let text = text.trim();
    if let Some((left, right)) = split(text, "||") {
        combine([evaluate(left), evaluate(right)], true)
    } else if let Some((left, right)) = split(text, "&&") {
        combine([evaluate(left), evaluate(right)], false)
    } else if let Some((left, right)) = split(text, "==") {
        equals(left.trim(), right.trim())
    } else if let Some((left, right)) = split(text, "!=") {
        equals(left.trim(), right.trim()).map(|is_equal| !is_equal)
    } else if let Some(inner) = text.strip_prefix('!') {
        evaluate(inner).map(|value| !value)
    } else if let Some(inner) = text.strip_prefix('(') {
        evaluate(inner.strip_suffix(')')?)
    } else {
        single_term(text)
    }
}

/// One side with the `decisive` value settles it, even if the other is not known.
pub(super) fn combine(sides: [Option<bool>; 2], decisive: bool) -> Option<bool> {
    if sides.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        sides[0].and(sides[1])
    }
}

fn single_term(text: &str) -> Option<bool> {
    let searched = ["contains(", "startswith("]
        .iter()
        .find_map(|call| text.strip_prefix(call)?.split(',').next());
    match text {
        "true" | "always()" | "success()" => Some(true),
        "false" | "0" | "null" | "''" | "failure()" | "cancelled()" => Some(false),
        _ => is_arbitrary(searched.unwrap_or(text)).then_some(false),
    }
}

fn equals(left: &str, right: &str) -> Option<bool> {
    let (name, literal) = match (is_literal(left), is_literal(right)) {
        (true, true) => return Some(left == right),
        (false, false) => return None,
        (false, true) => (left, right),
        (true, false) => (right, left),
    };
    if name == "github.event_name" {
        return Some(literal.starts_with("'pull_request"));
    }
    is_arbitrary(name).then_some(matches!(literal, "false" | "'false'" | "''"))
}

fn is_literal(text: &str) -> bool {
    text.starts_with('\'') || text.parse::<f64>().is_ok() || matches!(text, "true" | "false")
}

fn is_arbitrary(name: &str) -> bool {
    let is_of_event = name.starts_with("github.event.")
        && ARBITRARY_EVENT_FIELDS
            .iter()
            .any(|field| name.contains(field));
    is_of_event || ARBITRARY_NAMES.contains(&name) || name.starts_with("vars.")
}

/// Splits at the first `operator` outside brackets and quotes.
fn split<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let (mut depth, mut is_quoted) = (0, false);
    for (index, c) in text.char_indices() {
        match c {
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' => depth += 1,
            ')' => depth -= 1,
            _ if depth == 0 && text[index..].starts_with(operator) => {
                return Some((&text[..index], &text[index + operator.len()..]));
            }
            _ => {}
        }
    }
    None
}
