//! Which files a tool works on, by the patterns in its settings.

use std::cell::OnceCell;

use regex::Regex;

use crate::base::paths;

/// How a tool reads the patterns in one of its settings. In each, a folder covers what is in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// A glob from the settings' folder, with `{a,b}` and extended groups such as `+(a|b)`.
    Glob,
    /// As in `.gitignore`: a glob that matches at any depth unless it has a `/`.
    Gitignore,
    /// As Python's `fnmatch`: `*` also matches `/`.
    Fnmatch,
    /// A regular expression that is searched for in the path.
    Regex,
}

/// A pattern for paths in the repository, compiled on first use.
#[derive(Clone)]
pub struct PathPattern {
    /// As the settings have it.
    pub text: String,
    folder: String,
    syntax: Syntax,
    compiled: OnceCell<Option<Regex>>,
}

impl PartialEq for PathPattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, &self.folder, self.syntax) == (&other.text, &other.folder, other.syntax)
    }
}

impl PathPattern {
    pub fn new(folder: &str, text: &str, syntax: Syntax) -> Self {
        Self {
            text: text.to_owned(),
            folder: folder.to_owned(),
            syntax,
            compiled: OnceCell::new(),
        }
    }

    /// `None` if the pattern is in a dialect that is not understood.
    pub fn matches(&self, path: &str) -> Option<bool> {
        let compile = || Regex::new(&self.regex()).ok();
        let regex = self.compiled.get_or_init(compile).as_ref()?;
        if self.syntax != Syntax::Regex {
            return Some(regex.is_match(path));
        }
        // Some tools search the whole path, which has a slash before the project's own part.
        let inner = path.strip_prefix(&self.folder)?.trim_start_matches('/');
        Some(regex.is_match(inner) || regex.is_match(&format!("/{inner}")))
    }

    /// The path of a file with this extension that the pattern names.
    pub fn example(&self, extension: &str) -> String {
        let path = self.rooted_glob().replace("**/", "").replace('*', "file");
        let path = path.replace(['^', '$', '\\'], "");
        if paths::extension(&path).is_empty() {
            paths::join(&path, &format!("file.{extension}"))
        } else {
            path
        }
    }

    fn is_negated(&self) -> bool {
        self.text.starts_with('!') && !self.text.starts_with("!(")
    }

    fn regex(&self) -> String {
        if self.syntax == Syntax::Regex {
            return self.text.replace("<rootDir>", "^");
        }
        match self.rooted_glob().as_str() {
            "" => String::new(),
            glob => format!("^{}(/|$)", glob_to_regex(glob, self.syntax)),
        }
    }

    /// The glob from the top of the repository.
    fn rooted_glob(&self) -> String {
        let glob = self.text[usize::from(self.is_negated())..].trim_start_matches("<rootDir>");
        let is_anchored = glob.trim_end_matches('/').contains('/') || glob == ".";
        match self.syntax {
            Syntax::Gitignore if !is_anchored => {
                paths::resolve(&self.folder, &format!("**/{glob}"))
            }
            // These tools match the whole path, so a leading `*/` also stands for the folders above.
            Syntax::Fnmatch if glob.starts_with("*/") => {
                paths::resolve(&self.folder, &format!("*{glob}"))
            }
            _ => paths::resolve(&self.folder, glob),
        }
    }
}

fn glob_to_regex(glob: &str, syntax: Syntax) -> String {
    let mut regex = String::new();
    // What ends each group that is open.
    let mut closers: Vec<&str> = Vec::new();
    let mut in_class = false;
    let mut rest = glob;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        let opens_group = rest[length..].starts_with('(');
        match c {
            _ if in_class => {
                regex.push(if c == '!' { '^' } else { c });
                in_class = c != ']';
            }
            '?' | '*' | '+' | '@' | '!' if opens_group => {
                regex.push('(');
                length += 1;
                closers.push(match c {
                    '?' => ")?",
                    '*' => ")*",
                    '+' => ")+",
                    // "Anything but" is widened to any name.
                    '!' => "|[^/]*)",
                    _ => ")",
                });
            }
            '*' if rest.starts_with("**/") => {
                regex.push_str("(.*/)?");
                length = 3;
            }
            '*' if rest.starts_with("**") || syntax == Syntax::Fnmatch => regex.push_str(".*"),
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '[' => {
                regex.push('[');
                in_class = true;
            }
            '{' | '(' => {
                regex.push('(');
                closers.push(")");
            }
            '}' | ')' if !closers.is_empty() => regex.extend(closers.pop()),
            ',' | '|' if !closers.is_empty() => regex.push('|'),
            _ => regex.push_str(&regex::escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    regex
}

/// A list of patterns in which the last that matches decides, and `!` negates.
#[derive(Clone, Default, PartialEq)]
pub struct Patterns {
    pub patterns: Vec<PathPattern>,
    /// Code computes further patterns.
    pub is_partial: bool,
}

impl Patterns {
    pub fn new<T: AsRef<str>>(
        folder: &str,
        texts: impl IntoIterator<Item = T>,
        syntax: Syntax,
    ) -> Self {
        let patterns = texts
            .into_iter()
            .map(|text| PathPattern::new(folder, text.as_ref(), syntax));
        Self {
            patterns: patterns.collect(),
            is_partial: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && !self.is_partial
    }

    /// `None` if that depends on a pattern which is not known.
    pub fn matches(&self, path: &str) -> Option<bool> {
        let mut is_certain = !self.is_partial;
        for pattern in self.patterns.iter().rev() {
            match pattern.matches(path) {
                Some(true) => return Some(!pattern.is_negated()),
                Some(false) => {}
                None => is_certain = false,
            }
        }
        let only_negates = !self.is_empty() && self.patterns.iter().all(PathPattern::is_negated);
        is_certain.then_some(only_negates)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    /// The tool sees no file outside it.
    pub folder: String,
    pub extensions: &'static [&'static str],
    /// A file must match each of these lists.
    pub included: Vec<Patterns>,
    pub excluded: Vec<Patterns>,
}

impl Selection {
    /// Adds a list that files must match, unless it is empty.
    pub fn include(&mut self, patterns: Patterns) {
        self.included
            .extend(Some(patterns).filter(|it| !it.is_empty()));
    }

    pub fn exclude(&mut self, patterns: Patterns) {
        self.excluded
            .extend(Some(patterns).filter(|it| !it.is_empty()));
    }

    /// Whether the file is of a kind and in a place that the tool could be told to work on.
    pub fn could_select(&self, path: &str) -> bool {
        self.extensions.contains(&paths::extension(path)) && paths::is_within(path, &self.folder)
    }

    /// `None` if that depends on an inclusion which is not known.
    pub fn selects(&self, path: &str) -> Option<bool> {
        let is_excluded = |list: &Patterns| list.matches(path) == Some(true);
        if !self.could_select(path) || self.excluded.iter().any(is_excluded) {
            return Some(false);
        }
        let verdicts: Vec<_> = self
            .included
            .iter()
            .map(|list| list.matches(path))
            .collect();
        if verdicts.contains(&Some(false)) {
            return Some(false);
        }
        (!verdicts.contains(&None)).then_some(true)
    }

    /// Whether it is limited to certain folders, and not only to certain names.
    pub fn names_folders(&self) -> bool {
        let is_anchored = |it: &PathPattern| !it.text.starts_with(['*', '!']) && it.text != ".";
        let mut lists = self.included.iter();
        lists.any(|list| list.is_partial || list.patterns.iter().any(is_anchored))
    }

    /// The text of the exclusion that leaves the file out, or else of an inclusion.
    pub fn culprit(&self, path: &str) -> &str {
        let mut exclusions = self.excluded.iter().flat_map(|list| &list.patterns);
        let inclusion = self
            .included
            .iter()
            .rev()
            .find_map(|list| list.patterns.first());
        let pattern = exclusions
            .find(|it| it.matches(path) == Some(true))
            .or(inclusion);
        pattern.map_or("", |it| it.text.trim_start_matches("**/"))
    }

    /// A file for each pattern, to try the selection on where there are no real ones.
    pub fn examples(&self) -> Vec<String> {
        let extension = self.extensions.first().copied().unwrap_or_default();
        let lists = self.included.iter().chain(&self.excluded);
        let patterns = lists.flat_map(|list| &list.patterns);
        patterns.map(|pattern| pattern.example(extension)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{PathPattern, Syntax};

    fn matches(pattern: &str, syntax: Syntax, path: &str) -> bool {
        PathPattern::new("web", pattern, syntax)
            .matches(path)
            .unwrap()
    }

    #[test]
    fn a_glob_starts_at_its_folder() {
        let tests = "**/?(*.)+(spec|test).?(c|m)[jt]s?(x)";
        assert!(matches(tests, Syntax::Glob, "web/a/b.test.mts"));
        assert!(!matches(tests, Syntax::Glob, "web/a/latest.ts"));
        assert!(!matches(tests, Syntax::Glob, "api/b.test.ts"));
        assert!(matches("../{api,db}", Syntax::Glob, "api/a/b.ts"));
        assert!(matches(".", Syntax::Glob, "web/a.ts"));
        assert!(!matches("*.ts", Syntax::Glob, "web/a/b.ts"));
        assert!(!matches("src", Syntax::Glob, "web/src2/b.ts"));
    }

    #[test]
    fn other_dialects_reach_deeper() {
        assert!(matches("b.ts", Syntax::Gitignore, "web/a/b.ts"));
        assert!(!matches("/b.ts", Syntax::Gitignore, "web/a/b.ts"));
        assert!(matches("*/a/*.py", Syntax::Fnmatch, "web/a/b/c.py"));
        assert!(matches("<rootDir>/a/", Syntax::Regex, "web/a/b.ts"));
        assert!(!matches("^b", Syntax::Regex, "web/a/b.ts"));
    }
}
