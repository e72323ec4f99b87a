//! Finds Banister's hooks in a client's JSON settings, and tries each with a harmless probe.

use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use super::format::JsonHooks;
use super::settings::{Handler, Settings, handlers, switches_hooks_off};
use super::shell::Shell;
use crate::app::agent::definition::Agent;
use crate::app::diagnosis::{Diagnosis, RUN_INIT, first_line, probe};
use crate::base::{documents, text};
use crate::policy::{Policy, PolicyFile, trust};
use crate::project::hook_line::{AgentHook, Lookup};

/// A read of a key that does not exist.
const PROBE_COMMAND: &str = "cat /nonexistent/.ssh/id_probe";

pub struct Examination<'a> {
    pub agent: &'a Agent,
    pub format: &'a dyn JsonHooks,
    pub diagnosis: &'a mut Diagnosis,
    pub root: &'a Path,
    pub policy: &'a Policy,
}

impl Examination<'_> {
    /// Returns whether the client is set to call Banister.
    pub fn run(mut self) -> bool {
        let files = self.read_all();
        let registering: Vec<&Settings> = files
            .iter()
            .filter(|file| !self.guards(file).is_empty())
            .collect();
        if registering.is_empty() {
            return files.iter().any(|file| self.format.enables_plugin(file));
        }
        for file in &registering {
            self.try_tool_hooks(file);
            self.try_stop_hooks(file);
            self.try_masking_hooks(file);
        }
        if registering.iter().all(|file| self.is_user_wide(file)) {
            self.examine_policy_trust();
        }
        for file in files.iter().filter(|file| switches_hooks_off(&file.value)) {
            self.diagnosis.fail(
                format!(
                    "{} switches all hooks off (`disableAllHooks` or `hooksConfig.enabled`)",
                    file.name
                ),
                "Remove that setting.",
            );
        }
        self.agent.remind_of_trust(self.diagnosis);
        let only_in_project = registering.iter().all(|file| file.is_shared);
        self.format
            .examine_client(self.diagnosis, &files, only_in_project, self.root);
        true
    }

    fn read_all(&mut self) -> Vec<Settings> {
        let shared = self.read(&self.agent.file(self.root, false), true);
        let local = self.format.local_file().map(|file| self.root.join(file));
        let user = std::env::home_dir().map(|home| self.agent.file(&home, true));
        let personal = local
            .iter()
            .chain(&user)
            .filter_map(|path| self.read(path, false));
        shared.into_iter().chain(personal).collect()
    }

    /// A file that the client would reject is reported, and then still read as far as it can be.
    fn read(&mut self, path: &Path, is_shared: bool) -> Option<Settings> {
        let name = path
            .strip_prefix(self.root)
            .unwrap_or(path)
            .display()
            .to_string();
        let text = text::read(path)
            .ok()
            .filter(|text| !text.trim().is_empty())?;
        let parsed = if self.format.allows_comments() {
            documents::json(&text)
        } else {
            serde_json::from_str(&text).map_err(anyhow::Error::from)
        };
        let mistake = match &parsed {
            Ok(value) => self.format.wrong_shape(value),
            Err(error) => Some(error.to_string()),
        };
        if let Some(mistake) = mistake {
            self.diagnosis.fail(
                format!("{name} is invalid, so the client ignores it and its hooks: {mistake}"),
                "Mend it. It must be plain JSON, without comments or trailing commas.",
            );
        }
        let value = parsed.or_else(|_| documents::json(&text)).ok()?;
        Some(Settings {
            name,
            value,
            is_shared,
        })
    }

    /// The hooks that see tool calls.
    fn guards<'f>(&self, file: &'f Settings) -> Vec<Handler<'f>> {
        handlers(&self.format.hooks_in(&file.value)[self.format.events().tool])
    }

    fn is_user_wide(&self, file: &Settings) -> bool {
        self.guards(file)
            .iter()
            .any(|guard| guard.command.contains("--user"))
    }

    fn examine_policy_trust(&mut self) {
        let own_policy = PolicyFile::choose(None, Some(self.root)).ok().flatten();
        if own_policy.is_some_and(|file| !trust::is_trusted(&file, self.root)) {
            self.diagnosis.warn(
                "this repository's policy is not trusted, so your user-wide hook runs none of its checks",
                "Read it, then run `banister trust`.",
            );
        }
    }

    fn try_tool_hooks(&mut self, file: &Settings) {
        let guards = self.guards(file);
        for guard in &guards {
            self.try_hook(file, self.format.events().tool, guard);
        }
        self.format.examine_matchers(self.diagnosis, file, &guards);
        for event in self.format.later_tool_events() {
            self.try_event(
                file,
                event,
                "so some calls are refused instead of asked about",
            );
        }
    }

    fn try_stop_hooks(&mut self, file: &Settings) {
        let (name, event) = (&file.name, self.format.events().stop);
        let stops = handlers(&self.format.hooks_in(&file.value)[event]);
        if stops.is_empty() {
            self.diagnosis.warn(
                format!("{name} has no {event} hook, so the agent can finish on red"),
                RUN_INIT,
            );
        }
        for stop in &stops {
            // Its answer to a refusable call shows that this command, too, reaches Banister.
            self.try_hook(file, event, stop);
            let seconds = self.format.stop_seconds(stop.timeout);
            if seconds <= self.policy.stop.timeout.get() {
                self.diagnosis.warn(
                    format!("the client gives up on the stop hook in {name} after {seconds} s, before `stop.timeout`"),
                    "Raise the hook's timeout, or lower `stop.timeout`.",
                );
            }
        }
    }

    fn try_masking_hooks(&mut self, file: &Settings) {
        let events = self.format.events();
        let after_tools = events.output.iter().map(|event| (event, "secret-output"));
        let at_prompts = events.prompt.iter().map(|event| (event, "secret-prompt"));
        for (event, rule) in after_tools.chain(at_prompts) {
            if self.policy.enables(rule) {
                self.try_event(file, event, &format!("which `{rule}` needs"));
            }
        }
    }

    /// `loss` ends the warning for an event without a hook. A command that was tried at a main event is not again.
    fn try_event(&mut self, file: &Settings, event: &str, loss: &str) {
        let format = self.format;
        let at = |event: &str| handlers(&format.hooks_in(&file.value)[event]);
        let tried = [format.events().tool, format.events().stop].map(at);
        let hooks = at(event);
        if hooks.is_empty() {
            let what = format!("{} has no {event} hook, {loss}", file.name);
            self.diagnosis.warn(what, RUN_INIT);
        }
        for hook in &hooks {
            if !tried.iter().flatten().any(|it| it.command == hook.command) {
                self.try_hook(file, event, hook);
            }
        }
    }

    fn try_hook(&mut self, file: &Settings, event: &str, handler: &Handler) {
        const FIX: &str = "Run `banister init`. If the command is your own, make it `banister hook`, \
            with no relative path and no other output.";
        let what = format!("{}'s {event} hook in {}", self.agent.name, file.name);
        let shells = self.format.shells().iter().copied();
        let usual = shells
            .clone()
            .find(|shell| shell.is_for_windows() == cfg!(windows));
        // Teammates use the other shells. PowerShell is slow to start, so they get only the tool hook.
        let tries_all = file.is_shared && event == self.format.events().tool;
        for shell in shells {
            if Some(shell) == usual {
                let Some(cause) = self.failure(shell, handler) else {
                    self.diagnosis.fine(format!("{what} refused the probe"));
                    continue;
                };
                let what = format!("{what} did not answer the probe ({cause})");
                return self.diagnosis.fail(what, FIX);
            } else if tries_all && let Some(cause) = self.failure(shell, handler) {
                let what = format!("{what} fails {} ({cause})", shell.when());
                self.diagnosis.warn(what, FIX);
            }
        }
    }

    fn failure(&self, shell: Shell, handler: &Handler) -> Option<String> {
        let line = handler.on_windows.filter(|_| shell.is_for_windows());
        let line = line.unwrap_or(&handler.command);
        if !shell.can_be_tried() {
            let is_former = AgentHook::parse(line)?.form.lookup == Lookup::PathOnly;
            return (is_former && shell.is_for_windows())
                .then(|| "an earlier release wrote it for `sh` alone".to_owned());
        }
        probe_failure(shell, line, |input| self.format.probe(input), self.root)
    }
}

/// Why the line does not refuse the probe. `call` makes the client's event for a shell tool's input.
/// The line starts in another folder than the root, since an agent's `cd` moves its hooks too.
pub fn probe_failure(
    shell: Shell,
    line: &str,
    call: impl Fn(Value) -> Value,
    root: &Path,
) -> Option<String> {
    let mut payload = call(json!({"command": PROBE_COMMAND}));
    payload["cwd"] = json!(root.to_string_lossy());
    let payload = payload.to_string();
    let (mut command, input) = shell.start(line, &payload);
    command
        .current_dir(std::env::temp_dir())
        .env("CLAUDE_PROJECT_DIR", root)
        .env("BANISTER_RULES_SECRET_ACCESS", "deny");
    match probe(command, input) {
        Ok(output) if is_refusal(&output) => None,
        Ok(output) => Some(first_line(&output)),
        Err(error) => Some(error.to_string()),
    }
}

fn is_refusal(output: &Output) -> bool {
    output.status.success()
        && output.stdout.starts_with(b"{")
        && text::decode(&output.stdout).contains("[secret-access]")
}
