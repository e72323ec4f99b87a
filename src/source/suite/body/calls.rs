//! What a call in a test is: an assertion, a skip, a mock, a helper or a plain step.

use super::{Body, Position, insert_name};
use crate::source::suite::comparisons::claim;
use crate::source::suite::{
    Claim, Reach, Relation, Value, blocks, helpers, markers, mocks, styles, tables,
};
use crate::source::tree::{Node, Part, Syntax};

/// How many levels of helpers that call helpers are followed.
const MAX_HELPER_DEPTH: usize = 3;

impl<'a> Body<'_, 'a> {
    pub(super) fn call(&mut self, node: &'a Node<'a>, position: Position) {
        let frameworks = self.file.frameworks;
        let is_statement = position != Position::Operand;
        if is_statement && self.is_failure(node) {
            return self.fail(node);
        }
        let mut names = node.chain();
        names.push(node.operator);
        let is_notable =
            |name: &&str| styles::may_assert(name, frameworks) || frameworks.mockers.contains(name);
        let value =
            (is_statement || names.iter().any(is_notable)).then(|| self.file.variables.value(node));
        let mut claims = value
            .as_ref()
            .map_or_else(Vec::new, |value| self.claims(node, value, is_statement));

        let outside = self.test.assertions.len();
        self.operands(node, value.as_ref(), &claims);
        let before = self.test.assertions.len();
        let helper = self.follow(node);
        // The helper's own assertions say more than its name does. An empty one says nothing.
        if self.test.assertions.len() > before || helper.is_some_and(does_nothing) {
            claims.clear();
        }
        let Some(value) = value else {
            return;
        };
        let line = self.line(node);
        self.test
            .mocks
            .extend(mocks::of_call(&value, frameworks, line));
        if !claims.is_empty() {
            let outer = self.place.reach;
            if position == Position::Statement
                && names
                    .iter()
                    .any(|name| frameworks.async_links.contains(name))
            {
                self.place.reach = outer.max(Reach::NotAwaited);
            }
            self.record(claims, node);
            self.place.reach = outer;
        } else if is_statement && !self.skip(&value, line) && self.test.assertions.len() == before {
            // The assertions in a block that it is given are not part of the test's input.
            let has_checking_block = before > outside;
            self.test.steps.push(if has_checking_block {
                self.file.variables.head(node)
            } else {
                value
            });
        }
    }

    fn claims(&self, node: &Node, value: &Value, is_statement: bool) -> Vec<Claim> {
        let frameworks = self.file.frameworks;
        let name = node.name().unwrap_or_default();
        if frameworks.unwrappers.contains(&name) {
            return vec![claim(value, Relation::Unwraps, None, false)];
        }
        let claims = styles::claims(value, frameworks, is_statement);
        let is_macro = node.is(Syntax::Call) && node.operator == "!";
        if claims.is_empty() && is_statement && is_macro && !frameworks.plain_macros.contains(&name)
        {
            return vec![styles::custom(
                value,
                &value.arguments().collect::<Vec<_>>(),
            )];
        }
        claims
    }

    /// Visits what the calls of a chain are given, from its root on.
    fn operands(&mut self, node: &'a Node<'a>, value: Option<&Value>, claims: &[Claim]) {
        let frameworks = self.file.frameworks;
        let outer = self.place;
        let name = node.name().unwrap_or_default();
        let ignores_errors = name == "catch"
            && node
                .arguments()
                .all(|it| it.is(Syntax::Lambda) && it.statements().is_empty());
        let expects_error = claims
            .iter()
            .any(|claim| claim.relation == Relation::Throws && !claim.negated);
        if ignores_errors || expects_error || frameworks.swallowers.contains(&name) {
            self.place.reach = outer.reach.max(Reach::Swallowed);
        }
        if value.is_some_and(|value| blocks::is_skipped_subtest(value, frameworks)) {
            self.place.reach = Reach::Never;
        }
        let receiver = node
            .child(Part::Callee)
            .and_then(|callee| callee.child(Part::Receiver));
        if let Some(iterable) = receiver.filter(|_| tables::LOOPS.contains(&name)) {
            self.run_over(iterable);
        } else if let Some(source) = value.filter(|_| frameworks.table_sources.contains(&name)) {
            self.test.tables.push(tables::of_source(source, frameworks));
        }
        self.link(node, true, expects_error.then_some(outer.reach));
        self.place = outer;
    }

    /// `around_error` is the reach outside the chain, if that expects an error.
    fn link(&mut self, node: &'a Node<'a>, is_outermost: bool, around_error: Option<Reach>) {
        self.note_word(node);
        if let Some(name) = node.name().filter(|_| node.is(Syntax::Call)) {
            insert_name(&mut self.test.calls, name);
        }
        for child in &node.children {
            let is_in_chain = matches!(child.part, Part::Callee | Part::Receiver | Part::Left)
                && matches!(child.syntax, Syntax::Call | Syntax::Member);
            if is_in_chain {
                self.link(child, false, around_error);
            } else if let Some(reach) = around_error.filter(|_| takes_arguments(child)) {
                // This block examines the error. Only the one that raises it is caught.
                let caught = std::mem::replace(&mut self.place.reach, reach);
                self.visit(child, Position::Operand);
                self.place.reach = caught;
            } else {
                self.visit(child, Position::Operand);
            }
        }
        if !is_outermost && node.is(Syntax::Call) {
            self.follow(node);
        }
    }

    /// Whether the call is a skip, which is then noted.
    fn skip(&mut self, call: &Value, line: usize) -> bool {
        let frameworks = self.file.frameworks;
        let marker = markers::of_link(frameworks.call_switches, call, line);
        let Some(marker) = marker.filter(|_| frameworks.is_runner_call(call) && !call.is_variable)
        else {
            return false;
        };
        if !self.place.is_in_callback {
            self.mark(marker);
        } else if marker.condition.is_always() {
            self.place.reach = self.place.reach.max(Reach::AfterReturn);
        } else {
            self.place.reach = self.place.reach.max(Reach::AfterConditionalReturn);
        }
        true
    }

    /// Reads the helper that this calls, with the arguments in place of its parameters.
    fn follow(&mut self, call: &'a Node<'a>) -> Option<&'a Node<'a>> {
        let callee = call.child(Part::Callee).unwrap_or(call);
        let receiver = callee.child(Part::Receiver);
        if receiver.is_some_and(|receiver| !styles::is_self(receiver.text))
            || call.operator == "new"
        {
            return None;
        }
        let helper =
            self.file
                .helpers
                .find(callee.name()?, call.start, call.arguments().count())?;
        let is_recursive = self
            .callers
            .iter()
            .any(|(_, entered)| std::ptr::eq(*entered, helper))
            || self.code.iter().any(|own| std::ptr::eq(*own, helper));
        if is_recursive || self.callers.len() == MAX_HELPER_DEPTH {
            return None;
        }
        self.file.helper_bytes_left = self.file.helper_bytes_left.checked_sub(helper.text.len())?;

        let scope = self.file.variables.enter_scope();
        self.pass_arguments(call, helper);
        let outer = self.place;
        self.callers.push((call, helper));
        self.statements(helper);
        self.callers.pop();
        self.place = outer;
        self.file.variables.leave_scope(scope);
        Some(helper)
    }

    fn pass_arguments(&mut self, call: &Node, helper: &'a Node<'a>) {
        let variables = &mut self.file.variables;
        let given = Value::list(call.arguments().map(|it| variables.value(it)).collect());
        let mut positional = given.arguments();
        for parameter in helpers::parameters(helper) {
            variables.declare(parameter);
            let name = parameter.name();
            let argument = positional
                .next()
                .or(name.and_then(|name| given.entry(name)));
            if let (Some(name), Some(argument)) = (name, argument) {
                variables.set(name, argument.clone());
            }
        }
    }
}

fn takes_arguments(node: &Node) -> bool {
    node.is(Syntax::Lambda) && node.child(Part::Parameter).is_some()
}

fn does_nothing(helper: &Node) -> bool {
    let mut code = helper.statements().iter().flat_map(Node::descendants);
    // A macro's rules are not read as statements.
    helper.child(Part::Body).is_some()
        && !code.any(|node| matches!(node.syntax, Syntax::Call | Syntax::Throw))
}
