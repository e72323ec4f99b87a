//! JUnit and TestNG, with AssertJ, Truth, Hamcrest and Mockito.

use crate::source::suite::{Declaration, Effect, Frameworks, Switch, Trigger};
use crate::source::tree::Part;

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "@Test",
        "@ParameterizedTest",
        "@RepeatedTest",
        "@org.junit",
        "public void test",
    ],
    is_test,
    set_ups: &[
        "Before",
        "BeforeEach",
        "BeforeAll",
        "BeforeClass",
        "BeforeMethod",
        "BeforeTest",
        "After",
        "AfterEach",
        "AfterAll",
        "AfterClass",
        "AfterMethod",
        "AfterTest",
        "setUp",
        "tearDown",
    ],
    attribute_switches: &[
        Switch::skip("Disabled", Trigger::Always),
        Switch::skip("Ignore", Trigger::Always),
        Switch::skip("Disabled", Trigger::Present),
        Switch::skip("Enabled", Trigger::Missing),
    ],
    block_switches: &[
        Switch::skip("enabled", Trigger::Unless),
        Switch::new("expected", Effect::ExpectError, Trigger::Always),
        Switch::new("expectedExceptions", Effect::ExpectError, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("assumeTrue", Trigger::Unless),
        Switch::skip("assumeFalse", Trigger::If),
        Switch::skip("assume", Trigger::Missing),
        Switch::skip("abort", Trigger::Always),
        Switch::skip("SkipException", Trigger::Always),
        Switch::skip("exit", Trigger::Success),
    ],
    table_sources: &["ValueSource", "CsvSource", "MethodSource"],
    list_builders: &["asList", "of"],
    handles: &["Assume", "Assumptions", "Assert", "Assertions", "System"],
    failures: &["fail"],
    is_expected_first: |_| true,
    message_may_lead: true,
    failure_types: &[
        "AssertionError",
        "AssertionFailedError",
        "ComparisonFailure",
        "Error",
        "Throwable",
    ],
    mockers: &["when", "given"],
    ..Frameworks::NONE
};

fn is_test(method: &Declaration) -> bool {
    let is_annotated = method.has_attribute(|name| {
        matches!(
            name,
            "Test"
                | "ParameterizedTest"
                | "RepeatedTest"
                | "TestFactory"
                | "TestTemplate"
                | "Theory"
                | "Property"
        )
    });
    // JUnit 3 goes by the name.
    let mut bases = method
        .class
        .iter()
        .flat_map(|class| class.parts(Part::Base));
    let is_named = method.name.starts_with("test")
        && method.function.has_modifier("public")
        && bases.any(|base| base.text.ends_with("TestCase"));
    (is_annotated || is_named) && !method.function.has_modifier("private")
}
