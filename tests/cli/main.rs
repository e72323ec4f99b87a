//! Tests of the real binary against real git repositories. One program, because each would be linked separately.
#![allow(clippy::unwrap_used)]

mod check;
mod checks;
mod commit_message;
mod git_hooks;
mod harness;
mod missing_tests;
mod policy;
mod secret_files;
