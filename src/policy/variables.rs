//! `BANISTER_*` variables: each names a policy key, ignoring case, hyphens and underscores.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Settings;
use super::known_rules;

const PREFIX: &str = "BANISTER_";

/// `version` is what an Action or installer calls the program's version. The others belong to files.
const NOT_FOR_VARIABLES: [&str; 3] = ["version", "extends", "locked"];

pub struct Layer {
    pub name: String,
    pub keys: Value,
}

impl Layer {
    pub fn settings(&self) -> Result<Settings> {
        Settings::deserialize(&self.keys)
            .with_context(|| format!("the variable {} is not valid", self.name))
    }
}

/// One layer for each variable that names a key. Other variables are not ours to judge.
pub fn layers() -> Result<Vec<Layer>> {
    let mut variables: Vec<(String, String)> = std::env::vars_os()
        .filter(|(name, value)| {
            name.as_encoded_bytes().starts_with(PREFIX.as_bytes()) && !value.is_empty()
        })
        .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
        .collect();
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    variables.sort();
    let mut keys = serde_json::to_value(Settings::default())?;
    keys["rules"] = known_rules::all()
        .iter()
        .map(|rule| (rule.id, ""))
        .collect();
    if let Some(keys) = keys.as_object_mut() {
        keys.retain(|key, _| !NOT_FOR_VARIABLES.contains(&key.as_str()));
    }

    let mut layers = Vec::new();
    for (name, value) in variables {
        if let Some(keys) = layer(&keys, &squash(&name[PREFIX.len()..]), &value) {
            layers.push(Layer { name, keys });
        }
    }
    Ok(layers)
}

fn squash(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

fn layer(keys: &Value, name: &str, text: &str) -> Option<Value> {
    keys.as_object()?.iter().find_map(|(key, default)| {
        let value = match name.strip_prefix(&squash(key))? {
            "" => parse(key, text, default),
            rest => layer(default, rest, text)?,
        };
        Some(json!({ key: value }))
    })
}

fn parse(key: &str, text: &str, default: &Value) -> Value {
    let yaml = |text: &str| serde_yaml::from_str(text).unwrap_or_else(|_| json!(text));
    match default {
        Value::String(_) => json!(text),
        // Commands hold spaces, so a list of them splits on commas alone.
        Value::Array(_) if !text.starts_with('[') => text
            .split(|c| c == ',' || c == ' ' && key != "triggers")
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(|item| {
                if key == "ports" {
                    yaml(item)
                } else {
                    json!(item)
                }
            })
            .collect(),
        _ => yaml(text),
    }
}
