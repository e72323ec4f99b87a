//! `.banister.yml` and what it extends. Both versions are compared with their defaults filled in.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::gates::{Gate, Purpose, Reader, Site};
use super::policy_exceptions;
use super::review::{Loosening, Review};
use crate::base::documents::{PastLimit, at, entries, items, plain, strings};
use crate::base::wildcard::{covers, uncovered};
use crate::git::ChangeSet;
use crate::policy::{ADOPTED_RULES, FILE_NAME, Policy, PolicyFile};
use crate::project::ReadFile;
use crate::rules::commit_message::problems::USUAL_TYPES;
use crate::rules::edit::{self, Edit, Unreadable, code};

/// A key whose values can be put in order.
struct Scale {
    key: &'static str,
    loosest_first: &'static [&'static str],
}

const LEVELS: &[&str] = &["allow", "off", "warn", "ask", "deny"];
const STRICTER_WHEN_ON: &[&str] = &["false", "true"];
const STRICTER_WHEN_OFF: &[&str] = &["true", "false"];
#[rustfmt::skip]
const SCALES: &[Scale] = &[
    Scale { key: "on-error", loosest_first: &["pass", "deny"] },
    Scale { key: "auto-approve", loosest_first: STRICTER_WHEN_OFF },
    Scale { key: "enforce", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "packages.locked-installs", loosest_first: &["pass", "ask"] },
    Scale { key: "log", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "undo", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "commit.require-scope", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "commit.lowercase-subject", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "commit.no-trailing-period", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "commit.pr-title", loosest_first: STRICTER_WHEN_ON },
    Scale { key: "deploy.inline-confirm", loosest_first: STRICTER_WHEN_OFF },
    Scale { key: "dev-ports.stop", loosest_first: &["any", "project"] },
];
/// Numbers that ask for more the higher they are.
const MINIMUMS: &[&str] = &["stop.max-blocks", "stop.timeout"];
/// Texts that ask for more with each alternative between `|` signs.
const ALTERNATIVES: &[&str] = &["deploy.pattern", "deploy.confirm-env"];
const EXEMPTIONS: &[&str] = &[
    "trusted-roots",
    "tests.exclude",
    "secrets.not-files",
    "secrets.ignore-paths",
    "network.allow",
];
const PROTECTIONS: &[&str] = &["protected-branches", "tests.source-globs", "secrets.files"];
/// Lists of what is accepted, for which empty means a default.
const CHOICES: &[&str] = &["commit.types", "commit.scopes", "tests.test-patterns"];

/// Whether the change gives the repository its first policy.
pub fn is_adoption(change: &ChangeSet) -> bool {
    let file = change.file(FILE_NAME);
    file.is_some_and(|file| file.before.is_empty() && file.after.is_some())
}

/// One version of the policy with all that it extends. A file outside the repository is no part of the change.
fn read_whole(read: ReadFile) -> Result<PolicyFile> {
    let file = PolicyFile::read_whole(FILE_NAME, &|path| {
        let is_outside = path.starts_with("../") || Path::new(path).has_root();
        let text = if is_outside {
            Some("".into())
        } else {
            read(path)
        };
        Ok(text.map(|text| PolicyFile::new(path, &*text)))
    })?;
    Ok(file.unwrap_or_default())
}

pub fn compare(review: &mut Review, has_extends: bool) -> Result<()> {
    let change = review.change;
    if !has_extends && edit::edits(change, |path| path == FILE_NAME).is_empty() {
        return Ok(());
    }
    let before = read_whole(&|path| change.base_text(path))?;
    // For a policy that is a link, only the changed file's entry holds the target's text.
    let after = read_whole(&|path| match change.file(path) {
        Some(file) => change.after(file),
        None => change.head_text(path),
    })?;
    let files = [before.chain(), after.chain()].concat();
    let edits = edit::edits(change, |path| files.iter().any(|file| file.path == path));
    let Some(edit) = edits
        .iter()
        .find(|edit| edit.path == FILE_NAME)
        .or(edits.first())
    else {
        return Ok(());
    };
    match (before.policy(), after.policy()) {
        (Err(error), _) | (_, Err(error)) if error.is::<PastLimit>() => {
            review.report_unreadable(edit, Unreadable::NotCompared(error));
        }
        (Ok(_), Err(error)) if !is_adoption(change) => {
            review.report_unreadable(edit, Unreadable::Broken(error))
        }
        (_, Err(error)) => review.report_unreadable(
            edit,
            Unreadable::NotCompared(error.context("it does not parse")),
        ),
        (before, Ok(after)) => compare_policies(edit, &before.unwrap_or_default(), &after, review)?,
    }
    Ok(())
}

fn compare_policies(edit: &Edit, old: &Policy, new: &Policy, review: &mut Review) -> Result<()> {
    let (mut before, after) = (in_force(old)?, in_force(new)?);
    // A first policy fits these to the project, and there was no earlier choice to weaken.
    if is_adoption(review.change) {
        for key in ["commit", "packages"] {
            before[key] = after[key].clone();
        }
        for id in ADOPTED_RULES {
            before["rules"][id] = after["rules"][id].clone();
        }
    }
    // That follows from `enforce`, which is reported itself.
    if new.blocks_nothing() {
        before["on-error"] = after["on-error"].clone();
    }
    let mut found = policy_exceptions::compare(old, new);
    for comparison in [rule_levels, values, lists, commands] {
        found.extend(comparison(&before, &after));
    }
    for loosening in found {
        review.report(edit, loosening);
    }
    for check in items(&before["checks"]) {
        compare_check(edit, check, successor(check, &before, &after), review);
    }
    Ok(())
}

/// The settings, with the level that every rule really has.
fn in_force(policy: &Policy) -> Result<Value> {
    let mut settings = serde_json::to_value(&**policy)?;
    for rule in crate::rules::ALL {
        settings["rules"][rule.id] = rule.level_in(policy).to_string().into();
    }
    Ok(settings)
}

/// A value outside the scale is the strictest, and only the loosest is surely below it.
fn is_lower(loosest_first: &[&str], old: &str, new: &str) -> bool {
    let rank = |value: &str| loosest_first.iter().position(|step| *step == value);
    rank(new).is_some_and(|new| new < rank(old).unwrap_or(1))
}

fn goes_from(key: &str, old: &str, new: &str) -> Loosening {
    Loosening::new(format!("`{key}` goes from {} to {}", code(old), code(new))).at_key(key)
}

fn rule_levels(before: &Value, after: &Value) -> Vec<Loosening> {
    let mut found = Vec::new();
    for rule in crate::rules::ALL {
        let [old, new] = [before, after].map(|policy| plain(&policy["rules"][rule.id]));
        if is_lower(LEVELS, &old, &new) {
            found.push(goes_from(&format!("rules.{}", rule.id), &old, &new));
        }
    }
    found
}

fn values(before: &Value, after: &Value) -> Vec<Loosening> {
    let texts = |key: &str| [before, after].map(|policy| plain(at(policy, key)));
    let lower_on_scale = SCALES.iter().filter(|scale| {
        let [old, new] = texts(scale.key);
        is_lower(scale.loosest_first, &old, &new)
    });
    let smaller = MINIMUMS
        .iter()
        .filter(|key| at(after, key).as_u64() < at(before, key).as_u64());
    let narrower = ALTERNATIVES.iter().filter(|key| {
        let [old, new] = texts(key);
        old.split('|')
            .any(|part| !part.is_empty() && new.split('|').all(|kept| kept != part))
    });
    let mut found = Vec::new();
    for key in lower_on_scale
        .map(|scale| &scale.key)
        .chain(smaller)
        .chain(narrower)
    {
        let [old, new] = texts(key);
        found.push(goes_from(key, &old, &new));
    }
    // A length of 0 means no limit.
    let [old, new] = [before, after].map(longest_subject);
    if old != 0 && (new == 0 || new > old) {
        found.push(goes_from(
            "commit.max-length",
            &old.to_string(),
            &new.to_string(),
        ));
    }
    found
}

fn longest_subject(policy: &Value) -> u64 {
    let default = if policy["commit"]["preset"] == "commitlint" {
        100
    } else {
        72
    };
    policy["commit"]["max-length"].as_u64().unwrap_or(default)
}

/// The items of the list `of` that `from` lacks.
fn missing(of: &Value, from: &Value) -> Vec<String> {
    let absent = items(of).iter().filter(|item| !items(from).contains(item));
    absent.map(plain).collect()
}

/// The patterns by which `wide` takes in more than `narrow`, where `!` takes out.
fn excess(wide: &[String], narrow: &[String]) -> Vec<String> {
    let included = uncovered(wide, narrow).filter(|it| !it.starts_with('!'));
    let excluded = narrow
        .iter()
        .filter(|it| it.starts_with('!') && !wide.contains(it));
    included.chain(excluded).cloned().collect()
}

fn lists(before: &Value, after: &Value) -> Vec<Loosening> {
    let both = |key: &str| [before, after].map(|policy| strings(at(policy, key)));
    let mut found = Vec::new();
    for key in EXEMPTIONS {
        let [old, new] = both(key);
        found.push(Loosening::listing(
            format!("`{key}` exempts more, by"),
            excess(&new, &old),
        ));
    }
    for key in PROTECTIONS {
        let [old, new] = both(key);
        found.push(Loosening::listing(
            format!("`{key}` covers less, by"),
            excess(&old, &new),
        ));
    }
    let lost_patterns = missing(
        at(before, "secrets.patterns"),
        at(after, "secrets.patterns"),
    );
    found.push(Loosening::listing(
        "`secrets.patterns` covers less, by",
        lost_patterns,
    ));
    for key in CHOICES {
        let [old, new] = [before, after].map(|policy| choices(policy, key));
        match (items(&old), items(&new)) {
            ([], _) => {}
            (_, []) => found.push(Loosening::new(format!(
                "`{key}` no longer restricts anything"
            ))),
            _ => found.push(Loosening::listing(
                format!("`{key}` now accepts"),
                missing(&new, &old),
            )),
        }
    }
    found
}

fn choices(policy: &Value, key: &str) -> Value {
    match at(policy, key) {
        list if items(list).is_empty() && key == "commit.types" => USUAL_TYPES.to_vec().into(),
        list => list.clone(),
    }
}

fn commands(before: &Value, after: &Value) -> Vec<Loosening> {
    let mut found = Vec::new();
    for old in items(&before["commands"])
        .iter()
        .filter(|old| old["level"] != "allow")
    {
        let mut lost = strings(&old["program"]);
        lost.retain(|program| {
            !items(&after["commands"])
                .iter()
                .any(|new| keeps_command(new, old, program))
        });
        found.push(Loosening::listing(
            "`commands` drops or relaxes the rule for",
            lost,
        ));
    }
    found
}

/// Whether the new rule holds the program back at least as much as the old one did.
fn keeps_command(new: &Value, old: &Value, program: &str) -> bool {
    strings(&new["program"])
        .iter()
        .any(|pattern| covers(pattern, program))
        && missing(&new["args"], &old["args"]).is_empty()
        && !is_lower(LEVELS, &plain(&old["level"]), &plain(&new["level"]))
}

fn command(check: &Value) -> String {
    plain(check.get("run").unwrap_or(&check["preset"]))
}

/// The check that an old one has become: its equal, one with its command or its name, or else a new one.
fn successor<'a>(old: &Value, before: &Value, after: &'a Value) -> Option<&'a Value> {
    let checks = || items(&after["checks"]).iter();
    let is_unclaimed = |new: &&Value| {
        let mut others = items(&before["checks"])
            .iter()
            .filter(|other| *other != old);
        others.all(|other| command(other) != command(new))
    };
    checks()
        .find(|new| *new == old)
        .or_else(|| checks().find(|new| command(new) == command(old) && new["dir"] == old["dir"]))
        .or_else(|| checks().find(|new| new["name"] == old["name"] && old["name"] != ""))
        .or_else(|| checks().find(is_unclaimed))
}

fn compare_check(edit: &Edit, old: &Value, new: Option<&Value>, review: &mut Review) {
    let name = old["name"].as_str().filter(|name| !name.is_empty());
    let place = format!("the check {}", code(name.unwrap_or(&command(old))));
    let Some(new) = new else {
        return review.report(edit, Loosening::new(format!("{place} is removed")));
    };
    let reader = review.gate_reader();
    let site = Site::new(edit.path, place.clone());
    let [before, after] = [old, new].map(|check| check_gates(&reader, &site, check));
    review.report_losses(
        std::slice::from_ref(edit),
        &reader.losses(&before, &after, &Vec::new),
    );

    let occasions = missing(&old["when"], &new["when"]);
    review.report(
        edit,
        Loosening::listing(format!("{place} no longer runs at"), occasions),
    );
    let paths = excess(&watched_paths(old), &watched_paths(new));
    review.report(
        edit,
        Loosening::listing(format!("{place} runs for fewer `paths`, by"), paths),
    );
    // Every switch of a check, such as `base-tests`, asks for more when it is on.
    for (key, value) in entries(old).filter(|(key, value)| new[key] != **value) {
        if value == true || key == "coverage" && plain(&new[key]).is_empty() {
            review.report(
                edit,
                Loosening::new(format!("{place} no longer has `{key}`")).at(key),
            );
        } else if key == "dir" || key == "nearest" {
            review.report(
                edit,
                Loosening::new(format!("{place} runs in other folders, by `{key}`")).at(key),
            );
        }
    }
}

fn check_gates(reader: &Reader, site: &Site, check: &Value) -> Vec<Gate> {
    let mut gates = reader.gates(site, &plain(&check["run"]), "sh");
    gates.extend(
        check["preset"]
            .as_str()
            .map(|preset| Gate::named(site, Purpose::Types, preset)),
    );
    gates
        .iter_mut()
        .for_each(|gate| gate.presume(Purpose::General));
    gates
}

/// With no pattern, or only exclusions, a check runs for everything else.
fn watched_paths(check: &Value) -> Vec<String> {
    let mut paths = strings(&check["paths"]);
    if paths.iter().all(|path| path.starts_with('!')) {
        paths.push("**".to_owned());
    }
    paths
}
