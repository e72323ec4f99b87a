//! The lines that a pull request's diff shows. GitHub accepts a comment on no other.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use super::{Repo, Revision};

/// Each file costs a git process, and far fewer than this get a comment.
const MAX_FILES: usize = 100;

#[derive(Default)]
pub struct Hunks(HashMap<String, Vec<Range<usize>>>);

impl Hunks {
    pub fn contains(&self, path: &str, line: usize) -> bool {
        self.0
            .get(path)
            .is_some_and(|hunks| hunks.iter().any(|hunk| hunk.contains(&line)))
    }
}

impl Repo {
    /// The hunks of `paths`, context included, in the change from `base` to `head`.
    pub fn hunks(&self, base: &str, head: &str, paths: &[&str]) -> Result<Hunks> {
        let mut hunks = Hunks::default();
        if paths.is_empty() {
            return Ok(hunks);
        }
        let files = self.changes(base, &Revision::Tree(head.to_owned()), true)?;
        for path in paths {
            if hunks.0.len() == MAX_FILES || hunks.0.contains_key(*path) {
                continue;
            }
            let Some(file) = files.iter().find(|file| file.path == *path) else {
                continue;
            };
            let mut args = vec![
                "--literal-pathspecs",
                "diff-tree",
                "-r",
                "-M",
                "-U3",
                base,
                head,
                "--",
                path,
            ];
            args.extend(file.renamed_from.as_deref());
            let patch = self.run(&args)?;
            hunks.0.insert(
                file.path.clone(),
                String::from_utf8_lossy(&patch)
                    .lines()
                    .filter_map(new_lines)
                    .collect(),
            );
        }
        Ok(hunks)
    }
}

/// Reads a header such as `@@ -4,6 +4,7 @@`, where a length of 1 is left out.
fn new_lines(header: &str) -> Option<Range<usize>> {
    let side = header
        .strip_prefix("@@ -")?
        .split(' ')
        .nth(1)?
        .strip_prefix('+')?;
    let (start, length) = side.split_once(',').unwrap_or((side, "1"));
    let start: usize = start.parse().ok()?;
    Some(start..start.checked_add(length.parse().ok()?)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::fuzz::config())]
        #[test]
        fn a_header_gives_its_new_lines_or_nothing(start: usize, length: usize, rest in ".{0,20}") {
            let lines = super::new_lines(&format!("@@ -1 +{start},{length} @@{rest}"));
            prop_assert_eq!(lines, start.checked_add(length).map(|end| start..end));
            prop_assert_eq!(super::new_lines(&format!("+@@ -1 +1 @@{rest}")), None);
        }
    }
}
