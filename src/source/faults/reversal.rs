//! Takes back one small edit. Of all faults this is the likeliest, since the code once had it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::candidates::Statement;
use super::{Edit, Fault, Operation, arid};
use crate::base::text;
use crate::source::behaviour::{Behaviour, Difference};
use crate::source::tree::{Node, Syntax};

/// On each side. A larger edit is better broken line by line.
const MAX_LINES: usize = 3;
/// Each costs a parse of the file.
const MAX_REVERSALS: usize = 20;

pub fn find(edit: &Edit, before: &Node, after: &Node, fertile: &[Statement]) -> Vec<Fault> {
    let (old_starts, new_starts) = (line_starts(edit.before), line_starts(edit.after));
    let mut current = Behaviour::default();
    current.add(after, edit.inline_tests);

    let hunks = text::hunks(edit.before, edit.after).into_iter();
    let small = hunks.filter(|hunk| {
        [&hunk.before, &hunk.after]
            .iter()
            .all(|lines| (1..=MAX_LINES).contains(&lines.len()))
    });
    let mut faults = Vec::new();
    for hunk in small.take(MAX_REVERSALS) {
        let old = old_starts[hunk.before.start]..old_starts[hunk.before.end];
        let span = new_starts[hunk.after.start]..new_starts[hunk.after.end];
        let Some(statement) = fertile
            .iter()
            .rfind(|statement| statement.span.start < span.end && span.start < statement.span.end)
        else {
            continue;
        };
        let fault = Fault {
            line: hunk.after.start + 1,
            replacement: edit.before[old.clone()].to_owned(),
            description: describe(&decisions(before, &old), &decisions(after, &span)),
            covers: span.clone(),
            span,
            scopes: statement.scopes.clone(),
            operation: Operation::TakeBack,
            disables: None,
        };
        if decisions(before, &old) != decisions(after, &fault.span)
            && alters(&fault, edit, &current)
        {
            faults.push(fault);
        }
    }
    faults
}

/// With the end of the text as one more.
fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some(*offset)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Whether the file still parses with the fault, and is more than a refactoring of what it is now.
fn alters(fault: &Fault, edit: &Edit, current: &Behaviour) -> bool {
    let broken = Fault::apply([fault], edit.after);
    let Some(tree) = crate::source::parse(edit.path, &broken)
        .ok()
        .filter(|tree| tree.errors.is_empty())
    else {
        return false;
    };
    let shift = |offset: usize| {
        if offset < fault.span.end {
            offset
        } else {
            offset + fault.replacement.len() - fault.span.len()
        }
    };
    let inline_tests: Vec<Range<usize>> = edit
        .inline_tests
        .iter()
        .map(|span| shift(span.start)..shift(span.end))
        .collect();
    let mut reverted = Behaviour::default();
    reverted.add(&tree.root, &inline_tests);
    let least = if edit.is_meant_to_alter {
        Difference::NewLogic
    } else {
        Difference::OperatorOnly
    };
    reverted.difference(current) >= least
}

/// The operators and values in these bytes, apart from messages. An edit that keeps them is a renaming.
fn decisions<'a>(root: &Node<'a>, span: &Range<usize>) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let is_inside = span.contains(&node.start);
        if node.is_literal() && is_inside && !node.text.contains(' ') {
            found.insert(node.string_value().unwrap_or(node.text));
        } else if node.start < span.end
            && span.start < node.span().end
            && !arid::is_arid(node)
            && !arid::holds_message(node)
        {
            found.extend(
                (is_inside && matches!(node.syntax, Syntax::Binary | Syntax::Unary))
                    .then_some(node.operator),
            );
            pending.extend(&node.children);
        }
    }
    found
}

fn describe(old: &BTreeSet<&str>, new: &BTreeSet<&str>) -> String {
    let is_sign = |word: &str| !word.is_empty() && word.chars().all(|c| "<>=!+-*/&|".contains(c));
    match (
        &old.difference(new).collect::<Vec<_>>()[..],
        &new.difference(old).collect::<Vec<_>>()[..],
    ) {
        ([was], [is]) if is_sign(was) && is_sign(is) => format!("with `{was}` in place of `{is}`"),
        _ => "with this edit taken back".to_owned(),
    }
}
