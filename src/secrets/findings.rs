//! The search of one text: which finders run, in which order, and what they share.

use std::cell::{LazyCell, OnceCell};
use std::collections::HashSet;
use std::ops::Range;

use super::cues::{self, Cue};
use super::{
    Match, addresses, armour, assigned, expiry, files, formats, keys, logins, structure, tokens,
    unlisted, window, wrapped,
};
use crate::base::paths;
use crate::source::Role;
use crate::source::suite::Suite;

/// How many encodings, one inside the other, are undone.
const MAX_LAYERS: u8 = 2;

pub struct Findings<'a> {
    pub text: &'a str,
    pub path: &'a str,
    pub matches: Vec<Match>,
    /// Values in a known format that proved not to be real, whatever name they are given.
    pub dismissed: Vec<Range<usize>>,
    pub structure: structure::Look,
    layers: u8,
    is_source: OnceCell<bool>,
    is_illustration: OnceCell<bool>,
}

impl<'a> Findings<'a> {
    pub fn new(text: &'a str, path: &'a str) -> Self {
        Self {
            text,
            path,
            matches: Vec::new(),
            dismissed: Vec::new(),
            structure: structure::Look::default(),
            layers: 0,
            is_source: OnceCell::new(),
            is_illustration: OnceCell::new(),
        }
    }

    /// The surest finders come first. A value's fingerprint depends on which one says where it
    /// starts and ends, so a new finder goes last.
    pub fn search(&mut self) {
        let text = self.text;
        let (cues, runs) = (cues::find(text), tokens::runs(text));
        let offsets = |wanted: Cue| {
            cues.iter()
                .filter(move |(_, cue)| *cue == wanted)
                .map(|(at, _)| *at)
        };
        let headers = || offsets(Cue::Armour).filter_map(|at| armour::header(text, at));

        headers().for_each(|header| armour::find(self, header));
        runs.iter().for_each(|run| tokens::find(self, run.clone()));
        self.add(|findings| {
            findings.follow(offsets(Cue::Name), assigned::find);
            offsets(Cue::Url).for_each(|at| addresses::password_in_url(findings, at + "://".len()));
        });
        self.add(|findings| {
            findings.follow(
                offsets(Cue::Url).map(|at| at + "://".len()),
                addresses::token_in_url,
            );
            offsets(Cue::Signature).for_each(|at| addresses::signature(findings, at));
            offsets(Cue::Host).for_each(|at| addresses::password_in_connection(findings, at));
            offsets(Cue::Sql).for_each(|at| addresses::password_in_sql(findings, at));
            // A dash that starts no option is a bullet, a minus or an arrow.
            let is_dash = |at: &usize| {
                text[*at..].strip_prefix(" -").is_some_and(|rest| {
                    !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-')
                })
            };
            findings.follow(
                offsets(Cue::Command).filter(|at| !is_dash(at)),
                logins::report,
            );
            findings.follow(offsets(Cue::KeyField), keys::in_field);
            headers().for_each(|header| keys::in_statements(findings, header.end));
            findings.follow(offsets(Cue::Escape), wrapped::find_escaped);
            findings.follow(offsets(Cue::Colour), wrapped::find_coloured);
            let mut block_end = 0;
            for run in &runs {
                keys::without_armour(findings, run.clone());
                if run.start >= block_end {
                    block_end = wrapped::find_block(findings, run.clone());
                }
            }
        });
        self.add(|findings| {
            runs.iter()
                .for_each(|run| unlisted::find(findings, run.clone()))
        });
        offsets(Cue::Call).for_each(|at| structure::note_call(self, at));
        offsets(Cue::Flag).for_each(|at| structure::note_in_data(self, at));
    }

    /// Runs a finder from each offset that it has not yet read past. It returns how far it read.
    fn follow(
        &mut self,
        offsets: impl Iterator<Item = usize>,
        find: fn(&mut Self, usize) -> usize,
    ) {
        let mut read = 0;
        for at in offsets {
            if at >= read {
                read = find(self, at);
            }
        }
    }

    /// Keeps what `find` finds outside the text that earlier finders have explained, either way.
    pub fn add(&mut self, find: impl FnOnce(&mut Self)) {
        let (matched, dismissed) = (self.matches.len(), self.dismissed.len());
        find(self);
        let mut new = self.matches.split_off(matched);
        if new.is_empty() {
            return;
        }
        // A telling name settles the doubt about a short prefix.
        let sure: HashSet<&Range<usize>> =
            new.iter().filter(|it| it.sure).map(|it| &it.span).collect();
        for earlier in &mut self.matches {
            earlier.sure |= earlier.kind != formats::SANDBOX && sure.contains(&earlier.span);
        }
        let spans = self.matches.iter().map(|found| &found.span);
        let mut explained: Vec<&Range<usize>> = spans.chain(&self.dismissed[..dismissed]).collect();
        explained.sort_by_key(|span| span.start);
        new.retain(|guess| {
            let earlier =
                &explained[..explained.partition_point(|span| span.start < guess.span.end)];
            !earlier
                .iter()
                .rev()
                .take(4)
                .any(|span| span.end > guess.span.start)
        });
        self.matches.append(&mut new);
    }

    /// Searches a text that was decoded from this one, unless it lies too deep.
    pub fn search_inside<'b>(&self, plain: &'b str) -> Option<Findings<'b>>
    where
        'a: 'b,
    {
        (self.layers < MAX_LAYERS).then(|| {
            let mut inner = Findings::new(plain, self.path);
            inner.layers = self.layers + 1;
            inner.search();
            expiry::lower_expired(&mut inner);
            inner
        })
    }

    /// Tests inside a source file count as files of tests do. It is parsed only if that could matter.
    pub fn lower_in_inline_tests(&mut self) {
        let tests = LazyCell::new(|| {
            let suite = Suite::read(self.path, self.text);
            let mut tests = suite.map_or(Vec::new(), |suite| suite.inline_tests);
            tests.sort_by_key(|test| test.start);
            // An inner one would hide the module around it from the search below.
            tests.dedup_by(|inner, outer| inner.end <= outer.end);
            tests
        });
        let could_be_lowered = |found: &&mut Match| {
            found.sure && found.kind != wrapped::KIND && !formats::has_own_sign(found.kind)
        };
        for found in self.matches.iter_mut().filter(could_be_lowered) {
            let earlier = &tests[..tests.partition_point(|test| test.start <= found.span.start)];
            found.sure = earlier.last().is_none_or(|test| test.end < found.span.end);
        }
    }

    pub fn around(&self, span: &Range<usize>, reach: usize) -> &'a str {
        &self.text[window(self.text, span, reach)]
    }

    pub fn is_source(&self) -> bool {
        *self.is_source.get_or_init(|| files::is_source(self.path))
    }

    /// Tests and documentation hold keys that were made for them. Only a provider's own format is sure there.
    pub fn is_illustration(&self) -> bool {
        *self.is_illustration.get_or_init(|| {
            let name = paths::file_name(self.path).to_ascii_lowercase();
            let role = Role::of(self.path);
            files::is_test_data(self.path)
                || role.is_for_testing()
                || role == Role::Docs
                || paths::parent(self.path)
                    .split('/')
                    .any(|it| it.ends_with("-docs"))
                || matches!(
                    paths::extension(&name),
                    "md" | "mdx" | "rst" | "adoc" | "snap"
                )
                || name.split('.').any(|part| {
                    matches!(
                        part,
                        "example"
                            | "sample"
                            | "template"
                            | "test"
                            | "testing"
                            | "phpunit"
                            | "openapi"
                            | "swagger"
                    )
                })
        })
    }
}
