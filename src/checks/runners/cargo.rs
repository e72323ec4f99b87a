//! `cargo test`, read from what it prints. A shim keeps it going past a target that fails.

use anyhow::Result;

use super::{Probe, Runner, operands, quote_all};
use crate::base::paths;
use crate::checks::{TestResult, TestStatus};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "cargo",
    typical_file: "lib.rs",
    recognises: |call| {
        call.program == "cargo"
            && match operands(call).next() {
                Some("test" | "t") => !super::has_argument(call, "--no-run"),
                Some("llvm-cov") => operands(call).nth(1) != Some("nextest"),
                _ => false,
            }
    },
    prepare,
    read: |_, printed| parse(printed),
    tidy: Some(|printed| {
        let is_noise = |line: &str| line.starts_with("test ") && line.ends_with(" ... ok\n");
        let lines = printed.split_inclusive('\n');
        lines.filter(|line| !is_noise(line)).collect()
    }),
};

fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    let mut options = targets(probe, calls);
    options.extend((!probe.choice.fail_fast).then(|| "--no-fail-fast".to_owned()));
    let filters = probe.choice.titles().unwrap_or_default();
    shim(probe, "test | t", &options, &filters);
    Ok(())
}

/// Gives the subcommands that match a shell `pattern` more options, and filters after `--`.
pub fn shim(probe: &mut Probe, pattern: &str, options: &[String], filters: &[&str]) {
    if probe.choice.is_for_proof {
        // Nobody reads them, and each takes longer than most tests.
        probe.variables.insert("RUST_BACKTRACE", "0".into());
    }
    let code = format!(
        "options() {{ printf '%s\\n' {}; }}\nfilters() {{ printf '%s\\n' {}; }}\nis_test() {{ case $1 in {pattern}) true ;; *) false ;; esac; }}\n{}",
        quote_all(options),
        quote_all(filters),
        include_str!("hooks/cargo.sh"),
    );
    probe.shim("cargo", &code);
}

/// The options that build only the targets with chosen tests, unless the user's command picks targets itself.
fn targets(probe: &Probe, calls: &[Call]) -> Vec<String> {
    const PICKERS: [&str; 7] = [
        "--lib",
        "--bin",
        "--test",
        "--doc",
        "--example",
        "--bench",
        "--all-targets",
    ];
    let mut args = calls
        .iter()
        .flat_map(|call| call.args.iter().take_while(|arg| arg.text != "--"));
    if args.any(|arg| PICKERS.iter().any(|picker| arg.starts_with(picker))) {
        return Vec::new();
    }
    let targets = probe.choice.targets().unwrap_or_default();
    targets.into_iter().map(String::from).collect()
}

/// The option for the test binary `name`, which is built from `file` of its package.
///
/// Each leaves out the doctests, whose compiler starts even if none is chosen.
fn target_of(file: &str, name: &str) -> String {
    let file = file.replace('\\', "/");
    match file.split('/').collect::<Vec<_>>()[..] {
        ["src", "lib.rs"] => "--lib".to_owned(),
        // Cargo writes a binary's hyphens as underscores.
        ["tests", ..] => format!("--test={}", name.replace('_', "?")),
        _ => "--tests".to_owned(),
    }
}

/// `None` unless the tests that are named add up to what cargo announced: a pipe may have cut the output.
fn parse(printed: &str) -> Option<Vec<TestResult>> {
    let mut tests: Vec<TestResult> = Vec::new();
    let (mut suite, mut is_built, mut has_run) = (String::new(), false, false);
    let (mut awaited, mut awaits_count, mut target) = (0_usize, false, None);
    for line in printed.lines() {
        let words: Vec<&str> = line.split_whitespace().take(5).collect();
        match words[..] {
            ["Finished", ..] => is_built = true,
            ["Running", .., file, binary]
                if binary.starts_with('(') && awaited == 0 && !awaits_count =>
            {
                let binary = paths::file_name(binary);
                suite = binary
                    .rsplit_once('-')
                    .map_or(binary, |(name, _)| name)
                    .to_owned();
                (awaits_count, target) = (true, Some(target_of(file, &suite)));
            }
            // The last target printed no count: it has a harness of its own, or a pipe took the count.
            ["Running", .., binary] if binary.starts_with('(') => return None,
            ["Doc-tests", name] => (suite, target) = (format!("{name} (doc)"), None),
            ["running", count, "test" | "tests"] if awaited == 0 => {
                (awaited, awaits_count, has_run) = (count.parse().ok()?, false, true);
            }
            ["test", ..] if awaited > 0 => {
                if let Some(test) = verdict(line, &suite) {
                    awaited -= 1;
                    let target = target.clone();
                    tests.push(TestResult { target, ..test });
                }
            }
            // The binary died, as on a stack overflow, and took the rest of its tests along.
            ["error:", "test", "failed,", ..] if awaited > 0 || awaits_count => {
                (awaited, awaits_count) = (0, false);
                tests.push(TestResult {
                    name: suite.clone(),
                    status: TestStatus::Crashed,
                    ..TestResult::default()
                });
            }
            _ => {}
        }
    }
    (is_built && has_run && awaited == 0 && !awaits_count).then_some(tests)
}

/// `test cart::sums ... ok`
fn verdict(line: &str, suite: &str) -> Option<TestResult> {
    let (name, outcome) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let name = name.trim_end_matches(" - should panic");
    // A doctest's line moves with every edit above it.
    let name = name.split(" (line ").next()?;
    let status = match outcome {
        "ok" => TestStatus::Passed,
        "FAILED" => TestStatus::Failed,
        _ if outcome.starts_with("ignored") => TestStatus::Skipped,
        _ => return None,
    };
    Some(test(name, suite, status))
}

pub fn test(name: &str, suite: &str, status: TestStatus) -> TestResult {
    TestResult {
        name: name.to_owned(),
        title: name.rsplit("::").next().unwrap_or(name).to_owned(),
        suite: suite.to_owned(),
        status,
        ..TestResult::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRINTED: &str = "    Finished `test` profile in 0.1s\n     Running unittests src/lib.rs (target/debug/deps/shop-1a2b)\n\n\
        running 3 tests\ntest cart::sums ... ok\ntest cart::full - should panic ... FAILED\ntest slow ... ignored, takes long\n\
        test result: FAILED. 1 passed\nerror: test failed, to rerun pass `--lib`\n\
        Running tests/deep.rs (target/debug/deps/deep-3c4d)\n\nrunning 1 test\nerror: test failed, to rerun pass `--test deep`\n\
        Doc-tests shop\n\nrunning 1 test\ntest src/lib.rs - sum (line 3) ... ok\n";

    #[test]
    fn each_target_is_read() {
        let describe = |test: TestResult| format!("{}|{}|{:?}", test.suite, test.name, test.status);
        let tests: Vec<String> = parse(PRINTED).unwrap().into_iter().map(describe).collect();
        let expected = [
            "shop|cart::sums|Passed",
            "shop|cart::full|Failed",
            "shop|slow|Skipped",
            "|deep|Crashed",
            "shop (doc)|src/lib.rs - sum|Passed",
        ];
        assert_eq!(tests, expected);
    }

    #[test]
    fn a_test_names_the_target_that_holds_it() {
        let printed = PRINTED.replace(
            "running 1 test\nerror: test failed, to rerun pass `--test deep`",
            "running 1 test\ntest deep ... ok",
        );
        let tests = parse(&printed).unwrap();
        let targets: Vec<_> = tests.iter().map(|test| test.target.as_deref()).collect();
        assert_eq!(targets[2..], [Some("--lib"), Some("--test=deep"), None]);
    }

    #[test]
    fn output_that_lacks_a_test_is_no_report() {
        assert_eq!(
            parse(&PRINTED.replace("(line 3) ... ok", "(line 3) ... noise")),
            None
        );
        assert_eq!(parse("Doc-tests shop\n\nrunning 0 tests\n"), None);
    }
}
