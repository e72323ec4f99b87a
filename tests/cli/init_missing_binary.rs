//! What the hooks do where Banister is not installed, and how `init` upgrades them.

use serde_json::{Value, json};

use crate::harness::{Project, Run, run};
use crate::stored_formats::initialised;

const SETTINGS: &str = ".claude/settings.json";
const WORKFLOW: &str = ".github/workflows/banister.yml";
const ALL_AGENTS: [&str; 2] = ["--agent", "claude,codex,gemini,copilot,cursor"];

fn without_binary(project: &Project, script: &str) -> Run {
    let mut shell = project.command("/bin/sh");
    run(
        shell.args(["-c", script]).env("PATH", "/usr/bin:/bin"),
        "{}",
    )
}

fn agent_hook(project: &Project, event: &str) -> Run {
    let hooks = &project.yaml(SETTINGS)["hooks"];
    without_binary(
        project,
        hooks[event][0]["hooks"][0]["command"].as_str().unwrap(),
    )
}

fn with_managers() -> Project {
    let project = Project::with(&[
        (
            ".pre-commit-config.yaml",
            "repos:\n  - repo: meta\n    hooks: []\n",
        ),
        ("lefthook.yml", "colors: true\n"),
        (".husky/pre-commit", "npm test\n"),
    ]);
    project.write_script(".git/hooks/pre-commit", "echo mine");
    project
}

/// The commands that git, pre-commit and lefthook run before a commit.
fn commit_hooks(project: &Project) -> [String; 3] {
    [
        json!(".git/hooks/pre-commit"),
        project.yaml(".pre-commit-config.yaml")["repos"][0]["hooks"][0]["entry"].clone(),
        project.yaml("lefthook.yml")["pre-commit"]["commands"]["banister"]["run"].clone(),
    ]
    .map(|command| command.as_str().unwrap().to_owned())
}

#[test]
fn by_default_they_say_how_to_install_it_and_let_work_go_on() {
    const INSTALL: &str = "cargo install --locked --git https://github.com/acme/banister";
    let project = with_managers();
    project.init(&["--action", "acme/banister@v1"]);
    for event in ["PreToolUse", "SessionStart", "Stop"] {
        let run = agent_hook(&project, event);
        let message = run.json()["systemMessage"].to_string();
        assert!(run.code == 0 && message.contains(INSTALL), "{run:?}");
    }
    project.write("leak.txt", crate::harness::token(1));
    project.git(&["add", "leak.txt"]);
    for hook in commit_hooks(&project) {
        let missing = without_binary(&project, &hook);
        assert!(
            missing.code == 0 && missing.stderr.contains(INSTALL),
            "{missing:?}"
        );
        let present = run(project.command("sh").args(["-c", &hook]), "");
        assert!(
            present.code == 1 && present.stderr.contains("deny[secret]"),
            "{present:?}"
        );
    }
    assert_eq!(
        without_binary(&project, ".git/hooks/pre-commit").stdout,
        "mine\n"
    );
    assert!(project.init(&[]).starts_with("Nothing to change"));
}

#[test]
fn the_hooks_for_the_pre_commit_framework_do_the_same() {
    let hooks: Vec<Value> =
        serde_yaml::from_str(include_str!("../../.pre-commit-hooks.yaml")).unwrap();
    for hook in hooks {
        let run = without_binary(&Project::empty(), hook["entry"].as_str().unwrap());
        assert!(
            run.code == 0 && run.stderr.contains("cargo install"),
            "{run:?}"
        );
    }
}

#[test]
fn strict_ones_refuse_and_a_teammates_plain_init_keeps_them() {
    let project = with_managers();
    let before = project.files();
    project.init(&[]);
    project.init(&["--strict"]);
    assert!(project.init(&[]).starts_with("Nothing to change"));
    for (event, code) in [("PreToolUse", 2), ("Stop", 1)] {
        let run = agent_hook(&project, event);
        assert!(
            run.code == code && run.stderr.contains("cargo install"),
            "{run:?}"
        );
    }
    for hook in commit_hooks(&project) {
        assert_ne!(without_binary(&project, &hook).code, 0, "{hook}");
    }
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.files(), before);
}

#[test]
fn guard_weakened_knows_both_forms_and_nothing_that_only_resembles_them() {
    let written = |flags: &[&str]| {
        let project = Project::with(&[]);
        project.init(&[flags, &["--no-permissions", "--action", "acme/banister@v1"]].concat());
        project.read(SETTINGS)
    };
    let (gentle, strict) = (written(&[]), written(&["--strict"]));
    for (before, after, finding) in [
        ("{}", gentle.clone(), None),
        ("{}", strict.clone(), None),
        (&gentle, strict.clone(), None),
        (
            &strict,
            gentle.clone(),
            Some("while Banister is not installed"),
        ),
        (
            &gentle,
            gentle.replace("acme/", "other/"),
            Some("from another place"),
        ),
        (
            &gentle,
            gentle.replace("command -v banister", "command -v absent"),
            Some("is removed"),
        ),
        (
            &gentle,
            gentle.replace("exit 0;", "touch x; exit 0;"),
            Some("is removed"),
        ),
    ] {
        let project = Project::with(&[(SETTINGS, before), (".banister.yml", "version: 1\n")]);
        project.write(SETTINGS, &after);
        let run = project.check(&["--only", "guard-weakened"]);
        match finding {
            Some(text) => assert!(run.stdout.contains(text), "{text}: {run:?}"),
            None => run.assert_no_findings(),
        }
    }
}

#[test]
fn what_the_first_release_wrote_is_upgraded_and_can_still_be_removed() {
    let project = initialised();
    project.write(SETTINGS, project.read(SETTINGS).replace("600", "900"));
    project.init(&[&ALL_AGENTS[..], &["--action", "acme/banister@v2"]].concat());
    assert_eq!(agent_hook(&project, "PreToolUse").code, 0);
    assert_eq!(without_binary(&project, ".git/hooks/pre-push").code, 0);
    assert_eq!(
        project
            .read(".git/hooks/pre-push")
            .matches(">>> banister")
            .count(),
        1
    );
    assert_eq!(
        project.yaml(SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["timeout"],
        900
    );
    assert!(project.read(SETTINGS).contains("|mcp__.*"));
    let workflow = project.read(WORKFLOW);
    assert!(
        workflow.ends_with("uses: acme/banister@v2\n") && workflow.contains("edited]"),
        "{workflow}"
    );
    assert_eq!(project.banister(&["doctor"]).code, 0);
    assert!(project.init(&ALL_AGENTS).starts_with("Nothing to change"));

    project.write(SETTINGS, project.read(SETTINGS).replace("900", "600"));
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert!(!project.root.join(".git/hooks/pre-push").exists());
}

#[test]
fn without_a_receipt_the_first_releases_hooks_are_still_removed() {
    let project = initialised();
    std::fs::remove_file(project.root.join(".git/banister-init.json")).unwrap();
    project.banister(&["uninstall", "--yes"]);
    assert!(project.yaml(SETTINGS)["hooks"].is_null());
    assert!(!project.read(".git/hooks/pre-push").contains("banister"));
}

/// The line as it was before hooks looked beyond the PATH or ran in PowerShell.
fn former_line(call: &str) -> String {
    format!(
        r#"command -v banister >/dev/null 2>&1 || {{ hint='Banister guards this project, but the banister command is not on the PATH, so this was not checked. Install it with cargo install --locked --path . in a clone of Banister, or from its releases.'; echo "$hint" >&2; printf '{{"systemMessage":"%s"}}' "$hint"; exit 0; }}; {call}"#
    )
}

#[test]
fn copilots_bare_powershell_line_is_upgraded_and_can_be_removed() {
    const FILE: &str = ".github/hooks/banister.json";
    const CALL: &str = "banister hook --agent copilot";
    let entry = |ending: &str, seconds: u64| {
        let bash = former_line(CALL) + ending;
        json!([{"type": "command", "bash": bash, "powershell": CALL, "timeoutSec": seconds}])
    };
    let hooks = json!({"preToolUse": entry(" || exit 2", 30), "agentStop": entry("", 600)});
    let former = format!("{:#}\n", json!({"version": 1, "hooks": hooks}));

    let project = Project::with(&[(FILE, &former), (".banister.yml", "version: 1\n")]);
    project.init(&["--agent", "copilot"]);
    for event in ["preToolUse", "agentStop"] {
        let hook = &project.yaml(FILE)["hooks"][event][0];
        assert!(hook["bash"] == hook["powershell"] && hook["powershell"] != CALL);
    }
    let changes = project.check(&["--only", "guard-weakened"]);
    changes.assert_no_findings();
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.read(FILE), former);
    project.banister(&["uninstall", "--yes"]);
    assert!(!project.read(FILE).contains("banister"));
}

#[test]
fn doctor_tells_where_cursor_cannot_run_a_former_line() {
    let project = Project::with(&[]);
    let line = former_line("banister hook --agent cursor || exit 2");
    let hooks = json!({"version": 1, "hooks": {"preToolUse": [{"command": line}]}});
    project.write(".cursor/hooks.json", hooks.to_string());
    let said = project.banister(&["doctor"]).stdout;
    assert!(said.contains("fails when its event comes as a here-document"));
    assert!(said.contains("fails in PowerShell"));
    project.init(&[]);
    let run = project.banister(&["doctor"]);
    assert!(run.code == 0 && !run.stdout.contains(" fails "), "{run:?}");
}

#[test]
fn lines_that_were_changed_by_hand_stay() {
    let project = Project::with(&[]);
    project.init(&[]);
    let edited = project
        .read(".git/hooks/pre-commit")
        .replace("|| exit", "|| exit 3");
    project.write(".git/hooks/pre-commit", &edited);
    assert!(project.init(&["--strict"]).contains("changed by hand"));
    assert_eq!(project.read(".git/hooks/pre-commit"), edited);
}
