//! Rewrites a subject into one that passes, keeping as much of it as the policy allows.

use super::header::without_pull_numbers;
use super::problems::{Convention, is_name};
use crate::base::text;

const PLACEHOLDER: &str = "describe the change";

/// Words that suggest a type, whether they stand in its place or open the sentence.
struct TypeHint {
    commit_type: &'static str,
    words: &'static [&'static str],
}

#[rustfmt::skip]
const HINTS: &[TypeHint] = &[
    TypeHint {
        commit_type: "feat",
        words: &[
            "feature", "features", "add", "added", "adds", "allow", "implement", "introduce",
            "support", "new",
        ],
    },
    TypeHint {
        commit_type: "fix",
        words: &[
            "fixed", "fixes", "fixing", "bug", "bugfix", "hotfix", "avoid", "correct", "handle",
            "prevent",
        ],
    },
    TypeHint { commit_type: "docs", words: &["doc", "document", "documentation", "readme"] },
    TypeHint { commit_type: "test", words: &["tests", "testing"] },
    TypeHint {
        commit_type: "refactor",
        words: &[
            "refactored", "refactoring", "extract", "move", "rename", "simplify",
        ],
    },
    TypeHint { commit_type: "perf", words: &["performance", "optimise", "optimize", "speed"] },
    TypeHint { commit_type: "style", words: &["format", "reformat", "lint"] },
    TypeHint { commit_type: "build", words: &["bump", "deps", "upgrade"] },
    TypeHint { commit_type: "chore", words: &["wip"] },
];
/// Words that make no sense at the end of a shortened description.
const CONNECTIVES: &[&str] = &[
    "a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "that", "the", "to",
    "when", "with",
];

/// What the author seems to have meant.
#[derive(Default)]
struct Intent<'a> {
    kind: Option<&'a str>,
    scope: Option<&'a str>,
    is_breaking: bool,
    description: &'a str,
}

/// `None` only if the policy leaves no room for any subject.
pub fn propose(subject: &str, convention: &Convention) -> Option<String> {
    let words: Vec<&str> = subject
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
        .collect();
    let subject = words.join(" ");
    let subject = without_pull_numbers(&subject);
    let intent = labelled(subject, convention).unwrap_or_else(|| unlabelled(subject, convention));
    let opening = intent
        .description
        .split(' ')
        .next()
        .and_then(|word| hinted_type(word, convention));
    let kind = intent
        .kind
        .or(opening)
        .or_else(|| listed_type("chore", convention))
        .or(convention.types.first().copied())?;
    let mark = if intent.is_breaking { "!" } else { "" };

    let scopes = [
        allowed_scope(intent.scope, convention),
        allowed_scope(None, convention),
    ];
    let attempts = [intent.description, PLACEHOLDER]
        .into_iter()
        .flat_map(|text| scopes.map(|scope| (scope, text)));
    attempts
        .map(|(scope, description)| {
            let scope = scope.map(|scope| format!("({scope})")).unwrap_or_default();
            let label = format!("{kind}{scope}{mark}: ");
            let room = convention.limit.saturating_sub(convention.length(&label));
            label + fitted(&lowered(description, convention), room, convention)
        })
        .find(|proposal| convention.problems(proposal).is_empty())
}

/// Reads `label: description` leniently. A label that is no type, as in `parser: …`, becomes the scope.
fn labelled<'a>(subject: &'a str, convention: &Convention<'a>) -> Option<Intent<'a>> {
    let (label, description) = subject.split_once([':', '：'])?;
    let (word, scope) = match label.split_once(['(', '[']) {
        Some((word, rest)) => (
            word,
            Some(
                rest.trim_end_matches([' ', '!'])
                    .strip_suffix([')', ']'])?
                    .trim(),
            ),
        ),
        None => (label, None),
    };
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let kind = hinted_type(word, convention).or_else(|| misspelt_type(word, convention));
    // Without a known type, the colon may be that of a sentence, a URL or `Vec::new`.
    if kind.is_none() && (word.contains(' ') || !description.starts_with(' ')) {
        return None;
    }
    let scope = scope.or(kind.is_none().then_some(word));
    Some(Intent {
        kind,
        scope,
        is_breaking: label.contains('!'),
        description: description.trim(),
    })
}

/// Reads a sentence, which may open with a type that lacks its colon.
fn unlabelled<'a>(subject: &'a str, convention: &Convention<'a>) -> Intent<'a> {
    let (first, rest) = subject.split_once(' ').unwrap_or((subject, ""));
    let (word, scope) = match first
        .trim_end_matches('!')
        .strip_suffix(')')
        .and_then(|label| label.split_once('('))
    {
        Some((word, scope)) => (word, Some(scope)),
        None => (first.trim_matches(['[', ']', '!']), None),
    };
    match listed_type(word, convention) {
        None => Intent {
            description: subject,
            ..Intent::default()
        },
        kind => Intent {
            kind,
            scope,
            is_breaking: first.ends_with('!'),
            description: rest.trim_start_matches("- "),
        },
    }
}

fn listed_type<'a>(word: &str, convention: &Convention<'a>) -> Option<&'a str> {
    convention
        .types
        .iter()
        .copied()
        .find(|kind| kind.eq_ignore_ascii_case(word))
}

fn hinted_type<'a>(word: &str, convention: &Convention<'a>) -> Option<&'a str> {
    let hint = HINTS.iter().find(|hint| {
        hint.words
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
    });
    listed_type(word, convention).or_else(|| listed_type(hint?.commit_type, convention))
}

/// One slip away. Types as short as `ci` are left out, since `cli` is no misspelling.
fn misspelt_type<'a>(word: &str, convention: &Convention<'a>) -> Option<&'a str> {
    let word = word.to_lowercase();
    convention
        .types
        .iter()
        .copied()
        .find(|kind| kind.len() > 2 && strsim::osa_distance(&word, kind) == 1)
}

fn allowed_scope<'a>(written: Option<&'a str>, convention: &Convention<'a>) -> Option<&'a str> {
    let listed = || convention.settings.scopes.iter().map(String::as_str);
    let kept = written.filter(|scope| !scope.is_empty()).and_then(|scope| {
        if convention.allows_scope(scope) {
            Some(scope)
        } else {
            text::nearest(scope, listed())
        }
    });
    kept.or_else(|| {
        convention
            .settings
            .require_scope
            .then(|| listed().next().unwrap_or("scope"))
    })
}

/// A name keeps its spelling, in backticks.
fn lowered(description: &str, convention: &Convention) -> String {
    let Some(word) = convention.capitalised_word(description) else {
        return description.to_owned();
    };
    let word = word.trim_end_matches(['.', ',', ':']);
    let rest = &description[word.len()..];
    if is_name(word) {
        format!("`{word}`{rest}")
    } else {
        word.to_lowercase() + rest
    }
}

/// Cut to `room`, between words where there are any, and without a final period.
fn fitted<'a>(description: &'a str, room: usize, convention: &Convention) -> &'a str {
    let whole = description.trim_end_matches(['.', ' ']);
    let mut used = 0;
    let overflow = whole.char_indices().find(|(_, c)| {
        used += convention.length(c.encode_utf8(&mut [0; 4]));
        used > room
    });
    let Some((end, next)) = overflow else {
        return whole;
    };
    let mut kept = &whole[..end];
    if next != ' ' {
        kept = kept.rsplit_once(' ').map_or(kept, |(words, _)| words);
    }
    while let Some((before, last)) = kept.rsplit_once(' ')
        && (CONNECTIVES.contains(&last) || kept.matches('`').count() % 2 == 1)
    {
        kept = before;
    }
    kept.trim_end_matches(['.', ',', ';', ':', '-', ' '])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::CommitSettings;

    fn policies() -> impl Strategy<Value = CommitSettings> {
        let lists = prop::sample::select(vec!["", "types: [task, Bug],", "scopes: [api, web/ui],"]);
        let presets = prop::sample::select(vec!["default", "commitlint"]);
        (presets, lists, any::<bool>(), prop_oneof![Just(0), 24..100]).prop_map(
            |(preset, lists, required, limit)| {
                let yaml = format!(
                    "{{preset: {preset}, {lists} require-scope: {required}, max-length: {limit}}}"
                );
                serde_yaml::from_str(&yaml).unwrap()
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_proposal_always_exists_and_passes(
            settings in policies(),
            subject in r"(fix|Feat|tset|api|\(|\)|\(ui\)|!|:|: | |  |\.|`|Add|API|the|İ|😀|修复| \(#12\)|\PC|\t|[a-z]{1,30}){0,24}",
        ) {
            let convention = Convention::new(&settings);
            let proposal = propose(&subject, &convention);
            prop_assert!(proposal.is_some());
            let proposal = proposal.unwrap();
            prop_assert_eq!(convention.problems(&proposal), []);
            prop_assert_eq!(proposal.lines().count(), 1);
        }
    }
}
