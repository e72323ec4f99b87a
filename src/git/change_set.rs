//! A change as a whole: which files differ between two versions, read only when a rule asks.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;

use super::nested::gitlinks;
use super::{Blob, Commit, Entry, MAX_TEXT_BYTES, Repo, Revision, TreeFile};

const CACHE_BYTES: usize = 16 << 20;
const WORTH_A_PROCESS: usize = 16;

pub struct ChangeSet<'a> {
    /// The changed files, sorted by path, with renames paired up.
    pub files: Vec<Entry>,
    /// The commits that made the change, parents first. Empty for uncommitted work.
    pub commits: &'a [Commit],
    /// The submodules that were added, removed, moved to another commit or edited.
    submodules: Vec<Entry>,
    submodule_paths: OnceCell<Vec<String>>,
    repo: &'a Repo,
    head: Revision,
    head_files: OnceCell<Vec<TreeFile>>,
    cache: RefCell<(HashMap<String, Rc<str>>, usize)>,
    /// What could not be read. Rules see only an absent text; the report gets a gap.
    problems: RefCell<BTreeSet<String>>,
}

impl<'a> ChangeSet<'a> {
    pub fn new(
        repo: &'a Repo,
        mut files: Vec<Entry>,
        head: Revision,
        commits: &'a [Commit],
    ) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let (submodules, files) = files
            .into_iter()
            .partition(|file| file.before.is_empty() && file.after.is_none());
        Self {
            files,
            submodules,
            submodule_paths: OnceCell::new(),
            commits,
            repo,
            head,
            head_files: OnceCell::new(),
            cache: RefCell::default(),
            problems: RefCell::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.submodules.is_empty()
    }

    /// Every path that the change may touch: both names of a renamed file, and all in a changed submodule.
    pub fn touched_paths(&self) -> impl Iterator<Item = &str> {
        let in_submodules = self.submodule_paths.get_or_init(|| {
            let listed = self
                .submodules
                .iter()
                .filter_map(|it| self.or_gap(self.repo.paths_in_nested(&it.path)));
            listed.flatten().collect()
        });
        let names = self
            .files
            .iter()
            .flat_map(|file| file.renamed_from.iter().chain([&file.path]));
        names.chain(in_submodules).map(String::as_str)
    }

    /// The files of the submodules that are checked out, changed or not.
    pub fn files_in_submodules(&self) -> Vec<String> {
        let staged = self
            .repo
            .run(&["ls-files", "-z", "--stage"])
            .unwrap_or_default();
        let folders = gitlinks(&staged).map(|(_, name)| String::from_utf8_lossy(name));
        folders
            .flat_map(|folder| self.repo.paths_in_nested(&folder).unwrap_or_default())
            .collect()
    }

    pub fn file(&self, path: &str) -> Option<&Entry> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }

    /// The file's text before the change; `None` if it is new or not text.
    pub fn before(&self, file: &Entry) -> Option<Rc<str>> {
        self.text(file.before.first()?, &file.path)
    }

    /// The file's text after the change; `None` if it was deleted or is not text.
    pub fn after(&self, file: &Entry) -> Option<Rc<str>> {
        self.text(file.after.as_ref()?, &file.path)
    }

    /// Every file after the change, sorted by path. The first call starts git.
    pub fn head_files(&self) -> &[TreeFile] {
        self.head_files
            .get_or_init(|| self.or_gap(self.repo.files(&self.head)).unwrap_or_default())
    }

    pub fn head_file(&self, path: &str) -> Option<&TreeFile> {
        let files = self.head_files();
        files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &files[index])
    }

    pub fn head_text(&self, path: &str) -> Option<Rc<str>> {
        self.text(&self.head_file(path)?.blob, path)
    }

    /// The text that a path had before the change, whether or not the change touches it.
    pub fn base_text(&self, path: &str) -> Option<Rc<str>> {
        let changed = self.file(path);
        let renamed = || {
            let mut files = self.files.iter();
            files.find(|file| file.renamed_from.as_deref() == Some(path))
        };
        match changed {
            Some(file) if file.renamed_from.is_none() => self.before(file),
            Some(_) => self.before(renamed()?),
            None => self.head_text(path).or_else(|| self.before(renamed()?)),
        }
    }

    /// The files under a folder after the change.
    pub fn head_files_in(&self, folder: &str) -> &[TreeFile] {
        let prefix = crate::base::paths::join(folder, "");
        let files = self.head_files();
        let rest = &files[files.partition_point(|file| file.path < prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// The text of a blob; `path` names it if it cannot be read.
    pub fn text(&self, blob: &str, path: &str) -> Option<Rc<str>> {
        if let Some(text) = self.cache.borrow().0.get(blob) {
            return Some(text.clone());
        }
        let text: Rc<str> = self
            .accept(self.or_gap(self.repo.blob(blob))?, path)?
            .into();
        self.remember(blob, text.clone());
        Some(text)
    }

    /// Hands over each blob in order. A few come from the git process that the rules will use, and are kept for them.
    pub fn stream(&self, ids: &[&str], receive: &mut dyn FnMut(usize, Blob)) -> Result<()> {
        if ids.len() > WORTH_A_PROCESS {
            return self.repo.stream_blobs(ids, receive);
        }
        for (index, id) in ids.iter().enumerate() {
            let blob = self.repo.blob(id)?;
            if let Blob::Text(text) = &blob
                && text.len() <= CACHE_BYTES / WORTH_A_PROCESS
            {
                self.remember(id, text.as_str().into());
            }
            receive(index, blob);
        }
        Ok(())
    }

    /// Reads both versions of many files in one pass, so that `before` and `after` need not wait for
    /// git once for each. What cannot be read is left for them to report.
    pub fn preload<'f>(&self, files: impl IntoIterator<Item = &'f Entry>) {
        let blobs = files
            .into_iter()
            .flat_map(|file| file.before.iter().chain(&file.after))
            .map(String::as_str);
        let ids: Vec<&str> = blobs
            .filter(|blob| !self.cache.borrow().0.contains_key(*blob))
            .collect();
        if ids.len() > WORTH_A_PROCESS {
            let _ = self.repo.stream_blobs(&ids, |index, blob| match blob {
                Blob::Text(text) if self.cache.borrow().1 + text.len() <= CACHE_BYTES => {
                    self.remember(ids[index], text.into())
                }
                _ => {}
            });
        }
    }

    /// Reads many files of the newest version in one pass, much faster than one by one.
    pub fn read_each(&self, files: &[&TreeFile], mut receive: impl FnMut(&TreeFile, &str)) {
        let ids: Vec<&str> = files.iter().map(|file| file.blob.as_str()).collect();
        self.or_gap(self.repo.stream_blobs(&ids, |index, blob| {
            if let Some(text) = self.accept(blob, &files[index].path) {
                receive(files[index], &text);
            }
        }));
    }

    /// The blob's text, or a gap if it should have had one.
    pub fn accept(&self, blob: Blob, path: &str) -> Option<String> {
        let problem = match blob {
            Blob::Text(text) => return Some(text),
            Blob::Binary => return None,
            Blob::TooLarge => format!(
                "{path} was not checked: it is text of more than {} MiB",
                MAX_TEXT_BYTES >> 20
            ),
            Blob::Missing => {
                format!("{path} was not checked: its content is missing from this clone")
            }
        };
        self.problems.borrow_mut().insert(problem);
        None
    }

    pub fn take_problems(&self) -> BTreeSet<String> {
        self.problems.take()
    }

    fn remember(&self, blob: &str, text: Rc<str>) {
        let (texts, bytes) = &mut *self.cache.borrow_mut();
        if *bytes + text.len() > CACHE_BYTES {
            texts.clear();
            *bytes = 0;
        }
        *bytes += text.len();
        texts.insert(blob.to_owned(), text);
    }

    fn or_gap<T>(&self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.problems.borrow_mut().insert(format!("{error:#}")))
            .ok()
    }
}
