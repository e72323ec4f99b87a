//! cargo-nextest, read from its status lines.

use anyhow::Result;

use super::{Probe, Runner, cargo, operands};
use crate::checks::{TestResult, TestStatus};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "nextest",
    typical_file: "lib.rs",
    recognises: |call| {
        let words: Vec<&str> = operands(call).take(2).collect();
        call.program == "cargo"
            && matches!(
                words[..],
                ["nextest", "run" | "r"] | ["llvm-cov", "nextest"]
            )
    },
    prepare,
    read: |_, printed| parse(printed),
    tidy: None,
};

fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    probe
        .variables
        .insert("NEXTEST_STATUS_LEVEL", "skip".into());
    let mut options = Vec::new();
    let mut args = calls.iter().flat_map(|call| &call.args);
    if !args.any(|arg| arg.starts_with("--max-fail") || arg.ends_with("ff")) {
        let prefix = if probe.choice.fail_fast { "" } else { "no-" };
        options.push(format!("--{prefix}fail-fast"));
    }
    let filters = probe.choice.titles().unwrap_or_default();
    if !probe.choice.tests.is_empty() {
        probe.variables.insert("NEXTEST_NO_TESTS", "pass".into());
    }
    // `cargo nextest list` takes none of these.
    probe.shim(
        "cargo",
        "case \" $* \" in *' nextest r'*) nextest=nextest ;; *) nextest=none ;; esac",
    );
    cargo::shim(probe, "\"$nextest\"", &options, &filters);
    Ok(())
}

/// `None` unless the summary counts as many tests as were named.
fn parse(printed: &str) -> Option<Vec<TestResult>> {
    let (mut tests, mut counted) = (Vec::new(), None);
    let mut is_running = false;
    for line in printed.lines().map(str::trim_start) {
        if line.starts_with("Starting ") && line.contains(" across ") {
            is_running = true;
        } else if let Some(summary) = line.strip_prefix("Summary [") {
            let count = summary.split_once("] ")?.1.split([' ', '/']).next()?;
            counted = Some(counted.unwrap_or(0) + count.parse::<usize>().ok()?);
            // The failures are listed once more below it.
            is_running = false;
        } else if let Some(test) = verdict(line).filter(|_| is_running) {
            tests.push(test);
        }
    }
    // Of a test that was tried again, the last try counts.
    let mut seen = std::collections::HashSet::new();
    tests.reverse();
    tests.retain(|test| seen.insert(test.id()));
    tests.reverse();
    let ran = tests
        .iter()
        .filter(|test| test.status != TestStatus::Skipped);
    (counted? == ran.count()).then_some(tests)
}

/// `PASS [   0.004s] (1/2) shop::api cart::sums`
fn verdict(line: &str) -> Option<TestResult> {
    let (label, rest) = line.split_once(" [")?;
    let (seconds, rest) = rest.split_once("] ")?;
    let status = match label.rsplit(' ').next()? {
        "PASS" | "LEAK" => TestStatus::Passed,
        "SKIP" => TestStatus::Skipped,
        "FAIL" | "LEAK-FAIL" | "FAIL+LEAK" => TestStatus::Failed,
        "TIMEOUT" | "TMT" | "ABORT" | "ABRT" | "SEGV" => TestStatus::Crashed,
        signal if signal.starts_with("SIG") => TestStatus::Crashed,
        _ => return None,
    };
    let rest = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(") "))
        .map_or(rest, |(_, rest)| rest);
    let (suite, name) = rest.trim().split_once(' ')?;
    Some(TestResult {
        seconds: seconds
            .trim()
            .trim_end_matches('s')
            .parse()
            .unwrap_or_default(),
        ..cargo::test(name.trim(), suite, status)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_try_counts_and_the_summary_must_agree() {
        let printed = "Starting 2 tests across 1 binary\n  TRY 1 FAIL [   0.004s] (───) shop cart::sums\n  TRY 2 PASS [   0.500s] (1/2) shop cart::sums\n\
            SKIP [         ] (───) shop slow\nFAIL [   0.004s] (2/2) shop::api wraps\nSummary [   0.005s] 2 tests run: 1 passed\nFAIL [   0.004s] (2/2) shop::api wraps\n";
        let describe =
            |test: TestResult| format!("{} {:?} {}", test.title, test.status, test.seconds);
        let tests: Vec<String> = parse(printed).unwrap().into_iter().map(describe).collect();
        assert_eq!(
            tests,
            ["sums Passed 0.5", "slow Skipped 0", "wraps Failed 0.004"]
        );
        assert_eq!(parse(&printed.replace("2 tests run", "3 tests run")), None);
    }
}
