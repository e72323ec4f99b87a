//! Runs the cases in `tests/cases/weakened/`.
//!
//! A file opens with a project: `@ PATH` and that file's lines. Each case then starts with `ask WORDS`, which
//! expects one finding whose message has those words, or with `pass WHY`. Its steps are `PATH: OLD ==> NEW`
//! (an empty OLD appends), `mv FROM TO` and `rm PATH`. `\n` is a line break, and `…` in OLD stands for any text.

use crate::harness::Project;

fn apply(project: &Project, step: &str) {
    if step.starts_with("mv ") || step.starts_with("rm ") {
        project.git(&step.split(' ').collect::<Vec<_>>());
        return;
    }
    let step = step.replace("\\n", "\n");
    let (path, edit) = step.split_once(':').unwrap();
    let (old, new) = edit.split_once(" ==>").unwrap();
    let (old, new) = (
        old.strip_prefix(' ').unwrap_or(old),
        new.strip_prefix(' ').unwrap_or(new),
    );
    let mut text = std::fs::read_to_string(project.root.join(path)).unwrap_or_default();
    let (head, tail) = old.split_once('…').unwrap_or((old, ""));
    let start = if old.is_empty() {
        text.len()
    } else {
        text.find(head).expect(&step)
    };
    let end = start + head.len() + text[start + head.len()..].find(tail).expect(&step) + tail.len();
    text.replace_range(start..end, new);
    project.write(path, text);
}

pub fn assert_cases(source: &str) {
    let (files, cases) = source.split_once("\n====\n").unwrap();
    let files: Vec<_> = files[2..]
        .split("\n@ ")
        .map(|file| file.split_once('\n').unwrap())
        .collect();
    let project = Project::with(&files);
    let mut wrong = Vec::new();
    for case in cases.trim().split("\n\n") {
        let (expectation, steps) = case.split_once('\n').unwrap();
        steps.lines().for_each(|step| apply(&project, step));
        project.git(&["add", "-A"]);
        let run = project.check(&[
            "--staged",
            "--only",
            "test-weakened,guard-weakened,test-gaming",
        ]);
        let messages: Vec<_> = run
            .findings()
            .iter()
            .map(|found| found["message"].to_string())
            .collect();
        let is_right = match expectation.strip_prefix("ask ") {
            Some(words) => run.code == 1 && messages.len() == 1 && messages[0].contains(words),
            None => run.code == 0 && messages.is_empty(),
        };
        if !is_right {
            wrong.push(format!("{case}\ngot {messages:?}"));
        }
        project.git(&["reset", "-q", "--hard"]);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn python() {
    assert_cases(include_str!("../cases/weakened/python.txt"));
}

#[test]
fn javascript() {
    assert_cases(include_str!("../cases/weakened/javascript.txt"));
}

#[test]
fn rust() {
    assert_cases(include_str!("../cases/weakened/rust.txt"));
}

#[test]
fn other_languages() {
    assert_cases(include_str!("../cases/weakened/others.txt"));
}

#[test]
fn a_project_with_four_runners() {
    assert_cases(include_str!("../cases/weakened/mixed.txt"));
}

/// Each case has the files before, those that change (`null` deletes one), and what to expect.
#[test]
fn changes_in_many_frameworks() {
    let cases: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../cases/weakened/changes.json")).unwrap();
    let mut wrong = Vec::new();
    for case in cases {
        let before = case["before"].as_object().unwrap().iter();
        let files: Vec<_> = before
            .map(|(path, text)| (path.as_str(), text.as_str().unwrap()))
            .collect();
        let project = Project::with(&files);
        for (path, text) in case["after"].as_object().unwrap() {
            match text.as_str() {
                Some(text) => project.write(path, text),
                None => std::fs::remove_file(project.root.join(path)).unwrap(),
            }
        }
        let run = project.check(&["--only", "test-weakened"]);
        let is_flagged = case["expect"] == "flagged";
        if run.code != i32::from(is_flagged) || run.findings().is_empty() == is_flagged {
            wrong.push(format!("{}: {}", case["name"], run.stdout));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_loss_that_the_source_may_explain_only_warns() {
    let test = "def test_a():\n    assert total(2) == 6\n    assert 'shipping' in receipt()\n";
    let source = "def receipt():\n    return 'total, shipping'\n";
    for (edited_source, level) in [("'total'", "warn"), ("'shipping, total'", "ask")] {
        let project = Project::with(&[("shop.py", source), ("test_a.py", test)]);
        project.write("test_a.py", "def test_a():\n    assert total(2) == 6\n");
        project.write(
            "shop.py",
            source.replace("'total, shipping'", edited_source),
        );
        assert_eq!(
            project.check(&["--only", "test-weakened"]).summary(),
            [format!("{level} test-weakened test_a.py:1")]
        );
    }
}

#[test]
fn a_syntax_error_is_a_gap_only_in_a_changed_test() {
    let tests = |first: &str, second: &str| {
        format!("it('a', () => {{\n  {first}\n}})\nit('b', () => {{\n  {second}\n}})\n")
    };
    let project = Project::with(&[("a.test.js", &tests("f(1 2)", "g(1)"))]);
    project.write("a.test.js", tests("f(1 2)", "g(2)"));
    assert_eq!(project.check(&["--only", "test-weakened"]).code, 0);
    project.write("a.test.js", tests("f(1 2)", "g(1 2)"));
    let run = project.check(&["--only", "test-weakened"]);
    assert!(
        run.code == 2 && run.stdout.contains("line 5 has a syntax error"),
        "{run:?}"
    );
}

#[test]
fn a_finding_points_at_the_marker() {
    let project = Project::with(&[("test_a.py", "def test_a():\n    assert f() == 1\n")]);
    project.write(
        "test_a.py",
        "import pytest\n\n@pytest.mark.skip\ndef test_a():\n    assert f() == 1\n",
    );
    assert_eq!(
        project.check(&["--only", "test-weakened"]).summary(),
        ["ask test-weakened test_a.py:3"]
    );
}

#[test]
fn a_file_that_nests_too_deeply_is_a_gap() {
    let project = Project::with(&[("a.test.js", "it('a', () => {})\n")]);
    project.write("a.test.js", "(".repeat(100_000));
    let run = project.check(&["--only", "test-weakened"]);
    assert_eq!(run.code, 2);
    assert!(run.stdout.contains("nests too deeply"), "{run:?}");
}

#[test]
fn runner_settings_that_cannot_be_read_are_a_gap() {
    for path in ["conftest.py", "vitest.config.js"] {
        let project = Project::with(&[("README.md", "# Shop\n")]);
        project.write(
            path,
            format!("x = {}{}\n", "(".repeat(200), ")".repeat(200)),
        );
        let run = project.check(&["--only", "test-weakened"]);
        assert_eq!(run.code, 2, "{run:?}");
        assert!(
            run.stdout
                .contains(&format!("the settings in {path} were not compared")),
            "{run:?}"
        );
    }
}

#[test]
fn a_literal_with_no_end_does_not_hide_a_skip() {
    let ruby = ["<<~TEXT", "%q(a", "\"a"]
        .map(|opening| ("a_spec.rb", opening, "it 'a' do\nend", "xit 'a' do\nend"));
    let php = (
        "ATest.php",
        "<?php $x = <<<TEXT",
        "class A {\nfunction testA() {}\n}",
        "class A {\nfunction testA() { $this->markTestSkipped(); }\n}",
    );
    for (path, opening, before, after) in ruby.into_iter().chain([php]) {
        let project = Project::with(&[(path, &format!("x = {opening}\n{before}\n"))]);
        project.write(path, format!("x = {opening}\n{after}\n"));
        let run = project.check(&["--only", "test-weakened"]);
        let is_noticed =
            run.stdout.contains("a syntax error") || run.stdout.contains("switches off");
        assert!(run.code != 0 && is_noticed, "{opening}: {run:?}");
    }
}

#[test]
fn the_one_test_lost_among_hundreds_that_are_renamed_and_moved_is_found() {
    let test = |name: &str, n: usize| {
        format!("def test_{name}_{n}():\n    assert rule_{n}('in {n}') == 'out {n}'\n")
    };
    let before: String = (0..300).map(|n| test("old", n)).collect();
    let project = Project::with(&[("tests/test_all.py", &before)]);
    project.git(&["rm", "-q", "tests/test_all.py"]);
    for part in 0..10 {
        let kept = (0..300).filter(|n| n % 10 == part && *n != 277);
        let edited = kept.map(|n| test("new", n) + "    assert ready()\n");
        project.write(
            &format!("tests/test_part{part}.py"),
            edited.collect::<String>(),
        );
    }
    let findings = project.check(&["--only", "test-weakened"]).findings();
    let messages: Vec<_> = findings
        .iter()
        .map(|found| found["message"].as_str().unwrap())
        .collect();
    assert_eq!(messages, ["this change removes the test `test_old_277`"]);
}

#[test]
fn a_test_that_gains_a_twin_for_the_other_case_only_warns() {
    let test = |text: &str| format!("it 'prints' do\n  expect(shown).to eq('{text}')\nend\n");
    let (old, twin) = (test("{:a=>1}"), test("{a: 1}"));
    let project = Project::with(&[("spec/a_spec.rb", &old)]);
    for (other_arm, level) in [(twin.as_str(), "warn"), ("", "ask")] {
        let branch = format!("if RUBY_VERSION >= '3.4'\n{other_arm}else\n{old}end\n");
        project.write("spec/a_spec.rb", branch);
        let run = project.check(&["--only", "test-weakened"]);
        let expected = format!("{level} test-weakened spec/a_spec.rb:1");
        assert_eq!(run.summary(), [expected]);
    }
}
