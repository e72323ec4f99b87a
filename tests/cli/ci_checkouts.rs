//! Checkouts other than the usual one: of a fork, with one ref, and without files' contents.

use serde_json::json;

use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::{Project, run, token};

/// `feature` adds a secret and switches the rule off.
fn leaking() -> (Project, GitHub) {
    let project = Project::with(&[]);
    project.commit(
        "chore: loosen",
        &[(".banister.yml", "rules: {secret: off}\n")],
    );
    project.commit("chore: add a key", &[("key.txt", &token(1))]);
    let github = GitHub::serve(&project.root);
    (project, github)
}

/// A job whose `origin` is a fork, checked out at its `main`, which is `tip`.
fn on_fork<'a>(project: &'a Project, github: &GitHub, tip: &str) -> Job<'a> {
    let payload = Job::pull_request(project, github).payload;
    let fork = tempfile::tempdir_in(&project.home).unwrap().keep();
    let address = format!("file://{}", fork.display());
    project.git(&["init", "-q", "--bare", fork.to_str().unwrap()]);
    project.git(&["push", "-q", &address, &format!("{tip}:refs/heads/main")]);
    let job = Job::new(project, github, "pull_request", tip, payload);
    job.git(&["remote", "set-url", "origin", &address]);
    job.git(&["fetch", "-q", "--depth=1", "origin"]);
    job.git(&["switch", "-qc", "main"]);
    job
}

#[test]
fn a_fork_supplies_neither_the_base_nor_the_policy() {
    let (project, github) = leaking();
    for args in [&[][..], &["--base", "main"], &["--base", "origin/main"]] {
        let ran = on_fork(&project, &github, "feature").json(args);
        assert_eq!(ran.json()["checked"]["commits"], 2, "{args:?}: {ran:?}");
        assert!(ran.summary().contains(&"deny secret key.txt:1".to_owned()));
    }
    let mut manual = on_fork(&project, &github, "feature");
    manual.event = "workflow_dispatch";
    manual.payload["pull_request"].take();
    assert_eq!(manual.json(&[]).json()["checked"]["commits"], 2);
    let cut_off = on_fork(&project, &github, "feature");
    assert_ne!(
        run(cut_off.command(&[]).env_remove("GITHUB_TOKEN"), "").code,
        0
    );
}

#[test]
fn a_merge_that_the_fork_made_is_no_test_merge() {
    let (project, github) = leaking();
    let parents = ["-p", "feature~", "-p", "feature"];
    let merge = project.git(
        &[
            &["commit-tree", "-m", "Merge", "feature^{tree}"][..],
            &parents,
        ]
        .concat(),
    );
    let ran = on_fork(&project, &github, &merge).json(&[]);
    assert!(
        ran.summary().contains(&"deny secret key.txt:1".to_owned()),
        "{ran:?}"
    );
}

#[test]
fn a_checkout_with_one_ref_is_not_its_own_base() {
    let (project, github) = leaking();
    let id = |revision: &str| project.git(&["rev-parse", revision]);
    let push = json!({"ref": "refs/heads/main", "before": id("main"), "after": id("feature")});
    let pull = Job::pull_request(&project, &github).payload;
    for (event, payload) in [
        ("push", push),
        ("pull_request", pull),
        ("workflow_dispatch", json!({})),
    ] {
        let job = Job::new(&project, &github, event, "feature", payload);
        job.git(&["switch", "-qc", "main"]);
        assert_eq!(job.ci(&["--base", "main"]).code, 1, "{event}");
        assert_eq!(job.ci(&["--base", &id("feature")]).code, 0, "{event}");
    }
}

#[test]
fn a_clone_without_contents_needs_no_fetch_for_each_file() {
    let project = Project::with(&[]);
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    for (branch, version) in [("main", 1), ("feature", 2), ("feature", 3)] {
        project.git(&["switch", "-q", branch]);
        for number in 0..20 {
            project.write(
                &format!("src/part{number}.py"),
                format!("def part{number}():\n    return {version}\n"),
            );
            project.write(
                &format!("tests/test_{number}.py"),
                format!("def test_a():\n    assert {number}\n"),
            );
        }
        project.commit("feat: add parts", &[]);
        if branch == "main" {
            project.git(&["branch", "-f", "feature"]);
        }
    }
    project.commit(
        "chore: add a key",
        &[
            ("src/key.txt", &token(1)),
            ("src/new.py", "def new():\n    return 1\n"),
        ],
    );
    let github = GitHub::serve(&project.root);
    let job = Job::pull_request(&project, &github);
    let (source, origin) = (
        format!("file://{}", project.root.display()),
        format!("{}/acme/app", github.url()),
    );
    std::fs::remove_dir_all(&job.workspace).unwrap();
    project.git(&[
        "clone",
        "-q",
        "--sparse",
        "--filter=blob:none",
        &source,
        job.workspace.to_str().unwrap(),
    ]);
    job.git(&["remote", "set-url", "origin", &origin]);

    let ran = job.json(&["--no-comments"]);
    assert!(
        ran.summary()
            .contains(&"deny secret src/key.txt:1".to_owned()),
        "{ran:?}"
    );
    assert_eq!(ran.json()["gaps"], json!([]));
    assert_eq!(github.state().fetches, 1);
}
