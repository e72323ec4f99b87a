//! The changed files that are worth reading line by line.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::base::text;
use crate::git::ChangeSet;
use crate::git::Entry;

/// A cheap test that a file's text must pass for a rule to have anything to say about it.
pub type Screen = fn(&str) -> bool;

/// A file whose newest version passed some rule's screen.
pub struct ScreenedFile<'a> {
    pub path: &'a str,
    pub text: Rc<str>,
    entry: &'a Entry,
    change: &'a ChangeSet<'a>,
    added: OnceCell<Vec<Vec<usize>>>,
}

pub struct Screened<'a> {
    pub change: &'a ChangeSet<'a>,
    pub entries: Vec<&'a Entry>,
    /// The files are already in the repository, as `check --all` sees them.
    pub is_inventory: bool,
}

impl<'a> Screened<'a> {
    pub fn passing(&self, screen: Screen) -> impl Iterator<Item = ScreenedFile<'a>> {
        self.change.preload(self.entries.iter().copied());
        self.entries.iter().filter_map(move |entry| {
            let text = self.change.after(entry).filter(|text| screen(text))?;
            Some(ScreenedFile {
                path: &entry.path,
                text,
                entry,
                change: self.change,
                added: OnceCell::new(),
            })
        })
    }
}

impl ScreenedFile<'_> {
    /// The file's text in each version that the change starts from.
    pub fn earlier(&self) -> impl Iterator<Item = Rc<str>> {
        self.entry
            .before
            .iter()
            .filter_map(|blob| self.change.text(blob, self.path))
    }

    /// Whether the change adds the line with this number. The first call compares the versions.
    pub fn adds(&self, line: usize) -> bool {
        let diffs = self.added.get_or_init(|| {
            self.earlier()
                .map(|old| text::added_lines(&old, &self.text))
                .collect()
        });
        diffs.iter().all(|lines| lines.binary_search(&line).is_ok())
    }
}
