//! The policy that the program runs on, resolved once from all layers.

use std::ops::Deref;

use anyhow::{Result, ensure};

use super::values::List;
use super::{Check, Globs, RuleId, SecretSettings, Selection, Settings};
use crate::finding::Level;
use crate::rules::{self, Rule};
use crate::secrets::Scanner;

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
    pub(super) fn resolve(mut settings: Settings, sources: Vec<String>, flags: &Selection) -> Result<Self> {
        let ids = |ids: &[String]| -> Result<Vec<&'static str>> {
            ids.iter().map(|id| Ok(rules::find(id.trim())?.id)).collect()
        };
        for command in &flags.run {
            ensure!(!command.trim().is_empty(), "--run needs a command");
            match settings.checks.0.iter_mut().find(|check| check.run == *command && check.dir.is_empty()) {
                Some(same) => same.on_the_spot = true,
                None => settings.checks.0.push(Check::on_the_spot(command)),
            }
        }
        let is_deploy_confirmed =
            std::env::var(&settings.deploy.confirm_env).is_ok_and(|value| super::is_affirmative(&value));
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

    pub fn level(&self, rule: &Rule) -> Level {
        if self.skip.contains(&rule.id) || !self.only.is_empty() && !self.only.contains(&rule.id) {
            return Level::Off;
        }
        self.rules.get(&RuleId(rule.id)).map_or(rule.level, |level| level.0)
    }

    /// `check-failed` decides, unless `--only` asks for a rule that needs the checks to run.
    pub fn runs_checks(&self) -> bool {
        rules::is_on("check-failed", self) || self.only.iter().any(|id| matches!(*id, "base-tests" | "uncovered-lines"))
    }

    pub fn without(&self, rule: &'static str) -> Self {
        let mut policy = self.clone();
        policy.skip.push(rule);
        policy
    }

    pub fn enables(&self, rule: &Rule) -> bool {
        self.level(rule) != Level::Off
    }

    /// The sources in words, for the end of a report.
    pub fn origin(&self) -> String {
        if self.sources.is_empty() { "the defaults".to_owned() } else { self.sources.join(", ") }
    }

    pub fn scanner(&self) -> Scanner<'_> {
        Scanner::new(&self.secrets.patterns)
    }

    pub fn protects(&self, branch: &str) -> bool {
        self.protected_branches.iter().any(|pattern| {
            let is_glob = pattern.contains(['*', '?', '[', '{']);
            pattern == branch
                || is_glob && globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(branch))
        })
    }

    /// Sets apart the exceptions that a change adds to the policy file, so that it cannot excuse itself.
    pub fn with_proposed_exceptions(&self, before: &SecretSettings, after: &SecretSettings) -> Self {
        fn split(current: &mut Globs, before: &Globs, after: &Globs) -> Globs {
            let is_new = |glob: &&str| !before.patterns().any(|old| old == *glob);
            let added: Globs = after.patterns().filter(is_new).collect();
            *current = current.patterns().filter(|glob| !added.patterns().any(|new| new == *glob)).collect();
            added
        }
        let mut policy = self.clone();
        let current = &mut policy.settings.secrets;
        let ignore: Vec<String> = after.ignore.iter().filter(|id| !before.ignore.contains(id)).cloned().collect();
        current.ignore.0.retain(|id| !ignore.contains(id));
        policy.proposed = SecretSettings {
            ignore: List(ignore),
            ignore_paths: split(&mut current.ignore_paths, &before.ignore_paths, &after.ignore_paths),
            not_files: split(&mut current.not_files, &before.not_files, &after.not_files),
            ..SecretSettings::default()
        };
        policy
    }
}
