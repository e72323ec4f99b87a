use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};

use crate::app::report;
use crate::app::state::log::{self, Entry};
use crate::base::text::{count, one_line, shorten};
use crate::rules::Status;

pub fn run(limit: usize) -> Result<Status> {
    let entries = log::entries().context("cannot read the log")?;
    let rows: String = entries[entries.len().saturating_sub(limit)..]
        .iter()
        .map(row)
        .collect();
    let total = |verdicts: &[&str]| {
        entries
            .iter()
            .filter(|entry| verdicts.contains(&entry.verdict.as_str()))
            .count()
    };
    let totals = [
        count(total(&["deny", "block"]), "block"),
        count(total(&["ask"]), "question"),
        count(total(&["allow"]), "prompt"),
    ];
    report::print(&format!("{rows}In the log: {} saved.\n", totals.join(", ")))?;
    Ok(Status::Passed)
}

fn row(entry: &Entry) -> String {
    let time = humantime::format_rfc3339_seconds(
        UNIX_EPOCH + Duration::from_secs(entry.time.min(u32::MAX.into())),
    );
    let rules = if entry.rules.is_empty() {
        "-".to_owned()
    } else {
        entry.rules.join(",")
    };
    let row = format!(
        "{time}  {:5}  {rules:16}  {}",
        entry.verdict,
        shorten(&entry.command, 120)
    );
    one_line(&row) + "\n"
}
