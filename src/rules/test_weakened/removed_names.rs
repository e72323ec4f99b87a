//! The functions, types and options that a change removes from the product.
//!
//! Counting words is quick, so a file is parsed only when a test asks about a word that it lost.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::base::threads;
use crate::source::Names;

/// A word that stands in a file more often than this is taken to be still in its code.
const MAX_MENTIONS_IN_PROSE: usize = 3;

#[derive(Default)]
pub struct RemovedNames {
    files: Vec<File>,
    /// By word, the files from whose code it may be gone.
    losing: HashMap<String, Vec<usize>>,
    /// By word, the files in which it is new.
    gaining: HashMap<String, Vec<usize>>,
}

struct File {
    path: String,
    before: Version,
    after: Version,
}

struct Version {
    text: String,
    names: OnceCell<Names>,
}

impl RemovedNames {
    /// Takes each changed source's path, with its text before and after.
    pub fn of(sources: &[(&str, [String; 2])]) -> Self {
        let differences = threads::map_on_cores(sources, &|(_, [before, after])| {
            lost_and_gained(before, after)
        });
        let mut removed = Self::default();
        for (index, ((path, texts), (lost, gained))) in sources.iter().zip(differences).enumerate()
        {
            for word in lost {
                removed.losing.entry(word).or_default().push(index);
            }
            for word in gained {
                removed.gaining.entry(word).or_default().push(index);
            }
            let [before, after] = texts.clone().map(|text| Version {
                text,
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
                .any(|file| file.names(&file.after).declared.contains(name))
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
        self.names(&self.before).declared.contains(name)
            && !(self.after.text.contains(name) && self.names(&self.after).mentioned.contains(name))
    }

    fn names<'a>(&self, version: &'a Version) -> &'a Names {
        version
            .names
            .get_or_init(|| Names::of(&self.path, &version.text))
    }
}

fn lost_and_gained(before: &str, after: &str) -> (Vec<String>, Vec<String>) {
    let (old, new) = (word_counts(before), word_counts(after));
    let is_lost = |word: &&&str| {
        let left = new.get(**word).copied().unwrap_or(0);
        left < old[**word] && left <= MAX_MENTIONS_IN_PROSE
    };
    let lost = old.keys().filter(is_lost).map(|word| word.to_string());
    let gained = new
        .keys()
        .filter(|word| !old.contains_key(**word))
        .map(|word| word.to_string());
    (lost.collect(), gained.collect())
}

fn word_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for word in words(text).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}
