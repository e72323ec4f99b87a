//! Holds a store to its limits on size, count and age.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};

use super::{BASELINE, Baseline, SNAPSHOT, STORES, Snapshot, Store, id_of};
use crate::base::store::{self, is_expired};
use crate::git::LooseFile;

const MAX_BYTES: u64 = 512 << 20;
const MAX_SNAPSHOTS: usize = 1000;
/// The store is measured each time that it has grown by this much.
const STEP_BYTES: u64 = 32 << 20;
/// What is left by trimming, so that the next call need not trim again.
const KEPT_BYTES: u64 = 416 << 20;
const KEPT_SNAPSHOTS: usize = 900;
/// Old conversations must leave room for the latest calls.
const BYTES_FOR_BASELINES: u64 = 288 << 20;

pub(super) fn is_due(earlier_snapshots: usize, written_before: u64, written_now: u64) -> bool {
    earlier_snapshots >= MAX_SNAPSHOTS || written_before / STEP_BYTES != written_now / STEP_BYTES
}

/// The records and objects that stay.
struct Kept<'a> {
    sizes: HashMap<&'a str, u64>,
    objects: HashSet<&'a str>,
    records: HashSet<PathBuf>,
    bytes: u64,
}

impl<'a> Kept<'a> {
    /// The sizes of those objects that are not yet kept, smallest first.
    fn new_among(&self, ids: impl Iterator<Item = String>) -> BTreeSet<(u64, &'a str)> {
        ids.filter_map(|id| self.sizes.get_key_value(&*id))
            .filter(|(id, _)| !self.objects.contains(*id))
            .map(|(id, size)| (*size, *id))
            .collect()
    }

    /// Keeps all of it or nothing.
    fn add_snapshot(&mut self, record: &Path, limit: u64) {
        let is_new = !self.records.contains(record);
        let Some(snapshot) = is_new.then(|| store::read::<Snapshot>(record)).flatten() else {
            return;
        };
        let new = self.new_among(snapshot.files.into_iter().map(|file| file.id));
        let bytes = self.bytes + size_of(record) + new.iter().map(|(size, _)| size).sum::<u64>();
        if bytes <= limit {
            self.bytes = bytes;
            self.objects.extend(new.into_iter().map(|(_, id)| id));
            self.records.insert(record.to_owned());
        }
    }

    /// Keeps what fits. Stop adds the files that did not change again, so it seldom misses the rest.
    fn add_baseline(&mut self, record: &Path, ids: impl Iterator<Item = String>) {
        self.records.insert(record.to_owned());
        for (size, id) in self.new_among(ids) {
            if self.bytes + size <= BYTES_FOR_BASELINES {
                self.bytes += size;
                self.objects.insert(id);
            }
        }
    }
}

impl Store {
    /// Drops what is past a limit. If another process has the store open, that is left for a later call.
    pub fn tidy(self) {
        let _ = self.lock.unlock();
        if matches!(self.lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return;
        }
        let (objects, drafts): (Vec<_>, Vec<_>) =
            (self.objects.files().into_iter()).partition(|file| file.id.is_some());
        let beside = self.folder.read_dir().into_iter().flatten().flatten();
        let record_drafts = beside.filter(|it| it.file_name().to_string_lossy().starts_with('.'));
        for draft in (drafts.into_iter().map(|it| it.path)).chain(record_drafts.map(|it| it.path()))
        {
            let _ = fs::remove_file(draft);
        }

        let (snapshots, baselines) = (self.records(SNAPSHOT), self.records(BASELINE));
        let records = || snapshots.iter().chain(&baselines);
        let bytes = objects.iter().map(|file| file.metadata.len());
        let is_within_limits = snapshots.len() <= MAX_SNAPSHOTS
            && bytes.chain(records().map(|it| size_of(it))).sum::<u64>() <= MAX_BYTES - STEP_BYTES
            && !records().any(|record| has_expired(record))
            && !objects.iter().any(|file| is_expired(&file.metadata));
        if is_within_limits {
            return;
        }
        let kept = self.choose(&objects, &snapshots, &baselines);
        // Records go first, so that none is left without its objects.
        for record in records().filter(|record| !kept.records.contains(*record)) {
            let _ = fs::remove_file(record);
        }
        for file in &objects {
            if !kept
                .objects
                .contains(file.id.as_deref().unwrap_or_default())
            {
                let _ = fs::remove_file(&file.path);
            }
        }
    }

    /// The newest snapshot comes first, then how conversations began, then the rest, newest first.
    fn choose<'a>(
        &self,
        objects: &'a [LooseFile],
        snapshots: &[PathBuf],
        baselines: &[PathBuf],
    ) -> Kept<'a> {
        let mut kept = Kept {
            sizes: (objects.iter())
                .filter_map(|file| Some((file.id.as_deref()?, file.metadata.len())))
                .collect(),
            objects: HashSet::new(),
            records: HashSet::new(),
            bytes: 0,
        };
        let mut recent = snapshots.iter().rev().filter(|it| !has_expired(it));
        recent
            .next()
            .inspect(|newest| kept.add_snapshot(newest, KEPT_BYTES));

        let mut baselines: Vec<_> = baselines.iter().filter(|it| !has_expired(it)).collect();
        baselines.sort_by_cached_key(|record| record.metadata().and_then(|it| it.modified()).ok());
        for record in baselines.into_iter().rev() {
            let Some(Baseline { tree, snapshot }) = store::read(record) else {
                continue;
            };
            let reached = tree.iter().flat_map(|tree| self.objects.reached_from(tree));
            kept.add_baseline(record, reached);
            (snapshots.iter())
                .find(|record| id_of(record) == snapshot.as_deref())
                .inspect(|first| kept.add_snapshot(first, BYTES_FOR_BASELINES));
        }
        for record in recent {
            if kept.records.len() < KEPT_SNAPSHOTS {
                kept.add_snapshot(record, KEPT_BYTES);
            }
        }
        kept
    }

    /// Removes the stores of work trees in which nothing has happened for two weeks.
    pub fn prune_idle() {
        store::folder(STORES).iter().for_each(|it| store::prune(it));
    }
}

fn size_of(record: &Path) -> u64 {
    record.metadata().map_or(0, |file| file.len())
}

fn has_expired(record: &Path) -> bool {
    record.metadata().is_ok_and(|file| is_expired(&file))
}
