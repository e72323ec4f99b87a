//! The rule ids that a policy may name. The rules are a higher layer, and hand them over at start-up.
//!
//! They are kept here, not passed along, because serde checks an id while it still knows the line.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::base::finding::Level;
use crate::base::text;

#[derive(Clone, Copy)]
pub struct KnownRule {
    pub id: &'static str,
    /// The level when the policy sets none.
    pub level: Level,
}

static KNOWN: OnceLock<Vec<KnownRule>> = OnceLock::new();

/// Only the first call has an effect.
pub fn register(rules: impl Iterator<Item = KnownRule>) {
    KNOWN.get_or_init(|| rules.collect());
}

pub fn all() -> &'static [KnownRule] {
    KNOWN.get().map_or(&[], Vec::as_slice)
}

pub fn find(id: &str) -> Result<KnownRule> {
    let rule = all().iter().find(|rule| rule.id.eq_ignore_ascii_case(id));
    rule.copied().ok_or_else(
        || match text::nearest(id, all().iter().map(|rule| rule.id)) {
            Some(nearest) => anyhow!("unknown rule `{id}`; did you mean `{nearest}`?"),
            None => anyhow!("unknown rule `{id}`; `banister rules` lists them"),
        },
    )
}
