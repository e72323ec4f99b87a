use crate::harness::{Project, token};

fn hooked(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.git(&["init", "-q", "--bare", "../remote.git"]);
    project.git(&["remote", "add", "origin", "../remote.git"]);
    project.git(&["push", "-q", "origin", "main"]);
    install(&project);
    project
}

fn install(project: &Project) {
    for hook in ["pre-commit", "commit-msg", "pre-push"] {
        project.write_script(
            &format!(".git/hooks/{hook}"),
            &format!("exec banister git-hook {hook} \"$@\""),
        );
    }
}

#[track_caller]
fn assert_refused(project: &Project, args: &[&str], rule: &str) {
    let run = project.try_git(args);
    assert!(
        run.code != 0 && run.stderr.contains(&format!("deny[{rule}]")),
        "{run:?}"
    );
}

#[test]
fn pre_commit_judges_what_is_committed_and_not_the_disk() {
    let project = hooked(&[("a.txt", "a\n"), ("b.txt", "b\n")]);
    project.write("a.txt", token(1));
    project.write("b.txt", "changed\n");
    assert_refused(&project, &["commit", "-am", "docs: all"], "secret");
    assert_refused(&project, &["commit", "-m", "docs: part", "a.txt"], "secret");

    project.git(&["add", "a.txt"]);
    assert_eq!(
        project
            .try_git(&["commit", "-m", "docs: only b", "b.txt"])
            .stderr,
        ""
    );
    project.write("a.txt", "clean on disk\n");
    assert_refused(&project, &["commit", "-m", "docs: staged"], "secret");
}

#[test]
fn the_first_commit_and_linked_worktrees_are_guarded() {
    let project = Project::empty();
    install(&project);
    project.write(".env", "A=1\n");
    project.git(&["add", "-A"]);
    assert_refused(&project, &["commit", "-m", "chore: start"], "secret-file");

    let project = hooked(&[]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.write("../linked/a.txt", token(1));
    project.git(&["-C", "../linked", "add", "-A"]);
    assert_refused(
        &project,
        &["-C", "../linked", "commit", "-m", "docs: a"],
        "secret",
    );
}

#[test]
fn a_secret_in_the_message_is_refused() {
    let project = hooked(&[]);
    assert_refused(
        &project,
        &["commit", "--allow-empty", "-m", "docs: a", "-m", &token(1)],
        "secret",
    );
}

#[test]
fn ask_findings_are_printed_and_let_through() {
    let project = hooked(&[(".banister.yml", "rules: {secret: ask}\n")]);
    project.write("README.md", token(1));
    let run = project.try_git(&["commit", "-am", "docs: a"]);
    assert!(
        run.code == 0 && run.stderr.contains("ask[secret]"),
        "{run:?}"
    );
}

#[test]
fn pre_push_judges_only_the_commits_that_are_new_to_the_remote() {
    let project = hooked(&[]);
    project.commit("docs: leak", &[("a.txt", &token(1))]);
    project.commit("docs: hide", &[("a.txt", "gone\n")]);
    assert_refused(&project, &["push", "origin", "feature"], "secret");
    project.git(&["tag", "-am", "v1", "v1"]);
    assert_refused(&project, &["push", "origin", "v1"], "secret");

    project.git(&["push", "--no-verify", "origin", "feature"]);
    project.commit("docs: more", &[("a.txt", "more\n")]);
    project.git(&["push", "origin", "feature"]);
}

#[test]
fn only_protected_branches_may_not_be_forced_or_deleted() {
    let project = hooked(&[(".banister.yml", "protected-branches: [main, 'release/*']\n")]);
    project.commit("docs: a", &[]);
    project.git(&[
        "push",
        "origin",
        "HEAD:main",
        "HEAD:release/1",
        "HEAD:feature",
    ]);
    project.git(&["commit", "--amend", "--allow-empty", "-m", "docs: b"]);
    assert_refused(
        &project,
        &["push", "-f", "origin", "HEAD:main"],
        "protected-branch",
    );
    assert_refused(
        &project,
        &["push", "origin", ":release/1"],
        "protected-branch",
    );
    project.git(&["push", "-f", "origin", "feature"]);
    project.git(&["push", "origin", ":feature"]);
}

#[test]
fn pre_push_runs_the_checks_marked_push_outside_gits_environment() {
    let policy = "checks:\n- {run: 'test -z \"$GIT_DIR\" && test -f ok', when: push}\n- {run: 'false', when: ci}\n";
    let project = hooked(&[(".banister.yml", policy)]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.git(&[
        "-C",
        "../linked",
        "commit",
        "--allow-empty",
        "-m",
        "docs: a",
    ]);
    assert_refused(
        &project,
        &["-C", "../linked", "push", "origin", "linked"],
        "check-failed",
    );
    project.write("../linked/ok", "");
    project.git(&["-C", "../linked", "add", "ok"]);
    project.git(&["-C", "../linked", "commit", "-m", "docs: b"]);
    project.git(&["-C", "../linked", "push", "origin", "linked"]);
}

const COUNTED_CHECK: &str =
    "checks: {run: 'echo >> ~/runs; ! grep -h ^FAILED *.txt', when: push}\n";

#[test]
fn the_checks_run_once_for_a_branch_and_the_tags_along_it() {
    let project = hooked(&[(".banister.yml", COUNTED_CHECK)]);
    for tag in ["v1", "v2", "v3"] {
        project.commit("docs: release", &[("version.txt", tag)]);
        project.git(&["tag", "-am", tag, tag]);
    }
    project.git(&["push", "--tags", "origin", "feature"]);
    assert_eq!(project.read("../runs"), "\n");

    project.shell("git switch -q --detach main");
    project.commit("docs: aside", &[("a.txt", &token(1))]);
    project.shell("git tag aside; git switch -q feature");
    project.commit("docs: more", &[]);
    assert_refused(&project, &["push", "--tags", "origin", "feature"], "secret");
}

#[test]
fn pre_push_says_that_a_failure_was_already_there() {
    let project = hooked(&[
        (".banister.yml", COUNTED_CHECK),
        ("a.txt", "FAILED t.py::old\n"),
    ]);
    let refusal = || project.try_git(&["push", "origin", "feature"]).stderr;
    project.commit("docs: add", &[("b.txt", "text\n")]);
    assert!(refusal().contains("already failed in the same way"));
    project.commit("docs: break", &[("b.txt", "FAILED t.py::new\n")]);
    assert!(refusal().contains("not in all these ways"));
}

#[test]
fn a_bare_clone_is_guarded_by_its_heads_policy() {
    let project = hooked(&[(".banister.yml", COUNTED_CHECK), ("old.txt", &token(1))]);
    for (branch, text) in [
        ("good", "text"),
        ("red", "FAILED t.py::new"),
        ("leaky", &token(2)),
    ] {
        project.git(&["switch", "-qc", branch, "main"]);
        project.commit("docs: add", &[("a.txt", text)]);
    }
    project.shell("git clone -q --bare . ../bare.git; cp .git/hooks/pre-push ../bare.git/hooks");
    let push = |branch| ["-C", "../bare.git", "push", "../remote.git", branch];
    project.git(&push("good"));
    assert_refused(&project, &push("red"), "check-failed");
    assert_refused(&project, &push("leaky"), "secret");
}

#[test]
fn an_ignored_folder_that_cannot_be_read_does_not_refuse_a_push() {
    let project = hooked(&[
        (".banister.yml", COUNTED_CHECK),
        (".gitignore", "data\nnode_modules\n*.key\n"),
    ]);
    project.commit("docs: add", &[("a.txt", "text\n")]);
    for path in [
        "data/db/a",
        "node_modules/closed/a",
        "node_modules/b",
        "a.key",
        "untracked",
    ] {
        project.write(path, "x");
    }
    let script = "closed='data/db node_modules/closed node_modules/b a.key'; chmod 0 $closed
        git push origin feature; code=$?; chmod 755 $closed; exit $code";
    let pushed = project.shell_without_privilege(script, "");
    assert!(
        pushed.code == 0 && project.read("../runs") == "\n",
        "{pushed:?}"
    );
}
