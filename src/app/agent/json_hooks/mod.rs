//! Hooks that a client reads from JSON settings: what `init` writes, and how `doctor` tries them.

mod examination;
mod format;
mod settings;
mod shell;

use std::path::Path;

use serde_json::{Value, json};

pub use examination::probe_failure;
pub use format::{Events, Hook, JsonHooks};
pub use settings::{Handler, Settings, calls_banister, registers};
pub use shell::Shell;

use super::definition::{Agent, Hooks, Installation};
use super::event::Trigger;
use crate::app::diagnosis::Diagnosis;
use crate::app::file_change::Change;
use crate::base::documents;
use crate::policy::Policy;
use crate::project::install_hint::IfMissing;
use examination::Examination;
use format::{STOP_SECONDS, TOOL_SECONDS};

impl<Format: JsonHooks> Hooks for Format {
    fn changes(&self, installation: &Installation) -> Vec<Change> {
        let call = installation.command;
        let tool = Hook {
            script: &installation.if_missing.agent_hook(call, true),
            seconds: TOOL_SECONDS,
            guards_tools: true,
        };
        let start = Hook {
            script: &installation.if_missing.agent_hook(call, false),
            guards_tools: false,
            ..tool
        };
        let stop = Hook {
            seconds: STOP_SECONDS,
            ..start
        };
        let events = self.events();
        let mut hooks = json!({
            events.tool: [self.entry(&tool)],
            events.start: [self.entry(&start)],
            events.stop: [self.entry(&stop)],
        });
        for event in self.later_tool_events() {
            hooks[event] = json!([self.entry(&tool)]);
        }
        for event in [events.output, events.prompt].concat() {
            hooks[event] = json!([self.entry(&start)]);
        }
        let mut changes = upgrades(installation);
        if !changes.is_empty() {
            changes.extend(self.own_upgrades(installation));
        }
        changes.push(Change::Json(self.settings(hooks, installation)));
        changes
    }

    fn notice(&self, installation: &Installation) -> Option<String> {
        self.permissions_notice(installation)
    }

    fn obstacle(&self, present: &str) -> Option<String> {
        let settings = documents::json(present).ok().filter(Value::is_object)?;
        let is_plain = present.trim().is_empty() || serde_json::from_str::<Value>(present).is_ok();
        if is_plain || self.allows_comments() {
            self.wrong_shape(&settings)
        } else {
            Some("it has comments or trailing commas. Remove them".to_owned())
        }
    }

    fn answers(&self, file: &Path, trigger: &Trigger) -> bool {
        let events = self.events();
        let names = match trigger {
            Trigger::ToolCall { .. } => &[events.tool],
            Trigger::Output(_) => events.output,
            Trigger::Prompt(_) => events.prompt,
            Trigger::Stop { .. } => &[events.stop],
            Trigger::Other => &[events.start],
        };
        registers(self, file, names)
    }

    fn examine(
        &self,
        agent: &Agent,
        diagnosis: &mut Diagnosis,
        root: &Path,
        policy: &Policy,
    ) -> bool {
        Examination {
            agent,
            format: self,
            diagnosis,
            root,
            policy,
        }
        .run()
    }
}

/// Rewrites the commands that an earlier `init` wrote, and leaves what a person tuned around them.
fn upgrades(installation: &Installation) -> Vec<Change> {
    let mut changes = Vec::new();
    for form in IfMissing::possible_in(installation.present) {
        for guards_tools in [true, false] {
            let [old, new] = [&form, installation.if_missing]
                .map(|it| json!(it.agent_hook(installation.command, guards_tools)).to_string());
            if old != new && installation.present.contains(&old) {
                changes.push(Change::Replace { old, new });
            }
        }
    }
    changes
}
