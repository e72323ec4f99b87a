//! All that Banister knows about one agent.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::event::Trigger;
use super::protocol::Protocol;
use crate::app::diagnosis::Diagnosis;
use crate::app::file_change::Change;
use crate::policy::Policy;
use crate::project::install_hint::IfMissing;

pub const TRUST_THE_FOLDER: &str =
    "trust this folder when the client asks; it skips the hooks of an untrusted one";

pub struct Agent {
    /// As given to `--agent`.
    pub id: &'static str,
    pub name: &'static str,
    /// What shows that this agent sent a payload, if anything does.
    pub recognise: fn(&Value) -> Option<Clue>,
    /// `is_named` says that the hook's command has `--agent`, so it is not one that the client
    /// imported from another's settings.
    pub protocol: fn(payload: &Value, is_named: bool) -> Protocol,
    /// Keys and values that mark a tool call, even in a payload that is no longer valid JSON.
    pub tool_call_words: &'static [&'static str],
    /// The same for the end of a turn.
    pub stop_words: &'static [&'static str],
    /// Files and folders that show that the agent is in use.
    pub signs: &'static [&'static str],
    /// The file that `init` writes, from the repository's root.
    pub project_file: &'static str,
    /// The file that `init --user` writes, from the home folder.
    pub user_file: &'static str,
    /// A variable that names another folder for `user_file`.
    pub user_folder_variable: Option<&'static str>,
    /// What the person must do before the client runs a project's hooks, unless `doctor` can see it.
    pub trust_step: Option<&'static str>,
    pub hooks: &'static dyn Hooks,
}

/// Clients copy each other's fields, so a payload can resemble several. Weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    CommonField,
    RareField,
    EventName,
    OwnField,
}

/// How a client is made to call Banister. Most have JSON settings, and implement `JsonHooks` to get
/// this. One that loads JavaScript has a `Plugin`.
pub trait Hooks: Sync {
    /// What `init` does to the agent's file.
    fn changes(&self, installation: &Installation) -> Vec<Change>;

    /// What the person must know of these changes, beyond that they add hooks.
    fn notice(&self, installation: &Installation) -> Option<String>;

    /// Why the client would ignore a file with this text, if it would.
    fn obstacle(&self, present: &str) -> Option<String>;

    /// Whether the settings in `file` have the client call Banister for such an event.
    fn answers(&self, _file: &Path, _trigger: &Trigger) -> bool {
        false
    }

    /// Tries the hooks for `doctor`, and returns whether there are any.
    fn examine(
        &self,
        agent: &Agent,
        diagnosis: &mut Diagnosis,
        root: &Path,
        policy: &Policy,
    ) -> bool;
}

/// What `init` is to install.
pub struct Installation<'a> {
    /// Such as `banister hook --agent codex`.
    pub command: &'a str,
    pub if_missing: &'a IfMissing,
    /// The agent's file.
    pub file: &'a Path,
    /// What that holds now.
    pub present: &'a str,
    /// The project's commands that need no prompt. `None` if the client is to get no permission rules.
    pub allowed: Option<&'a [String]>,
}

impl Agent {
    pub fn remind_of_trust(&self, diagnosis: &mut Diagnosis) {
        if let Some(step) = self.trust_step {
            diagnosis.warn(
                format!(
                    "whether {} trusts its hooks cannot be seen from here",
                    self.name
                ),
                format!("In the client, {step}."),
            );
        }
    }

    /// `base` is the repository's root, or the home folder.
    pub fn file(&self, base: &Path, for_user: bool) -> PathBuf {
        if !for_user {
            return base.join(self.project_file);
        }
        let folder = self.user_folder_variable.and_then(std::env::var_os);
        match folder.zip(Path::new(self.user_file).file_name()) {
            Some((folder, name)) => Path::new(&folder).join(name),
            None => base.join(self.user_file),
        }
    }
}
