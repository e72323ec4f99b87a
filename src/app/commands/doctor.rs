use std::path::Path;

use anyhow::Result;

use super::local_policy;
use crate::app::diagnosis::{Health, Observation};
use crate::app::doctor;
use crate::app::report;
use crate::base::text::{count, one_line};
use crate::git::Repo;
use crate::policy::Selection;
use crate::rules::Status;

pub fn run(config: Option<&Path>) -> Result<Status> {
    let policy = local_policy(config, &Selection::default());
    let diagnosis = doctor::examine(&Repo::discover(".")?, policy);
    let text = format!(
        "{}\n{}, {}.\n",
        diagnosis.observations.iter().map(lines).collect::<String>(),
        count(diagnosis.count(Health::Failure), "failure"),
        count(diagnosis.count(Health::Warning), "warning")
    );
    report::say(&text)?;
    Ok(if diagnosis.count(Health::Failure) > 0 {
        Status::Blocked
    } else {
        Status::Passed
    })
}

fn lines(Observation { health, what, fix }: &Observation) -> String {
    let what = one_line(what);
    match health {
        Health::Fine => format!("ok    {what}\n"),
        Health::Warning => format!("warn  {what}\n      fix: {fix}\n"),
        Health::Failure => format!("FAIL  {what}\n      fix: {fix}\n"),
    }
}
