//! The settings of coding agents.

use super::gates::Site;
use super::policy;
use super::review::{Loosening, Review};
use crate::base::paths;
use crate::base::wildcard::covers;
use crate::policy::{FILE_NAME, PolicyFile};
use crate::project::agents::{
    ALLOW_RULES, AgentSettings, DENY_RULES, EVERYDAY_COMMANDS, GRANTS, Hook, MODES, McpServer,
    PLUGINS, REFUSALS, TOOLCHAIN_COMMANDS,
};
use crate::project::guarded::Guard;
use crate::rules::edit::{Edit, code};

/// A hook that had no timeout of its own cannot do its work in fewer seconds than this.
const SHORTEST_TIMEOUT: f64 = 5.0;

pub fn compare(edits: &[Edit], review: &mut Review) {
    for edit in edits {
        let Some(versions) = review.parse(edit, AgentSettings::parse) else {
            continue;
        };
        let mut before = versions.before.unwrap_or_default();
        let after = versions.after.unwrap_or_default();
        if policy::is_adoption(review.change) && after.hooks.iter().any(Hook::is_banister) {
            let granted = after
                .list(ALLOW_RULES)
                .iter()
                .filter(|rule| is_own_set_up(rule, edit, review));
            before
                .lists
                .entry(ALLOW_RULES)
                .or_default()
                .extend(granted.cloned());
        }
        for comparison in [hooks, modes, permissions, redirects, servers] {
            for loosening in comparison(&before, &after) {
                review.report(edit, loosening);
            }
        }
    }
}

pub fn is_own_plugin(path: &str) -> bool {
    paths::file_name(path) == "banister.js" && Guard::of(path) == Some(Guard::Agent)
}

/// Code cannot be compared by meaning, so any change to it needs a person.
pub fn compare_plugins(edits: &[Edit], review: &mut Review) {
    for edit in edits.iter().filter(|edit| edit.before.is_some()) {
        let fate = edit.after.as_ref().map_or("removed", |_| "changed");
        review.report(edit, Loosening::new(format!("Banister's plugin is {fate}")));
    }
}

/// Whether `init` writes such a rule: for an everyday command, a check of the added policy, or a test or lint command.
fn is_own_set_up(rule: &str, edit: &Edit, review: &Review) -> bool {
    let Some(pattern) = rule
        .strip_prefix("Bash(")
        .and_then(|it| it.strip_suffix(')'))
    else {
        return false;
    };
    let command = pattern.trim_end_matches(" *").trim_end_matches(":*");
    if EVERYDAY_COMMANDS.contains(&command) || TOOLCHAIN_COMMANDS.contains(&command) {
        return true;
    }
    let added = PolicyFile::new(
        FILE_NAME,
        review
            .change
            .head_text(FILE_NAME)
            .as_deref()
            .unwrap_or_default(),
    );
    let checks = added.settings().unwrap_or_default().checks;
    let is_check = checks
        .iter()
        .any(|check| check.run.rsplit(" && ").next() == Some(command));
    let is_gate = || {
        !review
            .gate_reader()
            .gates(&Site::new(edit.path, String::new()), command, "sh")
            .is_empty()
    };
    // With any arguments, a lone program such as `bash` can do anything.
    let is_bounded = command == pattern || command.contains(' ');
    !command.contains('*')
        && (is_check && is_bounded
            || !command.contains([';', '&', '|', '$', '`', '>']) && is_gate())
}

fn hooks(before: &AgentSettings, after: &AgentSettings) -> Vec<Loosening> {
    let mut found = Vec::new();
    for old in &before.hooks {
        let successors: Vec<&Hook> = after
            .hooks
            .iter()
            .filter(|new| is_same_hook(old, new))
            .collect();
        if let Some(effect) = hook_weakness(old, &successors) {
            let message = format!(
                "the {} hook {} {effect}",
                code(&old.event),
                code(old.call())
            );
            found.push(Loosening::new(message).at(&old.event));
        }
    }
    for new in &after.hooks {
        if !new.is_banister() && !before.hooks.iter().any(|old| is_same_hook(old, new)) {
            let message = format!(
                "a new {} hook runs {}",
                code(&new.event),
                code(&new.command)
            );
            found.push(Loosening::new(message).at(&new.event));
        }
    }
    found
}

fn is_same_hook(a: &Hook, b: &Hook) -> bool {
    a.event == b.event && (a.command == b.command || a.is_banister() && b.is_banister())
}

fn names_other_source(old: &Hook, new: &Hook) -> bool {
    let [old, new] = [old, new].map(|hook| Some(hook.if_missing()?.source()?.to_owned()));
    old.zip(new).is_some_and(|(old, new)| old != new)
}

fn hook_weakness(old: &Hook, successors: &[&Hook]) -> Option<&'static str> {
    let all = |test: fn(&Hook) -> bool| successors.iter().all(|new| test(new));
    let is_still_seen = |tool: &String| successors.iter().any(|new| new.tools.contains(tool));
    let loses_tools = all(|new| !new.tools.is_empty())
        && (old.tools.is_empty() || !old.tools.iter().all(is_still_seen));
    let least_time = old
        .timeout
        .map_or(SHORTEST_TIMEOUT, |seconds| seconds / 2.0);
    if successors.is_empty() {
        Some("is removed")
    } else if loses_tools || !old.has_condition && all(|new| new.has_condition) {
        Some("sees fewer calls")
    } else if !old.runs_in_background && all(|new| new.runs_in_background) {
        Some("runs in the background, where it cannot block")
    } else if old.fails_closed && all(|new| !new.fails_closed) {
        Some("no longer blocks when it fails")
    } else if old.fails_closed && !old.excuses_missing_binary() && all(Hook::excuses_missing_binary)
    {
        Some("no longer blocks while Banister is not installed")
    } else if successors.iter().any(|new| names_other_source(old, new)) {
        Some("tells people to install Banister from another place")
    } else {
        let is_hurried = |new: &&Hook| new.timeout.is_some_and(|seconds| seconds < least_time);
        successors
            .iter()
            .all(is_hurried)
            .then_some("gets much less time before it is abandoned")
    }
}

fn modes(before: &AgentSettings, after: &AgentSettings) -> Vec<Loosening> {
    let mut found = Vec::new();
    for mode in MODES {
        let key = mode.key;
        let [old, new] = [before, after].map(|it| it.modes.get(key).map(String::as_str));
        if mode.looseness(new) > mode.looseness(old) {
            let outcome = new.map_or("removed".to_owned(), |value| format!("now {}", code(value)));
            found.push(Loosening::new(format!("`{key}` is {outcome}")).at_key(key));
        }
    }
    found
}

fn permissions(before: &AgentSettings, after: &AgentSettings) -> Vec<Loosening> {
    let mut found = Vec::new();
    for key in GRANTS {
        let gained = beyond(after.list(key), before.list(key));
        found.push(Loosening::listing(format!("`{key}` gains"), gained));
    }
    for key in REFUSALS {
        let kept = [after.list(key), after.list(DENY_RULES)].concat();
        found.push(Loosening::listing(
            format!("`{key}` loses"),
            beyond(before.list(key), &kept),
        ));
    }
    let disabled = beyond(before.list(PLUGINS), after.list(PLUGINS));
    let ours = disabled.filter(|name| name.starts_with("banister"));
    found.push(Loosening::listing(format!("`{PLUGINS}` loses"), ours));
    found
}

/// The rules that none of the others takes in.
fn beyond<'a>(rules: &'a [String], others: &'a [String]) -> impl Iterator<Item = &'a String> {
    rules
        .iter()
        .filter(|rule| !others.iter().any(|other| includes(other, rule)))
}

/// Whether a permission rule such as `Bash(npm:*)` takes in all that another does.
fn includes(wide: &str, narrow: &str) -> bool {
    let spell = |rule: &str| rule.replace(":*)", " *)").replace("(./", "(");
    let (wide, narrow) = (spell(wide), spell(narrow));
    covers(&wide, &narrow)
        || covers(&format!("{wide}(*)"), &narrow)
        || wide.replace(" *)", ")") == narrow
        || wide.strip_suffix("(*)") == Some(&narrow)
        || narrow.starts_with(&format!("{wide}__"))
}

/// Values are left out of these messages, since an address or a helper may hold a credential.
fn redirects(before: &AgentSettings, after: &AgentSettings) -> Vec<Loosening> {
    let mut found = Vec::new();
    for (key, value) in &after.redirects {
        if before.redirects.get(key) != Some(value) {
            let message = format!(
                "{} is set anew, which changes where requests go or what runs",
                code(key)
            );
            found.push(Loosening::new(message).at_key(key));
        }
    }
    found
}

fn servers(before: &AgentSettings, after: &AgentSettings) -> Vec<Loosening> {
    let mut found = Vec::new();
    for new in &after.servers {
        let allowed_as_much =
            |old: &McpServer| old.launch == new.launch && new.privileges.is_subset(&old.privileges);
        if !before.servers.iter().any(allowed_as_much) {
            let is_known = before.servers.iter().any(|old| old.name == new.name);
            let age = if is_known { "changed" } else { "new" };
            found.push(
                Loosening::new(format!("the MCP server {} is {age}", code(&new.name)))
                    .at(&new.name),
            );
        }
    }
    found
}
