//! Reads a file of settings as one kind of value, whether it is written as data or as code.

mod code;
pub mod gradle;

use anyhow::Result;
use serde_json::Value;

pub use code::{blocks, computed_name, merged, regex_source, syntax_tree};

use crate::base::{documents, paths};

/// Null for a file whose reader works on the text itself.
pub fn parse(path: &str, text: &str) -> Result<Value> {
    match paths::extension(path) {
        "toml" => documents::toml(text),
        "json" | "jsonc" => documents::json(text),
        "yml" | "yaml" => documents::yaml(text),
        "ini" | "cfg" | "flake8" | "coveragerc" | "pylintrc" => documents::ini(text),
        "xml" | "csproj" | "props" | "runsettings" => documents::xml(text),
        "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => code::exported_value(path, text),
        "dist" => parse(path.trim_end_matches(".dist"), text),
        // Files such as `.eslintrc` may be either.
        name if name.ends_with("rc") => documents::json(text).or_else(|_| documents::yaml(text)),
        _ => Ok(Value::Null),
    }
}
