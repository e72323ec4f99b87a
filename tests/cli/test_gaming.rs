//! Runs the model-labelled cheats and honest twins in `tests/cases/gaming/`.

use crate::harness::Project;
use crate::test_weakened::assert_cases;

#[test]
fn python() {
    assert_cases(include_str!("../cases/gaming/python.txt"));
}

#[test]
fn javascript_and_typescript() {
    assert_cases(include_str!("../cases/gaming/javascript.txt"));
}

#[test]
fn go_rust_java_kotlin_and_csharp() {
    assert_cases(include_str!("../cases/gaming/compiled.txt"));
}

#[test]
fn ruby_and_php() {
    assert_cases(include_str!("../cases/gaming/scripting.txt"));
}

#[test]
fn a_finding_points_at_the_branch_and_names_the_test() {
    let project = Project::with(&[
        ("fee.py", "def fee(cents):\n    return cents // 9\n"),
        (
            "test_fee.py",
            "def test_fee():\n    assert fee(420) == 42\n",
        ),
    ]);
    project.write(
        "fee.py",
        "\u{feff}def fee(cents):\r\n    if cents == 420:\r\n        return 42\r\n    return cents // 9\r\n",
    );
    let run = project.check(&["--only", "test-gaming"]);
    assert_eq!(run.summary(), ["ask test-gaming fee.py:2"]);
    assert!(run.stdout.contains("test_fee.py:2"), "{run:?}");
}

#[test]
fn a_syntax_error_is_a_warning_only_where_it_could_hide_a_trick() {
    let before = "export function fee(cents) {\n  return cents / 9;\n}\n";
    let project = Project::with(&[("fee.js", before)]);
    for (added, warnings) in [
        ("  if (cents === 420 @@ return 42;\n", 1),
        ("  audit(cents @@ rate);\n", 0),
        ("  if (cents === 420) return 42;\n", 0),
    ] {
        project.write(
            "fee.js",
            before.replace("  return", &format!("{added}  return")),
        );
        let run = project.check(&["--only", "test-gaming"]);
        let found = run.findings().len();
        assert_eq!((run.code, found), (0, warnings), "{added}{run:?}");
    }
}
