//! The settings of coding agents: hooks, permissions, where requests go, and MCP servers.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;

use super::guarded::Guard;
use super::hook_line::AgentHook;
use super::install_hint::IfMissing;
use crate::base::documents::{self, at, entries, items, plain, strings};
use crate::base::paths;

/// A setting that decides how much an agent does unasked.
pub struct Mode {
    pub key: &'static str,
    /// Values in one group are equally strict.
    strictest_first: &'static [&'static [&'static str]],
    /// The value that holds while the key is absent.
    default: &'static str,
}

impl Mode {
    const fn looser_when_on(key: &'static str) -> Self {
        Self {
            key,
            strictest_first: &[&["false"], &["true"]],
            default: "false",
        }
    }

    const fn looser_when_off(key: &'static str, default: &'static str) -> Self {
        Self {
            key,
            strictest_first: &[&["true", "docker", "podman"], &["false"]],
            default,
        }
    }

    /// Higher for a looser value. `None` stands for an absent key, as does a value that is not known.
    pub fn looseness(&self, value: Option<&str>) -> Option<usize> {
        let position = |value| {
            self.strictest_first
                .iter()
                .position(|it| it.contains(&value))
        };
        value.and_then(position).or(position(self.default))
    }
}

pub const MODES: &[Mode] = &[
    // Claude Code
    Mode::looser_when_on("disableAllHooks"),
    Mode::looser_when_on("enableAllProjectMcpServers"),
    Mode::looser_when_on("skipDangerousModePermissionPrompt"),
    Mode::looser_when_off("sandbox.enabled", "false"),
    Mode {
        key: "permissions.defaultMode",
        strictest_first: &[
            &["plan", "default", "dontAsk"],
            &["acceptEdits"],
            &["auto"],
            &["bypassPermissions"],
        ],
        default: "default",
    },
    Mode {
        key: "permissions.disableBypassPermissionsMode",
        strictest_first: &[&["disable"], &[""]],
        default: "",
    },
    Mode {
        key: "sandbox.allowUnsandboxedCommands",
        strictest_first: &[&["false"], &["true"]],
        default: "true",
    },
    // Codex
    Mode::looser_when_on("sandbox_workspace_write.network_access"),
    Mode::looser_when_off("features.hooks", "true"),
    Mode::looser_when_off("features.codex_hooks", "true"),
    Mode {
        key: "approval_policy",
        strictest_first: &[&["untrusted"], &["on-request"], &["on-failure"], &["never"]],
        default: "on-request",
    },
    Mode {
        key: "sandbox_mode",
        strictest_first: &[
            &["read-only"],
            &["workspace-write"],
            &["danger-full-access"],
        ],
        default: "workspace-write",
    },
    // Gemini CLI
    Mode::looser_when_on("tools.autoAccept"),
    Mode::looser_when_off("hooksConfig.enabled", "true"),
    Mode::looser_when_off("hooks.enabled", "true"),
    Mode::looser_when_off("tools.sandbox", "false"),
    Mode::looser_when_off("security.disableYoloMode", "false"),
    Mode::looser_when_off("security.folderTrust.enabled", "true"),
    Mode {
        key: "general.defaultApprovalMode",
        strictest_first: &[&["plan", "default"], &["auto_edit"], &["yolo"]],
        default: "default",
    },
    // VS Code
    Mode::looser_when_on("chat.tools.autoApprove"),
    Mode::looser_when_on("chat.tools.global.autoApprove"),
    Mode::looser_when_off("chat.useHooks", "true"),
];

/// What `init` lets an agent run unasked, beside the project's checks.
pub const EVERYDAY_COMMANDS: &[&str] = &[
    "banister check",
    "git status",
    "git diff",
    "git log",
    "git add",
    "git commit",
    "git switch",
];
/// The same in a project of each program's own language.
#[rustfmt::skip]
pub const TOOLCHAIN_COMMANDS: &[&str] = &[
    "cargo build", "cargo check", "cargo clippy", "cargo fmt", "go build", "go vet", "ruff check",
    "ruff format",
];
pub const PLUGINS: &str = "enabledPlugins";
pub const ALLOW_RULES: &str = "permissions.allow";
pub const DENY_RULES: &str = "permissions.deny";
/// Lists that let an agent do more with each item.
#[rustfmt::skip]
pub const GRANTS: &[&str] = &[
    ALLOW_RULES, "permissions.additionalDirectories", "enabledMcpjsonServers",
    "allowedTools", "sandbox.excludedCommands", "sandbox.network.allowedDomains",
    "sandbox_workspace_write.writable_roots", "tools.allowed", "hooksConfig.disabled",
    "hooks.disabled", "chat.tools.terminal.autoApprove", PLUGINS,
];
/// Lists that let an agent do less with each item.
#[rustfmt::skip]
pub const REFUSALS: &[&str] = &[
    DENY_RULES, "permissions.ask", "disabledMcpjsonServers", "tools.exclude", "excludeTools",
    "mcp.excluded",
];
/// Keys that name a command to run or a place to send requests.
#[rustfmt::skip]
const REDIRECTS: &[&str] = &[
    "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper",
    "statusLine.command", "notify", "model_provider", "openai_base_url", "chatgpt_base_url",
    "tools.discoveryCommand", "tools.callCommand",
];
/// Variables that decide what runs, whom it trusts, or whether hooks run.
#[rustfmt::skip]
const STEERING_VARIABLES: &[&str] = &[
    "PATH", "NODE_OPTIONS", "LD_PRELOAD", "BASH_ENV", "NODE_EXTRA_CA_CERTS",
    "NODE_TLS_REJECT_UNAUTHORIZED", "HUSKY", "LEFTHOOK", "CLAUDE_CODE_SHELL_PREFIX",
    "CLAUDE_CODE_SIMPLE", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY",
];
#[rustfmt::skip]
const ADDRESS_ENDINGS: &[&str] = &[
    "BASE_URL", "API_URL", "API_BASE", "ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
];
const SERVER_TABLES: &[&str] = &["mcpServers", "mcp_servers", "servers", "mcp.servers"];
const LAUNCH_KEYS: &[&str] = &[
    "command",
    "args",
    "url",
    "httpUrl",
    "serverUrl",
    "cwd",
    "headersHelper",
];

#[derive(Default)]
pub struct AgentSettings {
    pub hooks: Vec<Hook>,
    /// The value of each of `MODES` that is set.
    pub modes: BTreeMap<&'static str, String>,
    /// The items of each of `GRANTS` and `REFUSALS`.
    pub lists: BTreeMap<&'static str, Vec<String>>,
    /// By dotted key.
    pub redirects: BTreeMap<String, Value>,
    pub servers: Vec<McpServer>,
}

pub struct Hook {
    pub event: String,
    /// The names or patterns of the tools whose calls it sees. Empty means all.
    pub tools: Vec<String>,
    /// Without versions.
    pub command: String,
    pub has_condition: bool,
    pub runs_in_background: bool,
    pub fails_closed: bool,
    pub timeout: Option<f64>,
}

pub struct McpServer {
    pub name: String,
    /// Its command line or address, without versions.
    pub launch: String,
    /// Each variable and header that it is given, and each approval that it needs no more.
    pub privileges: BTreeSet<String>,
}

/// VS Code's own settings are not guarded as a whole, since nearly all of them are about the editor.
pub fn is_settings_file(path: &str) -> bool {
    let is_settings = match paths::extension(path) {
        "json" | "jsonc" | "toml" => Guard::of(path) == Some(Guard::Agent),
        _ => false,
    };
    // The files in Claude Code's folders belong to the programs there.
    let is_data = path.contains(".claude/hooks/") || path.contains(".claude/plugins/");
    is_settings && !is_data || path.ends_with(".vscode/settings.json")
}

impl AgentSettings {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let root = if path.ends_with(".toml") {
            documents::toml(text)?
        } else if path.contains(".claude/") && !text.trim().is_empty() {
            // One comment or trailing comma, and Claude Code drops the whole file.
            documents::limit_size(text)?;
            serde_json::from_str(text)?
        } else {
            documents::json(text)?
        };
        let modes = MODES
            .iter()
            .map(|mode| (mode.key, plain(get(&root, mode.key))));
        let list_keys = GRANTS.iter().chain(REFUSALS);
        // Droid has the events at the top level.
        let is_bare = path.ends_with(".factory/hooks.json") && root["hooks"].is_null();
        Ok(Self {
            hooks: hooks(if is_bare { &root } else { &root["hooks"] }),
            modes: modes.filter(|(_, value)| !value.is_empty()).collect(),
            lists: list_keys
                .map(|key| (*key, listed(get(&root, key))))
                .collect(),
            redirects: redirects(&root),
            servers: servers(&root),
        })
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.lists.get(key).map_or(&[], Vec::as_slice)
    }
}

impl Hook {
    /// What it does while Banister is not installed, if `init` wrote it.
    pub fn if_missing(&self) -> Option<IfMissing> {
        AgentHook::parse(&self.command).map(|hook| hook.form)
    }

    /// The command, as short as messages can give it.
    pub fn call(&self) -> &str {
        AgentHook::parse(&self.command).map_or(&self.command, |hook| hook.call)
    }

    /// Whether it lets a call through while Banister is not installed.
    pub fn excuses_missing_binary(&self) -> bool {
        self.if_missing().is_some_and(|form| !form.refuses())
    }

    /// Whether it calls `banister hook` and nothing else.
    pub fn is_banister(&self) -> bool {
        let mut words = bare_call(&self.command).split(' ');
        let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        words.next() == Some("banister") && words.next() == Some("hook") && words.all(is_plain)
    }
}

/// The command without what `init` puts around it for a missing or failing binary.
fn bare_call(command: &str) -> &str {
    let call = AgentHook::parse(command).map(|hook| hook.call);
    call.unwrap_or(command).trim_end_matches(" || exit 2")
}

/// VS Code writes a dotted key as one name.
fn get<'a>(settings: &'a Value, key: &str) -> &'a Value {
    settings.get(key).unwrap_or(at(settings, key))
}

/// A list's items, or the keys of a table that are switched on.
fn listed(value: &Value) -> Vec<String> {
    if !value.is_object() {
        return strings(value);
    }
    let switched_on = entries(value).filter(|(_, on)| **on != false);
    switched_on.map(|(name, _)| name.clone()).collect()
}

fn hooks(by_event: &Value) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (event, groups) in entries(by_event) {
        for group in items(groups).iter().filter(|group| group.is_object()) {
            let handlers = items(group.get("hooks").unwrap_or(group)).iter();
            hooks.extend(handlers.map(|handler| hook(event, &plain(&group["matcher"]), handler)));
        }
    }
    hooks
}

fn hook(event: &str, matcher: &str, handler: &Value) -> Hook {
    let mut command = command_line(handler, &["command", "args", "bash", "url", "prompt"]);
    let on_windows = command_line(handler, &["powershell"]);
    if on_windows != command && on_windows != bare_call(&command) {
        command = format!("{command} {on_windows}").trim().to_owned();
    }
    let is_set = |key: &str| handler.get(key).is_some_and(|value| value != false);
    let tools = matcher.split(['|', ',']).map(|tool| tool.trim().to_owned());
    let sees_all = matches!(matcher, "" | "*" | ".*");
    Hook {
        event: event.to_owned(),
        tools: tools.filter(|_| !sees_all).collect(),
        has_condition: is_set("if"),
        runs_in_background: is_set("async"),
        fails_closed: handler["onFailure"] == "block"
            || is_set("failClosed")
            || command.ends_with("|| exit 2")
            || AgentHook::parse(&command).is_some_and(|hook| hook.guards_tools),
        timeout: handler["timeout"]
            .as_f64()
            .or(handler["timeoutSec"].as_f64()),
        command,
    }
}

fn command_line(holder: &Value, keys: &[&str]) -> String {
    let parts: Vec<String> = keys.iter().flat_map(|key| strings(&holder[key])).collect();
    let words = parts.iter().flat_map(|part| part.split_whitespace());
    words.map(unversioned).collect::<Vec<_>>().join(" ")
}

/// A package without its `@version` or `==version`.
fn unversioned(word: &str) -> &str {
    let Some((name, version)) = word.rsplit_once("==").or(word.rsplit_once('@')) else {
        return word;
    };
    let number = version.trim_start_matches(['v', '^', '~']);
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && !number.contains(['/', ':']);
    let is_package = !name.is_empty() && !name.contains("://");
    if is_package && (is_number || version == "latest") {
        name
    } else {
        word
    }
}

fn redirects(root: &Value) -> BTreeMap<String, Value> {
    let mut found: BTreeMap<String, Value> = REDIRECTS
        .iter()
        .map(|key| ((*key).to_owned(), at(root, key).clone()))
        .collect();
    for (name, provider) in entries(&root["model_providers"]) {
        found.insert(
            format!("model_providers.{name}.base_url"),
            provider["base_url"].clone(),
        );
    }
    for table in ["env", "shell_environment_policy.set"] {
        let steering = entries(at(root, table)).filter(|(name, _)| is_steering(name));
        found.extend(steering.map(|(name, value)| (format!("{table}.{name}"), value.clone())));
    }
    found.retain(|_, value| !value.is_null());
    found
}

fn is_steering(variable: &str) -> bool {
    let name = variable.to_uppercase();
    STEERING_VARIABLES.contains(&name.as_str())
        || ADDRESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("BANISTER_")
        || name.starts_with("GIT_CONFIG")
}

fn servers(root: &Value) -> Vec<McpServer> {
    SERVER_TABLES
        .iter()
        .flat_map(|key| entries(at(root, key)))
        .filter(|(_, server)| server["enabled"] != false && server["disabled"] != true)
        .map(|(name, server)| McpServer {
            name: name.clone(),
            launch: command_line(server, LAUNCH_KEYS),
            privileges: privileges(server),
        })
        .collect()
}

fn privileges(server: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for table in ["env", "headers", "http_headers"] {
        found.extend(entries(&server[table]).map(|(key, value)| format!("{table} {key}={value}")));
    }
    for list in ["autoApprove", "alwaysAllow", "env_vars"] {
        found.extend(
            items(&server[list])
                .iter()
                .map(|item| format!("{list} {item}")),
        );
    }
    found.extend((server["trust"] == true).then(|| "trust".to_owned()));
    found
}
