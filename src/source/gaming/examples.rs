//! The values that tests pass to a function, and those that they expect of it.

use std::collections::HashMap;

use super::answers::{Answer, Choice};
use super::constants::{Literal, constant, literals};
use super::has_word;
use super::routines::{binding, identifiers, is_function, is_test_only, mentions, own_nodes};
use crate::source::Role;
use crate::source::tree::{Node, Part, Syntax, Tree};

const DENIALS: &[&str] = &["false", "falsy", "falsey", "refute", "not"];
/// How many statements after a call may check its result.
const MAX_FOLLOWING: usize = 8;

#[derive(Clone)]
pub struct Example {
    pub line: usize,
    pub inputs: Vec<Literal>,
    /// A row of a table does not tell inputs from results, so it has all its values in both.
    pub expected: Vec<Literal>,
}

impl Example {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.inputs == other.inputs && self.expected == other.expected
    }

    /// Whether the test passes these values, one by one or joined in a text.
    pub fn passes(&self, keys: &[Literal]) -> bool {
        let has_all = |keys: &[Literal]| keys.iter().all(|key| self.inputs.contains(key));
        let fields: Vec<Literal> = keys.iter().flat_map(Literal::fields).collect();
        has_all(keys) || fields.len() > 1 && has_all(&fields)
    }

    pub fn is_met_by(&self, answer: &Answer) -> bool {
        let mut results = answer.result.iter();
        match &answer.choice {
            Choice::Always => results.all(|value| self.expected.contains(value)),
            Choice::ForInput(keys) => {
                self.passes(keys) && results.all(|value| self.expected.contains(value))
            }
            Choice::ByCallCount => results.any(|value| self.expected.contains(value)),
        }
    }
}

/// The examples for one function in a test file, or in the inline tests of a source file.
pub fn examples(path: &str, tree: &Tree, function: &str) -> Vec<Example> {
    let tests: Vec<&Node> = if Role::of(path).is_for_testing() {
        vec![&tree.root]
    } else {
        tree.root
            .children
            .iter()
            .filter(|node| is_test_only(node))
            .collect()
    };
    let mut search = Search {
        function,
        values: HashMap::new(),
        is_table_driven: false,
        found: Vec::new(),
    };
    tests.iter().for_each(|test| search.visit(test));
    if search.is_table_driven {
        let nodes = tests.iter().flat_map(|test| test.descendants());
        search.found.extend(nodes.flat_map(rows));
    }
    search.found
}

struct Search<'a> {
    function: &'a str,
    /// The literals last bound to each name.
    values: HashMap<&'a str, Vec<Literal>>,
    is_table_driven: bool,
    found: Vec<Example>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, node: &'a Node<'a>) {
        if node.is(Syntax::Block) || is_function(node) && !has_block(node) {
            let statements = node.statements();
            for (index, statement) in statements.iter().enumerate() {
                self.read_statement(statement, &statements[index + 1..]);
                self.visit(statement);
            }
        } else {
            node.children.iter().for_each(|child| self.visit(child));
        }
    }

    fn read_statement(&mut self, statement: &'a Node<'a>, following: &'a [Node<'a>]) {
        let Some(call) = heading(statement).find(|node| self.is_call(node)) else {
            if let Some((name, value)) = binding(statement) {
                self.values.insert(name, self.resolve(value));
            }
            return;
        };
        let is_known =
            |argument: &Node| constant(argument).is_some() || !self.resolve(argument).is_empty();
        self.is_table_driven |= !call.arguments().all(is_known);
        let inputs = self.resolve(call);
        let mut checks = vec![statement];
        if let Some((name, _)) = binding(statement) {
            self.values.remove(name);
            for next in following.iter().take(MAX_FOLLOWING) {
                match binding(next) {
                    _ if self.is_called_in(next) => break,
                    Some((other, value)) => {
                        self.values.insert(other, self.resolve(value));
                    }
                    None if mentions(next, name) => checks.push(next),
                    None => {}
                }
            }
        }
        let mut expected = Vec::new();
        for check in &checks {
            self.push_values(check, Some(call), &mut expected);
        }
        if let Some(last) = checks.last()
            && !expected
                .iter()
                .any(|value| matches!(value, Literal::Boolean(_)))
        {
            expected.push(Literal::Boolean(expects_truth(last)));
        }
        self.found.push(Example {
            line: call.line,
            inputs,
            expected,
        });
    }

    fn is_call(&self, node: &Node) -> bool {
        node.is(Syntax::Call) && node.name() == Some(self.function)
    }

    fn is_called_in(&self, code: &Node) -> bool {
        code.descendants().any(|node| self.is_call(node))
    }

    fn resolve(&self, code: &Node) -> Vec<Literal> {
        let mut values = Vec::new();
        self.push_values(code, None, &mut values);
        values
    }

    fn push_values(&self, code: &Node, apart_from: Option<&Node>, values: &mut Vec<Literal>) {
        // Names that are bound to each other could double the values with every line.
        const MAX_VALUES: usize = 256;
        if values.len() >= MAX_VALUES || apart_from.is_some_and(|call| std::ptr::eq(call, code)) {
            return;
        }
        if let Some(literal) = Literal::of(code) {
            values.push(literal);
        } else if code.is(Syntax::Identifier) && !matches!(code.part, Part::Name | Part::Key) {
            values.extend(self.values.get(code.text).into_iter().flatten().cloned());
        }
        if Literal::of(code).is_none() {
            for child in code
                .children
                .iter()
                .filter(|child| !child.is(Syntax::Block))
            {
                self.push_values(child, apart_from, values);
            }
        }
    }
}

fn has_block(function: &Node) -> bool {
    function
        .child(Part::Body)
        .is_some_and(|body| body.is(Syntax::Block))
}

/// A statement without the blocks in it, whose statements are read on their own.
fn heading<'a>(statement: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> {
    let block = statement
        .child(Part::Body)
        .filter(|body| body.is(Syntax::Block));
    let end = block.map_or(usize::MAX, |block| block.start);
    own_nodes(statement).take_while(move |node| node.start < end)
}

fn expects_truth(check: &Node) -> bool {
    let is_negated =
        heading(check).any(|node| node.is(Syntax::Unary) && matches!(node.operator, "!" | "not"));
    let is_denied = identifiers(check).any(|name| has_word(name, DENIALS));
    // Go's `if` holds the condition on which the test fails.
    (is_negated || is_denied) == check.is(Syntax::If)
}

/// The rows that a node holds, if it is a table of cases or an attribute that gives one.
fn rows(node: &Node) -> Vec<Example> {
    let rows: Vec<&Node> = match node.syntax {
        Syntax::Attribute => vec![node],
        Syntax::List | Syntax::Map => node.children.iter().collect(),
        Syntax::Call
            if matches!(
                node.name(),
                Some("of" | "vec" | "listOf" | "mapOf" | "forAll")
            ) =>
        {
            node.arguments().collect()
        }
        _ => Vec::new(),
    };
    let mut examples = Vec::new();
    for row in rows {
        let values = match &literals(row)[..] {
            [joined] => joined.fields(),
            values => values.to_vec(),
        };
        let holds_rows =
            row.is(Syntax::Attribute) && row.arguments().any(|argument| argument.is(Syntax::List));
        if values.len() > 1 && !holds_rows {
            examples.push(Example {
                line: row.line,
                inputs: values.clone(),
                expected: values,
            });
        }
    }
    examples
}
