//! Events whose checkout is not the change that they are about.

use serde_json::{Value, json};

use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::{Project, token};

const TESTS: [&str; 2] = ["--run", "touch ran"];

fn finished(event: &str, branch: &str, head: &str) -> Value {
    json!({"workflow_run": {"event": event, "head_sha": head, "head_branch": branch,
                            "head_repository": {"full_name": "acme/app"}, "pull_requests": []}})
}

fn comment() -> Value {
    json!({"issue": {"number": 7, "pull_request": {"url": ""}}})
}

#[test]
fn a_comment_or_a_finished_run_checks_the_pull_request_and_not_the_default_branch() {
    let project = Project::with(&[]);
    let clean = project.commit("docs: add a page", &[("page.txt", "text\n")]);
    let head = project.commit("chore: add a key", &[("key.txt", &token(1))]);
    let github = GitHub::serve(&project.root);
    for (event, payload, code) in [
        ("issue_comment", comment(), 1),
        ("issue_comment", json!({"issue": {"number": 7}}), 2),
        (
            "issue_comment",
            json!({"issue": {"number": 9, "pull_request": {}}}),
            2,
        ),
        (
            "workflow_run",
            finished("pull_request", "feature", &head),
            1,
        ),
        (
            "workflow_run",
            finished("pull_request", "feature", &clean),
            0,
        ),
        ("workflow_run", finished("push", "feature", &head), 1),
        (
            "workflow_run",
            finished("pull_request", "closed", &clean),
            2,
        ),
        (
            "workflow_run",
            finished("issue_comment", "feature", &clean),
            2,
        ),
    ] {
        let job = Job::new(&project, &github, event, "main", payload);
        let ran = job.ci(&[]);
        assert_eq!(ran.code, code, "{}: {ran:?}", job.payload);
        assert_eq!(job.ci(&["--base", "main", "--head", "feature"]).code, 1);
    }
}

#[test]
fn a_pull_requests_code_never_runs_beside_a_write_token() {
    let project = Project::with(&[]);
    let head = project.commit("docs: add a page", &[("page.txt", "text\n")]);
    let github = GitHub::serve(&project.root);
    for (event, payload, runs) in [
        ("issue_comment", comment(), false),
        (
            "workflow_run",
            finished("pull_request", "feature", &head),
            false,
        ),
        ("workflow_run", finished("push", "feature", &head), true),
    ] {
        let job = Job::new(&project, &github, event, "feature", payload);
        for range in [&[][..], &["--base", "main", "--head", "HEAD"]] {
            let ran = job.ci(&[&TESTS, range].concat());
            assert_eq!(ran.code, if runs { 0 } else { 2 }, "{event}: {ran:?}");
            assert_eq!(job.workspace.join("ran").exists(), runs, "{event}");
        }
    }
}

#[test]
fn a_new_base_counts_while_the_test_merge_is_still_into_the_old_one() {
    let project = Project::with(&[]);
    project.git(&["branch", "release"]);
    project.git(&["switch", "-q", "main"]);
    project.commit("chore: add a key", &[("key.txt", &token(1))]);
    project.git(&["switch", "-qC", "feature"]);
    project.commit("docs: add a page", &[("page.txt", "text\n")]);
    let github = GitHub::serve(&project.root);
    let mut job = Job::pull_request(&project, &github);
    assert_eq!(job.ci(&[]).code, 0);
    job.payload["changes"] = json!({"base": {"ref": {"from": "main"}}});
    job.payload["pull_request"]["base"]["ref"] = json!("release");
    assert_eq!(job.json(&[]).summary(), ["deny secret key.txt:1"]);
}
