//! Credentials in JSON, YAML, TOML and XML: below their name, in a list, or in a record with it.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::{Map, Value};

use super::is_candidate;
use crate::base::{documents, paths};
use crate::secrets::assignment::{Assigned, without_scheme};
use crate::secrets::names::{self, Clarity, Meaning};
use crate::secrets::randomness::words;
use crate::secrets::{Findings, assigned};

/// Fields that name a record, and those that hold its value, in any case.
const NAME_FIELDS: &[&str] = &["name", "key", "parameterkey", "optionname", "variable"];
#[rustfmt::skip]
const VALUE_FIELDS: &[&str] = &[
    "value", "values", "default", "defaultvalue", "parametervalue", "currentvalue", "stringvalue",
    "plaintext", "plain", "literal", "inline", "#text", "prod", "production", "staging", "current",
    "previous", "primary", "secondary",
];
/// What a Kubernetes Secret or a map of secrets holds beside its credentials.
#[rustfmt::skip]
const PLAIN_ENTRIES: &[&str] = &[
    "user", "username", "id", "host", "name", "url", "crt", "cert", "ca", "pub", "public", "namespace", "release",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Yaml,
    Toml,
    Xml,
}

impl Format {
    pub fn of(path: &str, text: &str) -> Option<Self> {
        match paths::extension(path) {
            "json" | "jsonc" | "json5" | "tfstate" | "har" => Some(Self::Json),
            "yml" | "yaml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            "xml" | "config" => Some(Self::Xml),
            "ipynb" | "map" => None,
            _ if text.starts_with('{') => Some(Self::Json),
            _ if text.starts_with("apiVersion:") => Some(Self::Yaml),
            _ => None,
        }
    }

    /// What does not parse, such as a template, has still been read line by line.
    fn documents(self, text: &str) -> Vec<Value> {
        match self {
            Self::Json => documents::json(text).into_iter().collect(),
            Self::Toml => documents::toml(text).into_iter().collect(),
            Self::Xml => documents::xml(text).into_iter().collect(),
            Self::Yaml => text
                .split("\n---")
                .flat_map(|it| documents::yaml(&without_directives(it)))
                .collect(),
        }
    }
}

/// A Helm template is YAML once its lines of logic are gone and its fields are text.
fn without_directives(yaml: &str) -> String {
    let lines = yaml
        .lines()
        .filter(|line| !line.trim_start().starts_with("{{"));
    lines
        .flat_map(|line| {
            [
                line.split_once(": {{")
                    .map_or(line, |(key, _)| &line[..=key.len()]),
                "\n",
            ]
        })
        .collect()
}

/// Each candidate, with what its place says of it.
type Placed<'a> = HashMap<&'a str, Meaning>;

pub fn find(findings: &mut Findings, format: Format) {
    let documents = format.documents(findings.text);
    let mut placed = Placed::new();
    documents
        .iter()
        .for_each(|document| walk(document, None, &mut placed));
    if placed.is_empty() {
        return;
    }
    // The parsers keep no positions, so each value is looked up in the text, plain or escaped.
    let mut spellings = Vec::new();
    for (value, meaning) in placed {
        spellings.push((value.to_owned(), meaning));
        spellings.push((value.replace('\\', "\\\\").replace('"', "\\\""), meaning));
    }
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(spellings.iter().map(|(value, _)| value));
    let text = findings.text;
    for found in searcher.iter().flat_map(|it| it.find_iter(text)) {
        let (_, meaning) = spellings[found.pattern()];
        assigned::judge(findings, meaning, &Assigned::literal(found.range()));
    }
}

/// `meaning` is what the names above say of this value.
fn walk<'a>(value: &'a Value, meaning: Option<Meaning>, placed: &mut Placed<'a>) {
    match value {
        Value::String(text) => {
            let text = without_scheme(text.trim());
            if let Some(meaning) = meaning.filter(|_| is_candidate(text)) {
                placed.entry(text).or_insert(meaning);
            }
        }
        Value::Array(items) => {
            let mut option = None;
            for item in items {
                walk(item, option.or(meaning), placed);
                let flag = item
                    .as_str()
                    .filter(|it| it.starts_with("--") && !it.contains('='));
                option = flag.and_then(names::meaning);
            }
        }
        Value::Object(fields) => {
            let of_record = record_meaning(fields).or(meaning);
            let is_secret = value["kind"] == "Secret";
            for (key, field) in fields {
                match key.as_str() {
                    "encryptedData" => {}
                    "data" | "stringData" if is_secret => in_collection(field, placed),
                    "instances" if value["type"] == "random_password" => {
                        for instance in documents::items(field) {
                            walk(
                                &instance["attributes"]["result"],
                                Some(Meaning::PASSWORD),
                                placed,
                            );
                        }
                    }
                    _ if is_among(VALUE_FIELDS, key) => walk(field, of_record, placed),
                    // A string beside its own name has been judged, with more of its surroundings.
                    _ if field.is_string() => {}
                    _ if field.is_object() && is_collection(key) => in_collection(field, placed),
                    _ => walk(field, key_meaning(key), placed),
                }
            }
        }
        _ => {}
    }
}

fn is_among(fields: &[&str], key: &str) -> bool {
    fields.iter().any(|field| field.eq_ignore_ascii_case(key))
}

/// A vague name such as `key` heads too many other things to count here, unless it is a plural.
pub fn key_meaning(name: &str) -> Option<Meaning> {
    names::meaning(name).filter(|meaning| meaning.clarity > Clarity::Vague || is_collection(name))
}

/// What a record's own fields say of its value: its name, or a flag that hides it from logs.
fn record_meaning(fields: &Map<String, Value>) -> Option<Meaning> {
    let named = fields.iter().filter(|(key, _)| is_among(NAME_FIELDS, key));
    let is_hidden = |(key, field): (&String, &Value)| {
        is_among(&["sensitive", "noecho", "issecret", "secured"], key)
            && (field == true || field == "true")
            || is_among(&["type"], key)
                && field
                    .as_str()
                    .is_some_and(|it| is_among(&["securestring", "secret"], it))
    };
    let mut meanings =
        named.filter_map(|(_, name)| names::meaning(name.as_str().filter(|it| !it.contains(' '))?));
    meanings
        .next()
        .or_else(|| fields.iter().any(is_hidden).then_some(Meaning::KEY))
}

/// Such as `secrets` and `apiKeys`.
fn is_collection(name: &str) -> bool {
    let is_plural = words(name)
        .last()
        .is_some_and(|word| is_among(&["secrets", "keys", "tokens", "passwords"], word));
    is_plural && names::meaning(name).is_some()
}

/// Each entry may be a credential, whatever its own name.
fn in_collection<'a>(entries: &'a Value, placed: &mut Placed<'a>) {
    for (key, value) in documents::entries(entries) {
        if !words(key).any(|word| is_among(PLAIN_ENTRIES, word)) {
            let own = key_meaning(key).filter(|_| !value.is_string());
            walk(value, own.or(Some(Meaning::VAGUE)), placed);
        }
    }
}
