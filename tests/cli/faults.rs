//! The machine lets Banister down: a reader goes away, the disk is full, `init` is killed.

use std::process::Stdio;

use serde_json::json;

use crate::harness::{BINARY, Project, run, token};
use crate::limits::run_in;

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let project = Project::with(&[]);
    project.write("a.txt", token(1));
    project.git(&["add", "-A"]);
    project.bash("sudo ls");
    for (line, code) in [
        ("--help", 0),
        ("nonsense", 2),
        ("check", 1),
        ("check --format sarif", 1),
        ("check --base nope", 2),
        ("ci", 2),
        ("git-hook pre-commit", 1),
        ("hook", 2),
        ("explain ls", 0),
        ("rules", 0),
        ("log", 0),
        ("completions bash", 0),
        ("doctor", 1),
        ("init --yes", 0),
        ("uninstall --yes", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.command(BINARY);
        command
            .args(line.split(' '))
            .stdin(Stdio::null())
            .stdout(closed.try_clone().unwrap())
            .stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(code), "{line}");
    }
}

#[test]
fn on_a_full_disk_calls_are_still_judged_and_nothing_reads_as_clean() {
    let project = Project::with(&[]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write(
        "a.txt",
        format!(
            "{}\n{}",
            token(1),
            crate::harness::random(1, "abcdefgh \n", 50_000)
        ),
    );
    // Small files, such as the index, can still be written.
    let full = |args: &str, event| {
        let script = format!("trap '' XFSZ; ulimit -f 4; exec banister {args}");
        run(
            project.command("sh").args(["-c", &script]),
            project.payload(event),
        )
    };
    assert_eq!(
        full(
            "hook",
            json!({"tool_name": "Bash", "tool_input": {"command": "sudo ls"}})
        )
        .verdict(),
        "deny"
    );
    let stop = full("hook", json!({"hook_event_name": "Stop"}));
    assert!(stop.note().contains("could not check"), "{stop:?}");
    assert_eq!(full("check", json!({})).code, 2);
    assert!(project.stop().block().contains("a.txt"));
}

#[test]
fn a_store_that_takes_no_new_object_does_not_hide_new_work() {
    let project = Project::with(&[]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.write("a.txt", token(1));
    // A file where git needs a folder stops even root, which permissions do not.
    let script = "id=$(git hash-object a.txt) && cd ~/.local/state/banister/snapshots/*/objects && touch $(printf %.2s $id)";
    assert_eq!(run_in(&project, script).code, 0);
    assert!(project.stop().block().contains("a.txt"));
}

#[test]
fn an_init_killed_while_wrapping_a_hook_can_be_finished_or_undone() {
    const HOOK: &str = ".git/hooks/pre-commit";
    const THEIRS: &str = "#!/usr/bin/env python3\n";
    for (state, is_rerun) in [
        ("ln -f", true),
        ("ln -f", false),
        ("mv", true),
        ("mv", false),
    ] {
        let project = Project::with(&[]);
        project.write_script(HOOK, "");
        project.write(HOOK, THEIRS);
        assert_eq!(project.banister(&["init", "--yes"]).code, 0);
        // The receipt is written, and the hook has or has not got its second name.
        assert_eq!(
            run_in(&project, &format!("{state} {HOOK}.before-banister {HOOK}")).code,
            0
        );
        if is_rerun {
            let run = project.banister(&["init", "--yes"]);
            assert!(
                run.code == 0 && project.read(HOOK).contains("banister git-hook"),
                "{state}: {run:?}"
            );
        }
        let run = project.banister(&["uninstall", "--yes"]);
        assert!(
            run.code == 0 && !run.stdout.contains("Left"),
            "{state}: {run:?}"
        );
        assert_eq!(project.read(HOOK), THEIRS);
        assert!(
            !project
                .root
                .join(format!("{HOOK}.before-banister"))
                .exists()
        );
    }
}

#[test]
fn init_clears_the_draft_that_a_killed_run_left() {
    let project = Project::with(&[
        (".banister-draft-a1B2c3", "vers"),
        (".banister-notes", "mine"),
    ]);
    assert_eq!(project.banister(&["init", "--yes"]).code, 0);
    assert!(!project.root.join(".banister-draft-a1B2c3").exists());
    assert_eq!(project.read(".banister-notes"), "mine");
}
