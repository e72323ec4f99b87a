//! What is on disk around an agent: where the project is, and what a path in a command refers to.

mod access;
mod content;
mod deletion;
mod env_values;
mod guarded;
mod only_copies;
mod secrecy;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use access::{Access, Mode, Target};
pub use deletion::{Loss, is_disposable};

pub use crate::shell::file_set::{FileSet, Visibility};

use crate::base::paths::{native, real, slashed};
use crate::base::values::HostPattern;
use crate::git::ProtectedBranches;
use crate::git::VisibleFile;
use crate::secrets::SecretSettings;
use crate::shell::value::Value;

pub struct Workspace<'a> {
    /// With symlinks resolved, as are the other paths here.
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    pub settings: Settings<'a>,
    listings: RefCell<HashMap<PathBuf, Option<Rc<[VisibleFile]>>>>,
}

/// The part of the policy that decides what a path, a branch or a host is.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub trusted_roots: &'a [String],
    pub allowed_hosts: &'a [HostPattern],
    pub protected_branches: ProtectedBranches<'a>,
    pub secrets: &'a SecretSettings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Project,
    Trusted,
    Temp,
    Outside,
}

impl<'a> Workspace<'a> {
    pub fn new(root: PathBuf, settings: Settings<'a>) -> Self {
        Self {
            root,
            home: std::env::home_dir().map(|home| real(&home)),
            settings,
            listings: RefCell::default(),
        }
    }

    pub fn zone(&self, path: &Path) -> Zone {
        let home = self.home.as_deref();
        let trusted = |root: &String| match (root.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => path.starts_with(real(&home.join(rest))),
            _ => path.starts_with(real(&self.root.join(root))),
        };
        let is_real_project =
            self.root.parent().is_some() && !home.is_some_and(|home| home.starts_with(&self.root));
        if is_real_project && path.starts_with(&self.root) {
            Zone::Project
        } else if self.settings.trusted_roots.iter().any(trusted) {
            Zone::Trusted
        } else if is_temporary(path, home) {
            Zone::Temp
        } else {
            Zone::Outside
        }
    }

    pub fn allows_host(&self, host: &str) -> bool {
        self.settings
            .allowed_hosts
            .iter()
            .any(|pattern| pattern.matches(host))
    }

    /// The folder that a word names, if it is known.
    pub fn folder(&self, name: &Value, cwd: Option<&Path>) -> Option<PathBuf> {
        Some(real(&absolute(name.known()?, cwd)?))
    }

    /// The path as policies name it: from the project's root if it is inside, with `/` between its parts.
    pub fn name_of(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

fn absolute(path: &str, cwd: Option<&Path>) -> Option<PathBuf> {
    let path = native(path);
    if path.has_root() {
        Some(path)
    } else {
        cwd.map(|cwd| cwd.join(path))
    }
}

fn is_temporary(path: &Path, home: Option<&Path>) -> bool {
    let usual = [
        "/tmp",
        "/var/tmp",
        "/private/tmp",
        "/private/var/folders",
        "/var/folders",
        "/dev/shm",
    ]
    .map(PathBuf::from);
    // A home folder that lies in a temporary one is no less precious for it.
    let is_in_home =
        |temp: &PathBuf| home.is_some_and(|home| home.starts_with(temp) && path.starts_with(home));
    usual
        .into_iter()
        .chain([real(&std::env::temp_dir())])
        .any(|temp| path.starts_with(&temp) && !is_in_home(&temp))
}
