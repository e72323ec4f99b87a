//! PHPUnit and Pest.

use crate::source::suite::{
    Declaration, Effect, Frameworks, Switch, Trigger, Value, attribute_named,
};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "public function test",
        "function test",
        "#[Test",
        "* @test",
        "/** @test",
        "it(",
        "test(",
    ],
    collects_file: |path| path.ends_with("Test.php") || path.ends_with("Cest.php"),
    is_test,
    set_ups: &[
        "setUp",
        "setUpBeforeClass",
        "tearDown",
        "tearDownAfterClass",
        "Before",
        "After",
        "beforeEach",
        "afterEach",
    ],
    test_blocks: &["it", "test"],
    group_blocks: &["describe"],
    comment_attributes,
    attribute_switches: &[
        Switch::skip("Requires", Trigger::Missing),
        Switch::skip("requires", Trigger::Missing),
        Switch::new("expectedException", Effect::ExpectError, Trigger::Always),
    ],
    block_switches: &[
        Switch::skip("skip", Trigger::If),
        Switch::skip("todo", Trigger::Always),
        Switch::new("only", Effect::Focus, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("markTestSkipped", Trigger::Always),
        Switch::skip("markTestIncomplete", Trigger::Always),
        Switch::skip("exit", Trigger::Success),
    ],
    table_sources: &["DataProvider", "dataProvider", "with"],
    row_attributes: &["TestWith"],
    handles: &["$this", "self", "static"],
    failures: &["fail"],
    is_expected_first: |_| true,
    failure_types: &[
        "Throwable",
        "Exception",
        "AssertionFailedError",
        "ExpectationFailedException",
    ],
    mockers: &["method", "shouldReceive"],
    ..Frameworks::NONE
};

fn is_test(method: &Declaration) -> bool {
    let is_hidden =
        method.function.has_modifier("private") || method.function.has_modifier("protected");
    let is_marked = method.name.starts_with("test")
        || method.has_attribute(|name| matches!(name, "Test" | "test"));
    method.class.is_some() && is_marked && !is_hidden
}

/// The tags of a doc comment, such as `@requires extension intl`.
fn comment_attributes(comment: &str) -> Vec<Value> {
    let lines = comment.lines().filter(|_| comment.starts_with("/**"));
    let tags = lines.filter_map(|line| line.trim_matches(['/', '*', ' ', '\t']).strip_prefix('@'));
    tags.filter_map(|tag| {
        let words: Vec<&str> = tag.split_whitespace().collect();
        let (name, arguments) = words.split_first()?;
        Some(attribute_named(name, arguments))
    })
    .collect()
}
