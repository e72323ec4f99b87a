//! Says what is wrong with a policy file, and on which line.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::base::text;
use crate::base::values::scalar;

const REPEATED: &str = "is given twice";

/// A phrase of serde's errors, and the same in words that a policy's author knows.
struct Rewording {
    serde: &'static str,
    plain: &'static str,
}

#[rustfmt::skip]
const REWORDINGS: &[Rewording] = &[
    Rewording { serde: "unknown variant", plain: "unknown value" },
    Rewording { serde: "unit value", plain: "nothing" },
    Rewording { serde: "expected u16", plain: "expected a whole number from 0 to 65535" },
    Rewording { serde: "expected u32", plain: "expected a whole number, 0 or more" },
    Rewording { serde: "expected usize", plain: "expected a whole number, 0 or more" },
    Rewording { serde: "expected a boolean", plain: "expected `true` or `false`" },
    Rewording { serde: "expected a sequence", plain: "expected a list" },
];

/// Rewrites serde's "unknown field `a`, expected one of `b`, `c`" with the nearest spelling.
pub fn explain(error: &serde_yaml::Error, text: &str) -> String {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or(&message);
    let mut quoted = cause.split('`').skip(1).step_by(2);
    let cause = match quoted.next() {
        Some(key) if cause.contains("unknown field") => {
            let known: Vec<&str> = quoted.collect();
            match text::nearest(key, known.iter().copied()) {
                Some(nearest) => format!("unknown key `{key}`; did you mean `{nearest}`?"),
                None => format!(
                    "unknown key `{key}`; the keys here are {}",
                    known.join(", ")
                ),
            }
        }
        _ => REWORDINGS
            .iter()
            .fold(cause.to_owned(), |cause, rewording| {
                cause.replace(rewording.serde, rewording.plain)
            }),
    };
    // After a `<<` merge a value has no line of its own, but the word that is quoted has one.
    let quoted_line = || {
        let offset = text.find(cause.split('`').nth(1)?)?;
        Some(text::line_number(text, offset))
    };
    match error.location().map(|it| it.line()).or_else(quoted_line) {
        Some(line) => format!("line {line}: {cause}"),
        None => cause,
    }
}

/// The first key that a map repeats, in any letter case. The parser would name only the map's first line.
pub fn repeated_key(text: &str) -> Option<String> {
    let error = AnyValue
        .deserialize(serde_yaml::Deserializer::from_str(text))
        .err()?;
    error
        .to_string()
        .contains(REPEATED)
        .then(|| explain(&error, text))
}

struct AnyValue;

impl<'de> DeserializeSeed<'de> for AnyValue {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while entries.next_key_seed(NewKey(&mut seen))?.is_some() {
            entries.next_value_seed(Self)?;
        }
        Ok(())
    }
}

struct NewKey<'a>(&'a mut HashSet<String>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        scalar(deserializer, |key| {
            let is_new = self.0.insert(key.to_lowercase());
            is_new
                .then_some(())
                .ok_or_else(|| format!("`{key}` {REPEATED}"))
        })
    }
}
