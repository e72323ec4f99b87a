//! For `#[serde(with)]`: serde's own form of a path fails on a name that is not UTF-8.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(paths: &impl Paths, serializer: S) -> Result<S::Ok, S::Error> {
    paths.store().serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>, P: Paths>(deserializer: D) -> Result<P, D::Error> {
    P::Stored::deserialize(deserializer).map(P::restore)
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Name {
    Text(String),
    Raw(OsString),
}

pub trait Paths {
    type Stored: Serialize + DeserializeOwned;

    fn store(&self) -> Self::Stored;
    fn restore(stored: Self::Stored) -> Self;
}

impl Paths for PathBuf {
    type Stored = Name;

    fn store(&self) -> Name {
        self.as_os_str()
            .to_owned()
            .into_string()
            .map_or_else(Name::Raw, Name::Text)
    }

    fn restore(name: Name) -> Self {
        match name {
            Name::Text(text) => text.into(),
            Name::Raw(raw) => raw.into(),
        }
    }
}

impl Paths for Vec<PathBuf> {
    type Stored = Vec<Name>;

    fn store(&self) -> Self::Stored {
        self.iter().map(Paths::store).collect()
    }

    fn restore(names: Self::Stored) -> Self {
        names.into_iter().map(Paths::restore).collect()
    }
}

impl Paths for Option<(PathBuf, PathBuf)> {
    type Stored = Option<(Name, Name)>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(|(from, to)| (from.store(), to.store()))
    }

    fn restore(names: Self::Stored) -> Self {
        names.map(|(from, to)| (Paths::restore(from), Paths::restore(to)))
    }
}
