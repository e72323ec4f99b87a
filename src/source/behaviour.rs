//! What code does when it runs, apart from how it is written: types, comments, logging and local names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::tree::{Node, Part, Syntax};

/// What an edit to a source amounts to, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    /// Only types, comments, logging, layout, order of declarations or local names differ.
    None,
    /// Code was taken away, and none added.
    Removal,
    /// The same values, operators and calls, put together in another way.
    Rearrangement,
    NewLogic,
    /// All is the same but for an operator, which is never a refactoring.
    OperatorOnly,
}

/// One version of one or more sources.
#[derive(Default)]
pub struct Behaviour {
    /// One entry for each function and each statement outside of one.
    units: BTreeSet<Vec<Token>>,
    /// How often each statement occurs, without those nested in it and with its names as written.
    statements: HashMap<Vec<Token>, usize>,
    declared: HashSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token {
    Open(u8),
    Close,
    Operator(String),
    Literal(String),
    /// A name that is declared elsewhere.
    Name(String),
    /// A local name, by the order in which the locals appear.
    Local(usize),
}

impl Behaviour {
    /// Adds a file's code, without what lies in `left_out`.
    pub fn add(&mut self, root: &Node, left_out: &[Range<usize>]) {
        let mut pending: Vec<&Node> = active_children(root).collect();
        while let Some(node) = pending.pop() {
            if left_out.iter().any(|span| span.contains(&node.start)) {
                continue;
            }
            if matches!(
                node.syntax,
                Syntax::Function | Syntax::Class | Syntax::Variable
            ) {
                self.declared.extend(node.name().map(String::from));
            }
            match node.syntax {
                Syntax::Module | Syntax::Class | Syntax::Export | Syntax::Block => {
                    pending.extend(active_children(node).filter(|child| child.part != Part::Name));
                }
                _ => self.add_unit(node),
            }
        }
    }

    fn add_unit(&mut self, unit: &Node) {
        let mut writer = Writer {
            locals: locals(unit),
            enters_blocks: true,
            tokens: Vec::new(),
        };
        writer.write(unit);
        self.units.insert(writer.tokens);
        let blocks = unit.descendants().filter(|node| node.is(Syntax::Block));
        let cases = unit.descendants().filter(|node| node.is(Syntax::Case));
        for statement in blocks.flat_map(active_children).chain(cases).chain([unit]) {
            let mut writer = Writer::default();
            writer.write(statement);
            *self.statements.entry(writer.tokens).or_default() += 1;
        }
    }

    pub fn difference(&self, after: &Self) -> Difference {
        let gone: Vec<_> = self.units.difference(&after.units).collect();
        let new: Vec<_> = after.units.difference(&self.units).collect();
        if gone.is_empty() && new.is_empty() {
            Difference::None
        } else if gone.iter().map(without_operators).collect::<BTreeSet<_>>()
            == new.iter().map(without_operators).collect()
        {
            Difference::OperatorOnly
        } else if new.is_empty() || after.has_fewer_statements_than(self) {
            Difference::Removal
        } else if self.ingredients(&gone) == after.ingredients(&new) {
            Difference::Rearrangement
        } else {
            Difference::NewLogic
        }
    }

    fn has_fewer_statements_than(&self, other: &Self) -> bool {
        let mut own = self.statements.iter();
        self.statements != other.statements
            && own.all(|(statement, count)| other.statements.get(statement) >= Some(count))
    }

    /// What moving, extracting, inlining and renaming code all keep.
    fn ingredients<'a>(&self, units: &[&'a Vec<Token>]) -> BTreeSet<&'a Token> {
        let tokens = units.iter().copied().flatten();
        tokens
            .filter(|token| match token {
                Token::Name(name) => !self.declared.contains(name),
                Token::Operator(operator) => operator != "=",
                Token::Literal(_) => true,
                Token::Open(_) | Token::Close | Token::Local(_) => false,
            })
            .collect()
    }
}

fn without_operators<'a>(unit: &&'a Vec<Token>) -> Vec<&'a Token> {
    unit.iter()
        .filter(|token| !matches!(token, Token::Operator(_)))
        .collect()
}

/// The node as a value that is equal for code that does the same, with its names as written.
pub(super) fn form(node: &Node) -> impl std::hash::Hash + Eq + use<> {
    let mut writer = Writer {
        enters_blocks: true,
        ..Writer::default()
    };
    writer.write(node);
    writer.tokens
}

#[derive(Default)]
struct Writer<'a> {
    locals: HashMap<&'a str, usize>,
    enters_blocks: bool,
    tokens: Vec<Token>,
}

impl Writer<'_> {
    fn write(&mut self, node: &Node) {
        let is_nested = node.is(Syntax::Block) || node.is(Syntax::Case) && !self.tokens.is_empty();
        if is_inert(node) || is_nested && !self.enters_blocks {
            return;
        }
        if node.is(Syntax::Identifier) {
            return self.tokens.push(match self.locals.get(node.text) {
                Some(index) => Token::Local(*index),
                None => Token::Name(node.text.to_owned()),
            });
        }
        if node.is_literal() || node.is(Syntax::String) {
            return self.tokens.push(Token::Literal(node.normalized()));
        }
        // `_ = call()` only tells a linter that the result is not needed.
        let is_discarded = node.is(Syntax::Assignment)
            && node.child(Part::Target).is_some()
            && node.parts(Part::Target).all(|target| target.text == "_");
        if is_discarded && let Some(value) = node.child(Part::Value) {
            return self.write(value);
        }
        let children = || active_children(node);
        // An annotation turns a bare name into a parameter, and a formatter adds braces.
        if matches!(node.syntax, Syntax::Parameter | Syntax::Block) && children().count() == 1 {
            return children().for_each(|child| self.write(child));
        }
        self.tokens.push(Token::Open(node.syntax as u8));
        match node.syntax {
            Syntax::Binary | Syntax::Unary | Syntax::Assignment => {
                // Python's annotated assignment starts with a colon.
                self.tokens
                    .push(Token::Operator(node.operator.replace(':', "=")));
            }
            Syntax::If if node.operator == "unless" => {
                self.tokens.push(Token::Operator("!".to_owned()))
            }
            Syntax::Jump => self
                .tokens
                .push(Token::Name(node.text.trim_end_matches(';').to_owned())),
            _ => {}
        }
        for child in children() {
            match (node.syntax, child.part) {
                // A member or a key keeps its name, even if a local has it too.
                (Syntax::Member, Part::Name) | (Syntax::Pair, Part::Key) => {
                    self.tokens.push(Token::Name(child.normalized()));
                }
                _ => self.write(child),
            }
        }
        self.tokens.push(Token::Close);
    }
}

/// The parameters and variables that a function declares, numbered in order.
fn locals<'a>(unit: &Node<'a>) -> HashMap<&'a str, usize> {
    let mut locals = HashMap::new();
    let functions = unit
        .descendants()
        .find(|node| matches!(node.syntax, Syntax::Function | Syntax::Lambda));
    for node in functions.into_iter().flat_map(Node::descendants) {
        let declares = node.part == Part::Parameter
            || node.part == Part::Target && node.is(Syntax::Identifier);
        if let Some(name) = node.name().filter(|_| declares) {
            let next = locals.len();
            locals.entry(name).or_insert(next);
        }
    }
    locals
}

fn active_children<'t, 'a>(node: &'t Node<'a>) -> impl Iterator<Item = &'t Node<'a>> {
    // A string before other statements is a docstring or a directive. At the end it may be a result.
    let has_docstring = node.is(Syntax::Block)
        && matches!(&node.children[..], [first, _, ..] if first.is(Syntax::String));
    node.children
        .iter()
        .skip(has_docstring.into())
        .filter(|child| !is_inert(child))
}

/// Whether the node changes nothing that a test could see.
pub(super) fn is_inert(node: &Node) -> bool {
    match node.syntax {
        Syntax::Type => node.part != Part::Callee,
        Syntax::Modifier | Syntax::Import => true,
        Syntax::Call => is_logging(node),
        // A declaration alone, as in an interface or an overload.
        Syntax::Function => node
            .statements()
            .iter()
            .all(|statement| statement.text == "..."),
        Syntax::Variable | Syntax::Assignment => {
            node.child(Part::Value).is_none() && node.child(Part::Type).is_some()
        }
        Syntax::If => node.child(Part::Condition).and_then(Node::name) == Some("TYPE_CHECKING"),
        _ => node.part == Part::Type,
    }
}

const LOGGERS: &[&str] = &[
    "console", "warnings", "tracing", "debug", "klog", "glog", "slog", "logrus", "zap", "metrics",
];
/// These are called without a receiver.
const LOG_FUNCTIONS: &[&str] = &[
    "log",
    "debug",
    "trace",
    "info",
    "warn",
    "eprintln",
    "dbg",
    "error_log",
    "debug_assert",
    "debug_assert_eq",
];

fn is_logging(call: &Node) -> bool {
    match &call.chain()[..] {
        [function] => LOG_FUNCTIONS.contains(function) && call.part == Part::Item,
        [receivers @ .., _] => receivers.iter().any(|receiver| {
            let name = receiver.trim_start_matches(['_', '$', '@']).to_lowercase();
            let is_log = matches!(name.as_str(), "log" | "logging") || name.ends_with("_log");
            is_log || name.ends_with("logger") || LOGGERS.contains(&name.as_str())
        }),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn difference(path: &str, before: &str, after: &str) -> Difference {
        let [before, after] = [before, after].map(|text| {
            let mut behaviour = Behaviour::default();
            behaviour.add(&crate::source::parse(path, text).unwrap().root, &[]);
            behaviour
        });
        before.difference(&after)
    }

    #[test]
    fn an_edit_is_told_by_what_it_does() {
        let before = "def total(a, b):\n    if a > 9:\n        audit(a)\n    return a - b\n";
        let edited = |from, to| difference("a.py", before, &before.replace(from, to));
        assert_eq!(
            edited("(a, b):", "(a: int, b: int) -> int:\n    \"\"\"Sums.\"\"\""),
            Difference::None
        );
        assert_eq!(
            edited("    return", "    log.info('x')  # why\n    return"),
            Difference::None
        );
        assert_eq!(edited("b", "other"), Difference::None);
        assert_eq!(
            edited("    if a > 9:\n        audit(a)\n", ""),
            Difference::Removal
        );
        assert_eq!(
            edited("return a - b", "c = a - b\n    return c"),
            Difference::Rearrangement
        );
        assert_eq!(edited("a - b", "b - a"), Difference::Rearrangement);
        assert_eq!(edited("a - b", "max(a - b, 0)"), Difference::NewLogic);
        assert_eq!(edited(">", ">="), Difference::OperatorOnly);
    }

    #[test]
    fn an_edit_that_makes_a_line_equal_to_another_is_no_removal() {
        let before = "def f(a):\n    x = int(a, 10)\n    return x\ndef g(a):\n    x = int(a, 0)\n    return x\n";
        let after = before.replace("10", "0");
        assert_eq!(difference("a.py", before, &after), Difference::NewLogic);
    }

    #[test]
    fn a_case_that_is_taken_away_is_a_removal() {
        let before = "fn f(a: A) -> u8 {\n    let b = match a {\n        A::One => 1,\n        A::Two => 2,\n        _ => 0,\n    };\n    b\n}\n";
        let edited = |from, to| difference("a.rs", before, &before.replace(from, to));
        assert_eq!(edited("A::Two => 2,", ""), Difference::Removal);
        assert_eq!(edited("=> 2", "=> 3"), Difference::NewLogic);
    }

    #[test]
    fn types_and_braces_are_no_behaviour() {
        let before = "export function f(a) { if (a) return g(a) }";
        let after = "import type { A } from 'a'\ninterface B { c: A; d(): void }\ntype C = A | 1\n\
            export function f<T>(a: T): B { if (a) { return g<T>(a as A)! } }";
        assert_eq!(difference("a.ts", before, after), Difference::None);
    }
}
