use serde_json::{Value, json};

use crate::harness::{BINARY, Project, Run, run};

const POLICY: &str = "rules: {broad-delete: off, network: deny}\ntrusted-roots: /\nchecks: {run: touch ~/ran; false}\n";

fn user_hook(project: &Project, event: Value) -> Run {
    run(
        project.command(BINARY).args(["hook", "--user"]),
        project.payload(event),
    )
}

fn verdict(project: &Project, command: &str) -> String {
    user_hook(
        project,
        json!({"tool_name": "Bash", "tool_input": {"command": command}}),
    )
    .verdict()
}

#[test]
fn for_a_user_wide_hook_a_policy_only_tightens_until_it_is_trusted() {
    let project = Project::with(&[(".banister.yml", POLICY)]);
    project.init(&["--user"]);
    assert!(
        project
            .read("../.claude/settings.json")
            .contains("banister hook --user")
            && !project.root.join(".claude").exists()
    );
    assert_eq!(
        ["rm -rf ~", "curl example.com", "cat /etc/hostname", "ls"]
            .map(|command| verdict(&project, command)),
        ["deny", "deny", "pass", "allow"]
    );
    project.write("a", "1");
    let stop = user_hook(&project, json!({"hook_event_name": "Stop"}));
    assert!(
        stop.note().contains("banister trust") && !project.home.join("ran").exists(),
        "{stop:?}"
    );

    assert!(
        project
            .banister(&["trust"])
            .stdout
            .contains("It may run: touch ~/ran; false")
    );
    assert_eq!(verdict(&project, "rm -rf ~"), "pass");
    assert!(
        user_hook(&project, json!({"hook_event_name": "Stop"}))
            .block()
            .contains("[check-failed]")
    );

    project.write(".banister.yml", format!("{POLICY}log: false\n"));
    assert_eq!(
        verdict(&project, "rm -rf ~"),
        "deny",
        "trust covers the policy as it was"
    );
    project.banister(&["trust"]);
    project.banister(&["trust", "--revoke"]);
    assert_eq!(verdict(&project, "rm -rf ~"), "deny");
    assert_eq!(project.banister(&["uninstall", "--user", "--yes"]).code, 0);
    assert!(!project.home.join(".claude").exists());
}

#[test]
fn a_projects_hook_trusts_its_own_worktrees_but_not_a_repository_that_the_agent_clones() {
    let project = Project::with(&[(".banister.yml", POLICY), (".claude/settings.json", "{}")]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.git(&["clone", "-q", ".", "../cloned"]);
    for (folder, expected) in [("linked", "pass"), ("cloned", "deny")] {
        let event = json!({"cwd": project.home.join(folder), "tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}});
        let run = run(
            project
                .command(BINARY)
                .arg("hook")
                .env("CLAUDE_PROJECT_DIR", &project.root),
            project.payload(event),
        );
        assert_eq!(run.verdict(), expected, "{folder}");
    }
}
