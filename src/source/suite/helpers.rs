//! The functions of a test file that its tests can call.

use std::collections::HashMap;
use std::ops::Range;

use crate::source::tree::{Node, Part, Syntax};

/// Of many functions with one name, only so many on each side of a call are considered.
const NEAREST: usize = 8;

struct Helper<'a> {
    function: &'a Node<'a>,
    /// The bytes of the block that defines it.
    scope: Range<usize>,
}

#[derive(Default)]
pub struct Helpers<'a> {
    /// Each list is in the order of the text.
    by_name: HashMap<&'a str, Vec<Helper<'a>>>,
}

impl<'a> Helpers<'a> {
    /// Those that are defined anywhere in these nodes.
    pub fn within(roots: impl Iterator<Item = &'a Node<'a>>) -> Self {
        let mut helpers = Self::default();
        for parent in roots.flat_map(Node::descendants) {
            for (name, function) in parent.children.iter().filter_map(definition) {
                let helper = Helper {
                    function,
                    scope: parent.span(),
                };
                helpers.by_name.entry(name).or_default().push(helper);
            }
        }
        for namesakes in helpers.by_name.values_mut() {
            namesakes.sort_by_key(|helper| helper.function.start);
        }
        helpers
    }

    /// The function that this name most likely means at a place in the file.
    pub fn find(&self, name: &str, offset: usize, arguments: usize) -> Option<&'a Node<'a>> {
        let namesakes = self.by_name.get(name)?;
        let next = namesakes.partition_point(|helper| helper.function.start < offset);
        let near = namesakes
            .iter()
            .skip(next.saturating_sub(NEAREST))
            .take(2 * NEAREST);
        let best = near.min_by_key(|helper| {
            let is_out_of_scope = !helper.scope.contains(&offset);
            (
                is_out_of_scope,
                helper.scope.len(),
                parameters(helper.function).count().abs_diff(arguments),
            )
        });
        best.map(|helper| helper.function)
    }
}

/// The name and the function that a statement defines.
pub fn definition<'a>(statement: &'a Node<'a>) -> Option<(&'a str, &'a Node<'a>)> {
    let function = match statement.syntax {
        Syntax::Function => statement,
        Syntax::Variable | Syntax::Assignment => {
            statement
                .child(Part::Target)
                .filter(|target| target.is(Syntax::Identifier))?;
            statement
                .child(Part::Value)
                .filter(|value| value.is(Syntax::Lambda))?
        }
        _ => return None,
    };
    Some((statement.name()?, function))
}

/// Without the one that a method gets its object through.
pub fn parameters<'a>(function: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> {
    // Go declares several names with one type.
    let each = function.parts(Part::Parameter).flat_map(|parameter| {
        let names: Vec<&Node> = parameter.parts(Part::Name).collect();
        if names.len() > 1 {
            names
        } else {
            vec![parameter]
        }
    });
    each.filter(|parameter| !super::styles::is_self(parameter.text.trim_start_matches('&')))
}
