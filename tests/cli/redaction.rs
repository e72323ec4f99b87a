//! No output shows a secret or a part of one, and no name can start a line of its own.

use serde_json::json;

use crate::harness::{BASE62, BINARY, Project, random, run, token};

const FORMATS: [&str; 4] = ["text", "json", "sarif", "github"];

#[test]
fn a_secret_is_hidden_before_a_long_test_name_is_cut() {
    let secret = token(1);
    let name = format!("{}{secret}", "long ".repeat(12));
    let kept = "test('stays', () => { expect(one()).toBe(1); });\n";
    let removed = format!("test('{name}', () => {{ expect(pay(2)).toEqual([3]); }});\n");
    let project = Project::with(&[("pay.test.js", &format!("{kept}{removed}"))]);
    project.commit("test: drop one", &[("pay.test.js", kept)]);
    for format in FORMATS {
        let shown = project.banister(&["check", "--format", format]).stdout;
        assert!(shown.contains("long long"), "{shown}");
        assert!(!shown.contains(&secret[..16]), "{shown}");
    }
}

#[test]
fn the_line_about_a_passed_check_hides_the_teams_own_credentials() {
    let policy = "secrets: {patterns: ['acme-[0-9]{8}']}\nchecks: {run: true acme-20481632}\n";
    let project = Project::with(&[(".banister.yml", policy)]);
    project.commit("docs: add a page", &[("page.txt", "text\n")]);
    let shown = project.banister(&["check"]).stdout;
    assert!(shown.contains("Check `true [redacted]` passed."), "{shown}");
}

#[test]
fn a_newline_in_a_file_name_starts_no_line() {
    let project = Project::with(&[]);
    project.commit(
        "feat: add files",
        &[
            ("a\nFORGED/.env", &format!("KEY={}\n", token(2))),
            ("b\nFORGED.py", "import os  # noqa\n"),
            ("c\nFORGED/package.json", "{"),
        ],
    );
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": "a\nFORGED/.env"}});
    let answer = run(project.command(BINARY).arg("hook"), read.to_string()).json();
    let reason = &answer["hookSpecificOutput"]["permissionDecisionReason"];
    for shown in [
        &project.banister(&["check"]).stdout,
        &project.banister(&["check", "--format", "github"]).stdout,
        &project
            .banister(&["explain", "cat 'a\nFORGED/.env'"])
            .stdout,
        &project.banister(&["log"]).stdout,
        reason.as_str().unwrap(),
    ] {
        assert!(shown.contains("FORGED"), "{shown}");
        assert!(!shown.contains("\nFORGED"), "{shown}");
    }
}

#[test]
fn an_excerpt_shows_the_name_and_nothing_after_the_value() {
    let (value, tail) = (random(1, BASE62, 20), random(2, BASE62, 8));
    let (first, second) = (token(3), token(4));
    let lines = [
        format!("DB_PASSWORD=\"{value}\\${tail}\""),
        format!("key = \"{first}\" + \"{tail}\""),
        format!("a = \"{second}\"; pin = \"{tail}\"; b = \"{}\"", token(5)),
        format!("const key: string = '{}'; // {tail}", token(6)),
        format!("connect({tail}, {}, {tail})", token(7)),
    ];
    let project = Project::with(&[]);
    project.commit("feat: add settings", &[("settings.sh", &lines.join("\n"))]);
    let findings = project.check(&["--only", "secret"]).findings();
    let mut excerpts: Vec<&str> = findings
        .iter()
        .map(|found| found["excerpt"].as_str().unwrap())
        .collect();
    excerpts.sort_unstable();
    assert_eq!(
        excerpts,
        [
            "DB_PASSWORD=[redacted]",
            "[redacted]",
            "a = [redacted]",
            "b = [redacted]",
            "key = [redacted]",
            "key: string = [redacted]"
        ]
    );
}

#[test]
fn a_checks_output_hides_the_rest_of_a_value_too() {
    let tail = random(2, BASE62, 8);
    let printed = format!(
        "key = \"{}\" + \"{tail}\"\nkey={}\\${tail} end\n",
        token(1),
        token(2)
    );
    let project = Project::with(&[]);
    project.write("../printed", printed);
    let run = project.banister(&["check", "--run", "cat ~/printed; false"]);
    assert!(
        run.stdout.contains("key=[redacted] end") && !run.stdout.contains(&tail),
        "{run:?}"
    );
}

#[test]
fn an_error_is_one_line_without_secrets() {
    let name = format!("a\nFORGED {}", token(1));
    let run = Project::with(&[]).banister(&["check", "--config", &name]);
    assert_eq!(
        run.stderr,
        "banister: the policy file a\\nFORGED [redacted] does not exist\n"
    );
}
