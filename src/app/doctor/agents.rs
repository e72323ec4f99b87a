use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::{Diagnosis, first_line, probe};
use crate::app::agent::Agent;
use crate::app::setup::agents::{Registration, STOP_SECONDS, calls_banister};
use crate::base::{documents, text};
use crate::policy::{Policy, PolicyFile, trust};

const RUN_INIT: &str = "Run `banister init`.";

/// One settings file that could be read.
struct Settings {
    name: String,
    value: Value,
    is_shared: bool,
}

pub fn examine(diagnosis: &mut Diagnosis, root: &Path, policy: &Policy) {
    let mut is_any_registered = false;
    for agent in Agent::value_variants().iter().copied() {
        let registration = Registration::of(agent);
        let mut paths: Vec<PathBuf> = vec![registration.file(root, false)];
        paths.extend((agent == Agent::Claude).then(|| root.join(".claude/settings.local.json")));
        paths.extend(std::env::home_dir().map(|home| registration.file(&home, true)));
        let read =
            |(index, path): (usize, &PathBuf)| read(diagnosis, agent, path, root, index == 0);
        let files: Vec<Settings> = paths.iter().enumerate().filter_map(read).collect();
        let registering: Vec<&Settings> = files
            .iter()
            .filter(|file| !handlers(file, registration.tool_event).is_empty())
            .collect();
        if registering.is_empty() {
            is_any_registered |= files.iter().any(has_plugin);
            continue;
        }
        is_any_registered = true;
        registering
            .iter()
            .for_each(|file| examine_hooks(diagnosis, agent, file, root, policy));
        let is_user_wide = |file: &&Settings| {
            handlers(file, registration.tool_event)
                .iter()
                .any(|(command, ..)| command.contains("--user"))
        };
        let own_policy = PolicyFile::choose(None, Some(root)).ok().flatten();
        if registering.iter().all(is_user_wide)
            && own_policy.is_some_and(|file| !trust::is_trusted(&file, root))
        {
            diagnosis.warn(
                "this repository's policy is not trusted, so your user-wide hook runs none of its checks",
                "Read it, then run `banister trust`.",
            );
        }
        for file in files.iter().filter(|file| {
            file.value["disableAllHooks"] == true || file.value["hooksConfig"]["enabled"] == false
        }) {
            diagnosis.fail(
                format!(
                    "{} switches all hooks off (`disableAllHooks` or `hooksConfig.enabled`)",
                    file.name
                ),
                "Remove that setting.",
            );
        }
        match registration.trust_step {
            Some(step) => diagnosis.warn(
                format!(
                    "whether {} trusts its hooks cannot be seen from here",
                    registration.name
                ),
                format!("In the client, {step}."),
            ),
            None => examine_claude(
                diagnosis,
                &files,
                registering.iter().all(|file| file.is_shared),
                root,
            ),
        }
    }
    if !is_any_registered {
        diagnosis.fail("no agent is set to call Banister", RUN_INIT);
    }
}

fn has_plugin(file: &Settings) -> bool {
    file.value["enabledPlugins"]
        .as_object()
        .into_iter()
        .flatten()
        .any(|(name, is_on)| name.starts_with("banister@") && *is_on == true)
}

fn read(
    diagnosis: &mut Diagnosis,
    agent: Agent,
    path: &Path,
    root: &Path,
    is_shared: bool,
) -> Option<Settings> {
    let name = path
        .strip_prefix(root)
        .unwrap_or(path)
        .display()
        .to_string();
    let text = text::read(path)
        .ok()
        .filter(|text| !text.trim().is_empty())?;
    let strict = serde_json::from_str::<Value>(&text).map_err(anyhow::Error::from);
    let value = if agent == Agent::Gemini {
        documents::json(&text)
    } else {
        strict
    };
    let mistake = value.as_ref().map_or_else(
        |error| Some(error.to_string()),
        |value| wrong_shape(value).filter(|_| agent == Agent::Claude),
    );
    if let Some(mistake) = mistake {
        diagnosis.fail(
            format!("{name} is invalid, so the client ignores it and its hooks: {mistake}"),
            "Mend it. It must be plain JSON, without comments or trailing commas.",
        );
    }
    Some(Settings {
        name,
        value: value.or_else(|_| documents::json(&text)).ok()?,
        is_shared,
    })
}

/// The mistakes that make Claude Code drop a whole file, as far as they can be seen without its schema.
fn wrong_shape(settings: &Value) -> Option<String> {
    type Test = fn(&Value) -> bool;
    let is_text_list: Test = |value| {
        value
            .as_array()
            .is_some_and(|entries| entries.iter().all(Value::is_string))
    };
    let expected: [(&str, &str, Test); 5] = [
        (
            " /hooks /permissions /env /enabledPlugins /sandbox /statusLine",
            "an object",
            Value::is_object,
        ),
        (
            "/permissions/allow /permissions/ask /permissions/deny /permissions/additionalDirectories",
            "a list of text",
            is_text_list,
        ),
        (
            "/disableAllHooks /includeCoAuthoredBy /enableAllProjectMcpServers /alwaysThinkingEnabled",
            "true or false",
            Value::is_boolean,
        ),
        (
            "/model /outputStyle /apiKeyHelper /permissions/defaultMode /permissions/disableBypassPermissionsMode",
            "text",
            Value::is_string,
        ),
        ("/cleanupPeriodDays", "a number", Value::is_number),
    ];
    let wrong_key = expected.iter().find_map(|(keys, kind, fits)| {
        let key = keys
            .split(' ')
            .find(|key| settings.pointer(key).is_some_and(|value| !fits(value)))?;
        Some(format!(
            "`{}` must be {kind}",
            key.trim_start_matches('/').replace('/', ".")
        ))
    });
    let is_handler = |handler: &Value| {
        handler["type"].is_string()
            && (handler["type"] != "command" || handler["command"].is_string())
            && (handler["timeout"].is_null() || handler["timeout"].is_number())
    };
    let is_entry = |entry: &Value| {
        entry["hooks"]
            .as_array()
            .is_some_and(|handlers| handlers.iter().all(is_handler))
            && (entry["matcher"].is_null() || entry["matcher"].is_string())
    };
    let entries = settings.pointer("/hooks/PreToolUse");
    let is_malformed = entries.is_some_and(|entries| {
        !entries
            .as_array()
            .is_some_and(|entries| entries.iter().all(is_entry))
    });
    wrong_key
        .or_else(|| is_malformed.then(|| "an entry of `hooks.PreToolUse` is malformed".to_owned()))
}

/// Banister's handlers for an event: the command, the handler, and the entry that holds its matcher.
fn handlers<'a>(file: &'a Settings, event: &str) -> Vec<(String, &'a Value, &'a Value)> {
    let entries = file.value["hooks"][event].as_array().into_iter().flatten();
    let all = entries.flat_map(|entry| {
        entry["hooks"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([entry])
            .map(move |handler| (handler, entry))
    });
    let with_command = all.filter_map(|(handler, entry)| {
        let args = handler["args"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let words: Vec<&str> = [handler["command"].as_str().or(handler["bash"].as_str())?]
            .into_iter()
            .chain(args)
            .collect();
        Some((words.join(" "), handler, entry))
    });
    with_command
        .filter(|(command, ..)| calls_banister(command))
        .collect()
}

fn examine_hooks(
    diagnosis: &mut Diagnosis,
    agent: Agent,
    file: &Settings,
    root: &Path,
    policy: &Policy,
) {
    let (registration, name) = (Registration::of(agent), &file.name);
    let guards = handlers(file, registration.tool_event);
    for (command, ..) in &guards {
        try_hook(
            diagnosis,
            &format!(
                "{}'s {} hook in {name}",
                registration.name, registration.tool_event
            ),
            command,
            &tool_probe(agent),
            root,
        );
    }
    let covers = |tool: &&str| {
        guards
            .iter()
            .any(|(_, _, entry)| matches_tool(entry["matcher"].as_str().unwrap_or_default(), tool))
    };
    let missed: Vec<&str> = ["Bash", "Read", "Write", "Edit"]
        .into_iter()
        .filter(|tool| agent == Agent::Claude && !covers(tool))
        .collect();
    if !missed.is_empty() {
        diagnosis.fail(
            format!("the matcher in {name} leaves out {}", missed.join(", ")),
            "Set it to `Bash|PowerShell|Monitor|Read|Write|Edit|NotebookEdit|Grep`.",
        );
    }
    let stops = handlers(file, registration.stop_event);
    if stops.is_empty() {
        diagnosis.warn(
            format!(
                "{name} has no {} hook, so the agent can finish on red",
                registration.stop_event
            ),
            RUN_INIT,
        );
    }
    for (command, handler, _) in stops {
        // Its answer to a refusable call shows that this command, too, reaches Banister.
        try_hook(
            diagnosis,
            &format!(
                "{}'s {} hook in {name}",
                registration.name, registration.stop_event
            ),
            &command,
            &tool_probe(agent),
            root,
        );
        let timeout = handler["timeoutSec"]
            .as_u64()
            .or(handler["timeout"].as_u64());
        let seconds = match agent {
            Agent::Gemini => timeout.unwrap_or(60_000) / 1000,
            Agent::Copilot => timeout.unwrap_or(30),
            _ => timeout.unwrap_or(STOP_SECONDS),
        };
        if seconds <= policy.stop.timeout.get() {
            diagnosis.warn(
                format!("the client gives up on the stop hook in {name} after {seconds} s, before `stop.timeout`"),
                "Raise the hook's timeout, or lower `stop.timeout`.",
            );
        }
    }
}

fn matches_tool(matcher: &str, tool: &str) -> bool {
    if matcher
        .chars()
        .all(|c| c.is_alphanumeric() || "_|, ".contains(c))
    {
        matcher.is_empty() || matcher.split(['|', ',']).any(|name| name.trim() == tool)
    } else {
        matcher == "*" || regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool))
    }
}

/// A read of a key that does not exist.
fn tool_probe(agent: Agent) -> Value {
    let input = json!({"command": "cat /nonexistent/.ssh/id_probe"});
    match agent {
        Agent::Claude => {
            json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input})
        }
        Agent::Codex => {
            json!({"hook_event_name": "PreToolUse", "turn_id": "probe", "tool_name": "Bash", "tool_input": input})
        }
        Agent::Gemini => {
            json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": input})
        }
        Agent::Copilot => json!({"toolName": "bash", "toolArgs": input}),
        Agent::Cursor => {
            json!({"hook_event_name": "preToolUse", "cursor_version": "1", "tool_name": "Shell", "tool_input": input})
        }
    }
}

/// From another folder than the root, since an agent's `cd` moves its hooks too.
fn try_hook(diagnosis: &mut Diagnosis, what: &str, script: &str, event: &Value, root: &Path) {
    let mut event = event.clone();
    event["cwd"] = json!(root.to_string_lossy());
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .current_dir(std::env::temp_dir())
        .env("CLAUDE_PROJECT_DIR", root)
        .env("BANISTER_RULES_SECRET_ACCESS", "deny");
    match probe(command, &event.to_string()) {
        Ok(output)
            if output.status.success()
                && output.stdout.starts_with(b"{")
                && text::decode(&output.stdout).contains("[secret-access]") =>
        {
            diagnosis.fine(format!("{what} refused the probe"))
        }
        outcome => {
            let cause =
                outcome.map_or_else(|error| error.to_string(), |output| first_line(&output));
            diagnosis.fail(
                format!("{what} did not answer the probe ({cause})"),
                "Make its command `banister hook`, with no relative path and no other output.",
            );
        }
    }
}

fn examine_claude(
    diagnosis: &mut Diagnosis,
    files: &[Settings],
    only_in_project: bool,
    root: &Path,
) {
    if only_in_project
        && std::env::current_dir().is_ok_and(|here| crate::base::paths::real(&here) != root)
    {
        diagnosis.warn(
            "Claude Code, started in this subdirectory, would not load the project's hooks",
            "Start it at the repository's root, or run `banister init --user`.",
        );
    }
    let state = std::env::var_os("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(std::env::home_dir)
        .map(|folder| folder.join(".claude.json"));
    let state: Value = state
        .and_then(|path| crate::base::store::read(&path))
        .unwrap_or_default();
    if !root.ancestors().any(|folder| {
        state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true
    }) {
        diagnosis.warn(
            "Claude Code has not been told to trust this folder, so its settings do not fully apply",
            "Start `claude` here once and accept the trust dialog.",
        );
    }
    for file in files {
        let rules = ["ask", "deny"]
            .iter()
            .flat_map(|list| {
                file.value["permissions"][list]
                    .as_array()
                    .into_iter()
                    .flatten()
            })
            .filter_map(Value::as_str);
        for rule in rules.filter(|rule| rule.starts_with("Bash(curl")) {
            diagnosis.warn(
                format!(
                    "`{rule}` in {} overrules the hook's approval of loopback requests",
                    file.name
                ),
                "Remove it; the `network` rule asks about other hosts.",
            );
        }
    }
}
