//! Text to invocations: works out what a command line would run, without running any of it.
//!
//! Each part imports only from those before it:
//!
//! 1. `limits`, `file_set`, `value`, `call` and `origin` are the plain types.
//! 2. `parse` turns text into a syntax tree.
//! 3. `workspace` says what a path means for the project, and `effect` what can happen to it.
//! 4. `programs` gives the effects of one call.
//! 5. `walk` follows the tree as a shell would, and collects the calls in an `analysis`.
//!    `overwrites` then finds the files that those calls would replace.
//! 6. `outline` lists the commands of a script in the repository, for the rules that compare them.
//! 7. `mcp` gives the same effects for a call of a tool.

mod analysis;
mod call;
mod effect;
mod file_set;
mod limits;
pub mod mcp;
mod origin;
pub mod outline;
mod overwrites;
pub mod parse;
pub mod patch;
pub mod programs;
mod value;
mod walk;
pub mod workspace;

use std::path::Path;

pub use analysis::{Analysis, Step};
pub use call::Call;

pub use value::Value;

use limits::MAX_COMMAND_BYTES;
use walk::Reach;
use workspace::Workspace;

/// What the command does, with the scripts, tasks and containers that it runs.
pub fn analyse(command: &str, cwd: &Path, workspace: &Workspace) -> Analysis {
    analyse_to(Reach::Scripts, command, cwd, workspace)
}

/// What the command line itself does.
pub fn analyse_line(command: &str, cwd: &Path, workspace: &Workspace) -> Analysis {
    analyse_to(Reach::Line, command, cwd, workspace)
}

fn analyse_to(reach: Reach, command: &str, cwd: &Path, workspace: &Workspace) -> Analysis {
    if command.len() > MAX_COMMAND_BYTES {
        let gap = format!(
            "it is longer than the limit of {} MiB",
            MAX_COMMAND_BYTES >> 20
        );
        return Analysis {
            gaps: vec![gap],
            ..Analysis::default()
        };
    }
    let mut analysis = walk::Walk::run(command, cwd, workspace, reach);
    overwrites::add_losses(&mut analysis.steps, workspace);
    analysis
}

/// The command line that runs the text in PowerShell.
pub fn in_powershell(text: &str) -> String {
    format!("pwsh -Command {}", quoted(text))
}

/// The text as one word of a command line.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
