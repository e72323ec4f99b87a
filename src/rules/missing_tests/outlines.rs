//! The outlines of files after the change. Each is parsed once, and several at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::base::{text, threads};
use crate::git::ChangeSet;
use crate::source::references::Outline;

/// Bounds how much text is held at once.
pub const BATCH: usize = 64;

pub struct Outlines<'a> {
    pub change: &'a ChangeSet<'a>,
    parsed: RefCell<HashMap<&'a str, Rc<Outline>>>,
}

impl<'a> Outlines<'a> {
    pub fn new(change: &'a ChangeSet<'a>) -> Self {
        Self {
            change,
            parsed: RefCell::default(),
        }
    }

    pub fn get(&self, path: &'a str) -> Rc<Outline> {
        self.load(&[path]);
        self.parsed.borrow()[path].clone()
    }

    /// Parses side by side what `get` would parse one by one.
    pub fn load(&self, paths: &[&'a str]) {
        let mut missing = paths.to_vec();
        missing.retain(|path| !self.parsed.borrow().contains_key(path));
        missing.sort_unstable();
        missing.dedup();
        self.change
            .preload(missing.iter().filter_map(|path| self.change.file(path)));
        for batch in missing.chunks(BATCH) {
            let texts: Vec<Rc<str>> = batch.iter().map(|path| self.text(path)).collect();
            let files: Vec<(&str, &str)> = batch
                .iter()
                .copied()
                .zip(texts.iter().map(Rc::as_ref))
                .collect();
            let outlines = threads::map_on_cores(&files, &|(path, text)| Outline::of(path, text));
            let outlines = outlines.into_iter().map(Rc::new);
            self.parsed
                .borrow_mut()
                .extend(batch.iter().copied().zip(outlines));
        }
    }

    /// Empty for a file that is not text.
    pub fn text(&self, path: &str) -> Rc<str> {
        match self.change.file(path) {
            Some(file) => self.change.after(file),
            None => self.change.head_text(path),
        }
        .unwrap_or_default()
    }

    /// Whether the change adds or edits a test inside this source.
    pub fn changes_inline_tests(&self, path: &'a str) -> bool {
        let tests = &self.get(path).inline_tests;
        let Some(file) = self.change.file(path).filter(|_| !tests.is_empty()) else {
            return false;
        };
        let before = self.change.before(file).unwrap_or_default();
        let added = text::added_lines(&before, &self.text(path));
        tests.iter().any(|test| {
            let first = added.get(added.partition_point(|line| line < test.start()));
            first.is_some_and(|line| test.contains(line))
        })
    }
}
