//! The tables of cases that a test runs over.

use super::{Frameworks, Value, markers};
use crate::source::tree::Syntax;

/// Methods and functions through which a loop sees every row.
const ITERATORS: &[&str] = &[
    "iter",
    "into_iter",
    "enumerate",
    "entries",
    "items",
    "values",
    "stream",
    "cloned",
    "copied",
    "freeze",
    "each",
];
/// These leave rows out.
const FILTERS: &[&str] = &[
    "slice",
    "take",
    "skip",
    "filter",
    "first",
    "drop",
    "limit",
    "Take",
    "Skip",
    "array_slice",
];
/// Methods that run a block for each row.
pub const LOOPS: &[&str] = &[
    "forEach",
    "each",
    "each_with_index",
    "each_pair",
    "for_each",
    "ForEach",
];

pub fn rows(table: &Value) -> &[Value] {
    if table.is_collection() {
        &table.operands
    } else {
        &[]
    }
}

/// The table that a loop runs over. It is empty if the code picks among its rows.
pub fn of_iterable(iterable: &Value) -> Value {
    let source = iterable
        .receiver
        .iter()
        .chain(&iterable.operands)
        .find(|part| part.is_collection() || part.is(Syntax::Call));
    let label = iterable.label.as_str();
    match source {
        _ if iterable.is_collection() => iterable.clone(),
        Some(source) if ITERATORS.contains(&label) => of_iterable(source),
        Some(source)
            if (FILTERS.contains(&label) || iterable.is(Syntax::Index))
                && !rows(&of_iterable(source)).is_empty() =>
        {
            Value::list(Vec::new())
        }
        _ => iterable.clone(),
    }
}

/// The table among the arguments of `parametrize`, `each` and their like.
pub fn of_source(source: &Value, frameworks: &Frameworks) -> Value {
    let arguments: Vec<&Value> = source
        .arguments()
        .filter(|it| !it.is(Syntax::Lambda))
        .collect();
    let named = source
        .operands
        .iter()
        .find_map(|pair| pair.operands.first().filter(|_| pair.is(Syntax::Pair)));
    let table = match (&arguments[..], named) {
        ([template], _) if template.text().is_some_and(|text| text.contains('|')) => {
            return of_template(template);
        }
        // pytest names the columns first.
        ([_, table, ..], _) if source.label == "parametrize" => of_iterable(table),
        (&[table], _) | (&[], Some(table)) => of_iterable(table),
        _ => Value::list(arguments.into_iter().cloned().collect()),
    };
    if !table.is(Syntax::List) {
        return table;
    }
    Value::list(
        table
            .operands
            .iter()
            .filter_map(|row| Some(running_row(row, frameworks)?.written_at(row.offset)))
            .collect(),
    )
}

/// Jest's table in a template: a line of headings, then the cells of each row.
fn of_template(template: &Value) -> Value {
    let headings = template
        .label
        .lines()
        .find(|line| line.contains('|'))
        .unwrap_or_default();
    let rows = template.operands.chunks(headings.split('|').count());
    Value::list(rows.map(|cells| Value::list(cells.to_vec())).collect())
}

/// `pytest.param(1, 2, id="a")` is the row `(1, 2)`, unless its marks switch it off.
fn running_row(row: &Value, frameworks: &Frameworks) -> Option<Value> {
    if !row.is(Syntax::Call) || row.label != "param" {
        return Some(row.clone());
    }
    let marks = row
        .entry("marks")
        .into_iter()
        .flat_map(|marks| std::iter::once(marks).chain(rows(marks)));
    let mut markers = marks.flat_map(|mark| markers::of_attribute(frameworks, mark, 0));
    if markers.any(|marker| marker.condition.is_always()) {
        return None;
    }
    let mut cells: Vec<Value> = row.arguments().cloned().collect();
    if cells.len() == 1 {
        cells.pop()
    } else {
        Some(Value::list(cells))
    }
}
