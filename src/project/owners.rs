//! `CODEOWNERS`: who must review each path.

use aho_corasick::AhoCorasick;
use glob::{MatchOptions, Pattern};

use super::ReadFile;
use crate::base::paths;

/// Only the first that exists is read.
pub const PATHS: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

pub struct Owners {
    entries: Vec<Entry>,
    /// Finds each entry's longest literal part in a path, so that few entries need a full match.
    literals: Option<AhoCorasick>,
}

pub struct Entry {
    pub pattern: String,
    /// Empty for an entry that leaves its paths without an owner.
    pub owners: Vec<String>,
    glob: Pattern,
}

impl Owners {
    pub fn load(read: ReadFile) -> Self {
        Self::parse(&PATHS.into_iter().find_map(read).unwrap_or_default())
    }

    fn parse(text: &str) -> Self {
        let mut entries = Vec::new();
        // In GitLab, a section such as `[Docs] @writers` has owners for the entries that name none.
        let mut section_owners = "";
        for line in text.lines() {
            let line = line.split('#').next().unwrap_or_default().trim();
            if line.starts_with('[') || line.starts_with("^[") {
                section_owners = line.rsplit(']').next().unwrap_or_default();
            } else if !line.is_empty() {
                let split = line.split_once(char::is_whitespace);
                let (pattern, owners) = split.unwrap_or((line, section_owners));
                entries.extend(Entry::new(pattern, owners));
            }
        }
        let literals = AhoCorasick::new(entries.iter().map(Entry::longest_literal)).ok();
        Self { entries, literals }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The last entry that matches, which alone decides.
    pub fn deciding(&self, path: &str) -> Option<&Entry> {
        let enclosed = format!("/{path}/");
        let found = self.literals.as_ref()?.find_overlapping_iter(&enclosed);
        let mut candidates: Vec<usize> = found.map(|it| it.pattern().as_usize()).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut entries = candidates.into_iter().map(|index| &self.entries[index]);
        entries.rfind(|entry| entry.matches(path))
    }
}

impl Entry {
    fn new(pattern: &str, owners: &str) -> Option<Self> {
        let is_anchored = pattern.trim_end_matches('/').contains('/');
        let start = if is_anchored { "" } else { "**/" };
        Some(Self {
            pattern: pattern.to_owned(),
            owners: owners.split_whitespace().map(String::from).collect(),
            glob: Pattern::new(&format!("{start}{}", pattern.trim_matches('/'))).ok()?,
        })
    }

    fn longest_literal(&self) -> &str {
        let before_class = self.pattern.split('[').next().unwrap_or_default();
        let literals = before_class.split(['*', '?']).filter(|it| !it.is_empty());
        literals.max_by_key(|literal| literal.len()).unwrap_or("/")
    }

    fn matches(&self, path: &str) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        // `docs/*` owns the files in that folder, but not those in deeper ones.
        let covers_contents = !self.pattern.ends_with("/*");
        let mut folders = paths::folders_above(path).filter(|_| covers_contents);
        self.glob.matches_with(path, options)
            || folders.any(|folder| self.glob.matches_with(folder, options))
    }
}

#[cfg(test)]
mod tests {
    use super::Owners;

    #[test]
    fn the_last_matching_entry_decides() {
        let owners =
            Owners::parse("* @a\n*.js @b # c\n/docs/* @d\nlogs/ @e\n[Web] @f\n/web/**/x\n");
        let owner = |path: &str| owners.deciding(path).unwrap().owners.join(" ");
        assert_eq!(owner("a.py"), "@a");
        assert_eq!(owner("src/a.js"), "@b");
        assert_eq!(owner("docs/a.js"), "@d");
        assert_eq!(owner("docs/deep/a.md"), "@a");
        assert_eq!(owner("var/logs/a.js"), "@e");
        assert_eq!(owner("web/x/a.js"), "@f");
    }
}
