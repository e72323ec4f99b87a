//! Text that a change adds, reduced to the credentials that are new in it.

use std::rc::Rc;

use aho_corasick::AhoCorasick;

use crate::base::text;
use crate::secrets::{self, Match};

/// For one version of one file.
const MAX_SECRETS: usize = 1000;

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
    /// There are more than `MAX_SECRETS`.
    pub is_truncated: bool,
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
    pub fn new(
        path: &'a str,
        stage: Stage<'a>,
        text: &'a str,
        matches: &[Match],
        earlier: &[Rc<str>],
    ) -> Self {
        let mut probes: Vec<&str> = matches.iter().map(|found| found.probe(text)).collect();
        probes.sort_unstable();
        probes.dedup();
        let copies_before = count_each(&probes, earlier.iter().map(|old| &**old));
        let copies_now = if earlier.is_empty() {
            Vec::new()
        } else {
            count_each(&probes, [text])
        };

        let mut diffs: Option<Vec<Vec<usize>>> = None;
        let (mut line, mut counted) = (1, 0);
        let mut new: Vec<(&Match, usize)> = Vec::new();
        for found in matches {
            line += text::line_number(&text[counted..], found.span.start - counted) - 1;
            counted = found.span.start;
            let value = probes.partition_point(|probe| *probe < found.probe(text));
            let is_new = copies_before[value] == 0
                || copies_now[value] > copies_before[value] && {
                    let diffs = diffs.get_or_insert_with(|| {
                        earlier
                            .iter()
                            .map(|old| text::added_lines(old, text))
                            .collect()
                    });
                    diffs.iter().all(|lines| lines.binary_search(&line).is_ok())
                };
            new.extend(is_new.then_some((found, line)));
        }
        let is_truncated = new.len() > MAX_SECRETS;
        if is_truncated {
            new.sort_by_key(|(found, _)| !found.sure);
            new.truncate(MAX_SECRETS);
        }
        let secret = |(found, line): (&Match, usize)| AddedSecret {
            found: found.clone(),
            line,
            head_line: Some(line),
            marker: marker(text, found, stage, earlier),
        };
        Self {
            path,
            stage,
            text,
            secrets: new.into_iter().map(secret).collect(),
            is_truncated,
        }
    }

    /// Follows each secret into the newest version of the file, where a comment would go.
    pub fn locate_in(&mut self, newest: Option<&str>) {
        if newest == Some(self.text) {
            return;
        }
        for secret in &mut self.secrets {
            let offset = newest
                .and_then(|newest| Some((newest, newest.find(secret.found.probe(self.text))?)));
            secret.head_line = offset.map(|(newest, offset)| text::line_number(newest, offset));
            let marked_later = offset
                .is_some_and(|(newest, offset)| secrets::marker_before(newest, offset).is_some());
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
        starts
            .filter(|offset| secrets::marker_before(text, *offset).is_some())
            .count()
    };
    let was_marked = || {
        !lead.is_empty()
            && earlier
                .iter()
                .any(|old| marked_lines(old) >= marked_lines(text))
    };
    if stage == Stage::Existing || was_marked() {
        Marker::Established
    } else {
        Marker::Added
    }
}

/// How often each of the values occurs in all the texts together.
fn count_each<'a>(values: &[&str], texts: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let mut counts = vec![0; values.len()];
    for text in texts {
        for found in AhoCorasick::new(values)
            .iter()
            .flat_map(|searcher| searcher.find_overlapping_iter(text))
        {
            counts[found.pattern().as_usize()] += 1;
        }
    }
    counts
}
