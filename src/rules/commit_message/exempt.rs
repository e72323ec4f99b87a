//! Messages that a tool words, which nobody can be asked to correct.

use super::header::without_pull_numbers;
use super::problems::Convention;
use crate::git::Commit;
use crate::rules::subject::MessageOrigin;

/// Services that also commit without GitHub's `[bot]` suffix.
const SERVICES: &[&str] = &[
    "dependabot",
    "renovate",
    "github-actions",
    "github action",
    "github actions",
    "weblate",
    "hosted weblate",
];
/// Words in the account names of coding agents.
const CODING_AGENTS: &[&str] = &[
    "agent",
    "aider",
    "amazon-q",
    "claude",
    "codegen",
    "coderabbitai",
    "codex",
    "copilot",
    "cursor",
    "devin",
    "droid",
    "gemini",
    "gpt",
    "jules",
    "junie",
    "kiro",
    "lovable",
    "opencode",
    "openhands",
    "sweep",
];
const MERGED_THINGS: &[&str] = &[
    "branch ",
    "branches ",
    "remote-tracking branch",
    "tag ",
    "tags ",
    "commit '",
    "pull request ",
];
const AUTOSQUASH: &[&str] = &["fixup!", "squash!", "amend!"];
/// How the subjects start that GitHub proposes for a suggestion, a fix or an upload.
const WEB_SUBJECTS: &[&str] = &[
    "Apply suggestions from ",
    "Apply suggestion from ",
    "Apply batched suggestions from ",
    "Potential fix for ",
    "Add files via upload",
];

pub fn is_exempt(message: &str, origin: &MessageOrigin, convention: &Convention) -> bool {
    // An empty message is how a person calls a commit off, and git says so itself. It counts no sign-off.
    let is_blank = |line: &str| line.is_empty() || line.starts_with("Signed-off-by: ");
    if matches!(origin, MessageOrigin::Draft) && message.lines().all(is_blank) {
        return true;
    }
    if convention.is_commitlint {
        return matches!(origin, MessageOrigin::Placeholder(_)) || commitlint_ignores(message);
    }
    let subject = message.lines().next().unwrap_or_default();
    let is_autosquash = starts_with_any(subject, AUTOSQUASH);
    let by_origin = match origin {
        MessageOrigin::Commit(commit) => {
            is_autosquash || commit.parents > 1 || is_bot(&commit.author_name, &commit.author_email)
        }
        MessageOrigin::Draft => is_autosquash,
        MessageOrigin::MergeDraft | MessageOrigin::Placeholder(_) => true,
        MessageOrigin::PullRequestTitle => false,
    };
    by_origin || is_merge(subject) || is_revert(message)
}

/// Whether an author is automation with fixed wording, which a coding agent is not.
pub fn is_bot(name: &str, email: &str) -> bool {
    let name = name.to_lowercase();
    let account = email.split('@').next().unwrap_or_default().to_lowercase();
    let is_automated = account.ends_with("[bot]")
        || ["[bot]", "-bot", " bot"]
            .iter()
            .any(|suffix| name.ends_with(suffix))
        || SERVICES.contains(&name.as_str());
    is_automated && !is_coding_agent(&name, email)
}

fn is_coding_agent(name: &str, email: &str) -> bool {
    let account = email.split('@').next().unwrap_or_default();
    let words = format!("-{name}-{account}-")
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "-");
    CODING_AGENTS
        .iter()
        .any(|agent| words.contains(&format!("-{agent}-")))
}

/// Whether author and wording are those of a hosted agent's first commit, which no prompt can change.
pub fn is_agents_opening(commit: &Commit) -> bool {
    commit.message.starts_with("Initial plan")
        && is_coding_agent(&commit.author_name, &commit.author_email)
}

/// Whether GitHub made the commit and also worded it. What a person typed into its editor is theirs.
pub fn is_worded_by_github(commit: &Commit) -> bool {
    let subject = commit.message.lines().next().unwrap_or_default();
    let names_a_file = matches!(
        subject.split(' ').collect::<Vec<_>>()[..],
        ["Create" | "Update" | "Delete", _]
            | ["Delete", _, "directory"]
            | ["Rename", _, "to", _]
            | ["Update", "and", "rename", _, "to", _]
    );
    commit.is_by_github
        && (names_a_file || is_squash(subject) || starts_with_any(subject, WEB_SUBJECTS))
}

/// Whether the subject ends as GitHub ends a squash merge's, in ` (#123)`.
pub fn is_squash(message: &str) -> bool {
    let subject = message.lines().next().unwrap_or_default();
    without_pull_numbers(subject) != subject
}

/// The wording of git and of the forges, and not any sentence that starts with "Merge".
fn is_merge(subject: &str) -> bool {
    let is_id = |word: &str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    subject.strip_prefix("Merge ").is_some_and(|rest| {
        starts_with_any(rest, MERGED_THINGS)
            || rest
                .split_once(" into ")
                .is_some_and(|(source, _)| is_id(source))
    })
}

fn is_revert(message: &str) -> bool {
    starts_with_any(message, &["Revert \"", "Reapply \""])
        || starts_with_any(message, &["Revert", "revert"])
            && message.contains("\nThis reverts commit ")
}

fn commitlint_ignores(message: &str) -> bool {
    let subject = message.lines().next().unwrap_or_default();
    let joins = |line: &str, start: &str, word: &str| {
        line.strip_prefix(start)
            .is_some_and(|rest| rest.contains(word))
    };
    // These count on any line, even in the body.
    let tells_of_merge = |line: &str| {
        starts_with_any(line, &["Merge pull request", "Merge branch ", "Merge tag "])
            || joins(line, "Merge ", " into ")
    };
    message.is_empty()
        || starts_with_any(subject, AUTOSQUASH)
        || starts_with_any(subject, &["Revert ", "revert ", "Reapply ", "reapply "])
        || starts_with_any(
            subject,
            &["Merge remote-tracking branch", "Automatic merge"],
        )
        || [
            ("Merged ", "in "),
            ("Merged ", "into "),
            ("Merged PR ", ": "),
            ("Auto-merged ", " into "),
        ]
        .iter()
        .any(|(start, word)| joins(subject, start, word))
        || message.lines().any(tells_of_merge)
        || is_release(subject)
}

/// A bare version, perhaps after `chore:` and with a note that skips CI.
fn is_release(subject: &str) -> bool {
    let after_type = subject
        .strip_prefix("chore")
        .and_then(|rest| match rest.strip_prefix('(') {
            Some(scoped) => scoped.split_once(')')?.1.strip_prefix(':'),
            None => rest.strip_prefix(':'),
        });
    let mut rest = after_type.unwrap_or(subject).to_owned();
    for (open, close) in [('[', ']'), ('(', ')')] {
        if let Some((before, inner)) = rest.split_once(open)
            && let Some((note, after)) = inner.split_once(close)
            && skips_ci(note)
        {
            rest = [before, after].concat();
        }
    }
    let version = rest.trim();
    semver::Version::parse(version.strip_prefix('v').unwrap_or(version)).is_ok()
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Whether a note in brackets is `skip ci` in one of its spellings, such as `ci-skip`.
fn skips_ci(note: &str) -> bool {
    let words = note
        .split_once(['-', ' '])
        .map(|(first, second)| [first, second]);
    words.is_some_and(|words| {
        words
            .iter()
            .all(|word| ["skip", "ci"].contains(&word.to_lowercase().as_str()))
    })
}
