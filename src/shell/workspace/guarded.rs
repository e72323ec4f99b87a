//! The files that decide how an agent is guarded.

use std::path::Path;

use super::{Access, Target, Workspace};
use crate::base::paths;

const AGENT: &str = "an agent's hooks and permissions";
const HOOKS: &str = "the git hooks";
const WORKFLOWS: &str = "the checks on pull requests";
const STARTUP: &str = "the variables and commands of every later shell";
const BANISTER: &str = "Banister itself";

/// Paths at any depth. A folder covers what is in it.
const GUARDED: [(&str, &str); 9] = [
    (
        ".claude/settings.json .claude/settings.local.json .claude/hooks .claude/plugins .claude.json .mcp.json",
        AGENT,
    ),
    (
        "claude-code/managed-settings.json claudecode/managed-settings.json .codex/hooks.json .codex/config.toml",
        AGENT,
    ),
    (
        ".gemini/settings.json .cursor/hooks.json .cursor/mcp.json .github/hooks .copilot/hooks",
        AGENT,
    ),
    (
        ".git/hooks .git/config .git/config.worktree .husky .githooks .pre-commit-config.yaml",
        HOOKS,
    ),
    (
        "lefthook.yml lefthook.yaml .lefthook.yml lefthook-local.yml .lefthook .gitconfig .config/git/config",
        HOOKS,
    ),
    (".github/workflows .github/codeowners", WORKFLOWS),
    (
        ".banister.yml claude-code-safety-hooks.config.json",
        BANISTER,
    ),
    (
        ".config/banister .local/state/banister bin/banister",
        BANISTER,
    ),
    (
        ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile",
        STARTUP,
    ),
];

impl Workspace<'_> {
    /// What the access would let an agent change, if it reaches a guard's file.
    pub fn guard_reached(&self, access: &Access) -> Option<&'static str> {
        let removes = access.mode.removes();
        let of_path = |path: &Path| {
            let own_folders = [paths::user_config_dir(), paths::state_dir()];
            let is_ours = own_folders
                .iter()
                .flatten()
                .any(|folder| path.starts_with(folder));
            // A scratch repository in a temporary folder guards nothing.
            let is_scratch = self.zone(path) == super::Zone::Temp;
            if is_ours {
                Some(BANISTER)
            } else {
                guard_named(&self.name_of(path), removes).filter(|_| !is_scratch)
            }
        };
        match &access.target {
            Target::Path(path) => of_path(&path.real).or_else(|| of_path(&path.named)),
            Target::Unknown(name) => guard_named(name, removes),
            Target::Files(set) => set
                .roots
                .iter()
                .find_map(|root| of_path(root))
                .or_else(|| set.names.iter().find_map(|name| guard_named(name, false))),
        }
    }
}

fn guard_named(path: &str, removes: bool) -> Option<&'static str> {
    let path = format!("/{}/", path.to_lowercase().trim_matches('/'));
    let reaches = |guarded: &str| {
        // Removing `.claude` takes its settings with it.
        let holder =
            Some(paths::parent(guarded)).filter(|folder| removes && folder.starts_with('.'));
        path.contains(&format!("/{guarded}/"))
            || holder.is_some_and(|folder| path.ends_with(&format!("/{folder}/")))
    };
    GUARDED
        .iter()
        .find(|(names, _)| names.split(' ').any(reaches))
        .map(|(_, what)| *what)
        .filter(|_| !path.contains("/node_modules/") && !path.ends_with(".sample/"))
}
