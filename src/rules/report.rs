//! What the rules found in one run, and what it adds up to.

use std::collections::HashSet;

use serde::Serialize;

use super::{Finding, Gap};
use crate::base::finding::Level;
use crate::base::text::count;
use crate::base::values::Pattern;
use crate::checks::proof::Counts;
use crate::checks::{CheckRun, Ending, TestResult};
use crate::policy::Policy;
use crate::secrets::{Redacted, Scanner};

/// Findings kept for each level. Past it, the report says that there are more.
const MAX_FINDINGS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Passed = 0,
    Blocked = 1,
    CouldNotCheck = 2,
}

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    pub checked: Checked,
    /// What was checked, in words.
    scope: String,
    /// Where the policy came from, in words.
    policy: String,
    pub checks: Vec<CheckRun>,
    /// How the base's tests did on the new code, where `base-tests` ran them.
    pub base_tests: Vec<TestResult>,
    pub proof: Option<Counts>,
    /// Sentences that are neither finding nor gap, such as that no check is configured.
    pub notes: Vec<Redacted>,
    /// The formats of the team's own credentials, which gaps and notes must hide too.
    team_patterns: Vec<Pattern>,
    /// `enforce: false` lets a gap pass, which is still shown.
    blocks_nothing: bool,
    seen: HashSet<String>,
    counts: [usize; 4],
}

#[derive(Debug, Default, Serialize)]
pub struct Checked {
    pub commits: usize,
    pub files: usize,
    /// Archives among them. They were not searched for secrets.
    #[serde(skip_serializing_if = "is_zero")]
    pub binary_files: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Report {
    pub fn new(scope: &str, policy: &Policy) -> Self {
        Self {
            notes: policy
                .notices
                .iter()
                .map(|notice| policy.scanner().redact(notice))
                .collect(),
            blocks_nothing: policy.blocks_nothing(),
            scope: scope.to_owned(),
            policy: policy.origin(),
            team_patterns: policy.secrets.patterns.to_vec(),
            ..Self::default()
        }
    }

    /// For a run that ended before it had a policy.
    pub fn of_nothing() -> Self {
        Self {
            scope: "nothing".to_owned(),
            policy: "no policy".to_owned(),
            ..Self::default()
        }
    }

    /// Hides what this report's policy takes for a secret.
    pub fn redact(&self, text: &str) -> Redacted {
        Scanner::new(&self.team_patterns).redact(text)
    }

    pub fn note(&mut self, sentence: impl AsRef<str>) {
        self.notes.push(self.redact(sentence.as_ref()));
    }

    /// Adds a finding, unless it repeats one: the index and the work tree often show the same.
    pub fn add(&mut self, finding: Finding) {
        let Finding {
            rule,
            level,
            path,
            line,
            commit,
            fingerprint,
            message,
            ..
        } = &finding;
        if self.has_room(*level)
            && self.seen.insert(format!(
                "{:?}",
                (rule, path, line, commit, fingerprint, message)
            ))
        {
            self.counts[*level as usize] += 1;
            self.findings.push(finding);
        }
    }

    /// Whether one more finding of this level would be listed. If not, the report says so.
    pub fn has_room(&mut self, level: Level) -> bool {
        let has_room = self.counts[level as usize] < MAX_FINDINGS;
        if !has_room {
            let message =
                format!("only the first {MAX_FINDINGS} findings of level {level} are listed");
            // A gap blocks, and warnings must not add up to that.
            if level > Level::Warn {
                self.gap(message);
            } else if self.seen.insert(message.clone()) {
                self.note(format!("Note: {message}."));
            }
        }
        has_room
    }

    pub fn gap(&mut self, message: impl AsRef<str>) {
        let message = message.as_ref();
        if self.seen.insert(message.to_owned()) {
            self.gaps.push(Gap {
                message: self.redact(message),
            });
        }
    }

    /// The name of each check that ran, and whether it passed.
    pub fn check_results(&self) -> impl Iterator<Item = (Redacted, bool)> {
        self.checks.iter().map(|run| {
            let name = run.job.name();
            let name = if run.job.dir.is_empty() {
                self.redact(name)
            } else {
                self.redact(&format!("{name} in {}", run.job.dir))
            };
            (name, run.ending == Ending::Passed)
        })
    }

    /// Takes over another report's results, as when one push updates several branches.
    pub fn absorb(&mut self, other: Self) {
        other
            .findings
            .into_iter()
            .for_each(|finding| self.add(finding));
        other.gaps.iter().for_each(|gap| self.gap(&*gap.message));
        self.checked.commits += other.checked.commits;
        self.checked.files += other.checked.files;
        self.checked.binary_files += other.checked.binary_files;
        self.checks.extend(other.checks);
        for note in other.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// The findings, gravest first and otherwise in the order found.
    pub fn by_gravity(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        findings
    }

    /// The outcome on a surface where findings of level `blocking` and above block.
    pub fn status(&self, blocking: Level) -> Status {
        if self
            .findings
            .iter()
            .any(|finding| finding.level >= blocking)
        {
            Status::Blocked
        } else if self.gaps.is_empty() || self.blocks_nothing {
            Status::Passed
        } else {
            Status::CouldNotCheck
        }
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.gaps.is_empty()
    }

    /// Such as "1 deny, 2 warn, 1 gap", or "no findings".
    pub fn tally(&self) -> String {
        let levels = [Level::Deny, Level::Ask, Level::Warn]
            .into_iter()
            .filter_map(|level| {
                let found = self
                    .findings
                    .iter()
                    .filter(|finding| finding.level == level)
                    .count();
                (found > 0).then(|| format!("{found} {level}"))
            });
        let gaps = (!self.gaps.is_empty()).then(|| count(self.gaps.len(), "gap"));
        let parts: Vec<String> = levels.chain(gaps).collect();
        if parts.is_empty() {
            "no findings".to_owned()
        } else {
            parts.join(", ")
        }
    }

    /// The sentence that says what was checked, and with which policy.
    pub fn coverage(&self) -> Redacted {
        let Checked {
            commits,
            files,
            binary_files,
        } = self.checked;
        let amount = format!("{}, {}", count(commits, "commit"), count(files, "file"));
        let unread = match binary_files {
            0 => String::new(),
            1 => " 1 binary file or archive was not searched for secrets.".to_owned(),
            many => format!(" {many} binary files or archives were not searched for secrets."),
        };
        self.redact(&format!(
            "Checked {} ({amount}) with {}.{unread}",
            self.scope, self.policy
        ))
    }

    /// Where the policy came from, in words.
    pub fn policy(&self) -> Redacted {
        self.redact(&self.policy)
    }
}
