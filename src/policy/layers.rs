//! Merges the policy's sources: defaults, the user's file, the repository's file, variables, flags.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Policy, Selection, Settings, imported, variables};
use crate::base::{paths, text};

pub const FILE_NAME: &str = ".banister.yml";
const MAX_BYTES: usize = 256 * 1024;

/// A policy file's text, and how reports name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyFile {
    pub origin: String,
    pub text: String,
}

impl PolicyFile {
    /// The file that `--config` names, else that of the project around the folder `here`, if it has one.
    pub fn choose(named: Option<&Path>, here: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = named else {
            let Some(here) = here else { return Ok(None) };
            let root = paths::project_root(here);
            return Self::of_project(here, &root, &|path| Self::in_folder(&root, path));
        };
        let origin = path.display().to_string();
        let file = Self::optional(path, &origin)?;
        ensure!(file.is_some(), "the policy file {origin} does not exist");
        Ok(file)
    }

    /// `.banister.yml`, else the settings of claude-code-safety-hooks. `read` takes a path from `root`.
    pub fn of_project(
        here: &Path,
        root: &Path,
        read: &dyn Fn(&str) -> Result<Option<Self>>,
    ) -> Result<Option<Self>> {
        read(FILE_NAME)?.map_or_else(
            || imported::policy_file(here, root, read),
            |file| Ok(Some(file)),
        )
    }

    pub(super) fn in_folder(folder: &Path, path: &str) -> Result<Option<Self>> {
        Self::optional(&folder.join(path), path)
    }

    pub(super) fn optional(path: &Path, origin: &str) -> Result<Option<Self>> {
        match text::read(path) {
            Ok(text) => Ok(Some(Self {
                origin: origin.to_owned(),
                text,
            })),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {origin}")),
        }
    }

    /// This file alone, over the defaults.
    pub fn settings(&self) -> Result<Settings> {
        ensure!(
            self.text.len() <= MAX_BYTES,
            "{} is larger than the limit of {} KiB",
            self.origin,
            MAX_BYTES / 1024
        );
        crate::base::documents::limit_yaml(&self.text).with_context(|| self.origin.clone())?;
        let settings = serde_yaml::from_str::<Option<Settings>>(&self.text);
        let settings = settings
            .map_err(|error| anyhow!("{}: {}", self.origin, explain(&error)))?
            .unwrap_or_default();
        match settings
            .checks
            .iter()
            .enumerate()
            .find_map(|(index, check)| Some((index + 1, check.mistake()?)))
        {
            Some((number, mistake)) => {
                Err(anyhow!("{}: check number {number} {mistake}", self.origin))
            }
            None => Ok(settings),
        }
    }

    /// Only the keys that the file sets. The typed reading comes first because it knows lines.
    fn layer(&self) -> Result<Value> {
        self.settings()?;
        serde_yaml::from_str(&self.text).with_context(|| self.origin.clone())
    }
}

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
fn explain(error: &serde_yaml::Error) -> String {
    let message = error.to_string();
    let Some(location) = error.location() else {
        return message;
    };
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
    format!("line {}: {cause}", location.line())
}

/// Maps merge key by key; a list or scalar replaces the weaker one; an empty value sets nothing.
pub(super) fn merge(weaker: &mut Value, stronger: Value) {
    match (weaker, stronger) {
        (_, Value::Null) => {}
        (Value::Object(weaker), Value::Object(stronger)) => {
            for (key, value) in stronger.into_iter().filter(|(_, value)| !value.is_null()) {
                let empty = if value.is_object() {
                    json!({})
                } else {
                    Value::Null
                };
                merge(weaker.entry(key).or_insert(empty), value);
            }
        }
        (weaker, stronger) => *weaker = stronger,
    }
}

pub fn load(repository: Option<&PolicyFile>, flags: &Selection) -> Result<Policy> {
    let user = match paths::user_config_dir().map(|dir| dir.join("config.yml")) {
        Some(path) => PolicyFile::optional(&path, &path.display().to_string())?,
        None => None,
    };
    let mut merged = json!({});
    let mut sources = Vec::new();
    for file in user.iter().chain(repository) {
        merge(&mut merged, file.layer()?);
        sources.push(file.origin.clone());
    }
    for (name, layer) in variables::layers()? {
        merge(&mut merged, layer);
        sources.push(name);
    }
    let settings = Settings::deserialize(merged).context("the policy is not valid")?;
    Policy::resolve(settings, sources, flags)
}
