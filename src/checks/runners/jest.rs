//! jest, through its JSON report.

use serde::Deserialize;

use super::{Probe, Runner, node};
use crate::checks::{TestResult, TestStatus};

pub static RUNNER: Runner = Runner {
    name: "jest",
    typical_file: "a.test.js",
    recognises: |call| node::runs(call, "jest"),
    prepare: node::prepare,
    read: |probe, _| read(probe, RUNNER.name),
    tidy: Some(|printed| without_line(printed, "Test results written to: ")),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    full_name: String,
    title: String,
    status: String,
    duration: Option<f64>,
    failure_messages: Option<Vec<String>>,
}

pub fn read(probe: &Probe, runner: &str) -> Option<Vec<TestResult>> {
    let reports = probe.reports(runner)?;
    let parsed: Option<Vec<_>> = reports.iter().map(|report| parse(report)).collect();
    Some(parsed?.concat())
}

pub fn without_line(printed: &str, start: &str) -> String {
    let lines = printed.split_inclusive('\n');
    lines.filter(|line| !line.starts_with(start)).collect()
}

fn parse(report: &str) -> Option<Vec<TestResult>> {
    let report: Report = serde_json::from_str(report).ok()?;
    let mut results = Vec::new();
    for file in report.test_results {
        let tests = &file.assertion_results;
        if file.status == "failed" && tests.iter().all(|test| test.status != "failed") {
            results.push(TestResult {
                name: file.name.clone(),
                file: Some(file.name.clone()),
                status: TestStatus::NotLoaded,
                ..TestResult::default()
            });
        }
        results.extend(tests.iter().map(|test| TestResult {
            name: test.full_name.trim().to_owned(),
            title: test.title.clone(),
            file: Some(file.name.clone()),
            status: status(test),
            seconds: test.duration.unwrap_or_default() / 1000.0,
            ..TestResult::default()
        }));
    }
    Some(results)
}

fn status(test: &Test) -> TestStatus {
    // jest throws a plain `Error` for a failed `expect`, so only these can be told apart.
    const CRASHES: [&str; 4] = ["TypeError", "ReferenceError", "RangeError", "SyntaxError"];
    let mut messages = test.failure_messages.iter().flatten();
    match test.status.as_str() {
        "passed" => TestStatus::Passed,
        "failed" if messages.all(|text| CRASHES.iter().any(|name| text.starts_with(name))) => {
            TestStatus::Crashed
        }
        "failed" => TestStatus::Failed,
        _ => TestStatus::Skipped,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_files_that_do_not_load_are_told_apart() {
        let report = r#"{"testResults": [
            {"name": "/p/a.test.js", "status": "failed", "assertionResults": [
                {"fullName": "sum adds", "title": "adds", "status": "passed", "duration": 20},
                {"fullName": "sum wraps", "title": "wraps", "status": "failed", "failureMessages": ["Error: expect(received)"]},
                {"fullName": "new", "title": "new", "status": "failed", "failureMessages": ["TypeError: f is not a function"]},
                {"fullName": "later", "title": "later", "status": "pending", "duration": null, "failureMessages": null}]},
            {"name": "/p/b.test.js", "status": "failed", "assertionResults": []}]}"#;
        let tests = parse(report).unwrap();
        let statuses: Vec<_> = tests.iter().map(|test| test.status).collect();
        use TestStatus::*;
        assert_eq!(statuses, [Passed, Failed, Crashed, Skipped, NotLoaded]);
        assert_eq!((&*tests[0].title, tests[0].seconds), ("adds", 0.02));
        assert_eq!(parse("{\"testResults\": ["), None);
    }
}
