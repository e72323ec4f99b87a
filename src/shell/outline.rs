//! The commands that a script holds, each with what becomes of its failure.
//!
//! `walk` asks what a command line would do on this machine. This asks what a script is written
//! to do on any, so it takes every branch and looks at no files.

use std::collections::HashMap;

use super::parse::syntax::{Assignment, Node, Part, Word};
use super::programs::{self, Earlier, Inner};
use super::workspace::Workspace;
use super::{Call, Value};
use crate::base::paths;

/// How many programs may start one another in a single command.
const MAX_WRAPPERS: usize = 8;
/// A longer value is no list of arguments, and filling it in could double a script's size with each line.
const MAX_VALUE_BYTES: usize = 1000;
/// Programs that end well, in the way that scripts use them.
const ALWAYS_SUCCEED: &[&str] = &[
    "true", ":", "echo", "printf", "cat", "tail", "sleep", "touch",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnFailure {
    Stops,
    Continues,
    NeverRuns,
}

pub struct Command {
    /// The call as it is written, then each that it starts in turn: `uv run pytest`, then `pytest`.
    /// A value that is not known is spelt `$name`.
    pub calls: Vec<Call>,
    /// From the folder where the script starts.
    pub folder: String,
    pub on_failure: OnFailure,
}

/// `shell` is the command line that starts the script, such as `bash -e`. Of a script that is not
/// for a POSIX shell, this gives the lines that read like one.
pub fn commands(script: &str, shell: &str, workspace: &Workspace) -> Vec<Command> {
    let mut outline = Outline {
        workspace,
        state: State::default(),
        commands: Vec::new(),
        depth: 0,
    };
    outline.state.set_options(shell.split_whitespace());
    outline.script(
        script,
        Position {
            on_failure: OnFailure::Stops,
            decides: true,
        },
    );
    outline.commands
}

#[derive(Clone, Default)]
struct State {
    errexit: bool,
    pipefail: bool,
    folder: String,
    exported: Vec<(String, Value)>,
    /// `None` for a variable that is given more than one value.
    variables: HashMap<String, Option<String>>,
}

#[derive(Clone, Copy)]
struct Position {
    on_failure: OnFailure,
    /// The script's outcome depends on this node's even without `errexit`.
    decides: bool,
}

impl Position {
    fn weakened_if(self, applies: bool, to: OnFailure) -> Self {
        let on_failure = if applies {
            to.max(self.on_failure)
        } else {
            self.on_failure
        };
        Self { on_failure, ..self }
    }

    fn deciding(self, decides: bool) -> Self {
        Self { decides, ..self }
    }
}

impl State {
    fn set_options<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut is_on = true;
        for word in words {
            let letters = word
                .strip_prefix(['-', '+'])
                .filter(|it| !it.starts_with('-'));
            if letters.is_some() {
                is_on = word.starts_with('-');
            }
            if word == "errexit" || letters.is_some_and(|letters| letters.contains('e')) {
                self.errexit = is_on;
            } else if word == "pipefail" {
                self.pipefail = is_on;
            }
        }
    }

    fn assign(&mut self, assignment: &Assignment) -> (String, Value) {
        let value = assigned_text(assignment);
        let is_first = !self.variables.contains_key(&assignment.name);
        let is_known = is_first && !assignment.is_partial && value.len() <= MAX_VALUE_BYTES;
        self.variables
            .insert(assignment.name.clone(), is_known.then(|| value.clone()));
        (assignment.name.clone(), value.into())
    }

    /// A word that is one known variable stands for the words in its value.
    fn expand(&self, word: &Word) -> Vec<Value> {
        let known = match &word[..] {
            [Part::Variable { name, .. }] => self.variables.get(name).and_then(Option::as_ref),
            _ => None,
        };
        match known {
            Some(value) => value.split_whitespace().map(Value::from).collect(),
            None => vec![spell(word).into()],
        }
    }
}

struct Outline<'a> {
    workspace: &'a Workspace<'a>,
    state: State,
    commands: Vec<Command>,
    /// How many scripts lie around the current one.
    depth: usize,
}

impl Outline<'_> {
    fn script(&mut self, script: &str, position: Position) {
        let script = script.replace("\r\n", "\n");
        if script.starts_with("#!") {
            let first_line = script.lines().next().unwrap_or_default();
            self.state.set_options(first_line.split_whitespace());
        }
        let parse = |text: &str| super::parse::script(text, 0);
        let by_line = |_| Node::Sequence(script.lines().flat_map(parse).collect());
        self.visit(&parse(&script).unwrap_or_else(by_line), position);
    }

    fn visit(&mut self, node: &Node, position: Position) {
        match node {
            Node::Simple {
                assignments, words, ..
            } => self.simple(assignments, words, position),
            Node::Declare { assignments, .. } => {
                for assignment in assignments {
                    let variable = self.state.assign(assignment);
                    self.state.exported.retain(|(name, _)| *name != variable.0);
                    self.state.exported.push(variable);
                }
            }
            Node::Sequence(nodes) => self.sequence(nodes, position),
            Node::AndOr(first, rest) => self.and_or(first, rest, position),
            Node::Pipeline(stages) => {
                for (index, stage) in stages.iter().enumerate() {
                    let is_hidden = index + 1 < stages.len() && !self.state.pipefail;
                    self.visit(stage, position.weakened_if(is_hidden, OnFailure::Continues));
                }
            }
            Node::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise, position),
            Node::Not(inner) => self.visit(inner, position.weakened_if(true, OnFailure::Continues)),
            Node::Subshell(inner) => {
                // Brackets hold a sequence, so anything else here was sent to the background.
                let is_background = !matches!(**inner, Node::Sequence(_));
                let folder = self.state.folder.clone();
                self.visit(
                    inner,
                    position.weakened_if(is_background, OnFailure::Continues),
                );
                self.state.folder = folder;
            }
            Node::Choice(nodes) | Node::Case { bodies: nodes, .. } => {
                nodes.iter().for_each(|node| self.visit(node, position))
            }
            Node::While { condition, body } => {
                self.visit(condition, position.deciding(true));
                self.visit(body, position.deciding(true));
            }
            Node::For { body, .. } | Node::Redirected(body, _) => self.visit(body, position),
            Node::Function { body, .. } => self.visit(body, position.deciding(true)),
            Node::Expand(_) => {}
        }
    }

    fn sequence(&mut self, nodes: &[Node], position: Position) {
        let mut has_left = false;
        for (index, node) in nodes.iter().enumerate() {
            let program = words_of(node).into_iter().next().unwrap_or_default();
            let decides = match nodes.get(index + 1) {
                Some(next) => reads_status(next) || words_of(next) == ["exit"] || program == "exec",
                None => position.decides,
            };
            let here = position.weakened_if(has_left, OnFailure::NeverRuns);
            self.visit(node, here.deciding(decides));
            has_left |= program == "exit" || program == "return";
        }
    }

    fn and_or(&mut self, first: &Node, rest: &[(bool, Node)], position: Position) {
        let last_fallback = rest.iter().rposition(|(is_and, _)| !is_and);
        let is_excused = last_fallback.is_some_and(|index| succeeds(&rest[index].1));
        let links = rest.iter().map(|(is_and, node)| (*is_and, node));
        let mut has_left = false;
        let mut previous_outcome = None;
        for (index, (is_and, node)) in std::iter::once((true, first)).chain(links).enumerate() {
            let has_fallback = last_fallback.is_some_and(|fallback| index <= fallback);
            let here = position
                .weakened_if(has_fallback && is_excused, OnFailure::Continues)
                .weakened_if(
                    has_left || previous_outcome == Some(!is_and),
                    OnFailure::NeverRuns,
                );
            self.visit(node, here.deciding(position.decides || has_fallback));
            has_left |= is_and && words_of(node) == ["exit", "0"];
            previous_outcome = constant_outcome(node);
        }
    }

    fn conditional(&mut self, branches: &[(Node, Node)], otherwise: &Node, position: Position) {
        let cannot_fail = branches.iter().all(|(_, body)| succeeds(body)) && succeeds(otherwise);
        for (condition, body) in branches {
            let tested = match unwrapped(condition) {
                Node::Not(inner) => inner,
                _ => condition,
            };
            self.visit(
                tested,
                position
                    .weakened_if(cannot_fail, OnFailure::Continues)
                    .deciding(true),
            );
            let is_dead = constant_outcome(condition) == Some(false);
            self.visit(body, position.weakened_if(is_dead, OnFailure::NeverRuns));
        }
        self.visit(otherwise, position);
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], position: Position) {
        for part in assignments.iter().flat_map(|it| &it.values).flatten() {
            if let Part::Substitution { body, .. } = part {
                self.visit(body, position);
            }
        }
        let words: Vec<Value> = words
            .iter()
            .flat_map(|word| self.state.expand(word))
            .collect();
        let operand = words.get(1).map_or("", |word| word);
        match words.first().map(|word| word.as_str()) {
            None => assignments
                .iter()
                .for_each(|it| drop(self.state.assign(it))),
            Some("set") => self
                .state
                .set_options(words.iter().map(|word| word.as_str())),
            Some("cd" | "pushd") if operand != "-" => {
                self.state.folder = paths::resolve(&self.state.folder, operand);
            }
            Some("cd" | "popd") => self.state.folder.clear(),
            Some(_) => {
                let own = assignments
                    .iter()
                    .map(|it| (it.name.clone(), assigned_text(it).into()));
                let env = self.state.exported.iter().cloned().chain(own).collect();
                let goes_on = !position.decides && !self.state.errexit;
                let here = position.weakened_if(goes_on, OnFailure::Continues);
                self.call(Call::new(words, None, env, None), here);
            }
        }
    }

    fn call(&mut self, call: Call, position: Position) {
        let mut calls = vec![call];
        while let Some(last) = calls
            .last()
            .filter(|_| calls.len() + self.depth < MAX_WRAPPERS)
        {
            let described = programs::describe(last, self.workspace, &Earlier::default());
            match described
                .in_container
                .map(Inner::Program)
                .into_iter()
                .chain(described.inner)
                .next()
            {
                Some(Inner::Program(inner)) => calls.push(inner),
                Some(Inner::Script { text, .. }) => {
                    return self.inner_script(last, &text, position);
                }
                None => break,
            }
        }
        self.commands.push(Command {
            calls,
            folder: self.state.folder.clone(),
            on_failure: position.on_failure,
        });
    }

    /// The text of a call such as `sh -c`.
    fn inner_script(&mut self, shell: &Call, text: &Value, position: Position) {
        let fresh = State {
            folder: self.state.folder.clone(),
            exported: shell.env.clone(),
            ..State::default()
        };
        let outer = std::mem::replace(&mut self.state, fresh);
        let options = shell.args.iter().take_while(|arg| *arg != text);
        self.state.set_options(options.map(|arg| arg.as_str()));
        self.depth += 1;
        self.script(&text.shown(), position.deciding(true));
        self.depth -= 1;
        self.state = outer;
    }
}

fn assigned_text(assignment: &Assignment) -> String {
    assignment
        .values
        .iter()
        .map(spell)
        .collect::<Vec<_>>()
        .join(" ")
}

fn spell(word: &Word) -> String {
    let parts = word.iter().map(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.clone(),
        Part::Variable { name, .. } => format!("${name}"),
        _ => "$…".to_owned(),
    });
    parts.collect()
}

/// The node without the brackets and redirects around it.
fn unwrapped(node: &Node) -> &Node {
    match node {
        Node::Sequence(nodes) if nodes.len() == 1 => unwrapped(&nodes[0]),
        Node::Redirected(inner, _) => unwrapped(inner),
        _ => node,
    }
}

fn words_of(node: &Node) -> Vec<String> {
    match unwrapped(node) {
        Node::Simple { words, .. } => words.iter().map(spell).collect(),
        _ => Vec::new(),
    }
}

fn constant_outcome(node: &Node) -> Option<bool> {
    match words_of(node).first()?.as_str() {
        "true" | ":" => Some(true),
        "false" => Some(false),
        _ => None,
    }
}

/// Whether it ends well whatever happened before, as `true`, `echo` and `exit 0` do.
fn succeeds(node: &Node) -> bool {
    match node {
        Node::Sequence(nodes) => nodes.iter().all(succeeds),
        Node::AndOr(first, rest) => succeeds(first) && rest.iter().all(|(_, node)| succeeds(node)),
        Node::Subshell(inner) | Node::Redirected(inner, _) => succeeds(inner),
        Node::Simple { .. } => match &words_of(node)[..] {
            [leave, code] if leave == "exit" || leave == "return" => code == "0",
            [program, ..] => ALWAYS_SUCCEED.contains(&paths::file_name(program)),
            [] => false,
        },
        _ => false,
    }
}

/// Whether it starts by keeping or testing `$?`.
fn reads_status(node: &Node) -> bool {
    let assigns_status = |assignments: &[Assignment]| {
        assignments
            .iter()
            .flat_map(|it| &it.values)
            .any(names_status)
    };
    match node {
        Node::Simple {
            assignments, words, ..
        } => !succeeds(node) && (assigns_status(assignments) || words.iter().any(names_status)),
        Node::Declare { assignments, .. } => assigns_status(assignments),
        Node::Expand(words) => words.iter().any(names_status),
        Node::If { branches, .. } => branches
            .iter()
            .any(|(condition, _)| reads_status(condition)),
        Node::Sequence(nodes) => nodes.first().is_some_and(reads_status),
        Node::AndOr(first, _) => reads_status(first),
        _ => false,
    }
}

fn names_status(word: &Word) -> bool {
    let text = spell(word);
    text.contains("$?") || text.contains("$PIPESTATUS")
}
