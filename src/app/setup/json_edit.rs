//! Adds to and takes from a JSON settings file, keeping its order, layout and comments.

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::layout;
use crate::base::documents::{self, entries};
use crate::project::formatters::Style;

/// Agents ignore a whole settings file over a trailing comma, so nothing but comments is tolerated.
fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)?;
    let object = root
        .object_value_or_create()
        .context("it is not a JSON object")?;
    Ok((root, object))
}

/// The new text, and the part of `wanted` that was missing.
pub fn add(text: &str, wanted: &Value, style: &Style) -> Result<(String, Value)> {
    if is_blank(text) {
        return Ok((layout::json(wanted, style), wanted.clone()));
    }
    let (root, object) = parse(text)?;
    let added = Value::from(add_to(&object, wanted)?);
    if is_empty(&added) {
        return Ok((text.to_owned(), added));
    }
    // A file on one line has no indentation to follow.
    if text.trim().lines().count() == 1
        && let Ok(merged) = serde_json::from_str(&root.to_string())
    {
        return Ok((layout::json(&merged, style), added));
    }
    // Now that it is known where things go, they are added again, with room made first.
    let (root, object) = parse(text)?;
    expand(&object, &added);
    add_to(&object, wanted)?;
    // A new list starts out on one line, however long it is.
    expand(&object, &added);
    Ok((
        layout::join_short_lists(&root.to_string(), text, style),
        added,
    ))
}

/// Gives each entry its own line, in the objects and lists that get more.
fn expand(object: &CstObject, added: &Value) {
    object.ensure_multiline();
    for (key, value) in entries(added) {
        if let Some(inner) = object.object_value(key) {
            expand(&inner, value);
        } else if let Some(list) = object.array_value(key) {
            list.ensure_multiline();
        }
    }
}

fn add_to(object: &CstObject, wanted: &Value) -> Result<Map<String, Value>> {
    let mut added = Map::new();
    for (key, value) in entries(wanted) {
        let missing: Value = match (
            value,
            object.get(key).is_some(),
            object.object_value(key),
            object.array_value(key),
        ) {
            (_, false, ..) => {
                object.append(key, input(value));
                value.clone()
            }
            (Value::Object(_), _, Some(inner), _) => add_to(&inner, value)?.into(),
            (Value::Array(entries), _, _, Some(list)) => {
                let present: Vec<Value> = list.elements().iter().filter_map(value_of).collect();
                let is_ours = |entry: &Value| crate::app::agent::calls_banister(&entry.to_string());
                let missing = entries.iter().filter(|entry| {
                    !(present.contains(entry) || is_ours(entry) && present.iter().any(is_ours))
                });
                missing
                    .inspect(|entry| drop(list.append(input(entry))))
                    .cloned()
                    .collect()
            }
            (Value::Object(_), ..) => bail!("`{key}` is not an object"),
            (Value::Array(_), ..) => bail!("`{key}` is not a list"),
            _ => continue,
        };
        if !is_empty(&missing) {
            added.insert(key.clone(), missing);
        }
    }
    Ok(added)
}

/// Takes out what `add` reported, as far as it is still there.
pub fn remove(text: &str, added: &Value) -> Result<String> {
    let (root, object) = parse(text)?;
    remove_from(&object, added);
    Ok(root.to_string())
}

fn remove_from(object: &CstObject, added: &Value) {
    for (key, value) in entries(added) {
        let Some(property) = object.get(key) else {
            continue;
        };
        if let Some(inner) = object.object_value(key) {
            remove_from(&inner, value);
        } else if let (Some(list), Some(entries)) = (object.array_value(key), value.as_array()) {
            let ours = list
                .elements()
                .into_iter()
                .filter(|entry| value_of(entry).is_some_and(|entry| entries.contains(&entry)));
            ours.for_each(|entry| entry.remove());
        }
        if property
            .value()
            .and_then(|left| value_of(&left))
            .is_some_and(|left| is_empty(&left) || left == *value)
        {
            property.remove();
        }
    }
}

pub fn is_blank(text: &str) -> bool {
    matches!(text.trim(), "" | "{}")
}

/// The text's spacing, with an `x` for every other character. It gives a file back its layout, and
/// tells nothing of what the file holds.
pub fn stencil(text: &str) -> String {
    text.replace(|c: char| !c.is_whitespace(), "x")
}

/// The same settings with the stencil's spacing, if they still fit it.
pub fn in_stencil(text: &str, stencil: &str) -> Option<String> {
    let mut characters = text.chars().filter(|c| !c.is_whitespace());
    let filled: String = stencil
        .chars()
        .map(|c| if c == 'x' { characters.next() } else { Some(c) })
        .collect::<Option<_>>()?;
    let [old, new] =
        [text, &filled].map(|it| documents::json(it.trim_start_matches('\u{feff}')).ok());
    (characters.next().is_none() && old == new).then_some(filled)
}

fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(entries) => CstInputValue::Array(entries.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}

fn value_of(node: &CstNode) -> Option<Value> {
    documents::json(&node.to_string()).ok()
}
