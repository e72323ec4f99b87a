//! One command or step that checks something.

use std::collections::{BTreeMap, BTreeSet};

use super::purpose::Purpose;
use super::site::{Cause, Site};
use crate::project::tasks::TaskRunner;

#[derive(Clone)]
pub struct Gate {
    pub site: Site,
    pub purpose: Purpose,
    /// As it is written.
    pub(super) text: String,
    /// The program, task or script that it runs, the same under any wrapper and any options.
    pub(super) name: String,
    /// Those of the files that it checks. Empty means any.
    pub(super) extensions: &'static [&'static str],
    /// The paths or globs that it is given, from its folder. Empty means all.
    pub(super) paths: Vec<String>,
    /// Words after an option that is not known. Each is a path if the repository has such a folder.
    pub(super) possible_paths: Vec<String>,
    /// The packages, targets or suites that it is limited to. Empty means all.
    pub(super) parts: BTreeSet<String>,
    pub(super) demands: BTreeMap<String, Demand>,
    pub(super) target: Option<Target>,
}

/// An option that asks for more.
#[derive(Clone)]
pub(super) struct Demand {
    pub option: String,
    /// Higher asks for more.
    pub strength: f64,
}

/// Something of the repository's own that a gate starts.
#[derive(Clone)]
pub(super) enum Target {
    /// The name may have a `*`, or be empty for the default task.
    Task {
        runner: &'static TaskRunner,
        name: String,
    },
    /// From the gate's folder.
    Script(String),
    /// A local action's folder, or a reusable workflow.
    Workflow(String),
}

impl Gate {
    pub fn named(site: &Site, purpose: Purpose, name: &str) -> Self {
        Self {
            site: site.clone(),
            purpose,
            text: name.to_owned(),
            name: name.to_owned(),
            extensions: &[],
            paths: Vec::new(),
            possible_paths: Vec::new(),
            parts: BTreeSet::new(),
            demands: BTreeMap::new(),
            target: None,
        }
    }

    pub(super) fn is_armed(&self) -> bool {
        !self.site.has(&Cause::FailureIgnored) && !self.site.has(&Cause::NeverRuns)
    }

    pub(super) fn is_known(&self) -> bool {
        self.purpose != Purpose::Unknown
    }

    /// Gives it a purpose if it has none.
    pub fn presume(&mut self, purpose: Purpose) {
        if !self.is_known() {
            self.purpose = purpose;
        }
    }

    /// A task or a script with no known check in it is taken at its name.
    pub fn presume_if_none_known(gates: &mut Vec<Self>, purpose: Purpose) {
        gates.retain(|gate| gate.name != "exit");
        if !gates.iter().any(Self::is_known) {
            gates.iter_mut().for_each(|gate| gate.purpose = purpose);
        }
    }

    pub(super) fn runs_the_same(&self, other: &Self) -> bool {
        self.name == other.name && self.site.folder == other.site.folder
    }

    /// Which of Banister's git hooks it runs. Each of those checks something else.
    pub(super) fn git_hook(&self) -> Option<&str> {
        let words = self.text.split_whitespace();
        words.skip_while(|word| *word != "git-hook").nth(1)
    }

    pub(super) fn is_beside(&self, other: &Self) -> bool {
        self.site.path == other.site.path && self.site.place == other.site.place
    }

    pub(super) fn shares_language(&self, other: &Self) -> bool {
        self.extensions.is_empty()
            || other.extensions.is_empty()
            || self.extensions == other.extensions
    }
}
