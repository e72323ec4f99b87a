//! Evaluates a workflow's `if` for an ordinary pull request: no label, no special author or message.

use serde_json::Value;

use super::values::plain;
use crate::base::text::is_in;

const MAX_LENGTH: usize = 1000;

/// `None` if it depends on more, such as the matrix or an earlier job's output.
pub fn holds(condition: &Value) -> Option<bool> {
    let text = plain(condition)
        .to_lowercase()
        .replace("${{", "")
        .replace("}}", "");
    if condition.is_null() {
        Some(true)
    } else {
        evaluate(Some(&text).filter(|text| text.len() <= MAX_LENGTH)?)
    }
}

fn evaluate(text: &str) -> Option<bool> {
    let text = text.trim();
    for (operator, decisive) in [("||", true), ("&&", false)] {
        if let Some((left, right)) = split(text, operator) {
            let sides = [evaluate(left), evaluate(right)];
            return if sides.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                sides[0].and(sides[1])
            };
        }
    }
    for (operator, wanted) in [("==", true), ("!=", false)] {
        if let Some((left, right)) = split(text, operator) {
            let (left, right) = (left.trim(), right.trim());
            return equals(left, right)
                .or(equals(right, left))
                .map(|is_equal| is_equal == wanted);
        }
    }
    if let Some(inner) = text.strip_prefix('!') {
        return evaluate(inner).map(|value| !value);
    }
    if let Some(inner) = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
    {
        return evaluate(inner);
    }
    let searches = ["contains(", "startswith("]
        .iter()
        .find_map(|call| text.strip_prefix(call)?.split(',').next());
    match text {
        "true" | "always()" | "success()" => Some(true),
        "false" | "0" | "null" | "''" | "failure()" | "cancelled()" => Some(false),
        _ => is_unusual(searches.unwrap_or(text)).then_some(false),
    }
}

fn equals(name: &str, value: &str) -> Option<bool> {
    let is_literal = |text: &str| {
        text.starts_with('\'') || text.parse::<f64>().is_ok() || is_in(text, "true false")
    };
    match name {
        _ if !is_literal(value) => None,
        _ if is_literal(name) => Some(name == value),
        "github.event_name" => Some(value.starts_with("'pull_request")),
        _ => is_unusual(name).then_some(is_in(value, "false 'false' ''")),
    }
}

/// Whether an ordinary pull request has no particular value for it.
fn is_unusual(name: &str) -> bool {
    is_in(
        name,
        "github.actor github.ref github.ref_name github.head_ref",
    ) || name.starts_with("vars.")
        || name.starts_with("github.event.")
            && [".labels", ".message", ".title", ".body", ".login", ".draft"]
                .iter()
                .any(|it| name.contains(it))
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
