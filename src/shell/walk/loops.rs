//! Loops: known values are followed one by one, and any other loop until nothing more changes.

use super::conditions::{counts_arguments, has_live};
use super::state::{Jump, State, merge, split};
use super::{Streams, Walk};
use crate::shell::parse::syntax::{Node, Word};
use crate::shell::value::Value;

/// Rounds of a `for` loop that are followed with their own value.
const MAX_ROUNDS: usize = 200;

impl Walk<'_> {
    pub fn for_loop(
        &mut self,
        name: &str,
        words: &[Word],
        body: &Node,
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        let mut values = self.expand_all(words, &mut state);
        if values.len() > MAX_ROUNDS || values.is_empty() {
            values.truncate(MAX_ROUNDS);
            values.push(Value::data());
        }
        state.loops += 1;
        let depth = state.loops;
        let mut states = vec![state];
        for value in values {
            let round = |walk: &mut Self, mut states: Vec<State>, streams: &mut Streams| {
                for state in states.iter_mut().filter(|state| state.jump.is_none()) {
                    walk.assign_first(name, value.clone(), state);
                }
                land(
                    walk.each(body, states, None, streams),
                    Jump::Continue(depth),
                )
            };
            states = if value.known().is_some() {
                round(self, states, streams)
            } else {
                self.repeat(states, streams, round)
            };
        }
        leave(states, depth)
    }

    pub fn while_loop(
        &mut self,
        condition: &Node,
        body: &Node,
        mut state: State,
        streams: &mut Streams,
    ) -> Vec<State> {
        state.loops += 1;
        let depth = state.loops;
        if self.origin.is_some() && counts_arguments(condition) && state.argument_count().is_some()
        {
            return leave(self.take_arguments(body, state, streams), depth);
        }
        let states = self.repeat(vec![state], streams, |walk, states, streams| {
            let (going, stopped) = split(walk.each(condition, states, None, streams), true);
            let ends = walk.branch(!has_live(&stopped), |walk| {
                walk.each(body, going, stopped.first(), streams)
            });
            land([stopped, ends].concat(), Jump::Continue(depth))
        });
        leave(states, depth)
    }

    /// The loop with which a script reads its options: a round for each `shift`, until none is left.
    fn take_arguments(&mut self, body: &Node, state: State, streams: &mut Streams) -> Vec<State> {
        let depth = state.loops;
        let mut states = vec![state];
        for _ in 0..MAX_ROUNDS {
            let has_more = |state: &State| {
                state.jump.is_none() && state.argument_count().is_some_and(|count| count > 0)
            };
            if !states.iter().any(has_more) {
                break;
            }
            states = land(
                self.each(body, states, None, streams),
                Jump::Continue(depth),
            );
        }
        states
    }

    /// Follows two rounds as they are, then further ones with whatever still changes made unknown.
    fn repeat(
        &mut self,
        start: Vec<State>,
        streams: &mut Streams,
        round: impl Fn(&mut Self, Vec<State>, &mut Streams) -> Vec<State>,
    ) -> Vec<State> {
        let printed = streams.stdout.len();
        let (mut seen, mut entering) = (start.clone(), start);
        let mut widened: Option<State> = None;
        for count in 0.. {
            let ends = round(self, entering.clone(), streams);
            let is_new = |end: &&State| {
                end.jump.is_none()
                    && !seen
                        .iter()
                        .any(|known| known.jump.is_none() && known.has_same_memory(end))
            };
            entering = ends.iter().filter(is_new).cloned().collect();
            seen.extend(ends);
            if let Some(first) = entering.first().filter(|_| count > 0) {
                let mut wider = first.clone();
                seen.iter()
                    .filter(|state| state.jump.is_none())
                    .for_each(|state| wider.widen(state));
                if widened
                    .as_ref()
                    .is_some_and(|last| last.has_same_memory(&wider))
                {
                    break;
                }
                entering = vec![widened.insert(wider).clone()];
            }
            if entering.is_empty() || self.is_out_of_steps() {
                break;
            }
        }
        // The text may be printed any number of times.
        if streams.stdout.len() > printed && streams.stdout.files.is_none() {
            streams.stdout.append(&Value::data());
        }
        merge(seen)
    }
}

fn land(mut states: Vec<State>, jump: Jump) -> Vec<State> {
    states.iter_mut().for_each(|state| state.land(jump));
    merge(states)
}

fn leave(mut states: Vec<State>, depth: usize) -> Vec<State> {
    states.iter_mut().for_each(|state| state.loops = depth - 1);
    land(states, Jump::Break(depth))
}
