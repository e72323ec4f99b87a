use std::path::Path;

use anyhow::Result;

use super::local_policy;
use crate::app::{policy_source, report};
use crate::base::paths;
use crate::policy::{Policy, Selection};
use crate::rules::{self, Rule, Status};

pub fn run(id: Option<&str>, config: Option<&Path>) -> Result<Status> {
    let policy = local_policy(config, &Selection::default())?;
    let text = match id {
        Some(id) => {
            let rule = rules::find(id)?;
            let levels = format!("{} here, {} by default", rule.level_in(&policy), rule.level);
            let origins = origins(rule, &policy);
            format!("{} ({levels})\n{origins}\n{}", rule.id, rule.description())
        }
        None => listing(&policy)?,
    };
    report::say(&text)?;
    Ok(Status::Passed)
}

fn listing(policy: &Policy) -> Result<String> {
    let mut text = String::new();
    for rule in rules::ALL {
        let origin = policy.levels.origin(rule.known()).unwrap_or("default");
        let lock = policy
            .levels
            .lock(rule.id)
            .map(|lock| format!(", locked by {}", lock.origin));
        let origin = policy
            .scanner()
            .redact(&format!("{origin}{}", lock.unwrap_or_default()));
        text += &format!(
            "{:18}{:6}{} [{origin}]\n",
            rule.id,
            rule.level_in(policy),
            rule.finds
        );
        text += &overrides(rule, policy);
    }
    text.push('\n');
    let root = paths::project_root(&std::env::current_dir()?);
    for notice in policy_source::all_notices(&root, policy) {
        text += &format!("{}\n", policy.scanner().redact(&notice));
    }
    Ok(format!(
        "{text}Levels from {}. `banister rules ID` explains a rule.\n",
        policy.origin()
    ))
}

/// A line for each thing that has a say in the rule's level.
fn origins(rule: &Rule, policy: &Policy) -> String {
    let set = policy
        .levels
        .origin(rule.known())
        .map(|origin| format!("  set by {origin}\n"));
    let lock = policy
        .levels
        .lock(rule.id)
        .map(|lock| format!("  locked at {} by {}\n", lock.level, lock.origin));
    set.into_iter()
        .chain(lock)
        .chain([overrides(rule, policy)])
        .collect()
}

fn overrides(rule: &Rule, policy: &Policy) -> String {
    let mut lines = String::new();
    let lowest = policy.levels.lock(rule.id).map(|lock| lock.level);
    for entry in policy.overrides.iter() {
        let Some(level) = entry.level(rule.id).filter(|level| Some(*level) >= lowest) else {
            continue;
        };
        let until = entry
            .until
            .as_ref()
            .map(|day| format!(", until {day}"))
            .unwrap_or_default();
        let reason = if entry.reason.is_empty() {
            String::new()
        } else {
            format!(": {}", entry.reason)
        };
        let line = policy
            .scanner()
            .redact(&format!("by {}{until}{reason}", entry.name()));
        lines += &format!("{:18}{level:6}{}\n", "", line.one_line());
    }
    lines
}
