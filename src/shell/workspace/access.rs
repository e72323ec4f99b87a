//! One use of a file by a command or a file tool.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{FileSet, Workspace, absolute, real};
use crate::base::paths::{slashed, tidy};
use crate::shell::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Names and metadata only.
    List,
    /// The content is printed, copied or sent.
    Read,
    /// Handed to a program whose use of it is not known.
    Mention,
    /// Made only if it is absent.
    Create,
    Write,
    /// The destination of a copy or move.
    CopyTo,
    Append,
    Permissions,
    /// Taken from its place, with its content kept under another name.
    Move,
    Delete,
    DeleteTree,
}

impl Mode {
    pub fn changes(self) -> bool {
        !matches!(self, Self::List | Self::Read | Self::Mention)
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Move | Self::Delete | Self::DeleteTree)
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::List => "lists",
            Self::Read => "reads",
            Self::Mention => "hands a program",
            Self::Create => "creates",
            Self::Write | Self::CopyTo => "overwrites",
            Self::Append => "adds to",
            Self::Permissions => "changes the permissions of",
            Self::Move => "moves",
            Self::Delete | Self::DeleteTree => "deletes",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Resolved {
    /// Absolute, with symlinks left in.
    pub named: PathBuf,
    pub real: PathBuf,
}

#[derive(Clone, Debug)]
pub enum Target {
    Path(Resolved),
    Files(Rc<FileSet>),
    /// The path as far as it is known.
    Unknown(Value),
}

#[derive(Clone, Debug)]
pub struct Access {
    pub mode: Mode,
    pub target: Target,
    /// The name as the command gives it.
    pub shown: String,
    /// The glob that the name came from.
    pub glob: Option<Rc<str>>,
    /// What is written, where that is visible.
    pub content: Option<Value>,
}

impl Access {
    pub fn of_files(files: Rc<FileSet>, mode: Mode) -> Self {
        Self {
            mode,
            shown: files.describe(),
            target: Target::Files(files),
            glob: None,
            content: None,
        }
    }

    pub fn path(&self) -> Option<&PathBuf> {
        match &self.target {
            Target::Path(path) => Some(&path.real),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.target, Target::Unknown(_))
    }

    /// A standard stream or a device that holds nothing.
    pub fn is_stream(&self) -> bool {
        self.path().is_some_and(|path| is_stream(path))
    }
}

fn is_stream(path: &Path) -> bool {
    let name = path.strip_prefix("/dev").map(slashed).unwrap_or_default();
    matches!(
        &*name,
        "null" | "stdin" | "stdout" | "stderr" | "tty" | "zero" | "random" | "urandom"
    ) || name.starts_with("fd/")
}

impl Workspace<'_> {
    /// A tool's path is no shell word, but clients do expand a leading `~/`.
    pub fn tool_access(&self, path: &str, cwd: &Path, mode: Mode) -> Access {
        let in_home = path.strip_prefix("~/").or((path == "~").then_some(""));
        let path = match in_home.zip(self.home.as_ref()) {
            Some((rest, home)) => Value::from(home.join(rest).to_string_lossy()),
            None => path.into(),
        };
        self.access(&path, Some(cwd), mode)
    }

    pub fn access(&self, name: &Value, cwd: Option<&Path>, mode: Mode) -> Access {
        if let Some(files) = &name.files {
            return Access::of_files(files.clone(), mode);
        }
        let target = match name.known().and_then(|text| absolute(text, cwd)) {
            None => Target::Unknown(name.clone()),
            Some(path) => {
                let named = tidy(&path);
                let is_link_itself =
                    mode.removes() && !name.ends_with('/') && !name.ends_with("/.");
                let real = match (path.parent(), path.file_name()) {
                    // These links would lead to our own process, not the command's.
                    _ if is_stream(&named) || named.starts_with("/proc") => named.clone(),
                    (Some(parent), Some(last)) if is_link_itself => real(parent).join(last),
                    _ => real(&path),
                };
                Target::Path(Resolved { named, real })
            }
        };
        Access {
            mode,
            target,
            shown: name.shown(),
            glob: name.glob.clone(),
            content: None,
        }
    }
}
