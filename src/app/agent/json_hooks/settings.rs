//! A client's settings file, and Banister's hooks in it.

use std::path::Path;

use serde_json::Value;

use super::format::JsonHooks;
use crate::base::store;

pub struct Settings {
    /// The path, as messages give it.
    pub name: String,
    pub value: Value,
    /// It is the project's committed file.
    pub is_shared: bool,
}

/// One hook that calls Banister.
pub struct Handler<'a> {
    pub command: String,
    /// What the client runs on Windows instead.
    pub on_windows: Option<&'a str>,
    pub matcher: &'a str,
    /// In the client's own unit.
    pub timeout: Option<u64>,
}

/// Banister's hooks in one event's list. An entry is a hook itself, or a group of them with a matcher.
pub fn handlers(entries: &Value) -> Vec<Handler<'_>> {
    let mut found = Vec::new();
    for entry in items(entries) {
        for hook in items(&entry["hooks"]).chain([entry]) {
            if let Some(command) = command_line(hook).filter(|line| calls_banister(line)) {
                found.push(Handler {
                    command,
                    on_windows: hook["powershell"]
                        .as_str()
                        .or(hook["commandWindows"].as_str()),
                    matcher: entry["matcher"].as_str().unwrap_or_default(),
                    timeout: hook["timeoutSec"].as_u64().or(hook["timeout"].as_u64()),
                });
            }
        }
    }
    found
}

/// Whether a client that loads `file` calls Banister at all of these events, whatever the tool.
pub fn registers(format: &impl JsonHooks, file: &Path, events: &[&str]) -> bool {
    let settings: Value = store::read(file).unwrap_or_default();
    let has_hook = |event: &&str| {
        let hooks = handlers(&format.hooks_in(&settings)[event]);
        hooks.iter().any(|hook| hook.matcher.is_empty())
    };
    !switches_hooks_off(&settings) && events.iter().all(has_hook)
}

pub fn switches_hooks_off(settings: &Value) -> bool {
    settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn command_line(hook: &Value) -> Option<String> {
    let mut words = vec![hook["command"].as_str().or(hook["bash"].as_str())?];
    words.extend(items(&hook["args"]).filter_map(Value::as_str));
    Some(words.join(" "))
}

pub fn calls_banister(command: &str) -> bool {
    command.match_indices("banister").any(|(at, name)| {
        command[at + name.len()..]
            .split(['"', '\\', '\'', ' '])
            .find(|word| !word.is_empty() && *word != ".exe")
            == Some("hook")
    })
}
