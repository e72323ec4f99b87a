//! commitlint's configuration, where it is data and not code.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Conversion;
use crate::base::documents;
use crate::base::documents::entries;
use crate::policy::PolicyFile;

/// In the order in which commitlint looks.
const DATA_FILES: [&str; 6] = [
    "package.json",
    "package.yaml",
    ".commitlintrc",
    ".commitlintrc.json",
    ".commitlintrc.yaml",
    ".commitlintrc.yml",
];
const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "cjs", "mjs", "ts", "cts", "mts"];
const CONVENTIONAL: [&str; 2] = [
    "@commitlint/config-conventional",
    "@commitlint/conventional",
];
/// The severity at which commitlint refuses a message.
const ERROR: u64 = 2;

pub fn convert(root: &Path, conversion: &mut Conversion) -> Result<()> {
    for name in DATA_FILES {
        let Some(file) = PolicyFile::in_folder(root, name)? else {
            continue;
        };
        let is_manifest = name.starts_with("package.");
        if is_manifest && !file.text.contains("commitlint") {
            continue;
        }
        let parse = if name.ends_with(".json") {
            documents::json
        } else {
            documents::yaml
        };
        let document = parse(&file.text).with_context(|| format!("{name} does not parse"))?;
        let config = if is_manifest {
            &document["commitlint"]
        } else {
            &document
        };
        if !config.is_null() {
            let lost = carry(config, conversion)?;
            conversion.left_behind.extend(
                lost.iter()
                    .map(|what| format!("{name}: {what} has no counterpart.")),
            );
            conversion.sources.push(name.to_owned());
            return Ok(());
        }
    }
    let scripts = [".commitlintrc", "commitlint.config"]
        .map(|stem| SCRIPT_EXTENSIONS.map(|end| format!("{stem}.{end}")));
    for name in scripts
        .iter()
        .flatten()
        .filter(|name| root.join(name).is_file())
    {
        conversion.left_behind.push(format!(
            "{name} is code, which Banister does not run; copy its rules to `commit`, where `preset: commitlint` \
             stands for config-conventional."
        ));
    }
    Ok(())
}

/// Returns what has no counterpart.
fn carry(config: &Value, conversion: &mut Conversion) -> Result<Vec<String>> {
    let (conventional, others): (Vec<_>, Vec<_>) = words(&config["extends"])
        .into_iter()
        .partition(|name| CONVENTIONAL.contains(name));
    let has_preset = !conventional.is_empty();
    if has_preset {
        conversion.set("commit.preset", json!("commitlint"))?;
    } else if others.is_empty() {
        // By itself commitlint has no rules.
        conversion.set(
            "commit",
            json!({"max-length": 0, "lowercase-subject": false, "no-trailing-period": false}),
        )?;
        if config["rules"]["type-enum"].is_null() {
            conversion
                .left_behind
                .push("commitlint accepted any type; list yours in `commit.types`.".to_owned());
        }
    }
    let mut lost: Vec<String> = others
        .iter()
        .map(|name| format!("the shared configuration `{name}`"))
        .collect();
    for (name, rule) in entries(&config["rules"]) {
        let is_carried = counterpart(name, rule, has_preset)
            .is_some_and(|keys| conversion.set("commit", keys).is_ok());
        if !is_carried || rule[0] == 1 {
            lost.push(format!("the rule `{name}: {rule}`"));
        }
    }
    let keys = entries(config).map(|(key, _)| key.as_str());
    lost.extend(
        keys.filter(|key| !["extends", "rules", "$schema"].contains(key))
            .map(|key| format!("`{key}`")),
    );
    Ok(lost)
}

/// The keys of `commit` that do what a rule does. A mere warning refuses nothing, so it counts as off.
fn counterpart(name: &str, rule: &Value, has_preset: bool) -> Option<Value> {
    let value = &rule[2];
    let when = if rule[0].as_u64()? == ERROR {
        rule[1].as_str().unwrap_or("always")
    } else {
        "off"
    };
    let is_line_length = matches!(name, "body-max-line-length" | "footer-max-line-length");
    Some(match (name, when) {
        ("type-enum", "always") if !words(value).is_empty() => json!({"types": value}),
        ("scope-enum", "always") if value.is_array() => json!({"scopes": value}),
        ("scope-empty", "never") => json!({"require-scope": true}),
        ("header-max-length", "always") if value.is_u64() => json!({"max-length": value}),
        ("header-max-length", "off") => json!({"max-length": 0}),
        ("subject-case", "never") if words(value).contains(&"sentence-case") => {
            json!({"lowercase-subject": true})
        }
        ("subject-case", "always") if words(value) == ["lower-case"] => {
            json!({"lowercase-subject": true})
        }
        ("subject-case", "off") => json!({"lowercase-subject": false}),
        ("subject-full-stop" | "header-full-stop", "never") if value.is_null() || value == "." => {
            json!({"no-trailing-period": true})
        }
        ("subject-full-stop", "off") => json!({"no-trailing-period": false}),
        // Banister always asks for these.
        ("type-empty" | "subject-empty", "never") | ("header-trim", "always") => json!({}),
        ("type-case", "always") if words(value) == ["lower-case"] => json!({}),
        ("type-enum" | "type-empty" | "subject-empty", "off") => return None,
        (_, "always") if is_line_length && has_preset && value == 100 => json!({}),
        (_, "off") if !(is_line_length && has_preset) => json!({}),
        _ => return None,
    })
}

fn words(value: &Value) -> Vec<&str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}
