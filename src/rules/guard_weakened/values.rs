//! Reads a setting as text or as a list, and compares lists.

use serde_json::Value;

pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The items of a list, or a lone value as its only item.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub fn strings(value: &Value) -> Vec<String> {
    items(value).iter().map(plain).collect()
}

/// The items of the list `of` that `from` lacks.
pub fn missing(of: &Value, from: &Value) -> Vec<String> {
    let from = strings(from);
    strings(of)
        .into_iter()
        .filter(|item| !from.contains(item))
        .collect()
}

/// Whether a pattern in which `*` stands for anything matches all that `other` does.
pub fn covers(pattern: &str, other: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == other;
    };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let rest = other
        .strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(end));
    rest.is_some_and(|rest| {
        middle
            .split('*')
            .try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
            .is_some()
    })
}

/// The patterns of `of` that none in `by` covers.
pub fn uncovered(of: &Value, by: &Value) -> Vec<String> {
    let by = strings(by);
    strings(of)
        .into_iter()
        .filter(|item| !by.iter().any(|pattern| covers(pattern, item)))
        .collect()
}
