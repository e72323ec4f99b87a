//! Conventional Commits. This runs inside hooks, so it compiles no pattern.

pub mod exempt;
mod header;
pub mod problems;
mod proposal;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::{MessageOrigin, Subject};
use problems::{Convention, Problem};

pub static RULE: Rule = Rule {
    id: "commit-message",
    level: Level::Deny,
    finds: "a message that is not a Conventional Commit",
    example: "```sh\ngit commit -m 'Fixed the cart.'\n```",
    page: "\
Changelogs and version bumps are worked out from subjects of the form `type(scope): description`, such as \
`fix(parser): accept empty input`. The scope is optional, and `!` before the colon marks a breaking change.

The types are feat, fix, refactor, perf, style, docs, test, chore, revert, build and ci. A subject has at most \
72 characters, not counting GitHub's ` (#123)`, and no final period. The description starts in lower case; \
acronyms, identifiers, words in backticks and scripts without case pass. The keys under `commit` change each of \
these, and `commit.pr-title` adds the pull request's title.

Merges, git's reverts, and `fixup!`, `squash!` and `amend!` commits are exempt. So are commits whose author is a \
bot, because nobody can reword them: any `[bot]` account, and Dependabot, Renovate, GitHub Actions and the like \
under their plain names. Known coding agents (Copilot, Claude, Devin, Codex, Cursor, Jules and others) are \
linted even as `[bot]` accounts, because they can follow the advice. Anyone can set an author's name, so no \
other rule has this exemption.

The empty `Initial plan` commit with which a hosted agent opens a pull request passes. A message that GitHub \
both committed and worded only warns: a squash merge, an applied suggestion, or its editor's `Update FILE`. Lint \
a squash before it is made, with `commit.pr-title`. Both hold under every preset.

`commit.preset: commitlint` judges as commitlint's config-conventional does: 100 characters for the subject and \
for body lines without a URL, no capital at the start even in an acronym, and exemptions by wording alone, so \
bots are linted. It differs in two ways: a byte order mark is ignored, and `#` lines in the body are never \
measured, where commitlint skips them only in its hook.

Each finding proposes a subject that passes. Reword the newest commit with `git commit --amend`, and an older \
one with `git rebase -i`.",
    check,
};

/// Characters of the subject, and of one value in it, that a finding shows.
const SHOWN_SUBJECT: usize = 200;
const SHOWN_VALUE: usize = 40;

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Message(message) = subject else {
        return;
    };
    let convention = Convention::new(&sink.policy.commit);
    let text = tidy(message.text, &message.origin);
    if exempt::is_exempt(&text, &message.origin, &convention) {
        return;
    }
    let problems = convention.problems(&text);
    if problems.is_empty() {
        return;
    }

    // A secret that was cut or re-cased is no longer recognised, so all that is shown comes from this copy.
    let shown = sink.policy.scanner().redact(&text).first_line();
    let quote = |value: &str| format!("`{}`", shown.part(value).shorten(SHOWN_VALUE));
    let faults: Vec<String> = problems
        .iter()
        .map(|problem| problem.describe(&convention, quote))
        .collect();
    let is_githubs = matches!(message.origin, MessageOrigin::Commit(commit) if exempt::is_worded_by_github(commit));
    let (what, remedy) = match message.origin {
        _ if is_githubs && exempt::is_squash(&text) => (
            "squash merge's message",
            "GitHub took it from the pull request's title; set `commit.pr-title` to lint that in time.",
        ),
        _ if is_githubs => (
            "commit message",
            "GitHub worded this one; next time, replace the message that it proposes.",
        ),
        MessageOrigin::PullRequestTitle => (
            "pull request title",
            "Edit the title, which a squash merge commits.",
        ),
        MessageOrigin::Commit(_) => (
            "commit message",
            "Reword it with `git commit --amend`, or `git rebase -i` for an older commit.",
        ),
        _ => ("commit message", "Commit again with a corrected message."),
    };
    let mut help =
        format!("Changelogs and version bumps are worked out from Conventional Commits. {remedy}");
    if problems
        .iter()
        .any(|problem| matches!(problem, Problem::TooLong(_)))
    {
        help += " Details belong in the body.";
    }
    if problems
        .iter()
        .any(|problem| matches!(problem, Problem::LongBodyLine { .. }))
    {
        help += " Wrap the body.";
    }
    if problems
        .iter()
        .any(|problem| !matches!(problem, Problem::LongBodyLine { .. }))
        && let Some(proposal) = proposal::propose(&shown, &convention)
    {
        // Last and unquoted, since it may hold backticks and must not seem to end in a period.
        help += &format!(" This would pass: {proposal}");
    }
    let draft =
        Draft::new(format!("{what}: {}", faults.join("; ")), help).commit(message.commit_id());
    let draft = if is_githubs {
        draft.at_most(Level::Warn)
    } else {
        draft
    };
    sink.push(if shown.is_empty() {
        draft
    } else {
        draft.excerpt(shown.shorten(SHOWN_SUBJECT))
    });
}

/// The message from its first line with text, with plain line endings and no byte order mark.
fn tidy(text: &str, origin: &MessageOrigin) -> String {
    let is_stored = matches!(origin, MessageOrigin::Commit(_));
    let lines = text.trim_start_matches('\u{feff}').lines();
    // Git drops trailing blanks only after the hook has run.
    let lines = lines.map(|line| {
        if is_stored {
            line
        } else {
            line.trim_ascii_end()
        }
    });
    lines
        .skip_while(|line| line.trim().is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
