//! One policy file, parsed.

use anyhow::{Context, Result, anyhow, bail, ensure};
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde_json::Value;
use serde_yaml::Value as Yaml;

use super::{PolicyFile, Settings, mistakes};
use crate::base::documents;

const MAX_BYTES: usize = 256 * 1024;

#[derive(Clone, Default)]
pub struct Document {
    /// The file alone, over the defaults.
    pub settings: Settings,
    /// Tells the keys that the file sets from those that have their default.
    written: Yaml,
}

impl Document {
    pub fn read(file: &PolicyFile) -> Result<Self> {
        let written = parse(file)?;
        // A file for a newer Banister has keys that this one would only call unknown.
        if written.get("requires").is_some() {
            check_requirement(&file.text).with_context(|| file.origin.clone())?;
        }
        let settings = Settings::deserialize(&written).or_else(|error| {
            // Only a reading of the text knows lines, and takes `name: 1` for a text. It cannot merge.
            match serde_yaml::from_str(&file.text) {
                Ok(settings) => Ok(settings),
                Err(located) if located.to_string().contains("`<<`") => Err(mistake(file, &error)),
                Err(located) => Err(mistake(file, &located)),
            }
        })?;
        if let Some(mistake) = settings.mistake() {
            bail!("{}: {mistake}", file.origin);
        }
        Ok(Self { settings, written })
    }

    /// The keys that the file sets, each in its one canonical spelling.
    pub fn layer(&self) -> Result<Value> {
        let mut layer = serde_json::to_value(&self.settings)?;
        keep_written(&mut layer, &self.written);
        Ok(layer)
    }

    /// Whether `settings` is what the layer over the defaults would give.
    pub fn stands_alone(&self) -> bool {
        !has_empty_key(&self.written)
    }
}

/// With `<<` merges resolved.
pub fn parse(file: &PolicyFile) -> Result<Yaml> {
    ensure!(
        file.text.len() <= MAX_BYTES,
        "{} is larger than the limit of {} KiB",
        file.origin,
        MAX_BYTES / 1024
    );
    documents::limit_yaml(&file.text).with_context(|| file.origin.clone())?;
    let mut written: Yaml =
        serde_yaml::from_str(&file.text).map_err(|error| mistake(file, &error))?;
    // A map that is merged in may bring a merge of its own.
    let mut is_settled = !file.text.contains("<<");
    while !is_settled {
        let before = written.clone();
        written
            .apply_merge()
            .map_err(|error| mistake(file, &error))?;
        is_settled = written == before;
    }
    Ok(written)
}

fn mistake(file: &PolicyFile, error: &serde_yaml::Error) -> anyhow::Error {
    let cause =
        mistakes::repeated_key(&file.text).unwrap_or_else(|| mistakes::explain(error, &file.text));
    anyhow!("{}: {cause}", file.origin)
}

fn check_requirement(text: &str) -> Result<()> {
    /// Read from the text, in which an unquoted 0.10 is not yet 0.1.
    #[derive(Deserialize)]
    struct Requirement {
        requires: Option<String>,
    }
    let read = serde_yaml::from_str::<Requirement>(text);
    let Some(oldest) = read
        .map_err(|error| anyhow!(mistakes::explain(&error, text)))?
        .requires
    else {
        return Ok(());
    };
    let number = oldest.trim_start_matches(['>', '=', ' ', 'v']);
    let wanted = VersionReq::parse(&format!(">={number}"))
        .map_err(|_| anyhow!("`requires` must be a version such as \"0.2\", not `{oldest}`"))?;
    let own = Version::parse(env!("CARGO_PKG_VERSION"))?;
    ensure!(
        wanted.matches(&own),
        "it requires Banister {number} or later, and this is {own}; upgrade Banister"
    );
    Ok(())
}

/// A key with no value sets nothing.
fn keep_written(values: &mut Value, written: &Yaml) {
    let Value::Object(values) = values else {
        return;
    };
    values.retain(|key, value| {
        let written = &written[key.as_str()];
        // Rule ids may be written in any letter case, and have no defaults to leave out.
        if key != "rules" {
            keep_written(value, written);
        }
        !written.is_null()
    });
}

fn has_empty_key(written: &Yaml) -> bool {
    let mut values = written
        .as_mapping()
        .into_iter()
        .flat_map(|map| map.values());
    values.any(|value| value.is_null() || has_empty_key(value))
}
