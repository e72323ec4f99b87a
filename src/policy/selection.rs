//! What the command line adds to the policy.

use std::path::PathBuf;

use clap::Args;

/// The flags that form the strongest layer of the policy.
#[derive(Args, Default)]
pub struct Selection {
    /// Run only these rules
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave these rules out
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Run COMMAND as a check, beside the policy's
    #[arg(long, value_name = "COMMAND")]
    pub run: Vec<String>,
    /// A policy from outside, which the repository's is taken to extend
    #[arg(long, value_name = "FILE")]
    pub floor: Option<PathBuf>,
    /// Show that the tests test the change: turns on `base-tests` and `prove` for each --run, or else proves the policy's test suites
    #[arg(long)]
    pub prove: bool,
}
