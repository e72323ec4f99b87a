//! Follows control flow. Every branch is taken, each with the states that can reach it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::state::{State, merge, split};
use super::syntax::{Node, Word};
use super::{Analysis, MAX_STEPS, Step, Taint, UNKNOWN, Value, parse};
use crate::programs::{Deed, Earlier, Effect};
use crate::workspace::Workspace;

/// Rounds of a `for` loop that are followed with their own value.
const MAX_ROUNDS: usize = 200;

pub struct Walk<'a> {
    pub workspace: &'a Workspace<'a>,
    pub analysis: Analysis,
    pub earlier: Earlier,
    /// Folders that the command itself makes, so that `cd` into them succeeds.
    pub created: Vec<PathBuf>,
    /// Functions being called, innermost last.
    pub calling: Vec<String>,
    pub depth: usize,
    pub expanded_bytes: usize,
    steps: usize,
}

/// A command's standard input and output.
#[derive(Default)]
pub struct Streams {
    pub stdin: Option<Value>,
    pub stdout: Value,
}

impl Streams {
    pub fn reading(stdin: Option<Value>) -> Self {
        Self { stdin, stdout: Value::default() }
    }
}

impl<'a> Walk<'a> {
    pub fn run(command: &str, cwd: &Path, workspace: &'a Workspace<'a>) -> Analysis {
        let mut walk = Self {
            workspace,
            analysis: Analysis::default(),
            earlier: Earlier::default(),
            created: Vec::new(),
            calling: Vec::new(),
            depth: 0,
            expanded_bytes: 0,
            steps: 0,
        };
        if command.contains(UNKNOWN) {
            walk.gap("it holds a NUL character");
        }
        let mut streams = Streams::default();
        walk.script(command, State { cwd: Some(cwd.to_owned()), ..State::default() }, &mut streams);
        if let Taint::Secret(what) = &streams.stdout.taint {
            walk.record(Effect::Deed(Deed::PrintsSecret, format!("this prints {what}")));
        }
        walk.analysis
    }

    pub fn gap(&mut self, cause: impl Into<String>) {
        let cause = cause.into();
        if self.analysis.gaps.len() < 8 && !self.analysis.gaps.contains(&cause) {
            self.analysis.gaps.push(cause);
        }
    }

    pub fn unproven(&mut self, cause: impl Into<String>) {
        self.analysis.unproven.get_or_insert_with(|| cause.into());
    }

    /// An effect of the shell itself.
    pub fn record(&mut self, effect: Effect) {
        self.analysis.steps.push(Step { call: None, effects: vec![effect], only_reads: true });
    }

    pub fn script(&mut self, text: &str, state: State, streams: &mut Streams) -> Vec<State> {
        if !self.spend(text.len() * 8) {
            return vec![state];
        }
        match parse::script(text, self.depth) {
            Ok(node) => self.nested(&node, state, streams),
            Err(cause) => {
                self.gap(cause);
                self.salvage(text, &state);
                streams.stdout.append(&Value::data());
                vec![state]
            }
        }
    }

    /// A shell runs the lines before a syntax error, so what can be read of them is judged too.
    fn salvage(&mut self, text: &str, state: &State) {
        for line in text.lines().take_while(|line| !line.contains("<<") && line.len() < text.len()).take(MAX_ROUNDS) {
            let Ok(node) = parse::script(line, self.depth) else { return };
            self.nested(&node, state.clone(), &mut Streams::default());
        }
    }

    /// Walks one level deeper, as for a substitution, a function or `sh -c`.
    pub fn nested(&mut self, node: &Node, state: State, streams: &mut Streams) -> Vec<State> {
        if let Err(cause) = parse::check_depth(self.depth + 1) {
            self.gap(cause);
            return vec![state];
        }
        self.depth += 1;
        let states = self.node(node, state, streams);
        self.depth -= 1;
        states
    }

    /// What a node prints when it runs in a shell of its own.
    pub fn capture(&mut self, node: &Node, state: &State, stdin: Option<Value>) -> Value {
        let mut streams = Streams::reading(stdin);
        self.nested(node, state.clone(), &mut streams);
        streams.stdout
    }

    /// Walks `node` from each live state. If there is none, it is walked from `fallback` for its
    /// effects alone, because our idea of what can happen may be wrong.
    fn each(&mut self, node: &Node, states: Vec<State>, fallback: Option<&State>, streams: &mut Streams) -> Vec<State> {
        let (mut ended, live): (Vec<_>, Vec<_>) = states.into_iter().partition(|state| state.has_exited);
        if let (true, Some(state)) = (live.is_empty(), fallback.or(ended.first())) {
            self.node(node, State { has_exited: false, ..state.clone() }, streams);
        }
        let is_ambiguous = live.len() > 1;
        let printed = streams.stdout.len();
        for state in live {
            ended.extend(self.node(node, state, streams));
        }
        if is_ambiguous && streams.stdout.len() > printed {
            streams.stdout.append(&Value::data());
        }
        merge(ended)
    }

    /// As `each`, for a node that may not run, so that its output may be absent.
    fn maybe(
        &mut self,
        node: &Node,
        states: Vec<State>,
        fallback: Option<&State>,
        streams: &mut Streams,
    ) -> Vec<State> {
        let mut inner = Streams::reading(streams.stdin.clone());
        let states = self.each(node, states, fallback, &mut inner);
        if !streams.stdout.is_empty() && !inner.stdout.is_empty() {
            streams.stdout.append(&Value::data());
        }
        streams.stdout.append(&inner.stdout);
        states
    }

    pub fn node(&mut self, node: &Node, state: State, streams: &mut Streams) -> Vec<State> {
        self.steps += 1 + state.variables.len() / 64;
        if self.steps > MAX_STEPS {
            self.gap(format!("it takes more than {MAX_STEPS} steps to follow"));
            return vec![state];
        }
        let mut state = state.with_outcome(None);
        match node {
            Node::Simple { assignments, words } => self.simple(assignments, words, state, streams),
            Node::Declare { keyword, options, names, assignments } => {
                vec![self.declare(keyword, options, names, assignments, state, streams)]
            }
            Node::Redirected(inner, redirects) => self.redirected(inner, redirects, state, streams),
            Node::Sequence(nodes) => nodes.iter().enumerate().fold(vec![state], |mut states, (index, node)| {
                for state in states.iter_mut().filter(|_| index > 0) {
                    state.has_exited |= state.exits_on_error
                        && state.succeeded == Some(false)
                        && matches!(nodes[index - 1], Node::Simple { .. });
                }
                self.each(node, states, None, streams)
            }),
            Node::AndOr(first, rest) => {
                let states = self.node(first, state, streams);
                rest.iter().fold(states, |states, (on_success, node)| {
                    let (running, mut skipping) = split(states, *on_success);
                    let ran = if *on_success {
                        self.each(node, running, skipping.first(), streams)
                    } else {
                        self.maybe(node, running, skipping.first(), streams)
                    };
                    skipping.extend(ran);
                    merge(skipping)
                })
            }
            Node::Not(inner) => {
                let states = self.node(inner, state, streams).into_iter();
                states.map(|state| State { succeeded: state.succeeded.map(|outcome| !outcome), ..state }).collect()
            }
            Node::Pipeline(stages) => {
                let output =
                    stages.iter().fold(streams.stdin.clone(), |input, stage| Some(self.capture(stage, &state, input)));
                streams.stdout.append(&output.unwrap_or_default());
                vec![state]
            }
            Node::Subshell(inner) => {
                self.node(inner, state.clone(), streams);
                vec![state]
            }
            Node::If { condition, then, otherwise } => {
                let (yes, no) = split(self.node(condition, state.clone(), streams), true);
                let mut states = self.maybe(then, yes, Some(&state), streams);
                states.extend(self.maybe(otherwise, no, Some(&state), streams));
                merge(states)
            }
            Node::Choice(bodies) => {
                let ends: Vec<State> =
                    bodies.iter().flat_map(|body| self.maybe(body, vec![state.clone()], None, streams)).collect();
                merge([vec![state], ends].concat())
            }
            Node::For { name, words, body } => self.for_loop(name, words, body, state, streams),
            Node::While { condition, body } => self.repeat(vec![state], streams, |walk, states, streams| {
                let (going, stopped) = split(walk.each(condition, states, None, streams), true);
                let ends = walk.each(body, going, stopped.first(), streams);
                merge([stopped, ends].concat())
            }),
            Node::Function { name, body } => {
                Rc::make_mut(&mut state.functions).insert(name.clone(), body.clone());
                self.define(name, body, &state);
                vec![state]
            }
            Node::Expand(words) => {
                for word in words {
                    self.expand_whole(word, &mut state);
                }
                vec![state]
            }
        }
    }

    fn for_loop(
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
        let mut states = vec![state];
        for value in values {
            let round = |walk: &mut Self, mut states: Vec<State>, streams: &mut Streams| {
                states.iter_mut().for_each(|state| walk.assign(name, vec![value.clone()], state));
                walk.each(body, states, None, streams)
            };
            states = if value.known().is_some() {
                round(self, states, streams)
            } else {
                self.repeat(states, streams, round)
            };
        }
        states
    }

    /// Follows a loop once, then again with whatever the first round changed made unknown.
    fn repeat(
        &mut self,
        start: Vec<State>,
        streams: &mut Streams,
        round: impl Fn(&mut Self, Vec<State>, &mut Streams) -> Vec<State>,
    ) -> Vec<State> {
        let first = round(self, start.clone(), streams);
        let second = round(self, first.clone(), streams);
        let is_settled =
            |state: &State| first.iter().any(|known| known.cwd == state.cwd && known.variables == state.variables);
        let Some(mut widened) = second.iter().find(|state| !is_settled(state)).cloned() else {
            return merge([start, first].concat());
        };
        first.iter().chain(&second).for_each(|state| widened.widen(state));
        let last = round(self, vec![widened], streams);
        merge([start, last].concat())
    }

    /// A function may be called by a later command line, so its body is judged where it is defined.
    /// What depends on its arguments is left for the calls.
    fn define(&mut self, name: &str, body: &Rc<Node>, state: &State) {
        let (first_step, gaps) = (self.analysis.steps.len(), self.analysis.gaps.len());
        self.call_function(name, body, vec![Value::data()], state.clone(), &mut Streams::default());
        if self.steps <= MAX_STEPS {
            self.analysis.gaps.truncate(gaps);
        }
        for step in &mut self.analysis.steps[first_step..] {
            step.effects.retain(|effect| !matches!(effect, Effect::File(access) if access.is_unknown()));
        }
        self.unproven("it defines a function");
    }
}
