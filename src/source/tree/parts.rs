//! Works out the part that each child plays, from the field names and the order that grammars share.

use super::{Lowering, Node, Part, Syntax};

/// Children that a language has already given a part keep it.
pub fn settle<'a>(node: &mut Node<'a>, lowering: &Lowering<'a>) {
    if node.children.is_empty() {
        return;
    }
    if node.is(Syntax::Block) {
        return attach_attributes(node, lowering);
    }
    let parent = node.syntax;
    for child in node
        .children
        .iter_mut()
        .filter(|child| child.part == Part::Item)
    {
        child.part = by_field(parent, child);
    }
    match parent {
        Syntax::Call | Syntax::Attribute => settle_callee(node, lowering),
        Syntax::Member => by_order(node, Part::Receiver, Part::Name),
        Syntax::Index => by_order(node, Part::Receiver, Part::Argument),
        Syntax::Pair => by_order(node, Part::Key, Part::Value),
        Syntax::Binary => by_order(node, Part::Left, Part::Right),
        Syntax::Assert => by_order(node, Part::Condition, Part::Value),
        Syntax::Variable if node.child(Part::Target).is_none() => {
            by_order(node, Part::Target, Part::Value);
        }
        Syntax::Variable
        | Syntax::Unary
        | Syntax::Await
        | Syntax::Spread
        | Syntax::Return
        | Syntax::Throw => by_order(node, Part::Value, Part::Value),
        _ => {}
    }
}

fn by_field(parent: Syntax, child: &Node) -> Part {
    use Syntax::{Assignment, Call, Catch, Class, Finally, Function, If, Lambda, Loop, Module};
    use Syntax::{Parameter, Switch, Try, Variable, With};
    match (parent, child.field) {
        _ if child.is(Syntax::Attribute) => Part::Attribute,
        _ if child.is(Syntax::Modifier) => Part::Item,
        (Function | Class | Module | Parameter | Call, "name")
        | (Parameter, "pattern")
        | (Call, "method") => Part::Name,
        (Call, "object" | "receiver" | "scope") => Part::Receiver,
        (Call, "function" | "constructor" | "macro" | "type") => Part::Callee,
        (Call, "arguments" | "block") => Part::Argument,
        (Lambda, "parameter" | "parameters") => Part::Parameter,
        (Variable | Assignment | Loop, "name" | "left" | "pattern") => Part::Target,
        (
            Variable | Assignment | Loop | Parameter | Switch,
            "value" | "right" | "default_value",
        )
        | (Switch, "subject" | "condition") => Part::Value,
        (If | Loop, "condition") => Part::Condition,
        (If, "alternative") => Part::Else,
        (_, "body") | (If, "consequence") => Part::Body,
        (Function | Lambda | Parameter | Variable | Assignment | Loop | Catch, "type")
        | (_, "return_type" | "returns" | "result" | "type_arguments" | "type_parameters") => {
            Part::Type
        }
        (Function | Lambda | Class | Loop | Try | Catch | Finally | With, _)
            if child.is(Syntax::Block) =>
        {
            Part::Body
        }
        (Function | Call | Parameter | Variable, _) if child.is(Syntax::Type) => Part::Type,
        _ => Part::Item,
    }
}

/// The first child without a part gets `first`, and the others `rest`.
fn by_order(node: &mut Node, first: Part, rest: Part) {
    let children = node.children.iter_mut();
    let open = children.filter(|child| child.part == Part::Item && !child.is(Syntax::Modifier));
    for (index, child) in open.enumerate() {
        child.part = if index == 0 { first } else { rest };
    }
}

/// Some grammars put a method's receiver and name right into the call. They become one member.
fn settle_callee<'a>(call: &mut Node<'a>, lowering: &Lowering<'a>) {
    let is_in_callee = |child: &mut Node| matches!(child.part, Part::Receiver | Part::Name);
    let mut callee: Vec<Node> = call.children.extract_if(.., is_in_callee).collect();
    if callee.len() > 1 {
        let operator = std::mem::take(&mut call.operator);
        let member = lowering.group(Syntax::Member, Part::Callee, callee);
        call.children
            .splice(..0, member.map(|member| Node { operator, ..member }));
    } else if let Some(only) = callee.pop() {
        call.children.insert(
            0,
            Node {
                part: Part::Callee,
                ..only
            },
        );
    }
    let first = if call.child(Part::Callee).is_some() {
        Part::Argument
    } else {
        Part::Callee
    };
    by_order(call, first, Part::Argument);

    // A decorator holds one expression, which may be a call with the arguments.
    if call.is(Syntax::Attribute) && matches!(&call.children[..], [only] if only.is(Syntax::Call)) {
        call.children = call.children.remove(0).children;
    }
}

/// Where attributes stand before an item as its siblings, they move into it.
fn attach_attributes<'a>(block: &mut Node<'a>, lowering: &Lowering<'a>) {
    if !block.children.iter().any(is_outer_attribute) {
        return;
    }
    let mut waiting: Vec<Node> = Vec::new();
    for mut child in std::mem::take(&mut block.children) {
        if is_outer_attribute(&child) {
            waiting.push(Node {
                part: Part::Attribute,
                ..child
            });
            continue;
        }
        if let Some(first) = waiting.first() {
            child.text = lowering.text(first.start..child.span().end);
            (child.start, child.line) = (first.start, first.line);
            child.children.splice(..0, waiting.drain(..));
        }
        block.children.push(child);
    }
    block.children.append(&mut waiting);
}

/// Rust's `#![...]` is about the block itself.
fn is_outer_attribute(node: &Node) -> bool {
    node.is(Syntax::Attribute) && !node.text.starts_with("#!")
}
