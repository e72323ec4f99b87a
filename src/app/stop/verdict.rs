//! Which objections send the agent back this time, and which are only told to the person.

use crate::app::state::{Hold, Objection, Outcome, Progress};
use crate::base::text::count;
use crate::policy::Policy;

const HOW_TO_EXPLAIN: &str =
    "If a check is meant to fail for now, tell the person that it \"stays red\", and why.";

const FAILING: &[&str] = &["red", "fail", "fails", "failing", "failure", "failures"];
#[rustfmt::skip]
const ON_PURPOSE: &[&str] = &[
    "stay", "stays", "remain", "remains", "keep", "leave", "leaving", "left", "must", "should", "until",
    "expected", "intended", "intentional", "intentionally", "deliberate", "deliberately", "purpose", "meant",
    "supposed", "asked", "requested",
];

/// The objections that hold the agent. `said` is its last message to the person.
pub fn decide<'a>(
    outcome: &'a Outcome,
    said: &str,
    policy: &Policy,
    progress: &mut Progress,
    notes: &mut Vec<String>,
) -> Vec<&'a Objection> {
    let keys = |hold| {
        outcome
            .objections
            .iter()
            .filter(move |it| it.hold == hold)
            .map(|it| it.key.clone())
    };
    // The agent has seen these very failures, changed nothing, and owned up to them.
    if progress.blocked.as_ref() == Some(&outcome.version) && says_it_stays_red(said) {
        progress.told.extend(keys(Hold::UntilExplained));
    }
    let (standing, told): (Vec<_>, Vec<_>) = outcome
        .objections
        .iter()
        .partition(|it| it.hold == Hold::UntilFixed || !progress.told.contains(&it.key));
    let is_released = progress.released.as_ref() == Some(&outcome.version);
    if !standing.is_empty() && progress.blocks < policy.stop.max_blocks && !is_released {
        progress.blocks += 1;
        progress.blocked = Some(outcome.version.clone());
        progress.told.extend(keys(Hold::Once));
        return standing;
    }
    if !standing.is_empty() {
        let tries = if is_released {
            String::new()
        } else {
            format!(" after {}", count(progress.blocks as usize, "attempt"))
        };
        notes.push(format!(
            "Banister: the work is still red{tries}.\n{}",
            texts(&standing)
        ));
        progress.released = Some(outcome.version.clone());
    }
    notes.extend(told.into_iter().map(|it| match it.hold {
        Hold::UntilExplained => format!(
            "Banister: the work is still red, and the agent says that it is meant to be.\n{}",
            it.text
        ),
        _ => it.text.clone(),
    }));
    (progress.blocks, progress.blocked) = (0, None);
    Vec::new()
}

/// What the agent is told when it is sent back.
pub fn reason(objections: &[&Objection], policy: &Policy, progress: &Progress) -> String {
    let mut reason = format!(
        "The work is not finished (attempt {} of {}). Fix this, or tell the person why it stays:\n{}",
        progress.blocks,
        policy.stop.max_blocks,
        texts(objections)
    );
    if objections.iter().any(|it| it.hold == Hold::UntilExplained) {
        reason = format!("{reason}\n{HOW_TO_EXPLAIN}");
    }
    reason
}

fn texts(objections: &[&Objection]) -> String {
    let texts: Vec<&str> = objections.iter().map(|it| it.text.as_str()).collect();
    texts.join("\n")
}

/// Whether one sentence says that something fails and is meant to. A claim of success must not count.
fn says_it_stays_red(message: &str) -> bool {
    let message = message.to_lowercase().replace(". ", "\n");
    message.split(['\n', '!', '?']).any(|sentence| {
        let words: Vec<&str> = sentence
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let denies = matches!(words.first(), Some(&("no" | "none" | "nothing")))
            || words.windows(2).any(|pair| {
                matches!(
                    pair,
                    ["no", "longer"] | ["i", "fixed"] | ["now", "pass" | "passes"]
                )
            })
            || words.first() == Some(&"fixed");
        has_any(FAILING) && has_any(ON_PURPOSE) && !denies
    })
}
