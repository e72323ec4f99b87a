use crate::ci_job::Job;
use crate::ci_stand_in::GitHub;
use crate::harness::Project;

/// The base runs `old.sh`. The change deletes that, adds `new.sh` and gives the policy these checks.
fn renaming(policy: &str, checks: &str, script: &str) -> Project {
    let project = Project::with(&[
        (policy, "checks: [{run: sh old.sh}]\n"),
        ("old.sh", "true\n"),
    ]);
    project.git(&["rm", "-q", "old.sh"]);
    let checks = format!("checks: {checks}\n");
    project.commit(
        "build: rename the tests",
        &[(policy, &checks), ("new.sh", script)],
    );
    project
}

#[test]
fn a_replaced_command_is_an_ask_only_if_what_replaces_it_passes() {
    for (checks, script, level) in [
        ("[{run: sh new.sh}]", "true", "ask"),
        ("[{run: sh new.sh}]", "false", "deny"),
        ("[{run: 'true'}, {run: sh new.sh}]", "false", "deny"),
        ("[{run: sh old.sh}, {run: sh new.sh}]", "true", "deny"),
        ("[{run: sh new.sh, when: [stop]}]", "true", "deny"),
        ("[]", "true", "deny"),
    ] {
        let project = renaming(".banister.yml", checks, script);
        let run = project.check(&["--base", "main", "--only", "check-failed"]);
        let levels: Vec<_> = run
            .findings()
            .iter()
            .map(|finding| finding["level"].clone())
            .collect();
        assert!(
            !levels.is_empty() && levels.iter().all(|found| found == level),
            "{checks} {script}: {run:?}"
        );
    }
}

#[test]
fn an_approval_turns_a_renamed_command_green() {
    for (policy, args) in [
        (".banister.yml", &[][..]),
        ("ci.yml", &["--config", "ci.yml"]),
    ] {
        let project = renaming(policy, "[{run: sh new.sh}]", "true");
        let github = GitHub::serve(&project.root);
        let job = Job::pull_request(&project, &github);
        assert_eq!(job.ci(args).code, 1);
        let review = serde_json::json!({"user": {"login": "write"}, "state": "APPROVED",
                                        "commit_id": project.git(&["rev-parse", "feature"])});
        github
            .state()
            .lists
            .insert("pulls/7/reviews".to_owned(), vec![review]);
        let run = job.ci(args);
        assert_eq!(run.code, 0, "{run:?}");
        assert_eq!(job.ci(&[args, &["--run", "false"]].concat()).code, 1);
    }
}
