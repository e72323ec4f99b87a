//! One file or link in a snapshot, and how it compares with what is on disk.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::app::state::stored_path;
use crate::git::{self, ObjectFormat};

/// The coarsest file systems count time in steps of two seconds.
const CLOCK_STEP: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct SavedFile {
    /// From the top of the work tree.
    #[serde(with = "stored_path")]
    pub path: PathBuf,
    pub kind: Kind,
    /// The blob with a file's bytes as they were on disk, or with a link's target.
    pub id: String,
    pub(super) stamp: Option<Stamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File { mode: u32 },
    Link,
}

impl Kind {
    /// `None` for a folder, a device or nothing at all.
    pub fn at(path: &Path) -> Option<(Metadata, Self)> {
        let metadata = path.symlink_metadata().ok()?;
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777;
        #[cfg(not(unix))]
        let mode = 0o644;
        let kind = if metadata.is_symlink() {
            Self::Link
        } else {
            metadata.is_file().then_some(Self::File { mode })?
        };
        Some((metadata, kind))
    }
}

/// A file's bytes, or a link's target.
pub fn read_entry(path: &Path, kind: Kind) -> io::Result<Vec<u8>> {
    match kind {
        Kind::File { .. } => fs::read(path),
        Kind::Link => Ok(path.read_link()?.into_os_string().into_encoded_bytes()),
    }
}

/// What changes whenever a file does, and so spares reading one that did not.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    size: u64,
    inode: u64,
    /// Nanoseconds since 1970.
    changed: u64,
}

impl Stamp {
    /// `None` while the file is so fresh that another write could leave the same stamp.
    pub(super) fn of(metadata: &Metadata) -> Option<Self> {
        // Unlike the time of modification, this one cannot be set back.
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().ok()?;
            let changed = Duration::new(seconds, metadata.ctime_nsec().try_into().ok()?);
            (metadata.ino(), changed)
        };
        #[cfg(not(unix))]
        let (inode, changed) = (
            0,
            metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?,
        );
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        (changed + CLOCK_STEP < now).then_some(Self {
            size: metadata.len(),
            inode,
            changed: changed.as_nanos().try_into().ok()?,
        })
    }
}

impl SavedFile {
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (&self.path, self.kind, &self.id) == (&other.path, other.kind, &other.id)
    }

    /// At least what it takes up in a snapshot's record.
    pub(super) fn record_bytes(&self) -> u64 {
        self.path.as_os_str().len() as u64 + 200
    }

    /// Whether the work tree has the file just as it was saved.
    pub fn is_in(&self, root: &Path) -> bool {
        let path = root.join(&self.path);
        let Some((metadata, kind)) = Kind::at(&path).filter(|(_, kind)| *kind == self.kind) else {
            return false;
        };
        self.stamp.is_some() && self.stamp == Stamp::of(&metadata)
            || metadata.len() <= git::MAX_RECORDED_BYTES
                && read_entry(&path, kind).is_ok_and(|content| self.holds(&content))
    }

    pub fn holds(&self, content: &[u8]) -> bool {
        ObjectFormat::of(&self.id).blob_id(content) == self.id
    }
}
