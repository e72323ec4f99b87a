//! xUnit, NUnit and MSTest, with FluentAssertions, Shouldly, Moq and NSubstitute.

use crate::source::suite::{Declaration, Effect, Frameworks, Matcher, Switch, Trigger};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "[Fact",
        "[Theory",
        "[Test",
        "[DataTestMethod",
        "[Skippable",
        "using Xunit",
        "using NUnit",
    ],
    is_test,
    set_ups: &[
        "SetUp",
        "OneTimeSetUp",
        "TearDown",
        "OneTimeTearDown",
        "TestInitialize",
        "TestCleanup",
    ],
    attribute_switches: &[
        Switch::skip("Ignore", Trigger::Always),
        Switch::skip("Explicit", Trigger::Always),
        Switch::skip("Platform", Trigger::Missing),
        Switch::new("ExpectedException", Effect::ExpectError, Trigger::Always),
    ],
    block_switches: &[
        Switch::skip("Skip", Trigger::If),
        Switch::skip("Ignore", Trigger::If),
        Switch::skip("Explicit", Trigger::If),
    ],
    call_switches: &[
        Switch::skip("Skip", Trigger::Always),
        Switch::skip("Ignore", Trigger::Always),
        Switch::skip("Inconclusive", Trigger::Always),
        Switch::skip("Pass", Trigger::Always),
        Switch::skip("SkipWhen", Trigger::If),
        Switch::skip("SkipUnless", Trigger::Unless),
        Switch::skip("If", Trigger::If),
        Switch::skip("IfNot", Trigger::Unless),
        Switch::skip("Exit", Trigger::Success),
    ],
    table_sources: &["MemberData", "TestCaseSource", "DynamicData"],
    row_attributes: &["InlineData", "TestCase", "DataRow"],
    handles: &["Assert", "Skip", "Environment"],
    failures: &["Fail"],
    is_subject_method,
    is_expected_first: |matcher| {
        !matches!(
            matcher,
            Matcher::Above | Matcher::AtLeast | Matcher::Below | Matcher::AtMost
        )
    },
    failure_types: &[
        "Exception",
        "XunitException",
        "AssertionException",
        "AssertFailedException",
    ],
    async_links: &["ThrowsAnyAsync", "ThrowAsync"],
    mockers: &["Setup"],
    ..Frameworks::NONE
};

fn is_test(method: &Declaration) -> bool {
    method.has_attribute(|name| {
        // Projects derive their own attributes from xUnit's.
        name.ends_with("Fact")
            || name.ends_with("Theory")
            || name.ends_with("TestMethod")
            || matches!(name, "Test" | "TestCase" | "TestCaseSource")
    })
}

fn is_subject_method(name: &str) -> bool {
    ["Should", "Received", "DidNotReceive"]
        .iter()
        .any(|start| name.starts_with(start))
        && name != "ReceivedCalls"
        || name == "Verify"
}
