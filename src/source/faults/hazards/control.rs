//! What decides, inside one function, whether a piece of it runs.

use crate::source::tree::{Node, Part, Syntax};

const SHORT_CIRCUITS: &[&str] = &["&&", "||", "??", "?:", "and", "or"];
/// Calls with which a function keeps its caller from going on.
#[rustfmt::skip]
const REFUSALS: &[&str] = &[
    "raise", "fail", "panic", "Err", "bail", "ensure", "assert", "assert_eq", "assert_ne", "require", "invariant",
    "exit", "Exit", "abort", "die", "Fatal", "Fatalf",
];

pub struct Control<'t, 'a> {
    function: &'t Node<'a>,
    branches: Vec<Branch<'t, 'a>>,
    /// It may throw or exit.
    pub can_refuse: bool,
}

/// Also a loop, an assertion, or an operator such as `&&`.
pub struct Branch<'t, 'a> {
    pub node: &'t Node<'a>,
    pub condition: &'t Node<'a>,
    has_way_out: bool,
}

impl<'t, 'a> Control<'t, 'a> {
    pub fn of(function: &'t Node<'a>) -> Self {
        let branches = function.descendants().flat_map(|node| {
            let conditions = node.children.iter().filter(|child| match child.part {
                Part::Condition => true,
                Part::Value => matches!(node.syntax, Syntax::Switch | Syntax::Loop),
                Part::Left => SHORT_CIRCUITS.contains(&node.operator),
                _ => false,
            });
            conditions.map(move |condition| Branch {
                node,
                condition,
                has_way_out: node.descendants().any(is_way_out),
            })
        });
        Self {
            function,
            branches: branches.collect(),
            can_refuse: function.descendants().any(is_refusal),
        }
    }

    pub fn branches_around(&self, piece: &Node) -> impl Iterator<Item = &Branch<'t, 'a>> {
        let branches = self.branches.iter();
        branches.filter(|branch| branch.node.span().contains(&piece.start))
    }

    /// The branches around the piece, and the earlier ones that can leave before it.
    /// Any branch may call an inner function.
    pub fn guards_of(&self, piece: &Node) -> impl Iterator<Item = &Branch<'t, 'a>> {
        let statement = self.statement_of(piece);
        self.branches.iter().filter(move |branch| {
            statement.is_none_or(|statement| {
                let is_earlier = branch.node.start < statement.span().end;
                branch.node.span().contains(&piece.start) || is_earlier && branch.has_way_out
            })
        })
    }

    /// The calls that can run before the piece and whose result is not used, such as `ensure_inside(root, path)`.
    pub fn bare_calls_before(&self, piece: &Node) -> impl Iterator<Item = &'t Node<'a>> {
        let end = self.horizon(piece);
        let blocks = (self.function.descendants()).filter(|node| node.is(Syntax::Block));
        (blocks.flat_map(|block| &block.children).map(unwrapped)).filter(move |it| {
            it.start < end && matches!(it.syntax, Syntax::Call | Syntax::Identifier)
        })
    }

    /// Code from this byte on cannot run before the piece does.
    pub fn horizon(&self, piece: &Node) -> usize {
        self.statement_of(piece).unwrap_or(self.function).span().end
    }

    /// The function's own statement that runs the piece. `None` if it runs later, as in an inner function.
    fn statement_of(&self, piece: &Node) -> Option<&'t Node<'a>> {
        let holds = |outer: &&Node| outer.span().contains(&piece.start);
        let is_put_off = |outer: &Node| {
            matches!(outer.syntax, Syntax::Function | Syntax::Lambda) || outer.operator == "defer"
        };
        let statement = self.function.statements().iter().find(holds);
        let mut outers =
            std::iter::successors(statement, |outer| outer.children.iter().find(holds));
        statement.filter(|_| !outers.any(is_put_off))
    }
}

/// Without `await` and Rust's `?`.
fn unwrapped<'t, 'a>(statement: &'t Node<'a>) -> &'t Node<'a> {
    match (statement.syntax, &statement.children[..]) {
        (Syntax::Await | Syntax::Unary, [inner]) => unwrapped(inner),
        _ => statement,
    }
}

fn is_refusal(node: &Node) -> bool {
    match node.syntax {
        Syntax::Throw | Syntax::Assert => true,
        Syntax::Call => node.name().is_some_and(|name| REFUSALS.contains(&name)),
        _ => false,
    }
}

fn is_way_out(node: &Node) -> bool {
    matches!(node.syntax, Syntax::Return | Syntax::Jump)
        || node.operator == "?" && node.is(Syntax::Unary)
        || is_refusal(node)
}
