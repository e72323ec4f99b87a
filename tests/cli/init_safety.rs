//! `init` and `uninstall` lose nothing of the user's, and copy nothing private.

use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};

use crate::harness::{BINARY, Project, token};

const SETTINGS: &str = ".claude/settings.json";

fn start(project: &Project, args: &[&str]) -> Child {
    let mut command = project.command(BINARY);
    command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

/// Does something while the question waits, agrees, and returns the exit code and the last words.
fn agree_after(project: &Project, command: &str, meanwhile: impl FnOnce()) -> (i32, String) {
    let mut child = start(project, &[command]);
    let mut question = [0; "Make these changes? [y/N] ".len()];
    child
        .stderr
        .as_mut()
        .unwrap()
        .read_exact(&mut question)
        .unwrap();
    meanwhile();
    child.stdin.take().unwrap().write_all(b"y\n").unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn a_file_changed_while_the_question_waits_is_kept() {
    for command in ["init", "uninstall"] {
        for path in [SETTINGS, ".banister.yml", ".git/hooks/pre-push"] {
            let project = Project::with(&[(SETTINGS, "{\"model\": \"a\"}")]);
            if command == "uninstall" {
                project.init(&[]);
            }
            let mut edited = None;
            let (code, said) = agree_after(&project, command, || {
                project.write(path, "{}");
                edited = Some(project.files());
            });
            assert!(code == 2 && said.contains(path), "{command} {path}: {said}");
            assert_eq!(Some(project.files()), edited);
        }
    }
}

#[test]
fn several_at_once_leave_one_set_up_and_one_whole_receipt() {
    let project = Project::with(&[]);
    project.write_script(".git/hooks/pre-commit", "");
    project.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n");
    let before = project.files();
    let runs = ["claude", "codex", "gemini", "claude"]
        .map(|agent| start(&project, &["init", "--yes", "--agent", agent]));
    for run in runs {
        let output = run.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    project.assert_refuses_a_secret();
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.files(), before);
}

#[test]
fn settings_that_link_to_one_file_get_the_hooks_of_both_agents() {
    let project = Project::with(&[(SETTINGS, "{\n  \"model\": \"a\"\n}\n"), (".gemini/x", "")]);
    symlink(
        "../.claude/settings.json",
        project.root.join(".gemini/settings.json"),
    )
    .unwrap();
    let before = project.files();
    project.init(&[]);
    let hooks = &project.yaml(SETTINGS)["hooks"];
    assert!(
        hooks["PreToolUse"].is_array() && hooks["BeforeTool"].is_array(),
        "{hooks}"
    );
    assert!(project.root.join(".gemini/settings.json").is_symlink());
    assert!(project.init(&[]).starts_with("Nothing to change"));
    project.banister(&["uninstall", "--yes"]);
    assert_eq!(project.files(), before);
}

#[test]
fn a_wrapped_hook_keeps_its_name_its_neighbours_and_its_say() {
    let project = Project::with(&[]);
    project.write_script(
        "tools/dispatch",
        r#"case $(basename "$0") in pre-commit) . "$(dirname "$0")/shared";; *) exit 9;; esac"#,
    );
    project.write(".git/hooks/shared", "echo shell >> ~/ran\n");
    symlink(
        "../../tools/dispatch",
        project.root.join(".git/hooks/pre-commit"),
    )
    .unwrap();
    project.write_script(".git/hooks/commit-msg", "");
    project.write(
        ".git/hooks/commit-msg",
        "#!/usr/bin/env python3\nimport os, sys\nsys.exit(os.path.basename(sys.argv[0]) != 'commit-msg' or 'veto' in open(sys.argv[1]).read())\n",
    );
    project.init(&[]);
    project.git(&["commit", "--allow-empty", "-m", "docs: a"]);
    assert_eq!(project.read("../ran"), "shell\n");
    assert_ne!(
        project
            .try_git(&["commit", "--allow-empty", "-m", "docs: veto"])
            .code,
        0
    );
    let mut left = project.root.join(".git").read_dir().unwrap();
    assert!(!left.any(|entry| {
        entry
            .unwrap()
            .file_name()
            .to_string_lossy()
            .starts_with("hooks.")
    }));
}

#[test]
fn the_users_receipt_holds_none_of_their_settings_and_still_restores_them() {
    let secret = token(1);
    for settings in [
        format!(
            "{{\"env\":{{\"KEY\":\"{secret}\"}}, \"permissions\": {{\"deny\": [\"Read(a b)\"]}}}}"
        ),
        format!("{{\n    \"env\": {{\n        \"KEY\": \"{secret}\"\n    }}\n}}\n"),
    ] {
        let project = Project::with(&[]);
        project.write("../.claude/settings.json", &settings);
        project.init(&["--user"]);
        project.init(&["--user", "--strict"]);
        let receipt = project.read("../.config/banister/banister-init.json");
        assert!(!receipt.contains(&secret) && !receipt.contains("KEY"));
        project.banister(&["uninstall", "--yes", "--user"]);
        assert_eq!(project.read("../.claude/settings.json"), settings);
    }
}
