use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{BINARY, Project, run, token};

impl Project {
    #[track_caller]
    pub fn init(&self, args: &[&str]) -> String {
        let run = self.banister(&[&["init", "--yes"], args].concat());
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout
    }

    /// Every file and folder of the work tree, and git's hooks.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        fn walk(path: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
            files.insert(
                path.display().to_string(),
                std::fs::read(path).unwrap_or_default(),
            );
            let inside = if path.ends_with(".git") {
                vec![path.join("hooks")]
            } else {
                path.read_dir()
                    .into_iter()
                    .flatten()
                    .map(|entry| entry.unwrap().path())
                    .collect()
            };
            inside.iter().for_each(|entry| walk(entry, files));
        }
        let mut files = BTreeMap::new();
        walk(&self.root, &mut files);
        files
    }

    pub fn yaml(&self, path: &str) -> Value {
        serde_yaml::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub fn assert_refuses_a_secret(&self) {
        self.write("leak.txt", token(1));
        self.git(&["add", "leak.txt"]);
        let run = self.try_git(&["commit", "-m", "docs: leak"]);
        assert!(
            run.code != 0 && run.stderr.contains("deny[secret]"),
            "{run:?}"
        );
        self.git(&["rm", "-qf", "leak.txt"]);
    }
}

const SETTINGS: &str = "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"permissions\": {\"deny\": [\"Read(.env)\"]},\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": []}]}\r\n}";

#[test]
fn the_stack_decides_the_checks_and_the_workflows_steps() {
    let script = r#"{"scripts": {"test": "vitest"}}"#;
    for (files, command, step) in [
        (
            &[("Cargo.toml", "[workspace]"), ("a/Cargo.toml", "")][..],
            "cargo test --workspace",
            "actions/checkout",
        ),
        (
            &[("package.json", script), ("package-lock.json", "")],
            "npm test",
            "run: npm ci",
        ),
        (
            &[("package.json", "{}"), ("pnpm-workspace.yaml", "")],
            "pnpm -r test",
            "run: pnpm install",
        ),
        (
            &[
                ("package.json", script),
                ("yarn.lock", ""),
                (".nvmrc", "22"),
            ],
            "yarn test",
            "node-version-file: \".nvmrc\"",
        ),
        (
            &[("package.json", script), ("bun.lock", "")],
            "bun run test",
            "run: bun install",
        ),
        (
            &[("pyproject.toml", "[tool.pytest]"), ("uv.lock", "")],
            "uv run python -m pytest",
            "run: uv sync",
        ),
        (
            &[("tests/test_a.py", "import unittest")],
            "python3 -m unittest discover -s tests",
            "setup-python",
        ),
        (
            &[("api/go.mod", ""), ("examples/a/package.json", script)],
            "go test ./...",
            "go-version-file: \"api/go.mod\"",
        ),
        (&[("pom.xml", "")], "mvn -B test", "setup-java"),
        (
            &[("build.gradle.kts", ""), ("gradlew", "")],
            "./gradlew test",
            "temurin",
        ),
    ] {
        let project = Project::with(files);
        project.init(&[]);
        let checks = &project.yaml(".banister.yml")["checks"];
        assert!(
            checks[0]["run"] == command && checks[1].is_null(),
            "{files:?}: {checks}"
        );
        assert!(
            project.yaml(".github/workflows/banister.yml")["on"]
                .get("merge_group")
                .is_some()
        );
        assert!(
            project
                .read(".github/workflows/banister.yml")
                .contains(step),
            "{files:?}"
        );
    }
}

#[test]
fn other_habits_and_branch_names_are_respected() {
    let project = Project::empty();
    project.git(&["switch", "-qc", "trunk"]);
    project.commit("First", &[("tsconfig.json", "{}")]);
    assert!(
        project
            .init(&[])
            .contains("requires the status check `banister`")
    );
    let expected = json!({"version": 1, "requires": "0.2", "packages": {"locked-installs": "pass"}, "rules": {"commit-message": "off"}, "protected-branches": ["trunk", "main", "master"], "checks": [{"preset": "typescript"}]});
    assert_eq!(project.yaml(".banister.yml"), expected);
}

#[test]
fn titles_are_linted_where_pull_requests_are_squashed() {
    for (subject, squashes) in [("fix: a (#12)", true), ("fix: a (#b), see #12", false)] {
        let project = Project::with(&[]);
        project.commit(subject, &[]);
        project.init(&[]);
        let policy = project.yaml(".banister.yml");
        assert_eq!(policy["commit"]["pr-title"] == true, squashes, "{policy}");
    }
}

#[test]
fn it_merges_changes_nothing_twice_and_is_undone_byte_for_byte() {
    let project = Project::with(&[
        (".claude/settings.json", SETTINGS),
        (".gitignore", "dist"),
        ("AGENTS.md", ""),
        ("Cargo.toml", ""),
        (".gemini/settings.json", "{\n  // mine\n  \"a\": 1\n}\n"),
    ]);
    project.write_script(".git/hooks/pre-commit", "echo mine");
    let before = project.files();
    assert!(
        project
            .init(&["--template"])
            .contains("disable bypass mode")
    );
    let settings = project.read(".claude/settings.json");
    assert!(
        settings.starts_with("\u{feff}{\r\n\t\"z\": 1,")
            && settings.matches("Read(.env)").count() == 1,
        "{settings}"
    );
    assert!(!settings.replace("\r\n", "").contains('\n') && !settings.contains("curl"));
    assert!(
        project
            .read(".gemini/settings.json")
            .contains("banister hook --agent gemini")
    );
    let instructions = project.read("CLAUDE.md");
    assert!(
        instructions.starts_with("@AGENTS.md")
            && instructions.contains("`cargo test`")
            && instructions.lines().count() < 20
    );

    let after = project.files();
    assert!(
        project
            .init(&["--template"])
            .starts_with("Nothing to change")
    );
    assert_eq!(project.files(), after);
    assert_eq!(project.banister(&["uninstall", "--yes"]).code, 0);
    assert_eq!(project.files(), before);
}

#[test]
fn nothing_that_init_writes_needs_approval() {
    let project = Project::with(&[
        (".husky/pre-commit", "npm test\n"),
        ("Cargo.toml", ""),
        ("go.mod", ""),
        ("pyproject.toml", "[tool.ruff]"),
        (
            "package.json",
            r#"{"scripts": {"build": "x", "format": "x"}}"#,
        ),
        ("Makefile", "build:\n\tx\nfmt:\n\tx\n"),
        ("justfile", "build:\n\tx\n"),
    ]);
    project.init(&[
        "--template",
        "--agent",
        "claude,codex,gemini,copilot,cursor",
    ]);
    project
        .check(&["--skip", "check-failed"])
        .assert_no_findings();
}

#[test]
fn uninstall_keeps_what_the_person_added_or_already_had() {
    let project = Project::with(&[(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Read(.env)"]}}"#,
    )]);
    project.init(&[]);
    project.write(
        ".claude/settings.json",
        project
            .read(".claude/settings.json")
            .replacen('{', "{\"model\": \"x\",", 1),
    );
    project.write(".banister.yml", "log: false\n");
    project.write(
        ".git/hooks/pre-commit",
        project.read(".git/hooks/pre-commit") + "echo mine\n",
    );
    assert!(
        project
            .banister(&["uninstall", "--yes"])
            .stdout
            .contains(".banister.yml: it was changed")
    );
    assert_eq!(
        project.yaml(".claude/settings.json"),
        json!({"model": "x", "permissions": {"deny": ["Read(.env)"]}})
    );
    assert_eq!(
        project.read(".git/hooks/pre-commit"),
        "#!/bin/sh\necho mine\n"
    );
    assert!(!project.root.join(".github").exists());
}

#[test]
fn in_a_teammates_clone_uninstall_takes_out_the_hooks_alone() {
    let project = Project::with(&[]);
    project.init(&[]);
    std::fs::remove_file(project.root.join(".git/banister-init.json")).unwrap();
    project.banister(&["uninstall", "--yes"]);
    let settings = project.yaml(".claude/settings.json");
    assert!(
        settings["hooks"].is_null()
            && settings["permissions"].is_object()
            && !project.read(".git/hooks/pre-push").contains("banister")
    );
}

#[test]
fn nothing_is_written_without_consent_or_beside_a_file_that_cannot_be_parsed() {
    let project = Project::with(&[]);
    let before = project.files();
    assert!(
        project
            .init(&["--dry-run"])
            .contains("create .banister.yml\n    + # ")
    );
    assert!(project.init(&["--print"]).contains("\"PreToolUse\""));
    for reply in ["", "n\n"] {
        assert_eq!(run(project.command(BINARY).arg("init"), reply).code, 2);
    }
    assert_eq!(project.files(), before);

    for broken in [
        "{\"a\": 1,}",
        "{\"hooks\": []}",
        "[]",
        "{",
        "// mine\n{}",
        "{\"model\": 5}",
    ] {
        project.write(".claude/settings.json", broken);
        let before = project.files();
        let run = project.banister(&["init", "--yes"]);
        assert!(
            run.code == 2 && run.stderr.contains("settings.json cannot be edited"),
            "{broken}: {run:?}"
        );
        assert_eq!(project.files(), before);
    }
    project.write(".claude/settings.json", "");
    assert_eq!(run(project.command(BINARY).arg("init"), "y\n").code, 0);
    project.assert_refuses_a_secret();
}

#[test]
fn existing_hooks_keep_running_and_keep_their_input() {
    let project = Project::with(&[]);
    project.git(&["config", "core.hooksPath", ".githooks"]);
    project.write_script(".githooks/pre-push", "cat > ~/refs");
    project.write_script(".githooks/commit-msg", "");
    project.write(".githooks/commit-msg", "#!/usr/bin/env python3\nimport os, sys\nopen(os.environ['HOME'] + '/message', 'w').write(open(sys.argv[1]).read())\n");
    let before = project.files();
    project.init(&[]);
    project.assert_refuses_a_secret();
    project.git(&["commit", "--allow-empty", "-m", "docs: a"]);
    project.git(&["init", "-q", "--bare", "../remote.git"]);
    project.git(&["push", "../remote.git", "feature"]);
    assert_eq!(project.read("../message"), "docs: a\n");
    assert!(
        project.read("../refs").starts_with("refs/heads/feature ")
            && project.read("../refs").ends_with("0000\n")
    );
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.files(), before);
}

#[test]
fn a_hooks_folder_shared_by_all_repositories_guards_only_this_one() {
    let project = Project::with(&[]);
    project.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    project.init(&[]);
    project.assert_refuses_a_secret();
    project.git(&["init", "-q", "../other"]);
    project.git(&[
        "-C",
        "../other",
        "commit",
        "--allow-empty",
        "-m",
        "Anything",
    ]);
}

#[test]
fn hook_managers_get_entries_of_their_own() {
    let lefthook = "# mine\npre-commit:\n    parallel: true\n    commands:\n        lint:\n            run: lint\ncommit-msg:\n  jobs:\n    - run: x\n";
    let pre_commit = "repos: # all\n-   repo: meta\n    hooks: []\nci: {}\n";
    let project = Project::with(&[
        ("lefthook.yml", lefthook),
        (".pre-commit-config.yaml", pre_commit),
        (".husky/pre-commit", "npm test\n"),
    ]);
    let before = project.files();
    project.init(&["--strict"]);
    let hooks = project.yaml("lefthook.yml");
    let ends_with = |line: &serde_json::Value, end| line.as_str().unwrap().ends_with(end);
    let commands = &hooks["pre-commit"]["commands"];
    assert_eq!(commands["lint"], json!({"run": "lint"}));
    assert!(ends_with(
        &commands["banister"]["run"],
        "; banister git-hook pre-commit"
    ));
    assert!(
        hooks["commit-msg"]["commands"]["banister"].is_object()
            && hooks["pre-push"]["commands"]["banister"]["use_stdin"] == true
    );
    let repos = &project.yaml(".pre-commit-config.yaml")["repos"];
    assert!(
        ends_with(
            &repos[0]["hooks"][1]["entry"],
            "; banister git-hook commit-msg \"$@\"' --"
        ) && repos[1]["repo"] == "meta"
    );
    assert!(
        project
            .read(".husky/pre-commit")
            .ends_with("|| exit\n# <<< banister\nnpm test\n")
    );
    project.assert_refuses_a_secret();
    assert!(project.init(&[]).starts_with("Nothing to change"));
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.files(), before);
}

#[test]
fn other_tools_settings_are_carried_over_and_the_rest_is_named() {
    let commitlint = "extends: ['@commitlint/config-conventional']\nrules:\n  scope-enum: [2, always, [api]]\n  signed-off-by: [2, always]\n";
    let project = Project::with(&[
        (
            "claude-code-safety-hooks.config.json",
            r#"{"devPorts": {"ports": [4000]}}"#,
        ),
        (".commitlintrc.yml", commitlint),
    ]);
    let said = project.init(&[]);
    let policy = project.yaml(".banister.yml");
    assert_eq!(
        (&policy["dev-ports"]["ports"], &policy["commit"]["scopes"]),
        (&json!([4000]), &json!(["api"]))
    );
    assert!(
        said.lines()
            .any(|line| line.starts_with("Not carried over") && line.contains("signed-off-by")),
        "{said}"
    );
}
