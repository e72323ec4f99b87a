//! The sections of the policy file that only the agent hook reads.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::finding::Level;
use crate::base::values::{Choice, HostPattern, List, Pattern, switch};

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
    /// Globs, each of which must match some argument, in any order. For `allow`, one for each argument, in order.
    #[serde(default)]
    pub args: List<String>,
    /// `allow`, `warn`, `ask` or `deny`.
    #[serde(default = "CommandRule::default_level")]
    pub level: Choice<CommandLevel>,
    /// Why, and what to do instead.
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub examples: Examples,
}

impl CommandRule {
    fn default_level() -> Choice<CommandLevel> {
        Choice(CommandLevel::Ask)
    }

    pub fn allows(&self) -> bool {
        self.level.0 == CommandLevel::Allow
    }

    /// The level of the finding that a match gives, if it gives one.
    pub fn objection(&self) -> Option<Level> {
        match self.level.0 {
            CommandLevel::Allow | CommandLevel::Off => None,
            CommandLevel::Warn => Some(Level::Warn),
            CommandLevel::Ask => Some(Level::Ask),
            CommandLevel::Deny => Some(Level::Deny),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CommandLevel {
    Allow,
    Off,
    Warn,
    Ask,
    Deny,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSettings {
    /// Hosts that `network` lets through. `*.corp.example` covers every name below that one.
    pub allow: List<HostPattern>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageSettings {
    /// With `pass`, `package-install` lets an install through whose manifest and lock file are committed and unchanged.
    pub locked_installs: Choice<LockedInstalls>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LockedInstalls {
    #[default]
    Ask,
    Pass,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// Commands that the rule must match. `banister doctor` tries them, without running them.
    pub matches: List<String>,
    /// Commands that it must not match.
    pub passes: List<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct StopSettings {
    /// How many times in a row the agent is sent back before its turn may end red.
    pub max_blocks: u32,
    /// Seconds for all checks at Stop together. Keep it below the hook's timeout in the agent's settings.
    pub timeout: NonZeroU64,
}

impl Default for StopSettings {
    fn default() -> Self {
        Self {
            max_blocks: 3,
            timeout: NonZeroU64::MIN.saturating_add(539),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DevPortSettings {
    /// The ports to free before a dev server starts.
    pub ports: List<u16>,
    /// The commands that start one. Empty means `npm run dev`, `pnpm dev`, `pnpm run dev`, `yarn dev`, `next dev`, `vite` and `expo start`.
    pub triggers: List<String>,
    /// Which holders are stopped: `project`, `any` or `none`.
    pub stop: Choice<StopHolders>,
}

impl Default for DevPortSettings {
    fn default() -> Self {
        Self {
            ports: List(vec![3000, 3001, 5173, 8080, 8081]),
            triggers: List::default(),
            stop: Choice(StopHolders::Project),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StopHolders {
    Project,
    Any,
    None,
}
