//! The rules. Each reads a subject and reports to a [`Sink`]; none does I/O or picks an exit code.

mod base_tests;
mod broad_delete;
mod check_failed;
pub mod commit_message;
mod conflict_marker;
mod data_loss;
mod deploy;
mod dev_port;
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
mod risky_delete;
mod secret;
mod secret_access;
mod secret_env;
mod secret_file;
mod sink;
mod suppression;
mod system_damage;
pub mod team_command;
mod test_weakened;
mod uncovered_lines;
mod unparsed_command;

use anyhow::{Result, anyhow};

pub use sink::{Draft, Sink};

use crate::config::Policy;
use crate::finding::Level;
use crate::report::Report;
use crate::subject::{Screen, Subject};
use crate::text;

pub static ALL: &[&Rule] = &[
    &secret::RULE,
    &secret_file::RULE,
    &commit_message::RULE,
    &missing_tests::RULE,
    &check_failed::RULE,
    &test_weakened::RULE,
    &base_tests::RULE,
    &uncovered_lines::RULE,
    &guard_weakened::RULE,
    &protected_branch::RULE,
    &new_dependency::RULE,
    &suppression::RULE,
    &hidden_unicode::RULE,
    &conflict_marker::RULE,
    &secret_access::RULE,
    &secret_env::RULE,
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
    /// Markdown: why it matters, what passes, an example, and what to do instead.
    pub page: &'static str,
    pub check: fn(&Subject, &mut Sink),
}

pub fn find(id: &str) -> Result<&'static Rule> {
    let rule = ALL.iter().find(|rule| rule.id.eq_ignore_ascii_case(id));
    rule.copied().ok_or_else(|| match text::nearest(id, ALL.iter().map(|rule| rule.id)) {
        Some(nearest) => anyhow!("unknown rule `{id}`; did you mean `{nearest}`?"),
        None => anyhow!("unknown rule `{id}`; `banister rules` lists them"),
    })
}

/// Whether the rule with this id is on. For skipping work that only it needs.
pub fn is_on(id: &str, policy: &Policy) -> bool {
    find(id).is_ok_and(|rule| policy.enables(rule))
}

/// The screens of the rules about added lines that are on.
pub fn screens(policy: &Policy, is_inventory: bool) -> Vec<Screen> {
    let all: [(&Rule, Screen, bool); 3] = [
        (&hidden_unicode::RULE, hidden_unicode::screen, true),
        (&conflict_marker::RULE, conflict_marker::screen, true),
        (&suppression::RULE, suppression::screen, !is_inventory),
    ];
    all.into_iter().filter(|(rule, _, applies)| *applies && policy.enables(rule)).map(|(_, screen, _)| screen).collect()
}

/// Shows the subject to every rule that is on.
pub fn judge(subject: &Subject, policy: &Policy, report: &mut Report) {
    for rule in ALL.iter().filter(|rule| policy.enables(rule)) {
        (rule.check)(subject, &mut Sink::new(rule, policy, report));
    }
    if let Subject::Unparsed(cause) = subject
        && !policy.enables(&unparsed_command::RULE)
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
            assert!(ALL[..index].iter().all(|other| other.id != rule.id), "{}", rule.id);
            assert!(rule.finds.len() > 10 && rule.page.len() > 100, "{}", rule.id);
        }
    }
}
