use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde_json::json;

use crate::app::cli::{LogArgs, LogFormat};
use crate::app::report;
use crate::app::state::log::{self, Entry};
use crate::base::paths;
use crate::base::text::{count, one_line};
use crate::rules::{self, Status};
use crate::secrets::{Layout, Redacted, Scanner};

const SHOWN_CHARACTERS: usize = 120;

pub fn run(args: &LogArgs) -> Result<Status> {
    let entries = selected(args)?;
    let shown = &entries[entries.len().saturating_sub(args.limit)..];
    let total = |verdicts: &[&str]| {
        entries
            .iter()
            .filter(|entry| verdicts.contains(&entry.verdict.as_str()))
            .count()
    };
    let (blocks, questions, saved) = (
        total(&["deny", "block"]),
        total(&["ask"]),
        total(&["allow"]),
    );
    let output = match args.format {
        LogFormat::Json => {
            let totals = json!({"blocks": blocks, "questions": questions, "prompts_saved": saved});
            let document = json!({"version": 1, "entries": shown, "totals": totals});
            Scanner::default().redact_json(document, Layout::Indented)
        }
        LogFormat::Text => {
            let totals = format!(
                "In the log: {}, {}, {} saved.\n",
                count(blocks, "block"),
                count(questions, "question"),
                count(saved, "prompt")
            );
            let totals = Scanner::default().redact(&totals);
            Redacted::join(shown.iter().flat_map(rows).chain([totals]), "\n")
        }
    };
    report::print(&output)?;
    Ok(Status::Passed)
}

/// The entries that pass the filters, oldest first.
fn selected(args: &LogArgs) -> Result<Vec<Entry>> {
    // A misspelt rule would look like one that never fired.
    for id in &args.rule {
        rules::find(id)?;
    }
    let project = args.project.as_deref().map(project_folder).transpose()?;
    let mut entries = log::entries().context("cannot read the log")?;
    entries.retain(|entry| {
        (args.rule.is_empty() || entry.rules.iter().any(|rule| args.rule.contains(rule)))
            && project
                .as_ref()
                .is_none_or(|folder| Path::new(&entry.project).starts_with(folder))
            && args.since.is_none_or(|since| time_of(entry) >= since)
            && args.until.is_none_or(|until| time_of(entry) <= until)
    });
    // Older releases knew fewer spellings of a password.
    for entry in &mut entries {
        entry.command = Scanner::default()
            .redact(&entry.command)
            .without_logins()
            .into();
    }
    Ok(entries)
}

/// The work tree around a folder. One that is in none, or is gone, stands for itself.
fn project_folder(folder: &Path) -> Result<std::path::PathBuf> {
    let folder = paths::real(&std::path::absolute(folder).context("cannot locate the project")?);
    let root = paths::work_tree_root(&folder).filter(|_| folder.exists());
    Ok(root.unwrap_or(&folder).to_owned())
}

fn time_of(entry: &Entry) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(entry.time.min(u32::MAX.into()))
}

fn rows(entry: &Entry) -> Vec<Redacted> {
    let time = humantime::format_rfc3339_seconds(time_of(entry));
    let rules = if entry.rules.is_empty() {
        "-".to_owned()
    } else {
        entry.rules.join(",")
    };
    let redact = |text: &str| Scanner::default().redact(&one_line(text));
    let decision = Redacted::concat([
        redact(&format!("{time}  {:5}  {rules:16}  ", entry.verdict)),
        redact(&entry.command).shorten(SHOWN_CHARACTERS),
    ]);
    let reasons = entry
        .reasons
        .iter()
        .map(|reason| redact(&format!("    {reason}")));
    [decision].into_iter().chain(reasons).collect()
}
