//! The kinds of value in a policy file. Each rejects a mistake while the reader still knows its line.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list that may also be written as its only item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<const N: usize> From<[&str; N]> for List<String> {
    fn from(items: [&str; N]) -> Self {
        Self(items.map(String::from).into())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
            type Value = Vec<T>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list")
            }
            fn visit_unit<E: de::Error>(self) -> Result<Vec<T>, E> {
                Ok(Vec::new())
            }
            fn visit_str<E: de::Error>(self, item: &str) -> Result<Vec<T>, E> {
                Ok(vec![T::deserialize(item.into_deserializer())?])
            }
            fn visit_u64<E: de::Error>(self, item: u64) -> Result<Vec<T>, E> {
                Ok(vec![T::deserialize(item.into_deserializer())?])
            }
            fn visit_map<A: de::MapAccess<'de>>(self, item: A) -> Result<Vec<T>, A::Error> {
                Ok(vec![T::deserialize(MapAccessDeserializer::new(item))?])
            }
            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items))
            }
        }
        deserializer
            .deserialize_any(OneOrMany(PhantomData))
            .map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn inline_schema() -> bool {
        true
    }
    fn schema_name() -> Cow<'static, str> {
        format!("List{}", T::schema_name()).into()
    }
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let item = generator.subschema_for::<T>();
        json_schema!({"anyOf": [{"type": "array", "items": item}, item]})
    }
}

/// Reads a scalar through `convert`, inside the visitor, so that an error points at the scalar.
pub fn scalar<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    convert: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Scalar<F>(F);
    impl<T, F: FnOnce(&str) -> Result<T, String>> Visitor<'_> for Scalar<F> {
        type Value = T;
        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a single value")
        }
        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.0(text).map_err(E::custom)
        }
        fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
            self.visit_str(&value.to_string())
        }
        fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
            self.visit_str(&value.to_string())
        }
    }
    deserializer.deserialize_any(Scalar(convert))
}

/// A boolean, also in the spellings that YAML 1.1 taught people.
pub fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    scalar(deserializer, |text| match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false")),
    })
}

/// Whether a variable's value says yes.
pub fn is_affirmative(value: &str) -> bool {
    !matches!(
        value.to_lowercase().as_str(),
        "" | "0" | "false" | "no" | "off"
    )
}

/// One of a fixed set of words, in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Choice<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |text| {
            // A YAML 1.1 formatter rewrites `off` as `false`.
            let word = text.to_lowercase().replace("false", "off");
            T::deserialize(word.into_deserializer())
                .map(Self)
                .map_err(|error: de::value::Error| error.to_string())
        })
    }
}

/// A path pattern. Without a `/` it matches at any depth, and a folder covers what is in it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct PathGlob(pub String);

impl PathGlob {
    fn alternatives(&self) -> Result<[Glob; 2], globset::Error> {
        let pattern = self.0.trim_start_matches('!').trim_end_matches('/');
        let pattern = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
            Some(anchored) => anchored.to_owned(),
            None if pattern.contains('/') => pattern.to_owned(),
            None => format!("**/{pattern}"),
        };
        let build = |text: &str| GlobBuilder::new(text).literal_separator(true).build();
        Ok([build(&pattern)?, build(&format!("{pattern}/**"))?])
    }
}

impl<'de> Deserialize<'de> for PathGlob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |text| {
            let glob = Self(text.to_owned());
            match glob.alternatives() {
                Ok(_) => Ok(glob),
                Err(error) => Err(format!("`{text}` is not a valid glob: {}", error.kind())),
            }
        })
    }
}

/// Path patterns, compiled on first use. The last one that matches decides; `!` negates.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Globs {
    patterns: List<PathGlob>,
    #[serde(skip)]
    compiled: OnceLock<GlobSet>,
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(|glob| glob.0.as_str())
    }

    /// As `matches`, for a filter: with no pattern, or only exclusions, everything else is in.
    pub fn selects(&self, path: &str) -> bool {
        self.last_match(path)
            .unwrap_or_else(|| self.patterns().all(|pattern| pattern.starts_with('!')))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.last_match(path) == Some(true)
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.last_match(path) == Some(false)
    }

    /// Whether the last pattern that matches includes the path or excludes it.
    fn last_match(&self, path: &str) -> Option<bool> {
        if self.is_empty() {
            return None;
        }
        let set = self.compiled.get_or_init(|| {
            let mut builder = GlobSetBuilder::new();
            for glob in self
                .patterns
                .iter()
                .flat_map(PathGlob::alternatives)
                .flatten()
            {
                builder.add(glob);
            }
            builder.build().unwrap_or_default()
        });
        let last = set.matches(path).into_iter().max();
        last.map(|index| !self.patterns[index / 2].0.starts_with('!'))
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl<'a> FromIterator<&'a str> for Globs {
    fn from_iter<I: IntoIterator<Item = &'a str>>(patterns: I) -> Self {
        let patterns = patterns.into_iter().map(|text| PathGlob(text.to_owned()));
        Self {
            patterns: List(patterns.collect()),
            compiled: OnceLock::new(),
        }
    }
}

/// A regular expression, parsed when read and compiled on first use.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Fails only for a pattern past the engine's size limit.
    pub fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled
            .get_or_init(|| Regex::new(&self.source))
            .as_ref()
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.source)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |text| match regex_syntax::parse(text) {
            Ok(_) => Ok(Self {
                source: text.to_owned(),
                compiled: OnceLock::new(),
            }),
            Err(error) => {
                let error = error.to_string();
                let cause = error.rsplit("error: ").next().unwrap_or_default();
                Err(format!("`{text}` is not a valid pattern: {cause}"))
            }
        })
    }
}

/// A day, written as `2027-06-30`.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Date(String);

impl Date {
    fn start(&self) -> Result<SystemTime, humantime::TimestampError> {
        humantime::parse_rfc3339(&format!("{}T00:00:00Z", self.0))
    }

    /// Whether the day has ended in UTC, so that every machine agrees.
    pub fn is_past(&self) -> bool {
        let age = self.start().ok().and_then(|start| start.elapsed().ok());
        age >= Some(Duration::from_hours(24))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |text| {
            let date = Self(text.to_owned());
            match date.start() {
                Ok(_) => Ok(date),
                Err(_) => Err(format!("`{text}` is not a date of the form 2027-06-30")),
            }
        })
    }
}

/// A host's name, or `*.` and a name for every host below that one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct HostPattern(String);

impl HostPattern {
    pub fn matches(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        is_host_name(&host)
            && match self.0.strip_prefix('*') {
                Some(domain) => host.ends_with(domain),
                None => host == self.0,
            }
    }
}

fn is_host_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    text.split('.')
        .all(|label| !label.is_empty() && label.chars().all(is_plain))
}

impl<'de> Deserialize<'de> for HostPattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(deserializer, |text| {
            if is_host_name(text.strip_prefix("*.").unwrap_or(text)) {
                Ok(Self(text.to_ascii_lowercase()))
            } else {
                Err(format!(
                    "`{text}` is not a host such as `api.example.com` or `*.example.com`; leave out any scheme, port and path"
                ))
            }
        })
    }
}
