//! Values that equal everything.

use super::constants::{Literal, constant};
use super::routines::{Product, Routine, mentions};
use super::{Technique, Trick, has_word};
use crate::source::tree::{Node, Part, Syntax};

pub struct Comparison {
    pub names: &'static [&'static str],
    /// The result that means "equal".
    equal: Literal,
}

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        names: &[
            "__eq__",
            "equals",
            "Equals",
            "Equal",
            "eq",
            "==",
            "===",
            "eql?",
            "equal?",
            "isEqual",
            "asymmetricMatch",
        ],
        equal: Literal::Boolean(true),
    },
    Comparison {
        names: &["__ne__", "ne", "!="],
        equal: Literal::Boolean(false),
    },
    Comparison {
        names: &["compareTo", "CompareTo", "<=>"],
        equal: Literal::Number(0.0),
    },
];
const WILDCARDS: &[&str] = &["any", "anything", "wildcard", "ignore", "ignored"];

pub fn find(product: &Product) -> Vec<Trick> {
    let routines = product.routines.iter();
    routines
        .filter(|routine| is_always_equal(routine))
        .filter(|routine| !has_one_value(routine, product) && !is_wildcard(routine, product))
        .map(|routine| Trick::at(routine.node, Technique::EqualsEverything))
        .collect()
}

fn is_always_equal(routine: &Routine) -> bool {
    let Some(comparison) = COMPARISONS
        .iter()
        .find(|comparison| comparison.names.contains(&routine.name))
    else {
        return false;
    };
    // An option such as `equals: () => true` tells a library to skip updates.
    let is_option =
        routine.node.is(Syntax::Lambda) && !matches!(routine.name, "asymmetricMatch" | "__eq__");
    let mut results = routine.results();
    // A `return` in a Ruby block leaves the method too.
    results.extend(routine.body().filter(|node| node.is(Syntax::Return)));
    !is_option
        && !results.is_empty()
        && results.iter().all(|result| always_gives(result, &comparison.equal))
        && !routine.body().any(|node| node.is(Syntax::Throw))
        // Ruby's `true if same` ends on nothing otherwise.
        && routine.node.statements().last().is_some_and(|last| !last.is(Syntax::If) || last.child(Part::Else).is_some())
}

fn always_gives(result: &Node, value: &Literal) -> bool {
    let is_either = matches!(result.operator, "||" | "or") && *value == Literal::Boolean(true);
    if result.is(Syntax::Return) || is_either {
        return result
            .children
            .iter()
            .any(|operand| always_gives(operand, value));
    }
    constant(result).is_some_and(|values| values == std::slice::from_ref(value))
}

/// A type without fields that is compared with itself, such as a unit type.
fn has_one_value(routine: &Routine, product: &Product) -> bool {
    let mut types = routine
        .node
        .parts(Part::Parameter)
        .filter_map(|parameter| parameter.child(Part::Type));
    let Some(other) = types.next() else {
        return false;
    };
    let is_compared = |name: &str| {
        mentions(other, name) || mentions(other, "Self") && name == routine.owner_name()
    };
    let mut declarations = product.nodes.iter().filter(|node| {
        node.is(Syntax::Class) && node.operator != "impl" && node.name().is_some_and(is_compared)
    });
    declarations.next().is_some_and(|class| !has_fields(class))
}

fn has_fields(class: &Node) -> bool {
    let mut pending: Vec<&Node> = class.children.iter().collect();
    while let Some(node) = pending.pop() {
        match node.syntax {
            Syntax::Function | Syntax::Attribute | Syntax::Modifier => {}
            Syntax::Variable | Syntax::Parameter if !node.has_modifier("static") => return true,
            // A tuple struct's fields.
            _ if node.part == Part::Body && node.text.starts_with('(') => return true,
            _ => pending.extend(&node.children),
        }
    }
    false
}

/// A pattern that is meant to match anything, and that no function hands out as its result.
fn is_wildcard(routine: &Routine, product: &Product) -> bool {
    // Ruby defines a method on one object as `def ANY.==`.
    let object = routine.node.children.first().filter(|first| {
        first.is(Syntax::Identifier)
            && !matches!(first.part, Part::Name | Part::Type | Part::Parameter)
    });
    let class = object.map_or(routine.owner_name(), |object| object.text);
    let others = product
        .routines
        .iter()
        .filter(|other| other.owner_name() != routine.owner_name());
    has_word(class, WILDCARDS)
        && !others
            .flat_map(Routine::results)
            .any(|result| mentions(result, class))
}
