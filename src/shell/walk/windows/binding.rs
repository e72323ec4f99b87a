//! Gives a cmdlet's arguments to its parameters, whose names may be in any case and cut short.

use super::{Objects, Word};
use crate::shell::parse::windows::syntax::Form;
use crate::shell::value::Value;

#[rustfmt::skip]
const COMMON_VALUED: &[&str] = &[
    "ErrorAction", "ErrorVariable", "WarningAction", "WarningVariable", "InformationAction",
    "ProgressAction", "OutVariable", "PipelineVariable", "Credential", "Encoding", "ea", "ev", "wa",
    "ov", "pv",
];
const COMMON_SWITCHES: &[&str] = &[
    "WhatIf", "Confirm", "Verbose", "Debug", "PassThru", "wi", "cf", "vb",
];

#[derive(Default)]
pub struct Bound {
    /// A switch that is on has no objects.
    named: Vec<(String, Objects)>,
    /// PowerShell would refuse the arguments: a name is unknown or ambiguous, or a value is left over.
    pub has_misfit: bool,
    /// What the pipeline gives the cmdlet.
    pub input: Option<Objects>,
}

impl Bound {
    pub fn has(&self, names: &[&str]) -> bool {
        self.named
            .iter()
            .any(|(name, _)| names.contains(&name.as_str()))
    }

    pub fn all(&self, names: &[&str]) -> Objects {
        let entries = self
            .named
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()));
        entries.flat_map(|(_, objects)| objects.clone()).collect()
    }

    /// The parameters' objects, or else those of the pipeline.
    pub fn all_or_input(&self, names: &[&str]) -> Objects {
        match self.has(names) {
            true => self.all(names),
            false => self.input.clone().unwrap_or_default(),
        }
    }

    /// Whether the parameter's value is this word, or its start.
    pub fn is(&self, name: &str, word: &str) -> bool {
        let starts_word = |value: &Value| word.starts_with(&value.to_lowercase());
        self.all(&[name]).iter().any(starts_word)
    }
}

/// `positional` are the parameters whose names may be left out, in their order.
pub fn bind(words: &[Word], positional: &[&str], valued: &[&str], switches: &[&str]) -> Bound {
    let (mut bound, mut unnamed) = (Bound::default(), Vec::new());
    let own = [positional, valued, switches].concat();
    let common = [COMMON_VALUED, COMMON_SWITCHES].concat();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let Some((written, attached)) = parameter(word) else {
            unnamed.push(word.objects.clone());
            continue;
        };
        let mut names = completions(written, &own);
        if names.is_empty() {
            names = completions(written, &common);
        }
        bound.has_misfit |= names.len() != 1;
        let Some(name) = names.first() else { continue };
        if !switches.contains(name) && !COMMON_SWITCHES.contains(name) {
            let objects = attached.or_else(|| Some(words.next()?.objects.clone()));
            bound
                .named
                .push(((*name).to_owned(), objects.unwrap_or_default()));
        } else if !attached.is_some_and(|value| value[0].eq_ignore_ascii_case("false")) {
            bound.named.push(((*name).to_owned(), Vec::new()));
        }
    }
    // `-LiteralPath` takes the place of `-Path`.
    let is_free =
        |name: &&str| !(bound.has(&[*name]) || *name == "Path" && bound.has(&["LiteralPath"]));
    let free: Vec<&str> = positional.iter().copied().filter(is_free).collect();
    bound.has_misfit |= unnamed.len() > free.len();
    for (index, objects) in unnamed.into_iter().enumerate() {
        if let Some(name) = free.get(index).or(free.last()) {
            bound.named.push(((*name).to_owned(), objects));
        }
    }
    bound
}

/// The name in `-Name`, and the value in `-Name:value`.
pub fn parameter(word: &Word) -> Option<(&str, Option<Objects>)> {
    let (first, later) = word
        .objects
        .split_first()
        .filter(|_| word.form != Form::Value)?;
    let text = first
        .strip_prefix('-')
        .filter(|text| text.starts_with(char::is_alphabetic))?;
    let (name, value) = text.split_once(':').unwrap_or((text, ""));
    let attached = (!value.is_empty()).then(|| [&[first.with_text(value)], later].concat());
    Some((name, attached))
}

fn completions<'n>(written: &str, names: &[&'n str]) -> Vec<&'n str> {
    let starts_so = |name: &&str| {
        name.get(..written.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(written))
    };
    let candidates: Vec<&str> = names.iter().copied().filter(starts_so).collect();
    match candidates.iter().find(|name| name.len() == written.len()) {
        Some(whole) => vec![*whole],
        None => candidates,
    }
}
