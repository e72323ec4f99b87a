//! The policy that the program runs on, resolved once from all layers.

use std::ops::Deref;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::known_rules::{self, KnownRule};
use super::{Check, RuleId, Selection, Settings};
use crate::base::finding::Level;
use crate::base::values::{Globs, List, is_affirmative};
use crate::git::ProtectedBranches;
use crate::secrets::{Scanner, SecretSettings};
use crate::shell::workspace::{self, Workspace};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    settings: Settings,
    /// The files and variables that it came from, weakest first.
    sources: Vec<String>,
    only: Vec<&'static str>,
    skip: Vec<&'static str>,
    /// Exceptions that the change under review adds. They only lower a finding to `ask`.
    pub proposed: SecretSettings,
    /// The person exported the variable that `deploy.confirm-env` names.
    pub is_deploy_confirmed: bool,
    /// Only the tightening part of the repository's file was taken.
    pub is_untrusted: bool,
}

impl Deref for Policy {
    type Target = Settings;
    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Policy {
    pub(super) fn resolve(
        mut settings: Settings,
        sources: Vec<String>,
        flags: &Selection,
    ) -> Result<Self> {
        let ids = |ids: &[String]| -> Result<Vec<&'static str>> {
            ids.iter()
                .map(|id| Ok(known_rules::find(id.trim())?.id))
                .collect()
        };
        for command in &flags.run {
            ensure!(!command.trim().is_empty(), "--run needs a command");
            match settings
                .checks
                .0
                .iter_mut()
                .find(|check| check.run == *command && check.dir.is_empty())
            {
                Some(same) => same.on_the_spot = true,
                None => settings.checks.0.push(Check::on_the_spot(command)),
            }
        }
        if flags.prove {
            for check in settings
                .checks
                .0
                .iter_mut()
                .filter(|check| check.on_the_spot)
            {
                (check.base_tests, check.prove) = (true, true);
            }
        }
        let is_deploy_confirmed =
            std::env::var(&settings.deploy.confirm_env).is_ok_and(|value| is_affirmative(&value));
        Ok(Self {
            is_deploy_confirmed,
            is_untrusted: false,
            only: ids(&flags.only)?,
            skip: ids(&flags.skip)?,
            settings,
            sources,
            proposed: SecretSettings::default(),
        })
    }

    pub fn level(&self, rule: KnownRule) -> Level {
        if self.skip.contains(&rule.id) || !self.only.is_empty() && !self.only.contains(&rule.id) {
            return Level::Off;
        }
        self.rules
            .get(&RuleId(rule.id))
            .map_or(rule.level, |level| level.0)
    }

    pub fn sets_level(&self, id: &'static str) -> bool {
        self.rules.contains_key(&RuleId(id))
    }

    /// `check-failed` decides, unless `--only` asks for a rule that needs the checks to run.
    pub fn runs_checks(&self) -> bool {
        self.enables("check-failed")
            || self
                .only
                .iter()
                .any(|id| matches!(*id, "base-tests" | "uncovered-lines"))
    }

    pub fn without(&self, rule: &'static str) -> Self {
        let mut policy = self.clone();
        policy.skip.push(rule);
        policy
    }

    /// Whether the rule with this id is on. For skipping work that only it needs.
    pub fn enables(&self, id: &str) -> bool {
        known_rules::find(id).is_ok_and(|rule| self.level(rule) != Level::Off)
    }

    /// The sources in words, for the end of a report.
    pub fn origin(&self) -> String {
        if self.sources.is_empty() {
            "the defaults".to_owned()
        } else {
            self.sources.join(", ")
        }
    }

    pub fn scanner(&self) -> Scanner<'_> {
        self.secrets.scanner()
    }

    pub fn protected(&self) -> ProtectedBranches<'_> {
        ProtectedBranches {
            patterns: &self.protected_branches,
        }
    }

    pub fn protects(&self, branch: &str) -> bool {
        self.protected().contains(branch)
    }

    /// The disk around the project at `root`, as this policy sees it.
    pub fn workspace(&self, root: PathBuf) -> Workspace<'_> {
        let settings = workspace::Settings {
            trusted_roots: &self.trusted_roots,
            protected_branches: self.protected(),
            secrets: &self.secrets,
        };
        Workspace::new(root, settings)
    }

    /// Sets apart the exceptions that a change adds to the policy file, so that it cannot excuse itself.
    pub fn with_proposed_exceptions(
        &self,
        before: &SecretSettings,
        after: &SecretSettings,
    ) -> Self {
        fn split(current: &mut Globs, before: &Globs, after: &Globs) -> Globs {
            let is_new = |glob: &&str| !before.patterns().any(|old| old == *glob);
            let added: Globs = after.patterns().filter(is_new).collect();
            *current = current
                .patterns()
                .filter(|glob| !added.patterns().any(|new| new == *glob))
                .collect();
            added
        }
        let mut policy = self.clone();
        let current = &mut policy.settings.secrets;
        let ignore: Vec<String> = after
            .ignore
            .iter()
            .filter(|id| !before.ignore.contains(id))
            .cloned()
            .collect();
        current.ignore.0.retain(|id| !ignore.contains(id));
        policy.proposed = SecretSettings {
            ignore: List(ignore),
            ignore_paths: split(
                &mut current.ignore_paths,
                &before.ignore_paths,
                &after.ignore_paths,
            ),
            not_files: split(&mut current.not_files, &before.not_files, &after.not_files),
            ..SecretSettings::default()
        };
        policy
    }
}
