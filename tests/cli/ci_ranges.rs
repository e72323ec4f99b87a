use serde_json::json;

use crate::ci_job::Job;
use crate::ci_stand_in::{GitHub, basic_credential};
use crate::harness::{Project, Run, run, token};

fn commits(run: &Run) -> (i32, u64) {
    (run.code, run.json()["checked"]["commits"].as_u64().unwrap())
}

/// `feature` has three commits. `main` has since gained a secret that is not theirs.
fn diverged() -> (Project, GitHub) {
    let project = Project::with(&[]);
    for name in ["a", "b", "c"] {
        project.commit("docs: add a page", &[(&format!("{name}.txt"), name)]);
    }
    project.git(&["switch", "-q", "main"]);
    project.commit("chore: add a key", &[("theirs.txt", &token(1))]);
    project.git(&["switch", "-q", "feature"]);
    let github = GitHub::serve(&project.root);
    (project, github)
}

#[test]
fn a_pull_request_is_its_own_commits_whatever_is_checked_out() {
    let (project, github) = diverged();
    let merge = Job::pull_request(&project, &github);
    assert_eq!(commits(&merge.json(&[])), (0, 3));
    for (event, checkout) in [("pull_request", "feature"), ("pull_request_target", "main")] {
        let job = Job::new(&project, &github, event, checkout, merge.payload.clone());
        assert_eq!(commits(&job.json(&[])), (0, 3), "{event}");
    }
}

#[test]
fn a_long_pull_request_that_merged_its_base_is_fetched_whole() {
    let (project, github) = diverged();
    project.commit("chore: add a key", &[("ours.txt", &token(2))]);
    for _ in 0..140 {
        project.git(&["commit", "-q", "--allow-empty", "-m", "chore: go on"]);
    }
    project.git(&["merge", "-q", "--no-edit", "main"]);
    let run = Job::pull_request(&project, &github).json(&[]);
    assert_eq!(
        (commits(&run), run.summary()),
        ((1, 145), vec!["deny secret ours.txt:1".to_owned()])
    );
}

#[test]
fn each_event_has_its_range() {
    let (project, github) = diverged();
    let id = |revision: &str| project.git(&["rev-parse", revision]);
    let (none, lost) = ("0".repeat(40), "1".repeat(40));
    let push = |branch: &str, before: &str, forced: bool| json!({"ref": format!("refs/heads/{branch}"), "before": before, "after": id(branch), "forced": forced});
    let queue = json!({"merge_group": {"base_sha": id("feature~2"), "head_sha": id("feature")}});
    let cases: [(&str, &str, _, &[&str], _); 14] = [
        (
            "push",
            "feature",
            push("feature", &id("feature~"), false),
            &[],
            (0, 1),
        ),
        (
            "push",
            "feature",
            push("feature", &none, false),
            &[],
            (0, 3),
        ),
        ("push", "feature", push("feature", &lost, true), &[], (0, 3)),
        (
            "push",
            "feature",
            push("feature", &lost, false),
            &[],
            (2, 0),
        ),
        ("push", "main", push("main", &none, false), &[], (1, 2)),
        (
            "push",
            "main",
            push("main", &id("feature"), true),
            &[],
            (1, 1),
        ),
        (
            "push",
            "main",
            json!({"before": id("feature"), "after": none, "deleted": true}),
            &[],
            (0, 0),
        ),
        ("merge_group", "feature", queue, &[], (0, 2)),
        ("pull_request", "feature", json!({}), &[], (2, 0)),
        ("workflow_dispatch", "feature", json!({}), &[], (0, 3)),
        ("schedule", "main", json!({}), &[], (1, 1)),
        (
            "workflow_dispatch",
            "feature",
            json!({}),
            &["--base", "HEAD~2"],
            (0, 2),
        ),
        (
            "workflow_dispatch",
            "main",
            json!({}),
            &["--base", "origin/main", "--head", "feature"],
            (0, 3),
        ),
        (
            "workflow_dispatch",
            "main",
            json!({}),
            &["--base", "no-such-branch"],
            (2, 0),
        ),
    ];
    for (event, checkout, payload, args, expected) in cases {
        let job = Job::new(&project, &github, event, checkout, payload);
        let run = job.json(args);
        assert_eq!(
            commits(&run),
            expected,
            "{event} {} {args:?}: {run:?}",
            job.payload
        );
    }
}

#[test]
fn a_push_after_a_rebase_leaves_out_the_default_branchs_commits() {
    let (project, github) = diverged();
    project.git(&["branch", "old"]);
    project.git(&["rebase", "-q", "main"]);
    let id = |revision: &str| project.git(&["rev-parse", revision]);
    let payload = json!({"ref": "refs/heads/feature", "before": id("old"), "after": id("feature"), "forced": true});
    assert_eq!(
        commits(&Job::new(&project, &github, "push", "feature", payload).json(&[])),
        (0, 3)
    );
}

#[test]
fn history_that_cannot_be_fetched_is_an_error_with_summary_and_outputs() {
    let (project, github) = diverged();
    for depth in ["--depth=1", "--depth=2"] {
        let job = Job::pull_request(&project, &github);
        job.git(&[
            "fetch",
            "-q",
            depth,
            &format!("file://{}", project.root.display()),
            "refs/pull/7/merge",
        ]);
        let ran = run(job.command(&[]).env_remove("GITHUB_TOKEN"), "");
        assert_eq!(ran.code, 2, "{ran:?}");
        assert_eq!(
            job.written("outputs"),
            "result=error\nfindings=0\nblocking=0\ngaps=1\n"
        );
        assert!(job.written("summary").contains("fetch"));
    }
}

#[test]
fn a_credential_that_the_checkout_kept_is_not_sent_twice() {
    let (project, github) = diverged();
    let job = Job::pull_request(&project, &github);
    let header = format!("AUTHORIZATION: {}", basic_credential());
    job.git(&[
        "config",
        &format!("http.{}/.extraheader", github.url()),
        &header,
    ]);
    assert_eq!(commits(&job.json(&[])), (0, 3));
}

#[test]
fn only_the_workspace_is_trusted_when_another_user_owns_it() {
    let (project, github) = diverged();
    let job = Job::pull_request(&project, &github);
    let mut command = job.command(&["--format", "json"]);
    command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_eq!(commits(&run(&mut command, "")), (0, 3));
    assert_eq!(
        commits(&run(command.env("GITHUB_WORKSPACE", &project.home), "")),
        (2, 0)
    );
}

#[test]
fn the_policy_comes_from_the_base() {
    let (lax, strict) = ("rules: {secret: off}\n", "rules: {secret: deny}\n");
    for (path, args) in [
        (".banister.yml", &[][..]),
        ("ci/policy.yml", &["--config", "./ci/../ci/policy.yml"]),
    ] {
        for (base, head, code) in [
            (Some(strict), lax, 1),
            (None, lax, 1),
            (Some(lax), strict, 0),
        ] {
            let project = Project::with(base.map(|text| (path, text)).as_slice());
            project.commit(
                "chore: change the policy",
                &[(path, head), ("key.txt", &token(1))],
            );
            let github = GitHub::serve(&project.root);
            let job = Job::pull_request(&project, &github);
            assert_eq!(job.ci(args).code, code, "{path} {base:?}");
            assert_eq!(
                job.written("summary")
                    .contains("takes effect once it is merged"),
                base.is_none()
            );
            assert_eq!(job.ci(&["--config", "missing.yml"]).code, 2);
        }
    }
}

#[test]
fn checks_run_on_the_test_merge_without_credentials_and_never_under_pull_request_target() {
    let (project, github) = diverged();
    let mut job = Job::pull_request(&project, &github);
    let args = [
        "--run",
        "test -f theirs.txt && { env; git config --list; } > seen",
    ];
    job.event = "pull_request_target";
    let refused = job.ci(&args);
    assert!(
        refused.code == 2 && refused.stdout.contains("the checks did not run"),
        "{refused:?}"
    );
    assert!(!job.workspace.join("seen").exists());

    job.event = "pull_request";
    assert_eq!(job.ci(&args).code, 0);
    let seen = std::fs::read_to_string(job.workspace.join("seen")).unwrap();
    for hidden in [
        crate::ci_stand_in::TOKEN,
        &basic_credential(),
        "GITHUB_OUTPUT",
        "GITHUB_STEP_SUMMARY",
    ] {
        assert!(!seen.contains(hidden), "{hidden}");
    }
}
