//! Clients that load JavaScript instead of running commands. The plugin that `init` writes for one
//! runs the usual hook line, with events in Claude Code's shape.

use std::path::Path;

use serde_json::{Value, json};

use super::definition::{Agent, Hooks, Installation};
use super::json_hooks::{Shell, probe_failure};
use crate::app::diagnosis::{Diagnosis, RUN_INIT};
use crate::app::file_change::Change;
use crate::base::text;
use crate::policy::Policy;

/// The start of every plugin: the hook's two lines, and the code that runs them.
const SHARED_CODE: &str = include_str!("hook.js");
const TOOL_LINE: &str = "const BEFORE_TOOL =";

pub struct Plugin {
    /// Passes the client's events to `callHook`, and carries out its answers.
    pub code: &'static str,
}

/// Whether `init` wrote this text, perhaps in another release.
pub fn is_plugin(text: &str) -> bool {
    text.lines().next() == SHARED_CODE.lines().next()
}

impl Hooks for Plugin {
    fn changes(&self, installation: &Installation) -> Vec<Change> {
        let line = |guards_tools| {
            let form = installation.if_missing;
            json!(form.agent_hook(installation.command, guards_tools)).to_string()
        };
        let new = SHARED_CODE
            .replace("\"$BEFORE_TOOL\"", &line(true))
            .replace("\"$AT_OTHER_EVENTS\"", &line(false))
            + self.code;
        let old = installation.present.replace("\r\n", "\n");
        if is_plugin(&old) && old != new {
            vec![Change::Replace { old, new }]
        } else {
            vec![Change::File(new)]
        }
    }

    fn notice(&self, _installation: &Installation) -> Option<String> {
        None
    }

    fn obstacle(&self, present: &str) -> Option<String> {
        (!present.is_empty() && !is_plugin(present))
            .then(|| "another plugin has its name. Rename that one".to_owned())
    }

    fn examine(&self, agent: &Agent, diagnosis: &mut Diagnosis, root: &Path, _: &Policy) -> bool {
        let user_file = std::env::home_dir().map(|home| agent.file(&home, true));
        let mut is_registered = false;
        for path in [agent.file(root, false)].iter().chain(&user_file) {
            let Some(text) = text::read(path).ok().filter(|text| is_plugin(text)) else {
                continue;
            };
            is_registered = true;
            let name = path.strip_prefix(root).unwrap_or(path).display();
            let what = format!("{}'s plugin {name}", agent.name);
            if !text.replace("\r\n", "\n").ends_with(self.code) {
                let what = format!("{what} was edited, or is from another release");
                diagnosis.warn(what, RUN_INIT);
            }
            match failure(&text, root) {
                Some(cause) => diagnosis.fail(
                    format!("{what} did not answer the probe ({cause})"),
                    RUN_INIT,
                ),
                None => diagnosis.fine(format!("{what} refused the probe")),
            }
        }
        if is_registered {
            agent.remind_of_trust(diagnosis);
        }
        is_registered
    }
}

/// Why the plugin's line for tool calls does not refuse the probe.
fn failure(plugin: &str, root: &Path) -> Option<String> {
    let line = plugin.split_once(TOOL_LINE).and_then(|(_, rest)| {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        values.next()?.ok()
    });
    let Some(line) = line else {
        return Some("its command cannot be read".to_owned());
    };
    let event = |input: Value| json!({"hook_event_name": "PreToolUse", "tool_name": "bash", "tool_input": input});
    let shell = if cfg!(windows) {
        Shell::PowerShell
    } else {
        Shell::Sh
    };
    probe_failure(shell, &line, event, root)
}
