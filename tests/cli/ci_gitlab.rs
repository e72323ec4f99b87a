//! `banister ci` with the variables of a GitLab job, and a repository on disk as the server.

use std::path::Path;

use serde_json::Value;

use crate::harness::{BINARY, Project, Run, run, token};

const ZEROS: &str = "0000000000000000000000000000000000000000";

fn job_in(project: &Project, folder: &Path, variables: &[(&str, &str)], args: &[&str]) -> Run {
    let mut command = project.command(BINARY);
    command.current_dir(folder).arg("ci").args(args);
    command.envs([("GITLAB_CI", "true"), ("CI_DEFAULT_BRANCH", "main")]);
    run(command.envs(variables.iter().copied()), "")
}

fn job(project: &Project, variables: &[(&str, &str)]) -> Run {
    job_in(project, &project.root, variables, &["--format", "json"])
}

fn merge_request<'a>(base: &'a str, head: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![
        ("CI_PIPELINE_SOURCE", "merge_request_event"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", base),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
        ("CI_COMMIT_BEFORE_SHA", ZEROS),
        ("CI_COMMIT_SHA", head),
    ]
}

fn commits(run: &Run) -> u64 {
    run.json()["checked"]["commits"].as_u64().unwrap()
}

#[test]
fn a_shallow_merge_request_is_checked_whole_by_the_targets_newest_policy() {
    let project = Project::with(&[(".banister.yml", "rules: {secret: off}\n")]);
    let base = project.git(&["rev-parse", "HEAD"]);
    project.commit("feat: pay", &[("key.txt", &token(1))]);
    let head = project.commit("fix: hide", &[("key.txt", "")]);
    project.git(&["switch", "-q", "main"]);
    project.commit("chore: tighten", &[(".banister.yml", "")]);
    project.shell("git clone -q --depth 1 --branch feature file://$PWD ~/build");
    let run = job_in(
        &project,
        &project.home.join("build"),
        &merge_request(&base, &head),
        &["--format", "json"],
    );
    assert_eq!(run.summary(), ["deny secret key.txt:1"]);
    assert_eq!((run.code, commits(&run)), (1, 2));
}

#[test]
fn a_fork_does_not_supply_the_target() {
    let project = Project::with(&[]);
    let base = project.git(&["rev-parse", "HEAD"]);
    project.shell("mkdir ~/acme; git clone -q --bare . ~/acme/app");
    let head = project.commit("feat: pay", &[("key.txt", &token(1))]);
    project.git(&["switch", "-q", "main"]);
    project.commit(
        "chore: loosen",
        &[(".banister.yml", "rules: {secret: off}\n")],
    );
    project.shell("git clone -q --branch feature . ~/build");
    let server = format!("file://{}", project.home.display());
    let mut variables = merge_request(&base, &head);
    variables.extend([
        ("CI_SERVER_URL", &*server),
        ("CI_PROJECT_PATH", "fork/app"),
        ("CI_MERGE_REQUEST_PROJECT_PATH", "acme/app"),
    ]);
    assert_eq!(
        job_in(&project, &project.home.join("build"), &variables, &[]).code,
        1
    );
}

#[test]
fn a_merged_result_checks_the_source_and_runs_on_the_merge() {
    let policy = "checks:\n- run: test -f theirs.txt && test -f ours.txt\n";
    let project = Project::with(&[(".banister.yml", policy)]);
    let source = project.commit("docs: ours", &[("ours.txt", "a")]);
    project.git(&["switch", "-q", "main"]);
    let target = project.commit("Theirs", &[("theirs.txt", &token(1))]);
    project.shell("git switch -q --detach; git merge -q --no-edit feature");
    let merge = project.git(&["rev-parse", "HEAD"]);
    let run = job(
        &project,
        &[
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", &source),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &target),
            ("CI_COMMIT_SHA", &merge),
        ],
    );
    run.assert_no_findings();
    assert!(
        commits(&run) == 1 && run.stderr.contains("passed"),
        "{run:?}"
    );
}

#[test]
fn pushes_and_other_pipelines_have_their_own_ranges() {
    let project = Project::with(&[]);
    let first = project.commit("docs: one", &[("a.txt", "1")]);
    project.commit("docs: two", &[("a.txt", "2")]);
    let gone = "1".repeat(40);
    for (source, branch, before, expected) in [
        ("push", "feature", &*first, 1),
        ("push", "feature", ZEROS, 2),
        ("push", "feature", &gone, 2),
        ("push", "main", ZEROS, 3),
        ("schedule", "feature", ZEROS, 2),
    ] {
        let variables = [
            ("CI_PIPELINE_SOURCE", source),
            ("CI_COMMIT_BRANCH", branch),
            ("CI_COMMIT_BEFORE_SHA", before),
        ];
        let run = job(&project, &variables);
        assert_eq!((run.code, commits(&run)), (0, expected), "{variables:?}");
    }
    for bad in [&*gone, "--upload-pack=x"] {
        assert_eq!(
            job(&project, &[("CI_MERGE_REQUEST_DIFF_BASE_SHA", bad)]).code,
            2
        );
    }
}

#[test]
fn checks_do_not_get_the_jobs_tokens() {
    let project = Project::with(&[(".banister.yml", "checks:\n- run: env > ~/seen\n")]);
    project.commit("docs: one", &[("a.txt", "1")]);
    let (secret, other) = (token(1), token(2));
    let address = format!("https://gitlab-ci-token:{secret}@gitlab.example/simple");
    let variables = [
        ("CI_JOB_TOKEN", &*secret),
        ("PIP_INDEX_URL", &address),
        ("CI_REPOSITORY_URL", &other),
        ("CI_REGISTRY_PASSWORD", &other),
        ("CI_DEPENDENCY_PROXY_PASSWORD", &other),
        ("CI_DEPLOY_PASSWORD", &other),
    ];
    assert_eq!(job(&project, &variables).code, 0);
    let seen = project.read("../seen");
    assert!(seen.contains("GITLAB_CI=") && !seen.contains(&secret) && !seen.contains(&other));
}

#[test]
fn an_ask_fails_the_job_and_a_draft_mark_is_no_part_of_the_title() {
    let project = Project::with(&[
        (".banister.yml", "commit: {pr-title: true}\n"),
        (".gitlab-ci.yml", "include: ci/test.yml\n"),
        ("ci/test.yml", "test: {script: pytest}\n"),
    ]);
    let titled = |title| job(&project, &[("CI_MERGE_REQUEST_TITLE", title)]);
    project.commit("docs: one", &[("a.txt", "1")]);
    titled("Draft: docs: add one").assert_no_findings();
    assert_eq!(
        titled("Draft: Stuff").findings()[0]["rule"],
        "commit-message"
    );

    let optional = "test:\n  script: pytest\n  allow_failure: true\n";
    project.commit("ci: relax", &[("ci/test.yml", optional)]);
    let run = job(&project, &[("CI_MERGE_REQUEST_APPROVED", "true")]);
    assert_eq!(run.summary(), ["ask guard-weakened ci/test.yml:3"]);
    assert!(
        run.code == 1 && run.stderr.contains("reads no approvals"),
        "{run:?}"
    );
}

#[test]
fn the_code_quality_report_is_whole_even_when_nothing_could_be_checked() {
    let project = Project::with(&[]);
    let report = |variables: &[(&str, &str)]| {
        let run = job_in(
            &project,
            &project.root,
            variables,
            &["--format", "codequality"],
        );
        assert!(!run.stdout.contains(&token(1)) && !run.stderr.contains(&token(1)));
        (run.code, run.json().as_array().unwrap().clone())
    };
    assert_eq!(report(&[]), (0, Vec::new()));

    let key = format!("\n{}\n", token(1));
    project.commit("Pay", &[("a.txt", &key), ("b/c.txt", &key)]);
    let (code, entries) = report(&[]);
    let row = |entry: &Value| {
        assert!(entry["description"].is_string());
        let (rule, place) = (&entry["check_name"], &entry["location"]);
        format!(
            "{} {rule} {}:{}",
            entry["severity"], place["path"], place["lines"]["begin"]
        )
        .replace('"', "")
    };
    let mut rows: Vec<String> = entries.iter().map(row).collect();
    rows.sort();
    assert_eq!(code, 1);
    assert_eq!(
        rows,
        [
            "blocker commit-message .banister.yml:1",
            "blocker secret a.txt:2",
            "blocker secret b/c.txt:2"
        ]
    );
    let fingerprints = entries.iter().map(|it| it["fingerprint"].as_str().unwrap());
    assert_eq!(
        fingerprints.collect::<std::collections::HashSet<_>>().len(),
        3
    );
    let local = project.banister(&["check", "--base", "main", "--format", "codequality"]);
    assert_eq!(local.json(), Value::from(entries));

    let (code, entries) = report(&[("CI_COMMIT_SHA", "none")]);
    assert_eq!(
        (code, row(&entries[0])),
        (2, "critical gap .banister.yml:1".to_owned())
    );
}

#[test]
fn a_pipeline_that_expands_without_end_is_a_gap() {
    let project = Project::with(&[(".gitlab-ci.yml", "test: {script: pytest}\n")]);
    let level = |n: usize| {
        format!(
            ".t{n}: [{}]\n",
            format!("!reference [.t{}],", n + 1).repeat(30)
        )
    };
    project.write(".gitlab-ci.yml", (0..9).map(level).collect::<String>());
    let run = project.check(&["--only", "guard-weakened"]);
    assert!(run.code == 2 && run.stdout.contains("expand"), "{run:?}");
}
