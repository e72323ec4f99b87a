//! Words and places the findings about one change.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::gates::{Loss, Reader};
use crate::base::finding::Level;
use crate::git::ChangeSet;
use crate::rules::edit::{Edit, Unreadable, Versions, code};
use crate::rules::{Draft, Sink};

pub struct Review<'a, 'b> {
    pub change: &'a ChangeSet<'a>,
    /// Why a loosening of the settings at hand matters.
    pub risk: &'static str,
    sink: &'a mut Sink<'b>,
    /// Several kinds of settings share a file such as `package.json`, and one report is enough.
    unreadable: HashSet<String>,
}

/// One way in which settings got looser.
pub struct Loosening {
    message: String,
    /// They end the message. With none, there is nothing to report.
    names: Option<Vec<String>>,
    /// Text on the line that is to blame.
    pub needle: String,
    ceiling: Level,
}

impl Loosening {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            names: None,
            needle: String::new(),
            ceiling: Level::Deny,
        }
    }

    pub fn listing(
        lead: impl Into<String>,
        names: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
        Self {
            needle: names.first().cloned().unwrap_or_default(),
            names: Some(names),
            ..Self::new(lead)
        }
    }

    pub fn at(mut self, needle: &str) -> Self {
        needle.clone_into(&mut self.needle);
        self
    }

    /// Points at the last part of a dotted key.
    pub fn at_key(self, key: &str) -> Self {
        self.at(key.rsplit('.').next().unwrap_or(key))
    }

    /// What is unlikely to hide a fault is only a warning.
    pub fn minor_if(mut self, is_minor: bool) -> Self {
        if is_minor {
            self.ceiling = Level::Warn;
        }
        self
    }
}

impl<'a, 'b: 'a> Review<'a, 'b> {
    pub fn new(change: &'a ChangeSet<'a>, sink: &'a mut Sink<'b>) -> Self {
        Self {
            change,
            risk: "",
            sink,
            unreadable: HashSet::new(),
        }
    }

    pub fn gate_reader(&self) -> Reader<'a> {
        // The commands are only read, so no folder on this machine is theirs.
        Reader::new(self.change, self.sink.policy.workspace(PathBuf::new()))
    }

    pub fn report(&mut self, edit: &Edit, loosening: Loosening) {
        let Loosening {
            message,
            names,
            needle,
            ceiling,
        } = loosening;
        if names.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        let help = format!(
            "{} Restore it, or have a person approve the change if it is intended.",
            self.risk
        );
        let draft = Draft::new(message, help).naming(names.unwrap_or_default());
        self.sink
            .push(edit.point_at(&needle, draft.at_most(ceiling)));
    }

    /// Reports the gates that were weakened one by one, and those removed from one place together.
    pub fn report_losses(&mut self, edits: &[Edit], losses: &[Loss]) {
        let is_same_removal = |a: &Loss, b: &Loss| {
            a.limit.is_none() && b.limit.is_none() && a.path == b.path && a.place == b.place
        };
        for group in losses.chunk_by(is_same_removal) {
            let Loss {
                path,
                place,
                text,
                limit,
                ..
            } = &group[0];
            let loosening = match limit {
                Some(limit) => {
                    let gate = code(text);
                    Loosening::new(format!("{gate} in {place} {}", limit.effect)).at(&limit.needle)
                }
                None => {
                    // What matters comes first, since only a few are shown.
                    let mut removed: Vec<&Loss> = group.iter().collect();
                    removed.sort_by_key(|loss| loss.is_minor);
                    removed.dedup_by_key(|loss| &loss.text);
                    Loosening::listing(
                        format!("{place} no longer runs"),
                        removed.iter().map(|it| &it.text),
                    )
                }
            };
            if let Some(edit) = edits.iter().find(|edit| edit.path == path) {
                self.report(
                    edit,
                    loosening.minor_if(group.iter().all(|loss| loss.is_minor)),
                );
            }
        }
    }

    /// Both versions, unless one cannot be read, which is then reported.
    pub fn parse<T>(
        &mut self,
        edit: &Edit,
        parse: impl Fn(&str, &str) -> Result<T>,
    ) -> Option<Versions<T>> {
        let versions = edit.parse(|path, text, _| parse(path, text));
        versions
            .map_err(|reason| self.report_unreadable(edit, reason))
            .ok()
    }

    pub fn report_unreadable(&mut self, edit: &Edit, reason: Unreadable) {
        if !self.unreadable.insert(edit.path.to_owned()) {
            return;
        }
        match reason {
            Unreadable::Broken(error) => {
                let message =
                    format!("the file no longer parses, so its settings do not apply: {error}");
                self.report(edit, Loosening::new(message));
            }
            Unreadable::NotCompared(error) => {
                self.sink
                    .gap(format!("{} was not compared: {error:#}", edit.path));
            }
        }
    }
}
