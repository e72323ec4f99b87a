//! Reads the parts of a payload that several clients spell alike.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::app::guard::Action;

pub fn has(object: &Value, name: &str) -> bool {
    object.get(name).is_some()
}

/// The first of these fields that is text.
pub fn field(object: &Value, names: &[&str]) -> Result<String> {
    let text = names.iter().find_map(|name| object[name].as_str());
    text.map(String::from)
        .with_context(|| format!("it has no text in `{}`", names[0]))
}

/// The text in all of these fields, each of which may hold one or a list.
pub fn texts(object: &Value, names: &[&str]) -> Vec<String> {
    let values = names.iter().map(|name| &object[name]);
    let items = values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    items.filter_map(Value::as_str).map(String::from).collect()
}

pub fn search(input: &Value, path_fields: &[&str], glob_fields: &[&str]) -> Vec<Action> {
    let mut paths = texts(input, path_fields);
    if paths.is_empty() {
        paths.push(".".to_owned());
    }
    paths
        .into_iter()
        .map(|path| Action::Search {
            path,
            glob: field(input, glob_fields).ok(),
        })
        .collect()
}

pub fn written(path: String, input: &Value) -> Action {
    #[rustfmt::skip]
    const NEW_TEXT: [&str; 10] = [
        "content", "contents", "file_text", "new_string", "new_source", "new_str", "newString",
        "newText", "newCode", "code",
    ];
    let edits = input["edits"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([input]);
    let texts: Vec<String> = edits.flat_map(|edit| texts(edit, &NEW_TEXT)).collect();
    let text = texts.join("\n");
    if ["content", "file_text", "contents"]
        .iter()
        .any(|key| input[key].is_string())
    {
        Action::Replace { path, text }
    } else {
        Action::Write { path, text }
    }
}

/// A tool of an MCP server, or another that the client's module does not list.
pub fn other_tool(name: &str, input: &Value) -> Action {
    Action::Tool {
        name: name.to_owned(),
        input: unpacked(input).into_owned(),
    }
}

/// Some clients send an object as JSON inside a string.
pub fn unpacked(value: &Value) -> Cow<'_, Value> {
    let inner = value
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok());
    inner.map_or(Cow::Borrowed(value), Cow::Owned)
}

pub fn patch(input: &Value) -> Result<Vec<Action>> {
    let text = input.as_str().map_or_else(
        || field(input, &["command", "input", "patch", "patchText"]),
        |text| Ok(text.into()),
    )?;
    let edits = crate::shell::patch::edits(&text);
    ensure!(!edits.is_empty(), "it has no patch that names a file");
    Ok(vec![Action::Patch(edits)])
}
