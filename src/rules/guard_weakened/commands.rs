//! The commands of a shell script, each with what becomes of its failure.

use crate::base::text::is_in;
use crate::shell::syntax::{Node, Part, Word};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fate {
    Enforced,
    Ignored,
    NeverRuns,
}

pub struct Command {
    pub words: Vec<String>,
    /// The variables set on its line or exported before it.
    pub env: Vec<(String, String)>,
    pub fate: Fate,
}

/// The options that the shell starts with.
#[derive(Clone, Copy, Default)]
pub struct Shell {
    pub errexit: bool,
    pub pipefail: bool,
}

impl Shell {
    pub const ERREXIT: Self = Self {
        errexit: true,
        pipefail: false,
    };

    /// From a command line or a `#!` line, such as `bash -eo pipefail`.
    pub fn started_as(line: &str) -> Self {
        let mut shell = Self::default();
        shell.set(
            &line
                .split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>(),
        );
        shell
    }

    fn set(&mut self, words: &[String]) {
        let mut is_on = true;
        for word in words {
            let letters = word
                .strip_prefix(['-', '+'])
                .filter(|letters| !letters.starts_with('-'));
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
}

/// Of a script that is not bash, such as PowerShell, the lines that read like it.
pub fn read(script: &str, shell: Shell) -> Vec<Command> {
    let script = script.replace("\r\n", "\n");
    let parse = |text: &str| crate::shell::parse::script(text, 0);
    let node =
        parse(&script).unwrap_or_else(|_| Node::Sequence(script.lines().flat_map(parse).collect()));
    let mut walk = Walk {
        shell,
        exported: Vec::new(),
        commands: Vec::new(),
    };
    walk.visit(&node, Fate::Enforced, true);
    walk.commands
}

struct Walk {
    shell: Shell,
    exported: Vec<(String, String)>,
    commands: Vec<Command>,
}

impl Walk {
    /// `decides` if the script's outcome depends on this node's even without `errexit`.
    fn visit(&mut self, node: &Node, fate: Fate, decides: bool) {
        let at_least =
            |other: Fate, applies: bool| if applies && other > fate { other } else { fate };
        match node {
            Node::Simple { assignments, words } => {
                let own = assignments
                    .iter()
                    .map(|it| (it.name.clone(), it.values.iter().map(spell).collect()));
                let env = self.exported.iter().cloned().chain(own).collect();
                for part in assignments.iter().flat_map(|it| &it.values).flatten() {
                    if let Part::Substitution { body, .. } = part {
                        self.visit(body, fate, decides);
                    }
                }
                let words: Vec<String> = words.iter().map(spell).collect();
                match &words[..] {
                    [] => {}
                    [set, options @ ..] if set == "set" => self.shell.set(options),
                    _ => {
                        let fate = at_least(Fate::Ignored, !decides && !self.shell.errexit);
                        self.commands.push(Command { words, env, fate });
                    }
                }
            }
            Node::Declare { assignments, .. } => {
                self.exported.extend(
                    assignments
                        .iter()
                        .map(|it| (it.name.clone(), it.values.iter().map(spell).collect())),
                );
            }
            Node::Sequence(nodes) => {
                let mut has_left = false;
                for (index, node) in nodes.iter().enumerate() {
                    let decides = nodes
                        .get(index + 1)
                        .map_or(decides, |next| reads_status(next) || is_bare_exit(next));
                    let is_replacing = words_of(node).first().is_some_and(|first| first == "exec");
                    self.visit(
                        node,
                        at_least(Fate::NeverRuns, has_left),
                        decides || is_replacing,
                    );
                    has_left |= words_of(node)
                        .first()
                        .is_some_and(|first| is_in(first, "exit return"));
                }
            }
            Node::AndOr(first, rest) => {
                let chain: Vec<(bool, &Node)> = std::iter::once((true, &**first))
                    .chain(rest.iter().map(|(and, node)| (*and, node)))
                    .collect();
                for (index, (and, node)) in chain.iter().enumerate() {
                    let fallback = chain[index + 1..]
                        .iter()
                        .rfind(|(and, _)| !and)
                        .map(|(_, node)| *node);
                    let is_cut = index > 0 && constant(chain[index - 1].1) == Some(!and)
                        || chain[..index]
                            .iter()
                            .any(|(and, node)| *and && words_of(node) == ["exit", "0"]);
                    let fate = if is_cut {
                        Fate::NeverRuns
                    } else {
                        at_least(Fate::Ignored, fallback.is_some_and(succeeds))
                    };
                    self.visit(node, fate, decides || fallback.is_some());
                }
            }
            Node::Pipeline(nodes) => {
                for (index, node) in nodes.iter().enumerate() {
                    self.visit(
                        node,
                        at_least(
                            Fate::Ignored,
                            index + 1 < nodes.len() && !self.shell.pipefail,
                        ),
                        decides,
                    );
                }
            }
            Node::If {
                branches,
                otherwise,
            } => {
                let is_idle =
                    branches.iter().all(|(_, body)| succeeds(body)) && succeeds(otherwise);
                for (condition, body) in branches {
                    let condition = match only(condition) {
                        Node::Not(inner) => inner,
                        _ => condition,
                    };
                    self.visit(condition, at_least(Fate::Ignored, is_idle), true);
                    self.visit(
                        body,
                        at_least(Fate::NeverRuns, words_of(condition) == ["false"]),
                        decides,
                    );
                }
                self.visit(otherwise, fate, decides);
            }
            Node::Not(inner) => self.visit(inner, at_least(Fate::Ignored, true), decides),
            // Brackets hold a sequence, so anything else here was sent to the background.
            Node::Subshell(inner) => {
                self.visit(
                    inner,
                    at_least(Fate::Ignored, !matches!(**inner, Node::Sequence(_))),
                    decides,
                );
            }
            Node::Choice(nodes) => nodes
                .iter()
                .for_each(|node| self.visit(node, fate, decides)),
            Node::While { condition, body } => [condition, body]
                .iter()
                .for_each(|node| self.visit(node, fate, true)),
            Node::For { body, .. } | Node::Redirected(body, _) => self.visit(body, fate, decides),
            Node::Function { body, .. } => self.visit(body, fate, true),
            Node::Expand(_) => {}
        }
    }
}

fn spell(word: &Word) -> String {
    let spell_part = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.clone(),
        Part::Variable { name, .. } => format!("${name}"),
        _ => "$…".to_owned(),
    };
    word.iter().map(spell_part).collect()
}

/// The node without the brackets and redirects around it.
fn only(node: &Node) -> &Node {
    match node {
        Node::Sequence(nodes) if nodes.len() == 1 => only(&nodes[0]),
        Node::Redirected(inner, _) => only(inner),
        _ => node,
    }
}

fn words_of(node: &Node) -> Vec<String> {
    match only(node) {
        Node::Simple { words, .. } => words.iter().map(spell).collect(),
        _ => Vec::new(),
    }
}

fn constant(node: &Node) -> Option<bool> {
    match words_of(node).first()?.as_str() {
        "true" | ":" => Some(true),
        "false" => Some(false),
        _ => None,
    }
}

fn is_bare_exit(node: &Node) -> bool {
    words_of(node) == ["exit"]
}

/// Whether it ends well whatever happened before, as `true`, `echo` and `exit 0` do.
fn succeeds(node: &Node) -> bool {
    match node {
        Node::Sequence(nodes) => nodes.iter().all(succeeds),
        Node::AndOr(first, rest) => succeeds(first) && rest.iter().all(|(_, node)| succeeds(node)),
        Node::Subshell(inner) | Node::Redirected(inner, _) => succeeds(inner),
        Node::Simple { .. } => match &words_of(node)[..] {
            [leave, code] if is_in(leave, "exit return") => code == "0",
            [program, ..] => is_in(
                crate::base::paths::file_name(program),
                "true : echo printf cat tail sleep touch",
            ),
            [] => false,
        },
        _ => false,
    }
}

/// Whether it starts by keeping or testing `$?`.
fn reads_status(node: &Node) -> bool {
    let mentions = |word: &Word| {
        ["$?", "$PIPESTATUS"]
            .iter()
            .any(|status| spell(word).contains(status))
    };
    match node {
        Node::Simple { assignments, words } => {
            !succeeds(node)
                && assignments
                    .iter()
                    .flat_map(|it| &it.values)
                    .chain(words)
                    .any(mentions)
        }
        Node::Declare { assignments, .. } => {
            assignments.iter().flat_map(|it| &it.values).any(mentions)
        }
        Node::Expand(words) => words.iter().any(mentions),
        Node::If { branches, .. } => branches
            .iter()
            .any(|(condition, _)| reads_status(condition)),
        Node::Sequence(nodes) => nodes.first().is_some_and(reads_status),
        Node::AndOr(first, _) => reads_status(first),
        _ => false,
    }
}
