//! The steps with which a language gives a node its common shape.

use super::{Node, Part, Syntax};

/// A longer chain stays flat, so that nothing recurses without bound.
const MAX_NESTED_ALTERNATIVES: usize = 100;

impl Node<'_> {
    /// Gives these parts to the first children, apart from attributes and modifiers.
    pub(in crate::source) fn cast_in_order(&mut self, parts: &[Part]) {
        let children = self.children.iter_mut();
        let operands =
            children.filter(|child| !matches!(child.syntax, Syntax::Attribute | Syntax::Modifier));
        operands
            .zip(parts)
            .for_each(|(child, part)| child.part = *part);
    }

    pub(in crate::source) fn cast_field(&mut self, field: &str, part: Part) {
        let children = self.children.iter_mut();
        children
            .filter(|child| child.field == field)
            .for_each(|child| child.part = part);
    }

    pub(in crate::source) fn recast(&mut self, from: Part, to: Part) {
        let children = self.children.iter_mut();
        children
            .filter(|child| child.part == from)
            .for_each(|child| child.part = to);
    }

    /// Replaces the child in this field with its own children. They take its part, if it has one.
    pub(in crate::source) fn splice_field(&mut self, field: &str) {
        let Some(index) = self.children.iter().position(|child| child.field == field) else {
            return;
        };
        let mut wrapper = self.children.remove(index);
        if wrapper.part != Part::Item {
            wrapper.recast(Part::Item, wrapper.part);
        }
        self.children.splice(index..index, wrapper.children);
    }

    /// For a node that is a pair only when it has a name or a key.
    pub(in crate::source) fn unwrap_if_unnamed(&mut self) {
        self.children.retain(|child| !child.is(Syntax::Modifier));
        if self.children.len() == 1 {
            *self = self.children.remove(0);
        }
    }

    pub(in crate::source) fn become_map_if_keyed(&mut self) {
        if self.children.iter().any(|child| child.is(Syntax::Pair)) {
            self.syntax = Syntax::Map;
        }
    }
}

/// Where `elif` and `else` are siblings, makes each the `Else` of the one before.
pub fn nest_alternatives(statement: &mut Node) {
    let is_alternative = |child: &mut Node| child.field == "alternative";
    let mut alternatives: Vec<Node> = statement.children.extract_if(.., is_alternative).collect();
    while (2..=MAX_NESTED_ALTERNATIVES).contains(&alternatives.len())
        && let Some(last) = alternatives.pop()
        && let Some(before) = alternatives.last_mut()
    {
        before.children.push(Node {
            part: Part::Else,
            ..last
        });
    }
    statement.children.append(&mut alternatives);
}
