//! The log of decisions: one JSON object a line, in two files of bounded size.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::store;
use crate::base::text;
use crate::policy::Policy;
use crate::secrets::MASK;

const CURRENT: &str = "log.jsonl";
const OLDER: &str = "log.1.jsonl";
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_COMMAND_CHARACTERS: usize = 300;

/// A stored format: fields may be added, with defaults, but never changed.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// Seconds since 1970.
    pub time: u64,
    /// `deny`, `ask`, `allow`, `warn`, or `block` at Stop.
    pub verdict: String,
    pub rules: Vec<String>,
    pub command: String,
    pub project: String,
}

/// A log that cannot be written never changes a verdict.
pub fn record(policy: &Policy, project: &Path, verdict: &str, rules: Vec<String>, command: &str) {
    if policy.log {
        let _ = append(&Entry {
            version: 1,
            time: SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .map_or(0, |time| time.as_secs()),
            verdict: verdict.to_owned(),
            rules,
            // A secret that the first cut splits lies far beyond the second.
            command: text::shorten(
                &without_logins(&policy.scanner().redact(&text::shorten(command, 20_000))),
                MAX_COMMAND_CHARACTERS,
            ),
            project: project.display().to_string(),
        });
    }
}

/// A password given as an option is in no format, and too weak a sign to be a finding, but must not be stored.
fn without_logins(command: &str) -> String {
    let takes_password = ["mysql", "mariadb", "sshpass", "login", "redis-cli"]
        .iter()
        .any(|program| command.contains(program));
    let mut previous = "";
    let mask = |word: &str| format!("{MASK}{}", &word[word.trim_end().len()..]);
    let words = command.split_inclusive(char::is_whitespace).map(|word| {
        match std::mem::replace(&mut previous, word.trim_end()) {
            "-u" | "--user" if word.contains(':') => mask(word),
            "--password" | "--token" => mask(word),
            "-p" | "-a" if takes_password => mask(word),
            _ if takes_password && word.starts_with("-p") && word.trim_end().len() > 2 => {
                format!("-p{}", mask(word))
            }
            _ => word.to_owned(),
        }
    });
    words.collect()
}

fn append(entry: &Entry) -> Result<()> {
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
