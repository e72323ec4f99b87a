//! Shows the rules each new version of each file: every commit's, then the uncommitted ones.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use anyhow::Result;

use super::scan::Matches;
use super::scope::{COMMITS_PER_BATCH, History, Scope};
use super::screening::Screening;
use crate::base::{progress, text};
use crate::git::{ChangeSet, Entry, Repo};
use crate::policy::Policy;
use crate::rules::subject::{AddedText, CommittedFile, Stage, Subject};
use crate::rules::{self, Report};
use crate::secrets::Match;

/// The files that one commit, or the uncommitted work, changes.
struct Step<'a> {
    stage: Stage<'a>,
    files: &'a [Entry],
    /// Those that existed before: only they can have lost something to another file.
    older: Vec<&'a Entry>,
    /// By the blob that each had.
    deleted: HashMap<&'a str, &'a Entry>,
}

pub fn judge(
    repo: &Repo,
    scope: &Scope,
    first_batch: History,
    change: &ChangeSet,
    policy: &Policy,
    report: &mut Report,
) -> Result<()> {
    let is_long = scope.commits.len() > 100 || change.files.len() > 1000;
    let _progress = is_long.then(|| {
        progress::spinner(format!(
            "Scanning {} and {}",
            text::count(scope.commits.len(), "commit"),
            text::count(change.files.len(), "file")
        ))
    });
    let screening = Screening::new(&change.files, policy, scope.is_inventory);
    let mut walk = Walk {
        repo,
        change,
        policy,
        report,
        screening: &screening,
        binary_paths: HashSet::new(),
    };
    let mut first_batch = Some(first_batch);
    for batch in scope.commits.chunks(COMMITS_PER_BATCH) {
        let history = match first_batch.take() {
            Some(history) => history,
            None => super::scope::history(repo, batch)?,
        };
        let steps: Vec<Step> = history
            .iter()
            .map(|(id, files)| Step::new(Stage::Commit(id), files))
            .collect();
        walk.judge(&steps)?;
    }
    for (before, after) in &scope.uncommitted {
        let stage = if scope.is_inventory {
            Stage::Existing
        } else {
            Stage::Uncommitted
        };
        if (before, after) == (&scope.base, &scope.head) && scope.already_scanned.is_none() {
            walk.judge(&[Step::new(stage, &change.files)])?;
        } else {
            walk.judge(&[Step::new(
                stage,
                &scope.changes(repo, (before, after), scope.already_scanned.as_ref(), true)?,
            )])?;
        }
    }
    walk.judge(&[Step::new(Stage::Uncommitted, &scope.nested_edits)])?;
    walk.report.checked.binary_files = walk.binary_paths.len();
    screening.judge(repo, change, policy, walk.report)
}

struct Walk<'a, 'c> {
    repo: &'a Repo,
    change: &'a ChangeSet<'a>,
    policy: &'a Policy,
    report: &'a mut Report,
    screening: &'a Screening<'c>,
    binary_paths: HashSet<String>,
}

impl Walk<'_, '_> {
    fn judge(&mut self, steps: &[Step]) -> Result<()> {
        let matches = if self.policy.enables("secret") {
            let files = steps.iter().flat_map(|step| step.files);
            super::scan::blobs(
                files,
                self.repo,
                self.change,
                self.policy,
                self.screening,
                &mut self.binary_paths,
            )?
        } else {
            HashMap::new()
        };
        let judges_names = self.policy.enables("secret-file");
        for step in steps {
            let (change, policy) = (self.change, self.policy);
            let moved = LazyCell::new(|| step.departed_values(&matches, change, policy));
            for file in step
                .files
                .iter()
                .filter(|file| file.after.is_some() && !file.is_symlink)
            {
                if judges_names {
                    self.judge_name(step, file);
                }
                if let Some(matches) = matches_in(&matches, file) {
                    self.judge_text(step, file, matches, &|value| moved.contains(value));
                }
            }
        }
        Ok(())
    }

    fn judge_name(&mut self, step: &Step, file: &Entry) {
        let earlier = || {
            let old = if file.before.is_empty() {
                step.moved_whole_to(file)?
            } else {
                file
            };
            Some((
                old.renamed_from.as_ref().unwrap_or(&old.path).clone(),
                self.change.before(old),
            ))
        };
        let committed = CommittedFile {
            path: &file.path,
            stage: step.stage,
            content: &|| self.change.after(file),
            earlier: &earlier,
        };
        rules::judge(&Subject::File(&committed), self.policy, self.report);
    }

    fn judge_text(
        &mut self,
        step: &Step,
        file: &Entry,
        matches: &[Match],
        was_moved: &dyn Fn(&str) -> bool,
    ) {
        if step.moved_whole_to(file).is_some() {
            return;
        }
        let Some(text) = self.change.after(file) else {
            return;
        };
        let earlier: Vec<Rc<str>> = file
            .before
            .iter()
            .filter_map(|blob| self.change.text(blob, &file.path))
            .collect();
        let mut added = AddedText::new(&file.path, step.stage, &text, matches, &earlier);
        added
            .secrets
            .retain(|secret| !was_moved(secret.found.probe(&text)));
        if added.secrets.is_empty() {
            return;
        }
        if step.stage.commit_id().is_some() {
            added.locate_in(
                self.change
                    .file(&file.path)
                    .and_then(|newest| self.change.after(newest))
                    .as_deref(),
            );
        }
        rules::judge(&Subject::Text(&added), self.policy, self.report);
    }
}

impl<'a> Step<'a> {
    fn new(stage: Stage<'a>, files: &'a [Entry]) -> Self {
        let older: Vec<&Entry> = files
            .iter()
            .filter(|file| !file.before.is_empty())
            .collect();
        let deleted = older.iter().rev().filter(|file| file.after.is_none());
        let deleted = deleted
            .map(|file| (file.before[0].as_str(), *file))
            .collect();
        Self {
            stage,
            files,
            older,
            deleted,
        }
    }

    /// The deleted file that had exactly this file's content.
    fn moved_whole_to(&self, file: &Entry) -> Option<&Entry> {
        self.deleted.get(file.after.as_deref()?).copied()
    }

    /// Of the values found in this step, those that also left a file in it. They were moved, not added.
    fn departed_values(
        &self,
        matches: &Matches,
        change: &ChangeSet,
        policy: &Policy,
    ) -> HashSet<String> {
        let older: Vec<&Entry> = self
            .older
            .iter()
            .copied()
            .filter(|file| !policy.secrets.ignore_paths.matches(&file.path))
            .collect();
        let mut values = BTreeSet::new();
        for file in self.files.iter().filter(|_| !older.is_empty()) {
            if let Some(found) = matches_in(matches, file)
                && let Some(text) = change.after(file)
            {
                values.extend(found.iter().map(|found| found.probe(&text).to_owned()));
            }
        }
        let Ok(searcher) = AhoCorasick::new(&values) else {
            return HashSet::new();
        };
        change.preload(older.iter().copied());
        let mut departed = HashSet::new();
        for file in older {
            let before = values_in(&searcher, change.before(file));
            if !before.is_empty() {
                departed.extend(&before - &values_in(&searcher, change.after(file)));
            }
        }
        departed
    }
}

fn matches_in<'m>(matches: &'m Matches, file: &'m Entry) -> Option<&'m Vec<Match>> {
    matches.get(&(file.after.as_deref()?, file.path.as_str()))
}

fn values_in(searcher: &AhoCorasick, text: Option<Rc<str>>) -> HashSet<String> {
    let text = text.as_deref().unwrap_or_default();
    let found = searcher.find_overlapping_iter(text);
    found.map(|found| text[found.range()].to_owned()).collect()
}
