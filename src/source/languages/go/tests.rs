//! The `testing` package, testify, Ginkgo and Gomega.

use crate::base::paths;
use crate::source::suite::{
    Condition, Declaration, Effect, Frameworks, Marker, Matcher, Switch, Trigger, Value,
    attribute_named,
};
use crate::source::tree::{Node, Part, Syntax};

const BUILD_CONSTRAINT: &str = "go:build ";

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "func Test",
        "func Fuzz",
        "var _ = Describe(",
        "var _ = ginkgo.",
    ],
    collects_file,
    is_shared_set_up: |_, marker| marker.text == "TestMain",
    is_test,
    set_ups: &[
        "SetupTest",
        "SetupSuite",
        "TearDownTest",
        "TearDownSuite",
        "BeforeEach",
        "AfterEach",
    ],
    test_blocks: &["It", "Specify"],
    group_blocks: &["Describe", "Context", "When"],
    comment_attributes,
    prefix_switches: &[
        Switch::skip("X", Trigger::Always),
        Switch::skip("P", Trigger::Always),
        Switch::new("F", Effect::Focus, Trigger::Always),
    ],
    call_switches: &[
        Switch::skip("Skip", Trigger::Always),
        Switch::skip("Skipf", Trigger::Always),
        Switch::skip("SkipNow", Trigger::Always),
        Switch::skip("Exit", Trigger::Success),
    ],
    attribute_condition,
    scope_marker,
    // `T` is the method through which a testify suite gives its `t`.
    handles: &["t", "T", "tb", "s", "suite", "os", "ginkgo"],
    handle_type: Some("testing."),
    failures: &["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"],
    is_expected_first: |matcher| {
        matches!(matcher, Matcher::Equals | Matcher::CloseTo | Matcher::Type)
    },
    ..Frameworks::NONE
};

fn collects_file(path: &str) -> bool {
    path.ends_with("_test.go") && !paths::file_name(path).starts_with(['_', '.'])
}

fn is_test(function: &Declaration) -> bool {
    let rest = ["Test", "Fuzz"]
        .iter()
        .find_map(|prefix| function.name.strip_prefix(prefix));
    rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        && function.name != "TestMain"
        && function.path.ends_with("_test.go")
}

fn comment_attributes(comment: &str) -> Vec<Value> {
    let line = comment.trim_start_matches('/').trim_end();
    Vec::from_iter(
        line.starts_with(BUILD_CONSTRAINT)
            .then(|| attribute_named(line, &[])),
    )
}

/// The file is left out when its build constraint is false.
fn attribute_condition(attribute: &Value) -> Option<Condition> {
    let constraint = attribute.label.strip_prefix(BUILD_CONSTRAINT)?;
    // A constraint is written like an expression.
    let code = format!("package p\nvar _ = {}\n", constraint.replace('.', "_"));
    let tree = crate::source::parse("constraint.go", &code).ok()?;
    let expression = tree.root.children.last()?.children.last()?;
    Some(Condition::of(&Value::of_code(expression), false))
}

/// A `TestMain` runs the tests only if it uses its argument.
fn scope_marker(statement: &Node) -> Option<Marker> {
    if !statement.is(Syntax::Function) || statement.name() != Some("TestMain") {
        return None;
    }
    let runner = statement.child(Part::Parameter).and_then(Node::name);
    let mut code = statement.statements().iter().flat_map(Node::descendants);
    (!code.any(|node| Some(node.text) == runner)).then(|| Marker::skip("TestMain", statement.line))
}
