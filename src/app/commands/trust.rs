use anyhow::{Context, Result};

use crate::app::report;
use crate::base::text::one_line;
use crate::git::Repo;
use crate::policy::{PolicyFile, trust};
use crate::rules::Status;

pub fn run(revoke: bool) -> Result<Status> {
    let root = Repo::discover(".")?.root;
    let said = if revoke {
        if trust::revoke(&root)? {
            "This repository's policy is no longer trusted.\n"
        } else {
            "This repository's policy was not trusted.\n"
        }
        .to_owned()
    } else {
        let file = PolicyFile::choose(None, Some(&root))?
            .context("this repository has no policy file to trust")?;
        let settings = file.policy()?;
        trust::grant(&file, &root)?;
        let commands = settings.checks.iter().map(|check| {
            if check.run.is_empty() {
                "the project's type checker"
            } else {
                &check.run
            }
        });
        let commands: String = commands
            .map(|command| format!("It may run: {}\n", one_line(command)))
            .collect();
        format!("Trusted {} as it is now.\n{commands}", settings.origin())
    };
    report::say(&said)?;
    Ok(Status::Passed)
}
