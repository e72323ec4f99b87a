//! The ignored files that a call is known to delete or overwrite.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::base::paths;
use crate::git::Uncommitted;
use crate::shell::programs::{Deed, Effect};
use crate::shell::workspace::{Mode, Target, Workspace, Zone, is_disposable};
use crate::shell::{Call, Step};

#[derive(Clone, Copy)]
struct Budget {
    entries: usize,
    bytes: u64,
}

const FOR_ONE_CALL: Budget = Budget {
    entries: 5000,
    bytes: 100 << 20,
};
/// What a tool makes again is not worth a wait. A little of it is saved, since a name can mislead.
const FOR_BUILD_OUTPUT: Budget = Budget {
    entries: 200,
    bytes: 8 << 20,
};

#[derive(Default)]
pub struct Doomed {
    /// From the root.
    pub files: Vec<PathBuf>,
    /// For the person, if not all fit.
    pub shortfall: Option<String>,
}

/// Without a `listing` there is no git to bring anything back, so every file counts as ignored.
pub fn files(steps: &[Step], listing: Option<&Uncommitted>, workspace: &Workspace) -> Doomed {
    let root = &workspace.root;
    let targets = Targets::of(steps, root);
    if targets.paths.is_empty() || workspace.zone(root) != Zone::Project {
        return Doomed::default();
    }
    let ignored = listing.iter().flat_map(|it| it.ignored.iter().cloned());
    let ignored: BTreeSet<PathBuf> = ignored.collect();
    let starts = within(&ignored, &targets.paths).chain(within(&targets.paths, &ignored));
    // The committed files come last: a clone may still have them.
    let committed = (targets.paths.iter()).filter(|_| listing.is_none() || targets.takes_history);

    let mut search = Search {
        root,
        files: Vec::new(),
        seen: BTreeSet::new(),
        set_aside: Vec::new(),
    };
    let mut budget = FOR_ONE_CALL;
    let starts = starts.chain(committed);
    let cut_short: Vec<&Path> = starts
        .filter(|start| !search.walk(start, &mut budget, true))
        .map(|start| or_dot(start))
        .collect();
    let mut budget = FOR_BUILD_OUTPUT;
    for output in std::mem::take(&mut search.set_aside) {
        // A part of `node_modules` is of no use to anyone.
        let (found, mut rest) = (search.files.len(), budget);
        if search.walk(&output, &mut rest, false) {
            budget = rest;
        } else {
            search.files.truncate(found);
        }
    }
    Doomed {
        files: search.files,
        shortfall: (!cut_short.is_empty()).then(|| {
            format!(
                "Banister did not save all of {} for `banister undo`: the limit for ignored files is {} files and {} MiB.",
                super::some_of(&cut_short),
                FOR_ONE_CALL.entries,
                FOR_ONE_CALL.bytes >> 20
            )
        }),
    }
}

/// Those of `paths` that are one of `folders`, or lie in one.
fn within<'a>(
    paths: &'a BTreeSet<PathBuf>,
    folders: &BTreeSet<PathBuf>,
) -> impl Iterator<Item = &'a PathBuf> {
    (paths.iter()).filter(|path| path.ancestors().any(|above| folders.contains(above)))
}

fn or_dot(path: &Path) -> &Path {
    if path == "" { ".".as_ref() } else { path }
}

/// The files and folders of the project that the call harms, from its root.
#[derive(Default)]
struct Targets {
    paths: BTreeSet<PathBuf>,
    /// `.git` goes too, and with it the other copy of the committed files.
    takes_history: bool,
}

impl Targets {
    fn of(steps: &[Step], root: &Path) -> Self {
        let mut targets = Self::default();
        for step in steps {
            for effect in &step.effects {
                match effect {
                    Effect::ClearsIgnored(folder) => targets.add(folder, root),
                    Effect::File(access) if harms(access.mode) => {
                        targets.add_target(&access.target, access.mode, root);
                    }
                    // A database client is only handed its file.
                    Effect::Deed(Deed::DataLoss, _) => {
                        let named = step.call.iter().flat_map(named_files);
                        named.for_each(|file| targets.add(&file, root));
                    }
                    _ => {}
                }
            }
        }
        targets
    }

    fn add_target(&mut self, target: &Target, mode: Mode, root: &Path) {
        match target {
            Target::Path(path) if mode.removes() && root.join(".git").starts_with(&path.real) => {
                self.takes_history = true;
                self.add(root, root);
            }
            // To unpack or copy something into the project names no file that it replaces.
            Target::Path(path) if path.real == root => {}
            Target::Path(path) => self.add(&path.real, root),
            Target::Files(set) => {
                let is_near = |start: &PathBuf| start.starts_with(root) || root.starts_with(start);
                if set.roots.iter().any(is_near) {
                    for path in set.list().as_ref().unwrap_or(&set.roots) {
                        self.add(path, root);
                    }
                }
            }
            Target::Unknown(_) => {}
        }
    }

    fn add(&mut self, path: &Path, root: &Path) {
        self.paths
            .extend(path.strip_prefix(root).map(Path::to_owned));
    }
}

fn named_files(call: &Call) -> impl Iterator<Item = PathBuf> {
    let named = (call.args.iter()).filter_map(|word| Some(call.cwd.as_ref()?.join(word.known()?)));
    named
        .filter(|path| path.is_file())
        .map(|path| paths::real(&path))
}

fn harms(mode: Mode) -> bool {
    mode.removes() || matches!(mode, Mode::Write | Mode::CopyTo)
}

struct Search<'a> {
    root: &'a Path,
    files: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    /// Build output, which is looked at last.
    set_aside: Vec<PathBuf>,
}

impl Search<'_> {
    /// Collects the files and links at `start` or below it. False if the budget did not reach.
    fn walk(&mut self, start: &Path, budget: &mut Budget, skips_output: bool) -> bool {
        let mut is_whole = true;
        let mut queue = VecDeque::from([start.to_owned()]);
        while let Some(path) = queue.pop_front() {
            let mut names = path.iter().filter_map(|name| name.to_str());
            if names.clone().any(|name| name == ".git")
                || skips_output && !self.seen.insert(path.clone())
            {
                continue;
            } else if skips_output && names.any(is_disposable) {
                self.set_aside.push(path);
                continue;
            }
            let on_disk = self.root.join(&path);
            let Ok(metadata) = on_disk.symlink_metadata() else {
                continue;
            };
            let Some(entries) = budget.entries.checked_sub(1) else {
                return false;
            };
            budget.entries = entries;
            if metadata.is_dir() {
                let children = on_disk.read_dir().into_iter().flatten().flatten();
                queue.extend((children.take(entries + 1)).map(|it| path.join(it.file_name())));
            } else if let Some(bytes) = budget.bytes.checked_sub(metadata.len()) {
                budget.bytes = bytes;
                self.files.push(path);
            } else {
                is_whole = false;
            }
        }
        is_whole
    }
}
