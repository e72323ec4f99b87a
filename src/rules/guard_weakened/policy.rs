//! `.banister.yml`. Both versions are compared with their defaults filled in.

use anyhow::Result;
use serde_json::Value;

use super::gates::{Gate, Purpose, Reader, Site};
use super::review::{Loosening, Review};
use crate::base::documents::{at, entries, items, plain, strings};
use crate::base::wildcard::{covers, uncovered};
use crate::policy::{self, PolicyFile, Settings};
use crate::rules::commit_message::problems::USUAL_TYPES;
use crate::rules::edit::{Edit, code};

/// A key whose values can be put in order.
struct Scale {
    key: &'static str,
    loosest_first: &'static [&'static str],
}

const LEVELS: &[&str] = &["off", "warn", "ask", "deny"];
const STRICTER_WHEN_ON: &[&str] = &["false", "true"];
const STRICTER_WHEN_OFF: &[&str] = &["true", "false"];
#[rustfmt::skip]
const SCALES: &[Scale] = &[
    Scale { key: "on-error", loosest_first: &["pass", "deny"] },
    Scale { key: "auto-approve", loosest_first: STRICTER_WHEN_OFF },
    Scale { key: "log", loosest_first: STRICTER_WHEN_ON },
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
    "secrets.ignore",
];
const PROTECTIONS: &[&str] = &["protected-branches", "tests.source-globs", "secrets.files"];
/// Lists of what is accepted, for which empty means a default.
const CHOICES: &[&str] = &["commit.types", "commit.scopes", "tests.test-patterns"];

pub fn holds(path: &str) -> bool {
    path == policy::FILE_NAME
}

fn read(path: &str, text: &str) -> Result<Value> {
    let file = PolicyFile {
        origin: path.to_owned(),
        text: text.to_owned(),
    };
    Ok(serde_json::to_value(file.settings()?)?)
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    for edit in edits {
        let Some(versions) = review.parse(edit, read) else {
            continue;
        };
        let defaults = || serde_json::to_value(Settings::default()).unwrap_or_default();
        let before = versions.before.unwrap_or_else(defaults);
        let after = versions.after.unwrap_or_else(defaults);
        for comparison in [rule_levels, values, lists, commands] {
            for loosening in comparison(&before, &after) {
                review.report(edit, loosening);
            }
        }
        for check in items(&before["checks"]) {
            compare_check(edit, check, successor(check, &before, &after), review);
        }
    }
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
        let level = |policy: &Value| {
            policy["rules"]
                .get(rule.id)
                .map_or(rule.level.to_string(), plain)
        };
        let (old, new) = (level(before), level(after));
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
    for old in items(&before["commands"]) {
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
