//! `overrides`: levels for some paths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RuleId, RuleLevels};
use crate::base::finding::Level;
use crate::base::values::{Date, Globs};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The paths that it covers. A leading `!` excludes.
    pub paths: Globs,
    /// The levels for findings in those paths.
    pub rules: RuleLevels,
    /// Why, for whoever reads the policy later.
    #[serde(default)]
    pub reason: String,
    /// The last day on which it applies, such as `2027-06-30`.
    #[serde(default)]
    pub until: Option<Date>,
}

impl Override {
    pub fn level(&self, id: &'static str) -> Option<Level> {
        self.rules.get(&RuleId(id)).map(|level| level.0)
    }

    /// Such as "the override for `legacy/**`".
    pub fn name(&self) -> String {
        let paths: Vec<&str> = self.paths.patterns().collect();
        format!("the override for `{}`", paths.join("`, `"))
    }
}
