//! Hides credentials in what a model is about to read.
//!
//! The model works with this text, so unlike redaction it hides only what is sure, and says what that was.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use anyhow::Result;
use memchr::memmem;
use serde_json::Value;

use super::randomness::{is_random, words};
use super::{KnownValue, Match, Redacted, SecretSettings, files, keys, marker_before};
use crate::base::documents;

/// No part of a mask needs an escape in JSON or inside quotes.
const OPENING: &str = "hidden by Banister: ";
const REASON: &str = ", a credential";
const MAX_NAME: usize = 200;
const USUAL_ANSWER_BYTES: usize = 120 << 10;

#[derive(Debug)]
pub struct Credential {
    /// A kind such as "GitHub token", or a variable's name.
    name: String,
    /// Where the variable is set.
    source: Option<String>,
    pub fingerprint: String,
}

impl fmt::Display for Credential {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.source {
            Some(source) => write!(f, "the value of `{}` from {source}", self.name),
            None => write!(f, "a credential ({})", self.name),
        }
    }
}

/// The credentials in one document, by their text.
#[derive(Default)]
pub struct Credentials(BTreeMap<String, Credential>);

/// A document whose credentials are hidden.
#[derive(Debug)]
pub struct Masked(Value);

impl Credentials {
    /// `path` is the file that the document shows, and may be empty.
    pub fn find(
        document: &mut Value,
        path: &str,
        known: &[KnownValue],
        settings: &SecretSettings,
    ) -> Self {
        let is_scanned = path.is_empty() || !settings.ignore_paths.matches(path);
        // Any other file is judged as if a command had printed it.
        let path = if files::is_test_data(path) { path } else { "" };
        let mut found = Self::default();
        visit_texts(document, &mut |text| {
            for value in known {
                if memmem::find(text.as_bytes(), value.text.as_bytes()).is_some() {
                    found.add_known(value);
                }
            }
            let matches = is_scanned.then(|| settings.scanner().scan(text, path));
            for one in matches.iter().flatten() {
                if one.sure && marker_before(text, one.span.start).is_none() {
                    found.add_match(one, text);
                }
            }
        });
        found.0.retain(|_, it| !settings.ignores(&it.fingerprint));
        found
    }

    fn add_known(&mut self, value: &KnownValue) {
        let whole = Match {
            span: 0..value.text.len(),
            kind: "",
            sure: true,
            guessable: value.text.len() < 20,
        };
        let credential = Credential {
            name: value.variable.clone(),
            source: Some(value.source.clone()),
            fingerprint: whole.fingerprint(&value.text),
        };
        self.0.entry(value.text.clone()).or_insert(credential);
    }

    fn add_match(&mut self, found: &Match, text: &str) {
        let value = before_next_parameter(&text[found.span.clone()]);
        let others =
            (found.kind == keys::KIND).then(|| keys::other_private_fields(text, &found.span));
        let values = others.into_iter().flatten().chain([value]);
        for value in values.filter(|value| !is_code(value)) {
            let entry = self.0.entry(value.to_owned());
            entry.or_insert_with(|| Credential {
                name: found.kind.to_owned(),
                source: None,
                fingerprint: found.fingerprint(text),
            });
        }
    }

    pub fn list(&self) -> Vec<&Credential> {
        self.0.values().collect()
    }

    /// Also where a value stands alone, without the name that gave it away.
    pub fn mask(&self, mut document: Value) -> Result<Masked> {
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(self.0.keys())?;
        let credentials = self.list();
        visit_texts(&mut document, &mut |text| {
            let mut masked = String::with_capacity(text.len() + MAX_NAME);
            searcher.replace_all_with(text, &mut masked, |found, value, masked| {
                let name = &credentials[found.pattern().as_usize()].name;
                masked.extend(["[", OPENING, name, REASON, " (secret-output)]"]);
                // The lines below a key keep their numbers.
                masked.extend(value.matches('\n'));
                true
            });
            *text = masked;
        });
        Ok(Masked(document))
    }
}

impl Masked {
    pub fn document(&self) -> &Value {
        &self.0
    }

    /// For a client that takes only text: that of a result's blocks, or else the document as JSON.
    pub fn text(&self) -> String {
        let blocks = documents::items(self.0.get("content").unwrap_or(&self.0));
        let text_of = |block: &Value| documents::plain(block.get("text").unwrap_or(block));
        blocks.iter().map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// The line of JSON that carries this document to a client. Redacting it would hide doubtful
    /// values too, and in a way that no later write is checked for.
    pub fn answer_line(&self, answer: &Value) -> Redacted {
        let mut line = String::with_capacity(USUAL_ANSWER_BYTES);
        let _ = writeln!(line, "{answer}");
        Redacted(line)
    }
}

/// The masks in `text`, without their brackets, which a command may have escaped.
pub fn masks_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let near = &text[start..text.floor_char_boundary(start + MAX_NAME)];
        let end = near.lines().next()?.find(REASON)?;
        Some(&near[..end + REASON.len()])
    })
}

/// The scanner may take the rest of a form for part of a value, as in `token=…&scope=read`.
fn before_next_parameter(value: &str) -> &str {
    let is_name =
        |name: &str| name.len() >= 4 && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let mut ends = value
        .match_indices('&')
        .map(|(at, _)| at)
        .filter(|at| *at >= 8);
    let end = ends.find(|at| {
        value[at + 1..]
            .split_once('=')
            .is_some_and(|it| is_name(it.0))
    });
    &value[..end.unwrap_or(value.len())]
}

/// Output has no file name to tell the scanner that it shows source, in which `auth = oauth.RSAAuth()` is a call.
fn is_code(value: &str) -> bool {
    let Some(end) = value.find('(').or(value.find("=\"")) else {
        return false;
    };
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.:".contains(c);
    let has_word = words(&value[..end]).any(|word| word.len() >= 4 && !is_random(word));
    let has_symbols = value.contains(|c| "!#$%&*@^~".contains(c));
    value[..end].chars().all(is_in_name) && has_word && !has_symbols
}

/// Leaves out encoded images and sounds, which a mask would damage.
fn visit_texts(document: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match document {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_texts(item, visit)),
        Value::Object(fields) => {
            let is_media = ["mimeType", "media_type", "base64"]
                .iter()
                .any(|key| fields.contains_key(*key));
            for (key, field) in fields {
                if !(is_media && matches!(key.as_str(), "data" | "blob" | "base64")) {
                    visit_texts(field, visit);
                }
            }
        }
        _ => {}
    }
}
