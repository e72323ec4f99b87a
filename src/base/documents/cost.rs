//! Refuses a document that would take minutes or gigabytes to read.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// A parsed document takes up to a hundred times the memory of its text.
const MAX_BYTES: usize = 2 << 20;
const MAX_BRACKET_DEPTH: usize = 500;
const MAX_EXPANDED_BYTES: usize = 4 << 20;
const MAX_EVENT_BYTES: usize = 64 << 20;
/// What a value counts for, besides its text.
const VALUE_BYTES: usize = 32;

/// The document may well be valid for the tool that owns it.
#[derive(Debug)]
pub struct PastLimit(pub String);

impl fmt::Display for PastLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for PastLimit {}

pub fn limit_size(text: &str) -> Result<(), PastLimit> {
    if text.len() > MAX_BYTES {
        return Err(PastLimit(format!(
            "it is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    Ok(())
}

pub fn limit_yaml(text: &str) -> Result<(), PastLimit> {
    limit_size(text)?;
    // The parser has a depth limit too, but reaches it only after a scan that is quadratic in the depth.
    let mut depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(matches!(byte, b'[' | b'{')))
            .saturating_sub(matches!(byte, b']' | b'}').into());
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_BRACKET_DEPTH) {
        return Err(PastLimit(format!(
            "its brackets nest more than {MAX_BRACKET_DEPTH} deep"
        )));
    }
    // The parser limits how often aliases are followed, but not how much each one brings.
    if text.contains('&')
        && text.contains('*')
        && exceeds(serde_yaml::Deserializer::from_str(text), MAX_EXPANDED_BYTES)
    {
        return Err(PastLimit(format!(
            "its aliases expand to more than {} MiB",
            MAX_EXPANDED_BYTES >> 20
        )));
    }
    Ok(())
}

/// An agent's event may hold a long text, but not millions of values.
pub fn limit_event(json: &str) -> Result<(), PastLimit> {
    if json.len() > MAX_BYTES
        && exceeds(
            &mut serde_json::Deserializer::from_str(json),
            MAX_EVENT_BYTES,
        )
    {
        return Err(PastLimit(format!(
            "its values take more than the limit of {} MiB",
            MAX_EVENT_BYTES >> 20
        )));
    }
    Ok(())
}

fn exceeds<'de>(document: impl Deserializer<'de>, limit: usize) -> bool {
    let left = Cell::new(Some(limit));
    // Any other mistake is for the real reading to report.
    let _ = Meter(&left).deserialize(document);
    left.get().is_none()
}

/// Visits every value, keeps none, and stops when no bytes are left.
#[derive(Clone, Copy)]
struct Meter<'a>(&'a Cell<Option<usize>>);

impl Meter<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.update(|left| left?.checked_sub(bytes));
        self.0.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

impl<'de> DeserializeSeed<'de> for Meter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend(VALUE_BYTES)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Meter<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    accept!(
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128)
    );

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}
