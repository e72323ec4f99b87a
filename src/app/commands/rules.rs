use std::path::Path;

use anyhow::Result;

use super::local_policy;
use crate::app::report;
use crate::policy::Selection;
use crate::rules::{self, Status};

pub fn run(id: Option<&str>, config: Option<&Path>) -> Result<Status> {
    let policy = local_policy(config, &Selection::default())?;
    let text = match id {
        Some(id) => {
            let rule = rules::find(id)?;
            let levels = format!("{} here, {} by default", rule.level_in(&policy), rule.level);
            format!(
                "{} ({levels})\n\nFinds {}.\n\n{}\n",
                rule.id, rule.finds, rule.page
            )
        }
        None => {
            let rows = rules::ALL
                .iter()
                .map(|rule| format!("{:18}{:6}{}\n", rule.id, rule.level_in(&policy), rule.finds));
            let rows: String = rows.collect();
            format!(
                "{rows}\nLevels from {}. `banister rules ID` explains a rule.\n",
                policy.origin()
            )
        }
    };
    report::say(&text)?;
    Ok(Status::Passed)
}
