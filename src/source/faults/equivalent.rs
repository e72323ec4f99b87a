//! Faults that the syntax alone shows to change no result, or that mostly change none.

use super::arid;
use crate::source::tree::{Node, Part, Syntax};

/// Whether `a < b` and `a <= b` would give the same result, in a function and perhaps the condition of a branch.
pub fn is_idle_boundary(comparison: &Node, branch: Option<&Node>, function: &Node) -> bool {
    branch.is_some_and(|branch| is_clamp(branch, comparison))
        || ends_walk_over_array(comparison, branch)
        || function
            .descendants()
            .take_while(|node| node.start < comparison.start)
            .any(|node| rules_out_equality(node, comparison))
}

/// A loop's `i < items.length`. In JavaScript, one more round only reads `undefined`.
fn ends_walk_over_array(comparison: &Node, branch: Option<&Node>) -> bool {
    let is_of_branch = branch.is_some_and(|branch| {
        (branch.child(Part::Condition)).is_some_and(|it| it.span() == comparison.span())
    });
    comparison.part == Part::Condition
        && !is_of_branch
        && comparison.operator == "<"
        && comparison.child(Part::Right).and_then(Node::name) == Some("length")
}

/// As in `if a < b { a = b }` and `if a < 0 { a = -a }`.
fn is_clamp(branch: &Node, comparison: &Node) -> bool {
    let is_operand = |node: &Node| comparison.children.iter().any(|it| it.text == node.text);
    let is_with_zero = comparison.children.iter().any(|it| it.text == "0");
    branch.statements().iter().any(|statement| {
        let value = statement.child(Part::Value).unwrap_or(statement);
        let is_negation = value.is(Syntax::Unary) && value.operator == "-";
        // `a -= b` does change something where the two are equal.
        let is_update = statement.is(Syntax::Assignment) && statement.operator != "=";
        is_operand(value) && !is_update
            || is_with_zero && is_negation && value.children.iter().all(is_operand)
    })
}

/// Whether a branch keeps equal operands from the comparison, as `if a == b { return 0 }` before it does.
fn rules_out_equality(branch: &Node, comparison: &Node) -> bool {
    let (Some(test), Some(body)) = (branch.child(Part::Condition), branch.child(Part::Body)) else {
        return false;
    };
    let is_operand = |node: &Node| comparison.children.iter().any(|it| it.text == node.text);
    let is_inside = |node: &Node| node.span().contains(&comparison.start);
    let leaves = |last: &Node| matches!(last.syntax, Syntax::Return | Syntax::Throw | Syntax::Jump);
    test.is(Syntax::Binary)
        && test.children.iter().all(is_operand)
        && match test.operator {
            "!=" | "!==" => is_inside(body),
            "==" | "===" if is_inside(branch) => !is_inside(body),
            "==" | "===" => branch.statements().last().is_some_and(leaves),
            _ => false,
        }
}

/// The one statement of an `if` without `else`, apart from logging.
pub fn sole_statement<'n, 't>(branch: &'n Node<'t>) -> Option<&'n Node<'t>> {
    let mut statements = branch.statements().iter().filter(|it| !arid::is_arid(it));
    let first = statements.next()?;
    (branch.child(Part::Else).is_none() && statements.next().is_none()).then_some(first)
}

/// `if (!items) return`: nothing to do for nothing. The code after it mostly does the same, or is never given that.
pub fn skips_nothing(branch: &Node) -> bool {
    let gives_nothing = |exit: &Node| match exit.syntax {
        Syntax::Return => exit.parts(Part::Value).all(is_nothing),
        _ => exit.is(Syntax::Jump),
    };
    branch.operator != "unless"
        && branch.child(Part::Condition).is_some_and(tests_absence)
        && sole_statement(branch).is_some_and(gives_nothing)
}

fn tests_absence(condition: &Node) -> bool {
    let is_plain = |node: &Node| matches!(node.syntax, Syntax::Identifier | Syntax::Member);
    let is_size = |node: &Node| matches!(node.name(), Some("len" | "length" | "size" | "Len"));
    match (condition.operator, &condition.children[..]) {
        ("!" | "not", [operand]) => is_plain(operand),
        ("||" | "or", sides) => sides.iter().all(tests_absence),
        ("==" | "===" | "is", [left, right]) => {
            is_nothing(right) || is_size(left) && right.text == "0"
        }
        _ => matches!(condition.name(), Some("is_empty" | "isEmpty" | "is_none")),
    }
}

fn is_nothing(value: &Node) -> bool {
    value.is(Syntax::Null) || matches!(value.text, "None" | "undefined")
}

/// `this.last = null` in a constructor, where a field that was never set reads the same.
pub fn only_declares(statement: &Node, function: &Node) -> bool {
    let is_falsy = |value: &Node| is_nothing(value) || value.text == "false";
    let is_constructor = matches!(function.name(), Some("constructor" | "initialize"));
    let is_own_field = statement
        .child(Part::Target)
        .is_some_and(|target| target.text.starts_with("this.") || target.text.starts_with('@'));
    is_constructor && is_own_field && statement.child(Part::Value).is_some_and(is_falsy)
}
