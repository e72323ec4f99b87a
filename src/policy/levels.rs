//! Where each rule's level comes from, and what flags and locks do to it.

use super::RuleLevels;
use super::known_rules::KnownRule;
use super::locks::Lock;
use crate::base::finding::Level;

#[derive(Clone, Debug, Default)]
pub struct Levels {
    /// Weakest first.
    choices: Vec<Choice>,
    pub(super) locks: Vec<Lock>,
    pub(super) only: Vec<&'static str>,
    pub(super) skip: Vec<&'static str>,
}

/// A level that a file or a variable sets.
#[derive(Clone, Debug)]
struct Choice {
    rule: &'static str,
    level: Level,
    origin: String,
}

impl Levels {
    pub(super) fn set(&mut self, levels: &RuleLevels, origin: &str) {
        self.choices.extend(levels.iter().map(|(id, level)| Choice {
            rule: id.0,
            level: level.0,
            origin: origin.to_owned(),
        }));
    }

    /// The strictest lock on the rule.
    pub fn lock(&self, id: &str) -> Option<&Lock> {
        let locks = self.locks.iter().filter(|lock| lock.rule == id);
        locks.max_by_key(|lock| lock.level)
    }

    /// Whether `--skip` or `--only` leaves the rule out.
    pub(super) fn is_deselected(&self, id: &str) -> bool {
        self.skip.contains(&id) || !self.only.is_empty() && !self.only.contains(&id)
    }

    /// Whether a flag or a layer names any rule as off.
    pub(super) fn turns_any_off(&self) -> bool {
        !(self.skip.is_empty() && self.only.is_empty())
            || self.choices.iter().any(|choice| choice.level == Level::Off)
    }

    fn choice(&self, id: &str) -> Option<&Choice> {
        self.choices.iter().rfind(|choice| choice.rule == id)
    }

    /// The level that the layers ask for, before locks.
    pub(super) fn wanted(&self, rule: KnownRule) -> Level {
        if self.is_deselected(rule.id) {
            return Level::Off;
        }
        self.choice(rule.id)
            .map_or(rule.level, |choice| choice.level)
    }

    /// What asks for that level. `None` for the default.
    pub(super) fn wanted_by(&self, id: &str) -> Option<&str> {
        if self.is_deselected(id) {
            return Some("`--skip` or `--only`");
        }
        self.choice(id).map(|choice| choice.origin.as_str())
    }

    /// The level, raised as far as a lock demands.
    pub(super) fn hold(&self, id: &str, level: Level) -> Level {
        self.lock(id).map_or(level, |lock| lock.level.max(level))
    }

    /// The file or variable that decides the rule's level. `None` for the default.
    pub fn origin(&self, rule: KnownRule) -> Option<&str> {
        match self.lock(rule.id) {
            Some(lock) if lock.level > self.wanted(rule) => Some(&lock.origin),
            _ => self.wanted_by(rule.id),
        }
    }
}
