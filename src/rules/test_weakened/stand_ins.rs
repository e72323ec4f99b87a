//! Tests whose unchanged assertions now examine a stand-in.

use std::collections::HashSet;

use super::harm::{Certainty, Harm};
use crate::git::ChangeSet;
use crate::rules::subject::inventory::{Inventory, Located, Versions, old_path};
use crate::source::suite::{Id, Relation, Test};
use crate::source::tree::Syntax;
use crate::source::{self, Names, Role};

/// A new mock of the module that the file tests, or of the function whose result an assertion examines.
pub fn new_mock(old: &Test, located: &Located) -> Option<Harm> {
    let new = located.test;
    let earlier: HashSet<&str> = old
        .mocks
        .iter()
        .map(|mock| source::stem(&mock.target))
        .collect();
    let mut added = new
        .mocks
        .iter()
        .filter(|mock| !earlier.contains(source::stem(&mock.target)))
        .peekable();
    added.peek()?;
    let claims: HashSet<Id> = old
        .assertions
        .iter()
        .map(|it| it.claim.spelling())
        .collect();
    let kept = new
        .assertions
        .iter()
        .map(|it| &it.claim)
        .filter(|claim| claims.contains(&claim.spelling()));
    let subjects = kept.filter(|claim| !matches!(claim.relation, Relation::Custom(_)));
    // The last call in a chain gives the value. An earlier one only makes the object.
    let calls = subjects.filter_map(|claim| claim.subject.owners().find(|it| it.is(Syntax::Call)));
    let examined: HashSet<&str> = calls.map(|call| call.label.as_str()).collect();
    added.find_map(|mock| {
        let is_own_module = mock.target.starts_with('.')
            && source::stem(&mock.target) == source::tested_name(&located.file.path);
        let certainty = match is_own_module {
            true => Certainty::Sure,
            false if examined.contains(mock.target.as_str()) => Certainty::Likely,
            false => return None,
        };
        Some(Harm {
            certainty,
            ..Harm::sure(
                format!("a mock replaces `{}`, the subject of", mock.target),
                mock.line,
            )
        })
    })
}

/// The functions that a file newly defines, though its tests called them before and still do.
pub fn local_functions<'a>(
    versions: &'a Versions,
    inventory: &Inventory,
    change: &ChangeSet,
) -> Vec<&'a Test> {
    let Versions {
        file,
        before,
        after,
    } = versions;
    let known: HashSet<&str> = before.helpers.iter().map(|it| it.name.as_str()).collect();
    let mut added: Vec<&Test> = after
        .helpers
        .iter()
        .filter(|it| it.scopes.is_empty() && !known.contains(it.name.as_str()))
        .collect();
    // In a source file, a function beside the tests may be the product itself.
    if added.is_empty() || Role::of(&file.path) != Role::Test {
        return Vec::new();
    }
    let (called_before, called_after) = (plain_calls(&before.tests), plain_calls(&after.tests));
    added.retain(|helper| {
        let name = helper.name.as_str();
        called_before.contains(name)
            && called_after.contains(name)
            && helper.assertions.is_empty()
            && !has_moved(name, inventory, change)
    });
    added
}

/// The functions that assertions call, as the first word of their code or in their subject.
fn plain_calls(tests: &[Test]) -> HashSet<&str> {
    let mut names = HashSet::new();
    for assertion in tests.iter().flat_map(|test| &test.assertions) {
        let calls = assertion
            .claim
            .subject
            .owners()
            .filter(|it| it.is(Syntax::Call) && it.receiver.is_none());
        names.extend(calls.map(|call| call.label.as_str()));
        names.extend(assertion.text.split_once('(').map(|(name, _)| name));
    }
    names
}

/// Whether a changed file declared the name before.
fn has_moved(name: &str, inventory: &Inventory, change: &ChangeSet) -> bool {
    let mut helpers = inventory
        .files
        .iter()
        .flat_map(|versions| &versions.before.helpers);
    helpers.any(|helper| helper.name == name)
        || change
            .files
            .iter()
            .filter(|file| source::is_code(old_path(file)))
            .any(|file| {
                let declares = |text: Option<std::rc::Rc<str>>| {
                    text.is_some_and(|text| {
                        text.contains(name)
                            && Names::of(old_path(file), &text).declared.contains(name)
                    })
                };
                declares(change.before(file)) && !declares(change.after(file))
            })
}
