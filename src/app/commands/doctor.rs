use std::path::Path;

use anyhow::Result;

use super::local_policy;
use crate::app::doctor::{self, Health};
use crate::app::report;
use crate::base::text::{count, inert, one_line};
use crate::git::Repo;
use crate::policy::Selection;
use crate::rules::Status;

pub fn run(config: Option<&Path>) -> Result<Status> {
    let entries = doctor::examine(
        &Repo::discover(".")?,
        local_policy(config, &Selection::default()),
    )
    .0;
    let lines = entries
        .iter()
        .map(|(health, what, fix)| (health, one_line(what), fix))
        .map(|(health, what, fix)| match health {
            Health::Fine => format!("ok    {what}\n"),
            Health::Warning => format!("warn  {what}\n      fix: {fix}\n"),
            Health::Failure => format!("FAIL  {what}\n      fix: {fix}\n"),
        });
    let total = |wanted: Health| {
        entries
            .iter()
            .filter(|(health, ..)| *health == wanted)
            .count()
    };
    let text = format!(
        "{}\n{}, {}.\n",
        lines.collect::<String>(),
        count(total(Health::Failure), "failure"),
        count(total(Health::Warning), "warning")
    );
    report::print(&inert(&crate::secrets::Scanner::default().redact(&text)))?;
    Ok(if total(Health::Failure) > 0 {
        Status::Blocked
    } else {
        Status::Passed
    })
}
