//! One tool's part of a file, and the kinds of value that tools have in common.

use serde_json::Value;

use super::Strictness;
use crate::base::documents::{items, plain, strings};
use crate::base::paths;
use crate::project::selection::{PathPattern, Patterns, Syntax};
use crate::project::{ReadFile, formats};
use crate::source::Role;

pub struct Section<'a> {
    pub path: &'a str,
    /// The whole file, as text and parsed.
    pub text: &'a str,
    pub document: &'a Value,
    pub value: &'a Value,
    pub read: ReadFile<'a>,
}

impl Section<'_> {
    pub fn folder(&self) -> &str {
        paths::parent(self.path)
    }

    pub fn patterns(&self, list: &Value, syntax: Syntax) -> Patterns {
        patterns_in(self.folder(), list, syntax)
    }

    /// For a list that may be one text with commas or spaces, as in INI.
    pub fn word_patterns(&self, list: &Value, syntax: Syntax) -> Patterns {
        Patterns::new(self.folder(), words(list), syntax)
    }

    /// The patterns in a list that name some of the product's own code.
    pub fn product_scopes(&self, patterns: Vec<String>, extension: &str) -> Vec<String> {
        let names_product = |pattern: &String| {
            let example = PathPattern::new("", pattern, Syntax::Glob).example(extension);
            // One choice stands for all of those in `{spec,test}`.
            let pieces = example.split('{').map(|piece| match piece.split_once('}') {
                Some((choices, rest)) => {
                    format!("{}{rest}", choices.split(',').next().unwrap_or_default())
                }
                None => piece.to_owned(),
            });
            Role::of(&paths::join(self.folder(), &pieces.collect::<String>())) == Role::Source
        };
        patterns.into_iter().filter(names_product).collect()
    }
}

pub fn patterns_in(folder: &str, list: &Value, syntax: Syntax) -> Patterns {
    let mut found = Patterns::default();
    for item in items(list) {
        match (item.as_str(), formats::regex_source(item)) {
            (Some(text), _) => found.patterns.push(PathPattern::new(folder, text, syntax)),
            (_, Some(text)) => found
                .patterns
                .push(PathPattern::new(folder, text, Syntax::Regex)),
            _ => found.is_partial = true,
        }
    }
    found
}

/// The setting, or these patterns while it is absent.
pub fn or_default(value: &Value, default: &[&str]) -> Value {
    if value.is_null() {
        default.into()
    } else {
        value.clone()
    }
}

/// A boolean, also as INI and XML spell it.
pub fn switch(value: &Value) -> Option<bool> {
    match plain(value).to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn is_on(value: &Value) -> bool {
    switch(value) == Some(true)
}

pub fn is_off(value: &Value) -> bool {
    switch(value) == Some(false)
}

/// A list, or one text with commas or spaces.
pub fn words(value: &Value) -> Vec<String> {
    let texts = strings(value);
    let words = texts.iter().flat_map(|text| text.split([',', ' ', '\n']));
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The texts and regular expressions that a setting writes out.
pub fn literals(value: &Value) -> Vec<String> {
    let literals = items(value)
        .iter()
        .filter_map(|it| it.as_str().or(formats::regex_source(it)));
    literals
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// A rule's level, alone or with the rule's options.
pub fn level(value: &Value) -> Option<Strictness> {
    match plain(value.get("level").or(value.get(0)).unwrap_or(value)).as_str() {
        "off" | "allow" | "none" | "false" | "0" => Some(Strictness::OFF),
        "warn" | "warning" | "information" | "info" | "1" => Some(Strictness::WARNS),
        "error" | "deny" | "forbid" | "true" | "2" => Some(Strictness::FAILS),
        _ => None,
    }
}

/// An option on a command line that a settings file holds.
pub struct CommandOption {
    pub name: String,
    /// What follows it up to the next option, without quotes.
    pub value: String,
}

pub fn command_options(line: &Value) -> Vec<CommandOption> {
    let line = strings(line).join(" ").replace(['"', '\''], "");
    let words: Vec<&str> = line
        .split_whitespace()
        .filter(|word| *word != "\\")
        .collect();
    let options = words.chunk_by(|_, next| !next.starts_with('-'));
    options
        .map(|option| {
            let text = option.join(" ");
            let (name, value) = text.split_once([' ', '=']).unwrap_or((&text, ""));
            CommandOption {
                name: name.to_owned(),
                value: value.to_owned(),
            }
        })
        .collect()
}
