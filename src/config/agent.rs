//! The sections of the policy file that only the agent hook reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Choice, List, Pattern, switch};
use crate::finding::Level;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnError {
    Deny,
    Pass,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeploySettings {
    /// A regular expression for the team's deploy commands, matched on each program with its arguments.
    pub pattern: Pattern,
    /// The variable that the person exports to allow deploys.
    pub confirm_env: String,
    /// Whether the agent may set that variable on the command line.
    #[serde(deserialize_with = "switch")]
    pub inline_confirm: bool,
    /// What to tell the agent instead of the usual advice.
    pub message: String,
}

impl Default for DeploySettings {
    fn default() -> Self {
        Self {
            pattern: Pattern::default(),
            confirm_env: "BANISTER_ALLOW_DEPLOY".to_owned(),
            inline_confirm: false,
            message: String::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandRule {
    /// The program's name, or several. Globs work.
    pub program: List<String>,
    /// Globs, each of which must match some argument, in any order.
    #[serde(default)]
    pub args: List<String>,
    /// `warn`, `ask` or `deny`.
    #[serde(default = "CommandRule::default_level")]
    pub level: Choice<Level>,
    /// Why, and what to do instead.
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub examples: Examples,
}

impl CommandRule {
    fn default_level() -> Choice<Level> {
        Choice(Level::Ask)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Commands that the rule must match. `banister doctor` tries them, without running them.
    pub matches: List<String>,
    /// Commands that it must not match.
    pub passes: List<String>,
}
