//! Follows control flow. Every branch is taken, each with the states that can reach it.

mod braces;
mod builtins;
mod command;
mod conditions;
mod env_files;
mod expand;
mod folders;
mod follow;
mod loops;
mod state;
mod variables;
mod windows;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::shell::analysis::{Analysis, Step};
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::limits::{MAX_STEPS, check_depth};
use crate::shell::origin::Origin;
use crate::shell::parse;
use crate::shell::parse::syntax::Node;
use crate::shell::programs::Earlier;
use crate::shell::value::{Doubt, Taint, UNKNOWN, Value};
use crate::shell::workspace::{Access, Workspace};
use follow::Following;
use state::{Jump, State, merge};

/// Lines before a syntax error that are judged.
const MAX_SALVAGED_LINES: usize = 200;
/// What parsing one byte costs, counted in bytes of expanded text.
const PARSING_COST: usize = 24;

/// How far a command is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Line,
    Scripts,
}

pub struct Walk<'a> {
    pub workspace: &'a Workspace<'a>,
    pub analysis: Analysis,
    pub earlier: Earlier,
    /// Folders that the command itself makes, so that `cd` into them succeeds.
    pub created: Vec<PathBuf>,
    /// Reads of environment files that count only if the command goes on to print a secret.
    pub loads: Vec<Access>,
    /// Functions being called, innermost last.
    pub calling: Vec<String>,
    /// Variables that those functions declared local.
    pub locals: Vec<String>,
    /// How often output was guessed: it may not be printed at all, or may go to another stream.
    pub guesses: usize,
    pub depth: usize,
    pub expanded_bytes: usize,
    /// Where the walk is. `None` is the command line.
    pub origin: Option<Origin>,
    reach: Reach,
    following: Following,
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
        Self {
            stdin,
            stdout: Value::default(),
        }
    }
}

impl<'a> Walk<'a> {
    pub fn run(command: &str, cwd: &Path, workspace: &'a Workspace<'a>, reach: Reach) -> Analysis {
        let mut walk = Self {
            workspace,
            analysis: Analysis::default(),
            earlier: Earlier::default(),
            created: Vec::new(),
            loads: Vec::new(),
            calling: Vec::new(),
            locals: Vec::new(),
            guesses: 0,
            depth: 0,
            expanded_bytes: 0,
            origin: None,
            reach,
            following: Following::default(),
            steps: 0,
        };
        if command.contains(UNKNOWN) {
            walk.gap("it holds a NUL character");
        }
        let mut streams = Streams::default();
        walk.script(
            command,
            State {
                cwd: Some(cwd.to_owned()),
                ..State::default()
            },
            &mut streams,
        );
        if let Taint::Secret(what) = &streams.stdout.taint {
            walk.record(Effect::Deed(
                Deed::PrintsSecret,
                format!("this prints {what}"),
            ));
            for load in std::mem::take(&mut walk.loads) {
                walk.record(Effect::File(load));
            }
        }
        walk.drop_routine();
        walk.analysis
    }

    pub fn gap(&mut self, cause: impl Into<String>) {
        let cause = cause.into();
        if let Some(origin) = &self.origin {
            self.following.gaps.push((origin.clone(), cause));
        } else if self.analysis.gaps.len() < 8 && !self.analysis.gaps.contains(&cause) {
            self.analysis.gaps.push(cause);
        }
    }

    pub fn unproven(&mut self, cause: impl Into<String>) {
        // The command that runs a script is never approved, so what is in it adds no reason.
        if self.origin.is_none() {
            self.analysis.unproven.get_or_insert_with(|| cause.into());
        }
    }

    /// An effect of the shell itself.
    pub fn record(&mut self, effect: Effect) {
        self.add_step(None, vec![effect], true);
    }

    pub fn add_step(&mut self, call: Option<Call>, effects: Vec<Effect>, only_reads: bool) {
        self.analysis.steps.push(Step {
            call,
            effects,
            only_reads,
            origin: self.origin.clone(),
        });
    }

    pub fn script(&mut self, text: &str, state: State, streams: &mut Streams) -> Vec<State> {
        if !self.spend(text.len() * PARSING_COST) {
            return vec![state];
        }
        match parse::script(text, self.depth) {
            Ok(node) => self.nested(&node, state, streams),
            Err(cause) => {
                self.gap(cause);
                self.in_fragment(|walk| walk.salvage(text, &state));
                streams.stdout.append(&Value::data());
                vec![state]
            }
        }
    }

    /// A shell runs the lines before a syntax error, so what can be read of them is judged too.
    fn salvage(&mut self, text: &str, state: &State) {
        for line in text
            .lines()
            .take_while(|line| !line.contains("<<") && line.len() < text.len())
            .take(MAX_SALVAGED_LINES)
        {
            let Ok(node) = parse::script(line, self.depth) else {
                return;
            };
            self.nested(&node, state.clone(), &mut Streams::default());
        }
    }

    /// Walks one level deeper, as for a substitution, a function or `sh -c`.
    pub fn nested(&mut self, node: &Node, state: State, streams: &mut Streams) -> Vec<State> {
        if let Err(cause) = check_depth(self.depth + 1) {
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
        self.capture_with_states(node, state, stdin).0
    }

    fn capture_with_states(
        &mut self,
        node: &Node,
        state: &State,
        stdin: Option<Value>,
    ) -> (Value, Vec<State>) {
        let (mut streams, guesses) = (Streams::reading(stdin), self.guesses);
        let states = self.nested(node, state.forked(), &mut streams);
        if self.guesses > guesses && streams.stdout.doubt <= Doubt::Harmless {
            self.unproven("it uses text that may or may not be printed");
        }
        (streams.stdout, states)
    }

    fn pipeline(&mut self, stages: &[Node], state: &State, streams: &mut Streams) {
        let (mut text, mut ends) = (streams.stdin.clone(), Vec::new());
        for stage in stages {
            let (output, states) = self.capture_with_states(stage, state, text);
            (text, ends) = (Some(output), states);
        }
        streams.stdout.append(&text.unwrap_or_default());
        let differs = |end: &State| {
            end.cwd != state.cwd
                || state
                    .variables
                    .iter()
                    .any(|(name, old)| end.variables.get(name) != Some(old))
        };
        if ends.iter().any(differs) {
            self.unproven("the end of a pipeline makes a change that lasts in zsh and not in bash");
        }
    }

    fn sequence(&mut self, nodes: &[Node], state: State, streams: &mut Streams) -> Vec<State> {
        let (mut states, mut may_exit) = (vec![state], false);
        for node in nodes {
            for state in states
                .iter_mut()
                .filter(|state| may_exit && state.jump.is_none())
            {
                if state.exits_on_error && state.succeeded == Some(false) {
                    // Inside a condition, bash ignores `set -e`.
                    self.unproven("it relies on `set -e`");
                    state.jump = Some(Jump::Exit);
                }
            }
            may_exit = matches!(node, Node::Simple { .. });
            states = self.each(node, states, None, streams);
        }
        states
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Walks `node` from each live state. If there is none, it is walked from `fallback` for its
    /// effects alone, because our idea of what can happen may be wrong.
    pub fn each(
        &mut self,
        node: &Node,
        states: Vec<State>,
        fallback: Option<&State>,
        streams: &mut Streams,
    ) -> Vec<State> {
        let (mut ended, mut live): (Vec<_>, Vec<_>) =
            states.into_iter().partition(|state| state.jump.is_some());
        // In a script, what cannot be reached is not judged, and only what all paths share is known.
        if self.origin.is_some() {
            let Some(mut shared) = live.pop() else {
                return ended;
            };
            live.iter().for_each(|other| shared.widen(other));
            live = vec![shared];
        }
        let (printed, may_be_skipped) =
            (streams.stdout.len(), live.is_empty() || !ended.is_empty());
        if let (true, Some(state)) = (live.is_empty(), fallback.or(ended.first())) {
            self.node(
                node,
                State {
                    jump: None,
                    ..state.clone()
                },
                streams,
            );
        }
        let is_ambiguous = live.len() > 1;
        for state in live {
            ended.extend(self.node(node, state, streams));
        }
        if may_be_skipped && streams.stdout.len() > printed {
            self.guesses += 1;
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
        self.guesses += usize::from(!inner.stdout.is_empty());
        if !streams.stdout.is_empty() && !inner.stdout.is_empty() {
            streams.stdout.append(&Value::data());
        }
        streams.stdout.append(&inner.stdout);
        states
    }

    pub fn node(&mut self, node: &Node, state: State, streams: &mut Streams) -> Vec<State> {
        self.steps += 1 + state.variables.len() / 64;
        if self.is_out_of_steps() {
            self.gap(format!("it takes more than {MAX_STEPS} steps to follow"));
            return vec![state];
        }
        let mut state = state.with_outcome(None);
        match node {
            Node::Simple {
                assignments,
                words,
                start,
            } => {
                self.move_to(*start);
                self.simple(assignments, words, state, streams)
            }
            Node::Declare {
                keyword,
                words,
                assignments,
            } => {
                vec![self.declare(keyword, words, assignments, state, streams)]
            }
            Node::Redirected(inner, redirects) => self.redirected(inner, redirects, state, streams),
            Node::Sequence(nodes) => self.sequence(nodes, state, streams),
            Node::AndOr(first, rest) => self.and_or(first, rest, state, streams),
            Node::Not(inner) => {
                let states = self.node(inner, state, streams).into_iter();
                states
                    .map(|state| State {
                        succeeded: state.succeeded.map(|outcome| !outcome),
                        ..state
                    })
                    .collect()
            }
            Node::Pipeline(stages) => {
                self.pipeline(stages, &state, streams);
                vec![state]
            }
            Node::Subshell(inner) => {
                self.node(inner, state.forked(), streams);
                vec![state]
            }
            Node::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise, state, streams),
            Node::Choice(bodies) => self.choice(bodies, state, streams),
            Node::Case {
                subject,
                patterns,
                bodies,
            } => match self.matching_case(subject, patterns, &mut state) {
                Some(index) => match bodies.get(index) {
                    Some(body) => self.node(body, state, streams),
                    None => vec![state],
                },
                None => self.choice(bodies, state, streams),
            },
            Node::For { name, words, body } => self.for_loop(name, words, body, state, streams),
            Node::While { condition, body } => self.while_loop(condition, body, state, streams),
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

    /// A function may be called by a later command line, so its body is judged where it is defined.
    /// What depends on its arguments is left for the calls, as is all of a function in a script.
    fn define(&mut self, name: &str, body: &Rc<Node>, state: &State) {
        if let Some(origin) = &self.origin {
            self.following
                .definitions
                .insert(name.to_owned(), origin.clone());
            return;
        }
        let (first_step, gaps) = (self.analysis.steps.len(), self.analysis.gaps.len());
        self.call_function(
            name,
            body,
            vec![Value::data()],
            state.clone(),
            &mut Streams::default(),
        );
        if !self.is_out_of_steps() {
            self.analysis.gaps.truncate(gaps);
        }
        for step in &mut self.analysis.steps[first_step..] {
            step.effects
                .retain(|effect| !matches!(effect, Effect::File(access) if access.is_unknown()));
        }
        self.unproven("it defines a function");
    }
}
