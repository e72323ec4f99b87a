//! `undo`: lists the snapshots, or shows what one would bring back, asks, and does it.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};

use super::init::require_yes;
use crate::app::cli::UndoArgs;
use crate::app::report;
use crate::app::state::snapshots::{Snapshot, Store};
use crate::app::undo::{Restoration, RestoreStep};
use crate::base::paths;
use crate::base::text::{abbreviate, count, one_line};
use crate::rules::Status;

const LISTED_FILES: usize = 10;

/// `directory` is from `-C`. It may be the very folder that was lost.
pub fn run(args: &UndoArgs, directory: Option<&Path>) -> Result<Status> {
    let here = current_folder(directory)?;
    let Some(id) = &args.snapshot else {
        return list(&here);
    };
    let (store, root) = if id == "last" {
        latest_project(&here)?
    } else {
        Store::all()?
            .find_map(|store| store.snapshot(id).map(|snapshot| (store, snapshot.root)))
            .with_context(|| format!("there is no snapshot `{id}`; `banister undo` lists them"))?
    };
    let paths = (args.paths.iter()).map(|path| from_root(path, &here, &root));
    let paths: Vec<PathBuf> = paths.collect::<Result<_>>()?;
    let lacks = |snapshot: &Snapshot, path: &PathBuf| {
        !snapshot.files.iter().any(|it| it.path.starts_with(path))
    };
    let snapshot = if id == "last" {
        (store.snapshots()).find(|snapshot| !paths.iter().any(|path| lacks(snapshot, path)))
    } else {
        store.snapshot(id)
    };
    let snapshot = snapshot.context(
        "no snapshot holds every path that you named. Git has the files that were committed",
    )?;
    if let Some(path) = paths.iter().find(|path| lacks(&snapshot, path)) {
        bail!(
            "snapshot {id} does not hold {}. Git has the files that were committed",
            path.display()
        );
    }
    restore(&store, &snapshot, &paths, args.yes)
}

fn current_folder(directory: Option<&Path>) -> Result<PathBuf> {
    // A shell still knows the name of a folder that was deleted under it.
    let here = std::env::current_dir()
        .ok()
        .or_else(|| std::env::var_os("PWD").map(PathBuf::from))
        .context("cannot read the current folder")?;
    Ok(paths::real(&here.join(directory.unwrap_or(".".as_ref()))))
}

/// The project around the folder. Outside any: those below it, and those whose folder is gone.
fn projects(here: &Path) -> Result<Vec<(Store, Snapshot)>> {
    let with_newest = |store: Store| store.snapshots().next().map(|newest| (store, newest));
    for folder in here.ancestors() {
        let own = Store::existing(folder).and_then(with_newest);
        if own.is_some() || folder.join(".git").exists() {
            return Ok(own.into_iter().collect());
        }
    }
    Ok(Store::all()?
        .filter_map(with_newest)
        .filter(|(_, newest)| newest.root.starts_with(here) || !newest.root.exists())
        .collect())
}

fn latest_project(here: &Path) -> Result<(Store, PathBuf)> {
    let mut projects = projects(here)?;
    ensure!(
        projects.len() < 2,
        "several projects have snapshots; name one with -C, or give an id from `banister undo`"
    );
    let (store, newest) = projects.pop().context("there is no snapshot here")?;
    Ok((store, newest.root))
}

/// A path is from the current folder if that is in the project, and otherwise from the project's top.
fn from_root(path: &Path, here: &Path, root: &Path) -> Result<PathBuf> {
    let start = if here.starts_with(root) { here } else { root };
    let named = paths::tidy(&start.join(path));
    let through_links = (named.parent().zip(named.file_name()))
        .map(|(folder, name)| paths::real(folder).join(name));
    (std::iter::once(named).chain(through_links))
        .find_map(|path| path.strip_prefix(root).ok().map(Path::to_owned))
        .with_context(|| format!("{} is not in {}", path.display(), root.display()))
}

fn list(here: &Path) -> Result<Status> {
    let projects = projects(here)?;
    let mut lines = Vec::new();
    for (store, newest) in &projects {
        lines.push(format!("Snapshots of {}:", newest.root.display()));
        let rows: Vec<_> = (store.snapshots())
            .map(|snapshot| [heading(&snapshot), names(&snapshot)])
            .collect();
        lines.extend(rows.into_iter().rev().flatten());
    }
    lines.push(if projects.is_empty() {
        "There is no snapshot here. The agent hook takes one before a call that may change uncommitted work.".to_owned()
    } else {
        "Bring files back with `banister undo ID|last [PATH…]`.".to_owned()
    });
    say(&lines)?;
    Ok(Status::Passed)
}

fn heading(snapshot: &Snapshot) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(snapshot.time.min(u32::MAX.into()));
    let time = humantime::format_rfc3339_seconds(time);
    format!("{}  {time}  before {}", snapshot.id, snapshot.command)
}

fn names(snapshot: &Snapshot) -> String {
    let files = &snapshot.files;
    let names = (files.iter().take(LISTED_FILES)).map(|file| file.path.to_string_lossy());
    let names: Vec<_> = names
        .chain((files.len() > LISTED_FILES).then_some("…".into()))
        .collect();
    format!("    {}: {}", count(files.len(), "file"), names.join(", "))
}

fn restore(store: &Store, snapshot: &Snapshot, paths: &[PathBuf], yes: bool) -> Result<Status> {
    let restoration = Restoration::plan(store, snapshot, paths);
    let mut lines = vec![heading(snapshot)];
    if restoration.steps.is_empty() {
        lines.push("Nothing to restore: its files are as they were then.".to_owned());
        let differs = |other: &Snapshot| !Restoration::plan(store, other, paths).steps.is_empty();
        if let Some(other) = store.snapshots().find(differs) {
            lines.push("The newest snapshot that differs is:".to_owned());
            lines.push(heading(&other));
        }
        say(&lines)?;
        return Ok(Status::Passed);
    }
    lines.push(format!("In {}:", snapshot.root.display()));
    lines.extend(restoration.steps.iter().map(describe));
    say(&lines)?;
    let files = count(restoration.steps.len(), "file");
    if !yes {
        require_yes(&format!("Restore {files}?"))?;
    }

    let outcome = restoration.carry_out()?;
    let mut lines: Vec<String> = (outcome.moved.iter())
        .map(|(from, to)| format!("Moved {} aside to {}.", from.display(), to.display()))
        .collect();
    let restored = restoration.steps.len() - outcome.failures.len();
    lines.push(format!("Restored {}.", count(restored, "file")));
    if let Some(before) = outcome.before {
        lines.push(format!("The state before this is snapshot {before}."));
    }
    if let Some(head) = (snapshot.head.as_ref()).filter(|_| !snapshot.root.join(".git").exists()) {
        lines.push(format!(
            "The repository is gone, and a snapshot holds no history. This work was based on commit {}.",
            abbreviate(head)
        ));
    }
    say(&lines)?;
    outcome.failures.iter().for_each(report::fatal);
    Ok(if outcome.failures.is_empty() {
        Status::Passed
    } else {
        Status::CouldNotCheck
    })
}

fn describe(step: &RestoreStep) -> String {
    let verb = if step.is_missing { "create" } else { "replace" };
    format!("  {verb:7}  {}", step.file.path.display())
}

/// A command or a file's name must not start another line.
fn say(lines: &[String]) -> Result<()> {
    let indented = |line: &String| {
        let text = line.trim_start_matches(' ');
        format!("{}{}\n", &line[..line.len() - text.len()], one_line(text))
    };
    report::say(&lines.iter().map(indented).collect::<String>())
}
