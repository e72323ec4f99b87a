//! Test files whose unchanged assertions now examine a stand-in.

use super::inventory::{Inventory, old_path};
use crate::git::ChangeSet;
use crate::source::layout::{self, Language, Role};
use crate::source::test_suite::names::Names;
use crate::source::test_suite::{Suite, Test};

pub fn losses<'a>(inventory: &Inventory<'a>, change: &ChangeSet) -> Vec<(&'a str, usize, String)> {
    let mut found = Vec::new();
    for (file, before, after) in &inventory.suites {
        // Elsewhere a function beside the tests may be the product itself.
        let imports_its_subject = matches!(
            Language::of(&file.path),
            Some(Language::Python | Language::JavaScript)
        );
        if !imports_its_subject || Role::of(&file.path) != Role::Test || before.tests.is_empty() {
            continue;
        }
        for (module, line) in &after.mocks {
            let is_subject = layout::stem(module) == layout::tested_name(&file.path);
            let was_mocked = before
                .mocks
                .iter()
                .any(|(old, _)| layout::stem(old) == layout::stem(module));
            if is_subject && module.starts_with('.') && !was_mocked {
                found.push((
                    file.path.as_str(),
                    *line,
                    format!("a mock replaces `{module}`, which this file tests"),
                ));
            }
        }
        for helper in after
            .helpers
            .iter()
            .filter(|helper| shadows(helper, before, after))
        {
            if !has_moved(&helper.name, change) {
                let message = format!(
                    "the tests now call a local `{}` in place of the real one",
                    helper.name
                );
                found.push((file.path.as_str(), helper.line, message));
            }
        }
    }
    found
}

/// Whether the file newly defines a function that its tests called before and still call.
fn shadows(helper: &Test, before: &Suite, after: &Suite) -> bool {
    let name = &helper.name;
    let (call, method) = (format!("{name}("), format!(".{name}("));
    let calls = |test: &Test| {
        let in_assertion = test
            .assertions
            .iter()
            .any(|it| it.text.contains(&call) && !it.text.contains(&method));
        test.names.contains(name) && in_assertion
    };
    helper.scope.is_empty()
        && before.helpers.iter().all(|old| old.name != *name)
        && before.tests.iter().any(calls)
        && after.tests.iter().any(calls)
}

/// Whether a changed file declared the name before.
fn has_moved(name: &str, change: &ChangeSet) -> bool {
    change.files.iter().any(|file| {
        let Some(language) = Language::of(old_path(file)) else {
            return false;
        };
        let declares = |text: Option<std::rc::Rc<str>>| {
            text.is_some_and(|text| {
                text.contains(name) && Names::of(&text, language).declared.contains(name)
            })
        };
        declares(change.before(file))
            && (Role::of(old_path(file)).is_for_testing() || !declares(change.after(file)))
    })
}
