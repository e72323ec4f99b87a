//! Scans the new blobs of many commits: each once, on all cores, with bounded memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};

use anyhow::Result;
use memchr::memmem;

use super::screening::Screening;
use crate::config::Policy;
use crate::git::{Entry, Repo};
use crate::secrets::Match;
use crate::subject::ChangeSet;

const QUEUED_BLOBS: usize = 32;
/// Larger blobs are never queued, which is what bounds memory.
const MAX_QUEUED_BYTES: usize = 1 << 20;
const MAX_HELPERS: usize = 16;

struct Task {
    index: usize,
    text: Arc<String>,
    /// The version before, if it is at hand.
    parent: Option<Arc<String>>,
}

/// The matches in each blob that has one in its new parts, by blob and path: how sure a match is depends on both.
pub fn blobs<'a>(
    files: impl Iterator<Item = &'a Entry>,
    repo: &Repo,
    change: &ChangeSet,
    policy: &Policy,
    screening: &Screening,
) -> Result<HashMap<(&'a str, &'a str), Vec<Match>>> {
    let mut uses: HashMap<(&str, &str), usize> = HashMap::new();
    let mut wanted: Vec<(&str, &Entry)> = Vec::new();
    for file in files.filter(|file| !policy.secrets.ignore_paths.matches(&file.path)) {
        if let Some(blob) = file.after.as_deref().filter(|blob| !file.before.iter().any(|old| old == blob)) {
            let count = uses.entry((blob, &file.path)).or_default();
            wanted.extend((*count == 0).then_some((blob, file)));
            *count += 1;
        }
    }
    // The versions of one file follow each other, newest first, which is also how git stores its deltas.
    wanted.reverse();
    wanted.sort_by_key(|(_, file)| &file.path);
    let ids: Vec<&str> = wanted.iter().map(|(blob, _)| *blob).collect();

    let scanner = policy.scanner();
    let found = Mutex::new(HashMap::new());
    let scan = |task: Task| {
        let (blob, file) = wanted[task.index];
        let is_clean =
            task.parent.is_some_and(|parent| scanner.scan(&new_parts(&parent, &task.text), &file.path).is_empty());
        let matches = if is_clean { Vec::new() } else { scanner.scan(&task.text, &file.path) };
        if let (false, Ok(mut found)) = (matches.is_empty(), found.lock()) {
            found.insert((blob, file.path.as_str()), matches);
        }
    };
    let (sender, queue) = mpsc::sync_channel::<Task>(QUEUED_BLOBS);
    let queue = Mutex::new(queue);
    std::thread::scope(|threads| {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let helpers = if ids.len() > QUEUED_BLOBS { cores().min(MAX_HELPERS) - 1 } else { 0 };
        for _ in 0..helpers {
            threads.spawn(|| {
                while let Some(task) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
                    scan(task);
                }
            });
        }
        let sender = sender;
        let dispatch = |task: Task| {
            if helpers == 0 || task.text.len() > MAX_QUEUED_BYTES {
                scan(task);
            } else if let Err(mpsc::TrySendError::Full(task)) = sender.try_send(task) {
                scan(task);
            }
        };
        // Each blob waits for the next one, which is usually its parent.
        let mut waiting: Option<Task> = None;
        let streamed = repo.stream_blobs(&ids, |index, blob| {
            screening.see(ids[index], &blob);
            let Some(text) = change.accept(blob, &wanted[index].1.path).map(Arc::new) else { return };
            if let Some(task) = waiting.replace(Task { index, text: text.clone(), parent: None }) {
                let (id, file) = wanted[task.index];
                // A blob with several parents, or a team's pattern of unknown reach, needs the whole text.
                let may_skip = file.before == [ids[index]]
                    && uses[&(id, file.path.as_str())] == 1
                    && policy.secrets.patterns.is_empty();
                dispatch(Task { parent: may_skip.then_some(text), ..task });
            }
        });
        waiting.into_iter().for_each(dispatch);
        streamed
    })?;
    Ok(found.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner()))
}

/// Text that must agree for two versions to count as back in step.
const ANCHOR: usize = 96;
const SEARCH_WINDOW: usize = 16 * 1024;
/// Kept on each side of a difference, for the name or header that gives a value away.
const MARGIN: usize = 200;

/// The lines of `new` that `old` lacks, with their surroundings, and perhaps more. Most of a history's
/// bytes are lockfiles and changelogs that barely change, and this costs far less than a line diff.
fn new_parts(old: &str, new: &str) -> String {
    let (old, bytes) = (old.as_bytes(), new.as_bytes());
    let line_after = |at: usize| {
        bytes.get(at..).and_then(|rest| memchr::memchr(b'\n', rest)).map_or(bytes.len(), |length| at + length + 1)
    };
    let (mut parts, mut copied, mut in_old, mut at) = (String::new(), 0, 0, 0);
    loop {
        let same = common_length(&old[in_old..], &bytes[at..]);
        (in_old, at) = (in_old + same, at + same);
        if at == bytes.len() {
            return parts;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at.saturating_sub(MARGIN)]).map_or(0, |end| end + 1);
        let window = &old[in_old..old.len().min(in_old + SEARCH_WINDOW)];
        let mut stride = 0;
        while at < bytes.len() {
            at = line_after(at + stride);
            stride += stride / 4 + 8;
            if let Some(offset) = bytes.get(at..at + ANCHOR).and_then(|anchor| memmem::find(window, anchor)) {
                in_old += offset;
                break;
            }
        }
        let end = line_after(at + MARGIN).max(copied);
        parts.push_str(&new[start.max(copied)..end]);
        copied = end;
    }
}

fn common_length(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(256).zip(b.chunks_exact(256)).take_while(|(a, b)| a == b).count() * 256;
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn every_new_line_is_among_the_new_parts(
            old in prop::collection::vec("[abé]{0,60}", 0..200),
            edits in prop::collection::vec((0..200usize, 0..9usize, "[a-z]{1,150}"), 1..6),
        ) {
            let mut new = old.clone();
            for (at, removed, line) in edits {
                let at = at.min(new.len());
                new.splice(at..(at + removed).min(new.len()), [line]);
            }
            let (old, new) = (old.join("\n"), new.join("\n"));
            let parts = super::new_parts(&old, &new);
            prop_assert!(new.lines().all(|line| old.contains(line) || parts.contains(line)));
        }
    }
}
