//! Runs the project's own commands.

pub mod base_tests;
pub mod coverage;
mod locations;
mod output;
mod plan;
mod process;
mod scratch;
mod typescript;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub use locations::Location;
pub use plan::plan;
pub use process::{Ending, Interrupted};
pub use scratch::Scratch;
pub use typescript::package_manager;

use crate::base::progress;
use crate::policy::{Check, Policy};

/// A check, in one of the folders where it must run.
#[derive(Clone, Debug)]
pub struct Job {
    pub check: Check,
    pub command: String,
    /// Relative to the repository's root, which is the empty path.
    pub dir: String,
}

/// The files that a job runs on.
pub struct Site<'a> {
    pub root: &'a Path,
    pub variables: &'a [(&'static str, OsString)],
}

#[derive(Debug)]
pub struct CheckRun {
    pub job: Job,
    pub ending: Ending,
    /// The end of what a failed check printed, redacted.
    pub output: String,
    /// The project's files that the output blames, likeliest first.
    pub locations: Vec<Location>,
    pub failed_tests: Vec<String>,
    /// The lines that say what failed, without what differs from run to run.
    pub signs: BTreeSet<String>,
}

impl Job {
    pub fn name(&self) -> &str {
        if self.check.name.is_empty() {
            &self.command
        } else {
            &self.check.name
        }
    }

    /// Runs until the check's own timeout, or `deadline` if that is sooner.
    pub fn run(&self, site: &Site, policy: &Policy, deadline: Option<Instant>) -> Result<CheckRun> {
        let name = self.name();
        let folder = site.root.join(&self.dir);
        ensure!(
            folder.is_dir(),
            "check `{name}` did not run: there is no folder `{}`",
            self.dir
        );
        let left = deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(Instant::now())
        });
        ensure!(
            !left.is_zero(),
            "check `{name}` did not run: `stop.timeout` was used up"
        );

        let progress = progress::spinner(format!("Running {}", policy.scanner().redact(name)));
        let timeout = Duration::from_secs(self.check.timeout.get()).min(left);
        let (ending, printed) = process::run(&self.command, &folder, site.variables, timeout)
            .with_context(|| format!("check `{name}` did not finish"))?;
        drop(progress);

        let printed = if ending == Ending::Passed {
            String::new()
        } else {
            output::readable(&printed, policy)
        };
        Ok(CheckRun {
            job: self.clone(),
            ending,
            output: output::useful_end(&printed),
            locations: locations::find(&printed, site.root, &self.dir),
            failed_tests: output::failed_tests(&printed).into_iter().collect(),
            signs: output::signs_of_failure(&printed, site.root),
        })
    }
}
