//! RSpec, minitest and Rails' tests.

use crate::source;
use crate::source::suite::{Effect, Frameworks, Matcher, Switch, Trigger};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "it ",
        "it(",
        "xit ",
        "fit ",
        "specify ",
        "test \"",
        "test '",
        "def test_",
        "describe ",
        "RSpec.",
        "scenario ",
    ],
    collects_file,
    is_shared_set_up: |path, _| source::stem(path).ends_with("_helper"),
    is_test: |method| method.name.starts_with("test_") && method.class.is_some(),
    allows_redefinition: true,
    set_ups: &["before", "after", "around", "setup", "teardown"],
    test_blocks: &[
        "it", "its", "specify", "example", "scenario", "test", "should",
    ],
    group_blocks: &[
        "describe",
        "context",
        "feature",
        "shared_examples",
        "shared_examples_for",
        "shared_context",
    ],
    shared_examples: &[
        "it_behaves_like",
        "it_should_behave_like",
        "include_examples",
    ],
    block_switches: &[
        Switch::skip("skip", Trigger::If),
        Switch::skip("if", Trigger::Unless),
        Switch::skip("unless", Trigger::If),
        Switch::new("pending", Effect::ExpectFailure, Trigger::If),
        Switch::new("focus", Effect::Focus, Trigger::If),
    ],
    prefix_switches: &[
        Switch::skip("x", Trigger::Always),
        Switch::new("f", Effect::Focus, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("skip", Trigger::Always),
        Switch::skip("omit", Trigger::Always),
        Switch::skip("exit", Trigger::Success),
        Switch::skip("exit!", Trigger::Success),
        Switch::new("pending", Effect::ExpectFailure, Trigger::Always),
    ],
    handles: &["RSpec", "Kernel"],
    failures: &["flunk", "fail"],
    is_subject_method: |name| {
        matches!(name, "should" | "should_not")
            || name.starts_with("must_")
            || name.starts_with("wont_")
    },
    is_expected_first: |matcher| {
        matches!(
            matcher,
            Matcher::Equals | Matcher::CloseTo | Matcher::Type | Matcher::Throws
        )
    },
    failure_types: &["Exception", "Assertion", "ExpectationNotMetError"],
    mockers: &["receive", "stub", "stubs"],
    ..Frameworks::NONE
};

fn collects_file(path: &str) -> bool {
    let stem = source::stem(path);
    stem.ends_with("_spec")
        || stem.ends_with("_test")
        || stem.starts_with("test_")
        || stem.starts_with("spec_")
}
