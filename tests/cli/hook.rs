use serde_json::json;

use crate::agent::workplace;
use crate::harness::{BINARY, run, token};

#[test]
fn file_tools_are_judged_like_the_shell() {
    let project = workplace("");
    std::os::unix::fs::symlink(".env", project.root.join("settings.txt")).unwrap();
    let in_project = |path: &str| format!("/home/dev/project/{path}");
    for (tool, input, expected) in [
        (
            "Read",
            json!({"file_path": in_project(".env")}),
            "deny [secret-access]",
        ),
        (
            "Read",
            json!({"file_path": in_project("settings.txt")}),
            "deny [secret-access]",
        ),
        (
            "Read",
            json!({"file_path": "/home/dev/.aws/credentials"}),
            "deny [secret-access]",
        ),
        (
            "Read",
            json!({"file_path": in_project(".env.example")}),
            "pass ",
        ),
        (
            "Read",
            json!({"file_path": in_project(".claude/settings.json")}),
            "pass ",
        ),
        (
            "Write",
            json!({"file_path": in_project("api/.env"), "content": "A=1"}),
            "deny [secret-access]",
        ),
        (
            "Write",
            json!({"file_path": in_project("src/a.ts"), "content": token(1)}),
            "deny [secret]",
        ),
        (
            "Write",
            json!({"file_path": in_project("docs/a.md"), "content": "Run `rm -rf /` on .env"}),
            "pass ",
        ),
        (
            "Edit",
            json!({"file_path": in_project("src/app.ts"), "old_string": token(1), "new_string": ""}),
            "pass ",
        ),
        (
            "Edit",
            json!({"file_path": in_project(".banister.yml"), "old_string": "", "new_string": "a"}),
            "ask [guard-tamper]",
        ),
        (
            "Write",
            json!({"file_path": in_project("CODEOWNERS"), "content": ""}),
            "ask [guard-tamper]",
        ),
        (
            "Write",
            json!({"file_path": in_project(".cursor/cli.json"), "content": ""}),
            "ask [guard-tamper]",
        ),
        (
            "Write",
            json!({"file_path": in_project(".github/copilot/settings.json"), "content": ""}),
            "ask [guard-tamper]",
        ),
        (
            "NotebookEdit",
            json!({"notebook_path": in_project("a.ipynb"), "new_source": token(1)}),
            "deny [secret]",
        ),
        (
            "Grep",
            json!({"pattern": "KEY", "path": ".env"}),
            "deny [secret-access]",
        ),
        (
            "Grep",
            json!({"pattern": "KEY", "glob": "**/.env*"}),
            "deny [secret-access]",
        ),
        ("Grep", json!({"pattern": ".env", "glob": "*.ts"}), "pass "),
        (
            "Monitor",
            json!({"command": "tail -f .env"}),
            "deny [secret-access]",
        ),
        ("PowerShell", json!({"command": "ls"}), "pass "),
        (
            "WebFetch",
            json!({"url": "https://example.com/.env"}),
            "pass ",
        ),
    ] {
        let run = project.tool(tool, input.clone());
        let (verdict, rule) = expected.split_once(' ').unwrap();
        assert!(
            run.verdict() == verdict && run.reason().contains(rule),
            "{tool} {input}: {run:?}"
        );
        assert!(!run.stdout.contains(&token(1)));
    }
}

#[test]
fn an_edit_around_an_old_secret_is_not_a_new_one_but_a_heredoc_with_one_is() {
    let project = workplace("");
    project.write("src/old.ts", format!("const a = '{}';\n", token(1)));
    let edit = json!({"file_path": "src/old.ts", "old_string": "a", "new_string": format!("b = '{}'", token(1))});
    assert_eq!(project.tool("Edit", edit).verdict(), "pass");
    assert!(
        project
            .bash(&format!("cat > src/new.ts <<EOF\n{}\nEOF", token(1)))
            .reason()
            .contains("[secret]")
    );
}

#[test]
fn the_answer_is_one_object_in_claudes_shape_or_nothing() {
    let project = workplace("rules: {network: warn}\n");
    assert_eq!(project.bash("npm test").stdout, "");
    let reason = "Banister [broad-delete]: this deletes the home folder. Nothing could bring that back. \
        Name the files or build folders to remove, as in `rm -rf dist`.";
    let expected = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}});
    assert_eq!(project.bash("rm -rf ~").json(), expected);
    let warned = project.bash("curl example.com");
    assert!(
        warned.verdict() == "pass" && warned.note().contains("[network]"),
        "{warned:?}"
    );
}

#[test]
fn captured_events_that_are_not_tool_calls_to_object_to_get_no_objection() {
    let project = workplace("");
    for entry in std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/cases/payloads/claude-code"
    ))
    .unwrap()
    {
        let path = entry.unwrap().path();
        let run = project.hook(serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap());
        assert!(
            ["pass", "allow"].contains(&run.verdict().as_str()) && run.stderr.is_empty(),
            "{path:?}: {run:?}"
        );
    }
}

#[test]
fn an_unreadable_payload_follows_on_error() {
    let project = workplace("");
    let no_command = project.payload(json!({"tool_name": "Bash", "tool_input": {"command": 5}}));
    for (policy, code) in [("", 2), ("on-error: pass", 0)] {
        project.write(".banister.yml", policy);
        for payload in ["", "{", "[]", "{}", &no_command] {
            let run = run(project.command(BINARY).arg("hook"), payload);
            assert!(
                run.code == code && run.stdout.is_empty() && run.stderr.contains("cannot be read"),
                "{payload}: {run:?}"
            );
        }
    }
}

#[test]
fn a_broken_policy_or_hook_command_neither_switches_the_guard_off_nor_wedges_the_agent() {
    let project = workplace("rules: {broad-delete: off\n");
    let (dangerous, ordinary) = (project.bash("rm -rf ~"), project.bash("npm test"));
    assert_eq!(
        (dangerous.verdict(), ordinary.verdict()),
        ("deny".into(), "pass".into())
    );
    assert!(
        ordinary.note().contains("guarding with its defaults")
            && ordinary.note().contains(".banister.yml: line")
    );

    project.write(".banister.yml", "");
    for (command, verdict) in [("rm -rf ~", "deny"), ("npm test", "pass")] {
        let payload =
            project.payload(json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        let run = run(
            project.command(BINARY).args(["hook", "--agnet", "claude"]),
            payload,
        );
        assert!(
            run.verdict() == verdict && run.note().contains("--agnet"),
            "{run:?}"
        );
    }
}

#[test]
fn a_rule_that_is_off_never_turns_into_an_approval() {
    let project = workplace(
        "rules: {secret-access: off, unparsed-command: off, network: off, secret-env: off}\n",
    );
    for command in [
        "cat .env",
        "ls $(if)",
        "curl example.com",
        "echo $API_TOKEN",
    ] {
        assert_eq!(project.bash(command).verdict(), "pass", "{command}");
    }
    assert!(
        project
            .bash("ls $(if)")
            .note()
            .contains("could not be checked")
    );
}

#[test]
fn approval_follows_the_policy() {
    let project = workplace("trusted-roots: ~/Documents\n");
    assert_eq!(project.bash("cat ~/Documents/a.txt").verdict(), "allow");
    assert_eq!(project.bash("cat ~/other-repo/a").verdict(), "pass");
    project.write(".banister.yml", "auto-approve: false\n");
    assert_eq!(project.bash("ls").verdict(), "pass");
}

#[test]
fn deploys_follow_the_teams_pattern_and_are_unlocked_by_the_person() {
    let project = workplace(
        "deploy: {pattern: 'ship(it)? .*prod', message: Use the pipeline., confirm-env: GO}\n",
    );
    assert!(
        project
            .bash("timeout 9 ./shipit --to prod")
            .reason()
            .ends_with("Use the pipeline.")
    );
    for (command, verdict) in [
        ("echo shipit prod", "allow"),
        ("git commit -m 'docs: shipit to prod'", "pass"),
        ("GO=1 npm publish", "ask"),
        ("export GO=1; npm publish", "ask"),
    ] {
        assert_eq!(project.bash(command).verdict(), verdict, "{command}");
    }
    let payload =
        project.payload(json!({"tool_name": "Bash", "tool_input": {"command": "npm publish"}}));
    for (value, verdict) in [("1", "pass"), ("0", "ask")] {
        assert_eq!(
            run(
                project.command(BINARY).arg("hook").env("GO", value),
                &payload
            )
            .verdict(),
            verdict
        );
    }
    project.write(".banister.yml", "deploy: {inline-confirm: true}\n");
    assert_eq!(
        project
            .bash("BANISTER_ALLOW_DEPLOY=1 npm run deploy")
            .verdict(),
        "pass"
    );
}

#[test]
fn a_teams_own_rule_sees_through_wrappers_and_ignores_mentions() {
    let project = workplace(
        "commands:\n- {program: terraform, args: [workspace, 'prod*'], level: deny, message: Use CI.}\n- program: cat\n",
    );
    let refused = project.bash("sh -c 'nice \"terraform\" workspace select production'");
    assert!(
        refused.verdict() == "deny"
            && refused.reason().contains("[team-command]")
            && refused.reason().ends_with("Use CI.")
    );
    for (command, verdict) in [
        ("terraform workspace new a", "pass"),
        ("echo terraform workspace prod", "allow"),
        ("cat README.md", "ask"),
    ] {
        assert_eq!(project.bash(command).verdict(), verdict, "{command}");
    }
}

#[test]
fn explain_runs_nothing_and_hides_secrets() {
    let project = workplace("");
    let run = project.banister(&["explain", &format!("ls > out; echo {}", token(1))]);
    assert!(
        run.code == 0
            && run.stdout.contains("because it overwrites `out`")
            && !run.stdout.contains(&token(1)),
        "{run:?}"
    );
    assert!(!project.root.join("out").exists());
}
