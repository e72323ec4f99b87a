//! What a delete would cost.

use std::path::{Component, Path};

use super::{Access, FileSet, Mode, Target, Visibility, Workspace, Zone};
use crate::base::paths;
use crate::base::wildcard;
use crate::git;
use crate::shell::value::UNKNOWN;

pub enum Loss {
    /// The system, a home folder or the project itself.
    Everything(&'static str),
    Outside,
    UnknownPath,
    Sources,
    /// What git has no copy of and no build makes, such as "a database or its state".
    Data(&'static str),
}

/// Folders and files that a tool makes again.
#[rustfmt::skip]
const DISPOSABLE: &[&str] = &[
    "node_modules", "dist", "build", "target", "out", "coverage", "htmlcov", "tmp", "temp", "obj",
    "vendor", "venv", "scratch", "logs", "__pycache__", "CMakeFiles", "DerivedData", "Pods",
    "test-results", "playwright-report", "storybook-static", "_build", "_site", ".venv", ".next",
    ".nuxt", ".output", ".turbo", ".cache", ".parcel-cache", ".svelte-kit", ".vite", ".expo",
    ".gradle", ".tox", ".nox", ".coverage", ".nyc_output", ".tmp", ".terraform", ".DS_Store",
    "Thumbs.db", "nohup.out", ".*_cache", ".eslintcache", "*.egg-info", "*.tsbuildinfo", "*.log",
    "*.tmp", "*.temp", "*.bak", "*.orig", "*.rej", "*.swp", "*~", "*.pyc", "*.pyo", "*.o",
    "*.class", "*.out", "*.pid", "*.map", ".angular", ".astro", ".docusaurus", ".dart_tool",
    ".hypothesis", ".eggs", ".build", ".wrangler", ".serverless", ".ipynb_checkpoints",
    "bower_components", "cmake-build-*", "*.py[co]", "*.py[cod]", "*.swo", "*.gcda", "*.gcno",
    "*.profraw", "*.tgz", ".coverage.*", "*.log.*",
];
/// Disposable names that are also used for real work. They do not clear a partly unknown path.
const AMBIGUOUS: &[&str] = &["tmp", "temp", "vendor", "logs", "out"];
/// These hold sources even if they are absent now: an earlier part of the command may bring them.
#[rustfmt::skip]
const SOURCE_FOLDERS: &[&str] = &[
    "src", "source", "app", "apps", "packages", "crates", "components", "migrations", "test",
    "tests", "spec", "docs", "scripts",
];
/// The parts of `.git` that cannot be fetched or made again.
const GIT_HISTORY: &[&str] = &["objects", "refs", "logs", "HEAD", "packed-refs", "index"];
const SHARED_TEMP: &[&str] = &["/tmp", "/var/tmp", "/private/tmp"];
const MATCHES_ALL: &[&str] = &["*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"];
/// How many sources a selective glob, such as `old-*.ts`, may take.
const FEW: usize = 3;
#[rustfmt::skip]
const SYSTEM_FOLDERS: &[&str] = &[
    "bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "proc", "run", "sbin", "sys", "usr",
    "System", "Library", "Applications", "Windows", "Program Files",
];

pub fn is_disposable(name: &str) -> bool {
    DISPOSABLE
        .iter()
        .any(|&known| known == name || known.contains('*') && wildcard::matches(known, name))
}

fn is_shared_temp(folder: &Path) -> bool {
    let mut shared = SHARED_TEMP.iter();
    shared.any(|name| paths::real(&paths::native(name)) == folder)
}

impl Workspace<'_> {
    pub fn loss(&self, access: &Access) -> Option<Loss> {
        match &access.target {
            _ if !access.mode.removes() => None,
            Target::Path(path) if access.mode == Mode::Move => {
                self.everything(&path.real).map(Loss::Everything)
            }
            _ if access.mode == Mode::Move => None,
            Target::Path(path) if !paths::can_exist(&path.real) => Some(Loss::UnknownPath),
            Target::Path(path) => self.loss_of_path(&path.real, access).or_else(|| {
                let is_reached = access.mode == Mode::DeleteTree || path.real.is_file();
                (is_reached && self.zone(&path.real) == Zone::Project)
                    .then(|| self.ignored_data(&path.real).map(Loss::Data))?
            }),
            Target::Files(set) => self.loss_of_set(set, access.mode),
            Target::Unknown(name) => {
                (!self.is_surely_disposable(name)).then_some(Loss::UnknownPath)
            }
        }
    }

    /// Whether the known start or end of a path shows that nothing of value is there.
    fn is_surely_disposable(&self, name: &str) -> bool {
        let known_length = name
            .split(UNKNOWN)
            .next()
            .and_then(|start| start.rfind('/'))
            .map_or(0, |slash| slash + 1);
        let (folder, rest) = name.split_at(known_length);
        let in_disposable_folder = if Path::new(folder).has_root() {
            let folder = super::real(&paths::native(folder));
            match self.zone(&folder) {
                Zone::Project => self.name_of(&folder).split('/').any(is_disposable),
                zone => zone == Zone::Temp,
            }
        } else {
            !folder.contains("..") && folder.split('/').any(is_disposable)
        };
        let last = paths::file_name(name.trim_end_matches('/'));
        in_disposable_folder && !rest.contains("..")
            || is_disposable(last) && !AMBIGUOUS.contains(&last)
    }

    /// What the folder is, if it is one that must never go.
    pub fn everything(&self, path: &Path) -> Option<&'static str> {
        let parts: Vec<_> = path
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .map(|part| part.as_os_str().to_string_lossy())
            .collect();
        let is_system = |name: &str| {
            let mut known = SYSTEM_FOLDERS.iter();
            known.any(|known| known.eq_ignore_ascii_case(name))
        };
        match &parts[..] {
            [] => Some("the whole file system"),
            _ if self
                .home
                .as_ref()
                .is_some_and(|home| home.starts_with(path)) =>
            {
                Some("the home folder")
            }
            _ if self.root.starts_with(path) => Some("the whole project"),
            _ if path == self.root.join(".git") => Some("the project's history"),
            [_] => Some("a top-level folder of the system"),
            [top, _] if top == "home" || top.eq_ignore_ascii_case("users") => Some("a home folder"),
            [top, _]
                if (is_system(top) || top == "var")
                    && self.zone(path) == Zone::Outside
                    && !path.is_file() =>
            {
                Some("a system folder")
            }
            [top, local, name] if top == "usr" && local == "local" && is_system(name) => {
                Some("a system folder")
            }
            _ => None,
        }
    }

    fn loss_of_path(&self, path: &Path, access: &Access) -> Option<Loss> {
        let is_tree = access.mode == Mode::DeleteTree;
        let pattern = access
            .glob
            .as_deref()
            .map(|glob| paths::file_name(glob.trim_end_matches('/')));
        let takes_all = pattern.is_some_and(|pattern| MATCHES_ALL.contains(&pattern));
        let emptied = path.parent().filter(|folder| {
            takes_all
                && (is_tree || folder.parent().is_none())
                && (self.zone(folder) != Zone::Temp || self.root.starts_with(folder))
        });
        if let Some(what) = emptied
            .into_iter()
            .chain(is_tree.then_some(path))
            .find_map(|folder| self.everything(folder))
        {
            return Some(Loss::Everything(what));
        }
        let name = self.name_of(path);
        match self.zone(path) {
            // Other programs keep their files there too.
            Zone::Temp if takes_all && path.parent().is_some_and(is_shared_temp) => {
                Some(Loss::Outside)
            }
            Zone::Temp => None,
            Zone::Outside | Zone::Trusted => Some(Loss::Outside),
            Zone::Project if name.starts_with(".git/") => {
                let is_history = name
                    .split('/')
                    .nth(1)
                    .is_some_and(|part| GIT_HISTORY.contains(&part));
                (is_history && !name.ends_with(".lock")).then_some(Loss::Sources)
            }
            Zone::Project if is_tree && path.is_dir() && !path.is_symlink() => {
                self.holds_sources(path).then_some(Loss::Sources)
            }
            Zone::Project if is_tree && !path.exists() && !name.split('/').any(is_disposable) => {
                SOURCE_FOLDERS
                    .contains(&paths::file_name(&name))
                    .then_some(Loss::Sources)
            }
            Zone::Project
                if pattern.is_some() && path.is_file() && !name.split('/').any(is_disposable) =>
            {
                let siblings = FileSet {
                    names: pattern.map(String::from).into_iter().collect(),
                    max_depth: Some(1),
                    ..FileSet::default()
                };
                let is_bulk = takes_all || pattern.is_some_and(|pattern| pattern.starts_with("*."));
                let folder = path.parent()?;
                (self.sources_in(&siblings, folder) > if is_bulk { 0 } else { FEW })
                    .then_some(Loss::Sources)
            }
            Zone::Project => None,
        }
    }

    fn holds_sources(&self, folder: &Path) -> bool {
        let is_rebuilt = self.name_of(folder).split('/').any(is_disposable);
        match self.visible_files(folder) {
            Some(files) => files.iter().any(|file| {
                file.is_tracked || !is_rebuilt && !file.path.split('/').any(is_disposable)
            }),
            None => {
                !is_rebuilt
                    && folder
                        .read_dir()
                        .is_ok_and(|mut entries| entries.next().is_some())
            }
        }
    }

    /// How many files of the set, in one folder, could not simply be made again.
    fn sources_in(&self, set: &FileSet, folder: &Path) -> usize {
        let selected = |path: &str| {
            (set.max_depth.is_none() || !path.contains('/'))
                && set
                    .names
                    .iter()
                    .any(|glob| wildcard::matches(glob, paths::file_name(path)))
        };
        match self.visible_files(folder) {
            Some(files) => files.iter().filter(|file| selected(&file.path)).count(),
            None => FileSet {
                roots: vec![folder.to_owned()],
                visibility: Visibility::All,
                ..set.clone()
            }
            .list()
            .map_or(usize::MAX, |files| files.len()),
        }
    }

    /// Remembered, because a glob asks about the same folder once for each of its files.
    pub(super) fn visible_files(&self, folder: &Path) -> Option<std::rc::Rc<[git::VisibleFile]>> {
        let mut listings = self.listings.borrow_mut();
        listings
            .entry(folder.to_owned())
            .or_insert_with(|| git::visible_files(folder, true).map(Into::into))
            .clone()
    }

    fn loss_of_set(&self, set: &FileSet, mode: Mode) -> Option<Loss> {
        let only_disposable = !set.names.is_empty()
            && set
                .names
                .iter()
                .all(|glob| is_disposable(glob) || is_disposable(&glob.replace('*', "x")));
        let takes_all = set.names.iter().all(|glob| glob == "*")
            && !set.is_narrowed
            && !set.has_exclusions()
            && set.visibility == Visibility::All;
        set.roots
            .iter()
            .find_map(|root| match (self.everything(root), self.zone(root)) {
                (Some(what), zone)
                    if takes_all
                        && (zone != Zone::Temp || self.root.starts_with(root))
                        && (mode == Mode::DeleteTree || set.max_depth.is_none()) =>
                {
                    Some(Loss::Everything(what))
                }
                (_, Zone::Temp) => None,
                (_, Zone::Outside | Zone::Trusted) => Some(Loss::Outside),
                (_, Zone::Project) => (!only_disposable
                    && root.exists()
                    && (!root.is_dir() || self.holds_sources(root)))
                .then_some(Loss::Sources),
            })
    }
}
