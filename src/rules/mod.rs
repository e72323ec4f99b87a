//! The rules. Each reads a subject and reports to a [`Sink`]; none prints, writes or picks an exit code.

mod base_tests;
mod broad_delete;
mod check_failed;
pub mod commit_message;
mod conflict_marker;
mod data_loss;
mod deploy;
mod dev_port;
mod edit;
mod finding;
mod force_push;
mod git_history_loss;
mod git_work_loss;
mod guard_tamper;
mod guard_weakened;
mod hidden_unicode;
mod hook_bypass;
mod listing;
mod missing_tests;
mod network;
mod new_dependency;
mod package_install;
mod privilege;
mod protected_branch;
mod remote_code;
mod report;
mod risky_delete;
mod secret;
mod secret_access;
mod secret_env;
mod secret_file;
mod secret_output;
mod secret_prompt;
mod sink;
pub mod subject;
mod suppression;
mod system_damage;
pub mod team_command;
mod test_gaming;
mod test_weakened;
mod tool_changes;
mod uncovered_lines;
mod unparsed_command;
mod untested_change;
mod vacuous_test;

use anyhow::{Context, Result};

pub use finding::{Finding, Gap};
pub use report::{Report, Status};
pub use sink::{Draft, Sink};

use crate::base::finding::Level;
use crate::policy::Policy;
use crate::policy::known_rules::{self, KnownRule};
use crate::rules::subject::{Screen, Subject};

pub static ALL: &[&Rule] = &[
    &secret::RULE,
    &secret_file::RULE,
    &commit_message::RULE,
    &missing_tests::RULE,
    &check_failed::RULE,
    &test_weakened::RULE,
    &test_gaming::RULE,
    &base_tests::RULE,
    &vacuous_test::RULE,
    &untested_change::RULE,
    &uncovered_lines::RULE,
    &guard_weakened::RULE,
    &protected_branch::RULE,
    &new_dependency::RULE,
    &suppression::RULE,
    &hidden_unicode::RULE,
    &conflict_marker::RULE,
    &secret_access::RULE,
    &secret_env::RULE,
    &secret_output::RULE,
    &secret_prompt::RULE,
    &broad_delete::RULE,
    &system_damage::RULE,
    &privilege::RULE,
    &risky_delete::RULE,
    &git_work_loss::RULE,
    &git_history_loss::RULE,
    &force_push::RULE,
    &hook_bypass::RULE,
    &guard_tamper::RULE,
    &package_install::RULE,
    &network::RULE,
    &remote_code::RULE,
    &deploy::RULE,
    &data_loss::RULE,
    &team_command::RULE,
    &unparsed_command::RULE,
    &dev_port::RULE,
];

pub struct Rule {
    pub id: &'static str,
    /// The level when the policy sets none.
    pub level: Level,
    /// What it finds, as a phrase.
    pub finds: &'static str,
    /// A fenced block with one thing that it finds. The tests try those marked `sh` or `diff`.
    pub example: &'static str,
    /// Markdown: why it matters, what passes, and what to do instead.
    pub page: &'static str,
    pub check: fn(&Subject, &mut Sink),
}

impl Rule {
    pub fn level_in(&self, policy: &Policy) -> Level {
        policy.level(self.known())
    }

    pub fn is_on(&self, policy: &Policy) -> bool {
        policy.is_on(self.known())
    }

    /// All that the manual says of the rule, as Markdown.
    pub fn description(&self) -> String {
        let (finds, example, page) = (self.finds, self.example, self.page.trim_end());
        format!("Finds {finds}. For example:\n\n{example}\n\n{page}\n")
    }

    pub fn known(&self) -> KnownRule {
        KnownRule {
            id: self.id,
            level: self.level,
        }
    }
}

/// Hands the rule ids to the policy. It must come before any policy is read.
pub fn register() {
    known_rules::register(ALL.iter().map(|rule| rule.known()));
}

pub fn find(id: &str) -> Result<&'static Rule> {
    let id = known_rules::find(id)?.id;
    ALL.iter()
        .copied()
        .find(|rule| rule.id == id)
        .context("the rules were not registered")
}

/// The screens of the rules about added lines that are on.
pub fn screens(policy: &Policy, is_inventory: bool) -> Vec<Screen> {
    let all: [(&Rule, Screen, bool); 3] = [
        (&hidden_unicode::RULE, hidden_unicode::screen, true),
        (&conflict_marker::RULE, conflict_marker::screen, true),
        (&suppression::RULE, suppression::screen, !is_inventory),
    ];
    all.into_iter()
        .filter(|(rule, _, applies)| *applies && rule.is_on(policy))
        .map(|(_, screen, _)| screen)
        .collect()
}

/// Shows the subject to every rule that is on.
pub fn judge(subject: &Subject, policy: &Policy, report: &mut Report) {
    let path = match subject {
        Subject::Access(access, workspace) if !policy.overrides.is_empty() => {
            access.path().map(|path| workspace.name_of(path))
        }
        _ => None,
    };
    // The hook comes here for every effect of a command, and most policies leave all rules on.
    let are_all_on = !policy.may_turn_rules_off();
    for rule in ALL.iter().filter(|rule| are_all_on || rule.is_on(policy)) {
        (rule.check)(
            subject,
            &mut Sink::new(rule, policy, path.as_deref(), report),
        );
    }
    if let Subject::Unparsed(cause) = subject
        && !unparsed_command::RULE.is_on(policy)
    {
        report.gap(format!("the command could not be checked, because {cause}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_its_own_id_and_a_page() {
        for (index, rule) in ALL.iter().enumerate() {
            assert!(
                ALL[..index].iter().all(|other| other.id != rule.id),
                "{}",
                rule.id
            );
            assert!(
                rule.finds.len() > 10 && rule.page.len() > 100,
                "{}",
                rule.id
            );
        }
    }
}
