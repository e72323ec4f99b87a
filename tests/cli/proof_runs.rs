//! Faults share a start of the runner or a build, and get the verdicts that they would get alone.

use std::path::Path;

use serde_json::json;

use crate::harness::{BINARY, Project, Run, run};

const UNITTEST: &str = "python3 -m unittest discover -s tests";
const NODE: &str = "node --test";
const PYTHON_TESTS: &str = "import unittest\nfrom shop import *\n\nclass Shop(unittest.TestCase):\n    def test_new(self):\n";
const NODE_TESTS: &str = "const { test, beforeEach } = require('node:test');\nconst { equal } = require('assert');\nconst shop = require('./shop');\n";

struct Proven {
    run: Run,
    /// How often the command ran, with the check itself.
    starts: usize,
    /// How often cargo compiled the package.
    builds: usize,
}

impl Proven {
    fn assert_counts(&self, caught: usize, survivors: &[&str]) {
        let report = self.run.json();
        let found = self.run.summary();
        let lines: Vec<_> = found
            .iter()
            .map(|it| it.rsplit(' ').next().unwrap())
            .collect();
        assert_eq!(
            (&report["proof"]["caught"], &lines[..], &report["gaps"]),
            (&json!(caught), survivors, &json!([])),
            "{:?}",
            self.run
        );
        assert_eq!(report["proof"]["not_tried"], 0);
    }
}

fn prove(command: &str, before: &[(&str, &str)], after: &[(&str, &str)]) -> Proven {
    let project = Project::with(before);
    project.commit(
        "build: ignore",
        &[(".gitignore", "__pycache__\ntarget\nCargo.lock\n")],
    );
    project.commit("feat: add to the shop", after);
    project.write("../printed", "");
    // rustup's own `cargo` would look for a toolchain in the scratch home.
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let counted = format!("echo >> ~/starts; {command}");
    let mut check = project.command(BINARY);
    check.env(
        "PATH",
        format!("{toolchain}:{}", std::env::var("PATH").unwrap()),
    );
    check.args([
        "check",
        "--format=json",
        "--base=HEAD~1",
        "--prove",
        "--run",
        &counted,
    ]);
    Proven {
        run: run(
            check.args(["--only", "untested-change,vacuous-test,check-failed"]),
            "",
        ),
        starts: project.read("../starts").len(),
        builds: project.read("../printed").matches("Compiling").count(),
    }
}

fn python(source: &str, test: &str) -> Proven {
    let tests = format!("{PYTHON_TESTS}        {test}\n");
    prove(
        UNITTEST,
        &[("shop.py", "")],
        &[("shop.py", source), ("tests/test_shop.py", &tests)],
    )
}

fn node(source: &str, tests: &str) -> Proven {
    let tests = format!("{NODE_TESTS}{tests}\n");
    prove(
        NODE,
        &[("shop.js", "")],
        &[("shop.js", source), ("shop.test.js", &tests)],
    )
}

fn cargo(source: &str, assertions: &str) -> Proven {
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n";
    let tests = format!("use shop::*;\n\n#[test]\nfn is_new() {{\n    {assertions}\n}}\n");
    prove(
        "cargo test > ~/last 2>&1; code=$?; tee -a ~/printed < ~/last; exit $code",
        &[("Cargo.toml", manifest), ("src/lib.rs", "")],
        &[("src/lib.rs", source), ("tests/shop-api.rs", &tests)],
    )
}

#[test]
fn python_tries_every_fault_in_one_start() {
    let source = "def fee(cents):\n    if cents >= 50:\n        return 0\n    return 4\n\ndef tax(cents):\n    return cents // 5\n";
    let all = python(
        source,
        "self.assertEqual([fee(50), fee(49), tax(10)], [0, 4, 2])",
    );
    all.assert_counts(4, &[]);
    // The check, the faults and the base.
    assert_eq!(all.starts, 3);

    let some = python(source, "self.assertEqual([fee(70), fee(49)], [0, 4])");
    some.assert_counts(2, &["shop.py:2", "shop.py:7"]);
    assert_eq!(some.starts, 4);
}

#[test]
fn node_tries_every_fault_in_one_start() {
    let source = "exports.fee = function (cents) {\n  if (cents >= 50) {\n    return 0;\n  }\n  return 4;\n};\nexports.tax = (cents) => cents / 5;\n";
    let all = node(
        source,
        "test('new', async () => equal([shop.fee(50), shop.fee(49), shop.tax(10)].join(), '0,4,2'));",
    );
    all.assert_counts(4, &[]);
    assert_eq!(all.starts, 3);

    let some = node(
        source,
        "test('new', () => equal([shop.fee(70), shop.fee(49)].join(), '0,4'));",
    );
    some.assert_counts(2, &["shop.js:2", "shop.js:7"]);
    assert_eq!(some.starts, 4);
}

#[test]
fn old_tests_that_name_the_function_are_found_in_any_file() {
    let tests = format!("{PYTHON_TESTS}        self.assertEqual([fee(10), fee(50)], [4, 0])\n");
    let before = "def fee(cents):\n    return 4\n";
    let after = "def fee(cents):\n    if cents >= 50:\n        return 0\n    return 5 - 1\n";
    let proven = prove(
        UNITTEST,
        &[("shop.py", before), ("tests/test_fees.py", &tests)],
        &[("shop.py", after)],
    );
    proven.assert_counts(3, &[]);
    assert_eq!(proven.starts, 2);
}

#[test]
fn old_tests_of_the_source_stand_in_when_none_names_the_function() {
    let tests =
        format!("{PYTHON_TESTS}        self.assertEqual([total(10), total(50)], [14, 50])\n");
    let total = "def total(cents):\n    return cents + fee(cents)\n\ndef fee(cents):\n";
    let before = format!("{total}    return 4\n");
    let after = format!("{total}    if cents >= 50:\n        return 0\n    return 4\n");
    let proven = prove(
        UNITTEST,
        &[("shop.py", &before), ("tests/test_totals.py", &tests)],
        &[("shop.py", &after)],
    );
    proven.assert_counts(2, &[]);
    assert_eq!(proven.starts, 2);
}

#[test]
fn node_needs_no_further_start_when_an_old_test_catches_a_fault_it_does_not_name() {
    let source = |fee: &str| {
        format!(
            "function fee(cents) {{\n{fee}  return 4;\n}}\nexports.total = (cents) => cents + fee(cents);\n"
        )
    };
    let old = format!(
        "{NODE_TESTS}test('waits', (t, done) => done());\ntest('old', () => equal(shop.total(50), 54));\n"
    );
    let new = format!("{old}test('new', () => equal(shop.total(70), 70));\n");
    let proven = prove(
        NODE,
        &[("shop.js", &source("")), ("shop.test.js", &old)],
        &[
            (
                "shop.js",
                &source("  if (cents > 50) {\n    return 0;\n  }\n"),
            ),
            ("shop.test.js", &new),
        ],
    );
    proven.assert_counts(2, &[]);
    assert_eq!(proven.starts, 3);
}

#[test]
fn a_fault_that_hangs_is_caught_and_the_next_is_still_tried() {
    let source = "def digits(n):\n    while n:\n        n //= 10\n    return 7\n";
    python(source, "self.assertEqual(digits(10), 7)").assert_counts(2, &[]);
    let source =
        "exports.digits = function (n) {\n  while (n) {\n    n >>= 1;\n  }\n  return 7;\n};\n";
    let proven = node(source, "test('new', () => equal(shop.digits(10), 7));");
    proven.assert_counts(2, &[]);
    assert_eq!(proven.starts, 4);
}

#[test]
fn a_fault_in_code_that_runs_while_loading_is_no_survivor() {
    let source = "def double(n):\n    return n + n\n\nLIMIT = double(3)\n";
    python(source, "self.assertEqual(LIMIT, 6)").assert_counts(1, &[]);
    let source = "function double(n) {\n  return n + n;\n}\nexports.limit = double(3);\n";
    node(source, "test('new', () => equal(shop.limit, 6));").assert_counts(1, &[]);
}

#[test]
fn a_test_that_cannot_be_repeated_catches_only_what_it_notices() {
    let source = "exports.add = function (cart) {\n  cart.push(1);\n  cart.isEdited = true;\n};\n";
    for test in [
        "let cart;\nbeforeEach(() => { cart = []; });\ntest('new', () => { shop.add(cart); equal(cart.length, 1); });",
        "test('new', (t, done) => { const cart = []; shop.add(cart); equal(cart.length, 1); done(); });",
    ] {
        node(source, test).assert_counts(1, &["shop.js:3"]);
    }
}

#[test]
fn a_fault_does_not_outlast_its_trial() {
    let source = "seen = []\n\ndef enter():\n    seen.append(1)\n    seen.pop()\n\ndef tax(cents):\n    return cents // 5\n";
    let test = "enter(); tax(5); self.assertEqual(seen, [])";
    python(source, test).assert_counts(2, &["shop.py:8"]);
    let source = "const seen = (exports.seen = []);\nexports.enter = function () {\n  seen.push(1);\n  seen.pop();\n};\nexports.tax = (cents) => cents / 5;\n";
    let test = "test('new', () => { shop.enter(); shop.tax(5); equal(shop.seen.length, 0); });";
    node(source, test).assert_counts(1, &["shop.js:3", "shop.js:6"]);
}

#[test]
fn rust_builds_every_fault_at_once() {
    let source = "#![no_std]\n#![deny(warnings, rust_2018_idioms)]\npub fn fee(cents: u32) -> u32 {\n    if cents >= 50 {\n        return 0;\n    }\n    4\n}\npub fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n";
    let proven = cargo(source, "assert_eq!([fee(70), fee(49)], [0, 4]);");
    proven.assert_counts(2, &["src/lib.rs:4", "src/lib.rs:10"]);
    // The check, the faults, the targets that only the whole check needs, the base, and the question
    // whether the survivors are compiled at all.
    assert_eq!(proven.builds, 5);
}

#[test]
fn a_build_failure_that_the_command_hides_is_no_pass() {
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n";
    let source = "pub fn next(by: std::time::Duration) -> std::time::Duration {\n    by * 2\n}\npub fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n";
    let tests = "#[test]\nfn is_new() {\n    assert_eq!(shop::tax(0), 0);\n}\n";
    prove(
        "cargo test || true",
        &[("Cargo.toml", manifest), ("src/lib.rs", "")],
        &[("src/lib.rs", source), ("tests/shop.rs", tests)],
    )
    .assert_counts(0, &["src/lib.rs:5"]);
}

#[test]
fn rust_that_is_not_compiled_has_no_survivors() {
    let source = "#[cfg(feature = \"tax\")]\npub fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n\
        pub fn fee(cents: u32) -> u32 {\n    match cents {\n        #[cfg(feature = \"tax\")]\n        1 => cents + 1,\n\
        #[cfg(not(feature = \"tax\"))]\n        2 => cents + 2,\n        _ => cents + 4,\n    }\n}\n";
    let run = cargo(source, "assert_eq!(fee(5), 9);").run;
    assert_eq!(run.summary(), ["warn untested-change src/lib.rs:10"]);
    assert_eq!(run.json()["proof"]["not_tried"], 2);
}

#[test]
fn rust_faults_that_cannot_share_a_build_do_not_hold_up_the_rest() {
    let constant = "pub const fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n";
    let refused = "pub fn next(by: std::time::Duration) -> std::time::Duration {\n    by * 2\n}\n";
    let plain = "pub fn fee(cents: u32) -> u32 {\n    cents + 4\n}\n";
    let proven = cargo(
        &[constant, refused, plain].concat(),
        "assert_eq!([tax(10), fee(5)], [2, 9]);",
    );
    proven.assert_counts(2, &[]);
}

#[test]
#[ignore = "needs the runner that RUNNER names; see tests/heavy/runners.sh"]
fn one_runner() {
    let script = "exports.digits = function (n) {\n  while (n) {\n    n >>= 1;\n  }\n  return 7;\n};\nexports.tax = (cents) => cents / 5;\n";
    let script_tests = "const shop = require('./shop');\nfor (const n of [1, 10]) it(`has ${n}`, () => require('assert').equal(shop.digits(n), 7));\n";
    let scripts = [("shop.js", script), ("shop.test.js", script_tests)];
    let python = [
        (
            "shop.py",
            "def digits(n):\n    while n:\n        n //= 10\n    return 7\n\ndef tax(cents):\n    return cents // 5\n",
        ),
        (
            "test_shop.py",
            "import pytest, shop\n\n@pytest.fixture(params=[1, 10])\ndef n(request):\n    return request.param\n\ndef test_digits(n):\n    assert shop.digits(n) == 7\n",
        ),
    ];
    let go = [
        (
            "shop/a.go",
            "package shop\nfunc Digits(n int) (count int) {\n\tn = n - 3\n\treturn n\n}\nfunc Tax(cents int) int {\n\treturn cents / 5\n}\n",
        ),
        (
            "shop/a_test.go",
            "package shop\nimport \"testing\"\nfunc TestDigits(t *testing.T) { if Digits(10) != 7 { t.Fatal() } }\n",
        ),
    ];
    let (commands, files, most_starts): (&[&str], _, _) = match &*std::env::var("RUNNER").unwrap() {
        "pytest" => (&["pytest", "pytest -n 2"], python, 4),
        "jest" => (&["jest", "jest --maxWorkers=2"], scripts, 5),
        "vitest" => (
            &[
                "vitest run --globals",
                "vitest run --globals --pool=threads",
            ],
            scripts,
            5,
        ),
        "mocha" => (&["mocha shop.test.js"], scripts, 5),
        "go" => (&["go test ./...", "go test -race=false ./shop"], go, 9),
        _ => return,
    };
    let manifests = [("package.json", "{}"), ("go.mod", "module shop\ngo 1.20\n")];
    for command in commands {
        let proven = prove(command, &manifests, &files);
        proven.assert_counts(2, &[&format!("{}:7", files[0].0)]);
        assert!(proven.starts <= most_starts, "{command}: {}", proven.starts);
    }
}
