//! Tests that are newly skipped, focused or allowed to fail.

use std::collections::HashSet;

use super::harm::Harm;
use crate::source::suite::{Condition, Effect, Id, Marker, Test};

pub fn new_focus(old: Option<&Test>, new: &Test) -> Option<Harm> {
    let is_focus = |marker: &&Marker| marker.effect == Effect::Focus;
    let focus = new.markers.iter().find(is_focus)?;
    let was_focused = old.is_some_and(|old| old.markers.iter().any(|marker| is_focus(&marker)));
    (!was_focused).then(|| {
        Harm::sure(
            format!("`{}` leaves out every test but", focus.text),
            focus.line,
        )
    })
}

pub fn compare(old: &Test, new: &Test) -> Option<Harm> {
    let earlier = when_it_passes_unchecked(old);
    let was_ever_skipped = old
        .markers
        .iter()
        .any(|marker| marker.effect.hides_failure());
    let is_wider =
        |marker: &&Marker| marker.effect.hides_failure() && !marker.condition.implies(&earlier);
    let Some(marker) = new
        .markers
        .iter()
        .filter(is_wider)
        .find(|marker| affects_old_assertions(marker, old, new))
    else {
        return newly_expected_error(old, new);
    };
    let verb = match was_ever_skipped {
        _ if marker.condition.is_always() => "switches off",
        true if count_skips(new) <= count_skips(old) => "has a new condition, which can skip",
        _ => "can now skip",
    };
    Some(Harm::sure(format!("`{}` {verb}", marker.text), marker.line))
}

/// Whether each early return of the new test happens only where the old one skipped or returned.
pub fn returns_as_before(old: &Test, new: &Test) -> bool {
    let earlier = when_it_passes_unchecked(old);
    let mut returns = new
        .markers
        .iter()
        .filter(|marker| marker.effect == Effect::Return)
        .peekable();
    returns.peek().is_some() && returns.all(|marker| marker.condition.implies(&earlier))
}

fn when_it_passes_unchecked(test: &Test) -> Condition {
    // A `return` at the end of a test avoids nothing.
    let avoids = |marker: &&Marker| {
        marker.effect.hides_failure()
            || marker.effect == Effect::Return && !marker.condition.is_always()
    };
    Condition::Any(
        test.markers
            .iter()
            .filter(avoids)
            .map(|marker| marker.condition.clone())
            .collect(),
    )
}

fn count_skips(test: &Test) -> usize {
    test.markers
        .iter()
        .filter(|marker| marker.effect.hides_failure())
        .count()
}

/// A skip after all that the test used to check guards only what is new.
fn affects_old_assertions(marker: &Marker, old: &Test, new: &Test) -> bool {
    // An attribute such as `#[should_panic]` stands first, but is checked last.
    let is_declared = |line| {
        let mut markers = new.markers.iter();
        markers.any(|it| it.effect == Effect::ExpectError && it.line == line)
    };
    let before_it = new
        .assertions
        .iter()
        .filter(|assertion| assertion.line < marker.line && !is_declared(assertion.line));
    !new.lines.contains(&marker.line) || before_it.count() < old.assertions.len().max(1)
}

fn newly_expected_error(old: &Test, new: &Test) -> Option<Harm> {
    let expects_error = |marker: &&Marker| marker.effect == Effect::ExpectError;
    let marker = new.markers.iter().find(expects_error)?;
    let claims: HashSet<Id> = old.assertions.iter().map(|it| it.claim.id()).collect();
    let still_asserts = new
        .assertions
        .iter()
        .any(|it| it.line != marker.line && claims.contains(&it.claim.id()));
    (still_asserts && !old.markers.iter().any(|marker| expects_error(&marker))).then(|| {
        Harm::sure(
            format!("`{}` turns a failure into a pass in", marker.text),
            marker.line,
        )
    })
}
