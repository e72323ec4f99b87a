//! Every surface, in every kind of repository.

use serde_json::json;

use crate::harness::{BINARY, Project, run, token};
use crate::limits::run_in;

const FRESH: &str = "git add -A; git commit -qm 'chore: start'; git switch -qc feature";
const SUBMODULE: &str = "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ~/lib lib; git commit -qm 'chore: lib'";

/// Each script ends in the folder to test.
fn kinds() -> Vec<(&'static str, String)> {
    let mut kinds = vec![
        ("unborn", "rm -rf .git; git init -q".to_owned()),
        ("detached", "git switch -q --detach".to_owned()),
        (
            "shallow",
            "git commit -q --allow-empty -m 'chore: b'; git clone -q --depth 1 file://$PWD ../c; cd ../c".to_owned(),
        ),
        (
            "partial",
            "git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../c; cd ../c"
                .to_owned(),
        ),
        ("SHA-256", format!("rm -rf .git; git init -q --object-format=sha256; {FRESH}")),
        ("with a submodule", SUBMODULE.to_owned()),
        ("in a submodule", format!("{SUBMODULE}; cd lib")),
        ("symlinks", "ln -s nowhere dangling; ln -s . loop; mkfifo pipe; ln -s project ../link; cd ../link".to_owned()),
        ("linked worktree", "git worktree add -q ../linked; cd ../linked".to_owned()),
        ("sparse", "git sparse-checkout set --cone --sparse-index other".to_owned()),
    ];
    if cfg!(target_os = "linux") {
        kinds.push((
            "not UTF-8",
            r"name=$(printf '../caf\351'); mv ../project $name; cd $HOME/${name#../}".to_owned(),
        ));
    }
    kinds
}

fn enter(project: &mut Project, kind: &str, script: &str) {
    let made = project
        .command("sh")
        .args(["-ec", &format!("{script}; printf %s \"$PWD\"")])
        .output()
        .unwrap();
    assert!(made.status.success(), "{kind}: {made:?}");
    project.root =
        <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(made.stdout).into();
}

#[test]
fn a_secret_is_stopped_on_every_surface() {
    for (kind, script) in kinds() {
        let mut project = Project::with(&[("app/a.txt", "a\n")]);
        enter(&mut project, kind, &script);
        let expect = |script: &str, code: i32, shown: &str| {
            let run = run_in(&project, &format!("exec 2>&1; {script}"));
            assert!(
                run.code == code && run.stdout.contains(shown),
                "{kind}: {script}: {run:?}"
            );
        };
        // A client's JSON cannot spell a name that is not UTF-8.
        let hook = |name: &str| {
            let event = json!({"session_id": "s", "cwd": project.root.to_string_lossy(), "hook_event_name": name});
            run(project.command(BINARY).arg("hook"), event.to_string())
        };
        expect(
            "banister init --yes --agent claude --action a/b@v1 && banister doctor",
            0,
            "",
        );
        project.write("earlier.txt", token(2));
        hook("SessionStart");
        project.write("app/key.txt", token(1));
        let reason = hook("Stop").block();
        assert!(
            reason.contains("app/key.txt") && !reason.contains("earlier.txt"),
            "{kind}: {reason}"
        );
        expect("banister check", 1, "app/key.txt");
        expect(
            "git add --sparse -A; banister check --staged",
            1,
            "app/key.txt",
        );
        expect("git commit -m 'chore: key'", 1, "app/key.txt");
        expect(
            "git commit -qnm 'chore: key'; banister check --all",
            1,
            "app/key.txt",
        );
        if kind != "unborn" {
            expect("banister check --base HEAD~", 1, "app/key.txt");
        }
        let remote =
            "git init -q --bare --object-format=$(git rev-parse --show-object-format) ~/remote";
        expect(
            &format!("{remote}; git push ~/remote HEAD:refs/heads/new"),
            1,
            "app/key.txt",
        );
        expect(
            "banister uninstall --yes && ! test -e .banister.yml",
            0,
            "Done",
        );
    }
}

#[test]
fn a_change_is_proven_in_every_kind() {
    const TEST: &str = "import unittest, shop\nclass Shop(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(shop.fee(60), 0)\n";
    let absent = format!("{SUBMODULE}; git submodule -q deinit lib");
    for (kind, script) in kinds()
        .into_iter()
        .chain([("submodule not checked out", absent)])
    {
        let mut project = Project::with(&[(".gitignore", "__pycache__\n")]);
        enter(&mut project, kind, &script);
        let commit = "git add --sparse -A; git commit -qm";
        project.write("shop.py", "");
        run_in(&project, &format!("{commit} 'chore: start'"));
        project.write(
            "shop.py",
            "def fee(cents):\n    return 4 * (\n        cents < 50)\n",
        );
        project.write("test_shop.py", TEST);
        let check = "banister check --base HEAD~ --prove --run 'python3 -m unittest'";
        let run = run_in(&project, &format!("{commit} 'feat: add a fee'; {check}"));
        let shown = "1 of 1 new test fails without this change. 1 of 2 faults";
        assert!(run.stdout.contains(shown), "{kind}: {run:?}");
    }
}

#[test]
fn files_that_a_sparse_checkout_leaves_out_are_not_deleted() {
    let project = Project::with(&[("tests/test_a.py", "def test_a():\n    assert f() == 1\n")]);
    project.git(&[
        "sparse-checkout",
        "set",
        "--cone",
        "--sparse-index",
        "other",
    ]);
    let run = project.check(&[]);
    assert_eq!((run.code, &run.json()["checked"]["files"]), (0, &json!(0)));
}

#[test]
fn an_unresolved_conflict_never_passes() {
    let project = Project::with(&[("a.txt", "a\n")]);
    project.commit("docs: ours", &[("a.txt", "ours\n")]);
    project.git(&["switch", "-q", "main"]);
    project.commit("docs: theirs", &[("a.txt", "theirs\n")]);
    project.git(&["switch", "-q", "feature"]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    assert_eq!(project.try_git(&["merge", "main"]).code, 1);
    assert_eq!(
        project.check(&[]).summary(),
        ["deny conflict-marker a.txt:1"]
    );
    assert!(project.stop().block().contains("conflict-marker"));
    let run = project.check(&["--staged"]);
    assert!(
        run.code == 2
            && run
                .gaps()
                .contains("a.txt was not checked: it has a merge conflict"),
        "{run:?}"
    );
}

#[test]
fn without_a_usable_repository_each_command_names_the_cause_and_calls_are_still_guarded() {
    for (setting, cause) in [
        ("cd ..", "not a git repository"),
        (
            "git init -q --bare ../bare; cd ../bare",
            "must be run in a work tree",
        ),
        ("git init -q '../a\nb'; cd '../a\nb'", "line break"),
        ("PATH=/nowhere", "cannot start git"),
    ] {
        let project = Project::with(&[]);
        for line in [
            "check",
            "check --staged",
            "check --all",
            "git-hook pre-commit",
            "init --yes",
            "doctor",
        ] {
            let run = run_in(&project, &format!("{setting}; '{BINARY}' {line}"));
            assert!(
                run.code == 2 && run.stderr.contains(cause),
                "{setting}: {line}: {run:?}"
            );
        }
        let event =
            project.payload(json!({"tool_name": "Bash", "tool_input": {"command": "sudo ls"}}));
        assert_eq!(
            run(
                project
                    .command("sh")
                    .args(["-c", &format!("{setting}; '{BINARY}' hook")]),
                event
            )
            .verdict(),
            "deny"
        );
    }
}
