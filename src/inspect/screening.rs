//! Picks the files for the rules about added lines, while the secret scan has their text at hand.

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use crate::config::Policy;
use crate::git::{Blob, Entry, Repo};
use crate::report::Report;
use crate::rules;
use crate::subject::{ChangeSet, Screen, Screened, Subject};

pub struct Screening<'a> {
    change: &'a ChangeSet<'a>,
    is_inventory: bool,
    screens: Vec<Screen>,
    /// Blobs of the newest version.
    unseen: RefCell<HashSet<&'a str>>,
    passed: RefCell<HashSet<&'a str>>,
}

impl<'a> Screening<'a> {
    pub fn new(change: &'a ChangeSet<'a>, policy: &Policy, is_inventory: bool) -> Self {
        let screens = rules::screens(policy, is_inventory);
        let unseen = change.files.iter().filter(|_| !screens.is_empty()).filter_map(new_blob).collect();
        Self { change, is_inventory, screens, unseen: RefCell::new(unseen), passed: RefCell::default() }
    }

    pub fn see(&self, id: &str, blob: &Blob) {
        if let (Some(id), Blob::Text(text)) = (self.unseen.borrow_mut().take(id), blob)
            && self.screens.iter().any(|screen| screen(text))
        {
            self.passed.borrow_mut().insert(id);
        }
    }

    /// Reads what the secret scan left out, then shows the rules the files that passed.
    pub fn judge(&self, repo: &Repo, policy: &Policy, report: &mut Report) -> Result<()> {
        let among = |blobs: &HashSet<&str>| -> Vec<&'a Entry> {
            self.change.files.iter().filter(|file| new_blob(file).is_some_and(|id| blobs.contains(id))).collect()
        };
        let rest = among(&self.unseen.borrow());
        let ids: Vec<&str> = rest.iter().copied().filter_map(new_blob).collect();
        repo.stream_blobs(&ids, |index, blob| {
            self.see(ids[index], &blob);
            // Listing a path there is the one way to accept a file that is too large to read.
            if !policy.secrets.ignore_paths.matches(&rest[index].path) {
                self.change.accept(blob, &rest[index].path);
            }
        })?;
        let entries = among(&self.passed.borrow());
        let screened = Screened { change: self.change, entries, is_inventory: self.is_inventory };
        rules::judge(&Subject::Lines(&screened), policy, report);
        Ok(())
    }
}

fn new_blob(file: &Entry) -> Option<&str> {
    file.after.as_deref().filter(|blob| !file.is_symlink && !file.before.iter().any(|old| old == blob))
}
