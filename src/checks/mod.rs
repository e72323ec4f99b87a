//! Runs the project's own commands, and reads what they say about each test.
//!
//! [`plan`] gives the [`Job`]s that a change calls for. A job runs on a [`Site`]: the work tree, or a
//! [`Scratch`] copy of any version, whose files can be replaced first. [`Job::run`] runs it whole and
//! [`Job::run_chosen`] runs a [`Choice`] of tests. Either gives a [`CheckRun`] with its [`Results`].

pub mod base_tests;
pub mod coverage;
mod job;
mod locations;
mod memory;
mod output;
mod plan;
mod process;
pub mod proof;
mod results;
mod runners;
mod scratch;
pub mod silence;
mod typescript;

pub use job::{CheckRun, Job, Site};
pub use memory::{Memory, Pass};
pub use plan::{plan, unmatched_patterns};
pub use process::{Ending, Interrupted};
pub use results::{
    Choice, Results, TestFilter, TestResult, TestStatus, TrialFault, TrialTest, Trials,
};
pub use scratch::Scratch;
pub use typescript::package_manager;
