//! The faults that change what a function returns.

use std::collections::HashSet;

use super::{Place, Walk};
use crate::source::faults::operators::other_literal;
use crate::source::faults::{Fault, Operation};
use crate::source::tree::{Node, Part, Syntax};

/// A new function with this many faults is first emptied: if that goes unnoticed, one run tells all.
const WORTH_EMPTYING: usize = 4;

impl<'t> Walk<'t> {
    /// `node` is a `return`, or an expression that is the function's result.
    pub(super) fn returned_value(&mut self, node: &Node, place: Place) {
        let values: Vec<&Node> = if node.is(Syntax::Return) {
            node.parts(Part::Value).collect()
        } else {
            vec![node]
        };
        let (Some(first), Some(last)) = (values.first(), values.last()) else {
            return;
        };
        let span = first.start..last.span().end;
        let by_type = || {
            // A named constant may well be the empty value itself.
            let is_constant =
                first.is(Syntax::Identifier) && first.text.starts_with(char::is_uppercase);
            self.empty_result(place.function?)
                .filter(|empty| !empty.is_empty() && !is_constant)
        };
        let Some(other) = other_literal(first)
            .filter(|_| values.len() == 1)
            .or_else(by_type)
        else {
            self.abort(node, first, place);
            return;
        };
        if other == self.source[span.clone()] || first.is(Syntax::Null) && values.len() == 1 {
            return;
        }
        let description = format!("with `{other}` returned here");
        let starts_line = self.source[..node.start]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n');
        if node.is(Syntax::Return) && place.is_statement && starts_line && !first.is_literal() {
            // In front of the original, whose variables must stay in use.
            let replacement = self.early_return(&other, node);
            self.push(
                node,
                Operation::ReturnedValue,
                node.start..node.start,
                replacement,
                description,
            );
        } else {
            self.push(node, Operation::ReturnedValue, span, other, description);
        }
    }

    /// For a result of a type that has no known other value. It at least shows whether a test gets there.
    fn abort(&mut self, node: &Node, value: &Node, place: Place) {
        let is_declared = place.function.is_some_and(|function| {
            function.is(Syntax::Function) && declared_result(function).is_some()
        });
        let passes_error_on =
            value.name() == Some("Err") && value.arguments().all(|it| it.is(Syntax::Identifier));
        if let Some(aborted) = self
            .spelling
            .aborted
            .filter(|_| is_declared && !passes_error_on)
        {
            let description = "with a panic in place of this result".to_owned();
            self.push(
                node,
                Operation::Abort,
                value.span(),
                aborted(value.text),
                description,
            );
        }
    }

    pub(super) fn empty_body(&mut self, function: &'t Node<'t>, faults_before: usize) {
        let lines: HashSet<usize> = self.found.faults[faults_before..]
            .iter()
            .map(|fault| fault.line)
            .collect();
        let Some(name) = function
            .child(Part::Name)
            .filter(|name| !self.earlier_functions.contains(name.text))
        else {
            return;
        };
        if lines.len() >= WORTH_EMPTYING
            && let Some(body) = function.child(Part::Body).filter(|it| it.is(Syntax::Block))
            && let Some(first) = function.statements().first()
            && let Some(empty) = self.empty_result(function)
        {
            // A declaration starts at its name, after `const` or a type.
            let start = match body.text.strip_prefix('{') {
                Some(inside) => body.span().end - inside.trim_start().len(),
                None => first.start,
            };
            self.found.faults.push(Fault {
                line: name.line,
                span: start..start,
                replacement: self.early_return(&empty, first),
                description: format!("with the body of `{}` emptied", name.text),
                covers: function.span(),
                scopes: self.owned_scopes(),
                operation: Operation::EmptyBody,
                disables: None,
            });
        }
    }

    fn early_return(&self, value: &str, before: &Node) -> String {
        let line_start = self.source[..before.start]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        (self.spelling.early_return)(value, &self.source[line_start..before.start])
    }

    pub(super) fn empty_result(&self, function: &Node) -> Option<String> {
        match declared_result(function) {
            Some(declared) => (self.spelling.empty_result)(declared),
            // A lambda's result is inferred, so its silence does not mean that it returns nothing.
            None => (self.spelling.empty_result)("")
                .filter(|empty| function.is(Syntax::Function) || !empty.is_empty()),
        }
    }
}

pub fn declared_result<'t>(function: &Node<'t>) -> Option<&'t str> {
    let mut types = function
        .parts(Part::Type)
        .map(|declared| declared.text.trim_start_matches([':', ' ']));
    // Type parameters, and what a function throws or requires, are types too.
    types.find(|text| {
        let is_bracketed = text.starts_with('[') && text.ends_with(']') && text.contains(' ');
        !is_bracketed
            && !["<", "throws ", "where"]
                .iter()
                .any(|it| text.starts_with(it))
    })
}

pub fn is_plain_value(node: &Node) -> bool {
    use Syntax::{
        Await, Binary, Boolean, Call, Identifier, Index, List, Map, Member, Number, Unary,
    };
    matches!(
        node.syntax,
        Call | Member
            | Index
            | Binary
            | Unary
            | Await
            | List
            | Map
            | Identifier
            | Number
            | Boolean
            | Syntax::String
    )
}
