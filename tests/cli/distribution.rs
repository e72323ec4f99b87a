//! Completions, the Claude Code plugin and the pre-commit framework.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project, run, token};

#[test]
fn completions_name_the_commands_and_flags() {
    let project = Project::empty();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let run = project.banister(&["completions", shell]);
        assert!(
            run.code == 0 && run.stdout.contains("git-hook") && run.stdout.contains("staged"),
            "{shell}: {run:?}"
        );
    }
    assert_eq!(project.banister(&["completions", "csh"]).code, 2);
}

#[test]
fn the_plugin_guards_and_refuses_calls_without_the_program() {
    let plugin: Value =
        serde_json::from_str(include_str!("../../plugin/hooks/hooks.json")).unwrap();
    let script = |event: &str| {
        plugin["hooks"][event][0]["hooks"][0]["command"]
            .as_str()
            .unwrap()
    };
    let project = Project::with(&[]);
    let call = project.payload(
        json!({"tool_name": "Read", "tool_input": {"file_path": project.root.join(".env")}}),
    );
    assert_eq!(
        run(
            project
                .command("/bin/sh")
                .args(["-c", script("PreToolUse")]),
            &call
        )
        .verdict(),
        "deny"
    );
    // Exit code 2 at Stop would send the agent back for ever.
    for (event, code) in [("PreToolUse", 2), ("SessionStart", 1), ("Stop", 1)] {
        let run = run(
            project
                .command("/bin/sh")
                .env("PATH", &project.home)
                .args(["-c", script(event)]),
            &call,
        );
        assert!(
            run.code == code && run.stderr.contains("Install it"),
            "{event}: {run:?}"
        );
    }
    let manifest: Value =
        serde_json::from_str(include_str!("../../plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn pre_push_reads_the_variables_of_the_pre_commit_framework() {
    let project = Project::with(&[]);
    let start = project.git(&["rev-parse", "HEAD"]);
    let clean = project.commit("docs: add notes", &[("notes.txt", "notes\n")]);
    let leaky = project.commit("docs: add more", &[("more.txt", &token(1))]);
    for (variables, refusal) in [
        (vec![("FROM_REF", &*start), ("TO_REF", &clean)], None),
        (
            vec![("FROM_REF", &clean), ("TO_REF", &leaky)],
            Some("deny[secret]"),
        ),
        (
            vec![("FROM_REF", &leaky), ("TO_REF", &clean)],
            Some("deny[protected-branch]"),
        ),
        (
            vec![("LOCAL_BRANCH", "refs/heads/feature")],
            Some("deny[secret]"),
        ),
        (vec![("LOCAL_BRANCH", "refs/heads/main")], None),
    ] {
        let mut command = project.command(BINARY);
        command
            .args(["git-hook", "pre-push"])
            .env("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/main");
        let run = run(
            command.envs(
                variables
                    .iter()
                    .map(|(name, value)| (format!("PRE_COMMIT_{name}"), value)),
            ),
            "",
        );
        assert_eq!(
            run.code,
            i32::from(refusal.is_some()),
            "{variables:?}: {run:?}"
        );
        assert!(
            run.stderr.contains(refusal.unwrap_or_default()),
            "{variables:?}: {run:?}"
        );
    }
}
