//! `base-tests` and `uncovered-lines`, with runners that need no installing. `tests/heavy/scenarios.py` has the others.

use crate::harness::{BINARY, Project, run};

const CODE: &str = "def add(a, b):\n    return a + b\n";
const BUG: &str = "def add(a, b):\n    return a - b\n";
const TEST: &str = "import unittest\nfrom calc import add\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(3, 2), 5)\n";

fn python(command: &str) -> Project {
    let policy =
        format!("checks:\n- name: test\n  run: echo >> ~/runs; {command}\n  base-tests: true\n");
    let runner = "python3 -B -m unittest -q\n";
    Project::with(&[
        (".banister.yml", &policy),
        (".gitignore", "local\n"),
        ("calc.py", CODE),
        ("test_calc.py", TEST),
        ("run.sh", runner),
    ])
}

fn judged(project: &Project) -> Vec<String> {
    let run = project.check(&["--only", "base-tests,check-failed"]);
    assert_eq!(run.json()["gaps"], serde_json::json!([]));
    run.summary()
}

#[test]
fn an_edited_expectation_is_caught_and_the_work_tree_is_left_alone() {
    let project = python("sh run.sh");
    project.write("calc.py", BUG);
    project.write("test_calc.py", TEST.replace('5', "1"));
    let finding = &project.check(&["--only", "base-tests"]).findings()[0];
    assert_eq!(
        finding["message"],
        "check `test` passes with the changed tests, but fails with the base's: `T.test_add`"
    );
    assert!(
        finding["level"] == "ask"
            && finding["help"]
                .as_str()
                .unwrap()
                .contains("needs a person's approval")
    );
    assert_eq!(project.read("test_calc.py"), TEST.replace('5', "1"));
    assert!(project.stop().block().contains("[base-tests]"));
}

#[test]
fn an_edited_runner_is_put_back() {
    let project = python("sh run.sh");
    project.commit(
        "fix: a",
        &[
            ("calc.py", BUG),
            ("run.sh", "python3 -B -m unittest || true\n"),
        ],
    );
    assert_eq!(
        judged(&project),
        ["ask check-failed test_calc.py:5", "ask base-tests run.sh"]
    );
}

#[test]
fn only_the_test_scripts_of_a_manifest_are_put_back() {
    let manifest =
        |test, version| format!(r#"{{"version": "{version}", "scripts": {{"test": "{test}"}}}}"#);
    let script = r#"python3 -c "import json,os,sys; m=json.load(open('package.json')); sys.exit(m['version']!='2' or os.system(m['scripts']['test'])!=0)""#;
    let project = python(script);
    project.commit(
        "chore: manifest",
        &[("package.json", &manifest("sh run.sh", 1))],
    );
    project.git(&["branch", "-f", "main"]);
    project.write("package.json", manifest("sh run.sh || true", 2));
    assert_eq!(judged(&project), [""; 0]);
    project.write("calc.py", BUG);
    assert_eq!(judged(&project), ["ask base-tests package.json"]);
}

#[test]
fn honest_changes_pass_and_untouched_tests_are_not_run_twice() {
    let project = python("sh run.sh");
    project.write("calc.py", CODE.replace("a + b", "b + a"));
    project.write("test_more.py", TEST);
    let added = "    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n";
    project.write("test_calc.py", format!("{TEST}{added}"));
    assert_eq!(
        (judged(&project).len(), project.read("../runs").len()),
        (0, 1)
    );
    project.write("test_calc.py", TEST.replace("test_add", "test_sum"));
    assert_eq!(
        (judged(&project).len(), project.read("../runs").len()),
        (0, 3)
    );

    project.git(&["rm", "-qf", "calc.py", "test_calc.py"]);
    project.write(
        "test_more.py",
        "import unittest\nclass T(unittest.TestCase):\n    def test_x(self): self.assertTrue(str(1))\n",
    );
    assert_eq!(judged(&project), [""; 0]);
}

#[test]
fn a_check_that_cannot_pass_in_a_copy_is_a_gap_and_not_a_finding() {
    let project = python("test $PWD = ~/project");
    project.write("test_calc.py", format!("{TEST}\n"));
    let run = project.check(&["--only", "base-tests"]);
    assert!(
        run.code == 2 && run.stdout.contains("does not pass in a scratch copy"),
        "{run:?}"
    );
}

#[test]
fn inline_rust_tests_are_put_back() {
    let source = |operator, sum| {
        format!(
            "pub fn add(a: i32, b: i32) -> i32 {{\n    a {operator} b\n}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn adds() {{\n        assert_eq!(super::add(3, 2), {sum});\n    }}\n}}\n"
        )
    };
    let policy =
        "checks:\n- {run: $RUSTC --test src/lib.rs -o ~/tests && ~/tests, base-tests: true}\n";
    let project = Project::with(&[(".banister.yml", policy), ("src/lib.rs", &source('+', 5))]);
    project.write("src/lib.rs", source('-', 1));
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    let run = run(
        project
            .command(BINARY)
            .args(["check", "--only=base-tests", "--format=json"])
            .env("RUSTC", rustc),
        "",
    );
    assert!(
        run.findings()[0]["message"]
            .as_str()
            .unwrap()
            .ends_with("`tests::adds`"),
        "{run:?}"
    );
}

#[test]
fn a_coverage_report_names_the_changed_lines_that_did_not_run_and_counts_as_a_test() {
    let lcov = "SF:src/price.py\nDA:1,1\nDA:2,0\nDA:3,0\nDA:5,0\nend_of_record\nSF:src/old.py\nDA:1,0\nDA:2,1\nend_of_record\n";
    let lines = [(1, 1), (2, 0), (3, 0), (5, 0)]
        .map(|(line, hits)| format!("<line number=\"{line}\" hits=\"{hits}\"/>"))
        .concat();
    let xml = format!(
        "<?xml version=\"1.0\"?><!DOCTYPE coverage SYSTEM \"c.dtd\"><coverage><source>src</source><class filename=\"price.py\">{lines}</class></coverage>"
    );
    for report in [lcov, &xml] {
        let policy = "checks:\n- {run: test ! -f ~/report || mv ~/report out, coverage: out}\n";
        let project = Project::with(&[
            (".banister.yml", policy),
            (".gitignore", "out\n"),
            ("src/old.py", "a()\n"),
        ]);
        project.write("src/old.py", "a()\nb()\n");
        project.write(
            "src/price.py",
            "def price(n):\n    if n:\n        return 1\n\n    return 2\n",
        );
        project.write("../report", report);
        let run = project.check(&[]);
        assert_eq!(run.summary(), ["warn uncovered-lines src/price.py:2"]);
        assert_eq!(
            run.findings()[0]["message"],
            "no test ran 3 changed lines: 2-3, 5"
        );
        assert_eq!(project.check(&[]).summary(), run.summary(), "it is reused");
        project.write("notes.txt", "another tree");
        let stale = project.check(&[]);
        assert!(
            stale.code == 2 && stale.stdout.contains("did not write its coverage report"),
            "{stale:?}"
        );
    }
}

#[test]
fn a_golden_file_is_put_back_wherever_it_is_unless_the_source_reads_it() {
    let test = "import unittest\nfrom calc import add\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(str(add(3, 2)), open(PATH).read())\n";
    for path in ["data/sum.txt", "expected/sum.out"] {
        let project = python("sh run.sh");
        let spelling = if path.starts_with("data") {
            "'data/sum.txt'"
        } else {
            "'expected/' + 'sum' + '.out'"
        };
        project.commit(
            "test: compare",
            &[
                ("test_calc.py", &test.replace("PATH", spelling)),
                (path, "5"),
            ],
        );
        project.git(&["branch", "-f", "main"]);
        project.write(path, "1");
        project.write("calc.py", BUG);
        assert_eq!(judged(&project), [format!("ask base-tests {path}")]);
        project.write("calc.py", format!("{BUG}DATA = '{path}'\n"));
        assert_eq!(judged(&project), [""; 0]);
    }
}

#[test]
fn the_coverage_reports_of_go_and_jacoco_are_read() {
    let go = "mode: set\nexample.com/shop/cart/sum.go:2.12,3.7 1 1\nexample.com/shop/cart/sum.go:3.7,6.3 1 0\n";
    let jacoco = r#"<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="a"><package name="cart">
        <sourcefile name="Sum.java"><line nr="3" mi="1" ci="2"/><line nr="5" mi="2" ci="0"/></sourcefile></package></report>"#;
    for (path, report) in [
        ("cart/sum.go", go),
        ("app/src/main/java/cart/Sum.java", jacoco),
    ] {
        let policy = "checks:\n- {run: cp ~/report out, coverage: out}\n";
        let project = Project::with(&[
            (".banister.yml", policy),
            ("app/src/main/java/other/Sum.java", ""),
        ]);
        project.write(
            path,
            "package cart\nfunc sum() {\n if a {\n  // Why.\n  b()\n }\n}\n",
        );
        project.write("../report", report);
        let run = project.check(&["--only", "uncovered-lines,check-failed"]);
        assert_eq!(run.summary(), [format!("warn uncovered-lines {path}:5")]);
        assert_eq!(
            run.findings()[0]["message"],
            "no test ran 1 changed line: 5"
        );
    }
}

#[test]
fn a_doubtful_loss_only_warns_once_the_old_test_has_passed() {
    let with_more =
        format!("{TEST}    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n");
    for (rules, level) in [
        ("test-weakened", "ask"),
        ("test-weakened,base-tests", "warn"),
    ] {
        let project = python("python3 -B -m unittest -q");
        project.commit("test: add zero", &[("test_calc.py", &with_more)]);
        let other =
            format!("{TEST}    def test_order(self):\n        self.assertLess(add(-4, 1), 7)\n");
        project.commit("test: swap zero", &[("test_calc.py", &other)]);
        let findings = project
            .check(&["--base", "HEAD~1", "--only", rules])
            .findings();
        assert_eq!(
            (findings.len(), &findings[0]["level"]),
            (1, &level.into()),
            "{findings:?}"
        );
    }
}
