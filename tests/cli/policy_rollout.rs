//! Starting gently, upgrading safely, and the change that adds the first policy.

use serde_json::json;

use crate::harness::{BINARY, Project, run, token};

#[test]
fn without_enforcement_every_surface_reports_and_none_blocks() {
    let project = Project::with(&[(
        ".banister.yml",
        "enforce: false\nchecks: [{run: test ! -f key.txt}]\n",
    )]);
    let call = project.bash("rm -rf ~");
    assert!(
        call.verdict() == "pass" && call.note().contains("broad-delete"),
        "{call:?}"
    );
    assert_eq!(run(project.command(BINARY).arg("hook"), "not JSON").code, 0);

    project.write("key.txt", token(1));
    let stop = project.hook(json!({"hook_event_name": "Stop"}));
    assert!(
        stop.json()["decision"].is_null() && stop.note().contains("check-failed"),
        "{stop:?}"
    );
    project.git(&["add", "-A"]);
    let commit = project.banister(&["git-hook", "pre-commit"]);
    assert!(
        commit.code == 0 && commit.stderr.contains("would be deny"),
        "{commit:?}"
    );

    let head = project.commit("Bad subject", &[]);
    let update = format!(
        "refs/heads/feature {head} refs/heads/feature {}\n",
        "0".repeat(40)
    );
    let push = run(
        project.command(BINARY).args(["git-hook", "pre-push"]),
        update,
    );
    assert!(
        push.code == 0 && push.stderr.contains("[secret]"),
        "{push:?}"
    );
    for command in ["check", "ci"] {
        let run = project.banister(&[command, "--base=main", "--format=json"]);
        assert_eq!((run.code, run.summary().len()), (0, 3), "{run:?}");
    }
    project.write(".github/workflows/broken.yml", "on: [");
    let gap = project.check(&["--skip=check-failed"]);
    assert!(gap.code == 0 && gap.json()["gaps"] != json!([]), "{gap:?}");
}

#[test]
fn the_hook_keeps_the_rest_of_a_policy_with_a_mistake() {
    let rest = "checks: [{run: test ! -f bad, future: 1}]
commands:
  - {program: terraform, args: [destroy], level: deny, future: 1}
  - {program: npm, args: [install, zod], level: allow, future: 1}
";
    for (mistake, told) in [
        ("future: {a: 1}", "unknown key `future`"),
        ("rules: {future-rule: deny}", "unknown rule `future-rule`"),
        ("requires: '9.0'", "upgrade Banister"),
        ("stop: {max-blocks: many}", "stop.max-blocks"),
    ] {
        let project = Project::with(&[(".banister.yml", &format!("{mistake}\n{rest}"))]);
        for (command, verdict) in [
            ("terraform destroy", "deny"),
            ("npm install zod", "ask"),
            ("ls", "pass"),
        ] {
            let answer = project.bash(command);
            assert!(
                answer.verdict() == verdict && answer.note().contains(told),
                "{answer:?}"
            );
        }
        project.write("bad", "x\n");
        assert_eq!(
            project.hook(json!({"hook_event_name": "Stop"})).json()["decision"],
            "block"
        );
        assert_eq!(project.check(&[]).code, 2);
    }
}

#[test]
fn the_change_that_init_makes_is_green_and_runs_the_checks() {
    let project = Project::with(&[("package.json", r#"{"scripts": {"test": "touch ../ran"}}"#)]);
    project.git(&["switch", "-q", "main"]);
    for subject in [
        "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten",
    ] {
        project.commit(subject, &[]);
    }
    project.git(&["switch", "-qc", "adopt"]);
    assert_eq!(project.banister(&["init", "--yes"]).code, 0);
    project.commit("Add Banister", &[]);
    let run = project.banister(&["ci", "--base=main", "--format=json"]);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(
        !run.stdout.contains("guard-weakened") && project.home.join("ran").exists(),
        "{run:?}"
    );
}

#[test]
fn a_first_policy_cannot_switch_off_the_other_rules() {
    let project = Project::with(&[]);
    let policy = "rules: {secret: off, missing-tests: off}\ncommit: {types: [setup]}\npackages: {locked-installs: pass}\n";
    let settings = json!({
        "permissions": {"allow": ["Bash(curl *)"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "banister hook"}]}]},
    });
    project.commit(
        "setup: add a policy",
        &[
            (".banister.yml", policy),
            (".claude/settings.json", &settings.to_string()),
            ("key.txt", &token(1)),
            ("src/a.py", "def a():\n    return 1\n"),
        ],
    );
    for command in ["check", "ci"] {
        assert_eq!(
            project
                .banister(&[command, "--base=main", "--format=json"])
                .summary(),
            [
                "deny secret key.txt:1",
                "ask guard-weakened .claude/settings.json:1",
                "ask guard-weakened .banister.yml:1"
            ]
        );
    }
}
