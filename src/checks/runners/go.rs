//! `go test`, through a shim that makes it verbose and keeps what it prints.

use std::collections::HashSet;

use anyhow::Result;

use super::{Probe, Runner, any_of, operands, quote, quote_all};
use crate::checks::{TestResult, TestStatus};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "go",
    typical_file: "a_test.go",
    recognises: |call| call.program == "go" && operands(call).next() == Some("test"),
    prepare,
    read,
    tidy: Some(without_passing_tests),
};

fn prepare(probe: &mut Probe, _: &[Call]) -> Result<()> {
    let choice = probe.choice;
    let mut flags = vec!["-v".to_owned()];
    if !choice.tests.is_empty() || choice.is_for_proof {
        // A cached result would hide a flaky test, and vet would stop code that was broken on purpose.
        flags.extend(["-count=1", "-vet=off"].map(String::from));
    }
    flags.extend(choice.fail_fast.then(|| "-failfast".to_owned()));
    flags.extend(
        choice
            .titles()
            .map(|titles| format!("-run=^{}$", any_of(&titles))),
    );
    let packages = choice.targets().unwrap_or_default();
    // Go links a test binary again for each run, unless it finds the last one. The proof runs in a copy.
    let binary = probe
        .root
        .join(".git/banister-go.test")
        .display()
        .to_string();
    let binary = if choice.is_for_proof && packages.len() == 1 {
        &binary
    } else {
        ""
    };
    let code = format!(
        "flags() {{ printf '%s\\n' {}; }}\npackages={}\nbinary={}\nreport={}\n{}",
        quote_all(flags),
        quote(&packages.join("\n")),
        quote(binary),
        quote(&probe.path(RUNNER.name)),
        include_str!("hooks/go.sh"),
    );
    probe.shim("go", &code);
    Ok(())
}

fn read(probe: &Probe, _: &str) -> Option<Vec<TestResult>> {
    let reports = probe.reports(RUNNER.name)?;
    let tests: Vec<TestResult> = reports.iter().flat_map(|report| parse(report)).collect();
    let has_run = reports.iter().any(|report| !report.trim().is_empty());
    has_run.then_some(tests)
}

/// Go prints each package's tests together, and then a line that names the package.
fn parse(report: &str) -> Vec<TestResult> {
    let (mut results, mut package) = (Vec::new(), Vec::new());
    for line in as_text(report).lines() {
        package.extend(verdict(line));
        let Some((word, rest)) = line.split_once('\t') else {
            continue;
        };
        if !matches!(word.trim_end(), "ok" | "FAIL") {
            continue;
        }
        let name = rest.split_whitespace().next().unwrap_or_default();
        if word != "FAIL" {
            // A test of testing tools prints the verdicts of the tests that it runs itself.
            package.retain(|test| !test.status.is_failure());
        } else if !package.iter().any(|test| test.status.is_failure()) {
            let is_unbuilt = rest.ends_with("failed]");
            package.push(TestResult {
                name: name.to_owned(),
                status: if is_unbuilt {
                    TestStatus::NotLoaded
                } else {
                    TestStatus::Crashed
                },
                ..TestResult::default()
            });
        }
        results.extend(package.drain(..).map(|test| TestResult {
            suite: name.to_owned(),
            target: Some(name.to_owned()),
            ..test
        }));
    }
    results.append(&mut package);
    results
}

/// Under the user's own `-json`, the same lines come as events, with the packages' mixed.
fn as_text(report: &str) -> String {
    let events = report
        .lines()
        .filter(|line| line.starts_with("{\"Time\""))
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let mut events: Vec<_> = events.collect();
    if events.is_empty() || report.lines().any(|line| line.starts_with("=== RUN")) {
        return report.to_owned();
    }
    events.sort_by_cached_key(|event| event["Package"].to_string());
    let outputs = events.iter().filter_map(|event| event["Output"].as_str());
    outputs.collect()
}

/// `--- PASS: TestSum/empty (0.00s)`, which may follow a test's own unfinished line.
fn verdict(line: &str) -> Option<TestResult> {
    let (word, rest) = line.rsplit_once("--- ")?.1.split_once(": ")?;
    let (name, seconds) = rest.strip_suffix("s)")?.rsplit_once(" (")?;
    Some(TestResult {
        name: name.to_owned(),
        title: name.split('/').next()?.to_owned(),
        status: match word {
            "PASS" => TestStatus::Passed,
            "FAIL" => TestStatus::Failed,
            "SKIP" => TestStatus::Skipped,
            _ => return None,
        },
        seconds: seconds.parse().ok()?,
        ..TestResult::default()
    })
}

/// Without `-v`, Go shows the lines of failed tests only.
fn without_passing_tests(printed: &str) -> String {
    let (failed, others): (Vec<_>, Vec<_>) = printed
        .lines()
        .filter_map(verdict)
        .partition(|test| test.status.is_failure());
    let mut quiet: HashSet<&str> = others.iter().map(|test| test.name.as_str()).collect();
    for test in &failed {
        quiet.remove(test.name.as_str());
    }
    let (mut kept, mut is_quiet) = (String::new(), false);
    for line in printed.lines() {
        if let Some(header) = line.strip_prefix("=== ") {
            is_quiet = quiet.contains(header.split_whitespace().nth(1).unwrap_or_default());
            continue;
        }
        let verdict = verdict(line);
        is_quiet &= verdict.is_none();
        if !is_quiet && line != "PASS" && verdict.is_none_or(|test| test.status.is_failure()) {
            kept.extend([line, "\n"]);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = "=== RUN   TestSum\n=== RUN   TestSum/no_items\n    a_test.go:9: noise\n--- PASS: TestSum (0.25s)\n    --- PASS: TestSum/no_items (0.00s)\n\
        === RUN   TestWrap\n    a_test.go:14: got 1\n--- FAIL: TestWrap (0.00s)\nFAIL\nFAIL\tshop/a\t0.3s\n\
        FAIL\tshop/b [build failed]\n?   \tshop/c\t[no test files]\n=== RUN   TestSum\n--- SKIP: TestSum (0.00s)\nPASS\nok  \tshop/d\t(cached)\n";

    #[test]
    fn each_test_gets_its_package() {
        let describe = |test: TestResult| format!("{} {} {:?}", test.suite, test.name, test.status);
        let tests: Vec<String> = parse(REPORT).into_iter().map(describe).collect();
        let expected = [
            "shop/a TestSum Passed",
            "shop/a TestSum/no_items Passed",
            "shop/a TestWrap Failed",
            "shop/b shop/b NotLoaded",
            "shop/d TestSum Skipped",
        ];
        assert_eq!(tests, expected);
    }

    #[test]
    fn events_of_mixed_packages_are_sorted_out() {
        let event = |package: &str, output: &str| {
            serde_json::json!({"Time": "t", "Package": package, "Output": output}).to_string()
                + "\n"
        };
        let report = event("a", "--- PASS: TestA (0.00s)\n")
            + &event("b", "ok  \tb\t0.1s\n")
            + &event("a", "ok  \ta\t0.1s\n");
        assert_eq!(parse(&report)[0].suite, "a");
    }

    #[test]
    fn a_package_that_is_ok_has_no_failure() {
        let report = "--- FAIL: Inner (0.00s)\n--- PASS: TestOuter (0.00s)\nok  \ta\t0.1s\n";
        let names: Vec<String> = parse(report).into_iter().map(|test| test.name).collect();
        assert_eq!(names, ["TestOuter"]);
    }

    #[test]
    fn only_failures_are_shown() {
        let shown = without_passing_tests(REPORT);
        assert!(shown.starts_with("    a_test.go:14: got 1\n--- FAIL: TestWrap"));
        assert!(!shown.contains("PASS") && !shown.contains("noise"));
    }
}
