//! `.banister.yml`. Both versions are compared with their defaults filled in.

use anyhow::Result;
use serde_json::Value;

use super::commands::Shell;
use super::gates::{self, Gate, Site};
use super::tools::Kind;
use super::values::{covers, items, missing, plain, strings, uncovered};
use super::{Edit, Review, code};
use crate::base::documents::{at, entries};
use crate::policy::{self, PolicyFile, Settings};
use crate::rules;

const LEVELS: &str = "off warn ask deny";
/// Keys with their values from the loosest to the strictest.
const SCALES: [(&str, &str); 9] = [
    ("on-error", "pass deny"),
    ("auto-approve", "true false"),
    ("log", "false true"),
    ("commit.require-scope", "false true"),
    ("commit.lowercase-subject", "false true"),
    ("commit.no-trailing-period", "false true"),
    ("commit.pr-title", "false true"),
    ("deploy.inline-confirm", "true false"),
    ("dev-ports.stop", "any project"),
];
const EXEMPTIONS: [&str; 5] = [
    "trusted-roots",
    "tests.exclude",
    "secrets.not-files",
    "secrets.ignore-paths",
    "secrets.ignore",
];
const PROTECTIONS: [&str; 4] = [
    "protected-branches",
    "tests.source-globs",
    "secrets.files",
    "secrets.patterns",
];
/// Lists of what is accepted, for which empty means a default.
const CHOICES: [&str; 3] = ["commit.types", "commit.scopes", "tests.test-patterns"];
const USUAL_TYPES: &str = "build chore ci docs feat fix perf refactor revert style test";

pub fn holds(path: &str) -> bool {
    path == policy::FILE_NAME
}

fn read(text: &str) -> Result<Value> {
    let file = PolicyFile {
        origin: policy::FILE_NAME.to_owned(),
        text: text.to_owned(),
    };
    Ok(serde_json::to_value(file.settings()?)?)
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    for edit in edits {
        let Some((before, after)) = review.parse(edit, read) else {
            continue;
        };
        let or_defaults = |value: Value| match value {
            Value::Null => serde_json::to_value(Settings::default()).unwrap_or_default(),
            value => value,
        };
        let (before, after) = (or_defaults(before), or_defaults(after));
        compare_values(edit, &before, &after, review);
        compare_lists(edit, &before, &after, review);
        compare_checks(edit, &before["checks"], &after["checks"], review);
    }
}

fn is_lower(scale: &str, old: &str, new: &str) -> bool {
    let rank = |value: &str| {
        scale
            .split(' ')
            .position(|step| step == value)
            .unwrap_or(usize::MAX)
    };
    rank(new) < rank(old) && (rank(old) != usize::MAX || rank(new) == 0)
}

fn compare_values(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let mut report = |key: &str, old: &str, new: &str| {
        let needle = key.rsplit('.').next().unwrap_or(key);
        review.report_at(
            edit,
            needle,
            format!("`{key}` goes from {} to {}", code(old), code(new)),
        );
    };
    for rule in rules::ALL {
        let level = |policy: &Value| {
            policy["rules"]
                .get(rule.id)
                .map_or(rule.level.to_string(), plain)
        };
        if is_lower(LEVELS, &level(before), &level(after)) {
            report(&format!("rules.{}", rule.id), &level(before), &level(after));
        }
    }
    let both = |key: &str| (plain(at(before, key)), plain(at(after, key)));
    for (key, scale) in SCALES {
        let (old, new) = both(key);
        if is_lower(scale, &old, &new) {
            report(key, &old, &new);
        }
    }
    for key in ["stop.max-blocks", "stop.timeout"] {
        if at(after, key).as_u64() < at(before, key).as_u64() {
            report(key, &both(key).0, &both(key).1);
        }
    }
    for key in ["deploy.pattern", "deploy.confirm-env"] {
        let (old, new) = both(key);
        if old
            .split('|')
            .any(|part| !part.is_empty() && new.split('|').all(|kept| kept != part))
        {
            report(key, &old, &new);
        }
    }
    let length = |policy: &Value| {
        policy["commit"]["max-length"].as_u64().unwrap_or(
            if policy["commit"]["preset"] == "commitlint" {
                100
            } else {
                72
            },
        )
    };
    let (old, new) = (length(before), length(after));
    if old != 0 && (new == 0 || new > old) {
        report("commit.max-length", &old.to_string(), &new.to_string());
    }
}

/// The patterns by which `wide` takes in more than `narrow`, where `!` takes out.
fn excess(wide: &Value, narrow: &Value) -> Vec<String> {
    let included = uncovered(wide, narrow)
        .into_iter()
        .filter(|it| !it.starts_with('!'));
    included
        .chain(
            missing(narrow, wide)
                .into_iter()
                .filter(|it| it.starts_with('!')),
        )
        .collect()
}

fn compare_lists(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    for key in EXEMPTIONS {
        review.report_list(
            edit,
            &format!("`{key}` exempts more, by"),
            excess(at(after, key), at(before, key)),
        );
    }
    for key in PROTECTIONS {
        let (old, new) = (at(before, key), at(after, key));
        let lost = if key == "secrets.patterns" {
            missing(old, new)
        } else {
            excess(old, new)
        };
        review.report_list(edit, &format!("`{key}` covers less, by"), lost);
    }
    for key in CHOICES {
        let list = |policy: &Value| match at(policy, key) {
            list if items(list).is_empty() && key == "commit.types" => {
                USUAL_TYPES.split(' ').collect()
            }
            list => list.clone(),
        };
        let (old, new) = (list(before), list(after));
        match (items(&old), items(&new)) {
            ([], _) => {}
            (_, []) => review.report(edit, format!("`{key}` no longer restricts anything")),
            _ => review.report_list(edit, &format!("`{key}` now accepts"), missing(&new, &old)),
        }
    }
    for old in items(&before["commands"]) {
        let is_kept = |program: &String| {
            items(&after["commands"]).iter().any(|new| {
                strings(&new["program"])
                    .iter()
                    .any(|pattern| covers(pattern, program))
                    && missing(&new["args"], &old["args"]).is_empty()
                    && !is_lower(LEVELS, &plain(&old["level"]), &plain(&new["level"]))
            })
        };
        let lost = strings(&old["program"])
            .into_iter()
            .filter(|program| !is_kept(program));
        review.report_list(edit, "`commands` drops or relaxes the rule for", lost);
    }
}

fn command(check: &Value) -> String {
    plain(check.get("run").unwrap_or(&check["preset"]))
}

fn compare_checks(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    for old in items(before) {
        let name = code(
            &Some(plain(&old["name"]))
                .filter(|name| !name.is_empty())
                .unwrap_or(command(old)),
        );
        let find = |is_heir: &dyn Fn(&Value) -> bool| items(after).iter().find(|new| is_heir(new));
        let heir = find(&|new| new == old)
            .or_else(|| find(&|new| command(new) == command(old) && new["dir"] == old["dir"]))
            .or_else(|| find(&|new| new["name"] == old["name"] && old["name"] != ""))
            .or_else(|| {
                find(&|new| {
                    items(before)
                        .iter()
                        .all(|other| command(other) != command(new) || other == old)
                })
            });
        let Some(new) = heir else {
            review.report(edit, format!("the check {name} is removed"));
            continue;
        };
        let gates = |check: &Value| -> Vec<Gate> {
            let site = Site::new(edit.path, format!("the check {name}"));
            let mut gates = site.gates(&plain(&check["run"]), Shell::default());
            gates.extend(
                check["preset"]
                    .as_str()
                    .map(|preset| site.gate(Kind::Types, preset)),
            );
            gates
        };
        gates::compare(
            &gates(old),
            &gates(new),
            &Vec::new,
            std::slice::from_ref(edit),
            review,
        );
        review.report_list(
            edit,
            &format!("the check {name} no longer runs at"),
            missing(&old["when"], &new["when"]),
        );
        let filter = |check: &Value| -> Value {
            let mut paths = strings(&check["paths"]);
            paths.extend(
                paths
                    .iter()
                    .all(|path| path.starts_with('!'))
                    .then(|| "**".to_owned()),
            );
            paths.into()
        };
        review.report_list(
            edit,
            &format!("the check {name} runs for fewer `paths`, by"),
            excess(&filter(old), &filter(new)),
        );
        // Every switch of a check, such as `base-tests`, asks for more when it is on.
        for (key, value) in entries(old).filter(|(key, value)| new[key] != **value) {
            if value == true || key == "coverage" && plain(&new[key]).is_empty() {
                review.report_at(edit, key, format!("the check {name} no longer has `{key}`"));
            } else if key == "dir" || key == "nearest" {
                review.report_at(
                    edit,
                    key,
                    format!("the check {name} runs in other folders, by `{key}`"),
                );
            }
        }
    }
}
