//! A committed script is mostly routine, so only what it is sure to do is reported. Lines that are
//! not committed are judged as if they had been typed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::git;
use crate::shell::analysis::Step;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::origin::{Medium, Origin};
use crate::shell::programs::Options;
use crate::shell::walk::Walk;
use crate::shell::workspace::{Access, Loss, Mode, Target, Workspace, Zone};

/// What git knows of a script.
enum History {
    Committed(String),
    /// As a generated `configure` is.
    Ignored,
    New,
}

/// Asks git only where the answer changes a verdict, and each question once.
struct Sieve<'a> {
    workspace: &'a Workspace<'a>,
    histories: HashMap<PathBuf, History>,
    work: HashMap<(PathBuf, Vec<String>), bool>,
}

impl Walk<'_> {
    pub fn drop_routine(&mut self) {
        if self.following.gaps.is_empty()
            && self.analysis.steps.iter().all(|it| it.origin.is_none())
        {
            return;
        }
        let mut sieve = Sieve {
            workspace: self.workspace,
            histories: HashMap::new(),
            work: HashMap::new(),
        };
        // Steps are known by their index, so one that goes leaves an empty place.
        for step in &mut self.analysis.steps {
            if !sieve.sift(step) {
                (step.call, step.effects) = (None, Vec::new());
            }
        }
        for (origin, cause) in std::mem::take(&mut self.following.gaps) {
            if let Some(file) = &origin.script.file
                && origin.script.medium == Medium::Shell
                && !sieve.is_committed(&origin)
            {
                self.gap(format!("in `{}`, {cause}", file.name));
            }
        }
    }
}

impl Sieve<'_> {
    /// Drops the step's routine effects. False if all of it is to go.
    fn sift(&mut self, step: &mut Step) -> bool {
        let Some(origin) = &step.origin else {
            return true;
        };
        let mut unsure = origin.links().filter(|link| !link.is_sure).peekable();
        if unsure.peek().is_some()
            && (!step.effects.iter().any(|effect| self.matters(effect))
                || unsure.any(|link| self.is_committed(link)))
        {
            return false;
        }
        let is_printed = step.only_reads && step.call.is_some() && !origin.is_captured;
        step.effects.retain(|effect| match effect {
            // Code that works a path out is ordinary programming.
            Effect::File(access) if access.is_unknown() && origin.script.medium == Medium::Code => {
                false
            }
            Effect::File(access) => {
                !(self.matters(effect)
                    && self.is_routine(access, is_printed)
                    && self.is_committed(origin))
            }
            Effect::Deed(Deed::Install, _) if step.call.as_ref().is_some_and(names_no_package) => {
                !self.is_committed(origin)
            }
            Effect::Commit { .. } => !self.is_committed(origin),
            _ => true,
        });
        true
    }

    /// Whether a rule could object to the effect.
    fn matters(&self, effect: &Effect) -> bool {
        let Effect::File(access) = effect else {
            return true;
        };
        let workspace = self.workspace;
        let is_outside = |path: &PathBuf| workspace.zone(path) == Zone::Outside;
        access.mode != Mode::List
            && (workspace.aimed_secret(access).is_some()
                || access.mode.changes()
                    && (access.path().is_some_and(is_outside)
                        || workspace.guard_reached(access).is_some()
                        || workspace.loss(access).is_some()))
    }

    fn is_routine(&mut self, access: &Access, is_printed: bool) -> bool {
        if access.is_unknown() || !access.mode.changes() {
            return access.is_unknown() || !is_printed;
        }
        match self.workspace.loss(access) {
            Some(Loss::Sources) => !self.takes_work(access),
            Some(_) => false,
            // Scripts make their own env files and keys. That harms only one that is already there.
            None => {
                let is_spared =
                    access.mode == Mode::Append || access.path().is_some_and(|it| !it.exists());
                is_spared && self.workspace.aimed_secret(access).is_some()
            }
        }
    }

    /// Whether a deletion takes something that git could not bring back.
    fn takes_work(&mut self, access: &Access) -> bool {
        match &access.target {
            Target::Path(path) if path.real.starts_with(self.workspace.root.join(".git")) => true,
            Target::Path(path) if path.real.is_dir() => self.holds_work(&path.real, Vec::new()),
            Target::Path(path) => {
                let names = access
                    .glob
                    .iter()
                    .map(|glob| crate::base::paths::file_name(glob).to_owned());
                let folder = path.real.parent().filter(|_| path.real.exists());
                folder.is_some_and(|folder| self.holds_work(folder, names.collect()))
            }
            Target::Files(set) if set.is_narrowed && set.names.is_empty() => false,
            Target::Files(set) => {
                let names: Vec<String> = set.names.iter().map(|name| format!("*{name}")).collect();
                set.roots
                    .iter()
                    .any(|root| self.holds_work(root, names.clone()))
            }
            Target::Unknown(_) => false,
        }
    }

    fn holds_work(&mut self, folder: &Path, names: Vec<String>) -> bool {
        *self
            .work
            .entry((folder.to_owned(), names))
            .or_insert_with_key(|(folder, names)| {
                let mut pathspecs: Vec<&str> = names.iter().map(String::as_str).collect();
                pathspecs.extend(names.is_empty().then_some("."));
                git::changed_files(folder, &pathspecs).is_none_or(|files| !files.is_empty())
                    || git::has_untracked_files(folder, &pathspecs, false) != Some(false)
            })
    }

    /// Code that a command holds is as old as the line that it stands on.
    fn is_committed(&mut self, origin: &Origin) -> bool {
        let place = origin
            .links()
            .find_map(|link| Some((link.script.file.as_ref()?, link.line)));
        let Some((file, line)) = place else {
            return false;
        };
        let line = line.and_then(|line| file.text.lines().nth(line.saturating_sub(1)));
        match self
            .histories
            .entry(file.path.clone())
            .or_insert_with(|| history(&file.path))
        {
            History::Committed(text) => {
                line.is_none_or(|line| text.contains(line.trim().trim_end_matches(',')))
            }
            History::Ignored => true,
            History::New => false,
        }
    }
}

/// Whether an install takes only what the project declares, as `npm ci` and `pip install -e .` do.
fn names_no_package(call: &Call) -> bool {
    const VERBS: &[&str] = &["install", "i", "ci", "sync", "get", "pip"];
    let options = Options::parse(&call.args, &["-r", "--requirement", "--group", "--extra"]);
    let mut operands = options.operands.iter();
    operands.all(|word| word.starts_with('.') || VERBS.contains(&word.as_str()))
}

fn history(file: &Path) -> History {
    match git::committed_text(file) {
        Some(text) => History::Committed(text),
        None if git::is_ignored_file(file) => History::Ignored,
        None => History::New,
    }
}
