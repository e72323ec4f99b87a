//! Which files differ between two versions, and which files a version holds.

use std::collections::HashMap;

use anyhow::Result;

use super::nested::GITLINK_MODE;
use super::{Repo, line};

/// A version of the files.
#[derive(Clone, Debug, PartialEq)]
pub enum Revision {
    /// A commit or tree id.
    Tree(String),
    Index,
}

/// One changed path. Blob ids are absent for a missing side and for a submodule.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: String,
    /// The earlier path, if the file was renamed.
    pub renamed_from: Option<String>,
    /// The blob in each parent that has the file.
    pub before: Vec<String>,
    pub after: Option<String>,
    pub is_symlink: bool,
    /// It was executable, and is now a plain file.
    pub loses_run_bit: bool,
}

impl Entry {
    /// What changes without renames, one after the other, add up to. `None` if that takes more than
    /// blobs to tell, as with modes and submodules.
    pub fn sum_of<'a>(steps: impl Iterator<Item = &'a Self>) -> Option<Vec<Self>> {
        let mut ends: HashMap<&str, (&Self, &Self)> = HashMap::new();
        for step in steps {
            if step.loses_run_bit || step.before.first() == step.after.as_ref() {
                return None;
            }
            ends.entry(&step.path).or_insert((step, step)).1 = step;
        }
        let changed = ends
            .into_values()
            .filter(|(first, last)| first.before.first() != last.after.as_ref());
        let sum = |(first, last): (&Self, &Self)| Self {
            before: first.before.clone(),
            ..last.clone()
        };
        Some(changed.map(sum).collect())
    }
}

#[derive(Clone, Debug)]
pub struct TreeFile {
    pub path: String,
    pub blob: String,
}

const RAW: [&str; 5] = [
    "-r",
    "--raw",
    "-z",
    "--no-abbrev",
    "--ignore-submodules=none",
];

impl Repo {
    /// The change from the tree or commit `before` to `after`, with renames paired up if `pairs_renames`.
    pub fn changes(
        &self,
        before: &str,
        after: &Revision,
        pairs_renames: bool,
    ) -> Result<Vec<Entry>> {
        let mut args = match after {
            Revision::Tree(_) => vec!["diff-tree"],
            Revision::Index => vec!["diff-index", "--cached", "--ita-invisible-in-index"],
        };
        args.extend(RAW);
        args.extend([
            if pairs_renames { "-M" } else { "--no-renames" },
            "-l1000",
            before,
        ]);
        if let Revision::Tree(after) = after {
            args.push(after);
        }
        args.push("--");
        let listing = match after {
            Revision::Tree(_) => self.without_index().run(&args)?,
            Revision::Index => self.run(&args)?,
        };
        let sections = parse_raw(&listing);
        Ok(sections
            .into_iter()
            .flat_map(|(_, entries)| entries)
            .collect())
    }

    /// How the file that `path` leads to, through any links, differs between two trees or commits.
    pub fn change_through_links(
        &self,
        path: &str,
        before: &str,
        after: &str,
    ) -> Result<Option<Entry>> {
        let blob = |version: &str| -> Result<Option<String>> {
            let args = [
                "cat-file",
                "--batch-check=%(objecttype) %(objectname)",
                "--follow-symlinks",
            ];
            let answer =
                line(&self.run_with_input(&args, format!("{version}:{path}\n").as_bytes())?);
            Ok(answer.strip_prefix("blob ").map(String::from))
        };
        let (before, after) = (blob(before)?, blob(after)?);
        Ok((before != after).then(|| Entry {
            path: path.to_owned(),
            renamed_from: None,
            before: before.into_iter().collect(),
            after,
            is_symlink: false,
            loses_run_bit: false,
        }))
    }

    /// What each commit itself changes. A merge lists only files that differ from all its parents.
    pub fn changes_by_commit<'a>(
        &self,
        commits: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<(String, Vec<Entry>)>> {
        let input: String = commits.flat_map(|id| [id, "\n"]).collect();
        let mut args = vec!["diff-tree", "--stdin", "--root", "-c", "--no-renames"];
        args.extend(RAW);
        let repo = self.without_index();
        Ok(parse_raw(&repo.run_with_input(&args, input.as_bytes())?))
    }

    /// `diff-tree` loads the whole index, which has no bearing on two trees.
    fn without_index(&self) -> Self {
        let mut repo = self.clone();
        let absent = self.git_dir.join("banister-no-index");
        repo.variables.push(("GIT_INDEX_FILE", absent.into()));
        repo
    }

    /// The paths whose merge conflict is not resolved yet.
    pub fn unmerged(&self) -> Result<Vec<String>> {
        let listing = self.run(&["ls-files", "--unmerged", "-z"])?;
        let listing = String::from_utf8_lossy(&listing);
        let mut paths: Vec<String> = listing
            .split('\0')
            .filter_map(|record| Some(record.split_once('\t')?.1.to_owned()))
            .collect();
        paths.dedup();
        Ok(paths)
    }

    /// Every file of a version, sorted by path.
    pub fn files(&self, revision: &Revision) -> Result<Vec<TreeFile>> {
        let (listing, blob_field) = match revision {
            Revision::Tree(id) => (self.run(&["ls-tree", "-r", "-z", "--full-tree", id])?, 2),
            Revision::Index => (self.run(&["ls-files", "--stage", "-z"])?, 1),
        };
        let listing = String::from_utf8_lossy(&listing);
        let files = listing.split('\0').filter_map(|record| {
            let (fields, path) = record.split_once('\t')?;
            let blob = fields.split(' ').nth(blob_field)?;
            (!fields.starts_with(GITLINK_MODE)).then(|| TreeFile {
                path: path.to_owned(),
                blob: blob.to_owned(),
            })
        });
        let mut files: Vec<TreeFile> = files.collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}

const SYMLINK: &str = "120000";
const EXECUTABLE: &str = "100755";
const PLAIN_FILE: &str = "100644";

/// Reads `--raw -z` output into sections, each headed by its commit id if git printed one.
fn parse_raw(output: &[u8]) -> Vec<(String, Vec<Entry>)> {
    let output = String::from_utf8_lossy(output);
    let mut sections = vec![(String::new(), Vec::new())];
    let mut records = output.split('\0');
    while let Some(record) = records.next() {
        if !record.starts_with(':') {
            sections.push((record.trim().to_owned(), Vec::new()));
        } else if let (Some(entry), Some(section)) =
            (parse_entry(record, &mut records), sections.last_mut())
        {
            section.1.push(entry);
        }
    }
    sections.retain(|(_, entries)| !entries.is_empty());
    sections
}

/// A record is one colon per parent, then a mode per version, an id per version, and the status.
fn parse_entry<'a>(record: &str, paths: &mut impl Iterator<Item = &'a str>) -> Option<Entry> {
    let fields: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
    let (status, fields) = fields.split_last()?;
    let (modes, ids) = fields.split_at(fields.len() / 2);
    let parents = modes.len().checked_sub(1)?;
    let renamed_from = if parents == 1 && status.starts_with('R') {
        paths.next()
    } else {
        None
    };
    let path = paths.next()?;
    let blob = |side: usize| {
        (!matches!(modes[side], "000000" | GITLINK_MODE)).then(|| ids[side].to_owned())
    };
    let entry = Entry {
        path: path.to_owned(),
        renamed_from: renamed_from.map(String::from),
        before: (0..parents).filter_map(blob).collect(),
        after: blob(parents),
        is_symlink: modes[parents] == SYMLINK,
        loses_run_bit: modes[0] == EXECUTABLE && modes[parents] == PLAIN_FILE,
    };
    // An unmerged path has no content in the index yet.
    (*status != "U").then_some(entry)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::base::fuzz::config;
    use crate::base::fuzz::text_of;

    const RAW_PIECES: &[&str] = &[
        ":", "::", " ", "\0", "100644", "000000", "160000", "120000", "abc", "R100", "U", "M", "\n",
    ];

    proptest! {
        #![proptest_config(config())]
        #[test]
        fn any_output_is_read(output in text_of(RAW_PIECES)) {
            for (_, entries) in super::parse_raw(output.as_bytes()) {
                prop_assert!(entries.iter().all(|entry| output.contains(&entry.path)));
            }
        }

        #[test]
        fn no_name_is_taken_for_a_record(names in prop::collection::vec(("[:a R\n\té]{1,9}", any::<bool>()), 1..6)) {
            let record = |(name, is_renamed): &(String, bool)| match is_renamed {
                true => format!(":100644 100644 a b R90\0{name}~\0{name}\0"),
                false => format!("::100644 100644 100644 a b c RR\0{name}\0"),
            };
            let sections = super::parse_raw(names.iter().map(record).collect::<String>().as_bytes());
            let read = sections[0].1.iter().map(|entry| (entry.path.clone(), entry.renamed_from.is_some()));
            prop_assert_eq!(read.collect::<Vec<_>>(), names);
        }
    }
}
