//! Puts a pipeline's settings together from its `include`s, inputs, `extends` and `!reference`s.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::rules::{self, Situation};
use super::{Files, yaml};
use crate::base::documents::{PastLimit, entries, items, plain, strings};
use crate::base::paths;

/// GitLab's own limits.
const MAX_INCLUDES: usize = 150;
const MAX_NESTING: usize = 11;
/// Each use of a template copies it, so a short file can grow without end.
const MAX_COPIED_BYTES: usize = 64 << 20;
const VALUE_BYTES: usize = 32;
/// The keys of an `include` that name something outside the repository.
const ELSEWHERE: [&str; 4] = ["file", "template", "component", "remote"];

pub struct Assembler<'a> {
    pub files: &'a Files<'a>,
    /// Every file that was asked for, there or not.
    pub sources: BTreeSet<String>,
    includes: usize,
    copied_bytes: usize,
}

#[derive(Default)]
pub struct Settings {
    pub document: Value,
    /// The included files that are in other repositories, without their versions.
    pub unread: BTreeSet<String>,
    included: HashSet<String>,
}

impl<'a> Assembler<'a> {
    pub fn new(files: &'a Files<'a>) -> Self {
        Self {
            files,
            sources: BTreeSet::new(),
            includes: 0,
            copied_bytes: 0,
        }
    }

    /// The settings that a list of includes adds up to.
    pub fn assemble(&mut self, includes: &Value) -> Result<Settings> {
        let mut settings = Settings::default();
        self.include_all(includes, &Value::Null, &mut settings)?;
        let mut extended = Map::new();
        for (name, value) in entries(&settings.document) {
            extended.insert(name.clone(), self.extend(&settings.document, value, 0)?);
        }
        let extended = Value::Object(extended);
        settings.document = self.dereference(&extended, &extended, 0)?;
        Ok(settings)
    }

    fn include_all(&mut self, list: &Value, variables: &Value, into: &mut Settings) -> Result<()> {
        for include in items(list) {
            let is_used =
                |it: &Situation| rules::start(&include["rules"], it, &[variables], self.files).runs;
            if !include["rules"].is_null() && !Situation::all().iter().any(is_used) {
                continue;
            }
            let named = include.as_str().or(include["local"].as_str());
            let Some(pattern) = named.filter(|name| !name.contains("://")) else {
                let names = ELSEWHERE.iter().flat_map(|key| strings(&include[key]));
                let names = names.chain(named.map(String::from));
                into.unread.extend(names.map(|name| unversioned(&name)));
                continue;
            };
            for path in self.files.matching(&paths::normalize(pattern)) {
                if into
                    .included
                    .insert(format!("{path} {}", include["inputs"]))
                {
                    self.include(&path, &include["inputs"], into)?;
                }
            }
        }
        Ok(())
    }

    /// A file's own settings win over those that it includes. One that is absent adds no job.
    fn include(&mut self, path: &str, inputs: &Value, into: &mut Settings) -> Result<()> {
        self.sources.insert(path.to_owned());
        let Some(text) = (self.files.read)(path) else {
            return Ok(());
        };
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(PastLimit(format!("it includes more than {MAX_INCLUDES} files")).into());
        }
        let file = yaml::parse(&text).with_context(|| path.to_owned())?;
        self.count(&file.settings)?;
        let mut values = Map::new();
        for (name, input) in entries(&file.spec["inputs"]) {
            let value = inputs.get(name).unwrap_or(&input["default"]);
            values.insert(name.clone(), value.clone());
        }
        let own = self.interpolate(&file.settings, &values)?;
        self.include_all(&own["include"], &own["variables"], into)?;
        if own.is_object() {
            merge(&mut into.document, own);
        }
        Ok(())
    }

    /// Puts in the value of each `$[[ inputs.name ]]`.
    fn interpolate(&mut self, value: &Value, inputs: &Map<String, Value>) -> Result<Value> {
        Ok(match value {
            _ if inputs.is_empty() => value.clone(),
            Value::String(text) => {
                let mut pieces = text.split("$[[");
                let mut done = pieces.next().unwrap_or_default().to_owned();
                for piece in pieces {
                    let (inside, rest) = piece.split_once("]]").unwrap_or(("", piece));
                    let name = inside.split('|').next().unwrap_or_default().trim();
                    let input = inputs.get(name.trim_start_matches("inputs."));
                    let input = input.unwrap_or(&Value::Null);
                    self.count(input)?;
                    // Alone, an input keeps its type.
                    if text.len() == "$[[]]".len() + inside.len() {
                        return Ok(input.clone());
                    }
                    done = done + &plain(input) + rest;
                }
                done.into()
            }
            Value::Array(list) => (list.iter())
                .map(|item| self.interpolate(item, inputs))
                .collect::<Result<_>>()?,
            Value::Object(map) => {
                let mut done = Map::new();
                for (key, value) in map {
                    let key = self.interpolate(&key.as_str().into(), inputs)?;
                    done.insert(plain(&key), self.interpolate(value, inputs)?);
                }
                done.into()
            }
            _ => value.clone(),
        })
    }

    /// The job on top of its templates. `extends` stays, since it may name one from elsewhere.
    fn extend(&mut self, document: &Value, job: &Value, depth: usize) -> Result<Value> {
        ensure!(depth <= MAX_NESTING, "`extends` is nested too deeply");
        let mut whole = Value::Null;
        for name in strings(&job["extends"]) {
            if let Some(template) = document.get(name) {
                merge(&mut whole, self.extend(document, template, depth + 1)?);
            }
        }
        self.count(job)?;
        merge(&mut whole, job.clone());
        Ok(whole)
    }

    /// Lists in lists are flattened, as GitLab does for scripts and rules.
    fn dereference(&mut self, document: &Value, value: &Value, depth: usize) -> Result<Value> {
        ensure!(depth <= MAX_NESTING, "`!reference` is nested too deeply");
        Ok(match value {
            Value::Object(map) if map.contains_key(yaml::REFERENCE) => {
                let keys = strings(&value[yaml::REFERENCE]);
                let target = keys.iter().fold(document, |value, key| &value[key]);
                self.count(target)?;
                self.dereference(document, target, depth + 1)?
            }
            Value::Object(map) => {
                let mut done = Map::new();
                for (key, value) in map {
                    done.insert(key.clone(), self.dereference(document, value, depth)?);
                }
                done.into()
            }
            Value::Array(list) => {
                let mut done = Vec::new();
                for item in list {
                    match self.dereference(document, item, depth)? {
                        Value::Array(inner) => done.extend(inner),
                        Value::Null => {}
                        item => done.push(item),
                    }
                }
                done.into()
            }
            _ => value.clone(),
        })
    }

    /// Counts a copy of the value against the limit.
    pub fn count(&mut self, value: &Value) -> Result<(), PastLimit> {
        self.copied_bytes += size_of(value);
        if self.copied_bytes > MAX_COPIED_BYTES {
            let limit = MAX_COPIED_BYTES >> 20;
            return Err(PastLimit(format!(
                "its templates expand to more than {limit} MiB"
            )));
        }
        Ok(())
    }
}

fn size_of(value: &Value) -> usize {
    VALUE_BYTES
        + match value {
            Value::String(text) => text.len(),
            Value::Array(list) => list.iter().map(size_of).sum(),
            Value::Object(map) => map.iter().map(|(key, it)| key.len() + size_of(it)).sum(),
            _ => 0,
        }
}

/// Maps are merged key by key, and anything else is replaced.
fn merge(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top))
            if !top.contains_key(yaml::REFERENCE) && !base.contains_key(yaml::REFERENCE) =>
        {
            for (key, value) in top {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

/// The last part of the name, since an address has its version in the middle.
fn unversioned(name: &str) -> String {
    let name = name.split(['@', '?']).next().unwrap_or_default();
    let name = paths::file_name(name);
    let name = name.trim_end_matches(".yml").trim_end_matches(".yaml");
    name.trim_end_matches(".gitlab-ci").to_owned()
}
