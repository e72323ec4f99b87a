//! Runs the project's own commands.

mod locations;
mod process;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub use locations::Location;
pub use process::{Ending, Interrupted};

use crate::config::{Check, Occasion, Policy};
use crate::subject::ChangeSet;
use crate::{progress, text};

const SHOWN_LINES: usize = 40;
const SHOWN_LINE_LENGTH: usize = 300;

/// A check, in one of the folders where it must run.
pub struct Job<'a> {
    pub check: &'a Check,
    /// Relative to the repository's root, which is the empty path.
    pub dir: String,
}

pub struct CheckRun {
    pub name: String,
    pub command: String,
    pub dir: String,
    pub ending: Ending,
    /// The end of what a failed check printed, redacted.
    pub output: String,
    /// The project's files that the output blames, likeliest first.
    pub locations: Vec<Location>,
}

pub fn plan<'a>(policy: &'a Policy, occasion: Option<Occasion>, change: &ChangeSet) -> Vec<Job<'a>> {
    let changed = || change.files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    let is_due = |check: &&Check| {
        let is_touched = || check.paths.is_empty() || changed().any(|path| check.paths.matches(path));
        check.on_the_spot || check.when.iter().any(|when| Some(when.0) == occasion) && is_touched()
    };
    let job =
        |check: &'a Check| Job { check, dir: check.dir.trim_start_matches("./").trim_end_matches('/').to_owned() };
    policy.checks.iter().filter(is_due).map(job).collect()
}

impl Job<'_> {
    /// Runs the check in the files under `root`.
    pub fn run(&self, root: &Path, policy: &Policy) -> Result<CheckRun> {
        let name = self.check.label();
        let folder = root.join(&self.dir);
        ensure!(folder.is_dir(), "check `{name}` did not run: there is no folder `{}`", self.dir);
        let progress = progress::spinner(format!("Running {}", policy.scanner().redact(name)));
        let timeout = Duration::from_secs(self.check.timeout.get());
        let (ending, printed) = process::run(&self.check.run, &folder, timeout)
            .with_context(|| format!("check `{name}` did not finish"))?;
        drop(progress);

        let printed = if ending == Ending::Passed { String::new() } else { readable(&printed, policy) };
        let lines: Vec<&str> = printed.trim_end().lines().collect();
        let shown =
            lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(|line| text::shorten(line, SHOWN_LINE_LENGTH));
        Ok(CheckRun {
            name: name.to_owned(),
            command: self.check.run.clone(),
            dir: self.dir.clone(),
            ending,
            output: shown.collect::<Vec<_>>().join("\n"),
            locations: locations::find(&printed, root, &self.dir),
        })
    }
}

/// The output as a terminal would leave it, without colours or secrets. Redaction comes before
/// any cut, since half a secret is no longer recognised.
fn readable(printed: &[u8], policy: &Policy) -> String {
    let plain = anstream::adapter::strip_str(&text::decode(printed)).to_string();
    let last_drawn = plain.lines().map(|line| line.trim_end().rsplit('\r').next().unwrap_or_default());
    let mut text = last_drawn.collect::<Vec<_>>().join("\n");
    for value in process::secret_values() {
        text = text.replace(&value, crate::secrets::MASK);
    }
    policy.scanner().redact(&text)
}
