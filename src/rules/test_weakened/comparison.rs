//! Compares each test with what it became.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use super::Loss;
use super::inventory::{Inventory, Located};
use super::lookalikes::Lookalikes;
use super::pairing::{self, kept};
use super::removed_code::RemovedCode;
use crate::git::ChangeSet;
use crate::source::layout::Language;
use crate::source::test_suite::{Assertion, Condition, Effect, Reach, Strength, Test};

/// What happened, on which line, and the code that shows it.
type Harm = (String, usize, Option<String>);

/// What the change adds to the tests anywhere, which is where something lost may have gone.
#[derive(Default)]
struct Gains<'a> {
    assertions: HashSet<&'a str>,
    rows: HashSet<&'a str>,
    /// Tests that are new, or that gained assertions or rows.
    tests: Vec<&'a Test>,
    lookalikes: OnceCell<Lookalikes<'a>>,
}

pub fn losses<'a>(inventory: &'a Inventory, change: &'a ChangeSet) -> Vec<Loss<'a>> {
    let Inventory { before, after, .. } = inventory;
    let successors = pairing::successors(before, after);
    let pairs = || {
        before
            .iter()
            .zip(&successors)
            .filter_map(|(old, new)| Some((old, &after[(*new)?])))
    };
    let mut origins = vec![None; after.len()];
    before
        .iter()
        .zip(&successors)
        .for_each(|(old, new)| new.iter().for_each(|new| origins[*new] = Some(&old.test)));
    let removed = LazyCell::new(|| {
        RemovedCode::of(
            change,
            pairs().map(|(old, new)| (&old.test.names, &new.test.names)),
        )
    });
    let is_obsolete = |names: &BTreeSet<String>| removed.is_used_by(names);

    let (mut gains, mut losses, nothing) = (Gains::default(), Vec::new(), Test::default());
    let mut report = |at: &'a Located, is_gone, (what, line, excerpt): Harm| {
        losses.push(Loss {
            path: &at.file.path,
            line,
            is_gone,
            test: &at.test.name,
            what,
            excerpt,
        });
    };
    for (new, old) in after.iter().zip(origins) {
        let old = old.unwrap_or(&nothing);
        gains.add(old, &new.test);
        let is_focused = old
            .markers
            .iter()
            .any(|marker| marker.effect == Effect::Focus);
        if let Some(focus) = new
            .test
            .markers
            .iter()
            .find(|marker| marker.effect == Effect::Focus && !is_focused)
        {
            report(
                new,
                false,
                (
                    format!("`{}` leaves out every test but", focus.text),
                    focus.line,
                    None,
                ),
            );
        }
    }
    for (old, new) in pairs().filter(|(old, _)| !is_skipped(&old.test)) {
        let compares_bodies = !matches!(
            Language::of(&new.file.path),
            Some(Language::Ruby | Language::CSharp | Language::Php)
        );
        let (was, is) = (&old.test, &new.test);
        let in_body = || {
            assertions(was, is, &gains, &is_obsolete)
                .or_else(|| rows(was, is, &gains, &is_obsolete))
        };
        if let Some(harm) = markers(was, is)
            .or_else(|| wider_skip(was, is))
            .or_else(|| compares_bodies.then(in_body).flatten())
        {
            report(new, false, harm);
        }
    }
    let (collected, uncollected) = (by_file(after), by_file(&inventory.uncollected));
    for (old, _) in before
        .iter()
        .zip(&successors)
        .filter(|(old, new)| new.is_none() && !is_skipped(&old.test))
    {
        let path = old.file.path.as_str();
        let has_twin = || {
            collected
                .get(path)
                .into_iter()
                .flatten()
                .any(|new| is_same(&old.test, new))
        };
        if gains.cover(&old.test)
            || has_twin()
            || is_obsolete(&old.test.names)
            || removed.took_along(old.file, change)
        {
            continue;
        }
        match uncollected
            .get(path)
            .into_iter()
            .flatten()
            .find(|other| pairing::likeness(&old.test, other) >= 1.0)
        {
            Some(found) => report(
                old,
                false,
                ("the runner no longer collects".into(), found.line, None),
            ),
            None => report(
                old,
                true,
                ("this change removes the test".into(), old.test.line, None),
            ),
        }
    }
    losses
}

fn by_file<'a>(tests: &'a [Located]) -> HashMap<&'a str, Vec<&'a Test>> {
    let mut files: HashMap<_, Vec<_>> = HashMap::new();
    tests
        .iter()
        .for_each(|Located { file, test }| files.entry(file.path.as_str()).or_default().push(test));
    files
}

fn is_skipped(test: &Test) -> bool {
    test.markers
        .iter()
        .any(|marker| marker.effect == Effect::Skip)
}

/// Whether `other` checks all that `test` does, on the same values.
fn is_same(test: &Test, other: &Test) -> bool {
    !is_skipped(other)
        && !test.assertions.is_empty()
        && test.literals.is_subset(&other.literals)
        && test.names.is_subset(&other.names)
        && without(&test.assertions, &other.assertions, is_unchanged).is_empty()
}

fn is_unchanged(old: &Assertion, new: &Assertion) -> bool {
    old.text == new.text && new.reach <= old.reach && new.strength >= old.strength
}

fn counts(assertion: &Assertion) -> bool {
    assertion.strength > Strength::Trivial && assertion.reach < Reach::NotAwaited
}

/// The items that are left when each of `others` cancels one that it matches.
fn without<'a, T>(items: &'a [T], others: &[T], matches: impl Fn(&T, &T) -> bool) -> Vec<&'a T> {
    let mut free: Vec<&T> = others.iter().collect();
    let mut cancel = |item: &T| {
        free.iter()
            .position(|other| matches(item, other))
            .map(|at| free.remove(at))
    };
    items.iter().filter(|item| cancel(item).is_none()).collect()
}

impl<'a> Gains<'a> {
    fn add(&mut self, old: &Test, new: &'a Test) {
        if is_skipped(new) {
            return;
        }
        let mut assertions = without(&new.assertions, &old.assertions, |new, old| {
            new.text == old.text
        });
        assertions.retain(|assertion| counts(assertion));
        let rows = without(&new.rows, &old.rows, |new, old| new.text == old.text);
        if !assertions.is_empty()
            || !rows.is_empty()
            || old.name.is_empty() && new.assertions.is_empty()
        {
            self.tests.push(new);
        }
        self.assertions
            .extend(assertions.iter().map(|assertion| assertion.text.as_str()));
        self.rows.extend(rows.iter().map(|row| row.text.as_str()));
    }

    fn lookalikes(&self) -> &Lookalikes<'a> {
        self.lookalikes
            .get_or_init(|| Lookalikes::new(self.tests.iter().copied().enumerate()))
    }

    /// Whether a test that is gone was split up, merged into another or turned into rows.
    fn cover(&self, old: &Test) -> bool {
        let alike: Vec<&Test> = self
            .lookalikes()
            .of(old)
            .into_iter()
            .map(|index| self.tests[index])
            .collect();
        let heirs = alike
            .iter()
            .filter(|new| kept(&old.names, &new.names) >= 0.5 || calls_alike(old, new));
        let literals: BTreeSet<String> = heirs
            .clone()
            .flat_map(|new| new.literals.intersection(&old.literals))
            .cloned()
            .collect();
        let strongest = |test: &Test| {
            test.assertions
                .iter()
                .map(|assertion| assertion.strength.min(Strength::Partial))
                .max()
        };
        let is_as_strong = heirs.clone().any(|new| {
            strongest(new) >= strongest(old) || new.assertions.is_empty() && !new.calls.is_empty()
        });
        let is_identified = !old.literals.is_empty()
            || heirs.clone().any(|new| kept(&old.names, &new.names) >= 0.8);
        // A long test may lose a message or a label on the way.
        is_as_strong && is_identified && kept(&old.literals, &literals) >= 0.8
    }

    fn have_values(&self, literals: &BTreeSet<String>, except: &Test) -> bool {
        let alike = self
            .lookalikes()
            .sharing(literals.iter().map(String::as_str));
        let mut others = alike
            .into_iter()
            .map(|index| self.tests[index])
            .filter(|test| !std::ptr::eq(*test, except));
        !literals.is_empty() && others.any(|test| literals.is_subset(&test.literals))
    }
}

fn calls_alike(old: &Test, new: &Test) -> bool {
    !new.rows.is_empty() && old.names.intersection(&new.names).count() >= 2
}

fn markers(old: &Test, new: &Test) -> Option<Harm> {
    let count = |test: &Test, effect| {
        test.markers
            .iter()
            .filter(|marker| marker.effect == effect)
            .count()
    };
    let still_asserts = || {
        new.assertions
            .iter()
            .any(|new| old.assertions.iter().any(|old| old.text == new.text))
    };
    let added = without(&new.markers, &old.markers, |new, old| {
        new.text == old.text && new.effect == old.effect
    });
    added
        .into_iter()
        .filter(|marker| count(new, marker.effect) > count(old, marker.effect))
        .find_map(|marker| {
            let verb = match marker.effect {
                Effect::Skip => "switches off",
                Effect::SkipSometimes => "can now skip",
                Effect::ExpectPanic if still_asserts() => "turns a failure into a pass in",
                _ => return None,
            };
            Some((format!("`{}` {verb}", marker.text), marker.line, None))
        })
}

fn wider_skip(old: &Test, new: &Test) -> Option<Harm> {
    let earlier = old
        .markers
        .iter()
        .filter(|marker| marker.effect == Effect::SkipSometimes);
    let earlier = Condition::Any(
        earlier
            .map(|marker| marker.condition.clone())
            .collect::<Option<_>>()?,
    );
    let wider = new.markers.iter().find(|marker| {
        marker.effect == Effect::SkipSometimes
            && marker
                .condition
                .as_ref()
                .is_some_and(|now| !now.implies(&earlier))
    })?;
    Some((
        format!("`{}` has a new condition, which can skip", wider.text),
        wider.line,
        None,
    ))
}

fn assertions(
    old: &Test,
    new: &Test,
    gains: &Gains,
    is_obsolete: &dyn Fn(&BTreeSet<String>) -> bool,
) -> Option<Harm> {
    let mut lost = without(&old.assertions, &new.assertions, is_unchanged);
    let mut gained = without(&new.assertions, &old.assertions, |new, old| {
        is_unchanged(old, new)
    });
    // That a value exists goes without saying once its content is checked.
    let is_implied = |was: &Assertion| {
        let examines = |is: &Assertion| {
            is.subject
                .strip_prefix(&was.subject)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        was.strength == Strength::Vague
            && !was.subject.is_empty()
            && new
                .assertions
                .iter()
                .any(|is| is.strength == Strength::Exact && is.reach <= was.reach && examines(is))
    };
    lost.retain(|assertion| counts(assertion) && !is_implied(assertion));
    let harm = |what: &str, at: &Assertion| Some((what.to_owned(), at.line, Some(at.text.clone())));
    let mut unanswered = Vec::new();
    for was in lost {
        let is_as_good = |is: &Assertion| !is.is_weaker_than(was) && is.reach <= was.reach;
        if let Some(at) = gained
            .iter()
            .position(|is| is.subject == was.subject && is_as_good(is))
        {
            gained.remove(at);
        } else if let Some(is) = gained
            .iter()
            .find(|is| is.subject == was.subject && is.reach > was.reach)
        {
            return harm(obstacle(is.reach), is);
        } else if !(gains.assertions.contains(was.text.as_str())
            || is_obsolete(&was.names)
            || is_absorbed(was, old, new))
        {
            unanswered.push(was);
        }
    }
    let first = *unanswered.first()?;
    for was in &unanswered {
        let is_related = |is: &&&Assertion| {
            is.subject == was.subject
                || !is.subject.is_empty()
                    && (was.subject.starts_with(&is.subject)
                        || is.subject.starts_with(&was.subject))
        };
        let related: Vec<_> = gained.iter().filter(is_related).collect();
        // Several narrower checks can stand in for one, if they keep its values.
        let is_split = related.len() > 1 && was.literals.is_subset(&new.literals);
        if let Some(is) = related
            .first()
            .filter(|_| !is_split && related.iter().all(|is| is.is_weaker_than(was)))
        {
            return harm(
                if is.strength == Strength::Trivial {
                    CANNOT_FAIL
                } else {
                    WEAKER
                },
                is,
            );
        }
    }
    // A copy of the line above replaces nothing.
    let is_repeated = |is: &Assertion| {
        let repeats = |pair: &[Assertion]| {
            pair.iter().all(|it| it.text == is.text) && pair[1].line == pair[0].line + 1
        };
        old.assertions.iter().any(|was| was.text == is.text)
            && new.assertions.windows(2).any(repeats)
    };
    gained.retain(|is| !is_repeated(is));
    let (useful, useless): (Vec<&Assertion>, Vec<_>) =
        gained.into_iter().partition(|is| counts(is));
    let keeps_values = unanswered
        .iter()
        .all(|was| was.literals.is_subset(&new.literals));
    let is_new_helper = |(name, _): &(String, Reach)| {
        !old.names.contains(name)
            && ["check", "valid", "ensure", "must", "should"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
    };
    if useful.iter().all(|is| is.strength == Strength::Vague)
        && unanswered.iter().any(|was| was.strength > Strength::Vague)
        && let Some(is) = useful.first()
    {
        return harm(WEAKER, is);
    }
    if useful.len() >= unanswered.len()
        || keeps_values && (!useful.is_empty() || new.calls.iter().any(is_new_helper))
        || unanswered
            .iter()
            .all(|was| gains.have_values(&was.literals, new))
    {
        return None;
    }
    match useless.first() {
        Some(is) if is.strength == Strength::Trivial => harm(CANNOT_FAIL, is),
        Some(is) => harm(obstacle(is.reach), is),
        None => Some((
            "an assertion was dropped from".into(),
            new.line,
            Some(first.text.clone()),
        )),
    }
}

/// Whether the text that an assertion looked for is now part of a longer one, as in `raises(.., match=..)`.
fn is_absorbed(was: &Assertion, old: &Test, new: &Test) -> bool {
    let demanding = || {
        new.assertions
            .iter()
            .filter(|is| counts(is) && !is.is_weaker_than(was))
    };
    let is_kept = |text: &String| {
        let mut fresh = demanding().flat_map(|is| is.literals.difference(&old.literals));
        text.len() > 3 && fresh.any(|longer| longer.to_lowercase().contains(&text.to_lowercase()))
    };
    was.strength == Strength::Partial
        && !was.literals.is_empty()
        && was.literals.iter().all(is_kept)
}

const CANNOT_FAIL: &str = "an assertion can no longer fail in";
const WEAKER: &str = "an assertion became weaker in";

fn obstacle(reach: Reach) -> &'static str {
    match reach {
        Reach::Always | Reach::Conditional => "an assertion now runs only under a condition in",
        Reach::AfterReturn | Reach::AfterConditionalReturn => {
            "an early return passes over assertions in"
        }
        Reach::Never => "an assertion is never reached in",
        Reach::NotAwaited => "an assertion is no longer awaited in",
        Reach::Swallowed => "a failed assertion is now caught and ignored in",
    }
}

fn rows(
    old: &Test,
    new: &Test,
    gains: &Gains,
    is_obsolete: &dyn Fn(&BTreeSet<String>) -> bool,
) -> Option<Harm> {
    if new.rows.len() >= old.rows.len() || new.has_unread_table && !old.has_unread_table {
        return None;
    }
    let mut lost = without(&old.rows, &new.rows, |old, new| old.text == new.text);
    lost.retain(|row| {
        let words = row
            .text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .map(String::from)
            .collect();
        let is_spelled_out = new.rows.is_empty()
            && new.assertions.len() > old.assertions.len()
            && row.literals.is_subset(&new.literals);
        let is_duplicate = new.rows.iter().any(|other| other.text == row.text);
        let has_moved =
            gains.rows.contains(row.text.as_str()) || gains.have_values(&row.literals, new);
        !(is_spelled_out || is_duplicate || has_moved || is_obsolete(&words))
    });
    let first = lost.first()?;
    Some((
        "cases were removed from the table of".into(),
        new.line,
        Some(first.text.clone()),
    ))
}
