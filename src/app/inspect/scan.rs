//! Scans the new blobs of many commits: each once, on several cores, with bounded memory.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::screening::Screening;
use crate::base::threads;
use crate::git::{Blob, ChangeSet, Entry, Repo};
use crate::policy::Policy;
use crate::secrets::Match;

/// A lane is a thread with a git process of its own, since git unpacks blobs on one core.
const MAX_LANES: usize = 4;
/// Fewer are not worth starting git for.
const BLOBS_PER_LANE: usize = 32;
/// The oldest version of a stretch is scanned whole, so short ones are not split.
const MIN_STRETCH: usize = 8;

/// By blob and path: how sure a match is depends on both.
pub type Matches<'a> = HashMap<(&'a str, &'a str), Vec<Match>>;

/// A blob, and a change that brings it.
type Version<'a> = (&'a str, &'a Entry);
/// Hands over blobs, each with the index of its version.
type Source<'a> = dyn Fn(&mut dyn FnMut(usize, Blob)) -> Result<()> + 'a;

/// The matches in each blob that has one in its new parts. Binary files are only added to `binary_paths`.
pub fn blobs<'a>(
    files: impl Iterator<Item = &'a Entry>,
    repo: &Repo,
    change: &ChangeSet,
    policy: &Policy,
    screening: &Screening,
    binary_paths: &mut HashSet<String>,
) -> Result<Matches<'a>> {
    let mut uses: HashMap<(&str, &str), usize> = HashMap::new();
    let mut wanted: Vec<Version> = Vec::new();
    for file in files.filter(|file| !policy.secrets.ignore_paths.matches(&file.path)) {
        if let Some(blob) = file
            .after
            .as_deref()
            .filter(|blob| !file.before.iter().any(|old| old == blob))
        {
            let count = uses.entry((blob, &file.path)).or_default();
            wanted.extend((*count == 0).then_some((blob, file)));
            *count += 1;
        }
    }
    // The versions of one file follow each other, newest first, which is also how git stores its deltas.
    wanted.reverse();
    wanted.sort_by_key(|(_, file)| &file.path);

    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let lanes = if wanted.len() < 2 * BLOBS_PER_LANE {
        1
    } else {
        cores().min(MAX_LANES).min(wanted.len() / BLOBS_PER_LANE)
    };
    let ids: Vec<&str> = wanted.iter().map(|(blob, _)| *blob).collect();
    let scan = |source: &Source| scan_lane(&wanted, &uses, source, policy, screening);
    let scanned = if lanes == 1 {
        vec![scan(&|receive| change.stream(&ids, receive))]
    } else {
        // Sizes are not known beforehand, so each lane draws the next stretch when it runs low.
        let (stretches, next) = (stretches(&wanted, lanes), AtomicUsize::new(0));
        let draw = || stretches.get(next.fetch_add(1, Ordering::Relaxed)).cloned();
        threads::map(&vec![(); lanes], &|_| {
            scan(&|receive| {
                let drawn = std::iter::from_fn(draw).flatten();
                repo.stream_on_demand(&mut drawn.map(|index| (index, ids[index])), receive)
            })
        })
    };
    let mut matches = Matches::new();
    for lane in scanned {
        let lane = lane?;
        matches.extend(lane.matches);
        for (blob, path) in lane.unread {
            binary_paths.extend(matches!(blob, Blob::Binary).then(|| path.to_owned()));
            change.accept(blob, path);
        }
    }
    Ok(matches)
}

/// The versions of each file, longest first. One with many, such as a lockfile, may hold most of the
/// bytes, so it gives a stretch for each lane.
fn stretches(wanted: &[Version], lanes: usize) -> Vec<Range<usize>> {
    let (mut stretches, mut start) = (Vec::new(), 0);
    for versions in wanted.chunk_by(|(_, a), (_, b)| a.path == b.path) {
        for stretch in versions.chunks(versions.len().div_ceil(lanes).max(MIN_STRETCH)) {
            stretches.push(start..start + stretch.len());
            start += stretch.len();
        }
    }
    stretches.sort_by_key(|stretch| Reverse(stretch.len()));
    stretches
}

#[derive(Default)]
struct Lane<'a> {
    matches: Matches<'a>,
    /// The blobs that gave no text, each with its path.
    unread: Vec<(Blob, &'a str)>,
}

fn scan_lane<'a>(
    wanted: &[Version<'a>],
    uses: &HashMap<(&str, &str), usize>,
    source: &Source,
    policy: &Policy,
    screening: &Screening,
) -> Result<Lane<'a>> {
    let (scanner, mut lane) = (policy.scanner(), Lane::default());
    let mut scan = |index: usize, text: &str, parent: Option<&str>| {
        let (blob, file) = wanted[index];
        if parent.is_none_or(|parent| scanner.is_suspect(&new_parts(parent, text), &file.path)) {
            let matches = scanner.scan(text, &file.path);
            lane.matches
                .extend((!matches.is_empty()).then_some(((blob, file.path.as_str()), matches)));
        }
    };
    // Each blob waits for the next one, which is usually its parent.
    let mut waiting: Option<(usize, String)> = None;
    source(&mut |index, blob| {
        screening.see(wanted[index].0, &blob);
        let Blob::Text(text) = blob else {
            return lane.unread.push((blob, &wanted[index].1.path));
        };
        if let Some((child, child_text)) = &waiting {
            let (id, file) = wanted[*child];
            // A blob with several parents, or a team's pattern of unknown reach, needs the whole text.
            let may_skip = file.before == [wanted[index].0]
                && uses[&(id, file.path.as_str())] == 1
                && policy.secrets.patterns.is_empty();
            scan(*child, child_text, may_skip.then_some(&text));
        }
        waiting = Some((index, text));
    })?;
    waiting
        .into_iter()
        .for_each(|(index, text)| scan(index, &text, None));
    Ok(lane)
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
    let (mut parts, mut copied, mut in_old, mut at) = (String::new(), 0, 0, 0);
    loop {
        let same = common_length(&old[in_old..], &bytes[at..]);
        (in_old, at) = (in_old + same, at + same);
        if at == bytes.len() {
            return parts;
        }
        let start =
            memchr::memrchr(b'\n', &bytes[..at.saturating_sub(MARGIN)]).map_or(0, |end| end + 1);
        // Inserted lines may begin as the old line does, so the window starts with that whole line.
        let back =
            memchr::memrchr(b'\n', &old[in_old - same..in_old]).map_or(0, |end| same - end - 1);
        in_old -= back;
        let mut window = Window {
            bytes: &old[in_old..old.len().min(in_old + SEARCH_WINDOW)],
            lines: Vec::new(),
            next: 0,
        };
        // Most differences are small, so both the steps and the search widen only as they fail.
        let mut stride = 0;
        while at < bytes.len() {
            at = line_after(bytes, at + stride);
            stride += stride / 4 + 8;
            if let Some(offset) = bytes
                .get(at..at + ANCHOR)
                .and_then(|anchor| window.find(anchor, 512 + 32 * stride))
            {
                in_old += offset;
                break;
            }
        }
        let end = line_after(bytes, at + MARGIN).max(copied);
        parts.push_str(&new[start.max(copied)..end]);
        copied = end;
    }
}

/// The lines of the old text after a difference, among which the new text may be back in step.
struct Window<'a> {
    bytes: &'a [u8],
    /// The starts of the lines that have been read so far, each with a sample of what follows it.
    lines: Vec<(u64, usize)>,
    next: usize,
}

impl Window<'_> {
    /// Among the lines that start within `reach` bytes.
    fn find(&mut self, anchor: &[u8], reach: usize) -> Option<usize> {
        let sample = |text: &[u8]| Some(u64::from_ne_bytes(*text.get(..ANCHOR)?.last_chunk()?));
        let (bytes, wanted) = (self.bytes, sample(anchor)?);
        let fits =
            |&(seen, start): &(u64, usize)| seen == wanted && bytes[start..].starts_with(anchor);
        let mut found = self.lines.iter().copied().find(fits);
        while found.is_none() && self.next <= reach {
            let line = (sample(&bytes[self.next..])?, self.next);
            self.lines.push(line);
            self.next = line_after(bytes, self.next);
            found = Some(line).filter(fits);
        }
        found.map(|(_, start)| start)
    }
}

fn common_length(a: &[u8], b: &[u8]) -> usize {
    let blocks = a
        .chunks_exact(256)
        .zip(b.chunks_exact(256))
        .take_while(|(a, b)| a == b)
        .count()
        * 256;
    blocks
        + a[blocks..]
            .iter()
            .zip(&b[blocks..])
            .take_while(|(a, b)| a == b)
            .count()
}

/// Where the line after the one at `at` starts.
fn line_after(bytes: &[u8], at: usize) -> usize {
    let length = bytes.get(at..).and_then(|rest| memchr::memchr(b'\n', rest));
    length.map_or(bytes.len(), |length| at + length + 1)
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
