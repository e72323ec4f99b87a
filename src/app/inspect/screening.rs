//! Picks the files for the rules about added lines, while the secret scan has their text at hand.

use std::collections::HashMap;
use std::sync::OnceLock;

use anyhow::Result;

use crate::git::{Blob, ChangeSet, Entry, Repo};
use crate::policy::Policy;
use crate::rules::subject::{Screen, Screened, Subject};
use crate::rules::{self, Report};

pub struct Screening<'a> {
    is_inventory: bool,
    screens: Vec<Screen>,
    /// For each blob of the newest version, whether it passed a screen, once it has been seen.
    passed: HashMap<&'a str, OnceLock<bool>>,
}

impl<'a> Screening<'a> {
    pub fn new(files: &'a [Entry], policy: &Policy, is_inventory: bool) -> Self {
        let screens = rules::screens(policy, is_inventory);
        let blobs = files
            .iter()
            .filter(|_| !screens.is_empty())
            .filter_map(new_blob);
        Self {
            is_inventory,
            passed: blobs.map(|id| (id, OnceLock::new())).collect(),
            screens,
        }
    }

    pub fn see(&self, id: &str, blob: &Blob) {
        if let Some(passed) = self.passed.get(id) {
            passed.get_or_init(|| matches!(blob, Blob::Text(text) if self.screens.iter().any(|screen| screen(text))));
        }
    }

    /// The files whose screening had this outcome. `None` stands for those not yet read.
    fn files_with<'c>(&self, outcome: Option<&bool>, change: &'c ChangeSet) -> Vec<&'c Entry> {
        let has_it = |id: &str| {
            self.passed
                .get(id)
                .is_some_and(|passed| passed.get() == outcome)
        };
        change
            .files
            .iter()
            .filter(|file| new_blob(file).is_some_and(has_it))
            .collect()
    }

    /// Reads what the secret scan left out, then shows the rules the files that passed.
    pub fn judge(
        &self,
        repo: &Repo,
        change: &ChangeSet,
        policy: &Policy,
        report: &mut Report,
    ) -> Result<()> {
        let rest = self.files_with(None, change);
        let ids: Vec<&str> = rest.iter().copied().filter_map(new_blob).collect();
        repo.stream_blobs(&ids, |index, blob| {
            self.see(ids[index], &blob);
            // Listing a path there is the one way to accept a file that is too large to read.
            if !policy.secrets.ignore_paths.matches(&rest[index].path) {
                change.accept(blob, &rest[index].path);
            }
        })?;
        let entries = self.files_with(Some(&true), change);
        let screened = Screened {
            change,
            entries,
            is_inventory: self.is_inventory,
        };
        rules::judge(&Subject::Lines(&screened), policy, report);
        Ok(())
    }
}

fn new_blob(file: &Entry) -> Option<&str> {
    file.after
        .as_deref()
        .filter(|blob| !file.is_symlink && !file.before.iter().any(|old| old == blob))
}
