//! Fits the settings of `commit-message` to the way the team already writes.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::git::{Commit, Repo};
use crate::policy::CommitSettings;
use crate::rules::commit_message::exempt::{is_exempt, is_squash};
use crate::rules::commit_message::problems::{Convention, Problem, USUAL_TYPES};
use crate::rules::subject::MessageOrigin;

const RECENT_COMMITS: usize = 100;
/// Below this share of Conventional Commits, the team has other habits.
const CONVENTIONAL_PERCENT: usize = 50;
/// What more than this share of the commits do is a habit, and not a slip.
const HABIT_PERCENT: usize = 5;
/// The share of the commits that the fitted rule may object to, and still deny, or still warn.
const DENY_PERCENT: usize = 10;
const WARN_PERCENT: usize = 30;
const SQUASH_PERCENT: usize = 20;
const ROUND_LIMITS: [usize; 3] = [80, 100, 120];

pub struct History {
    commits: Vec<Commit>,
}

impl History {
    pub fn read(repo: &Repo) -> Result<Self> {
        let commits = match repo.resolve("HEAD")? {
            Some(head) => repo.commits(&[
                "--no-merges".to_owned(),
                format!("--max-count={RECENT_COMMITS}"),
                head,
            ])?,
            None => Vec::new(),
        };
        Ok(Self { commits })
    }

    /// Whether pull requests are often merged as one commit, which takes its subject from their title.
    pub fn squashes(&self) -> bool {
        let squashed = self
            .commits
            .iter()
            .filter(|commit| is_squash(&commit.message));
        squashed.count() * 100 > self.commits.len() * SQUASH_PERCENT
    }

    /// Adds to the policy's `settings`, and returns a sentence on what it changed and why.
    pub fn fit(&self, settings: &mut Value) -> Option<String> {
        let problems = self.problems(&CommitSettings::default());
        if problems.is_empty() {
            return None;
        }
        let conventional = 100
            - percent_with(&problems, |problem| {
                matches!(
                    problem,
                    Problem::Empty | Problem::Malformed | Problem::UnknownType(_)
                )
            });
        if conventional < CONVENTIONAL_PERCENT {
            settings["rules"]["commit-message"] = "off".into();
            return Some(format!(
                "{conventional}% of recent commits are Conventional Commits, so `commit-message` is off."
            ));
        }

        let keys = habits(&problems);
        let fitted = serde_json::from_value(keys.clone().into()).ok()?;
        let refused = percent_with(&self.problems(&fitted), |_| true);
        let (level, effect) = match refused {
            0..=DENY_PERCENT if keys.is_empty() => return None,
            0..=DENY_PERCENT => (None, "has settings that fit them"),
            _ if refused <= WARN_PERCENT => (Some("warn"), "only warns"),
            _ => (Some("off"), "is off"),
        };
        if let Some(level) = level {
            settings["rules"]["commit-message"] = level.into();
        }
        if !keys.is_empty() {
            settings["commit"] = keys.into();
        }
        Some(format!(
            "{}% of recent commits would be refused by default, so `commit-message` {effect}.",
            percent_with(&problems, |_| true)
        ))
    }

    /// What is wrong with each commit that the rule would judge.
    fn problems(&self, settings: &CommitSettings) -> Vec<Vec<Problem<'_>>> {
        let convention = Convention::new(settings);
        let judged = self.commits.iter().filter(|commit| {
            !is_exempt(&commit.message, &MessageOrigin::Commit(commit), &convention)
        });
        judged
            .map(|commit| convention.problems(&commit.message))
            .collect()
    }
}

fn percent_with(commits: &[Vec<Problem>], test: impl Fn(&Problem) -> bool) -> usize {
    let matching = commits.iter().filter(|problems| problems.iter().any(&test));
    (matching.count() * 100).div_ceil(commits.len().max(1))
}

/// The types beyond the usual ones that are used more than once.
fn own_types<'a>(commits: &[Vec<Problem<'a>>]) -> Vec<&'a str> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for problem in commits.iter().flatten() {
        if let Problem::UnknownType(name) = problem {
            *uses.entry(name).or_default() += 1;
        }
    }
    uses.retain(|_, count| *count > 1);
    uses.into_keys().collect()
}

/// The keys under `commit` that accept what these commits usually do.
fn habits(problems: &[Vec<Problem>]) -> Map<String, Value> {
    let mut keys = Map::new();
    let own_types = own_types(problems);
    if !own_types.is_empty() {
        let types: Vec<&str> = USUAL_TYPES.into_iter().chain(own_types).collect();
        keys.insert("types".to_owned(), types.into());
    }
    let is_habit = |test: &dyn Fn(&Problem) -> bool| percent_with(problems, test) > HABIT_PERCENT;
    let is_exceeded = |limit: usize| {
        is_habit(&|problem| matches!(problem, Problem::TooLong(length) if *length > limit))
    };
    if is_exceeded(0) {
        // 0 means no limit.
        let limit = ROUND_LIMITS
            .into_iter()
            .find(|limit| !is_exceeded(*limit))
            .unwrap_or(0);
        keys.insert("max-length".to_owned(), limit.into());
    }
    if is_habit(&|problem| matches!(problem, Problem::Capital(_))) {
        keys.insert("lowercase-subject".to_owned(), false.into());
    }
    if is_habit(&|problem| matches!(problem, Problem::Period)) {
        keys.insert("no-trailing-period".to_owned(), false.into());
    }
    keys
}
