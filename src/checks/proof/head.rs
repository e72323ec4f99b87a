//! A check's run on the change itself, and which files it speaks for.

use std::ops::Deref;

use super::Request;
use crate::base::paths;
use crate::checks::{CheckRun, runners};
use crate::source::{Platform, Role};

pub struct Head<'a> {
    run: &'a CheckRun,
    platforms: Vec<Platform>,
}

impl<'a> Head<'a> {
    pub fn new(run: &'a CheckRun, request: &Request) -> Self {
        let found = runners::find(
            &run.job.command,
            &request.repo.root,
            &run.job.dir,
            request.policy,
        );
        let mut platforms: Vec<Platform> = found
            .iter()
            .filter_map(|found| Platform::of(found.runner.typical_file))
            .collect();
        // A command of the project's own is taken to run whatever tests there are.
        if found.is_empty() && run.job.check.prove {
            let files = request.change.head_files().iter().map(|file| &file.path);
            platforms.extend(
                files
                    .filter(|path| Role::of(path) == Role::Test)
                    .filter_map(|path| Platform::of(path)),
            );
            platforms.sort();
            platforms.dedup();
        }
        Self { run, platforms }
    }

    /// Whether the file is in the check's folder and paths, and in a language that it tests.
    pub fn covers(&self, path: &str) -> bool {
        let job = &self.run.job;
        Platform::of(path).is_some_and(|platform| self.platforms.contains(&platform))
            && paths::folders_above(path).any(|folder| folder == job.dir)
            && (job.check.paths.selects(path) || Role::of(path).is_for_testing())
    }
}

impl Deref for Head<'_> {
    type Target = CheckRun;

    fn deref(&self) -> &CheckRun {
        self.run
    }
}
