//! What a command does, in the terms that the rules judge.

use std::path::PathBuf;

use crate::git::RefUpdate;
use crate::shell::workspace::Access;

#[derive(Debug)]
pub enum Effect {
    File(Access),
    /// Deletes whatever git ignores at this path or below it.
    ClearsIgnored(PathBuf),
    Commit {
        message: String,
        is_exempt: bool,
    },
    Push(RefUpdate),
    /// Text that goes to a service, past the git hooks. With a path, it is committed there.
    Upload {
        path: Option<String>,
        text: String,
    },
    /// With a clause that says what happens, such as "this installs `zod`".
    Deed(Deed, String),
}

/// Effects that need no detail beyond a sentence. Each has its rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    PrintsSecret,
    SystemDamage,
    Privilege,
    WorkLoss,
    HistoryLoss,
    HookBypass,
    ChangesGuard,
    Install,
    Network,
    RemoteCode,
    Deploy,
    DataLoss,
    BroadKill,
    /// Replaces a file whose content exists nowhere else.
    Overwrite,
}
