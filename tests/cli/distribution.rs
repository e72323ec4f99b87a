//! Completions, the Claude Code plugin and the pre-commit framework.

use serde_json::Value;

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
fn the_plugin_has_the_hooks_of_a_user_wide_init() {
    let plugin: Value =
        serde_json::from_str(include_str!("../../plugin/hooks/hooks.json")).unwrap();
    let project = Project::with(&[]);
    project.init(&["--user"]);
    let settings = project.yaml("../.claude/settings.json");
    for (event, groups) in settings["hooks"].as_object().unwrap() {
        assert_eq!(
            plugin["hooks"][event][0]["hooks"][0]["command"], groups[0]["hooks"][0]["command"],
            "{event}"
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
