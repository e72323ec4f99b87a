//! Copilot CLI and Cursor run Claude Code's hooks beside their own. Only their own is to answer.

use std::path::{Path, PathBuf};

use super::event::Event;
use super::protocol::{Protocol, SECOND_HOOK_SUFFIX};
use crate::app::state::Session;
use crate::base::paths;
use crate::policy::HookSource;

/// Whether the client also sends this event to a hook that judges by the same policy.
pub fn is_answered_elsewhere(
    protocol: Protocol,
    event: &Event,
    root: &Path,
    source: HookSource,
) -> bool {
    let Some(agent) = protocol.imported_by.filter(|_| source.named.is_none()) else {
        return false;
    };
    let has_begun = |id: &str| Session::new(id, root).is_ok_and(|session| session.has_begun());
    // Settings that were added during the conversation may not have been loaded.
    if has_begun(&event.session) && !has_begun(&format!("{}{SECOND_HOOK_SUFFIX}", event.session)) {
        return false;
    }
    let home = std::env::home_dir().filter(|_| source.is_user_wide);
    let user_file = home.map(|home| agent.file(&home, true));
    let mut files = user_file
        .into_iter()
        .chain([agent.file(&launch_root(root), false)]);
    files.any(|file| agent.hooks.answers(&file, &event.trigger))
}

/// The project whose settings the client has loaded. The agent may since have entered another.
pub fn launch_root(cwd: &Path) -> PathBuf {
    let launch = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    paths::project_root(launch.as_deref().unwrap_or(cwd))
}
