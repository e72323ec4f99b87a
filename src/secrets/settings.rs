//! The `secrets` section of the policy. The doc comments here become the JSON Schema and the key reference.

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Scanner;
use crate::base::values::{Date, Globs, List, Pattern};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SecretSettings {
    /// More files that hold secrets.
    pub files: Globs,
    /// Files that only look like secret files.
    pub not_files: Globs,
    /// Paths that `secret` and `secret-file` leave alone.
    pub ignore_paths: Globs,
    /// Fingerprints of values that are not secret, each alone or as `{fingerprint, reason, until}`.
    pub ignore: List<Ignored>,
    /// Regular expressions for the team's own credentials. The first group, if any, is the value.
    pub patterns: List<Pattern>,
}

impl SecretSettings {
    pub fn ignores(&self, fingerprint: &str) -> bool {
        let mut entries = self
            .ignore
            .iter()
            .filter(|it| it.fingerprint() == fingerprint);
        entries.any(|it| !it.until().is_some_and(Date::is_past))
    }

    pub fn scanner(&self) -> Scanner<'_> {
        Scanner::new(&self.patterns)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Ignored {
    Bare(String),
    Explained(ExplainedFingerprint),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainedFingerprint {
    /// As the finding shows it.
    fingerprint: String,
    /// Why the value is not secret.
    #[serde(default)]
    reason: String,
    /// The last day on which the value is ignored, such as `2027-06-30`.
    #[serde(default)]
    until: Option<Date>,
}

impl Ignored {
    pub fn fingerprint(&self) -> &str {
        match self {
            Self::Bare(fingerprint) | Self::Explained(ExplainedFingerprint { fingerprint, .. }) => {
                fingerprint
            }
        }
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Bare(_) => "",
            Self::Explained(entry) => &entry.reason,
        }
    }

    pub fn until(&self) -> Option<&Date> {
        match self {
            Self::Bare(_) => None,
            Self::Explained(entry) => entry.until.as_ref(),
        }
    }
}

/// Derived, it would only say that no variant matched, and not which key is wrong.
impl<'de> Deserialize<'de> for Ignored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrMap;
        impl<'de> Visitor<'de> for TextOrMap {
            type Value = Ignored;
            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a fingerprint")
            }
            fn visit_str<E: de::Error>(self, fingerprint: &str) -> Result<Ignored, E> {
                Ok(Ignored::Bare(fingerprint.to_owned()))
            }
            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Ignored, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(keys)).map(Ignored::Explained)
            }
        }
        deserializer.deserialize_any(TextOrMap)
    }
}
