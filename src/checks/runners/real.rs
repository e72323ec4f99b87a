//! Runs real runners on the small projects in `tests/cases/runners.yml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::checks::{CheckRun, Choice, Ending, Job, Results, Site, TestFilter, TestStatus};
use crate::policy::Policy;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Case {
    runner: String,
    /// Whether it needs more than Python and Node.
    #[serde(default)]
    is_heavy: bool,
    files: BTreeMap<String, String>,
    /// Each must give the same results.
    commands: Vec<String>,
    /// By title.
    results: BTreeMap<String, TestStatus>,
    /// The file of the test `adds`. Choosing that test must not run the failing tests in another.
    adds_is_in: String,
    /// Files with which the tests in that file cannot load.
    broken: BTreeMap<String, String>,
}

fn write(root: &Path, files: &BTreeMap<String, String>) {
    for (path, content) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), content).unwrap();
    }
}

fn run(command: &str, root: &Path, choice: &Choice) -> CheckRun {
    let job = Job {
        check: serde_yaml::from_str("run: test").unwrap(),
        command: command.to_owned(),
        dir: String::new(),
    };
    // Cargo gives its tests a variable that would send a nested build to this project's own folder.
    let variables = [("CARGO_TARGET_DIR", root.join("target").into())];
    let site = Site {
        root,
        variables: &variables,
    };
    job.run_chosen(&site, &Policy::default(), None, choice)
        .unwrap()
}

fn verify(case: &Case) {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().canonicalize().unwrap();
    write(root, &case.files);

    let title = case
        .results
        .keys()
        .find(|title| title.to_lowercase().ends_with("adds"));
    let adds = TestFilter {
        file: Some(case.adds_is_in.clone()),
        title: title.cloned(),
        target: None,
    };
    let mut only_adds = Choice {
        tests: vec![adds.clone()],
        fail_fast: true,
        ..Choice::default()
    };
    for command in &case.commands {
        let whole = run(command, root, &Choice::default());
        let tests = whole.results.tests().iter();
        let results: BTreeMap<_, _> = tests
            .map(|test| (test.title.clone(), test.status))
            .collect();
        assert_eq!(results, case.results, "{whole:#?}");
        assert!(matches!(whole.ending, Ending::Failed(_)), "{whole:#?}");

        let passed = whole.results.passed().find(|test| test.is(&adds));
        only_adds.tests[0].target = passed.and_then(|test| test.target.clone());
        let chosen = run(command, root, &only_adds);
        assert!(
            chosen.results.passed().any(|test| test.is(&adds)),
            "{chosen:#?}"
        );
        assert_eq!(chosen.ending, Ending::Passed, "{chosen:#?}");
    }
    write(root, &case.broken);
    let broken = run(&case.commands[0], root, &only_adds);
    let mut failed = broken.results.failed();
    let is_unloaded = failed.any(|test| test.status == TestStatus::NotLoaded && test.is(&adds));
    assert!(
        is_unloaded || broken.results == Results::BuildFailed,
        "{broken:#?}"
    );
}

fn cases() -> Vec<Case> {
    serde_yaml::from_str(include_str!("../../../tests/cases/runners.yml")).unwrap()
}

#[test]
fn the_runners_that_come_with_python_and_node() {
    cases()
        .iter()
        .filter(|case| !case.is_heavy)
        .for_each(verify);
}

#[test]
#[ignore = "needs the runner that RUNNER names; see tests/heavy/runners.sh"]
fn one_runner() {
    let name = std::env::var("RUNNER").unwrap();
    verify(cases().iter().find(|case| case.runner == name).unwrap());
}
