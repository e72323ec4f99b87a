//! The policy that the program runs on, resolved once from all layers.

use std::ops::Deref;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::known_rules::{self, KnownRule};
use super::levels::Levels;
use super::{Check, OnError, Override, Selection, Settings};
use crate::base::finding::Level;
use crate::base::text;
use crate::base::values::{Date, Globs, List, is_affirmative};
use crate::git::ProtectedBranches;
use crate::secrets::{Scanner, SecretSettings};
use crate::shell::workspace::{self, Workspace};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    settings: Settings,
    /// The files and variables that it came from, weakest first.
    sources: Vec<String>,
    pub levels: Levels,
    /// Rules that the surface has no use for. No lock brings them back.
    left_out: Vec<&'static str>,
    /// It judges a call that an entry of `commands` allows.
    is_call_allowed: bool,
    /// Sentences about what is written but does not apply.
    pub notices: Vec<String>,
    /// What was left out because it is not valid. Only the agent hook goes on after one.
    pub mistakes: Vec<String>,
    /// A policy that it extends could not be read.
    pub is_incomplete: bool,
    /// The files that it was read from, from the project's root.
    pub paths: Vec<String>,
    /// Overrides that the change under review adds.
    proposed_overrides: Vec<Override>,
    /// Exceptions that the change under review adds. They only lower a finding to `ask`.
    pub proposed: SecretSettings,
    /// The person exported the variable that `deploy.confirm-env` names.
    pub is_deploy_confirmed: bool,
    /// Only the tightening part of the repository's file was taken.
    pub is_untrusted: bool,
    /// `--prove` came without `--run`, so it is for every check that reports on tests.
    pub proves_every_suite: bool,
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
        mut levels: Levels,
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
        (levels.only, levels.skip) = (ids(&flags.only)?, ids(&flags.skip)?);
        let notices = drop_expired(&mut settings);
        let mut policy = Self {
            settings,
            sources,
            levels,
            left_out: Vec::new(),
            is_call_allowed: false,
            notices,
            mistakes: Vec::new(),
            is_incomplete: false,
            paths: Vec::new(),
            proposed_overrides: Vec::new(),
            proposed: SecretSettings::default(),
            is_deploy_confirmed,
            is_untrusted: false,
            proves_every_suite: flags.prove && flags.run.is_empty(),
        };
        if !policy.levels.locks.is_empty() {
            policy.notices.extend(policy.refused_levels());
        }
        if !policy.enforce {
            let rest = if policy.blocks_nothing() {
                "nothing blocks"
            } else {
                "only locked rules and gaps block"
            };
            policy
                .notices
                .push(format!("The policy has `enforce: false`, so {rest}."));
        }
        if policy.blocks_nothing() {
            policy.settings.on_error.0 = OnError::Pass;
        }
        Ok(policy)
    }

    pub(super) fn without_mistakes(self) -> Result<Self> {
        match self.mistakes.first() {
            Some(mistake) => bail!("{mistake}"),
            None => Ok(self),
        }
    }

    /// What the agent hook tells the person when it goes on after a mistake.
    pub fn mistake_notes(&self) -> impl Iterator<Item = String> {
        self.mistakes.iter().map(|mistake| {
            text::one_line(&format!(
                "Banister is guarding with the rest of the policy until this is fixed: {mistake}"
            ))
        })
    }

    /// A sentence for each level that a lock keeps from applying.
    fn refused_levels(&self) -> Vec<String> {
        let mut notices = Vec::new();
        for &rule in known_rules::all() {
            let Some(lock) = self.levels.lock(rule.id) else {
                continue;
            };
            let layer = self
                .levels
                .wanted_by(rule.id)
                .filter(|_| self.levels.wanted(rule) < lock.level);
            let lowers = |it: &&Override| it.level(rule.id).is_some_and(|level| level < lock.level);
            let overrides = self.overrides.iter().filter(lowers).map(Override::name);
            notices.extend(
                layer
                    .map(String::from)
                    .into_iter()
                    .chain(overrides)
                    .map(|who| {
                        format!(
                            "`{}` is locked at {} by {}, so {who} cannot lower it.",
                            rule.id, lock.level, lock.origin
                        )
                    }),
            );
        }
        notices
    }

    /// The rule's level where no override applies.
    pub fn level(&self, rule: KnownRule) -> Level {
        if self.left_out.contains(&rule.id) {
            return Level::Off;
        }
        self.levels.hold(rule.id, self.levels.wanted(rule))
    }

    /// False if every rule that is on by default is sure to be on here.
    pub fn may_turn_rules_off(&self) -> bool {
        !self.left_out.is_empty() || self.levels.turns_any_off()
    }

    /// Whether the rule is on for any path.
    pub fn is_on(&self, rule: KnownRule) -> bool {
        let turns_on = |it: &Override| it.level(rule.id) > Some(Level::Off);
        self.level(rule) != Level::Off || self.overrides_for(rule).any(turns_on)
    }

    fn overrides_for(&self, rule: KnownRule) -> impl DoubleEndedIterator<Item = &Override> {
        self.overrides.iter().filter(move |it| {
            it.level(rule.id).is_some()
                && !self.left_out.contains(&rule.id)
                && !self.levels.is_deselected(rule.id)
        })
    }

    /// The rule's level for a path from the project's root. The last override that covers it decides.
    pub fn level_at(&self, rule: KnownRule, path: &str) -> Level {
        let general = self.level(rule);
        let Some(found) = self.overrides_for(rule).rfind(|it| it.paths.selects(path)) else {
            return general;
        };
        let mut level = found.level(rule.id).unwrap_or(general);
        // As with `secrets.ignore-paths`, a change cannot excuse its own secret.
        if matches!(rule.id, "secret" | "secret-file") && self.proposed_overrides.contains(found) {
            level = level.max(general.min(Level::Ask));
        }
        self.levels.hold(rule.id, level)
    }

    /// What is left of a finding's level after an allow and `enforce: false`. Neither touches a locked rule.
    pub fn enforced_level(&self, id: &str, level: Level) -> Level {
        match level {
            _ if self.levels.lock(id).is_some() => level,
            Level::Warn | Level::Ask if self.is_call_allowed => Level::Off,
            _ if !self.enforce => level.min(Level::Warn),
            _ => level,
        }
    }

    /// Whether not even a gap blocks. It does while it could hide a finding of a locked rule.
    pub fn blocks_nothing(&self) -> bool {
        !self.enforce && self.levels.locks.is_empty()
    }

    /// For judging a call that an entry of `commands` allows.
    pub fn for_allowed_call(&self) -> Self {
        Self {
            is_call_allowed: true,
            ..self.clone()
        }
    }

    /// `check-failed` decides, unless `--only` asks for a rule that needs the checks to run.
    pub fn runs_checks(&self) -> bool {
        self.enables("check-failed")
            || self.levels.only.iter().any(|id| {
                matches!(
                    *id,
                    "base-tests" | "uncovered-lines" | "vacuous-test" | "untested-change"
                )
            })
    }

    pub fn without(&self, rule: &'static str) -> Self {
        let mut policy = self.clone();
        policy.left_out.push(rule);
        policy
    }

    /// Whether the rule with this id is on. For skipping work that only it needs.
    pub fn enables(&self, id: &str) -> bool {
        known_rules::find(id).is_ok_and(|rule| self.is_on(rule))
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
            allowed_hosts: &self.network.allow,
            trusted_roots: &self.trusted_roots,
            protected_branches: self.protected(),
            secrets: &self.secrets,
        };
        Workspace::new(root, settings)
    }

    /// Sets apart the exceptions that a change adds to the policy file, so that it cannot excuse itself.
    pub fn with_proposed_exceptions(&self, before: &Settings, after: &Settings) -> Self {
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
        let added = after
            .overrides
            .iter()
            .filter(|it| !before.overrides.contains(it));
        policy.proposed_overrides = added.cloned().collect();
        let (before, after) = (&before.secrets, &after.secrets);
        let current = &mut policy.settings.secrets;
        let mut ignore = after.ignore.to_vec();
        ignore.retain(|it| !before.ignores(it.fingerprint()));
        current.ignore.0.retain(|it| !ignore.contains(it));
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
        // Under a lock these would not count even once they are merged.
        if ["secret", "secret-file"]
            .iter()
            .any(|id| self.levels.lock(id).is_some())
        {
            policy.settings.secrets.ignore_paths = self.secrets.ignore_paths.clone();
            policy.proposed.ignore_paths = Globs::default();
        }
        if self.levels.lock("secret-file").is_some() {
            policy.settings.secrets.not_files = self.secrets.not_files.clone();
            policy.proposed.not_files = Globs::default();
        }
        policy
    }
}

/// Removes the exceptions whose last day is past, and returns a sentence for each.
fn drop_expired(settings: &mut Settings) -> Vec<String> {
    let mut notices = Vec::new();
    let mut has_expired = |name: &dyn Fn() -> String, until: Option<&Date>, reason: &str| {
        let Some(day) = until.filter(|day| day.is_past()) else {
            return false;
        };
        let reason = if reason.is_empty() {
            String::new()
        } else {
            format!(" ({reason})")
        };
        notices.push(format!(
            "Expired on {day}, and no longer applied: {}{reason}.",
            name()
        ));
        true
    };
    settings
        .overrides
        .0
        .retain(|it| !has_expired(&|| it.name(), it.until.as_ref(), &it.reason));
    settings.secrets.ignore.0.retain(|it| {
        let name = || format!("`{}` in `secrets.ignore`", it.fingerprint());
        !has_expired(&name, it.until(), it.reason())
    });
    notices
}
