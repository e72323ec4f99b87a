//! Where a copy lives. A slot's path stays the same from run to run, so compilers' caches stay warm.
//!
//! - `copies/PROJECT/N/lock`: held while a copy is in use
//! - `copies/PROJECT/N/work/`: the copy, which goes when the run ends
//! - `copies/PROJECT/N/kept/`: installed dependencies and builds, which wait for the next copy

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::SystemTime;

use anyhow::Result;
use tempfile::TempDir;

use super::mirror;
use crate::base::store;

pub struct Slot {
    folder: PathBuf,
    /// Some tools derive a name from the project's folder.
    name: OsString,
    /// The folders of the copy to keep, from its root.
    borrowed: Vec<PathBuf>,
    /// Removes the copy if Banister dies first.
    sweeper: Child,
    _lock: File,
    _temporary: Option<TempDir>,
}

impl Slot {
    pub fn take(original: &Path) -> Result<Self> {
        let (slots, temporary) = match lasting_slots(original) {
            Some(slots) => (slots, None),
            None => {
                let temporary = tempfile::Builder::new().prefix("banister-").tempdir()?;
                (temporary.path().join("copies"), Some(temporary))
            }
        };
        store::create_private(&slots)?;
        let slots = dunce::canonicalize(slots)?;
        sweep(&slots);
        let mut number = 0;
        let (folder, lock) = loop {
            let folder = slots.join(number.to_string());
            store::create_private(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            match lock.try_lock() {
                Ok(()) => break (folder, lock),
                Err(fs::TryLockError::WouldBlock) => number += 1,
                Err(fs::TryLockError::Error(error)) => return Err(error.into()),
            }
        };
        let work = folder.join("work");
        mirror::remove(&work)?;
        let slot = Self {
            sweeper: sweeper(&work, &lock)?,
            name: original.file_name().unwrap_or("project".as_ref()).into(),
            folder,
            borrowed: Vec::new(),
            _lock: lock,
            _temporary: temporary,
        };
        store::create_private(&slot.project())?;
        Ok(slot)
    }

    /// The copy's root.
    pub fn project(&self) -> PathBuf {
        self.folder.join("work").join(&self.name)
    }

    /// A place that outlasts the copy.
    pub fn kept(&self, name: impl AsRef<Path>) -> PathBuf {
        let name = name.as_ref().as_os_str().as_encoded_bytes();
        self.folder.join("kept").join(store::key(name))
    }

    /// Moves the folder that the last copy had at `path` into this one, and keeps it again afterwards.
    pub fn borrow(&mut self, path: &Path) {
        let _ = fs::rename(self.kept(path), self.project().join(path));
        self.borrowed.push(path.to_owned());
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let _ = fs::create_dir_all(self.folder.join("kept"));
        for path in &self.borrowed {
            let folder = self.project().join(path);
            // A check may have put a link in its place, or in that of a folder above it.
            if dunce::canonicalize(&folder).is_ok_and(|real| real == folder) {
                let _ = fs::rename(folder, self.kept(path));
            }
        }
        let _ = mirror::remove(&self.folder.join("work"));
        let _ = self.sweeper.kill();
        let _ = self.sweeper.wait();
    }
}

/// The project's folder in Banister's state, if there is one to write in.
fn lasting_slots(original: &Path) -> Option<PathBuf> {
    let projects = store::folder("copies").ok()?;
    let slots = projects.join(store::key(original.as_os_str().as_encoded_bytes()));
    // A copy inside the project would be part of the next one.
    if crate::base::paths::real(&slots).starts_with(original) {
        return None;
    }
    store::create_private(&slots).ok()?;
    File::open(&slots)
        .ok()?
        .set_modified(SystemTime::now())
        .ok()?;
    store::prune(&projects);
    Some(slots)
}

/// Removes the copies that nobody holds, such as those that a power cut left.
fn sweep(slots: &Path) {
    for slot in fs::read_dir(slots).into_iter().flatten().flatten() {
        let lock = File::open(slot.path().join("lock"));
        if lock.as_ref().is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = mirror::remove(&slot.path().join("work"));
        }
    }
}

/// Its input ends when Banister does. It holds the lock as its output until the copy is gone.
fn sweeper(work: &Path, lock: &File) -> std::io::Result<Child> {
    // The second try comes after the check's own processes have been ended.
    const SCRIPT: &str = r#"trap '' INT TERM HUP; read -r _; rm -rf -- "$1"; sleep 1; [ ! -e "$1" ] || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }"#;
    let mut command = Command::new(crate::git::posix_shell());
    command.args(["-c", SCRIPT, "sh"]).arg(work);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
        .stdin(Stdio::piped())
        .stdout(lock.try_clone()?)
        .stderr(Stdio::null())
        .spawn()
}
