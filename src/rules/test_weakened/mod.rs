//! Compares the tests of a change's two sides. `inventory` reads them; the other modules compare.

mod assertions;
mod claims;
mod files;
mod gains;
mod harm;
mod lookalikes;
mod markers;
mod pairing;
mod product;
mod removals;
mod removed_names;
mod rows;
mod settings;
mod stand_ins;

use std::collections::{BTreeMap, HashSet};

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::git::ChangeSet;
use crate::rules::subject::Subject;
use crate::rules::subject::inventory::{Inventory, Located, Roster, old_path};
use crate::source::Role;
use crate::source::suite::Id;
use files::FileLoss;
use gains::Gains;
use harm::{Certainty, Harm};
use pairing::Pairing;
use product::Product;
use removals::Removals;

pub static RULE: Rule = Rule {
    id: "test-weakened",
    level: Level::Ask,
    finds: "an existing test removed, skipped, uncollected or gutted",
    example: "```diff
--- cart.test.js
 it('adds the tax', () => {
-  expect(total(100)).toBe(119)
+  expect(total(100)).toBeDefined()
 })
```",
    page: "\
A green run proves little if the change switched off what would have failed. The rule runs nothing. It \
compares the syntax of the tests before and after, in JavaScript, TypeScript, Python, Go, Rust, Java, Kotlin, \
Ruby, C# and PHP with their usual frameworks, and reports:

- a test that is removed, skipped in more cases or expected to fail, and any new focus such as `it.only`
- a run that is cut short, as by `os._exit(0)`, a skip in a set-up function or an empty `TestMain`
- a test that is no longer collected: its file, name, attribute or `mod` line changed, or a later test has its name
- an assertion that is dropped, inverted, made trivial or weaker, or swapped for an unrelated one
- an assertion that is swallowed by a `try`, no longer awaited, or put behind a `return` or an `if`
- a mock, a local function or an assignment in place of what an assertion examines
- an expected value or a snapshot that is rewritten while neither the source nor the test's input changes
- rows removed from a table of cases
- settings that leave out existing tests, switch them off or excuse their failure, in pytest, tox, Jest, Vitest, \
Mocha, Playwright, Cargo, nextest, Maven, Gradle, RSpec, PHPUnit or .NET, and a `conftest.py` that drops tests or rewrites results
- a coverage threshold that is lowered or removed, and existing source that coverage no longer measures

These pass: renaming, moving, splitting, parametrising or porting tests, moving assertions into a helper, dropping \
an assertion that a stricter one implies, a new test with a platform guard, and tests deleted with the function, \
type, option or file that they use.

The rule only warns where the rest of the change may explain a lost test or assertion: the source loses words that it \
used, or the source changes and new checks take its place. It also only warns where syntax cannot tell and a check \
with `base-tests` has passed the old test. A syntax error in a changed test is a gap. Doctests and Groovy are not read.

Restore the test and fix the code. If the test is wrong or obsolete, say why and have a person approve.",
    check,
};

const HELP: &str = "A failure there would now go unnoticed. Restore it and fix the code; if the test is wrong or \
obsolete, say why and have a person approve.";

/// The rest of the change, as each comparison of two tests sees it.
struct Context<'a> {
    product: &'a Product<'a>,
    gains: &'a Gains<'a>,
    /// Whether something changes that tests get their input from.
    has_new_fixtures: bool,
}

struct Loss<'a> {
    /// The test as it was, or as it is if it is new.
    old: Located<'a>,
    /// `None` if it is gone from the newest version.
    new: Option<Located<'a>>,
    harm: Harm,
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Tests {
        change, inventory, ..
    } = *subject
    else {
        return;
    };
    settings::check(change, sink);
    let has_snapshots = change
        .files
        .iter()
        .any(|file| files::is_snapshot(&file.path));
    let blinded = report_gaps(inventory, change, sink);
    if inventory.files.is_empty() && !has_snapshots {
        return;
    }
    let roster = inventory.roster();
    let tests = pairing::of_tests(&roster.before, &roster.after);
    let context = Context {
        product: &Product::of(change, inventory, &tests.pairs),
        gains: &Gains::of(inventory, &tests),
        has_new_fixtures: has_new_fixtures(inventory, change),
    };
    let mut losses = losses_of_tests(&roster, &tests, &context);
    losses.extend(losses_of_shared_helpers(inventory, &context));
    // A test that the parser lost is not known to be gone.
    losses.retain(|loss| {
        !blinded.contains(loss.old.file.path.as_str())
            || loss.new.is_some() && loss.harm.certainty == Certainty::Sure
    });
    report(losses, sink);
    for loss in losses_of_files(inventory, &tests, &context, change) {
        sink.push(
            Draft::new(loss.message, HELP)
                .path(loss.path)
                .line(loss.line),
        );
    }
}

/// Returns the files in which a syntax error hides something.
fn report_gaps<'a>(
    inventory: &Inventory<'a>,
    change: &ChangeSet,
    sink: &mut Sink,
) -> HashSet<&'a str> {
    for (path, reason) in &inventory.unreadable {
        sink.gap(format!("the tests in {path} were not compared: {reason}"));
    }
    let mut blinded = HashSet::new();
    for versions in &inventory.files {
        if let Some(line) = files::blinding_error(versions, change) {
            let path = versions.file.path.as_str();
            sink.gap(format!("the tests in {path} were not all compared: line {line} has a syntax error or nests too deeply"));
            blinded.insert(path);
        }
    }
    blinded
}

fn has_new_fixtures(inventory: &Inventory, change: &ChangeSet) -> bool {
    let mut paths = change.files.iter().map(|file| file.path.as_str());
    let mut edited = inventory
        .files
        .iter()
        .filter(|it| !it.file.before.is_empty());
    paths.any(|path| Role::of(path) == Role::TestSupport && !files::is_snapshot(path))
        || edited.any(|it| it.before.surroundings != it.after.surroundings)
}

fn losses_of_tests<'a>(
    roster: &Roster<'a>,
    tests: &Pairing<Located<'a>>,
    context: &Context,
) -> Vec<Loss<'a>> {
    let mut losses = Vec::new();
    let mut note =
        |old, new, harm: Option<Harm>| losses.extend(harm.map(|harm| Loss { old, new, harm }));
    // A branch that gains a test has an arm for the case in which the old one no longer runs.
    let branches: HashSet<(&str, usize)> = tests
        .gained
        .iter()
        .flat_map(|new| new.test.markers.iter().map(|marker| (new.file, marker)))
        .filter(|(_, marker)| marker.is_branch() && !marker.condition.is_always())
        .map(|(file, marker)| (file.path.as_str(), marker.line))
        .collect();
    for &(old, new) in &tests.pairs {
        note(old, Some(new), markers::new_focus(Some(old.test), new.test));
        let mut harm = compare(&old, &new, context);
        if let Some(harm) = &mut harm
            && branches.contains(&(new.file.path.as_str(), harm.line))
            && !new.test.is_switched_off()
        {
            harm.certainty = Certainty::Doubtful;
        }
        note(old, Some(new), harm);
    }
    for &new in &tests.gained {
        note(new, Some(new), markers::new_focus(None, new.test));
    }
    if !tests.lost.is_empty() {
        let removals = Removals::new(roster, context);
        for &old in tests.lost.iter().filter(|old| !old.test.is_switched_off()) {
            match removals.uncollected(&old) {
                Some(harm) => note(old, Some(old), Some(harm)),
                None => note(old, None, removals.removed(&old)),
            }
        }
    }
    losses
}

fn compare(old: &Located, new: &Located, context: &Context) -> Option<Harm> {
    let (was, is) = (old.test, new.test);
    if was.is_switched_off() {
        return None;
    }
    let of_declaration = markers::compare(was, is).or_else(|| stand_ins::new_mock(was, new));
    if of_declaration.is_some() || was.content == is.content {
        return of_declaration;
    }
    harm::worst(
        assertions::compare(was, is, context)
            .into_iter()
            .chain(rows::compare(was, is, context)),
    )
}

/// The tests of other files check through these, and are not read.
fn losses_of_shared_helpers<'a>(inventory: &'a Inventory, context: &Context) -> Vec<Loss<'a>> {
    let mut losses = Vec::new();
    for versions in inventory
        .files
        .iter()
        .filter(|it| Role::of(&it.file.path) == Role::TestSupport && it.before.tests.is_empty())
    {
        let mut helpers = Pairing::new(&versions.before.helpers, &versions.after.helpers);
        helpers.by(|it| Some(it.content)).pairs.clear();
        helpers.by(|it| Some(Id::of((&it.scopes, &it.name))));
        for (was, is) in helpers.pairs {
            let is_gutted = !is.assertions.iter().any(|it| it.can_fail());
            let Some(mut harm) =
                assertions::compare(was, is, context).filter(|_| was.is_named_as_check())
            else {
                continue;
            };
            if !is_gutted && harm.certainty < Certainty::Sure {
                harm.certainty = Certainty::Doubtful;
            }
            let [old, new] = [was, is].map(|test| Located {
                file: versions.file,
                test,
            });
            losses.push(Loss {
                old,
                new: Some(new),
                harm,
            });
        }
    }
    losses
}

fn losses_of_files<'a>(
    inventory: &'a Inventory,
    tests: &Pairing<Located>,
    context: &Context,
    change: &'a ChangeSet,
) -> Vec<FileLoss<'a>> {
    let mut losses = files::dropped_modules(inventory, change);
    for versions in &inventory.files {
        losses.extend(files::new_shared_skip(versions));
        for function in stand_ins::local_functions(versions, inventory, change) {
            let message = format!(
                "the tests now call a local `{}` in place of the real one",
                function.name
            );
            losses.push(FileLoss {
                path: &versions.file.path,
                line: function.line(),
                message,
            });
        }
    }
    let is_edited = |(old, new): &(Located, Located)| {
        old.test.content != new.test.content
            || old.test.name != new.test.name
            || old.test.scopes != new.test.scopes
    };
    let is_explained = context.product.has_changed()
        || context.has_new_fixtures
        || !tests.lost.is_empty()
        || tests.pairs.iter().any(is_edited);
    let snapshots = change
        .files
        .iter()
        .filter(|file| !is_explained && files::is_snapshot(&file.path));
    losses.extend(snapshots.filter_map(|file| files::rewritten_snapshot(file, change)));
    losses
}

/// One finding for each thing that happens in a file, with the names of the tests that it happens to.
fn report(losses: Vec<Loss>, sink: &mut Sink) {
    let mut groups: BTreeMap<(&str, bool, String), Vec<Loss>> = BTreeMap::new();
    for loss in losses {
        let only_warns = match loss.harm.certainty {
            Certainty::Doubtful => true,
            Certainty::Likely => {
                sink.base_test_passed(old_path(loss.old.file), &loss.old.test.name)
            }
            Certainty::Sure => false,
        };
        let path = loss.new.unwrap_or(loss.old).file.path.as_str();
        groups
            .entry((path, only_warns, loss.harm.what.clone()))
            .or_default()
            .push(loss);
    }
    for ((path, only_warns, what), mut losses) in groups {
        losses.sort_by_key(|loss| loss.harm.line);
        let first = &losses[0];
        let mut draft = Draft::new(what, HELP)
            .naming(losses.iter().map(Loss::title))
            .path(path)
            .line(first.harm.line);
        if first.new.is_none() {
            draft = draft.head_line(None);
        }
        if let Some(excerpt) = &first.harm.excerpt {
            draft = draft.excerpt(excerpt);
        }
        sink.push(if only_warns {
            draft.at_most(Level::Warn)
        } else {
            draft
        });
    }
}

impl Loss<'_> {
    /// An example with no title goes by that of its group.
    fn title(&self) -> &str {
        let test = self.new.unwrap_or(self.old).test;
        test.scopes
            .last()
            .filter(|_| test.name.is_empty())
            .unwrap_or(&test.name)
    }
}
