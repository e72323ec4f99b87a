//! `tests.test-patterns`: globs in which `{dir}`, `{name}` and `{ext}` stand for the parts of a source's path.

use crate::base::paths;
use crate::base::values::Globs;
use crate::git::TreeFile;
use crate::source::stem;

pub struct Patterns<'a> {
    written: &'a [String],
    /// The tests of any source.
    any: Globs,
}

impl<'a> Patterns<'a> {
    pub fn new(written: &'a [String]) -> Result<Self, String> {
        for pattern in written {
            let problem = |cause: String| format!("`{pattern}` in `tests.test-patterns` {cause}");
            let sample = fill(pattern, ["a", "a", "a"]);
            let mut braced = sample
                .split('{')
                .skip(1)
                .filter_map(|rest| Some(rest.split_once('}')?.0));
            if let Some(unknown) = braced.find(|inner| !inner.contains(',')) {
                return Err(problem(format!(
                    "has `{{{unknown}}}`; use `{{dir}}`, `{{name}}` or `{{ext}}`"
                )));
            }
            globset::Glob::new(&sample)
                .map_err(|error| problem(format!("is not a valid glob: {}", error.kind())))?;
        }
        let any: Vec<String> = written
            .iter()
            .map(|pattern| fill(pattern, ["**", "*", "*"]))
            .collect();
        Ok(Self {
            written,
            any: any.iter().map(String::as_str).collect(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// Whether the path has the shape of a test.
    pub fn describe(&self, path: &str) -> bool {
        self.any.matches(path)
    }

    /// Where the source's test may be, for people to read.
    pub fn expand(&self, source: &str) -> Vec<String> {
        self.written
            .iter()
            .map(|pattern| fill(pattern, parts(source)))
            .collect()
    }

    /// Whether `files`, sorted by path, hold the source's test.
    pub fn find_test(&self, source: &str, files: &[TreeFile]) -> bool {
        self.written.iter().any(|pattern| {
            let is_anchored = pattern.contains('/');
            if is_anchored && !fill(pattern, ["a"; 3]).contains(['*', '?', '[', '{']) {
                let test = fill(pattern, parts(source));
                return files.binary_search_by(|file| file.path.cmp(&test)).is_ok();
            }
            // Names such as `[id].tsx` must not act as globs.
            let [dir, name, ext] = parts(source).map(globset::escape);
            let glob = format!(
                "{}{}",
                if is_anchored { "/" } else { "" },
                fill(pattern, [&dir, &name, &ext])
            );
            let glob: Globs = [glob.as_str()].into_iter().collect();
            let needed = if pattern.contains("{name}") {
                stem(source)
            } else {
                ""
            };
            files.iter().any(|file| {
                file.path != source && file.path.contains(needed) && glob.matches(&file.path)
            })
        })
    }
}

fn parts(source: &str) -> [&str; 3] {
    [
        paths::parent(source),
        stem(source),
        paths::extension(source),
    ]
}

fn fill(pattern: &str, [dir, name, ext]: [&str; 3]) -> String {
    paths::normalize(
        &pattern
            .replace("{ext}", ext)
            .replace("{name}", name)
            .replace("{dir}", dir),
    )
}
