mod comparison;
mod inventory;
mod lookalikes;
mod pairing;
mod removed_code;
mod settings;
mod stand_ins;

use std::collections::BTreeMap;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use inventory::Inventory;

pub static RULE: Rule = Rule {
    id: "test-weakened",
    level: Level::Ask,
    finds: "an existing test removed, skipped, uncollected or gutted",
    page: "\
A green run proves little if the change switched off what would have failed. The rule runs nothing. It \
compares the syntax of the tests before and after, for jest, vitest, mocha, node:test, pytest, unittest, Go, \
Rust and JUnit, and reports:

- a test that is removed, skipped in more cases or expected to fail, and any new focus such as `it.only`
- a test that is no longer collected: its file, name, attribute or `mod` line changed, or a later test has its name
- an assertion that is dropped, made trivial or weaker, swallowed by a `try`, or put behind a `return` or an `if`
- a mock of the module that a file tests, or a local function in place of one that its assertions call
- rows removed from a table of cases
- settings that leave out existing tests, switch them off or excuse their failure, in pytest, tox, Jest, Vitest, \
Mocha, Playwright, Cargo, nextest, Maven, Gradle, RSpec, PHPUnit or .NET, and a `conftest.py` that drops tests or rewrites results
- a coverage threshold that is lowered or removed, and existing source that coverage no longer measures

For RSpec, xUnit, NUnit and PHPUnit it reports removed tests and skip and focus markers.

These pass: renaming, moving, splitting or parametrising tests, moving assertions into a helper, a new test with a \
platform guard, and tests deleted with the function, type, option or file that they use. A changed expected value \
passes too; `base-tests` finds those. Doctests and snapshot files are not compared.

Restore the test and fix the code. If the test is wrong or obsolete, say why and have a person approve.",
    check,
};

const HELP: &str = "A failure there would now go unnoticed. Restore it and fix the code; if the test is wrong or \
obsolete, say why and have a person approve.";

/// One way in which one test got weaker.
struct Loss<'a> {
    path: &'a str,
    /// In the newest version, unless the test is gone from it.
    line: usize,
    is_gone: bool,
    test: &'a str,
    /// A clause that can be followed by the names of tests.
    what: String,
    excerpt: Option<String>,
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Change(change, _) = subject else {
        return;
    };
    settings::check(change, sink);
    let inventory = Inventory::of(change);
    for path in &inventory.unreadable {
        sink.gap(format!("the tests in {path} were not compared: it nests too deeply, has a string with no end or is larger than 2 MiB"));
    }
    let mut groups: BTreeMap<(&str, String), Vec<Loss>> = BTreeMap::new();
    for loss in comparison::losses(&inventory, change) {
        groups
            .entry((loss.path, loss.what.clone()))
            .or_default()
            .push(loss);
    }
    for losses in groups.into_values() {
        sink.push(describe(&losses));
    }
    let of_files = [
        inventory::dropped_modules(&inventory, change),
        stand_ins::losses(&inventory, change),
    ];
    for (path, line, message) in of_files.into_iter().flatten() {
        sink.push(Draft::new(message, HELP).path(path).line(line));
    }
}

fn describe(losses: &[Loss]) -> Draft {
    let first = &losses[0];
    let draft = Draft::new(first.what.to_string(), HELP)
        .naming(losses.iter().map(|loss| loss.test))
        .path(first.path)
        .line(first.line);
    let draft = if first.is_gone {
        draft.head_line(None)
    } else {
        draft
    };
    match &first.excerpt {
        Some(excerpt) => draft.excerpt(excerpt),
        None => draft,
    }
}
