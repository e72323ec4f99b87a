//! YAML as GitLab reads it: a key may come twice, `<<` among them, and a header may precede the settings.

use std::fmt;

use anyhow::Result;
use serde::Deserialize;
use serde::de::{Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use crate::base::documents::{entries, items, limit_yaml, plain};

/// A tagged value is read as a map with this one key.
pub const REFERENCE: &str = "!reference";

pub struct File {
    /// What `spec:` holds.
    pub spec: Value,
    pub settings: Value,
}

pub fn parse(text: &str) -> Result<File> {
    limit_yaml(text)?;
    let mut documents = serde_yaml::Deserializer::from_str(text);
    let mut next = || -> Result<Value> {
        let document = documents.next().map(Lenient::deserialize).transpose()?;
        Ok(document.map_or(Value::Null, |it| it.0))
    };
    let first = next()?;
    let spec = first["spec"].clone();
    // `spec` is also a name for a job.
    let second = if spec.is_null() { Value::Null } else { next()? };
    let settings = if second.is_null() { first } else { second };
    Ok(File { spec, settings })
}

struct Lenient(Value);

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder).map(Self)
    }
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Lenient(item)) = access.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    /// Later keys win, also those that `<<` brings.
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((Lenient(key), Lenient(value))) = access.next_entry()? {
            if key == "<<" {
                let merged = items(&value).iter().rev().flat_map(entries);
                map.extend(merged.map(|(key, value)| (key.clone(), value.clone())));
            } else {
                map.insert(plain(&key), value);
            }
        }
        Ok(map.into())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        let (tag, content): (String, _) = access.variant()?;
        let Lenient(value) = content.newtype_variant()?;
        Ok(Map::from_iter([(format!("!{tag}"), value)]).into())
    }
}
