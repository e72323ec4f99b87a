use crate::harness::{Project, token};

#[test]
fn a_secret_that_a_later_commit_removes_is_still_found() {
    let project = Project::with(&[]);
    let added = project.commit(
        "chore: add settings",
        &[("settings.txt", &format!("a\nkey = {}\n", token(1)))],
    );
    project.commit("chore: drop the key", &[("settings.txt", "a\n")]);

    let run = project.check(&["--base", "main"]);
    assert_eq!(
        (run.code, run.summary()),
        (1, vec!["deny secret settings.txt:2".to_owned()])
    );
    let finding = &run.findings()[0];
    assert_eq!(finding["commit"], added);
    assert!(
        finding["help"]
            .as_str()
            .unwrap()
            .starts_with("Rotate it, then rewrite history")
    );
    assert_eq!(
        run.json()["checked"],
        serde_json::json!({"commits": 2, "files": 1})
    );
}

fn leaky(seed: u64) -> String {
    format!("key = {}\n", token(seed))
}

#[test]
fn plain_check_covers_commits_and_every_kind_of_uncommitted_work_without_touching_it() {
    let project = Project::with(&[("edited.txt", "a\n"), (".gitignore", "ignored.txt\n")]);
    project.commit("chore: one", &[("committed.txt", &leaky(1))]);
    project.write("staged.txt", leaky(2));
    project.git(&["add", "staged.txt"]);
    project.write("staged.txt", "clean on disk\n");
    project.write("edited.txt", leaky(3));
    project.write("untracked.txt", leaky(4));
    project.write("ignored.txt", leaky(5));
    let state = || {
        (
            project.git(&["status", "--porcelain"]),
            project.git(&["count-objects"]),
        )
    };
    let before = state();

    let mut found = project.check(&[]).summary();
    found.sort();
    let expected = ["committed", "edited", "staged", "untracked"]
        .map(|name| format!("deny secret {name}.txt:1"));
    assert_eq!(found, expected);
    assert_eq!(state(), before);
    assert_eq!(
        project.check(&["--staged"]).summary(),
        ["deny secret staged.txt:1"]
    );
    assert_eq!(
        project.check(&["--all"]).summary(),
        ["deny secret committed.txt:1"]
    );
}

#[test]
fn what_the_base_brings_in_by_a_merge_is_not_the_branchs_finding() {
    let project = Project::with(&[]);
    project.commit("docs: own work", &[("own.txt", "a\n")]);
    project.git(&["switch", "-q", "main"]);
    project.commit("Not conventional", &[("theirs.txt", &leaky(1))]);
    project.git(&["switch", "-q", "feature"]);
    project.git(&["merge", "-q", "--no-commit", "main"]);
    project.check(&["--staged"]).assert_no_findings();
    project.git(&["commit", "-q", "--no-edit"]);
    let run = project.check(&["--base", "main"]);
    assert_eq!((run.code, run.summary()), (0, vec![]));
}

#[test]
fn the_base_commits_policy_judges_the_range_unless_config_names_another() {
    let project = Project::with(&[]);
    project.commit(
        "chore: loosen",
        &[
            (".banister.yml", "rules: {secret: off}\n"),
            ("a.txt", &leaky(1)),
        ],
    );
    assert_eq!(
        project.check(&["--base", "main", "--only", "secret"]).code,
        1
    );
    assert_eq!(
        project
            .check(&[
                "--base",
                "main",
                "--only",
                "secret",
                "--config",
                ".banister.yml"
            ])
            .code,
        0
    );
}

#[test]
fn a_shallow_clone_is_a_gap_and_its_boundary_commit_is_not_blamed() {
    let project = Project::with(&[("old.txt", &leaky(1))]);
    project.commit("docs: one", &[("a.txt", "1\n")]);
    project.commit("docs: two", &[("a.txt", "2\n")]);
    let url = format!("file://{}", project.root.display());
    project.git(&[
        "clone",
        "-q",
        "--depth=1",
        "--no-single-branch",
        &url,
        "../shallow",
    ]);

    let run = project.check(&["-C", "../shallow", "--base", "origin/main"]);
    assert_eq!((run.code, run.summary()), (2, vec![]));
    assert!(
        run.json()["gaps"][0]["message"]
            .as_str()
            .unwrap()
            .contains("git fetch --unshallow")
    );
}

#[test]
fn unusual_repositories_are_checked_like_any_other() {
    let project = Project::empty();
    project.check(&[]).assert_no_findings();
    project.write("a.txt", leaky(1));
    assert_eq!(
        project.check(&[]).summary(),
        ["deny secret a.txt:1"],
        "unborn branch"
    );

    project.git(&["init", "-q", "--object-format=sha256", "../long"]);
    project.write("../long/a.txt", leaky(1));
    assert_eq!(
        project.check(&["-C", "../long"]).summary(),
        ["deny secret a.txt:1"],
        "SHA-256"
    );

    let project = Project::with(&[("sub/a.txt", "a\n")]);
    project.git(&["switch", "-q", "--detach"]);
    project.git(&["init", "-q", "nested"]);
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9 \n.txt");
    std::fs::write(project.root.join(name), leaky(1)).unwrap();
    std::os::unix::fs::symlink("/etc/hostname", project.root.join(".env")).unwrap();
    assert_eq!(
        project.check(&["-C", "sub"]).summary(),
        ["deny secret caf\u{fffd} \n.txt:1"]
    );
}

#[test]
fn errors_name_their_cause_and_exit_2() {
    let project = Project::with(&[]);
    for (args, cause) in [
        (&["--base", "nope"][..], "`nope` is not a commit"),
        (&["--only", "secrets"], "did you mean `secret`?"),
        (&["--config", "missing.yml"], "missing.yml does not exist"),
        (&["-C", ".."], "not a git repository"),
    ] {
        let run = project.check(args);
        assert!(
            run.code == 2 && run.stderr.contains(cause),
            "{args:?}: {run:?}"
        );
    }
    let run = crate::harness::run(
        project
            .command(crate::harness::BINARY)
            .arg("check")
            .env("PATH", "/nowhere"),
        "",
    );
    assert!(
        run.code == 2 && run.stderr.contains("cannot start git"),
        "{run:?}"
    );
}

#[test]
fn oversized_text_is_a_gap_and_a_binary_file_is_not() {
    let project = Project::with(&[]);
    project.write("a.bin", b"\xff\x00\x01".repeat(12 << 20));
    project.write("b.txt", "log line\n".repeat(4 << 20));
    project.write("c.txt", leaky(1));
    let run = project.check(&["--only", "secret"]);
    assert_eq!(run.summary(), ["deny secret c.txt:1"]);
    assert_eq!(
        run.json()["gaps"],
        serde_json::json!([{"message": "b.txt was not checked: it is text of more than 32 MiB"}])
    );
}

#[test]
fn a_scan_for_secrets_alone_counts_the_same_files_as_all_rules() {
    let project = Project::with(&[("kept.txt", "a\n"), ("reverted.txt", "a\n")]);
    let counts = || {
        [&["--only", "secret"][..], &[]].map(|only| {
            let run = project.check(&[&["--base", "main"], only].concat());
            run.json()["checked"]["files"].clone()
        })
    };
    project.commit(
        "chore: one",
        &[("reverted.txt", "b\n"), ("gone.txt", "c\n")],
    );
    project.git(&["rm", "-q", "gone.txt"]);
    project.commit("chore: two", &[("reverted.txt", "a\n"), ("new.txt", "d\n")]);
    assert_eq!(counts(), [1, 1]);

    project.git(&["update-index", "--chmod=+x", "kept.txt"]);
    project.git(&["commit", "-q", "-m", "chore: three"]);
    assert_eq!(counts(), [2, 2]);
}
