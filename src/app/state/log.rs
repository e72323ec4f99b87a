//! The log of decisions: one JSON object a line, in two files of bounded size.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::store;
use crate::base::text;
use crate::policy::Policy;
use crate::secrets::Redacted;

const CURRENT: &str = "log.jsonl";
const OLDER: &str = "log.1.jsonl";
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_CHARACTERS: usize = 300;
const MAX_REASONS: usize = 10;

/// A stored format: fields may be added, with defaults, but never changed.
/// It is written with `Redacted` text, and read back as plain text.
#[derive(Serialize, Deserialize)]
pub struct Entry<Text = String> {
    pub version: u32,
    /// Seconds since 1970.
    pub time: u64,
    /// `deny`, `ask`, `allow`, `warn`, or `block` at Stop and in a git hook.
    pub verdict: String,
    pub rules: Vec<String>,
    pub command: Text,
    pub project: Text,
    /// The checks and findings behind a `block`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Text>,
}

pub struct Decision<'a> {
    pub verdict: &'a str,
    pub rules: Vec<String>,
    pub command: &'a str,
    pub reasons: Vec<String>,
}

/// A log that cannot be written never changes a verdict.
pub fn record(policy: &Policy, project: &Path, mut decision: Decision) {
    if !policy.log {
        return;
    }
    let scanner = policy.scanner();
    let stored = |text: &str| {
        scanner
            .redact(text)
            .without_logins()
            .shorten(MAX_CHARACTERS)
    };
    let mut seen = HashSet::new();
    decision.rules.retain(|rule| seen.insert(rule.clone()));
    let reasons = decision.reasons.iter().take(MAX_REASONS);
    let _ = append(&Entry {
        version: 1,
        time: SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map_or(0, |time| time.as_secs()),
        verdict: decision.verdict.to_owned(),
        rules: decision.rules,
        command: stored(decision.command),
        project: scanner.redact(&project.to_string_lossy()),
        reasons: reasons.map(|reason| stored(reason)).collect(),
    });
}

fn append(entry: &Entry<Redacted>) -> Result<()> {
    let path = store::folder(CURRENT)?;
    let mut options = File::options();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(&path).or_else(|_| {
        store::create_private(&store::folder("")?)?;
        anyhow::Ok(options.open(&path)?)
    })?;
    // One write keeps parallel hooks' lines apart. The break comes first, to end any torn line.
    file.write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes())?;
    // Only the holder of the lock moves the file, and only if nobody has yet.
    if file.metadata()?.len() > MAX_FILE_BYTES
        && file.try_lock().is_ok()
        && fs::metadata(&path)?.len() > MAX_FILE_BYTES
    {
        fs::rename(&path, path.with_file_name(OLDER))?;
    }
    Ok(())
}

/// Oldest first. Damaged lines are left out.
pub fn entries() -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for name in [OLDER, CURRENT] {
        let path = store::folder(name)?;
        if path.exists() {
            entries.extend(
                text::read(&path)?
                    .lines()
                    .filter_map(|line| serde_json::from_str(line).ok()),
            );
        }
    }
    Ok(entries)
}
