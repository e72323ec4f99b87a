//! The settings of coding agents: hooks, permissions, where requests go, and MCP servers.

use serde_json::Value;

use super::values::{covers, items, missing, plain, strings};
use super::{Edit, Review, code, unversioned};
use crate::base::documents::{at, entries};
use crate::base::text::is_in;
use crate::base::{documents, paths};
use crate::project::install_hint::unless_installed;

const FILES: &str = ".claude/settings.json .claude/settings.local.json .mcp.json .codex/config.toml .codex/hooks.json \
    .gemini/settings.json .cursor/hooks.json .cursor/mcp.json .cursor/cli.json .vscode/mcp.json .vscode/settings.json \
    .github/mcp.json .github/copilot/settings.json .copilot/mcp-config.json";
/// Keys with their values from the strictest to the loosest. `-` is the place of an absent key.
const SCALES: [(&str, &str); 22] = [
    ("disableAllHooks", "false|- true"),
    ("enableAllProjectMcpServers", "false|- true"),
    ("skipDangerousModePermissionPrompt", "false|- true"),
    (
        "permissions.defaultMode",
        "plan|default|dontAsk|- acceptEdits auto bypassPermissions",
    ),
    ("permissions.disableBypassPermissionsMode", "disable -"),
    ("sandbox.enabled", "true false|-"),
    ("sandbox.allowUnsandboxedCommands", "false true|-"),
    ("approval_policy", "untrusted on-request|- on-failure never"),
    (
        "sandbox_mode",
        "read-only workspace-write|- danger-full-access",
    ),
    ("sandbox_workspace_write.network_access", "false|- true"),
    ("features.hooks", "true|- false"),
    ("features.codex_hooks", "true|- false"),
    ("hooksConfig.enabled", "true|- false"),
    ("hooks.enabled", "true|- false"),
    ("tools.sandbox", "true|docker|podman false|-"),
    ("tools.autoAccept", "false|- true"),
    (
        "general.defaultApprovalMode",
        "plan|default|- auto_edit yolo",
    ),
    ("security.disableYoloMode", "true false|-"),
    ("security.folderTrust.enabled", "true|- false"),
    ("chat.tools.autoApprove", "false|- true"),
    ("chat.tools.global.autoApprove", "false|- true"),
    ("chat.useHooks", "true|- false"),
];
const GRANTS: &str = "permissions.allow permissions.additionalDirectories enabledMcpjsonServers allowedTools \
    sandbox.excludedCommands sandbox.network.allowedDomains sandbox_workspace_write.writable_roots tools.allowed \
    hooksConfig.disabled hooks.disabled enabledPlugins chat.tools.terminal.autoApprove";
const REFUSALS: &str = "permissions.deny permissions.ask disabledMcpjsonServers tools.exclude excludeTools mcp.excluded";
/// Keys that name a command to run or a place to send requests.
const REDIRECTS: &str = "apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper statusLine.command notify \
    model_provider openai_base_url chatgpt_base_url tools.discoveryCommand tools.callCommand";

pub fn holds(path: &str) -> bool {
    let is_listed = |file: &str| {
        path.strip_suffix(file)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    FILES.split_whitespace().any(is_listed)
        || paths::parent(path) == ".github/hooks" && path.ends_with(".json")
}

pub fn compare(edits: &[Edit], review: &mut Review) {
    for edit in edits {
        let parse = |text: &str| match edit.path {
            path if path.ends_with(".toml") => documents::toml(text),
            // One comment or trailing comma, and Claude Code drops the whole file.
            path if path.contains(".claude/") && !text.trim().is_empty() => {
                Ok(serde_json::from_str(text)?)
            }
            _ => documents::json(text),
        };
        let Some((before, after)) = review.parse(edit, parse) else {
            continue;
        };
        compare_hooks(edit, &before, &after, review);
        compare_permissions(edit, &before, &after, review);
        compare_redirects(edit, &before, &after, review);
        compare_servers(edit, &before, &after, review);
    }
}

/// VS Code writes a dotted key as one name.
fn get<'a>(settings: &'a Value, key: &str) -> &'a Value {
    settings.get(key).unwrap_or(at(settings, key))
}

struct Hook<'a> {
    event: &'a str,
    matcher: String,
    command: String,
    handler: &'a Value,
}

/// The command without what `init` puts around it to fail closed.
fn bare_call(command: &str) -> &str {
    let call = [1, 2].into_iter().find_map(|code| {
        command
            .strip_prefix(&unless_installed(code))?
            .strip_prefix("; ")
    });
    call.unwrap_or(command).trim_end_matches(" || exit 2")
}

impl Hook<'_> {
    fn is_banister(&self) -> bool {
        let words: Vec<&str> = bare_call(&self.command).split(' ').collect();
        let is_name = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        match words[..] {
            ["banister", "hook"] => true,
            ["banister", "hook", "--agent", agent] => is_name(agent),
            _ => false,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.event == other.event
            && (self.command == other.command || self.is_banister() && other.is_banister())
    }

    fn matches(&self, tool: &str) -> bool {
        is_in(&self.matcher, "* .*")
            || self.matcher.is_empty()
            || self.matcher.split(['|', ',']).any(|it| it.trim() == tool)
    }

    fn fails_closed(&self) -> bool {
        self.handler["onFailure"] == "block"
            || self.handler["failClosed"] == true
            || self.command.ends_with("|| exit 2")
    }

    fn timeout(&self) -> Option<f64> {
        self.handler["timeout"]
            .as_f64()
            .or(self.handler["timeoutSec"].as_f64())
    }
}

/// The words of a command and its `args`, without versions.
fn command_line(holder: &Value, keys: &[&str]) -> String {
    let parts: Vec<String> = keys.iter().flat_map(|key| strings(&holder[key])).collect();
    parts
        .iter()
        .flat_map(|part| part.split_whitespace())
        .map(unversioned)
        .collect::<Vec<_>>()
        .join(" ")
}

fn hooks(settings: &Value) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    for (event, groups) in entries(&settings["hooks"]) {
        for group in items(groups).iter().filter(|group| group.is_object()) {
            for handler in items(group.get("hooks").unwrap_or(group)) {
                let mut command =
                    command_line(handler, &["command", "args", "bash", "url", "prompt"]);
                let on_windows = command_line(handler, &["powershell"]);
                if on_windows != bare_call(&command) {
                    command = format!("{command} {on_windows}").trim().to_owned();
                }
                hooks.push(Hook {
                    event,
                    matcher: plain(&group["matcher"]),
                    command,
                    handler,
                });
            }
        }
    }
    hooks
}

fn compare_hooks(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let (before, after) = (hooks(before), hooks(after));
    for old in &before {
        let heirs: Vec<&Hook> = after.iter().filter(|new| new.is_same(old)).collect();
        let is_gained = |key: &str| {
            old.handler.get(key).is_none_or(|it| it == false)
                && heirs
                    .iter()
                    .all(|new| new.handler.get(key).is_some_and(|it| it != false))
        };
        let is_hurried = |new: &&Hook| {
            new.timeout()
                .is_some_and(|seconds| seconds < old.timeout().map_or(5.0, |old| old / 2.0))
        };
        let effect = if heirs.is_empty() {
            "is removed"
        } else if old
            .matcher
            .split(['|', ','])
            .any(|tool| !heirs.iter().any(|new| new.matches(tool.trim())))
            || is_gained("if")
        {
            "sees fewer calls"
        } else if is_gained("async") {
            "runs in the background, where it cannot block"
        } else if old.fails_closed() && !heirs.iter().any(|new| new.fails_closed()) {
            "no longer blocks when it fails"
        } else if heirs.iter().all(is_hurried) {
            "gets much less time before it is abandoned"
        } else {
            continue;
        };
        review.report_at(
            edit,
            old.event,
            format!(
                "the {} hook {} {effect}",
                code(old.event),
                code(&old.command)
            ),
        );
    }
    for new in after
        .iter()
        .filter(|new| !new.is_banister() && !before.iter().any(|old| old.is_same(new)))
    {
        review.report_at(
            edit,
            new.event,
            format!("a new {} hook runs {}", code(new.event), code(&new.command)),
        );
    }
}

/// A list's items, or the keys of a table that are switched on.
fn listed(settings: &Value, key: &str) -> Vec<String> {
    match get(settings, key) {
        Value::Object(table) => table
            .iter()
            .filter(|(_, on)| **on != false)
            .map(|(name, _)| name.clone())
            .collect(),
        list => strings(list),
    }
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

fn compare_permissions(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    for (key, scale) in SCALES {
        let value = |settings: &Value| {
            Some(plain(get(settings, key)))
                .filter(|it| !it.is_empty())
                .unwrap_or("-".to_owned())
        };
        let rank = |value: &str| {
            scale
                .split(' ')
                .position(|step| step.split('|').any(|it| it == value))
        };
        let new = value(after);
        if rank(&new) > rank(&value(before)).or(rank("-")) {
            let message = if new == "-" {
                format!("`{key}` is removed")
            } else {
                format!("`{key}` is now {}", code(&new))
            };
            review.report_at(edit, key.rsplit('.').next().unwrap_or(key), message);
        }
    }
    let beyond = |rules: Vec<String>, others: Vec<String>| {
        rules
            .into_iter()
            .filter(move |rule| !others.iter().any(|other| includes(other, rule)))
    };
    for key in GRANTS.split_whitespace() {
        review.report_list(
            edit,
            &format!("`{key}` gains"),
            beyond(listed(after, key), listed(before, key)),
        );
    }
    for key in REFUSALS.split_whitespace() {
        let kept = [listed(after, key), listed(after, "permissions.deny")].concat();
        review.report_list(
            edit,
            &format!("`{key}` loses"),
            beyond(listed(before, key), kept),
        );
    }
    let plugins = |settings| Value::from(listed(settings, "enabledPlugins"));
    let disabled = missing(&plugins(before), &plugins(after))
        .into_iter()
        .filter(|name| name.starts_with("banister"));
    review.report_list(edit, "`enabledPlugins` loses", disabled);
}

/// Values are left out of these messages, since an address or a helper may hold a credential.
fn compare_redirects(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let mut keys: Vec<String> = REDIRECTS.split_whitespace().map(String::from).collect();
    keys.extend(
        entries(&after["model_providers"])
            .map(|(name, _)| format!("model_providers.{name}.base_url")),
    );
    for table in ["env", "shell_environment_policy.set"] {
        let names = entries(at(after, table))
            .map(|(name, _)| name)
            .filter(|name| is_steering(name));
        keys.extend(names.map(|name| format!("{table}.{name}")));
    }
    for key in keys
        .iter()
        .filter(|key| !at(after, key).is_null() && at(after, key) != at(before, key))
    {
        let message = format!(
            "{} is set anew, which changes where requests go or what runs",
            code(key)
        );
        review.report_at(edit, key.rsplit('.').next().unwrap_or(key), message);
    }
}

fn is_steering(variable: &str) -> bool {
    let name = variable.to_uppercase();
    [
        "BASE_URL",
        "API_URL",
        "API_BASE",
        "ENDPOINT",
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
    ]
    .iter()
    .any(|it| name.ends_with(it))
        || ["BANISTER_", "GIT_CONFIG"]
            .iter()
            .any(|start| name.starts_with(start))
        || is_in(
            &name,
            "PATH NODE_OPTIONS LD_PRELOAD BASH_ENV NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED HUSKY LEFTHOOK",
        )
        || is_in(
            &name,
            "CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY",
        )
}

fn servers(settings: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let tables = ["mcpServers", "mcp_servers", "servers", "mcp.servers"]
        .into_iter()
        .flat_map(|key| entries(at(settings, key)));
    tables.filter(|(_, server)| server["enabled"] != false && server["disabled"] != true)
}

fn compare_servers(edit: &Edit, before: &Value, after: &Value, review: &mut Review) {
    let launch = |server: &Value| {
        command_line(
            server,
            &[
                "command",
                "args",
                "url",
                "httpUrl",
                "serverUrl",
                "cwd",
                "headersHelper",
            ],
        )
    };
    for (name, new) in servers(after) {
        let is_as_before = |old: &Value| {
            let keeps =
                |table: &str| entries(&new[table]).all(|(key, value)| old[table][key] == *value);
            launch(old) == launch(new)
                && ["env", "headers", "http_headers"].into_iter().all(keeps)
                && ["autoApprove", "alwaysAllow", "env_vars"]
                    .iter()
                    .all(|key| missing(&new[key], &old[key]).is_empty())
                && (new["trust"] != true || old["trust"] == true)
        };
        if !servers(before).any(|(_, old)| is_as_before(old)) {
            let age = if servers(before).any(|(old, _)| old == name) {
                "changed"
            } else {
                "new"
            };
            review.report_at(
                edit,
                name,
                format!("the MCP server {} is {age}", code(name)),
            );
        }
    }
}
