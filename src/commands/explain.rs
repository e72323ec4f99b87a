use std::path::Path;

use anyhow::{Context, Result};

use crate::config::{self, PolicyFile, Selection};
use crate::guard::{self, Action};
use crate::report::{self, Status, explanation};
use crate::workspace::{self, Workspace};

pub fn run(command: String, config: Option<&Path>) -> Result<Status> {
    let cwd = workspace::real(&std::env::current_dir().context("cannot read the current folder")?);
    let root = workspace::project_root(&cwd);
    let policy = config::load(PolicyFile::choose(config, Some(&cwd))?.as_ref(), &Selection::default())?;
    let actions = [Action::Shell(command)];
    let (text, status) = guard::with_room_for(&actions, || {
        let judgement = guard::judge(&actions, &cwd, &Workspace::new(root, &policy));
        (explanation::render(&judgement, &policy), judgement.report.status(crate::finding::Level::Ask))
    });
    report::print(&text)?;
    Ok(status)
}
