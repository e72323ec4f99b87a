//! Follows the arguments and guards of hazards back to the functions and fields that they come from.

use std::collections::HashSet;
use std::ops::Range;

use super::program::{Meaning, Program};
use super::reference::{Reference, receiver_of};
use super::{Paths, Piece};
use crate::source::tree::{Node, Syntax};

/// Each guess brings in namesakes that have nothing to do with the hazard, and a few more would bring in the whole program.
const MAX_GUESSES: usize = 2;

struct Search<'s, 't, 'a> {
    program: &'s Program<'t, 'a>,
    paths: &'s Paths<'t, 'a>,
    /// The pieces whose sources are yet to be found.
    pending: Vec<Piece<'t, 'a>>,
    seen: HashSet<(usize, Range<usize>)>,
    resolved: HashSet<(usize, Reference<'a>)>,
    /// Followed once nothing surer is left.
    guesses: Vec<Meaning<'a>>,
    feeders: HashSet<usize>,
}

/// The places of the units that decide whether a hazard runs, or on what.
pub fn find<'t, 'a>(program: &Program<'t, 'a>, paths: &Paths<'t, 'a>) -> HashSet<usize> {
    let mut search = Search {
        program,
        paths,
        pending: Vec::new(),
        seen: HashSet::new(),
        resolved: HashSet::new(),
        guesses: Vec::new(),
        feeders: HashSet::new(),
    };
    for &(place, hazard) in &paths.hazards {
        hazard.arguments().for_each(|it| search.add(place, it));
    }
    for &(place, call) in paths.callers.values().flatten().chain(&paths.hazards) {
        if let Some(receiver) = receiver_of(call) {
            search.add(place, receiver);
        }
        search.add_guards(place, call);
    }
    search.follow_all();
    for _ in 0..MAX_GUESSES {
        for guess in std::mem::take(&mut search.guesses) {
            search.add_feeders(guess);
        }
        search.follow_all();
    }
    search.feeders
}

impl<'t, 'a> Search<'_, 't, 'a> {
    fn add(&mut self, place: usize, piece: &'t Node<'a>) {
        if self.seen.insert((place, piece.span())) {
            self.pending.push((place, piece));
        }
    }

    /// A guard is a condition, or an earlier call of a function that may throw or exit.
    fn add_guards(&mut self, place: usize, guarded: &Node) {
        let Self { program, .. } = *self;
        let unit = &program.units[place];
        // A test's calls and assertions before its clean-up are what it tests.
        let is_product = program.files[unit.file].is_product;
        for branch in unit.control.guards_of(guarded) {
            if is_product || !branch.node.is(Syntax::Assert) {
                self.add(place, branch.condition);
            }
        }
        let calls = unit.control.bare_calls_before(guarded);
        for call in calls.filter(|call| is_product && !std::ptr::eq(*call, guarded)) {
            let callees = program.run_by(unit, call);
            if callees
                .iter()
                .any(|&it| program.units[it].control.can_refuse)
            {
                self.add(place, call);
            }
        }
    }

    fn follow_all(&mut self) {
        while let Some(piece) = self.pending.pop() {
            self.follow(piece);
        }
    }

    fn follow(&mut self, (place, piece): Piece<'t, 'a>) {
        let Self { program, paths, .. } = *self;
        let unit = &program.units[place];
        let sources = unit.sources_of(piece);
        for &(caller, call) in paths.callers.get(&place).into_iter().flatten() {
            for argument in unit.arguments_for(&sources.locals, call) {
                self.add(caller, argument);
            }
        }
        for reference in sources.outer {
            if self.resolved.insert((place, reference)) {
                let meaning = program.resolve(unit, reference);
                match meaning.is_guess {
                    true => self.guesses.push(meaning),
                    false => self.add_feeders(meaning),
                }
            }
        }
    }

    fn add_feeders(&mut self, Meaning { name, places, .. }: Meaning) {
        for place in places {
            let unit = &self.program.units[place];
            self.feeders.insert(place);
            if unit.name == Some(name) {
                self.add(place, unit.node);
            }
            for (_, store) in unit.stores().filter(|(stored, _)| stored.name == name) {
                self.add(place, store);
                for branch in unit.control.guards_of(store) {
                    self.add(place, branch.condition);
                }
            }
        }
    }
}
