//! Hooks that a client reads from JSON settings: what `init` writes, and how `doctor` tries them.

mod examination;
mod format;
mod settings;

use std::path::Path;

use serde_json::json;

pub use format::{Events, Hook, JsonHooks};
pub use settings::{Handler, Settings, calls_banister};

use super::definition::{Agent, Hooks, Installation};
use crate::app::diagnosis::Diagnosis;
use crate::app::file_change::Change;
use crate::policy::Policy;
use crate::project::install_hint::unless_installed;
use examination::Examination;
use format::{STOP_SECONDS, TOOL_SECONDS};

impl<Format: JsonHooks> Hooks for Format {
    fn content(&self, installation: &Installation) -> Change {
        let call = installation.command;
        // A missing or crashed binary must refuse a tool call, but must never keep a turn from ending.
        let tool = Hook {
            script: &format!("{}; {call} || exit 2", unless_installed(2)),
            call,
            seconds: TOOL_SECONDS,
            guards_tools: true,
        };
        let start = Hook {
            script: &format!("{}; {call}", unless_installed(1)),
            guards_tools: false,
            ..tool
        };
        let stop = Hook {
            seconds: STOP_SECONDS,
            ..start
        };
        let events = self.events();
        let hooks = json!({
            events.tool: [self.entry(&tool)],
            events.start: [self.entry(&start)],
            events.stop: [self.entry(&stop)],
        });
        Change::Json(self.settings(hooks, installation.checks))
    }

    fn advice(&self, file: &Path) -> Option<String> {
        self.needed_repair(file)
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
