//! Merges the policy's sources: defaults, the user's file, the repository's file over what it extends, variables, flags.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::levels::Levels;
use super::locks::{self, Lock};
use super::{Policy, PolicyFile, Selection, Settings, salvage, variables};
use crate::base::paths;

/// What becomes of a weaker layer's list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lists {
    Replace,
    AddUp,
}

/// Maps merge key by key; a scalar replaces the weaker one; an empty value sets nothing.
pub(super) fn merge(weaker: &mut Value, stronger: Value, lists: Lists) {
    match (weaker, stronger) {
        (_, Value::Null) => {}
        (Value::Object(weaker), Value::Object(stronger)) => {
            for (key, value) in stronger.into_iter().filter(|(_, value)| !value.is_null()) {
                let empty = if value.is_object() {
                    json!({})
                } else {
                    Value::Null
                };
                merge(weaker.entry(key).or_insert(empty), value, lists);
            }
        }
        (Value::Array(weaker), Value::Array(stronger)) if lists == Lists::AddUp => {
            // Among patterns and overrides the last one decides, so a repeated item moves to the end.
            let repeated: std::collections::HashSet<&Value> = stronger.iter().collect();
            weaker.retain(|item| !repeated.contains(item));
            weaker.extend(stronger);
        }
        (weaker, stronger) => *weaker = stronger,
    }
}

/// One file among the layers.
#[derive(Clone)]
struct Layer<'a> {
    file: &'a PolicyFile,
    document: Document,
}

/// What reading the files gives besides their layers.
#[derive(Default)]
struct Reading {
    locks: Vec<Lock>,
    mistakes: Vec<String>,
    is_incomplete: bool,
}

impl Reading {
    /// The file's layer after those that it extends. One that is extended twice counts the first time.
    fn chain<'a>(&mut self, file: &'a PolicyFile) -> Result<Vec<Layer<'a>>> {
        if let Some(problem) = &file.problem {
            bail!("{problem}");
        }
        let document = Document::read(file).or_else(|error| {
            let Ok(rest) = salvage::valid_part(file) else {
                return Err(error);
            };
            self.mistakes.push(format!("{error:#}"));
            Ok(rest)
        })?;
        let mut layers: Vec<Layer> = Vec::new();
        for extended in &file.extended {
            for layer in self.chain_or_nothing(extended) {
                let is_same = |known: &Layer| {
                    known.file.origin == layer.file.origin && known.file.text == layer.file.text
                };
                if !layers.iter().any(is_same) {
                    layers.push(layer);
                }
            }
        }
        if document.settings.extends.len() > file.extended.len() {
            self.lacks(format!("{}: what it extends was not read", file.origin));
        }
        let has_locks = !document.settings.locked.is_empty();
        layers.push(Layer { file, document });
        if has_locks {
            // By the file's own chain alone: a policy that is merely listed before it has no say in it.
            let settings = settings_of(add_up(&layers)?)?;
            let locked = layers[layers.len() - 1].document.settings.locked.iter();
            self.locks
                .extend(Lock::all(locked, &file.origin, &settings)?);
        }
        Ok(layers)
    }

    fn chain_or_nothing<'a>(&mut self, extended: &'a PolicyFile) -> Vec<Layer<'a>> {
        self.chain(extended).unwrap_or_else(|error| {
            self.lacks(format!("{error:#}"));
            Vec::new()
        })
    }

    fn lacks(&mut self, cause: String) {
        self.is_incomplete = true;
        self.mistakes.push(cause);
    }
}

fn add_up(layers: &[Layer]) -> Result<Value> {
    let mut sum = json!({});
    for layer in layers {
        merge(&mut sum, layer.document.layer()?, Lists::AddUp);
    }
    Ok(sum)
}

fn settings_of(merged: Value) -> Result<Settings> {
    Settings::deserialize(merged).context("the policy is not valid")
}

/// Any mistake in any layer is an error.
pub fn load(repository: Option<&PolicyFile>, flags: &Selection) -> Result<Policy> {
    load_valid_part(repository, flags)?.without_mistakes()
}

/// Leaves out what is not valid, and lists it in the policy's `mistakes`.
pub(super) fn load_valid_part(
    repository: Option<&PolicyFile>,
    flags: &Selection,
) -> Result<Policy> {
    let user = match paths::user_config_dir() {
        Some(folder) => PolicyFile::on_disk(&folder.join("config.yml"))?,
        None => None,
    };
    assemble(user.as_ref(), repository, variables::layers()?, flags)
}

impl PolicyFile {
    /// The policy of this file and what it extends, without the person's own settings.
    pub fn policy(&self) -> Result<Policy> {
        self.valid_part()?.without_mistakes()
    }

    pub(super) fn valid_part(&self) -> Result<Policy> {
        assemble(None, Some(self), Vec::new(), &Selection::default())
    }
}

fn assemble(
    user: Option<&PolicyFile>,
    repository: Option<&PolicyFile>,
    variables: Vec<variables::Layer>,
    flags: &Selection,
) -> Result<Policy> {
    let mut reading = Reading::default();
    let mut chain = |file: Option<_>| file.map_or(Ok(Vec::new()), |file| reading.chain(file));
    let (own, mut team) = (chain(user)?, chain(repository)?);

    let mut levels = Levels::default();
    let mut sources = Vec::new();
    let mut paths = Vec::new();
    for Layer { file, document } in own.iter().chain(&team) {
        levels.set(&document.settings.rules, &file.origin);
        sources.push(file.origin.clone());
        paths.push(file.path.clone());
    }
    let mut notices = Vec::new();
    let is_plain = own.is_empty() && variables.is_empty() && reading.locks.is_empty();
    let settings = match &mut team[..] {
        [] if is_plain => Settings::default(),
        // The usual case, which the agent hook meets on every call, needs no merging.
        [only] if is_plain && only.document.stands_alone() => {
            std::mem::take(&mut only.document).settings
        }
        _ => {
            let mut merged = add_up(&own)?;
            merge(&mut merged, add_up(&team)?, Lists::Replace);
            for variable in variables {
                match variable.settings() {
                    Ok(settings) => {
                        levels.set(&settings.rules, &variable.name);
                        merge(&mut merged, variable.keys, Lists::Replace);
                        sources.push(variable.name);
                    }
                    Err(error) => reading.mistakes.push(format!("{error:#}")),
                }
            }
            notices = locks::hold_settings(&reading.locks, &mut merged);
            settings_of(merged)?
        }
    };
    levels.locks = reading.locks;
    let mut policy = Policy::resolve(settings, levels, sources, flags)?;
    policy.notices.extend(notices);
    policy.paths = paths;
    policy.mistakes = reading.mistakes;
    policy.is_incomplete = reading.is_incomplete;
    Ok(policy)
}
