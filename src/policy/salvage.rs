//! What is left of a policy file without its mistakes, so that one of them does not cost the agent hook the rest.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::{self, Document};
use super::{PolicyFile, Settings};

/// Puts a value in its place in an otherwise empty policy.
type Place<'a> = &'a dyn Fn(&Value) -> Value;

/// Fails if the file is not even YAML.
pub fn valid_part(file: &PolicyFile) -> Result<Document> {
    let mut written = serde_json::to_value(document::parse(file)?)?;
    if let Some(keys) = written.as_object_mut() {
        keys.remove("requires");
    }
    let kept = keep_valid(&written, &Value::clone).unwrap_or_default();
    Document::read(&PolicyFile::new(
        &file.origin,
        serde_yaml::to_string(&kept)?,
    ))
}

fn mistake(policy: &Value) -> Option<String> {
    match serde_yaml::to_value(policy).and_then(Settings::deserialize) {
        Ok(settings) => settings.mistake(),
        Err(error) => Some(error.to_string()),
    }
}

fn keep_valid(value: &Value, place: Place) -> Option<Value> {
    if mistake(&place(value)).is_none() {
        return Some(value.clone());
    }
    let kept = match value {
        Value::Array(items) => items
            .iter()
            .filter_map(|item| keep_entry(item, place))
            .collect(),
        // A list of one may be written as that entry.
        Value::Object(_) if mistake(&place(&json!([]))).is_none() => keep_entry(value, place)?,
        Value::Object(keys) => keys
            .iter()
            .filter_map(|(key, value)| {
                Some((key, keep_valid(value, &|it| place(&json!({key: it})))?))
            })
            .collect(),
        _ => return None,
    };
    mistake(&place(&kept)).is_none().then_some(kept)
}

/// An entry of a list. An exception is dropped whole, since the key that is not understood may have narrowed it.
fn keep_entry(entry: &Value, place: Place) -> Option<Value> {
    let mistake_in = |entry: &Value| mistake(&place(&json!([entry])));
    if mistake_in(entry).is_none() {
        return Some(entry.clone());
    }
    let mut keys = entry.as_object()?.clone();
    keys.retain(|key, value| {
        !mistake_in(&json!({key: value})).is_some_and(|it| it.contains("unknown field"))
    });
    let entry = Value::Object(keys);
    let settings = Settings::deserialize(place(&json!([entry]))).ok()?;
    let restricts =
        !settings.checks.is_empty() || settings.commands.iter().any(|rule| !rule.allows());
    (restricts && settings.mistake().is_none()).then_some(entry)
}
