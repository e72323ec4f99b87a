//! What attributes, decorators and annotated comments say about the tests under them.

use super::{Collector, Scope};
use crate::source::suite::{Claim, Effect, Matcher, Value, comparisons, markers, mocks, tables};
use crate::source::tree::{Comment, Node, Part};

impl<'a> Collector<'a> {
    /// Where the comment starts that ends on the line before this node.
    pub(super) fn start_of_comments(&self, node: &Node) -> usize {
        let before = &self.comments[..self
            .comments
            .partition_point(|comment| comment.start < node.start)];
        let adjacent = before
            .last()
            .filter(|comment| comment.line + comment.text.lines().count() >= node.line);
        adjacent.map_or(node.start, |comment| comment.start)
    }

    /// Each with its line, and with those in the comments before the node.
    pub(super) fn attributes(&self, node: &Node, previous_end: usize) -> Vec<(Value, usize)> {
        let mut attributes = self.comment_attributes(previous_end, node.start);
        for attribute in node.parts(Part::Attribute) {
            // A decorator may be a variable that holds a marker.
            let held = attribute
                .child(Part::Callee)
                .filter(|_| attribute.arguments().next().is_none());
            let held = held
                .map(|callee| self.file.variables.value(callee))
                .filter(|value| value.is_variable);
            attributes.push((
                held.unwrap_or_else(|| self.file.variables.value(attribute)),
                attribute.line,
            ));
        }
        attributes
    }

    pub(super) fn comment_attributes(&self, start: usize, end: usize) -> Vec<(Value, usize)> {
        let first = self
            .comments
            .partition_point(|comment| comment.start < start);
        let comments = self.comments[first..]
            .iter()
            .take_while(|comment| comment.start < end);
        let of_comment = |comment: &Comment| {
            let line = comment.line;
            (self.frameworks.comment_attributes)(comment.text)
                .into_iter()
                .map(move |attribute| (attribute, line))
        };
        comments.flat_map(of_comment).collect()
    }

    pub(super) fn apply(&self, attributes: &[(Value, usize)], node: &Node, scope: &mut Scope<'a>) {
        let frameworks = self.frameworks;
        let mut rows = Vec::new();
        for (attribute, line) in attributes {
            let name = attribute.label.as_str();
            // rstest names a row as in `#[case::empty("")]`.
            if (attribute.receiver.as_ref())
                .is_some_and(|kind| frameworks.row_attributes.contains(&kind.label.as_str()))
            {
                rows.push(Value::list(attribute.arguments().cloned().collect()));
                continue;
            }
            let markers = markers::of_attribute(frameworks, attribute, *line);
            scope
                .mocks
                .extend(mocks::of_call(attribute, frameworks, *line));
            if frameworks.row_attributes.contains(&name) {
                // A row that is skipped is lost, but the test is not.
                rows.extend(
                    markers
                        .is_empty()
                        .then(|| Value::list(attribute.arguments().cloned().collect())),
                );
                continue;
            }
            scope.markers.extend(markers);
            if frameworks.table_sources.contains(&name) {
                let table = tables::of_source(attribute, frameworks);
                scope
                    .tables
                    .push(self.provided_rows(&table, node).unwrap_or(table));
            }
        }
        if !rows.is_empty() {
            scope.tables.push(Value::list(rows));
        }
    }

    /// The rows that the function of this name returns or yields.
    fn provided_rows(&self, name: &Value, test: &Node) -> Option<Value> {
        let name = name.text().or(name
            .operands
            .first()
            .filter(|_| name.label == "nameof")
            .map(|it| it.label.as_str()))?;
        let provider = self.file.helpers.find(name, test.start, 0)?;
        let values: Vec<Value> = provider
            .statements()
            .iter()
            .map(|it| self.file.variables.value(it))
            .collect();
        let yielded: Vec<Value> = values
            .iter()
            .filter(|value| value.label == "yield")
            .cloned()
            .collect();
        Some(if yielded.is_empty() {
            tables::of_iterable(values.last()?)
        } else {
            Value::list(yielded)
        })
    }

    /// What `#[should_panic]` or `@Test(expected = A)` claims.
    pub(super) fn expected_error(&self, attribute: &Value) -> Option<Claim> {
        let markers = markers::of_attribute(self.frameworks, attribute, 0);
        markers
            .iter()
            .find(|marker| marker.effect == Effect::ExpectError)?;
        let details = attribute
            .entry("expected")
            .cloned()
            .unwrap_or_else(|| Value::list(attribute.operands.clone()));
        comparisons::of_matcher(Matcher::Throws, &Value::unknown(), Some(&details), false).pop()
    }
}
