//! The built-in test harness, and the attributes of tokio, rstest and their like.

use crate::base::paths;
use crate::source;
use crate::source::suite::{Condition, Declaration, Effect, Frameworks, Switch, Trigger, Value};
use crate::source::tree::{Node, Part};

pub const FRAMEWORKS: Frameworks = Frameworks {
    signs: &[
        "#[test",
        "#[cfg(test",
        "#[cfg(all(test",
        "#[cfg(any(",
        "#[tokio::test",
        "#[rstest",
        "#[async_std::test",
        "mod ",
        "pub mod ",
        "pub(crate) mod ",
    ],
    module_name,
    module_paths: Some(module_paths),
    is_inline_test_code,

    is_test,
    attribute_switches: &[
        Switch::skip("ignore", Trigger::Always),
        Switch::new("should_panic", Effect::ExpectError, Trigger::Always),
    ],
    call_switches: &[Switch::skip("exit", Trigger::Success)],
    attribute_condition,
    row_attributes: &["case", "test_case"],
    list_builders: &["vec"],
    conversions: &[
        "Some",
        "Ok",
        "unwrap",
        "expect",
        "clone",
        "to_string",
        "to_owned",
        "into",
        "as_str",
        "as_ref",
        "as_deref",
        "as_slice",
    ],
    unwrappers: &["unwrap", "expect"],
    handles: &["process"],
    failures: &["panic", "unreachable"],
    plain_macros: &[
        "print",
        "println",
        "eprint",
        "eprintln",
        "write",
        "writeln",
        "format",
        "dbg",
        "vec",
        "todo",
        "unimplemented",
        "trace",
        "debug",
        "info",
        "warn",
        "error",
        "log",
        "pin",
        "pin_mut",
        "select",
        "join",
        "try_join",
        "json",
        "thread_local",
        "matches",
        "cfg",
        "bail",
        "include_str",
        "concat",
    ],
    swallowers: &["catch_unwind"],
    ..Frameworks::NONE
};

fn is_test(function: &Declaration) -> bool {
    function.has_attribute(is_test_attribute)
}

fn is_test_attribute(name: &str) -> bool {
    name.ends_with("test") || matches!(name, "test_case" | "quickcheck")
}

fn is_inline_test_code(item: &Node) -> bool {
    item.parts(Part::Attribute)
        .any(|attribute| match attribute.name() {
            Some("cfg") => {
                // It is for tests if it is not compiled without them.
                let compiled = attribute
                    .arguments()
                    .next()
                    .map(|it| Condition::of(&Value::of_code(it), true));
                compiled.is_some_and(|compiled| {
                    compiled.is_never() || compiled.implies(&Condition::fact("test", true))
                })
            }
            name => name.is_some_and(is_test_attribute),
        })
}

fn attribute_condition(attribute: &Value) -> Option<Condition> {
    let (condition, rest) = attribute.operands.split_first()?;
    let skips_if = match attribute.label.as_str() {
        "cfg" => false,
        "cfg_attr"
            if rest
                .iter()
                .flat_map(Value::names)
                .any(|name| name == "ignore") =>
        {
            true
        }
        _ => return None,
    };
    Some(Condition::of(condition, skips_if).given("test"))
}

/// Cargo finds the roots of crates by itself.
fn module_name(path: &str) -> Option<&str> {
    let folder = paths::parent(path);
    let holds_roots = matches!(
        paths::file_name(folder),
        "tests" | "bin" | "examples" | "benches"
    ) && !folder.contains("src/");
    match source::stem(path) {
        "lib" | "main" => None,
        _ if holds_roots || folder.ends_with("src/bin") => None,
        "mod" => Some(paths::file_name(folder)),
        stem => Some(stem),
    }
}

fn module_paths(path: &str, module: &str) -> Vec<String> {
    let folder = paths::parent(path);
    let folders = [folder.to_owned(), paths::join(folder, source::stem(path))];
    let files = [format!("{module}.rs"), format!("{module}/mod.rs")];
    folders
        .iter()
        .flat_map(|folder| files.iter().map(|file| paths::join(folder, file)))
        .collect()
}
