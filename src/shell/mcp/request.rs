//! One call of a tool: its arguments, and the effects that are found for it.

use std::path::Path;

use serde_json::Value as Json;

use super::name::{Name, common_spelling};
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::{self, Earlier};
use crate::shell::value::Value;
use crate::shell::workspace::Workspace;

pub struct Request<'a> {
    pub name: Name<'a>,
    pub input: Arguments<'a>,
    pub cwd: &'a Path,
    pub workspace: &'a Workspace<'a>,
    pub effects: Vec<Effect>,
}

impl<'a> Request<'a> {
    pub fn new(
        tool: &'a str,
        input: &'a Json,
        cwd: &'a Path,
        workspace: &'a Workspace<'a>,
    ) -> Self {
        // Some servers wrap all arguments in one object.
        let wrapped = input
            .as_object()
            .filter(|fields| fields.len() == 1)
            .and_then(|_| Arguments(input).get(&["params", "arguments", "input", "request"]))
            .filter(|inner| inner.is_object());
        Self {
            name: Name::new(tool),
            input: Arguments(wrapped.unwrap_or(input)),
            cwd,
            workspace,
            effects: Vec::new(),
        }
    }

    pub fn is_rehearsal(&self) -> bool {
        self.input.is_true(&["dry_run"])
    }

    /// A deed of the form "`mcp__db__drop_table` …".
    pub fn does(&mut self, deed: Deed, what: &str) {
        let what = format!("`{}` {what}", self.name.full);
        self.effects.push(Effect::Deed(deed, what));
    }

    /// What the program would do that does the tool's job on a command line.
    pub fn effects_of(&self, words: &[&str]) -> Vec<Effect> {
        let words = words.iter().map(|word| Value::from(*word)).collect();
        let call = Call::new(words, Some(self.cwd.to_owned()), Vec::new(), None);
        programs::describe(&call, self.workspace, &Earlier::default()).effects
    }

    /// Does the deed if that program would.
    pub fn does_if_like(&mut self, words: &[&str], deed: Deed, what: &str) {
        let is_deed = |effect: &Effect| matches!(effect, Effect::Deed(found, _) if *found == deed);
        if self.effects_of(words).iter().any(is_deed) {
            self.does(deed, what);
        }
    }

    /// The call as the team's rules see it, with an argument `name=value` for each plain value.
    pub fn as_call(&self) -> Call {
        let mut words = vec![Value::from(self.name.full)];
        for (name, value) in self.input.0.as_object().into_iter().flatten() {
            words.extend(items(value).iter().filter_map(|item| match item {
                Json::String(text) => Some(Value::from(format!("{name}={text}"))),
                Json::Bool(_) | Json::Number(_) => Some(Value::from(format!("{name}={item}"))),
                _ => None,
            }));
        }
        Call {
            program: common_spelling(self.name.full),
            ..Call::new(words, Some(self.cwd.to_owned()), Vec::new(), None)
        }
    }
}

/// A JSON object, in which `file_path` also finds `filePath`.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Json);

impl<'a> Arguments<'a> {
    /// The first of these arguments that is given.
    pub fn get(self, names: &[&str]) -> Option<&'a Json> {
        let fields = self.0.as_object()?;
        names.iter().find_map(|name| {
            fields
                .iter()
                .find(|(key, value)| !value.is_null() && letters(key).eq(letters(name)))
                .map(|(_, value)| value)
        })
    }

    pub fn has(self, names: &[&str]) -> bool {
        self.get(names).is_some()
    }

    pub fn is_true(self, names: &[&str]) -> bool {
        self.get(names).and_then(Json::as_bool) == Some(true)
    }

    pub fn text(self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.get(&[*name])?.as_str())
    }

    /// The text in all of these arguments, each of which may hold one or a list.
    pub fn texts(self, names: &[&str]) -> Vec<&'a str> {
        self.all(names).filter_map(Json::as_str).collect()
    }

    /// The objects in all of these arguments, each of which may hold one or a list.
    pub fn objects(self, names: &[&str]) -> Vec<Self> {
        let objects = self.all(names).filter(|item| item.is_object());
        objects.map(Self).collect()
    }

    fn all(self, names: &[&str]) -> impl Iterator<Item = &'a Json> {
        let values = names.iter().filter_map(move |name| self.get(&[*name]));
        values.flat_map(items)
    }
}

fn items(value: &Json) -> &[Json] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
}
