//! The ways in which clients' JSON settings differ.

use std::path::Path;

use serde_json::{Value, json};

use super::settings::{Handler, Settings};
use super::shell::Shell;
use crate::app::agent::Installation;
use crate::app::diagnosis::Diagnosis;
use crate::app::file_change::Change;

pub const TOOL_SECONDS: u64 = 30;
pub const STOP_SECONDS: u64 = 600;

/// The client's names for the events that Banister is called at.
pub struct Events {
    pub tool: &'static str,
    /// After a tool has run, and after one has failed.
    pub output: &'static [&'static str],
    pub prompt: &'static [&'static str],
    pub start: &'static str,
    pub stop: &'static str,
}

/// One hook to register.
pub struct Hook<'a> {
    /// For POSIX shells and PowerShell alike.
    pub script: &'a str,
    pub seconds: u64,
    /// A failure of this hook must refuse the tool call.
    pub guards_tools: bool,
}

pub trait JsonHooks: Sync {
    fn events(&self) -> Events;

    /// Events that follow the one for all tools, each for one kind of tool.
    fn later_tool_events(&self) -> &'static [&'static str] {
        &[]
    }

    /// The hook as an item of its event's list.
    fn entry(&self, hook: &Hook) -> Value;

    /// The payload with which the client announces a call of its shell tool with this input.
    fn probe(&self, input: Value) -> Value;

    /// The whole file around the lists of hooks.
    fn settings(&self, hooks: Value, _installation: &Installation) -> Value {
        json!({"hooks": hooks})
    }

    /// What an earlier `init` wrote differently for this client alone.
    fn own_upgrades(&self, _installation: &Installation) -> Vec<Change> {
        Vec::new()
    }

    /// How the client runs a hook's command. Of those for one system, the usual one is first.
    fn shells(&self) -> &'static [Shell] {
        &[Shell::Bash, Shell::PowerShell]
    }

    /// Where `settings` puts the lists of hooks.
    fn hooks_in<'a>(&self, settings: &'a Value) -> &'a Value {
        &settings["hooks"]
    }

    /// A project's file that is not committed, and that the client reads too.
    fn local_file(&self) -> Option<&'static str> {
        None
    }

    fn allows_comments(&self) -> bool {
        false
    }

    /// How long the client waits for a stop hook whose settings give this timeout.
    fn stop_seconds(&self, timeout: Option<u64>) -> u64 {
        timeout.unwrap_or(STOP_SECONDS)
    }

    /// What the permission rules in `settings` do, if they are new to the file.
    fn permissions_notice(&self, _installation: &Installation) -> Option<String> {
        None
    }

    /// A mistake for which the client ignores the whole file, although it is valid JSON.
    fn wrong_shape(&self, _settings: &Value) -> Option<String> {
        None
    }

    /// Whether the file turns on a plugin that brings Banister's hooks.
    fn enables_plugin(&self, _file: &Settings) -> bool {
        false
    }

    /// Checks that the tool hooks of one file see all the tools that matter.
    fn examine_matchers(&self, _diagnosis: &mut Diagnosis, _file: &Settings, _guards: &[Handler]) {}

    /// Checks what else this client needs. `only_in_project` says that no other file has the hooks.
    fn examine_client(
        &self,
        _diagnosis: &mut Diagnosis,
        _files: &[Settings],
        _only_in_project: bool,
        _root: &Path,
    ) {
    }
}
