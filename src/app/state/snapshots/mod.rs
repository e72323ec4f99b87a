//! The one store of a work tree's uncommitted content, which `undo` and Stop's baseline share.
//!
//! `objects/` holds each content once. Beside it are the records that refer to them: a `.snapshot` for
//! each saved state, and a `.baseline` for each conversation. Objects are written before their record,
//! and every file by a rename, so a kill leaves nothing half there.

mod saved_file;
mod tidy;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use saved_file::{Kind, SavedFile, read_entry};

use super::stored_path;
use crate::base::store;
use crate::git::{self, LooseObjects, ObjectFormat, Repo};
use crate::secrets::Redacted;
use saved_file::Stamp;

const STORES: &str = "snapshots";
const SNAPSHOT: &str = "snapshot";
const BASELINE: &str = "baseline";
const LOCK: &str = "lock";
const ID_LENGTH: usize = 8;
const MAX_SNAPSHOT_FILES: usize = 20_000;
const MAX_SNAPSHOT_BYTES: u64 = 200 << 20;

/// A stored format: fields may be added, with defaults, but never changed.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub id: String,
    /// Counts up, so that the order does not depend on the clock.
    number: u64,
    /// Seconds since 1970.
    pub time: u64,
    /// The last call that found the files in this state, with secrets hidden.
    pub command: String,
    #[serde(with = "stored_path")]
    pub root: PathBuf,
    pub head: Option<String>,
    /// All that was written for this snapshot and those before it. It tells when to tidy.
    written_bytes: u64,
    /// Sorted by path.
    pub files: Vec<SavedFile>,
}

/// What a conversation needs of the store for as long as it lasts.
#[derive(Serialize, Deserialize)]
struct Baseline {
    tree: Option<String>,
    snapshot: Option<String>,
}

pub struct Request<'a> {
    pub root: &'a Path,
    pub head: Option<String>,
    pub format: ObjectFormat,
    pub command: Redacted,
    /// From the root, the most precious first.
    pub paths: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Saved {
    /// `None` if there was no file to save.
    pub id: Option<String>,
    pub left_out: Vec<(PathBuf, Omission)>,
    pub is_tidying_due: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    TooLarge,
    Unreadable,
    NoRoom,
}

impl Omission {
    pub fn reason(self) -> String {
        match self {
            Self::TooLarge => format!("larger than {} MiB", git::MAX_RECORDED_BYTES >> 20),
            Self::Unreadable => "not readable".to_owned(),
            Self::NoRoom => format!(
                "past the limit of {MAX_SNAPSHOT_FILES} files and {} MiB for one snapshot",
                MAX_SNAPSHOT_BYTES >> 20
            ),
        }
    }
}

/// While one is open, nothing is removed from it.
pub struct Store {
    folder: PathBuf,
    pub objects: LooseObjects,
    lock: File,
}

impl Store {
    pub fn of(root: &Path) -> Result<Self> {
        Self::open(folder_of(root)?)
    }

    /// As `of`, but creates nothing.
    pub fn existing(root: &Path) -> Option<Self> {
        Self::open(folder_of(root).ok().filter(|folder| folder.is_dir())?).ok()
    }

    /// The stores of all work trees.
    pub fn all() -> Result<impl Iterator<Item = Self>> {
        let folders = store::folder(STORES)?.read_dir().into_iter().flatten();
        Ok(folders.filter_map(|folder| Self::open(folder.ok()?.path()).ok()))
    }

    fn open(folder: PathBuf) -> Result<Self> {
        store::create_private(&folder)?;
        let mut options = File::options();
        options.create(true).read(true).write(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let lock = options
            .open(folder.join(LOCK))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        // A file system without locks is no reason to save nothing.
        let _ = lock.lock_shared();
        Ok(Self {
            objects: LooseObjects(folder.join("objects")),
            folder,
            lock,
        })
    }

    /// The repository, writing its new objects here.
    pub fn attach(&self, repo: &Repo) -> Result<Repo> {
        repo.with_objects_in(&self.objects.0)
    }

    /// Keeps a conversation's starting tree and snapshot, before all others, for another two weeks.
    pub fn keep_baseline(
        &self,
        conversation: &str,
        tree: Option<String>,
        snapshot: Option<String>,
    ) -> Result<()> {
        let path = self.folder.join(format!("{conversation}.{BASELINE}"));
        store::write(&path, &Baseline { tree, snapshot })
    }

    /// The files of one kind, by name.
    fn records(&self, extension: &str) -> Vec<PathBuf> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|it| it == extension))
            .collect();
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths
    }

    /// Newest first, each read when it is needed. Damaged ones are left out.
    pub fn snapshots(&self) -> impl Iterator<Item = Snapshot> + use<> {
        let records = self.records(SNAPSHOT).into_iter().rev();
        records.filter_map(|path| store::read(&path))
    }

    pub fn snapshot(&self, id: &str) -> Option<Snapshot> {
        let records = self.records(SNAPSHOT);
        store::read(records.iter().find(|path| id_of(path) == Some(id))?)
    }

    /// Saves the files as they are now. If the newest snapshot has just these, it takes the new command.
    pub fn save(&self, request: Request) -> Result<Saved> {
        let records = self.records(SNAPSHOT);
        let previous: Option<Snapshot> = records.iter().rev().find_map(|path| store::read(path));
        let mut saved = Saved::default();
        let earlier = previous.as_ref().map_or(&[][..], |it| &it.files);
        let (files, new_bytes) = self.save_files(&request, earlier, &mut saved.left_out)?;
        if files.is_empty() {
            return Ok(saved);
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?;
        let written_before = previous.as_ref().map_or(0, |it| it.written_bytes);
        let is_repeat = earlier.len() == files.len()
            && (earlier.iter().zip(&files)).all(|(old, new)| old.is_same_as(new));
        let (id, number, record_bytes) = match previous {
            Some(previous) if is_repeat => (previous.id, previous.number, 0),
            previous => {
                let unique = store::key(format!("{now:?} {}", std::process::id()));
                let number = previous.map_or(0, |it| it.number + 1);
                let record_bytes = files.iter().map(SavedFile::record_bytes).sum();
                (unique[..ID_LENGTH].to_owned(), number, record_bytes)
            }
        };
        let snapshot = Snapshot {
            id,
            number,
            time: now.as_secs(),
            command: request.command.into(),
            root: request.root.to_owned(),
            head: request.head,
            written_bytes: written_before + new_bytes + record_bytes,
            files,
        };
        let name = format!("{number:012}-{}.{SNAPSHOT}", snapshot.id);
        store::write(&self.folder.join(name), &snapshot)?;
        saved.is_tidying_due = tidy::is_due(records.len(), written_before, snapshot.written_bytes);
        saved.id = Some(snapshot.id);
        Ok(saved)
    }

    /// The files that could be saved, and how many bytes that added to the store.
    fn save_files(
        &self,
        request: &Request,
        earlier: &[SavedFile],
        left_out: &mut Vec<(PathBuf, Omission)>,
    ) -> Result<(Vec<SavedFile>, u64)> {
        let known: HashMap<&Path, &SavedFile> =
            earlier.iter().map(|file| (&*file.path, file)).collect();
        let mut files = HashMap::new();
        let (mut total_bytes, mut new_bytes) = (0, 0);
        for path in &request.paths {
            let on_disk = request.root.join(path);
            let Some((metadata, kind)) = Kind::at(&on_disk).filter(|_| !files.contains_key(path))
            else {
                continue;
            };
            if metadata.len() > git::MAX_RECORDED_BYTES {
                left_out.push((path.clone(), Omission::TooLarge));
                continue;
            } else if files.len() == MAX_SNAPSHOT_FILES
                || total_bytes + metadata.len() > MAX_SNAPSHOT_BYTES
            {
                left_out.push((path.clone(), Omission::NoRoom));
                continue;
            }
            let stamp = Stamp::of(&metadata);
            let unchanged = known
                .get(&**path)
                .filter(|old| stamp.is_some() && old.stamp == stamp && self.objects.has(&old.id));
            let id = if let Some(old) = unchanged {
                old.id.clone()
            } else if let Ok(content) = read_entry(&on_disk, kind) {
                let (id, written) = self.objects.write_blob(request.format, &content)?;
                new_bytes += written;
                id
            } else {
                left_out.push((path.clone(), Omission::Unreadable));
                continue;
            };
            total_bytes += metadata.len();
            let file = SavedFile {
                path: path.clone(),
                kind,
                id,
                stamp,
            };
            files.insert(path, file);
        }
        let mut files: Vec<SavedFile> = files.into_values().collect();
        files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok((files, new_bytes))
    }
}

fn folder_of(root: &Path) -> Result<PathBuf> {
    Ok(store::folder(STORES)?.join(store::key(root.as_os_str().as_encoded_bytes())))
}

fn id_of(record: &Path) -> Option<&str> {
    Some(record.file_stem()?.to_str()?.split_once('-')?.1)
}
