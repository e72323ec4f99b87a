//! Text that a change adds, reduced to the credentials that are new in it.

use std::collections::HashMap;
use std::rc::Rc;

use crate::secrets::{self, Match};
use crate::text;

/// How far the content has come, which decides what the remedy is.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage<'a> {
    Uncommitted,
    Commit(&'a str),
    /// Already in the repository, as `check --all` sees it.
    Existing,
}

impl<'a> Stage<'a> {
    pub fn commit_id(self) -> Option<&'a str> {
        match self {
            Self::Commit(id) => Some(id),
            _ => None,
        }
    }
}

/// An inline exception, such as `banister:allow`, on a secret's line.
#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    None,
    /// The change itself adds it.
    Added,
    Established,
}

pub struct AddedText<'a> {
    pub path: &'a str,
    pub stage: Stage<'a>,
    pub text: &'a str,
    pub secrets: Vec<AddedSecret>,
}

pub struct AddedSecret {
    pub found: Match,
    pub line: usize,
    /// Its line in the newest version of the file, if it is still there.
    pub head_line: Option<usize>,
    pub marker: Marker,
}

impl<'a> AddedText<'a> {
    /// Keeps the `matches` in `text` that none of the `earlier` versions accounts for.
    ///
    /// Values are compared, not only lines, so reformatting around an old secret adds nothing.
    pub fn new(path: &'a str, stage: Stage<'a>, text: &'a str, matches: &[Match], earlier: &[Rc<str>]) -> Self {
        let mut by_value: HashMap<String, Vec<&Match>> = HashMap::new();
        for found in matches {
            by_value.entry(found.identity(text)).or_default().push(found);
        }
        let mut added: Option<Vec<Vec<usize>>> = None;
        let mut secrets = Vec::new();
        for occurrences in by_value.into_values() {
            let probe = occurrences[0].probe(text);
            let copies = |text: &str| memchr::memmem::find_iter(text.as_bytes(), probe).count();
            let copies_before: usize = earlier.iter().map(|old| copies(old)).sum();
            if copies_before > 0 && copies_before >= copies(text) {
                continue;
            }
            for found in occurrences {
                let line = text::line_number(text, found.span.start);
                if copies_before > 0 {
                    let diffs =
                        added.get_or_insert_with(|| earlier.iter().map(|old| text::added_lines(old, text)).collect());
                    if !diffs.iter().all(|lines| lines.binary_search(&line).is_ok()) {
                        continue;
                    }
                }
                secrets.push(AddedSecret {
                    found: found.clone(),
                    line,
                    head_line: Some(line),
                    marker: marker(text, found, stage, earlier),
                });
            }
        }
        secrets.sort_by_key(|secret| secret.found.span.start);
        Self { path, stage, text, secrets }
    }

    /// Follows each secret into the newest version of the file, where a comment would go.
    pub fn locate_in(&mut self, newest: Option<&str>) {
        if newest == Some(self.text) {
            return;
        }
        for secret in &mut self.secrets {
            let offset = newest.and_then(|newest| Some((newest, newest.find(secret.found.probe(self.text))?)));
            secret.head_line = offset.map(|(newest, offset)| text::line_number(newest, offset));
            let marked_later = offset.is_some_and(|(newest, offset)| secrets::marker_before(newest, offset).is_some());
            if marked_later && secret.marker == Marker::None {
                secret.marker = Marker::Added;
            }
        }
    }
}

/// A marker is established if the same line, but for its value, already carried it.
fn marker(text: &str, found: &Match, stage: Stage, earlier: &[Rc<str>]) -> Marker {
    let Some(lead) = secrets::marker_before(text, found.span.start) else {
        return Marker::None;
    };
    let marked_lines = |text: &str| {
        let starts = text.match_indices(lead).map(|(offset, _)| offset);
        starts.filter(|offset| secrets::marker_before(text, *offset).is_some()).count()
    };
    let was_marked = || !lead.is_empty() && earlier.iter().any(|old| marked_lines(old) >= marked_lines(text));
    if stage == Stage::Existing || was_marked() { Marker::Established } else { Marker::Added }
}
