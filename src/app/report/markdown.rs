//! The report as GitHub's Markdown. Users' text is either plain words or code, never markup.

use crate::base::text::{count, inert};
use crate::rules::{Finding, Report, Status};
use crate::secrets::{Redacted, Scanner};

const MAX_SENTENCE: usize = 1000;
const MAX_EXCERPT: usize = 6000;
/// Their excerpt is what a command printed, which is long and folded away.
const RULES_WITH_OUTPUT: [&str; 2] = ["check-failed", "base-tests"];
/// Room for the line that counts what was left out.
const OMISSION_BYTES: usize = 100;

pub struct Summary<'a> {
    pub report: &'a Report,
    pub status: Status,
    /// The command that gives the same result locally.
    pub reproduce: Option<&'a Redacted>,
    /// Who approved the `ask` findings, or how to.
    pub approval: Option<&'a Redacted>,
}

impl Summary<'_> {
    /// At most `limit` bytes, gravest first. A finding that `is_shown_elsewhere` gets one line.
    pub fn render(&self, limit: usize, is_shown_elsewhere: impl Fn(&Finding) -> bool) -> String {
        let report = self.report;
        let verdict = match self.status {
            Status::Passed => "passed",
            Status::Blocked => "blocked",
            Status::CouldNotCheck => "could not check everything",
        };
        let mut page = format!("### Banister {verdict}: {}\n\n", report.tally());
        let mut ending = format!("{}\n", prose(&report.coverage()));
        if let Some(command) = self.reproduce {
            ending += &format!("\nTo run this locally:\n\n{}", block(command));
        }
        if let Some(approval) = self.approval {
            ending += &format!("\n**Approval:** {}\n", prose(approval));
        }

        let gaps = report
            .gaps
            .iter()
            .map(|gap| format!("**Not checked:** {}\n", prose(&gap.message)));
        let mut findings = report.by_gravity().into_iter().map(|found| {
            if is_shown_elsewhere(found) {
                format!("{}\n", headline(found))
            } else {
                in_full(found)
            }
        });
        let checks = report.check_results().map(|(name, passed)| {
            format!(
                "Check {} {}.\n",
                code(&name),
                if passed { "passed" } else { "failed" }
            )
        });
        let notes = report.notes.iter().map(|note| format!("{}\n", prose(note)));
        // The gravest finding leads. Gaps come next, so that many findings cannot crowd them out.
        let gravest = findings.next().into_iter();
        let mut parts = gravest
            .chain(gaps)
            .chain(findings)
            .chain(checks)
            .chain(notes);
        while let Some(part) = parts.next() {
            if page.len() + part.len() + ending.len() + OMISSION_BYTES > limit {
                page += &format!(
                    "The job's log has {} that did not fit here.\n\n",
                    count(parts.count() + 1, "item")
                );
                break;
            }
            page += &part;
            page.push('\n');
        }
        page + &ending
    }
}

/// One finding beside its line. It names no place, so it needs no edit when the line moves.
pub fn comment(finding: &Finding) -> String {
    in_full(&Finding {
        path: None,
        ..finding.clone()
    })
}

fn in_full(finding: &Finding) -> String {
    let excerpt = match finding.excerpt.as_deref() {
        None => String::new(),
        Some(output) if RULES_WITH_OUTPUT.contains(&finding.rule) => {
            format!(
                "<details><summary>Output</summary>\n\n{}\n</details>\n\n",
                block(output)
            )
        }
        Some(text) => format!("{}\n", block(text)),
    };
    format!(
        "{}\n\n{excerpt}**Help:** {}\n",
        headline(finding),
        prose(&finding.help)
    )
}

fn headline(finding: &Finding) -> String {
    let place = finding
        .place()
        .map(|place| format!(" at {}", code(&place)))
        .unwrap_or_default();
    let commit = finding
        .short_commit()
        .map(|id| format!(" in commit {id}"))
        .unwrap_or_default();
    format!(
        "**{}** `{}`{place}{commit}: {}",
        finding.level,
        finding.rule,
        prose(&finding.message)
    )
}

/// A sentence with code in backticks. A word that GitHub might act on becomes code too, because a
/// backslash does not stop a mention, a link or a reference to an issue.
fn prose(text: &str) -> String {
    let text = one_line(text);
    let mut shown = String::new();
    let mut push = |piece: &str, is_code: bool| {
        if is_code && shown.ends_with('`') {
            shown.push(' ');
        }
        shown += &if is_code {
            span(piece)
        } else {
            piece.to_owned()
        };
    };
    for (index, part) in text
        .split('`')
        .enumerate()
        .filter(|(_, part)| !part.is_empty())
    {
        if index % 2 == 1 {
            push(part, true);
            continue;
        }
        for word in part.split_inclusive(' ') {
            let (word, punctuation) =
                word.split_at(word.trim_end_matches([' ', '.', ',', ':', ';']).len());
            push(word, !is_plain(word));
            push(punctuation, false);
        }
    }
    shown
}

fn is_plain(word: &str) -> bool {
    let lower = word.to_lowercase();
    word.chars()
        .all(|c| c.is_alphanumeric() || ",.;'\"()-/?%…".contains(c))
        && !lower.contains("www.")
        && !lower.contains("gh-")
}

fn code(text: &str) -> String {
    span(&one_line(text))
}

fn span(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Keeps the end of a long text, which is where a command says why it failed.
fn block(text: &str) -> String {
    let text = inert(text);
    let start = text
        .char_indices()
        .nth_back(MAX_EXCERPT)
        .map_or(0, |(offset, _)| offset);
    let (cut, text) = (if start > 0 { "…" } else { "" }, &text[start..]);
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}text\n{cut}{text}\n{fence}\n")
}

fn one_line(text: &str) -> String {
    let line = Scanner::default().redact(text).one_line();
    line.replacing("\t", " ").shorten(MAX_SENTENCE).into()
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_stay_outside_code() {
        for (text, shown) in [
            (
                "Run `cargo test` (twice), then: stop.",
                "Run `cargo test` (twice), then: stop.",
            ),
            (
                "ask @org/team, see #12 or GH-3",
                "ask `@org/team`, see `#12` or `GH-3`",
            ),
            (
                "<img src=x> [a](b) **c** :+1:",
                "`<img` `src=x>` `[a](b)` `**c**` `:+1`:",
            ),
            (
                "https://example.com www.example.com",
                "`https://example.com` `www.example.com`",
            ),
            ("`a`@b `c", "`a` `@b` `c`"),
            ("a\n# b \\`@c", "`a\\n#` b `\\` `@c`"),
        ] {
            assert_eq!(prose(text), shown);
        }
    }

    #[test]
    fn code_cannot_close_its_own_delimiter() {
        assert_eq!(code("a`` @b"), "``` a`` @b ```");
        assert_eq!(block("```\n@b"), "````text\n```\n@b\n````\n");
    }
}
