//! An expression in a test, with its variables replaced by what they hold.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use super::Frameworks;
use super::variables::Variables;
use crate::source::tree::{Node, Syntax};

/// A variable that is assigned again and again would otherwise nest without bound.
const MAX_DEPTH: u8 = 48;
/// Values share their parts, so a walk over a small one could take exponential time.
const MAX_PARTS: usize = 2000;

/// A hash that stands for a piece of code. It means nothing outside this process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u64);

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Id {
    pub fn of(content: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// The same whatever the spacing, quotes, comments and parentheses.
    pub(super) fn of_code<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>) -> Self {
        let mut hasher = DefaultHasher::new();
        for node in nodes.into_iter().flat_map(Node::descendants) {
            (node.syntax as u8, node.children.len() as u8).hash(&mut hasher);
            let text = match node.string_value() {
                Some(text) => text,
                None if node.children.is_empty() => node.text.trim_end_matches(';'),
                None => node.operator,
            };
            text.lines()
                .for_each(|line| line.trim_start().hash(&mut hasher));
        }
        Self(hasher.finish())
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    expression: Arc<Expression>,
    /// Stands for the expression as written, with the names of its variables.
    pub spelling: Id,
    /// Whether it is written as a variable.
    pub is_variable: bool,
    /// For an item of a collection, the byte at which it is written.
    pub offset: Option<usize>,
}

#[derive(Debug)]
pub struct Expression {
    pub id: Id,
    pub syntax: Syntax,
    /// The name that it uses or calls, its operator, its key, or a literal's content.
    pub label: String,
    /// What a member, a method or an index belongs to.
    pub receiver: Option<Value>,
    /// Arguments, items or the sides of an operator.
    pub operands: Vec<Value>,
    /// Whether it is made of literals alone.
    pub is_constant: bool,
    depth: u8,
}

impl Deref for Value {
    type Target = Expression;

    fn deref(&self) -> &Expression {
        &self.expression
    }
}

impl Value {
    pub(super) fn new(
        syntax: Syntax,
        label: &str,
        mut receiver: Option<Self>,
        mut operands: Vec<Self>,
    ) -> Self {
        let mut id = DefaultHasher::new();
        (syntax as u8, label).hash(&mut id);
        let mut spelling = id.clone();
        let (mut depth, mut has_constant_parts) = (0, true);
        for part in receiver.iter().chain(&operands) {
            part.id.hash(&mut id);
            part.spelling.hash(&mut spelling);
            depth = depth.max(part.depth + 1);
            has_constant_parts &= part.is_constant;
        }
        if depth > MAX_DEPTH {
            (receiver, operands, depth) = (None, Vec::new(), 0);
        }
        let expression = Expression {
            id: Id(id.finish()),
            syntax,
            label: label.to_owned(),
            receiver,
            operands,
            is_constant: has_constant_parts && can_be_constant(syntax, label),
            depth,
        };
        Self {
            expression: Arc::new(expression),
            spelling: Id(spelling.finish()),
            is_variable: false,
            offset: None,
        }
    }

    /// The value of an expression that has no variables.
    pub(in crate::source) fn of_code(node: &Node) -> Self {
        Variables::new(&Frameworks::NONE).value(node)
    }

    pub(super) fn leaf(syntax: Syntax, label: &str) -> Self {
        Self::new(syntax, label, None, Vec::new())
    }

    pub(super) fn null() -> Self {
        Self::leaf(Syntax::Null, "")
    }

    /// Stands where the code does not say what is examined.
    pub(super) fn unknown() -> Self {
        Self::leaf(Syntax::Other, "")
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        Self::new(Syntax::List, "", None, items)
    }

    pub(super) fn member(&self, name: &str) -> Self {
        Self::new(Syntax::Member, name, Some(self.clone()), Vec::new())
    }

    /// Every way to take a size is read as this one.
    pub(super) fn length(&self) -> Self {
        self.member("length")
    }

    /// What this is the length of.
    pub fn measured(&self) -> Option<&Self> {
        let is_length = self.is(Syntax::Member) && self.label == "length";
        self.receiver.as_ref().filter(|_| is_length)
    }

    /// This value where the code has the variable that holds it.
    pub(super) fn held_by(&self, variable: &Self) -> Self {
        Self {
            expression: self.expression.clone(),
            spelling: variable.spelling,
            is_variable: true,
            offset: None,
        }
    }

    pub(super) fn written_at(self, offset: Option<usize>) -> Self {
        Self { offset, ..self }
    }

    pub fn is(&self, syntax: Syntax) -> bool {
        self.syntax == syntax
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.syntax, Syntax::List | Syntax::Map)
    }

    /// Whether it is a constant with no variable in it, which nothing can have changed.
    pub fn is_written_out(&self) -> bool {
        self.is_constant && self.id == self.spelling
    }

    /// `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        self.operands.is_empty() && (self.is_collection() || self.text() == Some(""))
    }

    pub fn text(&self) -> Option<&str> {
        matches!(self.syntax, Syntax::String | Syntax::Symbol).then_some(&self.label)
    }

    pub fn number(&self) -> Option<f64> {
        self.is(Syntax::Number).then(|| self.label.parse().ok())?
    }

    pub fn boolean(&self) -> Option<bool> {
        self.is(Syntax::Boolean).then(|| self.label == "true")
    }

    /// The arguments of a call that are neither named nor types.
    pub(super) fn arguments(&self) -> impl Iterator<Item = &Self> {
        let operands = self.operands.iter();
        operands.filter(|operand| !matches!(operand.syntax, Syntax::Pair | Syntax::Type))
    }

    /// The named argument or the entry with this key.
    pub(super) fn entry(&self, key: &str) -> Option<&Self> {
        let mut pairs = self
            .operands
            .iter()
            .filter(|operand| operand.is(Syntax::Pair));
        pairs.find(|pair| pair.label == key)?.operands.first()
    }

    /// What a function gives, or else the value itself.
    pub(super) fn result(&self) -> &Self {
        let result = self.operands.first().filter(|_| self.is(Syntax::Lambda));
        result.unwrap_or(self)
    }

    /// The chain as written, from its root: `a`, `a.b` and `a.b.c()` for the last of these.
    pub(super) fn links(&self) -> Vec<&Self> {
        let inner = |link: &&'_ Self| !link.is_variable;
        let mut links = vec![self];
        while let Some(receiver) = links
            .last()
            .copied()
            .filter(inner)
            .and_then(|link| link.receiver.as_ref())
        {
            links.push(receiver);
        }
        links.reverse();
        links
    }

    /// This value and those that it is taken from: `a.b.c`, `a.b` and `a`.
    pub fn owners(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |value| value.receiver.as_ref())
    }

    /// This value and those inside it, up to a limit.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        let all = std::iter::from_fn(move || {
            let value = pending.pop()?;
            let operands = value.operands.iter().take(MAX_PARTS).rev();
            pending.extend(operands.chain(&value.receiver));
            Some(value)
        });
        all.take(MAX_PARTS)
    }

    /// The strings and numbers in it.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        let literals = self.parts().filter(|part| is_literal(part.syntax));
        literals.map(|literal| literal.label.as_str())
    }

    /// The names that it uses.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        use Syntax::{Call, Identifier, Member, Pair, Type};
        let is_named =
            |part: &&Self| matches!(part.syntax, Identifier | Member | Call | Pair | Type);
        self.parts()
            .filter(is_named)
            .map(|part| part.label.as_str())
    }
}

pub(super) fn is_literal(syntax: Syntax) -> bool {
    matches!(
        syntax,
        Syntax::String | Syntax::Symbol | Syntax::Number | Syntax::Regex
    )
}

fn can_be_constant(syntax: Syntax, label: &str) -> bool {
    use Syntax::{Binary, Boolean, Index, List, Map, Member, Null, Pair, Unary};
    is_literal(syntax)
        || matches!(
            syntax,
            Boolean | Null | List | Map | Pair | Binary | Unary | Index
        )
        || syntax == Member && label == "length"
}
