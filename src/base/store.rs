//! Banister's own files. They live outside the work tree and are private to the user.

use std::fs::{DirBuilder, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::base::paths;
use crate::base::text::hex;

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

pub fn folder(name: &str) -> Result<PathBuf> {
    Ok(paths::state_dir()
        .context("there is no home folder to keep state in")?
        .join(name))
}

/// A file name for any text, such as an id that a client chose.
pub fn key(text: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(text)[..12])
}

pub fn create_private(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot create {}", folder.display()))
}

/// A file that is absent or damaged is simply not there.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// Whole or not at all, whatever happens to this process.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    staged(path, value)?
        .persist(path)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

pub fn staged(path: &Path, value: &impl Serialize) -> Result<tempfile::NamedTempFile> {
    let folder = path.parent().context("a state file has no folder")?;
    create_private(folder)?;
    let cannot_write = || format!("cannot write in {}", folder.display());
    let mut file = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    file.write_all(&serde_json::to_vec(value)?)
        .with_context(cannot_write)?;
    Ok(file)
}

pub fn is_expired(file: &Metadata) -> bool {
    let age = file.modified().ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age > KEPT_FOR)
}

/// Removes the entries of a folder that nothing has changed for two weeks.
pub fn prune(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|entry| is_expired(&entry)) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
