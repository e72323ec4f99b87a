//! The shells in which clients run a hook's command.

use std::path::PathBuf;
use std::process::Command;

use crate::base::paths;

#[derive(Clone, Copy, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is a name")]
pub enum Shell {
    Sh,
    Bash,
    /// `sh`, with the event in a here-document after the command.
    ShWithHereDocument,
    PowerShell,
    /// PowerShell, with the event piped to the command's first word.
    PowerShellWithPipe,
}

impl Shell {
    pub fn is_for_windows(self) -> bool {
        matches!(self, Self::PowerShell | Self::PowerShellWithPipe)
    }

    pub fn can_be_tried(self) -> bool {
        if self.is_for_windows() {
            cfg!(windows) || pwsh().is_some()
        } else {
            !cfg!(windows)
        }
    }

    /// As the end of a sentence about a hook that fails.
    pub fn when(self) -> &'static str {
        match self {
            Self::Sh | Self::Bash => "in a POSIX shell",
            Self::ShWithHereDocument => "when its event comes as a here-document",
            Self::PowerShell | Self::PowerShellWithPipe => {
                "in PowerShell, which runs it on Windows"
            }
        }
    }

    /// What the client starts for `line`, and the input that it gives. `event` is JSON on one line.
    pub fn start<'a>(self, line: &str, event: &'a str) -> (Command, &'a str) {
        let (script, input) = match self {
            Self::ShWithHereDocument => (format!("{line} <<'EVENT'\n{event}\nEVENT"), ""),
            Self::PowerShellWithPipe => (format!("$env:PROBE_EVENT | & {{ $input | {line} }}"), ""),
            _ => (line.to_owned(), event),
        };
        let (program, options): (_, &[&str]) = match self {
            Self::Sh | Self::ShWithHereDocument => ("sh".into(), &["-c"]),
            Self::Bash => ("bash".into(), &["-c"]),
            Self::PowerShell | Self::PowerShellWithPipe => (
                pwsh().unwrap_or("powershell".into()),
                &["-NoProfile", "-Command"],
            ),
        };
        let mut command = Command::new(program);
        command.args(options).arg(script);
        if matches!(self, Self::PowerShellWithPipe) {
            command.env("PROBE_EVENT", event);
        }
        (command, input)
    }
}

fn pwsh() -> Option<PathBuf> {
    paths::find_program("pwsh")
}
