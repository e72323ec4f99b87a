//! The `secrets` section of the policy. The doc comments here become the JSON Schema and the key reference.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scanner;
use crate::base::values::{Globs, List, Pattern};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SecretSettings {
    /// More files that hold secrets.
    pub files: Globs,
    /// Files that only look like secret files.
    pub not_files: Globs,
    /// Paths that `secret` and `secret-file` leave alone.
    pub ignore_paths: Globs,
    /// Fingerprints of values that are not secret.
    pub ignore: List<String>,
    /// Regular expressions for the team's own credentials. The first group, if any, is the value.
    pub patterns: List<Pattern>,
}

impl SecretSettings {
    pub fn scanner(&self) -> Scanner<'_> {
        Scanner::new(&self.patterns)
    }
}
