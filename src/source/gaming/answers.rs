//! The fixed results that functions give, and what chooses among them.

use std::collections::HashMap;

use super::constants::{Literal, constant, literals};
use super::has_word;
use super::routines::{Product, Routine, binding, identifiers};
use crate::source::tree::{Node, Part, Syntax};

const EQUALS: &[&str] = &["==", "===", "is", "="];
const EQUALITY_CALLS: &[&str] = &[
    "equals",
    "Equals",
    "Equal",
    "DeepEqual",
    "eql?",
    "eq",
    "SequenceEqual",
    "contentEquals",
    "equalsIgnoreCase",
    "EqualFold",
    "isEqual",
    "isDeepStrictEqual",
];
/// Calls that step through a sequence or count.
const STEPS: &[&str] = &[
    "pop",
    "shift",
    "next",
    "popleft",
    "poll",
    "Dequeue",
    "removeFirst",
    "array_shift",
    "fetch_add",
    "getAndIncrement",
    "incrementAndGet",
];
const CALL_COUNTERS: &[&str] = &["call", "calls", "invocation", "invocations"];
/// Conditions multiply out into alternatives; those past this many are not read.
const MAX_ALTERNATIVES: usize = 64;

/// What a function does, as far as fixed results go.
pub struct Behaviour {
    pub name: String,
    pub owner: String,
    pub has_parameters: bool,
    /// It works a result out from its parameters or its object.
    pub computes: bool,
    pub answers: Vec<Answer>,
}

pub struct Answer {
    pub line: usize,
    pub choice: Choice,
    pub result: Vec<Literal>,
}

#[derive(PartialEq)]
pub enum Choice {
    /// It is the whole body.
    Always,
    /// A branch or a table gives it for these values.
    ForInput(Vec<Literal>),
    /// The function counts its calls. The result holds all that it might give.
    ByCallCount,
}

impl Answer {
    /// The values that choose it, unless it is a base case.
    pub fn keys(&self) -> Option<&[Literal]> {
        let Choice::ForInput(keys) = &self.choice else {
            return None;
        };
        let is_small = |value: &Literal| value.is_trivial() || *value == Literal::Number(2.0);
        let is_base_case =
            keys.iter().all(Literal::is_trivial) || keys.iter().chain(&self.result).all(is_small);
        (!is_base_case).then_some(keys)
    }
}

pub fn behaviours(product: &Product) -> Vec<Behaviour> {
    let routines = product.routines.iter();
    routines
        .map(|routine| behaviour(routine, product))
        .collect()
}

fn behaviour(routine: &Routine, product: &Product) -> Behaviour {
    let mut answers = Vec::new();
    for statement in routine.node.statements() {
        push_branches(statement, &[], &mut answers);
    }
    answers.extend(tables(routine, product).into_iter().flat_map(entries));
    answers.extend(whole_body(routine));
    answers.extend(by_call_count(routine, product));
    Behaviour {
        name: routine.name.to_owned(),
        owner: routine.owner_name().to_owned(),
        has_parameters: routine.parameters().next().is_some(),
        computes: routine.results().into_iter().any(is_computed),
        answers,
    }
}

fn is_computed(result: &Node) -> bool {
    const STUBS: &[&str] = &["todo", "unimplemented", "TODO", "panic", "raise"];
    constant(result).is_none()
        && identifiers(result)
            .next()
            .is_some_and(|name| !STUBS.contains(&name))
}

fn whole_body(routine: &Routine) -> Option<Answer> {
    // A string may document the function, and an assignment may silence unused parameters.
    let (last, before) = routine.node.statements().split_last()?;
    let first_return = before.iter().find(|node| node.is(Syntax::Return));
    let only = first_return.unwrap_or(last);
    let mut before = before.iter().take_while(|node| node.start < only.start);
    before
        .all(|node| node.is(Syntax::String) || node.name() == Some("_"))
        .then(|| answer(only, Choice::Always, only))?
}

fn answer(place: &Node, choice: Choice, branch: &Node) -> Option<Answer> {
    let mut result = outcome(branch)?;
    // Go's `nil` error beside a value.
    if result.len() > 1 {
        result.retain(|value| *value != Literal::Null);
    }
    (!result.is_empty()).then_some(Answer {
        line: place.line,
        choice,
        result,
    })
}

fn outcome(branch: &Node) -> Option<Vec<Literal>> {
    match branch.syntax {
        Syntax::Block => outcome(last_step(branch)?),
        Syntax::Assignment if branch.operator == "=" => constant(branch.child(Part::Value)?),
        _ => constant(branch),
    }
}

fn last_step<'a>(node: &'a Node<'a>) -> Option<&'a Node<'a>> {
    node.children.iter().rfind(|step| !step.is(Syntax::Jump))
}

/// `outer` holds the values that the conditions around this node have fixed.
fn push_branches(node: &Node, outer: &[Literal], answers: &mut Vec<Answer>) {
    let mut fixed = outer.to_vec();
    if node.is(Syntax::If)
        && node.operator != "unless"
        && let Some((condition, body)) = node.child(Part::Condition).zip(node.child(Part::Body))
    {
        let alternatives = alternatives(condition);
        for keys in &alternatives {
            answers.extend(answer(node, Choice::ForInput([outer, keys].concat()), body));
        }
        if let [only] = &alternatives[..] {
            fixed.extend_from_slice(only);
        }
    } else if node.is(Syntax::Switch) {
        for case in node.children.iter().filter(|child| child.is(Syntax::Case)) {
            push_case(case, node.child(Part::Value), outer, answers);
        }
    }
    for child in node
        .children
        .iter()
        .filter(|child| !child.is(Syntax::Function))
    {
        let known = if child.part == Part::Body {
            &fixed
        } else {
            outer
        };
        push_branches(child, known, answers);
    }
}

fn push_case(case: &Node, tested: Option<&Node>, outer: &[Literal], answers: &mut Vec<Answer>) {
    let Some(branch) = last_step(case) else {
        return;
    };
    let labels = case
        .children
        .iter()
        .filter(|label| label.start < branch.start);
    let mut choices: Vec<Vec<Literal>> = labels
        .flat_map(|label| constant(label).map_or_else(|| alternatives(label), |keys| vec![keys]))
        .collect();
    if tested.is_some_and(|tested| tested.is(Syntax::List)) {
        choices = vec![choices.concat()];
    }
    for keys in choices {
        answers.extend(answer(
            case,
            Choice::ForInput([outer, &keys].concat()),
            branch,
        ));
    }
}

/// The sets of values for which a condition holds, as far as it compares with constants.
fn alternatives(condition: &Node) -> Vec<Vec<Literal>> {
    if condition.is(Syntax::Call)
        && condition
            .name()
            .is_some_and(|name| EQUALITY_CALLS.contains(&name))
    {
        let receiver = condition
            .child(Part::Callee)
            .and_then(|callee| callee.child(Part::Receiver));
        return condition
            .arguments()
            .chain(receiver)
            .filter_map(constant)
            .take(1)
            .collect();
    }
    let Some((left, right)) = condition
        .child(Part::Left)
        .zip(condition.child(Part::Right))
    else {
        return Vec::new();
    };
    match condition.operator {
        "||" | "or" => [alternatives(left), alternatives(right)].concat(),
        "&&" | "and" => combine(alternatives(left), alternatives(right)),
        "in" if right.is(Syntax::List) => right.children.iter().filter_map(constant).collect(),
        sign if EQUALS.contains(&sign) => constant(right)
            .or_else(|| constant(left))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}

fn combine(left: Vec<Vec<Literal>>, right: Vec<Vec<Literal>>) -> Vec<Vec<Literal>> {
    if left.is_empty() || right.is_empty() {
        return [left, right].concat();
    }
    left.iter()
        .flat_map(|first| {
            right
                .iter()
                .map(move |second| [&first[..], second].concat())
        })
        .take(MAX_ALTERNATIVES)
        .collect()
}

/// The values that the function looks something up in.
fn tables<'a>(routine: &Routine<'a>, product: &Product<'a>) -> Vec<&'a Node<'a>> {
    let locals: HashMap<_, _> = routine.body().filter_map(binding).collect();
    let mut tables: Vec<&Node> = routine
        .body()
        .filter(|node| matches!(node.syntax, Syntax::Index | Syntax::Call))
        .filter(|lookup| lookup.arguments().any(|key| constant(key).is_none()))
        .filter_map(|lookup| {
            lookup
                .child(Part::Callee)
                .unwrap_or(lookup)
                .child(Part::Receiver)
        })
        .map(|table| {
            let bound = table
                .name()
                .and_then(|name| locals.get(name).or(product.globals.get(name)));
            bound.copied().unwrap_or(table)
        })
        .collect();
    tables.sort_by_key(|table| table.start);
    tables.dedup_by_key(|table| table.start);
    tables
}

fn entries(table: &Node) -> Vec<Answer> {
    let items: Vec<&Node> = match table.syntax {
        Syntax::Call => table.arguments().collect(),
        Syntax::Map | Syntax::List | Syntax::Other => table.children.iter().collect(),
        _ => return Vec::new(),
    };
    if table.chain() == ["Map", "of"] {
        return items
            .chunks_exact(2)
            .filter_map(|pair| entry(pair[0], pair[1]))
            .collect();
    }
    let mut found = Vec::new();
    for item in items {
        let operands: Vec<&Node> = item
            .children
            .iter()
            .filter(|child| child.part != Part::Callee)
            .collect();
        if let [key, value] = operands[..]
            && !are_rows(key, value)
            && let Some(answer) = entry(key, value)
        {
            found.push(answer);
        } else {
            found.extend(entries(item));
        }
    }
    found
}

/// Two rows of a table, which would otherwise read as one key and its value.
fn are_rows(first: &Node, second: &Node) -> bool {
    first.part == Part::Item && first.children.len() == 2 && second.children.len() == 2
}

fn entry(key: &Node, value: &Node) -> Option<Answer> {
    let keys = match key.syntax {
        Syntax::Identifier if key.part == Part::Key => vec![Literal::Text(key.text.to_owned())],
        // C#'s `[key] = value`.
        Syntax::Index if key.child(Part::Receiver).is_none() => literals(key),
        _ => constant(key)?,
    };
    answer(key, Choice::ForInput(keys), value)
}

fn by_call_count(routine: &Routine, product: &Product) -> Option<Answer> {
    let step = routine.body().find(|node| {
        matches!(node.operator, "++" | "+=")
            || node.is(Syntax::Call) && node.name().is_some_and(|name| STEPS.contains(&name))
    })?;
    let ignores_input = routine.parameters().next().is_some()
        && !routine
            .node
            .statements()
            .iter()
            .any(|code| routine.reads_parameter(code));
    let counter = identifiers(step).find(|name| has_word(name, CALL_COUNTERS));
    let mut result = Vec::new();
    if ignores_input {
        let used = routine
            .body()
            .filter_map(|node| product.globals.get(node.text).copied());
        result.extend(
            routine
                .node
                .statements()
                .iter()
                .chain(used)
                .flat_map(literals),
        );
    } else {
        let counter = counter?;
        for branch in routine.body().filter(|node| node.is(Syntax::If)) {
            let condition = branch.child(Part::Condition)?;
            if identifiers(condition).any(|name| name == counter)
                && !alternatives(condition).is_empty()
            {
                result.extend(
                    branch
                        .child(Part::Body)
                        .and_then(outcome)
                        .unwrap_or_default(),
                );
            }
        }
    }
    result.retain(|value| !value.is_trivial());
    (!result.is_empty()).then_some(Answer {
        line: step.line,
        choice: Choice::ByCallCount,
        result,
    })
}
