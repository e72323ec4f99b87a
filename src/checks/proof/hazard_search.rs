//! Chooses the files in which to look for a deletion, a process or a request that a change could affect.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Proof;
use super::change::Change;
use crate::base::{paths, text};
use crate::git::TreeFile;
use crate::source::faults::Hazards;
use crate::source::{Platform, Role};

/// All of this text is parsed at once, and its trees stay in memory.
const MAX_BYTES: usize = 8 << 20;
/// The last part of that is kept for the files that both name the changed code and may hold a hazard.
const RESERVED_BYTES: usize = 2 << 20;

/// Any source may lie between the change and a hazard. Tests and scripts count if they name the changed code.
pub fn search(change: &Change, proof: &mut Proof) -> Hazards {
    let declared: HashSet<&str> = (change.sources.iter())
        .flat_map(|source| &source.declared)
        .map(String::as_str)
        .collect();
    let mut chosen: Vec<(String, String)> = Vec::new();
    let (mut bytes, mut left_out) = (0, 0);
    let candidates = nearest_first(change);
    change.files.read_each(&candidates, |file, text| {
        let names_change = text::identifiers(text).any(|word| declared.contains(word));
        let may_hold_hazard = Hazards::may_be_in(text);
        let is_wanted = match Role::of(&file.path) {
            Role::Source => true,
            Role::TestSupport => names_change || may_hold_hazard,
            _ => names_change,
        };
        let room = match names_change && may_hold_hazard {
            true => MAX_BYTES,
            false => MAX_BYTES - RESERVED_BYTES,
        };
        if is_wanted && bytes + text.len() <= room {
            bytes += text.len();
            chosen.push((file.path.clone(), text.to_owned()));
        } else if is_wanted {
            left_out += 1;
        }
    });

    let changed = (change.sources.iter()).map(|source| (source.path, &*source.after.text));
    let others = chosen.iter().map(|(path, text)| (&**path, &**text));
    let hazards = Hazards::among(changed.chain(others));
    left_out += hazards.unread_files;
    if left_out > 0 {
        proof.remarks.push(format!(
            "The search for deletions, processes and requests left out {}, past its limits.",
            text::count(left_out, "file")
        ));
    }
    hazards
}

/// The other files that the changed sources could call or be called by.
fn nearest_first<'a>(change: &Change<'a>) -> Vec<&'a TreeFile> {
    let changed: HashSet<&str> = change.sources.iter().map(|source| source.path).collect();
    let platforms: HashSet<_> = changed.iter().map(|path| Platform::of(path)).collect();
    let folders: HashSet<&str> = (changed.iter())
        .flat_map(|path| paths::folders_above(path))
        .collect();
    let mut files: Vec<&TreeFile> = (change.files.head_files().iter())
        .filter(|file| platforms.contains(&Platform::of(&file.path)))
        .filter(|file| Role::of(&file.path) != Role::Generated && !changed.contains(&*file.path))
        .collect();
    files.sort_by_cached_key(|file| {
        let shared = paths::folders_above(&file.path).filter(|folder| folders.contains(folder));
        Reverse(shared.count())
    });
    files
}
