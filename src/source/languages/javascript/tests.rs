//! Jest, Vitest, Mocha, Jasmine, ava, tap, node:test, Playwright and Cypress.

use crate::source;
use crate::source::suite::{Effect, Frameworks, Switch, Trigger};
use crate::source::tree::{Node, Part, Syntax};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "it(",
        "it.",
        "test(",
        "test.",
        "describe(",
        "describe.",
        "suite(",
        "specify(",
        "xit(",
        "fit(",
        "xdescribe(",
        "fdescribe(",
        "t.test(",
        "tap.test(",
        "Deno.test(",
        "QUnit.test(",
        "await test(",
    ],
    collects_file,
    is_shared_set_up: |path, _| source::stem(path).to_lowercase().contains("setup"),
    is_inline_test_code,
    set_ups: &[
        "before",
        "beforeEach",
        "beforeAll",
        "after",
        "afterEach",
        "afterAll",
        "setup",
        "teardown",
    ],
    test_blocks: &["it", "test", "specify"],
    group_blocks: &["describe", "context", "suite"],
    block_switches: &[
        Switch::skip("skip", Trigger::If),
        Switch::skip("skipIf", Trigger::If),
        Switch::skip("runIf", Trigger::Unless),
        Switch::skip("todo", Trigger::Always),
        Switch::skip("fixme", Trigger::Always),
        Switch::skip("ignore", Trigger::Always),
        Switch::new("fails", Effect::ExpectFailure, Trigger::Always),
        Switch::new("fail", Effect::ExpectFailure, Trigger::Always),
        Switch::new("failing", Effect::ExpectFailure, Trigger::Always),
        Switch::new("only", Effect::Focus, Trigger::Always),
    ],
    prefix_switches: &[
        Switch::skip("x", Trigger::Always),
        Switch::new("f", Effect::Focus, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("skip", Trigger::If),
        Switch::skip("fixme", Trigger::If),
        Switch::skip("todo", Trigger::Always),
        Switch::skip("pending", Trigger::Always),
        Switch::skip("exit", Trigger::Success),
    ],
    table_sources: &["each", "for"],
    handles: &[
        "t", "test", "this", "ctx", "context", "testInfo", "tap", "assert", "expect", "process",
        "Deno", "QUnit", "vitest",
    ],
    failures: &["fail", "unreachable"],
    is_subject_method: |name| name == "should",
    async_links: &[
        "resolves",
        "rejects",
        "poll",
        "throwsAsync",
        "notThrowsAsync",
        "eventually",
    ],
    mockers: &[
        "mock",
        "doMock",
        "unstable_mockModule",
        "spyOn",
        "stub",
        "method",
    ],
    ..Frameworks::NONE
};

fn collects_file(path: &str) -> bool {
    let stem = source::stem(path);
    source::tested_name(path) != stem
        || matches!(stem, "test" | "tests")
        || path
            .split('/')
            .any(|folder| matches!(folder, "__tests__" | "test"))
}

/// Vitest's `if (import.meta.vitest) { ... }`.
fn is_inline_test_code(statement: &Node) -> bool {
    let condition = statement.child(Part::Condition);
    statement.is(Syntax::If)
        && condition.is_some_and(|condition| condition.text == "import.meta.vitest")
}
