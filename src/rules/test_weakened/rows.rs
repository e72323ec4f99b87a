//! Compares the tables of cases that a test runs over.

use std::collections::HashSet;

use super::harm::{Certainty, Harm};
use super::pairing::Pairing;
use super::{Context, claims};
use crate::source::suite::{Id, Test, Value};

const MAX_CELLS_SHOWN: usize = 8;

pub fn changed<'a>(old: Option<&'a Test>, new: &'a Test) -> Pairing<&'a Value> {
    let mut rows = Pairing::new(old.into_iter().flat_map(Test::rows), new.rows());
    rows.by(|row| Some(row.id)).pairs.clear();
    rows
}

pub fn compare(old: &Test, new: &Test, context: &Context) -> Option<Harm> {
    let mut rows = changed(Some(old), new);
    let harm = |what: &str, row: &Value, certainty| Harm {
        excerpt: Some(Vec::from_iter(row.literals().take(MAX_CELLS_SHOWN)).join(", ")),
        certainty,
        ..Harm::sure(what, new.line())
    };
    if rows.gained.len() >= rows.lost.len() {
        rows.by(inputs);
        let (_, row) = rows
            .pairs
            .iter()
            .find(|(was, is)| claims::has_other_literals(was, is))?;
        let is_unexplained = !context.product.has_changed() && !context.has_new_fixtures;
        return is_unexplained.then(|| {
            harm(
                "an expected value is rewritten, though no source changes, in",
                row,
                Certainty::Likely,
            )
        });
    }
    if new.has_unread_table() && !old.has_unread_table() {
        return None;
    }
    let remaining: HashSet<Id> = new.rows().map(|row| row.id).collect();
    let is_unrolled = remaining.is_empty() && new.assertions.len() > old.assertions.len();
    let row = rows.lost.iter().find(|row| {
        let is_spelt_out = is_unrolled && row.literals().all(|it| new.literals.contains(it));
        !(is_spelt_out
            || remaining.contains(&row.id)
            || context.gains.has_row(row)
            || context.product.removes_any(row.names()))
    })?;
    let is_explained = context
        .product
        .takes_away_any(row.literals().chain(row.names()))
        || context.product.has_changed() && !rows.gained.is_empty();
    let certainty = if is_explained {
        Certainty::Doubtful
    } else {
        Certainty::Likely
    };
    Some(harm("cases were removed from the table of", row, certainty))
}

/// All the cells of a row but the last, which by custom is the expected value.
fn inputs(row: &Value) -> Option<Id> {
    let (_, inputs) = row
        .operands
        .split_last()
        .filter(|(_, inputs)| !inputs.is_empty())?;
    Some(Id::of(Vec::from_iter(inputs.iter().map(|cell| cell.id))))
}
