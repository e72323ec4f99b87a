//! Credentials under the name of a column: in CSV, a Markdown table or an SQL `INSERT`.

use std::ops::Range;

use super::{has_candidate, is_candidate};
use crate::base::{paths, text};
use crate::secrets::assignment::Assigned;
use crate::secrets::names::{self, Clarity, Credential, Meaning};
use crate::secrets::{Findings, assigned, public};

const PADDING: [char; 8] = [' ', '\r', '\n', '"', '\'', '`', '[', ']'];
/// A longer line is no heading.
const MAX_HEADING: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Separated,
    Markdown,
    Sql,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        match paths::extension(path) {
            "csv" | "tsv" => Some(Self::Separated),
            "md" | "mdx" => Some(Self::Markdown),
            "sql" => Some(Self::Sql),
            _ => None,
        }
    }

    /// For parts of a file, whose heading may be any distance above them.
    pub fn may_hold_values(self, parts: &str) -> bool {
        let is_row = |line: &&str| self != Self::Markdown || line.starts_with('|');
        let mut cells = parts
            .lines()
            .filter(is_row)
            .flat_map(|it| it.split(['|', ';', '`']));
        cells.any(has_candidate)
    }

    /// Whether the name may be that of a column.
    pub fn may_head_column(self, text: &str, name: &Range<usize>) -> bool {
        let rest = text[name.end..].trim_start_matches([' ', '"', '`', ']']);
        match self {
            Self::Separated => name.end < MAX_HEADING && !text[..name.start].contains('\n'),
            Self::Markdown => rest.starts_with('|'),
            Self::Sql => rest.starts_with([',', ')', '\r', '\n']),
        }
    }
}

pub fn find(findings: &mut Findings, format: Format) {
    let text = findings.text;
    let mut start = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        start += line.len();
        start - line.len()..start
    });
    match format {
        Format::Separated => {
            let heading = &text[text::line_span(text, 0)];
            let separator = [b';', b'\t', b',']
                .into_iter()
                .max_by_key(|it| heading.bytes().filter(|byte| byte == it).count());
            in_rows(findings, lines, separator.unwrap_or(b','));
        }
        Format::Markdown => {
            let lines: Vec<_> = lines.collect();
            let is_row = |line: &Range<usize>| text[line.clone()].starts_with('|');
            for table in lines.chunk_by(|a, b| is_row(a) && is_row(b)) {
                if table.len() > 2 {
                    in_rows(findings, table.iter().cloned(), b'|');
                }
            }
        }
        Format::Sql => {
            let (lowered, mut read) = (text.to_ascii_lowercase(), 0);
            for (at, _) in lowered.match_indices("insert into ") {
                if at >= read {
                    let lists;
                    (lists, read) = bracketed_lists(text, at);
                    let names_columns = lists
                        .first()
                        .is_some_and(|list| !lowered[at..list.start].contains("values"));
                    if names_columns {
                        in_rows(findings, lists.into_iter(), b',');
                    }
                }
            }
        }
    }
}

/// The first row names the columns.
fn in_rows(findings: &mut Findings, mut rows: impl Iterator<Item = Range<usize>>, separator: u8) {
    let text = findings.text;
    let heading = rows.next().unwrap_or_default();
    let columns: Vec<Option<Meaning>> = cells(text, heading, separator)
        .map(|cell| &text[cell])
        .map(|name| {
            names::meaning(name).filter(|it| it.clarity == Clarity::Certain && name.len() < 40)
        })
        .collect();
    for row in rows.take_while(|_| columns.iter().any(Option::is_some)) {
        for (cell, meaning) in cells(text, row, separator).zip(&columns) {
            let value = &text[cell.clone()];
            // A table of users holds the hashes of their passwords.
            let is_hash =
                |it: &Meaning| it.credential == Credential::Password && public::is_digest(value);
            if let Some(meaning) = meaning.filter(|it| is_candidate(value) && !is_hash(it)) {
                let known = findings.matches.len();
                assigned::judge(findings, meaning, &Assigned::literal(cell));
                // Seeds and exports are often made up, and their keys often stored as hashes.
                findings.matches[known..]
                    .iter_mut()
                    .for_each(|found| found.sure = false);
            }
        }
    }
}

/// Without their quotes. A separator inside quotes or brackets parts nothing.
fn cells(text: &str, row: Range<usize>, separator: u8) -> impl Iterator<Item = Range<usize>> {
    let (mut nesting, mut start) = (Nesting::default(), row.start);
    let is_end = move |at: &usize| {
        let byte = text.as_bytes()[*at];
        (separator == b'|' || nesting.read(byte) == Some(0)) && byte == separator
    };
    row.clone().filter(is_end).chain([row.end]).map(move |end| {
        let cell = text[std::mem::replace(&mut start, end + 1)..end].trim_start_matches(PADDING);
        let start = end - cell.len();
        start..start + cell.trim_end_matches(PADDING).len()
    })
}

/// What each pair of outermost brackets holds, and where the statement ends.
fn bracketed_lists(text: &str, start: usize) -> (Vec<Range<usize>>, usize) {
    let (mut nesting, mut lists, mut opening) = (Nesting::default(), Vec::new(), start);
    for (at, byte) in (start..).zip(text[start..].bytes()) {
        match (byte, nesting.read(byte)) {
            (b'(', Some(1)) => opening = at + 1,
            (b')', Some(0)) => lists.push(opening..at),
            (b';', Some(_)) => return (lists, at),
            _ => {}
        }
    }
    (lists, text.len())
}

#[derive(Default)]
struct Nesting {
    quote: Option<u8>,
    depth: usize,
    previous: u8,
}

impl Nesting {
    /// How many brackets are open after this byte. `None` inside quotes.
    fn read(&mut self, byte: u8) -> Option<usize> {
        let previous = std::mem::replace(&mut self.previous, byte);
        match (self.quote, byte) {
            (Some(_), _) if previous == b'\\' => self.previous = 0,
            (Some(quote), _) if quote == byte => self.quote = None,
            (Some(_), _) => {}
            // An apostrophe inside a word opens nothing.
            (None, b'"' | b'\'') if !previous.is_ascii_lowercase() => self.quote = Some(byte),
            (None, b'(') => self.depth += 1,
            (None, b')') => self.depth = self.depth.saturating_sub(1),
            (None, _) => {}
        }
        self.quote.is_none().then_some(self.depth)
    }
}
