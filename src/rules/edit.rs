//! Both versions of a file of settings.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::{Error, Result};

use super::Draft;
use crate::base::documents::PastLimit;
use crate::base::text;
use crate::git::ChangeSet;
use crate::project::{self, ReadFile};

/// A rename to a name that its tool does not read is a deletion.
pub struct Edit<'a> {
    pub path: &'a str,
    pub old_path: &'a str,
    pub before: Option<Rc<str>>,
    pub after: Option<Rc<str>>,
    change: &'a ChangeSet<'a>,
    added_lines: OnceCell<Vec<usize>>,
}

/// `None` for a version that is absent, or that was broken before the change.
pub struct Versions<T> {
    pub before: Option<T>,
    pub after: Option<T>,
}

impl<T> Versions<T> {
    pub fn of(before: Option<Result<T>>, after: Option<Result<T>>) -> Result<Self, Unreadable> {
        match (before.transpose(), after.transpose()) {
            (Err(error), _) | (_, Err(error)) if error.is::<PastLimit>() => {
                Err(Unreadable::NotCompared(error))
            }
            (before, Ok(after)) => Ok(Self {
                before: before.ok().flatten(),
                after,
            }),
            (Ok(Some(_)), Err(error)) => Err(Unreadable::Broken(error)),
            (_, Err(error)) => Err(Unreadable::NotCompared(error.context("it does not parse"))),
        }
    }
}

pub enum Unreadable {
    /// It parsed before the change.
    Broken(Error),
    /// Nothing is known about what changed.
    NotCompared(Error),
}

/// The edits of the files that `is_wanted` accepts, apart from those in samples.
pub fn edits<'a>(change: &'a ChangeSet, is_wanted: impl Fn(&str) -> bool) -> Vec<Edit<'a>> {
    let counts = |path: &str| is_wanted(path) && !project::is_sample(path);
    let mut edits = Vec::new();
    for file in change.files.iter().filter(|file| !file.is_symlink) {
        let old_path = file.renamed_from.as_deref().unwrap_or(&file.path);
        let before = counts(old_path).then(|| change.before(file)).flatten();
        let after = counts(&file.path).then(|| change.after(file)).flatten();
        if before != after {
            edits.push(Edit {
                path: if after.is_some() {
                    &file.path
                } else {
                    old_path
                },
                old_path,
                before,
                after,
                change,
                added_lines: OnceCell::new(),
            });
        }
    }
    edits
}

impl Edit<'_> {
    /// `parse` is given each version's path and text, and the other files of that version.
    pub fn parse<T>(
        &self,
        parse: impl Fn(&str, &str, ReadFile) -> Result<T>,
    ) -> Result<Versions<T>, Unreadable> {
        let change = self.change;
        let before = self
            .before
            .as_deref()
            .map(|text| parse(self.old_path, text, &|it| change.base_text(it)));
        let after = self
            .after
            .as_deref()
            .map(|text| parse(self.path, text, &|it| change.head_text(it)));
        Versions::of(before, after)
    }

    /// Points at a line that holds `needle`, a new one if there is one.
    pub fn point_at(&self, needle: &str, draft: Draft) -> Draft {
        let draft = draft.path(self.path);
        let Some(after) = self.after.as_deref().filter(|_| !needle.is_empty()) else {
            return draft;
        };
        let before = self.before.as_deref().unwrap_or_default();
        let added = self
            .added_lines
            .get_or_init(|| text::added_lines(before, after));
        let lines = (1..)
            .zip(after.lines())
            .filter(|(_, line)| line.contains(needle));
        match lines.min_by_key(|(number, _)| added.binary_search(number).is_err()) {
            Some((number, _)) => draft.line(number),
            None => draft,
        }
    }
}

/// A value of the user's for a message. It is not shortened, which could cut a secret short of its redaction.
pub fn code(value: &str) -> String {
    let words: Vec<&str> = value.split_whitespace().collect();
    format!("`{}`", words.join(" ").replace('`', "'"))
}
