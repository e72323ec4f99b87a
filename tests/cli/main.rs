//! Tests of the real binary against real git repositories. One program, because each would be linked separately.
#![allow(clippy::unwrap_used)]

mod agent;
mod approval;
mod base_tests;
mod check;
mod checks;
mod ci_approval;
mod ci_comments;
mod ci_job;
mod ci_outputs;
mod ci_ranges;
mod ci_stand_in;
mod command_cases;
mod commit_message;
mod dev_ports;
mod distribution;
mod doctor;
mod git_hooks;
mod guard_weakened;
mod harness;
mod hook;
mod init;
mod log;
mod missing_tests;
mod moving_over;
mod other_agents;
mod policy;
mod repository_state;
mod review_rules;
mod secret_files;
mod secret_formats;
mod secrets;
mod shell_properties;
mod shell_syntax;
mod stop;
mod test_weakened;
