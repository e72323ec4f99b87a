//! What part a node plays in its function, which decides the faults that fit it.

use super::Walk;
use crate::source::tree::{Node, Part, Syntax};

/// Where a node stands.
#[derive(Clone, Copy, Default)]
pub struct Place<'t> {
    /// The innermost function or lambda.
    pub function: Option<&'t Node<'t>>,
    /// The `if` whose condition it is in.
    pub branch: Option<&'t Node<'t>>,
    pub is_statement: bool,
    /// Its value is the function's result, with no `return`.
    pub is_result: bool,
    /// The statement after it.
    pub next: Option<&'t Node<'t>>,
}

impl<'t> Walk<'t> {
    pub(super) fn place_of(
        &self,
        child: &Node,
        index: usize,
        parent: &'t Node<'t>,
        outer: Place<'t>,
    ) -> Place<'t> {
        let is_branch = matches!(child.part, Part::Body | Part::Else);
        let is_last = index + 1 == parent.children.len();
        let mut place = Place {
            is_statement: false,
            is_result: false,
            next: None,
            ..outer
        };
        match parent.syntax {
            Syntax::Function | Syntax::Lambda => {
                (place.function, place.branch) = (Some(parent), None);
                let gives_value = !child.is(Syntax::Block) || self.spelling.returns_last_expression;
                place.is_result = child.part == Part::Body && gives_value;
            }
            Syntax::Block => {
                let is_tail = is_last && !self.is_terminated(child);
                // As in Rust's `let a = unsafe { b() };`.
                let is_value = is_tail
                    && self.spelling.returns_last_expression
                    && parent.text.ends_with('}')
                    && !outer.is_statement
                    && !outer.is_result;
                place.is_result = outer.is_result && is_tail;
                (place.is_statement, place.next) = (!is_value, parent.children.get(index + 1));
            }
            Syntax::If if child.part == Part::Condition => place.branch = Some(parent),
            Syntax::If if is_branch => {
                (place.is_statement, place.is_result) = (outer.is_statement, outer.is_result)
            }
            Syntax::Loop if is_branch => place.is_statement = true,
            Syntax::Switch => place.is_result = outer.is_result && child.is(Syntax::Case),
            Syntax::Case => {
                place.is_statement = index > 0 && self.is_terminated(child);
                place.is_result = outer.is_result && is_last && !place.is_statement;
            }
            _ => {}
        }
        place
    }

    pub(super) fn is_terminated(&self, node: &Node) -> bool {
        node.text.ends_with(';') || self.source[node.span().end..].starts_with(';')
    }
}
