//! Walks the new code and proposes the faults that its syntax allows.

mod place;
mod results;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::messages::Messages;
use super::operators::other_operator;
use super::spelling::Spelling;
use super::{Fault, Operation, arid, equivalent};
use crate::source::behaviour;
use crate::source::tree::{Node, Part, Syntax};
use place::Place;
pub use results::declared_result;
use results::is_plain_value;

pub struct Candidates {
    pub faults: Vec<Fault>,
    pub fertile: Vec<Statement>,
}

/// A statement that is worth breaking, in the new text.
pub struct Statement {
    pub span: Range<usize>,
    pub scopes: Vec<String>,
}

struct Walk<'t> {
    source: &'t str,
    changed: &'t HashSet<usize>,
    spelling: &'t Spelling,
    /// The code that the file had, by function, so that what was only moved or re-indented is left out.
    earlier: HashSet<u64>,
    earlier_functions: HashSet<&'t str>,
    hasher: RandomState,
    scopes: Vec<&'t str>,
    /// Those of the outermost function.
    messages: Messages<'t>,
    found: Candidates,
}

pub fn find<'t>(
    before: &'t Node<'t>,
    after: &'t Node<'t>,
    source: &'t str,
    changed: &'t HashSet<usize>,
    spelling: &'t Spelling,
) -> Candidates {
    let mut walk = Walk {
        source,
        changed,
        spelling,
        earlier: HashSet::new(),
        earlier_functions: HashSet::new(),
        hasher: RandomState::new(),
        scopes: Vec::new(),
        messages: Messages::default(),
        found: Candidates {
            faults: Vec::new(),
            fertile: Vec::new(),
        },
    };
    walk.remember(before);
    walk.visit(after, Place::default());
    walk.found
}

/// The name that a function, a class, or a variable that holds a function gives to the code in it.
fn scope_name<'t>(node: &Node<'t>) -> Option<&'t str> {
    let holds_function = || {
        node.child(Part::Value)
            .is_some_and(|value| value.is(Syntax::Lambda))
    };
    let names_code = matches!(node.syntax, Syntax::Function | Syntax::Class)
        || matches!(
            node.syntax,
            Syntax::Variable | Syntax::Assignment | Syntax::Pair
        ) && holds_function();
    node.name().filter(|_| names_code)
}

impl<'t> Walk<'t> {
    fn key(&self, node: &Node) -> u64 {
        // An error that is only worded differently is no new code.
        if matches!(node.syntax, Syntax::Return | Syntax::Throw)
            && let Some(error) = node
                .children
                .iter()
                .find(|value| value.is(Syntax::Call) && arid::holds_message(value))
        {
            return self.hasher.hash_one((self.scopes.last(), error.name()));
        }
        // `if member` is new, even if `member` is not.
        let is_condition = node.part == Part::Condition;
        self.hasher
            .hash_one((self.scopes.last(), is_condition, behaviour::form(node)))
    }

    fn remember(&mut self, node: &'t Node<'t>) {
        let scope = scope_name(node);
        self.scopes.extend(scope);
        self.earlier_functions.extend(scope);
        // No fault is put on these as a whole, and they are the large ones.
        if !matches!(
            node.syntax,
            Syntax::Block | Syntax::Function | Syntax::Class | Syntax::Module
        ) {
            self.earlier.insert(self.key(node));
        }
        node.children.iter().for_each(|child| self.remember(child));
        self.scopes
            .truncate(self.scopes.len() - usize::from(scope.is_some()));
    }

    fn visit(&mut self, node: &'t Node<'t>, place: Place<'t>) {
        if !node.lines().any(|line| self.changed.contains(&line))
            || arid::is_arid(node)
            || place.is_statement && self.only_words_a_message(node, place)
        {
            return;
        }
        if place.function.is_none() && matches!(node.syntax, Syntax::Function | Syntax::Lambda) {
            self.messages = Messages::of(node);
        }
        let scope = scope_name(node);
        self.scopes.extend(scope);
        if place.is_statement {
            self.found.fertile.push(Statement {
                span: node.span(),
                scopes: self.owned_scopes(),
            });
        }
        let faults_before = self.found.faults.len();
        if place.function.is_some() {
            self.propose(node, place);
        }
        if !arid::holds_message(node) {
            let children = node.children.iter().enumerate();
            for (index, child) in children.filter(|(_, it)| !arid::words_error_of(it, node)) {
                self.visit(child, self.place_of(child, index, node, place));
            }
        }
        match node.syntax {
            Syntax::Function => self.empty_body(node, faults_before),
            Syntax::If => self.spare_guard(node, faults_before),
            _ => {}
        }
        self.scopes
            .truncate(self.scopes.len() - usize::from(scope.is_some()));
    }

    /// It builds a message, or chooses between two errors that differ only in theirs.
    fn only_words_a_message(&self, statement: &Node, place: Place) -> bool {
        let key_of_last = |statements: &[Node]| match statements {
            [only] if matches!(only.syntax, Syntax::Return | Syntax::Throw) => Some(self.key(only)),
            _ => None,
        };
        let otherwise = statement.child(Part::Else).or(place.next).map(|other| {
            if other.is(Syntax::Block) {
                other.statements()
            } else {
                std::slice::from_ref(other)
            }
        });
        let has_one_outcome = statement.is(Syntax::If)
            && key_of_last(statement.statements())
                .is_some_and(|key| otherwise.and_then(key_of_last) == Some(key));
        has_one_outcome
            || place.function.is_some() && !place.is_result && self.messages.are_all_of(statement)
    }

    /// Takes back the faults in the condition of a guard that only leaves, but for a boundary.
    ///
    /// A guard is often a shortcut, without which the result is the same. Another returned value shows
    /// just as well whether a test gets there.
    fn spare_guard(&mut self, guard: &Node, faults_before: usize) {
        let (Some(condition), Some(exit)) = (
            guard.child(Part::Condition),
            equivalent::sole_statement(guard),
        ) else {
            return;
        };
        let mut own = self.found.faults.split_off(faults_before);
        let changes_value = exit.is(Syntax::Return)
            && own.iter().any(|fault| {
                fault.operation == Operation::ReturnedValue && fault.covers == exit.span()
            });
        if changes_value || equivalent::skips_nothing(guard) {
            own.retain(|fault| {
                fault.operation == Operation::Boundary
                    || !condition.span().contains(&fault.span.start)
            });
        }
        self.found.faults.append(&mut own);
    }

    fn propose(&mut self, node: &'t Node<'t>, place: Place<'t>) {
        match node.syntax {
            Syntax::If => self.condition(node),
            Syntax::Binary => self.operator(node, place),
            Syntax::Return => self.returned_value(node, place),
            _ => {}
        }
        let returns_nothing =
            |function| self.empty_result(function).is_some_and(|it| it.is_empty());
        if place.is_result
            && !(place.is_statement
                && node.is(Syntax::Call)
                && place.function.is_some_and(returns_nothing))
            && is_plain_value(node)
            && !(node.is(Syntax::Call) && arid::holds_message(node))
        {
            self.returned_value(node, place);
        } else if place.is_statement && has_effect(node, place) {
            self.drop_statement(node);
        }
    }

    fn condition(&mut self, branch: &Node) {
        // A pattern that binds names, as in `if let`, cannot be negated.
        let Some(condition) = branch
            .child(Part::Condition)
            .filter(|condition| !condition.is(Syntax::Other))
        else {
            return;
        };
        let is_guard = branch.child(Part::Else).is_none() && branch.operator != "unless";
        let (prefix, description, covers) = match branch.child(Part::Body) {
            Some(body) if is_guard => (
                self.spelling.never,
                "with this condition never true",
                body.span(),
            ),
            _ => (
                self.spelling.not,
                "with this condition negated",
                condition.span(),
            ),
        };
        let replacement = format!("{prefix}({})", condition.text);
        let (span, description) = (condition.span(), description.to_owned());
        let operation = Operation::Condition;
        if let Some(fault) = self.push(condition, operation, span, replacement, description) {
            fault.covers = covers;
            fault.disables = is_guard.then(|| branch.span());
        }
    }

    fn operator(&mut self, binary: &Node, place: Place) {
        let ([left, right], Some((operation, other))) =
            (&binary.children[..], other_operator(binary.operator))
        else {
            return;
        };
        let joins_text = binary
            .descendants()
            .any(|operand| operand.is(Syntax::String))
            && operation == Operation::Arithmetic;
        let is_idle = operation == Operation::Boundary
            && place.function.is_some_and(|function| {
                equivalent::is_idle_boundary(binary, place.branch, function)
            });
        let between = left.span().end..right.start;
        let found = self
            .source
            .get(between.clone())
            .and_then(|text| text.find(binary.operator));
        if let Some(offset) = found.filter(|_| !joins_text && !is_idle) {
            let span = between.start + offset..between.start + offset + binary.operator.len();
            let description = format!("with `{other}` in place of `{}`", binary.operator);
            self.push(binary, operation, span, other.to_owned(), description);
        }
    }

    fn drop_statement(&mut self, statement: &Node) {
        let is_whole_branch = self.found.faults.last().is_some_and(|guard| {
            let body = self.source.get(guard.covers.clone()).unwrap_or_default();
            guard.operation == Operation::Condition
                && body.trim_matches(|c: char| c.is_whitespace() || "{};".contains(c))
                    == statement.text.trim_end_matches(';')
        });
        // A change to a callback or to one argument is no reason to drop the call that takes it.
        if is_whole_branch || !self.changed.contains(&statement.line) {
            return;
        }
        let has_separate_semicolon =
            !statement.text.ends_with(';') && self.is_terminated(statement);
        let span = statement.start..statement.span().end + usize::from(has_separate_semicolon);
        let replacement = (self.spelling.skipped)(&self.source[span.clone()]);
        let (operation, description) = (Operation::DropStatement, "without this statement");
        if let Some(fault) = self.push(statement, operation, span, replacement, description.into())
        {
            fault.disables = Some(fault.span.clone());
        }
    }

    fn push(
        &mut self,
        node: &Node,
        operation: Operation,
        span: Range<usize>,
        replacement: String,
        description: String,
    ) -> Option<&mut Fault> {
        let line = node.lines().find(|line| self.changed.contains(line));
        let line = line.filter(|_| !self.earlier.contains(&self.key(node)))?;
        let scopes = self.owned_scopes();
        self.found.faults.push(Fault {
            line,
            span,
            replacement,
            description,
            covers: node.span(),
            scopes,
            operation,
            disables: None,
        });
        self.found.faults.last_mut()
    }

    fn owned_scopes(&self) -> Vec<String> {
        self.scopes.iter().map(|&name| name.to_owned()).collect()
    }
}

/// Whether dropping the statement leaves code that runs, and that does less.
fn has_effect(statement: &Node, place: Place) -> bool {
    match statement.syntax {
        Syntax::Call | Syntax::Await | Syntax::Throw | Syntax::Unary => true,
        Syntax::Assignment
            if place
                .function
                .is_some_and(|function| equivalent::only_declares(statement, function)) =>
        {
            false
        }
        // Without its first assignment, a name is only undefined.
        Syntax::Assignment => statement.child(Part::Target).is_some_and(|target| {
            let is_bound = |node: &Node| {
                node.text != "_"
                    && matches!(node.part, Part::Target | Part::Parameter)
                    && node.start < target.start
                    && node.name() == Some(target.text)
            };
            matches!(target.syntax, Syntax::Member | Syntax::Index)
                || target.text.starts_with('@')
                || place
                    .function
                    .is_some_and(|function| function.descendants().any(is_bound))
        }),
        _ => false,
    }
}
