use crate::harness::{BINARY, Project, run};

fn set_up() -> Project {
    let project = Project::with(&[("src/a", "")]);
    project.init(&[]);
    project
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    assert!(project.read(path).contains(old), "{old}");
    project.write(path, project.read(path).replace(old, new));
}

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn a_fresh_set_up_passes_and_its_probes_leave_no_trace() {
    let project = Project::with(&[]);
    assert_eq!(project.banister(&["doctor"]).code, 1);
    project.init(&["--agent", "claude,codex,gemini,copilot,cursor"]);
    let run = project.banister(&["doctor"]);
    assert!(
        run.code == 0 && run.stdout.matches("refused the probe").count() == 13,
        "{run:?}"
    );
    assert!(!project.home.join(".local/state").exists());
}

#[test]
fn each_way_of_being_off_is_a_failure_with_a_fix() {
    type Breakage = fn(&Project);
    let breakages: [(Breakage, &str); 11] = [
        (
            |project| edit(project, SETTINGS, "\"disable\"", "\"disable\","),
            "settings.json is invalid",
        ),
        (
            |project| {
                edit(
                    project,
                    SETTINGS,
                    "\"permissions\"",
                    "\"model\": 5, \"permissions\"",
                )
            },
            "`model` must be text",
        ),
        (
            |project| {
                edit(
                    project,
                    SETTINGS,
                    "\"PreToolUse\": [",
                    "\"PreToolUse\": [{\"command\": \"x\"},",
                )
            },
            "is malformed",
        ),
        (
            |project| project.write(".claude/settings.local.json", "{\"disableAllHooks\": true}"),
            "switches all hooks off",
        ),
        (
            |project| edit(project, SETTINGS, "|Read|Write", "|Write"),
            "leaves out Read",
        ),
        (
            |project| {
                edit(
                    project,
                    SETTINGS,
                    "; banister hook",
                    "; ./bin/banister hook",
                )
            },
            "did not answer the probe",
        ),
        (
            |project| drop(project.git(&["config", "core.hooksPath", "/dev/null"])),
            "past Banister's pre-commit hook",
        ),
        (
            |project| {
                edit(
                    project,
                    ".git/hooks/pre-push",
                    "#!/bin/sh\n",
                    "#!/bin/sh\nexit 0\n",
                )
            },
            "let the probe through",
        ),
        (
            |project| {
                drop(run(
                    project
                        .command("chmod")
                        .args(["-x", ".git/hooks/commit-msg"]),
                    "",
                ))
            },
            "not executable",
        ),
        (
            |project| project.write(".banister.yml", "check: []\n"),
            "did you mean `checks`?",
        ),
        (
            |project| {
                project.write(
                    ".banister.yml",
                    "commands: {program: tf, args: apply, examples: {matches: tf plan}}\n",
                )
            },
            "example `tf plan` wrong",
        ),
    ];
    for (breakage, message) in breakages {
        let project = set_up();
        breakage(&project);
        let run = project.banister(&["doctor"]);
        let mut from_failure = run
            .stdout
            .lines()
            .skip_while(|line| !(line.starts_with("FAIL") && line.contains(message)));
        assert!(
            run.code == 1
                && from_failure
                    .nth(1)
                    .is_some_and(|line| line.contains("fix: ")),
            "{message}: {run:?}"
        );
    }
    let project = set_up();
    let path = std::env::var("PATH").unwrap();
    let without: Vec<&str> = path
        .split(':')
        .filter(|folder| !std::path::Path::new(folder).join("banister").exists())
        .collect();
    let run = run(
        project
            .command(BINARY)
            .arg("doctor")
            .env("PATH", without.join(":")),
        "",
    );
    assert!(
        run.code == 1
            && run
                .stdout
                .starts_with("FAIL  `banister` is not on the PATH"),
        "{run:?}"
    );
}

#[test]
fn warnings_alone_pass() {
    let project = set_up();
    edit(
        &project,
        ".github/workflows/banister.yml",
        "  merge_group:\n",
        "",
    );
    let run = project.banister(&["-C", "src", "doctor"]);
    assert!(
        run.code == 0
            && [
                "lacks `merge_group`",
                "this subdirectory",
                "trust this folder"
            ]
            .iter()
            .all(|text| run.stdout.contains(text)),
        "{run:?}"
    );
}
