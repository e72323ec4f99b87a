//! Keeps a binary where the hooks find it after `npx` or `uvx` has ended.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use semver::Version;

use crate::base::{paths, text};
use crate::project::hook_line::HOME_COPY;

pub fn home_copy() -> Option<PathBuf> {
    let mut path = std::env::home_dir()?;
    path.extend(HOME_COPY.split('/'));
    Some(path.with_extension(std::env::consts::EXE_EXTENSION))
}

pub fn own_version() -> Version {
    env!("CARGO_PKG_VERSION")
        .parse()
        .expect("Cargo takes only such versions")
}

pub fn version_of(binary: &Path) -> Option<Version> {
    let output = Command::new(binary).arg("--version").output().ok()?;
    let said = text::decode(&output.stdout);
    said.strip_prefix("banister ")?.trim().parse().ok()
}

/// This program, if it came in an npm package or a wheel. Its folder may be a cache, or on the
/// PATH for this run only.
pub fn packaged() -> Option<PathBuf> {
    let binary = paths::real(&std::env::current_exe().ok()?);
    let is_in_venv = binary.ancestors().nth(2)?.join("pyvenv.cfg").is_file();
    (is_in_venv || binary.iter().any(|part| part == "node_modules")).then_some(binary)
}

/// A copy of this program that is yet to be made.
pub struct HomeCopy {
    from: PathBuf,
    to: PathBuf,
}

impl HomeCopy {
    /// A link belongs to the installer that made it, and a newer binary to another project.
    pub fn wanted() -> Option<Self> {
        let (from, to) = (packaged()?, home_copy()?);
        let is_outdated = || version_of(&to).is_some_and(|version| version < own_version());
        (!to.exists() || !to.is_symlink() && is_outdated()).then_some(Self { from, to })
    }

    pub fn notice(&self) -> String {
        format!(
            "Banister is also copied to {}, where the hooks find it without Node or Python.",
            self.to.display()
        )
    }

    /// Returns what is left for the person to do.
    pub fn make(&self) -> Option<String> {
        let folder = self.to.parent()?;
        if let Err(error) = self.copy_into(folder) {
            return Some(format!("Put Banister on the PATH, since {error:#}."));
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        (!std::env::split_paths(&path).any(|listed| listed == folder)).then(|| {
            format!(
                "To run `banister` by that name, add {} to the PATH. The hooks do not need that.",
                folder.display()
            )
        })
    }

    /// Whole or not at all, since a hook may start it at any moment.
    fn copy_into(&self, folder: &Path) -> Result<()> {
        let copy = || -> Result<()> {
            std::fs::create_dir_all(folder)?;
            let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            std::fs::copy(&self.from, &draft)?;
            Ok(draft.persist(&self.to)?)
        };
        copy().with_context(|| format!("it could not be copied to {}", self.to.display()))
    }
}
