//! The functions, types and options that a change removes from the product.
//!
//! Counting words is quick, so a file is parsed only when a test asks about a word that it lost.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::base::{text, threads};
use crate::source::Names;

/// A word that stands in a file more often than this is taken to be still in its code.
const MAX_MENTIONS_IN_PROSE: usize = 3;

#[derive(Default)]
pub struct RemovedNames {
    files: Vec<File>,
    /// By word, the files in which it now stands less often.
    losing: HashMap<String, Vec<usize>>,
    /// By word, the files in which it now stands more often.
    gaining: HashMap<String, Vec<usize>>,
}

struct File {
    path: String,
    before: Version,
    after: Version,
}

struct Version {
    text: String,
    word_counts: OnceCell<HashMap<String, usize>>,
    names: OnceCell<Names>,
}

impl RemovedNames {
    /// Takes each changed source's path, with its text before and after.
    pub fn of(sources: &[(&str, [String; 2])]) -> Self {
        let surpluses = threads::map_on_cores(sources, &|(_, [before, after])| {
            let words = surplus_words(before, after).into_iter();
            Vec::from_iter(words.map(|(word, count)| (word.to_owned(), count)))
        });
        let mut removed = Self::default();
        for (index, ((path, texts), surplus)) in sources.iter().zip(surpluses).enumerate() {
            for (word, count) in surplus {
                let by_word = if count > 0 {
                    &mut removed.losing
                } else {
                    &mut removed.gaining
                };
                by_word.entry(word).or_default().push(index);
            }
            let [before, after] = texts.clone().map(|text| Version {
                text,
                word_counts: OnceCell::new(),
                names: OnceCell::new(),
            });
            removed.files.push(File {
                path: (*path).to_owned(),
                before,
                after,
            });
        }
        removed
    }

    /// A name that moves to another file is not removed.
    pub fn contains(&self, name: &str) -> bool {
        self.files_at(self.losing.get(name))
            .any(|file| file.removes(name))
            && !self
                .files_at(self.gaining.get(name))
                .any(|file| file.introduces(name))
    }

    fn files_at<'a>(&'a self, indices: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a File> {
        indices
            .into_iter()
            .flatten()
            .map(|index| &self.files[*index])
    }
}

impl File {
    fn removes(&self, name: &str) -> bool {
        let left = self.after.mentions(name);
        left <= MAX_MENTIONS_IN_PROSE
            && self.names(&self.before).declared.contains(name)
            && !(left > 0 && self.names(&self.after).mentioned.contains(name))
    }

    fn introduces(&self, name: &str) -> bool {
        self.before.mentions(name) == 0 && self.names(&self.after).declared.contains(name)
    }

    fn names<'a>(&self, version: &'a Version) -> &'a Names {
        version
            .names
            .get_or_init(|| Names::of(&self.path, &version.text))
    }
}

impl Version {
    fn mentions(&self, word: &str) -> usize {
        let counts = self.word_counts.get_or_init(|| {
            let mut counts: HashMap<&str, usize> = HashMap::new();
            text::identifiers(&self.text).for_each(|word| *counts.entry(word).or_default() += 1);
            let counts = counts.into_iter();
            counts.map(|(word, count)| (word.into(), count)).collect()
        });
        counts.get(word).copied().unwrap_or_default()
    }
}

/// How much more often each word stood before than after, if there is a difference.
pub fn surplus_words<'t>(before: &'t str, after: &'t str) -> HashMap<&'t str, isize> {
    let (_, [before, after]) = text::without_common_ends(before, after);
    let (old, new) = (
        Vec::from_iter(before.lines()),
        Vec::from_iter(after.lines()),
    );
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    for hunk in text::hunks(before, after) {
        for (lines, weight) in [(&old[hunk.before], 1), (&new[hunk.after], -1)] {
            for word in lines.iter().flat_map(|line| text::identifiers(line)) {
                *surplus.entry(word).or_default() += weight;
            }
        }
    }
    surplus.retain(|word, count| *count != 0 && !word.is_empty());
    surplus
}
