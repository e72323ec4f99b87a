//! What a policy stops extending or locking, and the exceptions that it gains.

use super::review::Loosening;
use crate::base::values::Date;
use crate::policy::extends::Source;
use crate::policy::{CommandRule, Override, Policy, known_rules};

pub fn compare(before: &Policy, after: &Policy) -> Vec<Loosening> {
    let mut found = vec![
        Loosening::listing("`extends` drops", dropped_sources(before, after)),
        Loosening::listing(
            "`locked` drops",
            before
                .locked
                .iter()
                .filter(|id| !after.locked.contains(id))
                .map(|id| id.0),
        ),
        Loosening::listing("`commands` now allows", new_allows(before, after)),
        Loosening::listing(
            "`secrets.ignore` exempts more, by",
            longer_ignored(before, after),
        ),
    ];
    for entry in after.overrides.iter() {
        let lead = format!("{} lowers", entry.name());
        found.push(Loosening::listing(
            lead,
            newly_lowered(entry, before, after),
        ));
    }
    for entry in before.overrides.iter() {
        let lead = format!("{} no longer raises", entry.name());
        found.push(Loosening::listing(
            lead,
            no_longer_raised(entry, before, after),
        ));
    }
    found
}

/// Moving to another version of a source is no drop: what that version says is compared instead.
fn dropped_sources<'a>(before: &'a Policy, after: &Policy) -> Vec<&'a String> {
    let identity = |entry: &String| Source::parse(entry).map(|source| source.identity()).ok();
    let kept: Vec<_> = after.extends.iter().map(identity).collect();
    before
        .extends
        .iter()
        .filter(|entry| !kept.contains(&identity(entry)))
        .collect()
}

fn new_allows(before: &Policy, after: &Policy) -> Vec<String> {
    let old = allowed_calls(&before.commands);
    let mut new = allowed_calls(&after.commands);
    new.retain(|call| !old.contains(call));
    new
}

fn allowed_calls(commands: &[CommandRule]) -> Vec<String> {
    let mut calls = Vec::new();
    for rule in commands.iter().filter(|rule| rule.allows()) {
        let args = rule.args.join(" ");
        calls.extend(
            rule.program
                .iter()
                .map(|name| format!("{name} {args}").trim_end().to_owned()),
        );
    }
    calls
}

fn longer_ignored<'a>(before: &Policy, after: &'a Policy) -> Vec<&'a str> {
    let entries = after.secrets.ignore.iter().filter(|new| {
        let mut earlier = before.secrets.ignore.iter();
        !earlier.any(|old| {
            old.fingerprint() == new.fingerprint() && lasts_as_long(old.until(), new.until())
        })
    });
    entries.map(|entry| entry.fingerprint()).collect()
}

/// No date means for ever.
fn lasts_as_long(one: Option<&Date>, other: Option<&Date>) -> bool {
    one.is_none() || other.is_some() && one >= other
}

/// Whether `wide` applies wherever and whenever `narrow` does.
fn takes_in(wide: &Override, narrow: &Override) -> bool {
    let has = |entry: &Override, pattern: &str| entry.paths.patterns().any(|it| it == pattern);
    let is_exclusion = |pattern: &&str| pattern.starts_with('!');
    let mut included = narrow
        .paths
        .patterns()
        .filter(|it| !is_exclusion(it))
        .peekable();
    let has_same_start =
        included.peek().is_some() || wide.paths.patterns().all(|it| is_exclusion(&it));
    has_same_start
        && included.all(|pattern| has(wide, pattern))
        && wide
            .paths
            .patterns()
            .filter(is_exclusion)
            .all(|pattern| has(narrow, pattern))
        && lasts_as_long(wide.until.as_ref(), narrow.until.as_ref())
}

fn newly_lowered(entry: &Override, before: &Policy, after: &Policy) -> Vec<&'static str> {
    let rules = known_rules::all().iter().filter(|rule| {
        let Some(level) = entry.level(rule.id) else {
            return false;
        };
        let was_as_low = |old: &Override| {
            old.level(rule.id).is_some_and(|old| old <= level) && takes_in(old, entry)
        };
        // It may also undo an earlier override that raised the rule.
        let mut earlier = after.overrides.iter().take_while(|other| *other != entry);
        let is_lower =
            level < before.level(**rule) || earlier.any(|other| other.level(rule.id) > Some(level));
        is_lower && !before.overrides.iter().any(was_as_low)
    });
    rules.map(|rule| rule.id).collect()
}

fn no_longer_raised(entry: &Override, before: &Policy, after: &Policy) -> Vec<&'static str> {
    let rules = known_rules::all().iter().filter(|rule| {
        let Some(level) = entry.level(rule.id) else {
            return false;
        };
        let is_as_high = |new: &Override| new.level(rule.id) >= Some(level) && takes_in(new, entry);
        level > before.level(**rule).max(after.level(**rule))
            && !after.overrides.iter().any(is_as_high)
    });
    rules.map(|rule| rule.id).collect()
}
