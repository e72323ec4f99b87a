//! Reads other tools' settings, whatever their format, as one kind of value. An empty document is null or `{}`.

mod cost;
mod ini;
mod xml;

use anyhow::{Result, anyhow};
use jsonc_parser::ParseOptions;
use regex::{Captures, Regex};
use serde_json::Value;

pub use cost::{PastLimit, limit_event, limit_size, limit_yaml};
pub use ini::ini;
pub use xml::xml;

/// JSON with comments and trailing commas, as `tsconfig.json` has it.
pub fn json(text: &str) -> Result<Value> {
    cost::limit_size(text)?;
    let options = ParseOptions {
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    Ok(jsonc_parser::parse_to_serde_value(text, &options)?)
}

/// Strict JSON from a client in JavaScript, which may have cut a text in the middle of an emoji.
pub fn event(text: &str) -> Result<Value> {
    serde_json::from_str(text).or_else(|_| {
        let pair_or_half =
            r"(?i-u)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}";
        let mended = Regex::new(pair_or_half)?.replace_all(text, |found: &Captures| {
            found
                .get(1)
                .map_or("\u{fffd}", |kept| kept.as_str())
                .to_owned()
        });
        Ok(serde_json::from_str(&mended)?)
    })
}

/// With aliases and `<<` merges resolved.
pub fn yaml(text: &str) -> Result<Value> {
    limit_yaml(text)?;
    let mut document: serde_yaml::Value = serde_yaml::from_str(text)?;
    document.apply_merge()?;
    Ok(serde_json::to_value(document)?)
}

pub fn toml(text: &str) -> Result<Value> {
    cost::limit_size(text)?;
    // The crate's own rendering of an error takes several lines and quotes the source.
    toml::from_str(text).map_err(|error| {
        let line = crate::base::text::line_number(
            text,
            error.span().map_or(0, |span| span.start.min(text.len())),
        );
        anyhow!("{} on line {line}", error.message().trim_end())
    })
}

/// The members of a map. Any other value has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The value at a dotted key, or null.
pub fn at<'a>(value: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(value, |value, part| &value[part])
}

/// The items of a list, or a lone value as its only item.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// A value as text, without the quotes of a string. Null is empty.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The items of a list as text.
pub fn strings(value: &Value) -> Vec<String> {
    items(value).iter().map(plain).collect()
}
