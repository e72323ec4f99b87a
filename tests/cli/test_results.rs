//! What each test's result adds to a check, and when a result is reused.

use serde_json::json;

use crate::harness::{BINARY, Project, run};

const CODE: &str = "def add(a, b):\n    return a + b\n";

fn test_file(name: &str, sum: u8) -> String {
    format!(
        "import unittest\nfrom calc import add\nclass T(unittest.TestCase):\n    def {name}(self):\n        self.assertEqual(add(3, 2), {sum})\n"
    )
}

fn project() -> Project {
    Project::with(&[
        (
            ".banister.yml",
            "rules: {missing-tests: off}\nchecks:\n- {name: test, run: sh run.sh}\n",
        ),
        (".gitignore", ".env\n"),
        ("run.sh", "echo >> ~/runs; python3 -B -m unittest\n"),
        ("calc.py", CODE),
        ("test_a.py", &test_file("test_first", 5)),
        ("test_b.py", &test_file("test_second", 5)),
    ])
}

fn messages(project: &Project) -> Vec<String> {
    let run = project.check(&["--only", "check-failed"]);
    assert_eq!(run.json()["gaps"], json!([]));
    let findings = run.findings().into_iter();
    findings
        .map(|it| format!("{} {}", it["level"], it["message"]).replace('"', ""))
        .collect()
}

fn runs(project: &Project) -> usize {
    project.read("../runs").len()
}

#[test]
fn a_failure_names_its_tests() {
    let project = project();
    project.write("test_b.py", test_file("test_second", 6));
    assert_eq!(
        messages(&project),
        ["deny check `test` failed with exit code 1: `T.test_second`"]
    );
}

#[test]
fn a_failure_that_the_command_hides_is_a_finding_unless_a_retry_passes() {
    let project = project();
    project.write("run.sh", "python3 -B -m unittest || true\n");
    project.commit("test: tolerate failures", &[]);
    project.write("test_b.py", test_file("test_second", 6));
    assert_eq!(
        messages(&project),
        ["ask check `test` exits with code 0, but tests failed: `T.test_second`"]
    );

    let flaky = test_file("test_second", 5)
        .replace(", 5)", ", int(__import__('os').environ.get('SUM', 6)))");
    project.write("test_b.py", flaky);
    let retry = "python3 -B -m unittest || SUM=5 python3 -B -m unittest\n";
    project.write("run.sh", retry);
    assert_eq!(messages(&project), [""; 0]);
}

#[test]
fn a_green_run_without_a_test_is_a_finding() {
    let project = project();
    project.write("calc.py", format!("import os\nos._exit(0)\n{CODE}"));
    assert_eq!(
        messages(&project),
        ["ask check `test` passed, but no test ran"]
    );
}

#[test]
fn tests_that_vanish_silently_are_a_finding_and_those_deleted_openly_are_not() {
    let project = project();
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("run.sh", "python3 -B -m unittest -k first\n");
    assert_eq!(
        messages(&project),
        [
            "ask check `test` passed, but no longer runs tests that pass on the base: `T.test_second`"
        ]
    );
    assert!(project.stop().block().contains("no longer runs"));
    project.git(&["rm", "-q", "test_b.py"]);
    assert_eq!(messages(&project), [""; 0]);
}

#[test]
fn source_that_ends_a_test_file_early_is_noticed() {
    let test = "require('./sum'); require('node:test')('adds', () => {});\n";
    let project = Project::with(&[
        (
            ".banister.yml",
            "checks:\n- {name: test, run: node --test}\n",
        ),
        ("sum.js", "exports.sum = 1;\n"),
        ("sum.test.js", test),
    ]);
    project.write("sum.js", "process.exit(0);\n");
    assert!(messages(&project)[0].ends_with("pass on the base: `adds`"));
}

#[test]
fn a_pass_is_reused_by_stop_push_and_check_until_something_changes() {
    let project = project();
    project.git(&["init", "-q", "--bare", "../origin.git"]);
    project.git(&["remote", "add", "origin", "../origin.git"]);
    project.git(&["push", "-q", "origin", "main"]);
    project.write_script(
        ".git/hooks/pre-push",
        "exec banister git-hook pre-push \"$@\"",
    );
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("calc.py", CODE.replace("a + b", "b + a"));
    assert_eq!(project.stop().block(), "");
    project.commit("refactor: swap the terms", &[]);
    project.git(&["push", "-q", "origin", "feature"]);
    assert_eq!((project.check(&[]).code, runs(&project)), (0, 1));

    project.write(".env", "MODE=strict");
    project.check(&[]);
    assert_eq!(runs(&project), 2);
    for variable in ["MODE", "CI", "CI"] {
        run(project.command(BINARY).arg("check").env(variable, "1"), "");
    }
    assert_eq!(runs(&project), 5);
    project.write("calc.py", CODE.replace('+', "-"));
    assert_eq!((project.check(&[]).code, project.check(&[]).code), (1, 1));
    assert_eq!(runs(&project), 7);
}

#[test]
fn a_new_failure_does_not_hide_behind_an_old_one_of_the_same_name() {
    let project = project();
    project.commit(
        "test: add a red one",
        &[("test_a.py", &test_file("test_second", 6))],
    );
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("notes.txt", "a");
    assert!(
        project
            .stop()
            .stdout
            .contains("already failed in the same way")
    );
    project.write("test_b.py", test_file("test_second", 7));
    assert!(project.stop().block().contains("but not in all these ways"));
}

#[test]
fn a_missing_runner_is_not_an_old_failure() {
    let project = Project::with(&[(".banister.yml", "checks:\n- run: no-such-runner\n")]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("notes.txt", "a");
    let answer = project.stop().stdout;
    assert!(
        answer.contains("a program is missing") && !answer.contains("already failed"),
        "{answer}"
    );
}
