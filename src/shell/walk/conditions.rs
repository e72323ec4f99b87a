//! Branches. On the command line all are taken. In a script, tests are decided where their words are known.

use super::state::{State, merge, split};
use super::{Streams, Walk};
use crate::base::wildcard;
use crate::shell::call::Call;
use crate::shell::parse::syntax::{Node, Part, Word};
use crate::shell::value::Value;

/// Programs that are run for their answer, as against those that are expected to succeed.
#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "test", "[", "command", "which", "type", "hash", "grep", "cmp", "diff", "pgrep", "read",
];

impl Walk<'_> {
    pub fn and_or(
        &mut self,
        first: &Node,
        rest: &[(bool, Node)],
        state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let mut states = self.node(first, state, streams);
        let (mut previous, mut is_sure) = (first, true);
        for (on_success, node) in rest {
            let (running, mut skipping) = split(states, *on_success);
            let printed = streams.stdout.len();
            is_sure &= !has_live(&skipping) || *on_success && !is_question(previous);
            let ran = self.branch(is_sure, |walk| {
                if *on_success {
                    walk.each(node, running, skipping.first(), streams)
                } else {
                    walk.maybe(node, running, skipping.first(), streams)
                }
            });
            self.guesses += usize::from(!skipping.is_empty() && streams.stdout.len() > printed);
            skipping.extend(ran);
            (states, previous) = (merge(skipping), node);
        }
        states
    }

    pub fn conditional(
        &mut self,
        branches: &[(Node, Node)],
        otherwise: &Node,
        state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let (mut states, mut undecided) = (Vec::new(), vec![state.clone()]);
        let mut is_sure = true;
        for (condition, then) in branches {
            let tested = self.branch(is_sure, |walk| {
                walk.each(condition, undecided, Some(&state), streams)
            });
            let (yes, no) = split(tested, true);
            is_sure &= !(has_live(&yes) && has_live(&no));
            states
                .extend(self.branch(is_sure, |walk| walk.maybe(then, yes, Some(&state), streams)));
            undecided = no;
        }
        states.extend(self.branch(is_sure, |walk| {
            walk.maybe(otherwise, undecided, Some(&state), streams)
        }));
        merge(states)
    }

    pub fn choice(&mut self, bodies: &[Node], state: State, streams: &mut Streams) -> Vec<State> {
        let mut ends = vec![state.clone()];
        for body in bodies {
            ends.extend(self.branch(false, |walk| {
                walk.maybe(body, vec![state.clone()], None, streams)
            }));
        }
        merge(ends)
    }

    /// The index of the body that runs, or one past the last. `None` if it cannot be told.
    pub fn matching_case(
        &mut self,
        subject: &Word,
        patterns: &[Vec<Word>],
        state: &mut State,
    ) -> Option<usize> {
        let runs_commands = |part: &Part| matches!(part, Part::Substitution { .. });
        if self.origin.is_none() || subject.iter().any(runs_commands) {
            return None;
        }
        let subject = self.expand_whole(subject, state);
        let subject = subject.known()?;
        for (index, alternatives) in patterns.iter().enumerate() {
            for pattern in alternatives {
                if wildcard::matches(&literal_pattern(pattern)?, subject) {
                    return Some(index);
                }
            }
        }
        Some(patterns.len())
    }

    /// Whether a test in a script succeeds.
    pub fn known_outcome(&self, call: &Call) -> Option<bool> {
        self.origin.as_ref()?;
        match (call.path.as_str(), &call.args[..]) {
            ("true", _) => Some(true),
            ("false", _) => Some(false),
            ("[", [words @ .., _]) | ("test", words) => self.test(words, call),
            _ => None,
        }
    }

    fn test(&self, words: &[Value], call: &Call) -> Option<bool> {
        // `||` binds less tightly than `&&`, and a known side can decide either.
        for (signs, deciding) in [(["||", "-o"], true), (["&&", "-a"], false)] {
            let sign = words.iter().position(|word| signs.contains(&word.as_str()));
            if let Some(at) = sign.filter(|_| words.len() > 3) {
                let sides = [&words[..at], &words[at + 1..]].map(|side| self.test(side, call));
                return match sides {
                    _ if sides.contains(&Some(deciding)) => Some(deciding),
                    [left, right] => left.and(right),
                };
            }
        }
        match words {
            [not, rest @ ..] if not.text == "!" => self.test(rest, call).map(|outcome| !outcome),
            [word] => Some(!word.known()?.is_empty()),
            [operator, word] => match operator.as_str() {
                "-n" => Some(!word.known()?.is_empty()),
                "-z" => Some(word.known()?.is_empty()),
                // What is absent now may be made before the test.
                "-e" | "-f" | "-d" | "-r" | "-s" | "-x" if !self.is_remote() => {
                    let path = self.workspace.folder(word, call.cwd.as_deref())?;
                    (!word.is_empty() && path.exists()).then_some(true)
                }
                _ => None,
            },
            [left, operator, right] => compare(left.known()?, operator, right.known()?),
            _ => None,
        }
    }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    let order = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
    match operator {
        _ if right.contains(['*', '?', '[']) => None,
        "=" | "==" => Some(left == right),
        "!=" => Some(left != right),
        "-eq" => Some(order()?.is_eq()),
        "-ne" => Some(order()?.is_ne()),
        "-lt" => Some(order()?.is_lt()),
        "-le" => Some(order()?.is_le()),
        "-gt" => Some(order()?.is_gt()),
        "-ge" => Some(order()?.is_ge()),
        _ => None,
    }
}

fn literal_pattern(word: &Word) -> Option<String> {
    let pieces = word.iter().map(|part| match part {
        Part::Bare(text) => Some(text.clone()),
        Part::Quoted(text) => Some(glob::Pattern::escape(text)),
        _ => None,
    });
    pieces.collect()
}

pub fn has_live(states: &[State]) -> bool {
    states.iter().any(|state| state.jump.is_none())
}

fn is_question(node: &Node) -> bool {
    match node {
        Node::Simple { words, .. } => match words.first().map(Vec::as_slice) {
            Some([Part::Bare(program)]) => QUESTIONS.contains(&program.as_str()),
            Some([Part::Variable { .. }]) => words.len() == 1,
            _ => false,
        },
        Node::Redirected(inner, _) => is_question(inner),
        Node::Pipeline(stages) => stages.last().is_some_and(is_question),
        Node::Not(_) | Node::Expand(_) => true,
        _ => false,
    }
}

/// Whether a loop's condition looks at `$#`, as `[ $# -gt 0 ]` does.
pub fn counts_arguments(condition: &Node) -> bool {
    match condition {
        Node::Sequence(nodes) => matches!(&nodes[..], [only] if counts_arguments(only)),
        Node::Simple { words, .. } | Node::Expand(words) => words.iter().flatten().any(is_count),
        _ => false,
    }
}

fn is_count(part: &Part) -> bool {
    match part {
        Part::Variable { name, .. } => name == "#",
        Part::Arithmetic(word) => word.iter().any(is_count),
        _ => false,
    }
}
