use std::path::Path;

use anyhow::{Context, Result};

use crate::app::guard::{self, Action};
use crate::app::report;
use crate::app::report::explanation;
use crate::base::paths;
use crate::policy::{self, PolicyFile, Selection};
use crate::rules::Status;

pub fn run(command: String, config: Option<&Path>) -> Result<Status> {
    let cwd = paths::real(&std::env::current_dir().context("cannot read the current folder")?);
    let root = paths::project_root(&cwd);
    let policy = policy::load(
        PolicyFile::choose(config, Some(&cwd))?.as_ref(),
        &Selection::default(),
    )?;
    let actions = [Action::Shell(command)];
    let (text, status) = guard::with_room_for(&actions, || {
        let judgement = guard::judge(&actions, &cwd, &policy.workspace(root), &policy);
        (
            explanation::render(&judgement, &policy),
            judgement.report.status(crate::base::finding::Level::Ask),
        )
    });
    report::print(&policy.scanner().redact(&text))?;
    Ok(status)
}
