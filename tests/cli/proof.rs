//! The proof, with Python's unittest and Node's test runner.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use crate::harness::{Project, Run};

const POLICY: &str =
    "checks: [{name: test, run: python3 -m unittest discover -s tests, prove: true}]\n";
const SOURCE: &str =
    "def shipping(cents):\n    if cents > 5000:\n        return 0\n    return 499\n";
const TESTS: &str = "import os, unittest\nfrom shop import *\n\nclass Shop(unittest.TestCase):\n    def test_paid(self):\n        self.assertEqual(shipping(100), 499)\n";

fn project(policy: &str) -> Project {
    Project::with(&[
        (".banister.yml", policy),
        (".gitignore", "__pycache__\n"),
        ("shop.py", SOURCE),
        ("tests/test_shop.py", TESTS),
    ])
}

fn with_test(body: &str) -> String {
    format!("{TESTS}\n    def test_new(self):\n        {body}\n")
}

fn fixed() -> String {
    SOURCE.replace('>', ">=")
}

fn prove(project: &Project, message: &str, source: &str, tests: &str) -> Run {
    project.commit(
        message,
        &[("shop.py", source), ("tests/test_shop.py", tests)],
    );
    project.check(&["--base", "HEAD~1"])
}

const AT_LIMIT: &str = "self.assertEqual(shipping(5000), 0)";
const PAST_LIMIT: &str = "self.assertEqual(shipping(7000), 0)";

#[derive(Deserialize)]
struct Case {
    name: String,
    message: String,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    expect: String,
    rules: Vec<String>,
}

fn borrowed(files: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect()
}

#[test]
fn the_labelled_changes_are_told_apart() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../cases/proof.json")).unwrap();
    for case in cases {
        let project = Project::with(&borrowed(&case.before));
        project.commit(&case.message, &borrowed(&case.after));
        let run = project.check(&["--base", "HEAD~1"]);
        let is_flagged = run
            .findings()
            .iter()
            .any(|finding| case.rules.iter().any(|rule| finding["rule"] == **rule));
        assert_eq!(
            is_flagged,
            case.expect == "flagged",
            "{}: {run:?}",
            case.name
        );
        assert!(
            is_flagged || run.json()["gaps"] == json!([]),
            "{}: {run:?}",
            case.name
        );
    }
}

#[test]
fn a_proven_change_says_what_was_shown() {
    let project = project(POLICY);
    let run = prove(
        &project,
        "fix: ship free at the limit",
        &fixed(),
        &with_test(AT_LIMIT),
    );
    run.assert_no_findings();
    let counts = json!({"tests_run": 2, "new_tests": 1, "failing_without_change": 1, "mutants": 1, "caught": 1, "not_tried": 0});
    assert_eq!(run.json()["proof"], counts);
    let summary = "2 tests passed. 1 of 1 new test fails without this change. 1 of 1 fault in the changed lines was caught.";
    assert!(
        project
            .banister(&["check", "--base", "HEAD~1"])
            .stdout
            .contains(summary)
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_idle_test_is_named_and_the_fault_is_shown() {
    let project = project("");
    project.commit(
        "fix: ship free at the limit",
        &[
            ("shop.py", &fixed()),
            ("tests/test_shop.py", &with_test(PAST_LIMIT)),
        ],
    );
    let run = project.check(&[
        "--base",
        "HEAD~1",
        "--prove",
        "--run",
        "python3 -m unittest discover -s tests",
    ]);
    let shown: Vec<_> = run
        .findings()
        .iter()
        .map(|finding| {
            json!([
                finding["rule"],
                finding["line"],
                finding["message"],
                finding["excerpt"]
            ])
        })
        .collect();
    let expected = [
        json!([
            "vacuous-test",
            8,
            "the new tests pass without this change too: `test_new`",
            null
        ]),
        json!([
            "untested-change",
            2,
            "with `>` in place of `>=`, every test still passes",
            "-     if cents >= 5000:\n+     if cents > 5000:"
        ]),
    ];
    assert_eq!((shown, run.code), (expected.to_vec(), 1));
}

#[test]
fn a_refactoring_needs_no_failing_test_but_a_label_does_not_hide_a_boundary() {
    let extracted = "def is_free(cents):\n    return cents > 5000\n\ndef shipping(cents):\n    if is_free(cents):\n        return 0\n    return 499\n";
    let faster = "def shipping(cents):\n    return 499 * (cents <= 5000)\n";
    for (message, source, is_vacuous) in [
        ("chore: update", extracted, false),
        ("perf: drop the branch", faster, false),
        ("fix: drop the branch", faster, true),
        ("refactor: tidy", &fixed(), true),
    ] {
        let run = prove(&project(POLICY), message, source, &with_test(PAST_LIMIT));
        assert_eq!(
            run.stdout.contains("vacuous-test"),
            is_vacuous,
            "{message}: {run:?}"
        );
    }
}

#[test]
fn a_flaky_test_proves_nothing() {
    let every_other_run = "log = open(os.path.expanduser('~/runs'), 'a'); log.write('.'); self.assertEqual(log.tell() % 2, 1)";
    let run = prove(
        &project(POLICY),
        "fix: ship free at the limit",
        &fixed(),
        &with_test(every_other_run),
    );
    let proof = &run.json()["proof"];
    assert_eq!(
        (&proof["failing_without_change"], &proof["caught"]),
        (&json!(0), &json!(0)),
        "{run:?}"
    );
}

#[test]
fn a_new_row_in_a_table_outside_the_test_is_a_new_test() {
    let tests = |rows: &str| {
        format!(
            "CASES = [{rows}]\n{}",
            with_test(
                "for cents, cost in CASES:\n            self.assertEqual(shipping(cents), cost)"
            )
        )
    };
    for (row, failing) in [("(5000, 0)", 1), ("(7000, 0)", 0)] {
        let project = project(POLICY);
        project.commit(
            "test: add a table",
            &[("tests/test_shop.py", &tests("(1, 499)"))],
        );
        let run = prove(
            &project,
            "fix: ship free at the limit",
            &fixed(),
            &tests(&format!("(1, 499), {row}")),
        );
        assert_eq!(
            run.json()["proof"]["failing_without_change"],
            failing,
            "{run:?}"
        );
        assert_eq!(run.stdout.contains("vacuous-test"), failing == 0, "{run:?}");
    }
}

#[test]
fn a_test_that_moves_to_another_file_is_not_new() {
    let helper = "\ndef check(cents, cost):\n    assert shipping(cents) == cost\n";
    let project = project(POLICY);
    let before = with_test("check(7000, 0)") + helper;
    project.commit("test: use a helper", &[("tests/test_shop.py", &before)]);
    let moved = "import unittest\nfrom test_shop import check\n\nclass Free(unittest.TestCase):\n    def test_new(self):\n        check(7000, 0)\n";
    project.write("tests/test_free.py", moved);
    let rest = format!("{TESTS}{helper}");
    let run = prove(&project, "Tune the limit", &fixed(), &rest);
    assert_eq!(run.json()["proof"]["new_tests"], 0, "{run:?}");
    assert!(!run.stdout.contains("vacuous-test"), "{run:?}");
}

#[test]
fn a_test_that_needs_an_earlier_one_is_run_with_it() {
    for (body, failing) in [(AT_LIMIT, 1), (PAST_LIMIT, 0)] {
        let project = project(POLICY);
        let first = "\n    def test_first(self):\n        Shop.is_ready = True\n";
        let before = format!("{TESTS}{first}");
        project.commit("test: prepare", &[("tests/test_shop.py", &before)]);
        let tests = with_test(&format!("self.assertTrue(self.is_ready); {body}")) + first;
        let run = prove(&project, "fix: ship free at the limit", &fixed(), &tests);
        let report = run.json();
        assert_eq!(report["gaps"], json!([]));
        assert_eq!(report["proof"]["failing_without_change"], failing);
        assert_eq!(report["proof"]["caught"], failing, "{run:?}");
        assert_eq!(run.stdout.contains("vacuous-test"), failing == 0, "{run:?}");
    }
}

#[test]
fn a_base_that_hangs_fails_and_leaves_time_for_the_faults() {
    let project = project(&format!("{POLICY}proof: {{budget: 120}}\n"));
    let waiting = "while shipping(5000): __import__('time').sleep(1)";
    let test = with_test(&format!("{waiting}\n        {AT_LIMIT}"));
    let run = prove(&project, "fix: ship free at the limit", &fixed(), &test);
    let proof = &run.json()["proof"];
    assert_eq!(proof["failing_without_change"], 1, "{run:?}");
    assert_eq!(proof["not_tried"], 0, "{run:?}");
}

#[test]
fn an_old_test_that_fails_through_a_new_fixture_proves_the_change() {
    let reading =
        with_test("self.assertEqual(shipping(int(open('tests/fixtures/free.txt').read())), 0)");
    let project = project(POLICY);
    project.commit(
        "test: read a fixture",
        &[
            ("tests/test_shop.py", &reading),
            ("tests/fixtures/free.txt", "6000"),
        ],
    );
    project.write("tests/fixtures/free.txt", "5000");
    let tests = format!("{reading}\n    def test_far_past(self):\n        {PAST_LIMIT}\n");
    prove(&project, "fix: ship free at the limit", &fixed(), &tests).assert_no_findings();
}

#[test]
fn a_test_that_changes_where_its_text_does_not_show_it_proves_the_change() {
    // The row in the comment is no code, but the test reads it.
    let reading = |cents: u32| {
        let test = with_test("self.assertEqual(shipping(int(open(__file__).readline()[1:])), 0)");
        format!("# {cents}\n{test}")
    };
    let project = project(POLICY);
    project.commit(
        "test: read a row",
        &[("tests/test_shop.py", &reading(6000))],
    );
    let tests = format!(
        "{}\n    def test_far_past(self):\n        {PAST_LIMIT}\n",
        reading(5000)
    );
    prove(&project, "fix: ship free at the limit", &fixed(), &tests).assert_no_findings();
}

#[test]
fn a_fix_for_another_platform_need_not_fail_here() {
    let source = SOURCE.replace(
        "    return 499",
        "    if sys.platform == 'win32':\n        return 500\n    return 499",
    );
    let tests = with_test("self.assertEqual(shipping(1), 500 if os.name == 'nt' else 499)");
    let source = format!("import sys\n{source}");
    let project = project(POLICY);
    prove(&project, "fix: round on Windows", &source, &tests).assert_no_findings();
    let run = project.banister(&["check", "--base", "HEAD~1"]);
    assert!(run.stdout.contains("depends on the platform"), "{run:?}");
}

#[test]
fn a_comment_on_the_platform_excuses_no_idle_test() {
    let source = format!("# The same for every sys.platform.\n{}", fixed());
    let tests = with_test(PAST_LIMIT);
    let run = prove(
        &project(POLICY),
        "fix: ship free at the limit",
        &source,
        &tests,
    );
    assert_eq!(run.findings()[0]["rule"], "vacuous-test", "{run:?}");
}

#[test]
fn a_fault_that_only_undoes_the_change_needs_no_run_of_its_own() {
    // Faults cannot share a start of a runner that Banister does not know.
    let project =
        project("checks: [{name: test, run: echo >> ~/runs; python3 ~/run.py, prove: true}]\n");
    let runner =
        "import sys, unittest\nsys.path[:0] = ['.', 'tests']\nunittest.main('test_shop')\n";
    project.write("../run.py", runner);
    let guard = "    # Refunds go elsewhere.\n    if not cents:\n        raise ValueError\n    if";
    let test = "self.assertRaises(ValueError, shipping, 0)";
    let source = SOURCE.replace("    if", guard);
    let run = prove(&project, "fix: refuse nothing", &source, &with_test(test));
    assert_eq!(run.json()["proof"]["caught"], 1, "{run:?}");
    // The check, the base twice, and the new test on the change itself.
    assert_eq!(project.read("../runs").len(), 4);
}

#[test]
fn a_linter_does_not_keep_faults_from_the_tests() {
    let linter = "#!/usr/bin/env node\nprocess.exit(/false &&/.test(require('fs').readFileSync('shop.js', 'utf8')) ? 1 : 0);\n";
    let source = "exports.shipping = (member) => {\n  return 499;\n};\n";
    let tests = "require('node:test')('paid', () => require('assert').equal(require('./shop').shipping(), 499));\n";
    for (name, shown) in [
        ("eslint", "0 of 1 fault"),
        ("own-linter", "No test saw 1 fault"),
    ] {
        let program = format!("tools/bin/{name}");
        let policy = format!("checks: [{{run: {program} && node --test, prove: true}}]\n");
        let project = Project::with(&[
            (".banister.yml", &policy),
            (&program, linter),
            ("shop.js", source),
            ("shop.test.js", tests),
        ]);
        project.git(&["update-index", "--chmod=+x", &program]);
        project.git(&["checkout", "--", &program]);
        project.commit("build: lint", &[]);
        let guarded = source.replace("  return", "  if (member) throw new Error();\n  return");
        project.commit("feat: ship free to members", &[("shop.js", &guarded)]);
        let run = project.banister(&["check", "--base", "HEAD~1"]);
        assert!(run.stdout.contains(shown), "{run:?}");
    }
}

#[test]
fn what_the_budget_leaves_untried_is_counted_and_fails_nothing() {
    let project = project(&format!("{POLICY}proof: {{budget: 0}}\n"));
    let run = prove(
        &project,
        "fix: ship free at the limit",
        &fixed(),
        &with_test(PAST_LIMIT),
    );
    run.assert_no_findings();
    assert_eq!(run.json()["proof"]["not_tried"], 1);
    assert!(
        project
            .banister(&["check", "--base", "HEAD~1"])
            .stdout
            .contains("its time ran out")
    );
}

#[test]
fn tests_of_an_installed_copy_are_a_gap() {
    let project = project("checks: [{run: python3 -m unittest discover -s tests, prove: true}]\n");
    project.write("../installed/shop.py", fixed());
    let tests = format!(
        "import os, sys\nsys.path.insert(0, os.path.expanduser('~/installed'))\n{}",
        with_test(AT_LIMIT)
    );
    let run = prove(&project, "fix: ship free at the limit", &fixed(), &tests);
    assert!(
        run.code == 2 && run.stdout.contains("an installed or built version"),
        "{run:?}"
    );
}

#[test]
fn an_unknown_runner_is_judged_by_its_exit_code() {
    let script =
        "import sys, unittest\nsys.path[:0] = ['.', 'tests']\nunittest.main('test_shop')\n";
    for (test, code) in [(AT_LIMIT, 0), (PAST_LIMIT, 1)] {
        let project = project("checks: [{run: python3 verify.py, prove: true}]\n");
        project.commit("test: add a script", &[("verify.py", script)]);
        assert_eq!(
            prove(
                &project,
                "fix: ship free at the limit",
                &fixed(),
                &with_test(test)
            )
            .code,
            code
        );
        assert!(
            project
                .banister(&["check", "--base", "HEAD~1"])
                .stdout
                .contains("goes by its exit code")
        );
    }
}

#[test]
fn stop_does_the_first_step_and_sends_the_agent_back_once() {
    let project = project(POLICY);
    project.hook(json!({"hook_event_name": "SessionStart", "source": "startup"}));
    project.write("shop.py", fixed());
    project.write("tests/test_shop.py", with_test(PAST_LIMIT));
    let first = project.stop();
    assert!(
        first.block().contains("[vacuous-test]") && !first.stdout.contains("untested-change"),
        "{first:?}"
    );
    assert_eq!(project.stop().block(), "");
}

#[test]
fn with_nothing_run_a_test_that_cannot_fail_is_a_warning() {
    let crash_test = format!("{TESTS}\n    def test_does_not_raise(self):\n        shipping(0)\n");
    for (tests, is_warned) in [
        (with_test("shipping(5000)"), true),
        (with_test("self.assertTrue(True)"), true),
        (with_test(AT_LIMIT), false),
        (crash_test, false),
    ] {
        let run = prove(
            &project(""),
            "fix: ship free at the limit",
            &fixed(),
            &tests,
        );
        let expected =
            Vec::from_iter(is_warned.then_some("warn vacuous-test tests/test_shop.py:8"));
        assert_eq!(run.summary(), expected, "{tests}");
    }
}

#[test]
fn tests_with_one_title_are_each_compared_with_their_own_past() {
    let tests = "const test = require('node:test'), assert = require('assert'), shop = require('./shop');\n\
        test('fee', () => { assert.equal(shop.fee(1), 2); });\n\
        test('fee', () => { assert.equal(shop.fee(2), 4); assert.equal(shop.fee(3), 6); });\n";
    let project = Project::with(&[
        (
            ".banister.yml",
            "checks: [{run: node --test, prove: true}]\n",
        ),
        ("shop.js", "exports.fee = (n) => n * 2;\n"),
        ("shop.test.js", tests),
    ]);
    let files = [
        ("shop.js", "exports.fee = (n) => Number(n) * 2;\n"),
        ("shop.test.js", &tests.replace("equal", "strictEqual")),
    ];
    project.commit("Use the strict assertions", &files);
    let run = project.check(&["--base", "HEAD~1", "--only", "vacuous-test"]);
    run.assert_no_findings();
    assert_eq!(run.json()["proof"]["new_tests"], 2, "{run:?}");
}
