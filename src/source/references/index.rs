//! Sources, indexed by the words that would refer to them, so that files are not compared pair by pair.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use aho_corasick::AhoCorasick;

use super::placement::{Placement, Scope};
use super::{Outline, Reference, is_folder_entry, module_path};
use crate::base::paths;
use crate::source::names::{fold, is_word_character};

pub struct SourceIndex<'p, 'a> {
    placement: &'p Placement<'a>,
    sources: BTreeMap<&'a str, Rc<Outline>>,
    by_keyword: HashMap<Scope, HashMap<String, Vec<&'a str>>>,
}

/// Tells without parsing that a file uses none of an index's sources.
pub struct Screen<'a> {
    keywords: Option<AhoCorasick>,
    /// A file inside one of these can import it as `.` or `..`, which is no keyword.
    packages: HashSet<&'a str>,
}

impl<'p, 'a> SourceIndex<'p, 'a> {
    pub fn new(placement: &'p Placement<'a>, sources: BTreeMap<&'a str, Rc<Outline>>) -> Self {
        let mut by_keyword: HashMap<Scope, HashMap<String, Vec<&str>>> = HashMap::new();
        for (path, outline) in &sources {
            for scope in placement.scopes_around(path) {
                let in_scope = by_keyword.entry(scope).or_default();
                for keyword in keywords(path, outline) {
                    in_scope.entry(keyword.to_owned()).or_default().push(path);
                }
            }
        }
        Self {
            placement,
            sources,
            by_keyword,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.sources.keys().copied()
    }

    pub fn screen(&self) -> Screen<'a> {
        let keywords: BTreeSet<&str> = self
            .sources
            .iter()
            .flat_map(|(path, outline)| keywords(path, outline))
            .collect();
        let entries = self.paths().filter(|path| is_folder_entry(path));
        Screen {
            keywords: AhoCorasick::new(keywords).ok(),
            packages: entries.map(paths::parent).collect(),
        }
    }

    /// Takes the sources that this file uses out of the index.
    pub fn take_used_by(&mut self, user: &str, user_outline: &Outline) -> Vec<&'a str> {
        let imports = user_outline.imports.iter();
        let segments: HashSet<&str> = imports
            .flat_map(|import| import.path().split('/'))
            .map(|segment| segment.trim_start_matches(['@', '~', '#', '$']))
            .collect();
        let words = user_outline.uses.iter().map(String::as_str);
        let words: Vec<&str> = words.chain(segments.iter().copied()).collect();
        // Beyond its own scope, a file uses the projects that its imports name, and the top one.
        let named = segments.iter().map(|segment| fold(segment));
        let scopes = named
            .chain([String::new()])
            .map(Scope::ProjectNamed)
            .chain([self.placement.scope(user)]);

        let mut candidates: BTreeSet<&str> = BTreeSet::new();
        for in_scope in scopes.filter_map(|scope| self.by_keyword.get(&scope)) {
            candidates.extend(
                words
                    .iter()
                    .filter_map(|word| in_scope.get(*word))
                    .flatten(),
            );
        }
        candidates.retain(|source| {
            self.sources.get(source).is_some_and(|source_outline| {
                let reference = Reference {
                    user,
                    user_outline,
                    source,
                    source_outline,
                    placement: self.placement,
                };
                reference.exists()
            })
        });
        for source in &candidates {
            self.sources.remove(source);
        }
        candidates.into_iter().collect()
    }
}

impl Screen<'_> {
    pub fn passes(&self, path: &str, text: &str) -> bool {
        let Some(keywords) = &self.keywords else {
            return true;
        };
        keywords.find_overlapping_iter(text).any(|found| {
            !text[..found.start()].ends_with(is_word_character)
                && !text[found.end()..].starts_with(is_word_character)
        }) || paths::folders_above(path).any(|folder| self.packages.contains(folder))
    }
}

/// A file that uses the source has one of these among its identifiers or in its imports.
fn keywords<'a>(path: &'a str, outline: &'a Outline) -> impl Iterator<Item = &'a str> {
    let module = module_path(path);
    let name = paths::file_name(module);
    // `shop/src/index.ts` is imported as `shop`.
    let package = matches!(name, "src" | "lib").then(|| paths::file_name(paths::parent(module)));
    let exports = outline.exports.iter().map(String::as_str);
    exports
        .chain([name])
        .chain(package)
        .filter(|keyword| !keyword.is_empty())
}
