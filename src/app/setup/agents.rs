//! Where and how each agent is told to call Banister.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::{Value, json};

use super::{Change, Plan};
use crate::app::agent::Agent;
use crate::project::install_hint::unless_installed;

pub const TOOL_SECONDS: u64 = 30;
pub const STOP_SECONDS: u64 = 600;

pub struct Registration {
    pub name: &'static str,
    project_file: &'static str,
    user_file: &'static str,
    /// Files and folders that show that the agent is in use.
    signs: &'static str,
    pub tool_event: &'static str,
    pub start_event: &'static str,
    pub stop_event: &'static str,
    /// What the person must do before the client runs a project's hooks.
    pub trust_step: Option<&'static str>,
}

impl Registration {
    pub fn of(agent: Agent) -> Self {
        let (name, project_file, user_file, signs) = match agent {
            Agent::Claude => (
                "Claude Code",
                ".claude/settings.json",
                ".claude/settings.json",
                ".claude CLAUDE.md",
            ),
            Agent::Codex => ("Codex", ".codex/hooks.json", ".codex/hooks.json", ".codex"),
            Agent::Gemini => (
                "Gemini CLI",
                ".gemini/settings.json",
                ".gemini/settings.json",
                ".gemini GEMINI.md",
            ),
            Agent::Copilot => (
                "Copilot CLI",
                ".github/hooks/banister.json",
                ".copilot/hooks/banister.json",
                ".github/hooks .github/copilot-instructions.md .copilot",
            ),
            Agent::Cursor => (
                "Cursor",
                ".cursor/hooks.json",
                ".cursor/hooks.json",
                ".cursor .cursorrules",
            ),
        };
        let (tool_event, start_event, stop_event) = match agent {
            Agent::Claude | Agent::Codex => ("PreToolUse", "SessionStart", "Stop"),
            Agent::Gemini => ("BeforeTool", "SessionStart", "AfterAgent"),
            Agent::Copilot => ("preToolUse", "sessionStart", "agentStop"),
            Agent::Cursor => ("preToolUse", "sessionStart", "stop"),
        };
        let trust_step = match agent {
            Agent::Claude => None,
            Agent::Codex => Some(
                "approve each hook when Codex lists them; `codex exec` silently skips unapproved ones",
            ),
            _ => Some(
                "trust this folder when the client asks; it skips the hooks of an untrusted one",
            ),
        };
        Self {
            name,
            project_file,
            user_file,
            signs,
            tool_event,
            start_event,
            stop_event,
            trust_step,
        }
    }

    /// `base` is the repository's root, or the home folder.
    pub fn file(&self, base: &Path, for_user: bool) -> PathBuf {
        match std::env::var_os("CLAUDE_CONFIG_DIR")
            .filter(|_| for_user && self.user_file.starts_with(".claude"))
        {
            Some(folder) => PathBuf::from(folder).join("settings.json"),
            None => base.join(if for_user {
                self.user_file
            } else {
                self.project_file
            }),
        }
    }
}

pub fn calls_banister(command: &str) -> bool {
    command.match_indices("banister").any(|(at, name)| {
        command[at + name.len()..]
            .split(['"', '\\', '\'', ' '])
            .find(|word| !word.is_empty() && *word != ".exe")
            == Some("hook")
    })
}

/// Claude Code's settings are always written, since Copilot and Cursor read them too.
pub fn in_use(base: &Path) -> Vec<Agent> {
    let is_used = |agent: &Agent| {
        *agent == Agent::Claude
            || Registration::of(*agent)
                .signs
                .split(' ')
                .any(|sign| base.join(sign).exists())
    };
    Agent::value_variants()
        .iter()
        .copied()
        .filter(is_used)
        .collect()
}

pub fn plan(plan: &mut Plan, agent: Agent, base: &Path, for_user: bool, checks: &[String]) {
    let registration = Registration::of(agent);
    let named = agent
        .to_possible_value()
        .filter(|_| agent != Agent::Claude)
        .map(|value| format!(" --agent {}", value.get_name()));
    let call = format!(
        "banister hook{}{}",
        named.unwrap_or_default(),
        if for_user { " --user" } else { "" }
    );
    // A missing or crashed binary must refuse a tool call, but must never keep a turn from ending.
    let guarded = |code: u8| format!("{}; {call}", unless_installed(code));
    let entry = |is_tool: bool, seconds: u64| {
        let command = if is_tool {
            format!("{} || exit 2", guarded(2))
        } else {
            guarded(1)
        };
        let mut handler = match agent {
            Agent::Copilot => {
                return json!([{"type": "command", "bash": command, "powershell": call, "timeoutSec": seconds}]);
            }
            Agent::Cursor => {
                return json!([{"command": command, "timeout": seconds, "failClosed": is_tool}]);
            }
            Agent::Gemini => {
                json!({"type": "command", "command": command, "timeout": seconds * 1000})
            }
            Agent::Claude | Agent::Codex => {
                json!({"type": "command", "command": command, "timeout": seconds})
            }
        };
        if is_tool && agent != Agent::Gemini {
            handler["onFailure"] = "block".into();
        }
        match agent {
            Agent::Claude if is_tool => {
                json!([{"matcher": "Bash|PowerShell|Monitor|Read|Write|Edit|NotebookEdit|Grep", "hooks": [handler]}])
            }
            _ => json!([{"hooks": [handler]}]),
        }
    };
    let hooks = json!({
        registration.tool_event: entry(true, TOOL_SECONDS),
        registration.start_event: entry(false, TOOL_SECONDS),
        registration.stop_event: entry(false, STOP_SECONDS),
    });
    let settings = match agent {
        Agent::Claude => json!({"permissions": permissions(checks), "hooks": hooks}),
        Agent::Copilot | Agent::Cursor => json!({"version": 1, "hooks": hooks}),
        Agent::Codex | Agent::Gemini => json!({"hooks": hooks}),
    };
    let path = registration.file(base, for_user);
    let has_comments =
        |text: String| !text.trim().is_empty() && serde_json::from_str::<Value>(&text).is_err();
    if agent == Agent::Claude && crate::base::text::read(&path).is_ok_and(has_comments) {
        plan.next_steps.push(format!(
            "Remove the comments from {}: Claude Code ignores a file that has any, hooks included.",
            path.display()
        ));
    }
    plan.add(path, Change::Json(settings));
    plan.next_steps.extend(
        registration
            .trust_step
            .map(|step| format!("{}: {step}.", registration.name)),
    );
}

/// A second line of defence. It has no rule on curl or wget, which would overrule the hook's approval of loopback.
fn permissions(checks: &[String]) -> Value {
    let bash = |commands: &[&str]| -> Vec<String> {
        commands
            .iter()
            .flat_map(|command| [format!("Bash({command})"), format!("Bash({command} *)")])
            .collect()
    };
    let checks = checks
        .iter()
        .filter_map(|check| check.rsplit(" && ").next())
        .filter(|check| !check.contains(['\n', '(', ')', ';', '|']));
    let everyday = [
        "banister check",
        "git status",
        "git diff",
        "git log",
        "git add",
        "git commit",
        "git switch",
    ];
    let allowed: Vec<&str> = checks
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .chain(everyday)
        .collect();
    let templates = [
        "example", "sample", "template", "dist", "defaults", "schema",
    ]
    .map(|ending| format!("!.env.{ending}"));
    let secret_files = [".env", ".env.*"]
        .into_iter()
        .chain(templates.iter().map(String::as_str))
        .chain(["~/.ssh/**", "~/.aws/**", "~/.gnupg/**", "~/.netrc"]);
    json!({
        "allow": bash(&allowed),
        "ask": bash(&["git push", "git rebase"]).into_iter().chain(["Edit(**/.github/workflows/**)".to_owned()]).collect::<Vec<_>>(),
        "deny": secret_files.map(|files| format!("Read({files})")).chain(["Bash(sudo *)".to_owned()]).collect::<Vec<_>>(),
        "disableBypassPermissionsMode": "disable",
    })
}
