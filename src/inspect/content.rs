//! Shows the rules each new version of each file: every commit's, then the uncommitted ones.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::scope::{COMMITS_PER_BATCH, History, Scope};
use super::screening::Screening;
use crate::config::Policy;
use crate::git::{Entry, Repo};
use crate::report::Report;
use crate::secrets::Match;
use crate::subject::{AddedText, ChangeSet, CommittedFile, Stage, Subject};
use crate::{progress, rules, text};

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
    let screening = Screening::new(change, policy, scope.is_inventory);
    let mut walk = Walk { repo, change, policy, report, screening: &screening };
    let mut first_batch = Some(first_batch);
    for batch in scope.commits.chunks(COMMITS_PER_BATCH) {
        let history = match first_batch.take() {
            Some(history) => history,
            None => super::scope::history(repo, batch)?,
        };
        let steps: Vec<Step> = history.iter().map(|(id, files)| Step::new(Stage::Commit(id), files)).collect();
        walk.judge(&steps)?;
    }
    for (before, after) in &scope.uncommitted {
        let stage = if scope.is_inventory { Stage::Existing } else { Stage::Uncommitted };
        if (before, after) == (&scope.base, &scope.head) && scope.already_scanned.is_none() {
            walk.judge(&[Step::new(stage, &change.files)])?;
        } else {
            walk.judge(&[Step::new(
                stage,
                &scope.changes(repo, (before, after), scope.already_scanned.as_ref(), true)?,
            )])?;
        }
    }
    screening.judge(repo, policy, walk.report)
}

struct Walk<'a, 'c> {
    repo: &'a Repo,
    change: &'a ChangeSet<'a>,
    policy: &'a Policy,
    report: &'a mut Report,
    screening: &'a Screening<'c>,
}

impl Walk<'_, '_> {
    fn judge(&mut self, steps: &[Step]) -> Result<()> {
        let matches = if rules::is_on("secret", self.policy) {
            let files = steps.iter().flat_map(|step| step.files);
            super::scan::blobs(files, self.repo, self.change, self.policy, self.screening)?
        } else {
            HashMap::new()
        };
        for step in steps {
            for file in step.files.iter().filter(|file| file.after.is_some() && !file.is_symlink) {
                self.judge_name(step, file);
                if let Some(matches) = file.after.as_deref().and_then(|blob| matches.get(&(blob, file.path.as_str()))) {
                    self.judge_text(step, file, matches);
                }
            }
        }
        Ok(())
    }

    fn judge_name(&mut self, step: &Step, file: &Entry) {
        let earlier = || {
            let old = if file.before.is_empty() { step.moved_whole_to(file)? } else { file };
            Some((old.renamed_from.as_ref().unwrap_or(&old.path).clone(), self.change.before(old)))
        };
        let committed = CommittedFile {
            path: &file.path,
            stage: step.stage,
            content: &|| self.change.after(file),
            earlier: &earlier,
        };
        rules::judge(&Subject::File(&committed), self.policy, self.report);
    }

    fn judge_text(&mut self, step: &Step, file: &Entry, matches: &[Match]) {
        if step.moved_whole_to(file).is_some() {
            return;
        }
        let Some(text) = self.change.after(file) else { return };
        let earlier: Vec<Rc<str>> = file.before.iter().filter_map(|blob| self.change.text(blob, &file.path)).collect();
        let mut added = AddedText::new(&file.path, step.stage, &text, matches, &earlier);
        self.drop_moved(step, file, &mut added);
        if added.secrets.is_empty() {
            return;
        }
        if step.stage.commit_id().is_some() {
            let newest = self.change.files.iter().find(|newest| newest.path == file.path);
            added.locate_in(newest.and_then(|newest| self.change.after(newest)).as_deref());
        }
        rules::judge(&Subject::Text(&added), self.policy, self.report);
    }

    /// A value that left another file in the same step was moved, not added.
    fn drop_moved(&self, step: &Step, file: &Entry, added: &mut AddedText) {
        let is_exempt = |other: &Entry| self.policy.secrets.ignore_paths.matches(&other.path);
        for other in step.older.iter().filter(|other| other.path != file.path && !is_exempt(other)) {
            if added.secrets.is_empty() {
                return;
            }
            let Some(before) = self.change.before(other) else { continue };
            added.secrets.retain(|secret| {
                let value = secret.found.probe(added.text);
                !before.contains(value) || self.change.after(other).is_some_and(|after| after.contains(value))
            });
        }
    }
}

impl<'a> Step<'a> {
    fn new(stage: Stage<'a>, files: &'a [Entry]) -> Self {
        let older: Vec<&Entry> = files.iter().filter(|file| !file.before.is_empty()).collect();
        let deleted = older.iter().rev().filter(|file| file.after.is_none());
        let deleted = deleted.map(|file| (file.before[0].as_str(), *file)).collect();
        Self { stage, files, older, deleted }
    }

    /// The deleted file that had exactly this file's content.
    fn moved_whole_to(&self, file: &Entry) -> Option<&Entry> {
        self.deleted.get(file.after.as_deref()?).copied()
    }
}
