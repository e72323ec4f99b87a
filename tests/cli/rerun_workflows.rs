use crate::harness::Project;

const CHECK: &str = ".github/workflows/banister.yml";
const REVIEW: &str = ".github/workflows/banister-review.yml";
const RERUN: &str = ".github/workflows/banister-rerun.yml";

#[test]
fn init_writes_the_workflows_that_this_repository_uses() {
    let project = Project::with(&[]);
    project.init(&[]);
    for path in [REVIEW, RERUN] {
        let ours = std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")));
        assert_eq!(project.read(path), ours.unwrap());
    }
    let run = project.banister(&["doctor"]);
    assert!(
        run.stdout.contains("a review re-runs the check") && !run.stdout.contains("`edited`"),
        "{run:?}"
    );
}

#[test]
fn an_existing_workflow_is_the_one_that_is_run_again() {
    let workflow =
        |event: &str| format!("on: {event}\njobs:\n  a:\n    steps:\n      - run: banister ci\n");
    let project = Project::with(&[
        (".github/workflows/a-nightly.yml", &workflow("schedule")),
        (".github/workflows/gate.yaml", &workflow("pull_request")),
    ]);
    let before = project.banister(&["doctor"]).stdout;
    assert!(
        before.contains("stays red after an approval") && before.contains("`edited`"),
        "{before}"
    );
    project.init(&[]);
    assert!(project.read(RERUN).contains("WORKFLOW: \"gate.yaml\""));
    assert!(!project.root.join(CHECK).exists());
}

#[test]
fn doctor_names_each_broken_link_between_a_review_and_the_check() {
    let project = Project::with(&[]);
    project.init(&[]);
    let checkout = "steps:\n      - uses: actions/checkout@v7";
    for (path, old, new, code, message) in [
        (CHECK, ", edited]", "]", 0, "base is changed"),
        (REVIEW, ", dismissed]", "]", 1, "when a review is dismissed"),
        (REVIEW, "name: Banister review", "name: Other", 1, "`Other`"),
        (RERUN, "[completed]", "[requested]", 1, "has completed"),
        (RERUN, "actions: write", "actions: read", 1, "cannot re-run"),
        (RERUN, "\"banister.yml\"", "ci.yml", 1, "`WORKFLOW`"),
        (RERUN, "steps:", checkout, 1, "holds a write token"),
        (RERUN, "jobs:", "jobs: [", 1, "not valid YAML"),
    ] {
        let intact = project.read(path);
        project.write(path, intact.replace(old, new));
        let run = project.banister(&["doctor"]);
        assert!(
            run.code == code && run.stdout.contains(message),
            "{message}: {run:?}"
        );
        project.write(path, intact);
    }
}
