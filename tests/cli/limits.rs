//! Input far beyond real use: each gets a refusal or a gap that names the limit.

use serde_json::json;

use crate::harness::{BINARY, Project, Run, run, token};

const WORKFLOW: &str = ".github/workflows/test.yml";

impl Run {
    pub fn gaps(&self) -> String {
        self.json()["gaps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|gap| gap["message"].as_str().unwrap())
            .collect()
    }
}

fn costly_yaml() -> [(String, &'static str); 4] {
    let level = |n: usize| format!("- &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let padding = format!("- [{}]\n", "x,".repeat(2000));
    [
        (
            format!(
                "commit:\n{padding}- &a0 x\n{}",
                (1..12).map(level).collect::<String>()
            ),
            "aliases expand",
        ),
        (
            format!(
                "commit: {{types: [&a {}{}]}}",
                "x".repeat(100_000),
                ",*a".repeat(40_000)
            ),
            "aliases expand",
        ),
        (
            format!(
                "checks:\n- &a {{run: x, paths: [{}]}}\n{}",
                "a,".repeat(9000),
                "- *a\n".repeat(9000)
            ),
            "aliases expand",
        ),
        (
            format!("commit: {}{}", "[".repeat(100_000), "]".repeat(100_000)),
            "nest more than 500 deep",
        ),
    ]
}

#[test]
fn a_costly_policy_is_refused_and_the_hook_guards_with_the_defaults() {
    let project = Project::with(&[]);
    for (text, cause) in costly_yaml() {
        project.write(".banister.yml", text);
        let (checked, hooked) = (project.check(&[]), project.bash("sudo ls"));
        assert!(
            checked.code == 2 && checked.stderr.contains(cause),
            "{checked:?}"
        );
        assert!(
            hooked.verdict() == "deny" && hooked.note().contains(cause),
            "{hooked:?}"
        );
    }
    project.write(
        ".banister.yml",
        "checks:\n- {run: 'true', paths: &code ['src/**']}\n- {run: ':', paths: *code}\n",
    );
    assert_eq!(project.banister(&["rules"]).code, 0);
    std::fs::File::create(project.root.join(".banister.yml"))
        .unwrap()
        .set_len(40 << 20)
        .unwrap();
    assert!(project.check(&[]).stderr.contains("larger than the limit"));
}

#[test]
fn a_costly_workflow_manifest_or_test_file_is_a_gap() {
    let test = "it('a', () => { expect(f()).toBe(1) });";
    let large = [
        (
            "package.json",
            format!("{{\"a\": [{}0]}}", "0,".repeat(1 << 20)),
            "larger than the limit of 2 MiB",
        ),
        ("a.test.js", test.repeat(60_000), "larger than 2 MiB"),
    ];
    for (path, text, cause) in costly_yaml()
        .map(|(text, cause)| (WORKFLOW, text, cause))
        .into_iter()
        .chain(large)
    {
        let project = Project::with(&[
            (WORKFLOW, "on: push\n"),
            ("package.json", "{}"),
            ("a.test.js", test),
        ]);
        project.write(path, text);
        let run = project.check(&["--only", "guard-weakened,test-weakened"]);
        assert!(
            run.code == 2 && run.gaps().contains(path) && run.gaps().contains(cause),
            "{path}: {run:?}"
        );
    }
}

#[test]
fn deep_nesting_never_passes() {
    for (path, before, piece) in [
        ("package.json", "{}", "["),
        (".claude/settings.json", "{}", "{\"a\":"),
        ("Cargo.toml", "a = 1", "a."),
        (WORKFLOW, "on: push", "- "),
    ] {
        let project = Project::with(&[(path, before)]);
        project.write(path, piece.repeat(50_000) + "b=1");
        assert!(
            project
                .check(&[])
                .summary()
                .contains(&format!("ask guard-weakened {path}")),
            "{path}"
        );
    }
}

#[test]
fn a_costly_event_is_refused() {
    let project = Project::empty();
    for (event, cause) in [
        (format!("\"{}\"", "x".repeat(40_000_000)), "limit of 32 MiB"),
        (format!("[{}0]", "0,".repeat(3_000_000)), "limit of 64 MiB"),
        ("[".repeat(100_000), "recursion limit"),
    ] {
        let run = run(project.command(BINARY).arg("hook"), event);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_huge_file_is_not_copied_and_is_a_gap_only_if_it_is_new_text() {
    let project = Project::with(&[("grown.log", "a\n")]);
    let huge = |path: &str, start: &str| {
        project.write(path, start);
        std::fs::File::options()
            .write(true)
            .open(project.root.join(path))
            .unwrap()
            .set_len(101 << 20)
            .unwrap();
    };
    let text = "line\n".repeat(2000);
    huge("model.bin", "");
    project.check(&[]).assert_no_findings();
    huge("old.log", &text);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    assert_eq!(project.stop().stdout, "");
    huge("grown.log", &text);
    let note = project.stop().note();
    assert!(
        note.contains("grown.log was not checked") && !note.contains("old.log"),
        "{note}"
    );
    let run = project.check(&[]);
    assert!(
        run.code == 2 && run.gaps().contains("old.log") && !run.gaps().contains("model.bin"),
        "{run:?}"
    );
    let copies = run_in(&project, "find ~/.local/state -type f -size +100k");
    assert_eq!((copies.code, &*copies.stdout), (0, ""));
}

pub fn run_in(project: &Project, script: &str) -> Run {
    run(project.command("sh").args(["-c", script]), "")
}

#[test]
fn findings_past_the_limit_are_a_gap_and_hide_no_graver_one() {
    let project = Project::with(&[]);
    project.write("a.py", "<<<<<<< a\n=======\n>>>>>>> b\n".repeat(2500));
    let run = project.check(&[]);
    assert_eq!(
        (
            run.code,
            run.findings()
                .iter()
                .filter(|finding| finding["level"] == "deny")
                .count()
        ),
        (1, 2000)
    );
    assert!(run.gaps().contains("only the first 2000 findings"));
    project.write(".banister.yml", "rules: {conflict-marker: warn}");
    project.write("z.txt", token(1));
    assert_eq!(project.check(&[]).summary()[0], "deny secret z.txt:1");
}

#[test]
fn warnings_past_the_limit_do_not_add_up_to_a_block() {
    let project = Project::with(&[]);
    (0..2001).for_each(|number| {
        project.write(
            &format!("src/m{number}.py"),
            format!("def f{number}(x):\n    return x\n"),
        )
    });
    let run = project.banister(&["check", "--only", "missing-tests"]);
    assert!(
        run.code == 0
            && run
                .stdout
                .contains("only the first 2000 findings of level warn"),
        "{}",
        run.code
    );
}

#[test]
fn a_path_longer_than_the_system_allows_is_still_judged() {
    let project = Project::with(&[]);
    let folders = "a/".repeat(50_000);
    let read = project.tool("Read", json!({"file_path": format!("{folders}.env")}));
    assert_eq!(read.verdict(), "deny");
    assert_eq!(project.bash(&format!("rm -rf {folders}x")).verdict(), "ask");
}
