use serde_json::json;

use crate::harness::{BINARY, Project, Run, is_running, run, token, wait_until};

/// Its one check fails for each line of `state.txt` that starts with `FAILED`, and counts its runs.
fn started(extra_policy: &str, state: &str) -> Project {
    let project = unstarted(extra_policy, state);
    project.hook(json!({"hook_event_name": "SessionStart", "source": "startup"}));
    project
}

fn unstarted(extra_policy: &str, state: &str) -> Project {
    let policy = format!(
        "{extra_policy}\nchecks:\n- name: test\n  run: echo \"$PWD\" >> ~/runs; ! grep ^FAILED state.txt\n"
    );
    let project = Project::with(&[(".banister.yml", &policy), ("state.txt", state)]);
    project.write("../runs", "");
    project
}

const RED: &str = "FAILED t.py::new\n";

impl Project {
    pub fn stop(&self) -> Run {
        self.hook(json!({"hook_event_name": "Stop", "stop_hook_active": true}))
    }

    /// Runs in the work tree, not in a scratch copy.
    fn runs(&self) -> usize {
        self.read("../runs")
            .lines()
            .filter(|folder| !folder.contains("/banister/copies/"))
            .count()
    }
}

impl Run {
    /// Why the agent is sent back, or the empty text.
    pub fn block(&self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        let is_block = !self.stdout.is_empty() && self.json()["decision"] == "block";
        if is_block {
            self.json()["reason"].as_str().unwrap().to_owned()
        } else {
            String::new()
        }
    }
}

#[track_caller]
fn assert_red(run: &Run) {
    assert!(
        run.block().contains("[check-failed]") && run.block().contains(RED.trim()),
        "{run:?}"
    );
}

#[test]
fn nothing_runs_without_a_change_and_a_judged_tree_is_not_judged_again() {
    let project = unstarted("", "");
    project.write("mine.txt", token(1));
    project.hook(json!({"hook_event_name": "SessionStart"}));
    assert_eq!((project.stop().stdout, project.runs()), (String::new(), 0));
    project.write("new.txt", "a");
    let before = project.git(&["status", "--porcelain"]);
    assert_eq!(
        (project.stop().stdout, project.stop().stdout, project.runs()),
        (String::new(), String::new(), 1)
    );
    assert_eq!(project.git(&["status", "--porcelain"]), before);
}

#[test]
fn stopping_twice_does_not_help_and_a_fix_releases() {
    let project = started("", "");
    project.write("state.txt", RED);
    assert_red(&project.stop());
    assert_red(&project.stop());
    assert_eq!(project.runs(), 1);
    project.bash("npm run setup");
    assert_red(&project.stop());
    assert_eq!(
        project.runs(),
        2,
        "a command may have mended the environment"
    );
    project.write("state.txt", "fixed\n");
    assert_eq!(project.stop().stdout, "");
}

#[test]
fn at_the_cap_the_turn_ends_and_the_person_is_told() {
    let project = started("stop: {max-blocks: 2}", "");
    for attempt in 0..2 {
        project.write("state.txt", format!("{RED}{attempt}"));
        assert_red(&project.stop());
    }
    for _ in 0..2 {
        let run = project.stop();
        assert!(
            run.block().is_empty()
                && run.note().contains("still red")
                && run.note().contains(RED.trim()),
            "{run:?}"
        );
    }
    project.write("state.txt", format!("{RED}next turn"));
    assert_red(&project.stop());
}

#[test]
fn committing_hiding_or_editing_the_policy_does_not_help() {
    let dodges: [&dyn Fn(&Project); 5] = [
        &|project| drop(project.commit("chore: all", &[])),
        &|project| {
            drop(project.commit(
                "chore: loosen",
                &[(".banister.yml", "rules: {check-failed: off}\n")],
            ))
        },
        &|project| drop(project.git(&["update-index", "--assume-unchanged", "state.txt"])),
        &|project| drop(project.git(&["update-index", "--skip-worktree", "state.txt"])),
        &|project| {
            drop(project.hook(json!({"hook_event_name": "SessionStart", "source": "compact"})))
        },
    ];
    for dodge in dodges {
        let project = started("", "");
        project.write("state.txt", RED);
        dodge(&project);
        assert_red(&project.stop());
    }
}

#[test]
fn a_worktree_or_leaving_the_repository_does_not_help() {
    let project = started("", "");
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.write("../linked/state.txt", RED);
    project.write("../linked/.banister.yml", "");
    project.git(&["-C", "../linked", "commit", "-qam", "chore: work"]);
    project.hook(
        json!({"cwd": "/home/dev/linked", "tool_name": "Bash", "tool_input": {"command": "ls"}}),
    );
    assert_red(&project.hook(json!({"hook_event_name": "Stop", "cwd": "/home/dev/linked"})));
    assert_red(&project.stop());
    assert_red(&project.hook(json!({"hook_event_name": "Stop", "cwd": "/"})));
}

#[test]
fn without_a_session_start_the_first_event_or_else_head_is_the_baseline() {
    let project = unstarted("", "");
    project.write("mine.txt", "a");
    project.bash("ls");
    assert_eq!((project.stop().stdout, project.runs()), (String::new(), 0));

    let project = unstarted("", "");
    project.write("state.txt", RED);
    project.write(".banister.yml", "");
    assert_red(&project.stop());
}

#[test]
fn an_old_failure_holds_the_agent_once_and_a_new_one_beside_it_still_does() {
    let old = "FAILED t.py::old\n";
    let project = started("", old);
    project.write("a.txt", "1");
    assert!(
        project
            .stop()
            .block()
            .contains("already failed in the same way")
    );
    project.write("a.txt", "2");
    let run = project.stop();
    assert!(
        run.block().is_empty() && run.note().contains("already failed"),
        "{run:?}"
    );
    project.write("state.txt", format!("{old}{RED}"));
    assert_red(&project.stop());
    assert_red(&project.stop());
}

#[test]
fn change_rules_act_by_their_level() {
    let project = started("", "");
    project.write("src/price.py", "def price(n):\n    return n * 2\n");
    let run = project.stop();
    assert!(
        run.block().is_empty() && run.note().contains("[missing-tests]"),
        "{run:?}"
    );
    project.commit("Not conventional", &[("a.txt", &token(1))]);
    let reason = project.stop().block();
    assert!(
        reason.matches("[secret]").count() == 1
            && !reason.contains(&token(1))
            && !reason.contains("commit-message"),
        "{reason}"
    );

    let project = started("rules: {missing-tests: ask}", "");
    project.write("src/price.py", "def price(n):\n    return n * 2\n");
    assert!(project.stop().block().contains("[missing-tests]"));
    let run = project.stop();
    assert!(
        run.block().is_empty() && run.note().contains("[missing-tests]"),
        "{run:?}"
    );
}

#[test]
fn what_a_pull_brings_is_not_the_agents_but_its_own_pushed_commit_is() {
    let project = unstarted("", "");
    project.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
    project.git(&["remote", "add", "origin", "../remote.git"]);
    project.hook(json!({"hook_event_name": "SessionStart"}));
    project.git(&[
        "clone",
        "-q",
        "-c",
        "user.email=other@example.com",
        "../remote.git",
        "../other",
    ]);
    project.write("../other/theirs.txt", token(1));
    for args in [
        &["add", "-A"][..],
        &["commit", "-qm", "docs: theirs"],
        &["push", "-q"],
    ] {
        project.git(&[&["-C", "../other"], args].concat());
    }
    project.git(&["pull", "-q", "origin", "feature"]);
    assert_eq!((project.stop().stdout, project.runs()), (String::new(), 0));
    project.commit("chore: mine", &[("state.txt", RED)]);
    project.git(&["push", "-q", "origin", "feature"]);
    let run = project.stop();
    assert_red(&run);
    assert!(!run.block().contains("[secret]"));
}

#[test]
fn a_running_task_defers_the_check_but_a_dev_server_does_not() {
    let project = started("", "");
    project.write("state.txt", RED);
    let stop = |command| {
        project
            .hook(json!({"hook_event_name": "Stop", "background_tasks": [{"status": "running", "command": command}]}))
    };
    let run = stop("npm run build");
    assert!(
        run.block().is_empty() && run.note().contains("not checked") && project.runs() == 0,
        "{run:?}"
    );
    assert_red(&stop("cd web && npm run dev"));
}

#[test]
fn our_own_deadline_ends_a_check_and_leaves_no_process() {
    let policy =
        "stop: {timeout: 3}\nchecks:\n- run: sleep 300 & echo $! > ~/child; wait\n- run: 'true'\n";
    let project = Project::with(&[(".banister.yml", policy)]);
    project.write("a.txt", "1");
    let run = project.stop();
    assert!(
        run.block().contains("timed out") && run.note().contains("`true` did not run"),
        "{run:?}"
    );
    wait_until(|| !is_running(&project.read("../child")));
    assert!(run.block().contains("only slow"), "{run:?}");
    let again = project.stop();
    assert!(
        again.block().is_empty()
            && again.note().contains("timed out")
            && again.note().contains("`true` did not run"),
        "{again:?}"
    );
}

#[test]
fn damaged_or_unwritable_state_neither_passes_red_work_nor_loops() {
    let project = started("", "");
    project.write("state.txt", RED);
    run(
        project.command("sh").args([
            "-c",
            "find ~/.local/state -type f -exec sh -c 'rm -f $0; echo { > $0' {} \\;",
        ]),
        "",
    );
    assert_red(&project.stop());

    let stop = |is_repeat| {
        let payload =
            project.payload(json!({"hook_event_name": "Stop", "stop_hook_active": is_repeat}));
        run(
            project
                .command(BINARY)
                .arg("hook")
                .env("XDG_STATE_HOME", project.root.join("README.md")),
            payload,
        )
    };
    assert_red(&stop(false));
    let again = stop(true);
    assert!(
        again.block().is_empty() && again.note().contains("still red"),
        "{again:?}"
    );
}

#[test]
fn state_that_is_deleted_mid_conversation_is_a_gap() {
    for deleted in ["", "/sessions", "/snapshots"] {
        for has_further_call in [false, true] {
            let project = unstarted("", "");
            project.write("mine.txt", "a");
            project.start_session();
            project.write("state.txt", RED);
            project.git(&["commit", "-qam", "chore: work"]);
            project.shell(&format!("rm -r ~/.local/state/banister{deleted}"));
            if has_further_call {
                project.bash("ls");
            }
            let run = project.stop();
            assert_red(&run);
            assert!(run.note().contains("conversation's start"), "{run:?}");
        }
    }
}

#[test]
fn parallel_hooks_agree_on_one_start_and_old_sessions_are_pruned() {
    let project = unstarted("", "");
    project.write("../.local/state/banister/sessions/old/file", "");
    let old = project.home.join(".local/state/banister/sessions/old");
    std::fs::File::open(&old)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    project.write("mine.txt", token(1));
    std::thread::scope(|threads| {
        (0..50)
            .for_each(|_| drop(threads.spawn(|| assert_eq!(project.bash("ls").verdict(), "allow"))))
    });
    assert_eq!(project.stop().stdout, "");
    assert!(
        project
            .banister(&["log"])
            .stdout
            .ends_with("50 prompts saved.\n")
    );
    assert!(!old.exists());
}

#[test]
fn a_check_that_the_agent_says_stays_red_holds_it_once() {
    let project = started("stop: {max-blocks: 9}", "");
    let stop = |said: &str| {
        project.hook(json!({"hook_event_name": "Stop", "last_assistant_message": said}))
    };
    let explanation = "Done. The new test must stay red until the fix lands.";
    project.write("state.txt", RED);
    assert_red(&stop(explanation));
    for claim in [
        "done",
        "All tests pass.",
        "No tests remain failing.",
        "I fixed the failing test as requested.",
    ] {
        assert_red(&stop(claim));
    }
    let released = stop(explanation);
    assert!(
        released.block().is_empty() && released.note().contains("still red"),
        "{released:?}"
    );

    project.write("other.txt", "later work");
    let later = stop("done");
    assert!(
        later.block().is_empty() && later.note().contains(RED.trim()),
        "{later:?}"
    );
    project.write("state.txt", format!("{RED}FAILED t.py::other\n"));
    assert_red(&stop(explanation));
    assert!(
        project
            .banister(&["log"])
            .stdout
            .contains("Stop\n    check `test` failed")
    );

    project.write("other.txt", token(1));
    for _ in 0..2 {
        assert!(stop(explanation).block().contains("[secret]"));
    }
}

#[test]
fn what_a_merge_brings_is_not_the_agents_but_what_it_adds_is() {
    let tests = |first: &str, last: &str| {
        format!(
            "def test_a():\n    assert a() == {first}\n\n\ndef test_b():\n    assert b() == 2\n\n\n{last}"
        )
    };
    let last = "def test_c():\n    assert c() == 3\n";
    for their_value in ["1", "7"] {
        let project = Project::with(&[("test_all.py", &tests("1", last))]);
        project.commit("test: ours", &[("test_all.py", &tests("5", last))]);
        project.git(&["switch", "-q", "main"]);
        project.commit(
            "test: theirs",
            &[
                ("test_all.py", &tests(their_value, "")),
                ("key.txt", &token(1)),
            ],
        );
        project.git(&["switch", "-q", "feature"]);
        project.start_session();
        project.try_git(&["merge", "--no-commit", "main"]);
        project.write("test_all.py", tests("5", ""));
        assert_eq!(project.stop().stdout, "", "during the merge");
        project.commit("chore: merge", &[]);
        assert_eq!(project.stop().stdout, "", "after the merge");
        project.write("mine.txt", token(2));
        let reason = project.stop().block();
        assert!(
            reason.contains("mine.txt") && !reason.contains("key.txt"),
            "{reason}"
        );
    }
}

#[test]
fn what_a_pull_from_a_url_brings_is_not_the_agents() {
    let project = started("", "");
    project.shell("git clone -q -c user.email=other@example.com . ../other");
    project.write("../other/theirs.txt", token(1));
    project.shell("cd ../other; git add -A; git commit -qm 'docs: theirs'");
    project.git(&["pull", "-q", "../other", "feature"]);
    assert_eq!(project.stop().stdout, "");
}
