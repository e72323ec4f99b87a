//! Kotest and MockK, beside kotlin.test and all that Java has.

use crate::source::languages::java;
use crate::source::suite::{Effect, Frameworks, Switch, Trigger};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "@Test",
        "@ParameterizedTest",
        "@RepeatedTest",
        "import io.kotest",
        "import io.kotlintest",
        "import org.spekframework",
    ],
    test_blocks: &["test", "it", "should", "then", "Then", "scenario", "expect"],
    group_blocks: &[
        "context", "describe", "given", "Given", "When", "`when`", "feature", "and", "And",
    ],
    has_string_blocks: true,
    prefix_switches: &[
        Switch::skip("x", Trigger::Always),
        Switch::skip("!", Trigger::Always),
        Switch::new("f:", Effect::Focus, Trigger::Always),
    ],
    block_switches: &[
        Switch::skip("enabled", Trigger::Unless),
        Switch::skip("enabledIf", Trigger::Unless),
        Switch::new("expected", Effect::ExpectError, Trigger::Always),
    ],
    table_sources: &[
        "ValueSource",
        "CsvSource",
        "MethodSource",
        "forAll",
        "withData",
    ],
    list_builders: &[
        "listOf",
        "arrayOf",
        "setOf",
        "mutableListOf",
        "emptyList",
        "row",
    ],
    is_subject_method: |name| name.starts_with("should"),
    message_may_lead: false,
    swallowers: &["runCatching"],
    mockers: &["every", "coEvery", "whenever", "`when`"],
    ..java::tests::FRAMEWORKS
};
