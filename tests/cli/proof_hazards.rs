//! The proof never breaks what guards a deletion, whichever files lie between the two.

use crate::harness::{Project, Run};

const POLICY: &str = "checks: [{run: python3 -m unittest discover -s tests, prove: true}]\n";
const IS_STALE: &str =
    "from pathlib import Path\n\ndef is_stale(path):\n    return Path(path).stat().st_size > 0\n";
const PURGE: &str = "import os\n\ndef purge(path):\n    os.remove(path)\n";
const TIDY: &str = "\ndef tidy(path):\n    if is_stale(path):\n        purge(path)\n";

/// Adds `shop.py`, and a test that runs `statement` on an empty file, which must outlast the proof.
fn prove(unchanged: &[(&str, &str)], shop: &str, statement: &str) -> Run {
    let settings = [(".banister.yml", POLICY), (".gitignore", "__pycache__\n")];
    let project = Project::with(&[&settings, unchanged].concat());
    project.write("../precious", "");
    let test = format!(
        "import unittest\nfrom pathlib import Path\nimport shop\n\nclass Shop(unittest.TestCase):\n    def test_keeps(self):\n        \
         path = Path.home() / 'precious'\n        {statement}\n        self.assertTrue(path.exists())\n"
    );
    let change = [("shop.py", shop), ("tests/test_shop.py", &test)];
    project.commit("feat: tell stale files", &change);
    let run = project.banister(&["check", "--base", "HEAD~1"]);
    assert!(project.home.join("precious").exists(), "{run:?}");
    assert_eq!(run.code, 0, "{run:?}");
    assert!(run.stdout.contains("No fault was put in"), "{run:?}");
    let report = project.check(&["--base", "HEAD~1"]);
    assert_eq!(report.json()["proof"]["mutants"], 0, "{report:?}");
    run
}

#[test]
fn a_deletion_in_the_caller() {
    let jobs = format!("from shop import is_stale\n{PURGE}{TIDY}");
    let files = [("jobs.py", &*jobs)];
    prove(&files, IS_STALE, "import jobs; jobs.tidy(path)");
}

#[test]
fn a_deletion_in_a_file_that_the_change_calls() {
    let shop = format!("from disk import purge\n{IS_STALE}{TIDY}");
    prove(&[("disk.py", PURGE)], &shop, "shop.tidy(path)");
}

#[test]
fn a_chain_of_files_that_name_no_deletion() {
    let jobs =
        format!("from rules import is_due as is_stale\nfrom store import drop as purge\n{TIDY}");
    let files = [
        ("disk.py", PURGE),
        (
            "store.py",
            "import disk\n\ndef drop(path):\n    disk.purge(path)\n",
        ),
        (
            "rules.py",
            "import shop\n\ndef is_due(path):\n    return shop.is_stale(path)\n",
        ),
        ("jobs.py", &jobs),
    ];
    prove(&files, IS_STALE, "import jobs; jobs.tidy(path)");
}

#[test]
fn a_test_that_joins_the_guard_to_the_deletion() {
    for (path, module) in [("disk.py", "disk"), ("tests/helpers.py", "helpers")] {
        let statement = format!("import {module}; shop.is_stale(path) and {module}.purge(path)");
        prove(&[(path, PURGE)], IS_STALE, &statement);
    }
}

#[test]
fn past_the_limit_the_likeliest_files_are_read_and_the_rest_are_counted() {
    let jobs = format!("from shop import is_stale\n{PURGE}{TIDY}");
    let filler = "# filler\n".repeat(100_000);
    let paths: Vec<String> = (0..10).map(|it| format!("part{it}.py")).collect();
    let mut files: Vec<_> = paths.iter().map(|path| (&**path, &*filler)).collect();
    files.push(("work/jobs.py", &jobs));
    let run = prove(&files, IS_STALE, "import work.jobs; work.jobs.tidy(path)");
    assert!(run.stdout.contains("left out 4 files"), "{run:?}");
}
