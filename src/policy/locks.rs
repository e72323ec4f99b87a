//! `locked`: rules that stay as strict as the policy that locks them made them.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::layers::{Lists, merge};
use super::{RuleId, Settings, known_rules};
use crate::base::documents::{at, items};
use crate::base::finding::Level;

#[derive(Clone, Debug)]
pub struct Lock {
    pub rule: &'static str,
    pub level: Level,
    /// The file that locks it.
    pub origin: String,
    /// All of that file's settings.
    settings: Arc<Value>,
}

impl Lock {
    pub(super) fn all<'a>(
        locked: impl Iterator<Item = &'a RuleId>,
        origin: &str,
        settings: &Settings,
    ) -> Result<Vec<Self>> {
        let values = Arc::new(serde_json::to_value(settings)?);
        let mut locks = Vec::new();
        for id in locked {
            let default = known_rules::find(id.0)?.level;
            locks.push(Self {
                rule: id.0,
                level: settings.rules.get(id).map_or(default, |level| level.0),
                origin: origin.to_owned(),
                settings: values.clone(),
            });
        }
        Ok(locks)
    }
}

/// A key that can switch a rule off in effect, though its level stays.
struct Setting {
    key: &'static str,
    rules: &'static [&'static str],
}

/// Under a lock, only the locking policy's own entries count.
#[rustfmt::skip]
const EXEMPTIONS: &[Setting] = &[
    Setting { key: "secrets.ignore-paths", rules: &["secret", "secret-file"] },
    Setting { key: "secrets.not-files", rules: &["secret-file", "secret-access"] },
    Setting { key: "tests.exclude", rules: &["missing-tests"] },
    Setting { key: "network.allow", rules: &["network"] },
    Setting { key: "packages.locked-installs", rules: &["package-install"] },
    Setting { key: "deploy.inline-confirm", rules: &["deploy"] },
];
/// Under a lock, the locking policy's entries stay, even if a variable replaces the list.
#[rustfmt::skip]
const PROTECTIONS: &[Setting] = &[
    Setting { key: "protected-branches", rules: &["protected-branch", "force-push"] },
    Setting { key: "secrets.patterns", rules: &["secret"] },
    Setting { key: "secrets.files", rules: &["secret-file", "secret-access"] },
    Setting { key: "commands", rules: &["team-command"] },
    Setting { key: "checks", rules: &["check-failed"] },
];

/// Undoes what other layers did to the settings of locked rules. Returns a sentence for each exemption that it drops.
pub(super) fn hold_settings(locks: &[Lock], merged: &mut Value) -> Vec<String> {
    let mut notices = Vec::new();
    for lock in locks {
        let is_locked = |setting: &&Setting| setting.rules.contains(&lock.rule);
        for Setting { key, .. } in PROTECTIONS.iter().filter(is_locked) {
            if let Some(list) = value_at(merged, key) {
                *list = items(list).into();
                merge(list, at(&lock.settings, key).clone(), Lists::AddUp);
            }
        }
        for Setting { key, .. } in EXEMPTIONS.iter().filter(is_locked) {
            if value_at(merged, key).is_some_and(|value| narrow(value, at(&lock.settings, key))) {
                notices.push(format!(
                    "What other layers add to `{key}` does not apply, because {} locks `{}`.",
                    lock.origin, lock.rule
                ));
            }
        }
    }
    notices
}

fn value_at<'a>(settings: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    key.split('.')
        .try_fold(settings, |value, part| value.get_mut(part))
}

/// Takes out of an exemption what the lock does not grant. Returns whether there was any.
fn narrow(exemption: &mut Value, granted: &Value) -> bool {
    let before = exemption.clone();
    match (&mut *exemption, granted) {
        (Value::Array(entries), Value::Array(granted)) => {
            let takes_out = |entry: &Value| entry.as_str().is_some_and(|it| it.starts_with('!'));
            entries.retain(|entry| granted.contains(entry) || takes_out(entry));
        }
        (_, strictest) if strictest == "ask" || strictest == false => {
            *exemption = strictest.clone()
        }
        _ => {}
    }
    *exemption != before
}
