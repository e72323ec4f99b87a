//! The change that adds a repository's first policy.

use anyhow::Result;
use serde_json::{Value, json};

use super::PolicyFile;

/// They describe a team's habits, which the defaults cannot know, and guard against nothing.
pub const ADOPTED_RULES: [&str; 2] = ["commit-message", "missing-tests"];

impl PolicyFile {
    /// The part of an added policy that judges the change that adds it.
    pub fn adopted_part(&self) -> Result<Self> {
        let added = self.policy()?;
        let levels = added
            .rules
            .iter()
            .filter(|(id, _)| ADOPTED_RULES.contains(&id.0));
        let levels: Value = levels
            .map(|(id, level)| (id.0, level.0.to_string()))
            .collect();
        let settings = json!({"rules": levels, "checks": added.checks, "commit": added.commit});
        let origin = format!("the defaults and part of {}", self.origin);
        Ok(Self::new(origin, serde_yaml::to_string(&settings)?))
    }
}
