//! Branches, loops, returns and handlers: what decides whether an assertion can fail its test.

use super::{Body, Position, branch_key};
use crate::source::suite::comparisons::{self, claim};
use crate::source::suite::{
    Condition, Effect, Marker, Matcher, Reach, Relation, Value, styles, tables,
};
use crate::source::tree::{Node, Part, Syntax};

/// Handlers that call one of these pass the failure on.
const REPORTERS: &[&str] = &["done", "reject", "raise", "next", "callback"];
/// The condition of a branch that an earlier assertion has ruled out.
const RULED_OUT: &str = "what was asserted not to be";

impl<'a> Body<'_, 'a> {
    pub(super) fn branch(&mut self, node: &'a Node<'a>, position: Position) {
        // Go declares variables before the condition.
        node.parts(Part::Item)
            .for_each(|start| self.visit(start, Position::Statement));
        let Some(test) = node.child(Part::Condition) else {
            return;
        };
        self.visit(test, Position::Operand);
        let value = self.file.variables.value(test);
        let runs_if = node.operator != "unless";
        let arms = [
            (node.child(Part::Body), runs_if),
            (node.child(Part::Else), !runs_if),
        ];
        let failing = arms
            .iter()
            .find(|(arm, _)| arm.is_some_and(|arm| self.always_fails(arm)));
        if let Some((_, fails_if)) = failing {
            self.record(comparisons::of_condition(&value, *fails_if), node);
        }
        for (arm, holds) in arms {
            match (arm, failing) {
                (None, _) => {}
                (Some(_), Some((_, fails_if))) if holds == *fails_if => {}
                (Some(arm), Some(_)) => self.visit(arm, position),
                (Some(arm), None) => self.arm(arm, self.condition(&value, holds), position),
            }
        }
    }

    fn condition(&self, value: &Value, holds: bool) -> Condition {
        let is_asserted = |holds: bool| {
            let claims = comparisons::of_condition(value, !holds);
            claims
                .iter()
                .all(|claim| self.established.contains(&branch_key(claim)))
        };
        if is_asserted(holds) {
            Condition::ALWAYS
        } else if is_asserted(!holds) {
            Condition::fact(RULED_OUT, true)
        } else if value
            .parts()
            .any(|part| part.is_variable && part.is_constant)
        {
            // A callback or a helper may have changed the variable since it was set.
            Condition::fact(&format!("{:?}", value.id), holds)
        } else {
            Condition::of(value, holds)
        }
    }

    fn arm(&mut self, arm: &'a Node<'a>, condition: Condition, position: Position) {
        if condition.is_always() {
            return self.visit(arm, position);
        }
        let outer = self.place;
        let is_ruled_out = condition.is_never() || condition == Condition::fact(RULED_OUT, true);
        let inside = if condition.is_never() {
            Reach::Never
        } else {
            Reach::Conditional
        };
        self.place.reach = outer.reach.max(inside);
        self.place.is_certain = false;
        self.conditions.push(condition);
        let first_assertion = self.test.assertions.len();
        self.visit(arm, position);
        self.conditions.pop();
        let may_have_left = matches!(
            self.place.reach,
            Reach::AfterReturn | Reach::AfterConditionalReturn
        );
        self.place = outer;
        if may_have_left && !is_ruled_out {
            // An arm that checks its own case and returns is the same as one with an `else`.
            let has_checked = self.test.assertions[first_assertion..]
                .iter()
                .any(|it| it.can_fail());
            let rest = if has_checked {
                Reach::Conditional
            } else {
                Reach::AfterConditionalReturn
            };
            self.place.reach = outer.reach.max(rest);
        }
    }

    pub(super) fn case(&mut self, node: &'a Node<'a>) {
        let outer = self.place;
        self.place.is_certain = false;
        self.conditions.push(Condition::fact("a case", true));
        self.children(node, Position::Awaited);
        self.conditions.pop();
        self.place = outer;
    }

    fn always_fails(&self, arm: &Node) -> bool {
        let statements = if arm.is(Syntax::Block) {
            &arm.children
        } else {
            std::slice::from_ref(arm)
        };
        statements
            .iter()
            .any(|statement| self.is_failure(statement))
    }

    pub(super) fn is_failure(&self, statement: &Node) -> bool {
        let frameworks = self.file.frameworks;
        match statement.syntax {
            // In a callback or a helper, it may be the error that the test provokes.
            Syntax::Throw => {
                !self.place.is_in_callback && self.callers.is_empty() && !self.is_skip(statement)
            }
            Syntax::Call | Syntax::Identifier => {
                statement
                    .name()
                    .is_some_and(|name| frameworks.failures.contains(&name))
                    && frameworks.is_runner_call(&self.file.variables.head(statement))
            }
            _ => false,
        }
    }

    fn is_skip(&self, throw: &Node) -> bool {
        let name = throw.child(Part::Value).and_then(Node::name);
        self.file
            .frameworks
            .call_switches
            .iter()
            .any(|switch| Some(switch.name) == name)
    }

    pub(super) fn fail(&mut self, node: &Node) {
        // A handler that fails the test does what the error would have done.
        if !self.place.is_in_catch {
            self.record(
                vec![claim(&Value::unknown(), Relation::Fails, None, false)],
                node,
            );
        }
    }

    pub(super) fn throw(&mut self, node: &'a Node<'a>) {
        let position = if self.is_skip(node) {
            Position::Statement
        } else {
            Position::Operand
        };
        self.children(node, position);
    }

    pub(super) fn repeat(&mut self, node: &'a Node<'a>) {
        let outer = self.place;
        if let Some(iterable) = node.child(Part::Value) {
            self.run_over(iterable);
        }
        let condition = node
            .child(Part::Condition)
            .map(|it| self.file.variables.value(it));
        if condition.is_some_and(|it| !it.is_variable && it.boolean() == Some(false))
            && node.operator == "while"
        {
            self.place.reach = Reach::Never;
        }
        node.parts(Part::Target)
            .for_each(|target| self.file.variables.declare(target));
        self.place.is_certain = false;
        for child in &node.children {
            let is_body = child.part == Part::Body;
            self.visit(
                child,
                if is_body {
                    Position::Statement
                } else {
                    Position::Operand
                },
            );
        }
        self.place = outer;
    }

    /// Notes the table of a loop. The caller restores the place after the loop.
    pub(super) fn run_over(&mut self, iterable: &Node) {
        let value = self.file.variables.value(iterable);
        if value.is_empty() && !value.is_variable {
            self.place.reach = Reach::Never;
        } else if !value.is_empty() {
            self.test.tables.push(tables::of_iterable(&value));
        }
    }

    pub(super) fn leave(&mut self, node: &'a Node<'a>) {
        self.children(node, Position::Awaited);
        // `break` ends a search or a case more often than it avoids an assertion.
        if node.text.starts_with("break") || node.text.starts_with("goto") {
            return;
        }
        if !self.place.is_in_callback && self.callers.is_empty() && self.place.reach != Reach::Never
        {
            self.mark(Marker {
                effect: Effect::Return,
                ..Marker::skip("return", node.line)
            });
        }
        self.place.reach = self.place.reach.max(Reach::AfterReturn);
    }

    /// Adds a marker that applies under the conditions of this place.
    pub(super) fn mark(&mut self, mut marker: Marker) {
        let mut conditions = self.conditions.clone();
        conditions.push(marker.condition);
        marker.condition = Condition::All(conditions);
        if !marker.condition.is_never() {
            self.test.markers.push(marker);
        }
    }

    pub(super) fn attempt(&mut self, node: &'a Node<'a>) {
        let outer = self.place;
        let handlers = || node.children.iter().filter(|child| child.is(Syntax::Catch));
        let expects_error = node
            .statements()
            .last()
            .filter(|last| last.is(Syntax::Call) && self.is_failure(last));
        let first_assertion = self.test.assertions.len();
        for child in &node.children {
            match child.syntax {
                Syntax::Catch => self.handler(child, expects_error.is_some()),
                Syntax::Finally => {
                    self.place.reach = outer.reach;
                    self.visit(child, Position::Statement);
                }
                _ => {
                    if handlers().any(|handler| self.swallows(handler)) {
                        self.place.reach = outer.reach.max(Reach::Swallowed);
                    }
                    self.visit(child, Position::Statement);
                    if handlers().next().is_some() {
                        self.place = outer;
                    }
                }
            }
        }
        if let (Some(_), Some(handler)) = (expects_error, handlers().next()) {
            self.expect_error(node, handler, first_assertion);
        }
    }

    /// `try { a(); fail() } catch (B) {}` says that `a()` throws `B`.
    fn expect_error(&mut self, attempt: &Node, handler: &Node, first_assertion: usize) {
        let variables = &self.file.variables;
        let code = attempt.statements().iter().rev().nth(1);
        let subject = code.map_or_else(Value::unknown, |code| variables.value(code));
        let types = Value::list(
            handler
                .parts(Part::Type)
                .map(|it| variables.value(it.child(Part::Value).unwrap_or(it)))
                .collect(),
        );
        let mut recorded = self.test.assertions[first_assertion..].iter_mut();
        if let Some(failure) = recorded.find(|it| it.claim.relation == Relation::Fails)
            && let Some(throws) =
                comparisons::of_matcher(Matcher::Throws, &subject, Some(&types), false).pop()
        {
            (failure.claim, failure.reach) = (throws, self.place.reach);
        }
    }

    fn handler(&mut self, handler: &'a Node<'a>, is_expected: bool) {
        let outer = self.place;
        (self.place.is_certain, self.place.is_in_catch) = (false, true);
        if !is_expected {
            self.place.reach = outer.reach.max(Reach::Conditional);
        }
        self.conditions.push(Condition::fact("an error", true));
        handler
            .parts(Part::Type)
            .for_each(|caught| self.visit(caught, Position::Operand));
        self.statements(handler);
        self.conditions.pop();
        self.place = outer;
    }

    fn swallows(&self, handler: &Node) -> bool {
        let frameworks = self.file.frameworks;
        let mut types = handler
            .parts(Part::Type)
            .flat_map(Node::descendants)
            .peekable();
        let catches_failures = types.peek().is_none()
            || types.any(|name| frameworks.failure_types.contains(&name.text));
        let mut code = handler.statements().iter().flat_map(Node::descendants);
        catches_failures
            && !code.any(|node| match node.syntax {
                Syntax::Throw | Syntax::Assert | Syntax::Assignment => true,
                Syntax::Identifier => {
                    REPORTERS.contains(&node.text)
                        || frameworks.failures.contains(&node.text)
                        || styles::may_assert(node.text, frameworks) && !styles::is_self(node.text)
                }
                _ => false,
            })
    }

    /// Python's `with`.
    pub(super) fn context(&mut self, node: &'a Node<'a>) {
        let outer = self.place.reach;
        let first_assertion = self.test.assertions.len();
        let mut is_swallowed = false;
        for manager in node.parts(Part::Value) {
            self.visit(manager, Position::Awaited);
            let call = manager.child(Part::Value).unwrap_or(manager);
            let frameworks = self.file.frameworks;
            let is_catcher = call
                .name()
                .is_some_and(|name| frameworks.swallowers.contains(&name));
            is_swallowed |= is_catcher
                && call
                    .arguments()
                    .any(|caught| frameworks.failure_types.contains(&caught.text));
        }
        if let Some(last) = node.statements().last() {
            let made = self.test.assertions[first_assertion..].iter_mut();
            for assertion in made.filter(|it| it.claim.relation == Relation::Throws) {
                assertion.claim.subject = self.file.variables.value(last);
            }
        }
        if is_swallowed {
            self.place.reach = outer.max(Reach::Swallowed);
        }
        self.statements(node);
        if is_swallowed {
            self.place.reach = outer;
        }
    }
}
