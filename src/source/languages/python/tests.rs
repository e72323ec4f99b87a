//! pytest and unittest.

use crate::source;
use crate::source::suite::{Declaration, Effect, Frameworks, Marker, Matcher, Switch, Trigger};
use crate::source::tree::{Node, Part, Syntax};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &["def test", "async def test"],
    collects_file,
    is_shared_set_up: |path, _| matches!(source::stem(path), "conftest" | "__init__"),

    collects_class,
    is_test,
    allows_redefinition: true,
    set_ups: &[
        "setUp",
        "asyncSetUp",
        "setUpClass",
        "setUpModule",
        "tearDown",
        "asyncTearDown",
        "tearDownClass",
        "setup_method",
        "setup_class",
        "setup_function",
        "setup_module",
        "teardown_method",
        "pytest_runtest_setup",
    ],
    attribute_switches: &[
        Switch::skip("skip", Trigger::Always),
        Switch::skip("skipif", Trigger::If),
        Switch::skip("skipIf", Trigger::If),
        Switch::skip("skipUnless", Trigger::Unless),
        Switch::new("xfail", Effect::ExpectFailure, Trigger::If),
        Switch::new("expectedFailure", Effect::ExpectFailure, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("skip", Trigger::Always),
        Switch::skip("skipTest", Trigger::Always),
        Switch::skip("SkipTest", Trigger::Always),
        Switch::skip("importorskip", Trigger::Missing),
        Switch::skip("exit", Trigger::Success),
        Switch::skip("_exit", Trigger::Success),
        Switch::skip("SystemExit", Trigger::Success),
        Switch::new("xfail", Effect::ExpectFailure, Trigger::Always),
    ],
    scope_marker,
    attribute_variable: Some("pytestmark"),
    table_sources: &["parametrize", "expand"],
    handles: &["pytest", "self", "unittest", "os", "sys"],
    failures: &["fail"],
    is_expected_first: |matcher| matcher == Matcher::Throws,
    failure_types: &["AssertionError", "Exception", "BaseException"],
    swallowers: &["suppress", "raises", "assertRaises"],
    mockers: &["patch", "object", "setattr"],
    ..Frameworks::NONE
};

fn collects_file(path: &str) -> bool {
    let stem = source::stem(path);
    stem.starts_with("test") || stem.ends_with("_test")
}

fn collects_class(class: &Node) -> bool {
    let name = class.name().unwrap_or_default();
    let is_inherited = ["Mixin", "Base", "Common"]
        .iter()
        .any(|word| name.contains(word));
    // Without `TestCase` as its base, unittest passes over it.
    let needs_base = class.text.contains("self.assertEqual") || !name.starts_with("Test");
    class.child(Part::Base).is_some() || is_inherited || !needs_base
}

fn is_test(function: &Declaration) -> bool {
    function.name.starts_with("test")
        && !function.has_attribute(|name| matches!(name, "fixture" | "property"))
}

fn scope_marker(statement: &Node) -> Option<Marker> {
    let is_off = statement.is(Syntax::Assignment)
        && statement.name() == Some("__test__")
        && statement.child(Part::Target)?.is(Syntax::Identifier)
        && statement.child(Part::Value)?.text == "False";
    is_off.then(|| Marker::skip("__test__ = False", statement.line))
}
