//! The net under the guard: saves what git could not bring back before each call that may change it.

mod doomed;
mod restore;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use restore::{Restoration, Step as RestoreStep};

use crate::app::guard::{Action, Judgement};
use crate::app::state::Session;
use crate::app::state::snapshots::{Omission, Request, Saved, Store};
use crate::base::paths;
use crate::git::Uncommitted;
use crate::policy::Policy;
use crate::secrets::Redacted;
use crate::shell::Step;
use crate::shell::workspace::Workspace;

const MAX_COMMAND_CHARACTERS: usize = 300;
const NAMED_FILES: usize = 3;

/// Takes a snapshot unless the call only reads. Gives what the person is to be told; nothing here blocks.
pub fn before_call(
    session: &Session,
    actions: &[Action],
    judgement: &Judgement,
    workspace: &Workspace,
    policy: &Policy,
) -> Vec<String> {
    if !policy.undo || !judgement.may_write || only_runs_undo(&judgement.steps) {
        return Vec::new();
    }
    let root = &workspace.root;
    let mut notes = Vec::new();
    let mut tell_failure = |error: anyhow::Error| {
        notes.extend(session.is_news("no snapshot").then(|| {
            format!("Banister could not save uncommitted work for `banister undo`: {error:#}")
        }));
    };
    let listing = list(root).unwrap_or_else(|error| {
        tell_failure(error);
        None
    });
    let doomed = doomed::files(&judgement.steps, listing.as_ref(), workspace);
    let listing = listing.unwrap_or_default();
    let command = (policy.scanner().redact(&actions[0].describe()))
        .without_logins()
        .shorten(MAX_COMMAND_CHARACTERS);
    let mut request = request(root, listing, command);
    request.paths.extend(doomed.files);
    let saved = save(request).unwrap_or_else(|error| {
        tell_failure(error);
        Saved::default()
    });
    notes.extend(omissions(session, &saved.left_out));
    notes.extend(doomed.shortfall.filter(|note| session.is_news(note)));
    notes
}

/// Takes the snapshot by which Stop can tell that the person's own work has vanished, and gives its id.
/// What cannot be saved is told at the first call that may write.
pub fn at_start(root: &Path) -> Option<String> {
    let listing = list(root).ok()??;
    let request = request(root, listing, "the conversation's start".into());
    save(request).ok()?.id
}

/// `None` if the folder is no work tree.
pub fn list(root: &Path) -> Result<Option<Uncommitted>> {
    let is_work_tree = root.join(".git").exists();
    is_work_tree
        .then(|| Uncommitted::in_work_tree(root))
        .transpose()
}

fn request(root: &Path, mut listing: Uncommitted, command: Redacted) -> Request<'_> {
    if let Some(state) = paths::state_dir()
        && let Ok(state) = paths::real(&state).strip_prefix(root)
    {
        listing.untracked.retain(|path| !path.starts_with(state));
    }
    // Where not all fits, a few large files must not crowd out many small ones.
    listing.untracked.sort_by_cached_key(|path| {
        (root.join(path).symlink_metadata()).map_or(0, |file| file.len())
    });
    Request {
        root,
        format: listing.object_format(),
        head: listing.head,
        command,
        paths: [listing.edited, listing.untracked].concat(),
    }
}

fn save(request: Request) -> Result<Saved> {
    if request.paths.is_empty() {
        return Ok(Saved::default());
    }
    let store = Store::of(request.root)?;
    let saved = store.save(request);
    // After a failure, this removes the drafts of killed runs, which may be what fills the disk.
    if saved.as_ref().map_or(true, |saved| saved.is_tidying_due) {
        store.tidy();
    }
    saved
}

/// `undo` saves the present state itself, and a snapshot now would become its `last`.
fn only_runs_undo(steps: &[Step]) -> bool {
    let is_undo = |step: &Step| {
        step.call.as_ref().is_some_and(|call| {
            call.program == "banister" && call.args.first().is_some_and(|verb| verb.text == "undo")
        })
    };
    steps.iter().any(is_undo) && steps.iter().all(|step| is_undo(step) || !step.may_write())
}

/// One note for each reason, about the files that the person has not yet heard of.
fn omissions(session: &Session, left_out: &[(PathBuf, Omission)]) -> Vec<String> {
    let note = |omission: Omission| {
        let files = left_out.iter().filter(|(_, why)| *why == omission);
        // Which files find no room changes from call to call.
        let is_full = omission == Omission::NoRoom;
        let new: Vec<&Path> = files
            .map(|(path, _)| &**path)
            .filter(|path| is_full || session.is_news(&format!("{omission:?} {path:?}")))
            .collect();
        (!new.is_empty() && (!is_full || session.is_news("no room"))).then(|| {
            format!(
                "Banister did not save {} for `banister undo`: {}.",
                some_of(&new),
                omission.reason()
            )
        })
    };
    [Omission::TooLarge, Omission::Unreadable, Omission::NoRoom]
        .into_iter()
        .filter_map(note)
        .collect()
}

/// The first few names, and how many more there are.
pub fn some_of(files: &[&Path]) -> String {
    let named = files.iter().take(NAMED_FILES);
    let named: Vec<String> = named.map(|it| format!("`{}`", it.display())).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
