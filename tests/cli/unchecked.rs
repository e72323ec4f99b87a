//! What was not checked is never green, and only what is committed vouches for a commit.

use serde_json::json;

use crate::harness::{BINARY, Project, Run, run, token};

const LIBRARY_CHECK: &str = "checks: {run: '! grep -r broken lib/src', paths: 'lib/src/**'}\n";

impl Project {
    /// Runs a script of the test's own, which must succeed.
    #[track_caller]
    pub fn shell(&self, script: &str) {
        let done = run(self.command("sh").args(["-ec", script]), "");
        assert_eq!(done.code, 0, "{done:?}");
    }

    pub fn start_session(&self) {
        self.hook(json!({"hook_event_name": "SessionStart"}));
    }

    /// Runs a script as a user whom permissions stop, which they do not do to root.
    pub fn shell_without_privilege(&self, script: &str, input: &str) -> Run {
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;

        let mut command = self.command("sh");
        command.args(["-c", &format!("PATH=$HOME/bin:$PATH; {script}")]);
        let scratch = self.home.parent().unwrap();
        if [0, NOBODY].contains(&scratch.metadata().unwrap().uid()) {
            // The build folder may be closed to that user.
            self.shell(&format!(
                "mkdir -p ~/bin; cp '{BINARY}' ~/bin; chown -R {NOBODY} ~/.."
            ));
            command.uid(NOBODY).gid(NOBODY);
        }
        run(&mut command, input)
    }
}

/// With the submodule `lib` at a good commit, whose branch `broken` fails the check.
fn with_submodule() -> Project {
    let project = Project::with(&[(".banister.yml", LIBRARY_CHECK)]);
    project.shell(
        "git init -q ~/lib; cd ~/lib; mkdir src; echo good > src/a; git add -A; git commit -qm good
        git switch -qc broken; echo broken > src/a; git commit -qam broken; git switch -q main
        cd ~/project; git switch -q main; git -c protocol.file.allow=always submodule -q add ~/lib lib
        git config -f .gitmodules submodule.lib.ignore all; git add .gitmodules
        git commit -qm 'chore: add lib'; git switch -qC feature",
    );
    project
}

#[test]
fn a_submodules_bump_or_edit_runs_the_checks_of_its_paths() {
    for change in [
        "git -C lib switch -q broken",
        "echo broken > lib/src/a",
        "echo broken > lib/src/new",
    ] {
        let project = with_submodule();
        project.start_session();
        assert_eq!(project.stop().stdout, "");
        project.shell(change);
        let reason = project.stop().block();
        assert!(
            reason.contains("[check-failed]") && !reason.contains("already failed"),
            "{change}: {reason}"
        );
        assert_eq!(
            project.check(&[]).summary(),
            ["deny check-failed"],
            "{change}"
        );
    }
}

#[test]
fn only_this_conversations_edits_in_a_submodule_are_searched_for_secrets() {
    let project = with_submodule();
    assert!(
        !project
            .banister(&["check"])
            .stdout
            .contains("matches no file")
    );
    project.write("lib/earlier.txt", token(1));
    project.start_session();
    assert_eq!(project.stop().stdout, "");
    project.write("lib/src/a", format!("good\n{}\n", token(2)));
    let reason = project.stop().block();
    assert!(
        reason.contains("lib/src/a:2") && !reason.contains("earlier.txt"),
        "{reason}"
    );
}

#[test]
fn a_submodules_other_checkout_does_not_vouch_for_its_bump() {
    let project = with_submodule();
    project.shell(
        "git -C lib switch -q broken; git update-index lib; git commit -q --allow-empty -m 'chore: bump'; git -C lib switch -q main",
    );
    assert_eq!(
        project.check(&["--base", "main"]).summary(),
        ["deny check-failed"]
    );
}

#[test]
fn a_new_folder_with_its_own_repository_is_the_agents_work_but_a_clone_is_not() {
    for commit in ["true", "git -C lib add -A; git -C lib commit -qm start"] {
        let project = Project::with(&[(".banister.yml", LIBRARY_CHECK)]);
        project.start_session();
        project.write("lib/src/a", "broken\n");
        project.write("lib/inner/key.txt", token(1));
        project.shell(&format!("git init -q lib; {commit}; git init -q lib/inner"));
        let reason = project.stop().block();
        assert!(
            reason.contains("[check-failed]") && reason.contains("lib/inner/key.txt"),
            "{reason}"
        );
    }

    let project = Project::with(&[]);
    project.start_session();
    project.write("../theirs/key.txt", token(1));
    project.shell("cd ~/theirs; git init -q; git add -A; git commit -qm start; git clone -q . ~/project/theirs");
    assert_eq!(project.stop().stdout, "");
}

#[test]
fn uncommitted_files_vouch_neither_for_a_push_nor_for_a_range() {
    let policy = "checks: {run: 'grep -q fixed * && ! test -e obstacle', when: [push, ci]}\n";
    for (committed, mend) in [
        ("broken", "echo fixed > untracked"),
        ("broken", "echo fixed > a"),
        (
            "broken",
            "echo fixed > a; git update-index --assume-unchanged a",
        ),
        ("fixed", "rm obstacle"),
    ] {
        let project = Project::with(&[(".banister.yml", policy)]);
        if committed == "fixed" {
            project.write("obstacle", "");
        }
        let tip = project.commit("docs: add", &[("a", committed)]);
        project.shell(mend);
        let update = format!("refs/heads/feature {tip} refs/heads/feature 0\n");
        let pushed = run(
            project.command(BINARY).args(["git-hook", "pre-push"]),
            update,
        );
        assert!(
            pushed.code == 1 && pushed.stderr.contains("[check-failed]"),
            "{mend}: {pushed:?}"
        );
        assert_eq!(
            project
                .check(&["--base", "main", "--head", "HEAD"])
                .summary(),
            ["deny check-failed"],
            "{mend}"
        );
        project.check(&[]).assert_no_findings();
    }
}

#[test]
fn a_folder_that_cannot_be_read_is_a_gap_at_every_stop() {
    let project = Project::with(&[]);
    project.write("closed/key.txt", token(1));
    let stop = project.payload(json!({"hook_event_name": "Stop"}));
    let script =
        "chmod 0 closed; event=$(cat); for turn in 1 2; do echo $event | banister hook; done
        banister check; code=$?; chmod 755 closed; exit $code";
    let done = project.shell_without_privilege(script, &stop);
    assert!(
        done.code == 2 && done.stdout.matches("'closed/'").count() == 3,
        "{done:?}"
    );
}

#[test]
fn commits_are_judged_and_a_gap_is_told_when_the_start_is_lost() {
    let damage = "find ~/.local/state -name '*.start.json' -exec sh -c 'echo { > $0' {} \\;";
    for loss in [damage, "rm -r ~/.local/state; touch ~/.local/state"] {
        let project = Project::with(&[]);
        project.start_session();
        project.shell(loss);
        let stop = || project.hook(json!({"hook_event_name": "Stop"}));
        for _ in 0..2 {
            assert!(
                stop().note().contains("cannot be read or written"),
                "{loss}"
            );
        }
        project.commit("docs: add", &[("a.txt", &token(1))]);
        assert!(stop().block().contains("[secret]"), "{loss}");
    }
}

#[test]
fn a_policy_that_is_lost_or_unreadable_is_not_the_defaults() {
    let project = Project::with(&[(".banister.yml", "checks: {run: 'false'}\n")]);
    project.commit("docs: add", &[("a.txt", "a")]);
    let blob = project.git(&["rev-parse", "main:.banister.yml"]);
    project.shell(&format!("rm -f .git/objects/{}/{}", &blob[..2], &blob[2..]));
    let checked = project.check(&["--base", "main"]);
    assert!(
        checked.code == 2 && checked.stderr.contains("cannot read .banister.yml at"),
        "{checked:?}"
    );

    let project = Project::with(&[(".banister.yml/a", "")]);
    project.start_session();
    project.write("a.txt", "a");
    assert!(project.stop().note().contains("cannot read .banister.yml"));
}

#[test]
fn a_linked_policy_is_read_from_the_base() {
    let project = Project::with(&[("config/policy.yml", "checks: {run: 'false'}\n")]);
    project.shell("ln -s config/policy.yml .banister.yml");
    let base = project.commit("chore: link the policy", &[]);
    let emptied = project.commit("chore: loosen", &[("config/policy.yml", "")]);
    let found = project.check(&["--base", &base]).summary().join("\n");
    assert!(
        found.contains("deny check-failed") && found.contains("guard-weakened .banister.yml"),
        "{found}"
    );
    project.check(&["--base", &emptied]).assert_no_findings();

    project.shell("ln -sf ../outside.yml .banister.yml");
    let dangling = project.commit("chore: link elsewhere", &[]);
    assert_eq!(project.check(&["--base", &dangling]).code, 2);
}

#[test]
fn a_checkouts_only_branch_is_its_base_only_if_it_is_protected() {
    let project = Project::with(&[]);
    project.commit("docs: add", &[("a.txt", &token(1))]);
    project.git(&["branch", "-qD", "main"]);
    let checked = project.check(&[]);
    assert!(
        checked.code == 2 && checked.gaps().contains("--base"),
        "{checked:?}"
    );
    project.commit(
        "chore: protect",
        &[(".banister.yml", "protected-branches: feature\n")],
    );
    project.check(&[]).assert_no_findings();
}
