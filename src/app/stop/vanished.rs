//! Work that was uncommitted when the conversation began, and is now nowhere in the project.
//!
//! An agent may well edit, move or commit the person's work. Only its loss is told.

use std::collections::HashSet;
use std::path::Path;

use crate::app::state::snapshots::{Kind, SavedFile, Snapshot, Store, read_entry};
use crate::app::state::{Session, Start};
use crate::app::undo;
use crate::base::text;
use crate::git::{Blob, BlobReader, FileStatus, MAX_TEXT_BYTES, ObjectFormat, Repo};

/// An edit leaves at least one in this many of the words that the person had added.
const SURVIVING_SHARE: usize = 4;

/// A saved file that its place no longer shows.
struct Loss<'a> {
    file: &'a SavedFile,
    /// The lines that no commit had. Empty for a file that is not text.
    own_lines: HashSet<String>,
}

/// What to tell the person, once for each file.
pub fn note(conversation: &str, start: &Start) -> Option<String> {
    let session = Session::new(conversation, &start.root).ok()?;
    let store = Store::existing(&start.root)?;
    let snapshot = store.snapshot(start.snapshot.as_ref()?)?;
    let matter = |file: &SavedFile| format!("vanished {:?}", file.path);
    let changed: Vec<&SavedFile> = (snapshot.files.iter())
        .filter(|file| !file.is_in(&start.root) && !session.was_told(&matter(file)))
        .collect();
    if changed.is_empty() {
        return None;
    }
    let repo = (start.root.join(".git").exists())
        .then(|| Repo::discover(&start.root).ok())
        .flatten();
    let mut committed = Committed {
        head: start.head.as_deref(),
        reader: (repo.as_ref()).and_then(|repo| Some((repo, repo.blob_reader().ok()?))),
    };
    let mut losses: Vec<Loss> = (changed.into_iter())
        .filter_map(|file| loss_in_place(file, &start.root, &store, &mut committed))
        .collect();
    drop_moved(&mut losses, &snapshot);
    if let Some(repo) = &repo {
        drop_committed(&mut losses, repo, &start.tips);
    }
    losses.retain(|loss| session.is_news(&matter(loss.file)));
    let paths: Vec<&Path> = losses.iter().map(|loss| &*loss.file.path).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "Banister: work that was uncommitted before this conversation has vanished from {}. \
            If that was not meant, `banister undo {}` brings it back; add paths to restore only those.",
            undo::some_of(&paths),
            snapshot.id
        )
    })
}

/// The files of the commit at which the conversation began.
struct Committed<'a> {
    head: Option<&'a str>,
    reader: Option<(&'a Repo, BlobReader)>,
}

impl Committed<'_> {
    fn text(&mut self, path: &Path) -> Option<String> {
        let (repo, reader) = self.reader.as_mut()?;
        let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        match reader.read(repo, &format!("{}:{path}", self.head?)) {
            Ok(Blob::Text(text)) => Some(text),
            _ => None,
        }
    }
}

fn loss_in_place<'a>(
    file: &'a SavedFile,
    root: &Path,
    store: &Store,
    committed: &mut Committed,
) -> Option<Loss<'a>> {
    let saved = store.objects.read(&file.id).ok()?;
    let path = root.join(&file.path);
    let size = Kind::at(&path).map_or(0, |(metadata, _)| metadata.len());
    let Some(saved) = as_text(&saved) else {
        // Other data changes in ways that cannot be told from an edit, unless git put its own back.
        let is_reverted = || FileStatus::of(&path) == Some(FileStatus::Committed);
        return (size == 0 || is_reverted()).then(|| Loss {
            file,
            own_lines: HashSet::new(),
        });
    };
    let now = match small_content(&path) {
        Some(content) => text::decode(&content).into_owned(),
        None if size > 0 => return None,
        None => String::new(),
    };
    let base = committed.text(&file.path).unwrap_or_default();
    let base_lines = lines(&base);
    let own_lines = &lines(&saved) - &base_lines;
    let (own, left) = (words(&own_lines), words(&(&lines(&now) - &base_lines)));
    let is_lost = if own.is_empty() {
        // The work only removed or reordered lines.
        !saved.lines().eq(base.lines()) && now.lines().eq(base.lines())
    } else {
        own.intersection(&left).count() * SURVIVING_SHARE < own.len()
    };
    is_lost.then(|| Loss {
        file,
        own_lines: own_lines.into_iter().map(String::from).collect(),
    })
}

/// Drops what another uncommitted file has taken in since the start.
fn drop_moved(losses: &mut Vec<Loss>, start: &Snapshot) {
    if losses.is_empty() {
        return;
    }
    let root = &start.root;
    let listing = undo::list(root).ok().flatten().unwrap_or_default();
    let untouched: HashSet<&Path> = (start.files.iter())
        .filter(|file| file.is_in(root))
        .map(|file| &*file.path)
        .collect();
    let format = ObjectFormat::of(&losses[0].file.id);
    for path in listing.edited.iter().chain(&listing.untracked) {
        if !untouched.contains(&**path)
            && let Some(content) = small_content(&root.join(path))
        {
            drop_held(
                losses,
                &format.blob_id(&content),
                as_text(&content).as_deref(),
            );
        }
    }
}

/// Drops what a new commit holds, on whichever branch.
fn drop_committed(losses: &mut Vec<Loss>, repo: &Repo, old_tips: &[String]) {
    if losses.is_empty() {
        return;
    }
    let ids = repo.objects_since(old_tips).unwrap_or_default();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let _ = repo.stream_blobs(&ids, |index, blob| match blob {
        Blob::Text(text) => drop_held(losses, ids[index], Some(&text)),
        _ => drop_held(losses, ids[index], None),
    });
}

/// Drops the work that a blob is a copy of, or has most lines of.
fn drop_held(losses: &mut Vec<Loss>, id: &str, text: Option<&str>) {
    let held = text.map(lines).unwrap_or_default();
    losses.retain(|Loss { file, own_lines }| {
        let found = own_lines.iter().filter(|line| held.contains(line.as_str()));
        file.id != id && found.count() * 2 <= own_lines.len()
    });
}

fn small_content(path: &Path) -> Option<Vec<u8>> {
    let (_, kind) = Kind::at(path).filter(|(file, _)| file.len() <= MAX_TEXT_BYTES as u64)?;
    read_entry(path, kind).ok()
}

fn as_text(content: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    let text = (content.len() <= MAX_TEXT_BYTES).then(|| text::decode(content))?;
    (!text.contains('\0')).then_some(text)
}

/// Those that say something, without their indentation.
fn lines(text: &str) -> HashSet<&str> {
    let lines = text.lines().map(str::trim);
    lines
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect()
}

fn words<'a>(lines: &HashSet<&'a str>) -> HashSet<&'a str> {
    (lines.iter())
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect()
}
