//! What a failed check printed, made fit to show and to compare.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Ending, process};
use crate::base::text;
use crate::policy::Policy;
use crate::secrets;

const SHOWN_LINES: usize = 40;
const SHOWN_LINE_LENGTH: usize = 300;

/// The end of the output that is searched for places and failures.
const EXAMINED_BYTES: usize = 256 * 1024;
/// Redacted along with that end and then dropped. No secret is this long, so none is cut in two.
const MARGIN_BYTES: usize = 64 * 1024;

/// The output as a terminal would leave it, without colours. It may hold secrets.
pub fn plain(printed: &[u8]) -> String {
    let plain = anstream::adapter::strip_str(&text::decode(printed)).to_string();
    let last_drawn = plain
        .lines()
        .map(|line| line.trim_end().rsplit('\r').next().unwrap_or_default());
    last_drawn.flat_map(|line| [line, "\n"]).collect()
}

/// Redaction comes before the cut, since half a secret is no longer recognised.
pub fn redacted_end(plain: &str, policy: &Policy) -> String {
    let start =
        plain.floor_char_boundary(plain.len().saturating_sub(EXAMINED_BYTES + MARGIN_BYTES));
    let redacted = redact(&plain[start..], policy);
    let margin = if start == 0 { 0 } else { MARGIN_BYTES };
    redacted[redacted.floor_char_boundary(margin)..].to_owned()
}

pub fn redact(text: &str, policy: &Policy) -> String {
    let masked = process::secret_values().fold(text.to_owned(), |text, value| {
        text.replace(&value, secrets::MASK)
    });
    policy.scanner().redact(&masked).into()
}

/// Whether a shell, a wrapper or a task runner could not find what it was to start.
pub fn lacks_program(ending: Ending, printed: &str) -> bool {
    const NOT_FOUND: i32 = 127;
    const COMPLAINTS: [&str; 9] = [
        "command not found",
        "] Error 127",
        "exit code 127",
        // Python's `-m`. A failed import has quotes around the name.
        ": No module named pytest",
        "error: no such command:",
        "could not determine executable to run",
        "npx canceled due to missing packages",
        "error: Failed to spawn:",
        "Could not open input file: vendor/bin/",
    ];
    let mut last_lines = printed.trim_end().lines().rev().take(10);
    ending == Ending::Failed(Some(NOT_FOUND))
        || last_lines.any(|line| {
            line.starts_with("sh: ") && line.ends_with(": not found")
                || COMPLAINTS.iter().any(|complaint| line.contains(complaint))
        })
}

/// The last lines. Runners that go on after a failure bury it, so then the lines that name it come first.
pub fn useful_end(printed: &str) -> String {
    let lines: Vec<&str> = printed.trim_end().lines().collect();
    let (earlier, last) = lines.split_at(lines.len().saturating_sub(SHOWN_LINES));
    let mut shown: Vec<&str> = earlier
        .iter()
        .copied()
        .filter(|line| failed_test(line).is_some() && !last.contains(line))
        .take(10)
        .collect();
    shown.extend((!shown.is_empty()).then_some("…"));
    shown
        .iter()
        .chain(last)
        .map(|line| {
            String::from(
                secrets::Scanner::default()
                    .redact(line)
                    .shorten(SHOWN_LINE_LENGTH),
            )
        })
        .collect::<Vec<_>>()
        .join("\n")
}

/// The test that a line reports as failed, in the words of the usual runners.
fn failed_test(line: &str) -> Option<&str> {
    let line = line.trim();
    let after = |leads: &[&str]| leads.iter().find_map(|lead| line.strip_prefix(lead));
    let name = if let Some(rest) = line.strip_prefix("not ok ") {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-')
    } else if let Some(rest) = after(&["FAILED ", "ERROR "]).filter(|rest| rest.contains(".py")) {
        rest.split(" - ").next()?
    } else if let Some(rest) = after(&["--- FAIL: ", "FAIL: ", "FAIL  ", "● ", "✖ ", "✕ "]) {
        rest.split(" (").next()?
    } else {
        line.strip_prefix("test ")?.strip_suffix(" ... FAILED")?
    };
    Some(name.trim())
        .filter(|name| !name.is_empty() && !matches!(*name, "failing tests:" | "Console"))
}

pub fn failed_tests(printed: &str) -> BTreeSet<String> {
    printed
        .lines()
        .filter_map(failed_test)
        .map(String::from)
        .collect()
}

/// For a run without results: the failed tests if the output names any, else its lines of complaint, else its last lines.
pub fn signs_of_failure(printed: &str, root: &Path) -> BTreeSet<String> {
    let printed = printed.replace(&*root.to_string_lossy(), "");
    let tests = failed_tests(&printed);
    if !tests.is_empty() {
        return tests;
    }
    let complains = |line: &&str| {
        ["error", "fail", "panic", "assert"]
            .iter()
            .any(|word| line.to_lowercase().contains(word))
    };
    let lines: Vec<&str> = printed.lines().filter(complains).collect();
    let lines = if lines.is_empty() {
        printed.trim_end().lines().rev().take(SHOWN_LINES).collect()
    } else {
        lines
    };
    // Times and line numbers change without the failure changing. Repeats are numbered, so that one more counts.
    let mut signs = BTreeSet::new();
    for line in lines.into_iter().take(500) {
        let sign: String = line
            .chars()
            .filter(|c| !c.is_ascii_digit())
            .take(SHOWN_LINE_LENGTH)
            .collect();
        (1..).find(|repeat| signs.insert(format!("{sign} #{repeat}")));
    }
    signs
}
