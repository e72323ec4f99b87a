//! Finds the code that guards or feeds a deletion, a process or a request.
//!
//! Broken code runs with the user's rights, so that code is never broken. Where a name may mean
//! several things, all of them are left alone.

mod control;
mod feeders;
mod imports;
mod operations;
mod program;
mod reference;
#[cfg(test)]
mod tests;
mod unit;

use std::collections::HashMap;
use std::ops::Range;

use crate::source::Role;
use crate::source::tree::{Node, Syntax};
use imports::Imports;
use program::Program;

#[derive(Default)]
pub struct Hazards {
    untouchable: HashMap<String, Vec<Range<usize>>>,
    /// How many files were too large or too deep to parse.
    pub unread_files: usize,
}

/// A piece of code, and the place of the unit that it is in.
type Piece<'t, 'a> = (usize, &'t Node<'a>);

/// The calls that are hazards, and those that lead to them.
struct Paths<'t, 'a> {
    hazards: Vec<Piece<'t, 'a>>,
    /// For each unit that reaches a hazard, the calls of it.
    callers: HashMap<usize, Vec<Piece<'t, 'a>>>,
}

impl Hazards {
    /// A cheap test of whether the text spells a hazard in a usual way.
    pub fn may_be_in(text: &str) -> bool {
        operations::may_be_in(text)
    }

    /// Follows hazards through these files, each a path and a text.
    pub fn among<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut hazards = Self::default();
        let mut parse = |(path, text)| {
            let tree = crate::source::parse(path, text).ok();
            hazards.unread_files += usize::from(tree.is_none());
            Some((path, tree?.root))
        };
        let (suspects, others): (Vec<_>, Vec<_>) = (files.into_iter())
            .partition(|(path, text)| Role::of(path) == Role::Source || Self::may_be_in(text));
        let mut roots: Vec<_> = suspects.into_iter().filter_map(&mut parse).collect();
        // Many libraries have no hazard, and their tests are most of their text.
        if !roots.iter().any(|(path, root)| holds_hazard(path, root)) {
            return hazards;
        }
        roots.extend(others.into_iter().filter_map(parse));
        let program = Program::of(&roots);
        let paths = Paths::through(&program);
        let mut places = feeders::find(&program, &paths);
        places.extend(paths.callers.keys());

        for unit in places.into_iter().map(|place| &program.units[place]) {
            let path = program.files[unit.file].path.to_owned();
            let spans = hazards.untouchable.entry(path).or_default();
            spans.push(unit.node.span());
        }
        hazards
    }

    /// The bytes of a file that must stay as they are.
    pub(super) fn spans_in(&self, path: &str) -> &[Range<usize>] {
        self.untouchable.get(path).map_or(&[], Vec::as_slice)
    }
}

fn holds_hazard(path: &str, root: &Node) -> bool {
    let imports = Imports::of(root);
    let mut calls = root.descendants().filter(|node| node.is(Syntax::Call));
    calls.any(|call| operations::is_hazard(call, path, &imports))
}

impl<'t, 'a> Paths<'t, 'a> {
    fn through(program: &Program<'t, 'a>) -> Self {
        let mut hazards = Vec::new();
        let mut calls_of: HashMap<usize, Vec<Piece>> = HashMap::new();
        for (place, unit) in program.units.iter().enumerate() {
            let file = &program.files[unit.file];
            for call in unit.calls() {
                if call.is(Syntax::Call) && operations::is_hazard(call, file.path, &file.imports) {
                    hazards.push((place, call));
                }
                for callee in program.run_by(unit, call) {
                    calls_of.entry(callee).or_default().push((place, call));
                }
            }
        }
        let mut callers = HashMap::new();
        let mut pending: Vec<usize> = hazards.iter().map(|(place, _)| *place).collect();
        while let Some(place) = pending.pop() {
            callers.entry(place).or_insert_with(|| {
                let calls = calls_of.remove(&place).unwrap_or_default();
                pending.extend(calls.iter().map(|(caller, _)| caller));
                calls
            });
        }
        Self { hazards, callers }
    }
}
