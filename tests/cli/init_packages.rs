//! `init` from an npm package or a wheel, and where the hooks then find a binary.
//! `tests/heavy/packages.sh` does the same with the real packages and installers.

use std::path::PathBuf;

use serde_json::json;

use crate::harness::{BINARY, Project, Run, run};

const SETTINGS: &str = ".claude/settings.json";
const COPILOT_STEPS: &str = ".github/workflows/copilot-setup-steps.yml";
const HOME_COPY: &str = "../.local/bin/banister";
const SYSTEM_PATH: &str = "/usr/bin:/bin";
const DECLARING: &str = r#"{"devDependencies": {"banister": "1.0.0"}}"#;

/// The binary as `npx` keeps it.
fn from_npm(project: &Project) -> PathBuf {
    placed(project, ".npm/node_modules/@banister/here/bin")
}

/// A link would show its target as the program's path.
fn placed(project: &Project, folder: &str) -> PathBuf {
    let path = project.home.join(folder).join("banister");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Linux refuses to start a file that another test's child inherited while it was being written.
    let copied = run(project.command("cp").arg(BINARY).arg(&path), "");
    assert_eq!(copied.code, 0, "{copied:?}");
    path
}

/// With no `banister` on the PATH, and the stand-ins in `../tools` first.
fn start(project: &Project, program: &str, args: &[&str], input: &str) -> Run {
    let path = format!("{}/tools:{SYSTEM_PATH}", project.home.display());
    run(project.command(program).args(args).env("PATH", path), input)
}

fn tool_hook(project: &Project, file: &str) -> String {
    let hooks = &project.yaml(file)["hooks"];
    let line = &hooks["PreToolUse"][0]["hooks"][0]["command"];
    line.as_str().unwrap().to_owned()
}

/// From a subfolder, as after an agent's `cd`.
fn force_push(project: &Project, line: &str) -> Run {
    let input = json!({"command": "git push --force origin main"});
    let event = project.payload(json!({"tool_name": "Bash", "tool_input": input}));
    project.write("inner/file", "");
    start(project, "sh", &["-c", &format!("cd inner; {line}")], &event)
}

#[test]
fn the_hooks_outlive_the_installers_cache() {
    for (folder, marker) in [
        (".cache/node_modules/@banister/here/bin", ".cache/other"),
        (".cache/uv/bin", ".cache/uv/pyvenv.cfg"),
    ] {
        let project = Project::with(&[]);
        project.write(&format!("../{marker}"), "");
        let binary = placed(&project, folder);
        let init = |flag| start(&project, binary.to_str().unwrap(), &["init", flag], "");
        assert!(init("--dry-run").stdout.contains("also copied to"));
        assert!(!project.root.join(HOME_COPY).exists());
        assert_eq!(init("--yes").code, 0);
        assert!(init("--yes").stdout.starts_with("Nothing to change"));

        std::fs::remove_dir_all(project.home.join(".cache")).unwrap();
        project.write_script("../tools/banister", "echo 'the script of a global install'");
        let answer = force_push(&project, &tool_hook(&project, SETTINGS));
        assert_eq!(answer.verdict(), "deny");
        let commit = ["commit", "--allow-empty", "-m", "no type"];
        let refused = start(&project, "git", &commit, "");
        assert!(refused.stderr.contains("[commit-message]"), "{refused:?}");
    }
}

#[test]
fn only_an_older_copy_is_replaced() {
    for (said, is_replaced) in [
        ("banister 0.1.0", true),
        ("banister 99.0.0", false),
        ("another program", false),
    ] {
        let project = Project::with(&[]);
        project.write_script(HOME_COPY, &format!("echo {said}"));
        let binary = from_npm(&project);
        start(&project, binary.to_str().unwrap(), &["init", "--yes"], "");
        let size = project.root.join(HOME_COPY).metadata().unwrap().len();
        assert_eq!(size > 1000, is_replaced, "{said}");
    }
}

#[test]
fn a_binary_that_was_built_here_is_neither_copied_nor_offered() {
    let project = Project::with(&[("package.json", "{}")]);
    assert!(!project.init(&[]).contains("dev dependenc"));
    assert!(!project.root.join(HOME_COPY).exists());
}

#[test]
fn the_dev_dependency_is_added_only_with_consent_and_its_failure_is_told() {
    let adds = format!("echo '{DECLARING}' > package.json");
    for (npm, flags, input, said, is_added) in [
        (&*adds, &["--yes"][..], "", "Added Banister", true),
        (&adds, &[], "y\ny\n", "Added Banister", true),
        (&adds, &[], "n\ny\n", "Done", false),
        (&adds, &["--yes", "--dry-run"], "", "would offer", false),
        ("echo 404 >&2; exit 1", &["--yes"], "", "failed: 404", false),
    ] {
        let project = Project::with(&[("package.json", "{}"), (SETTINGS, "{}")]);
        project.write_script("../tools/npm", npm);
        let binary = from_npm(&project);
        let args = [&["init"], flags].concat();
        let run = start(&project, binary.to_str().unwrap(), &args, input);
        assert!(run.code == 0 && run.stdout.contains(said), "{run:?}");
        assert_eq!(project.read("package.json") != "{}", is_added, "{run:?}");
        assert_eq!(project.read(SETTINGS).contains("node_modules"), is_added);
    }
}

#[test]
fn the_projects_own_binary_comes_first_but_never_for_a_user_wide_hook() {
    let pyproject = "[dependency-groups]\ndev = ['banister==1.0.0']\n";
    for (files, place) in [
        (
            [("package.json", DECLARING), ("package-lock.json", "{}")],
            "node_modules/.bin/banister-native",
        ),
        (
            [("package.json", DECLARING), ("pnpm-lock.yaml", "")],
            "node_modules/.pnpm/node_modules/.bin/banister-native",
        ),
        (
            [("pyproject.toml", pyproject), ("uv.lock", "")],
            ".venv/bin/banister",
        ),
    ] {
        let project = Project::with(&files);
        project.init(&[]);
        project.init(&["--user"]);
        let line = tool_hook(&project, SETTINGS);
        let note = force_push(&project, &line).note();
        assert!(note.contains(files[0].0), "{note}");

        project.write_script(HOME_COPY, "echo home");
        project.write_script(place, "echo project");
        assert_eq!(force_push(&project, &line).stdout, "project\n");
        let commit = start(&project, ".git/hooks/pre-commit", &[], "");
        assert_eq!(commit.stdout, "project\n");
        let user_wide = tool_hook(&project, "../.claude/settings.json");
        assert_eq!(force_push(&project, &user_wide).stdout, "home\n");

        let edit = project.tool("Write", json!({"file_path": place, "content": ""}));
        assert!(edit.reason().contains("[guard-tamper]"), "{edit:?}");
    }
}

#[test]
fn becoming_a_dev_dependency_upgrades_the_hooks_and_weakens_nothing() {
    for flags in [&[][..], &["--strict"]] {
        let project = Project::with(&[
            (".pre-commit-config.yaml", "repos:\n  - repo: meta\n"),
            ("lefthook.yml", "colors: true\n"),
            (".husky/pre-commit", "npm test\n"),
        ]);
        project.init(&[flags, &["--agent", "claude,codex,gemini,copilot,cursor"]].concat());
        project.commit("chore: adopt", &[("package.json", DECLARING)]);
        project.git(&["branch", "--force", "main"]);
        project.init(&[]);
        for file in project.git(&["grep", "-l", "local/bin/banister"]).lines() {
            let text = project.read(file);
            let [all, upgraded] =
                ["for bin in", "banister-native ~"].map(|it| text.matches(it).count());
            assert_eq!(all, upgraded, "{file}");
        }
        let changes = project.check(&["--only", "guard-weakened"]);
        changes.assert_no_findings();
    }
}

#[test]
fn copilots_cloud_agent_gets_a_set_up_workflow_and_others_a_command() {
    let cargo = "cargo install --locked --git https://github.com/acme/banister banister";
    for (manifest, command) in [(DECLARING, "npm ci"), ("{}", cargo)] {
        let project = Project::with(&[("package.json", manifest), ("package-lock.json", "{}")]);
        let said = project.init(&["--action", "acme/banister@v1"]);
        assert!(said.contains(&format!("script run `{command}`")), "{said}");
        assert!(!project.root.join(COPILOT_STEPS).exists());

        project.init(&["--agent", "copilot"]);
        let steps = &project.yaml(COPILOT_STEPS)["jobs"]["copilot-setup-steps"]["steps"];
        assert_eq!(steps.as_array().unwrap().last().unwrap()["run"], command);
    }
}

#[test]
fn doctor_tells_when_the_hooks_run_another_version() {
    let project = Project::with(&[]);
    project.init(&[]);
    let older = format!("[ \"$1\" = --version ] && echo banister 0.0.1 || exec {BINARY} \"$@\"");
    project.write_script(HOME_COPY, &older);
    let run = project.banister(&["doctor"]);
    assert!(
        run.code == 0 && run.stdout.starts_with("warn  the hooks run Banister 0.0.1"),
        "{run:?}"
    );
}
