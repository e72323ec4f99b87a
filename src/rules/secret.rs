use std::collections::HashSet;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::{AddedText, CommitMessage, Marker, MessageOrigin, Stage, Subject};
use crate::secrets::{self, Match};

pub static RULE: Rule = Rule {
    id: "secret",
    level: Level::Deny,
    finds: "a credential in added text or a commit message",
    example: r#"```text
STRIPE_KEY = "sk_live_…"
```"#,
    page: "\
Everyone who can read the repository can use a credential that was committed, even after a later \
commit removes it. So every commit of a range is scanned, not only the final diff. A sure match has \
the rule's level; a doubtful one only warns. A secret that a change merely keeps or moves is not \
that change's finding.

Read the value from the environment instead: `token = os.environ[\"API_TOKEN\"]`. If it was committed, \
rotate it, then rewrite the commits that hold it.

For a value that is not secret, add its fingerprint to `secrets.ignore`, add its path to \
`secrets.ignore-paths`, or put `banister:allow` in a comment on its line. An exception that the change \
itself adds only lowers the finding to `ask`.",
    check,
};

const KEEP_OUT: &str = "Whoever reads the repository could use it. Read it from an environment variable or a secret store instead.";
const ROTATE: &str = "Rotate it, then rewrite history so that no commit holds it (`git rebase -i`): removing it in a later commit leaves it readable.";

fn check(subject: &Subject, sink: &mut Sink) {
    match subject {
        Subject::Text(added) => in_file(added, sink),
        Subject::Message(message) => in_message(message, sink),
        _ => {}
    }
}

fn in_file(added: &AddedText, sink: &mut Sink) {
    if sink.policy.secrets.ignore_paths.matches(added.path) {
        return;
    }
    if added.is_truncated {
        sink.gap(format!(
            "{} holds so many possible secrets that only some are listed",
            added.path
        ));
    }
    let path_excused = sink.policy.proposed.ignore_paths.matches(added.path);
    // A manual or a test may repeat one made-up value dozens of times.
    let mut warned_of = HashSet::new();
    for secret in (added.secrets.iter())
        .filter(|secret| secret.marker != Marker::Established)
        .filter(|secret| {
            secret.found.sure || warned_of.insert(&added.text[secret.found.span.clone()])
        })
    {
        let (fate, remedy) = match (added.stage, secret.head_line) {
            (Stage::Uncommitted, _) => ("", KEEP_OUT),
            (_, None) => (
                ", gone from the newest version but still in history",
                ROTATE,
            ),
            _ => ("", ROTATE),
        };
        let excused = path_excused || secret.marker == Marker::Added;
        if let Some(draft) = describe(added.text, &secret.found, fate, remedy, excused, sink) {
            let draft = draft
                .path(added.path)
                .line(secret.line)
                .head_line(secret.head_line);
            sink.push(draft.commit(added.stage.commit_id()));
        }
    }
}

fn in_message(message: &CommitMessage, sink: &mut Sink) {
    let remedy = match message.commit_id() {
        Some(_) => ROTATE,
        None => "Whoever reads the history could use it. Leave it out of the message.",
    };
    let place = match message.origin {
        MessageOrigin::PullRequestTitle => " in the pull request's title",
        _ => " in the commit message",
    };
    for found in sink.policy.scanner().scan(message.text, "") {
        let excused = secrets::marker_before(message.text, found.span.start).is_some();
        if let Some(draft) = describe(message.text, &found, place, remedy, excused, sink) {
            sink.push(draft.commit(message.commit_id()));
        }
    }
}

/// `None` if the policy ignores the value.
fn describe(
    text: &str,
    found: &Match,
    place: &str,
    remedy: &str,
    excused: bool,
    sink: &Sink,
) -> Option<Draft> {
    let fingerprint = found.fingerprint(text);
    if sink.policy.secrets.ignores(&fingerprint) {
        return None;
    }
    let excused = excused || sink.policy.proposed.ignores(&fingerprint);
    let what = format!(
        "{}{}{place}",
        if found.sure { "" } else { "possible " },
        found.kind
    );
    let draft = if excused {
        let help = format!(
            "A change cannot excuse itself, so a person must confirm that this is no real secret. If it is one: {remedy}"
        );
        Draft::new(format!("{what}, excused by this same change"), help).at_most(Level::Ask)
    } else {
        let help =
            format!("{remedy} If it is not a secret, add `{fingerprint}` to `secrets.ignore`.");
        Draft::new(what, help)
    };
    let draft = if found.sure {
        draft
    } else {
        draft.at_most(Level::Warn)
    };
    Some(
        draft
            .excerpt(sink.policy.scanner().excerpt(text, found))
            .fingerprint(fingerprint),
    )
}
