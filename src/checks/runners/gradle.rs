//! Gradle, from the reports that its test tasks always write.

use std::path::Path;

use anyhow::Result;

use super::{Probe, Runner, junit, modules, operands, quote};
use crate::checks::results::stem;
use crate::checks::{TestFilter, TestResult};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "gradle",
    typical_file: "ATest.java",
    recognises: |call| {
        let is_testing = |path: &str| {
            let task = path.rsplit(':').next().unwrap_or(path);
            matches!(task, "check" | "build") || task.to_lowercase().contains("test")
        };
        matches!(call.program.as_str(), "gradle" | "gradlew") && operands(call).any(is_testing)
    },
    prepare,
    read,
    tidy: None,
};

const REPORTS: &str = "build/test-results/*/TEST-*.xml";

/// No variable names an init script, so only a call that ends the command can be narrowed.
fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    modules::note_old_reports(probe, REPORTS);
    if probe.choice.tests.is_empty() {
        return Ok(());
    }
    let patterns: Vec<String> = probe.choice.tests.iter().map(pattern).collect();
    probe.write("patterns.txt", &patterns.join("\n"))?;
    let script = probe.write("init.gradle", include_str!("hooks/init.gradle"))?;
    let fail_fast = probe.choice.fail_fast;
    for call in calls {
        let folder = quote(&format!("-Dbanister.folder={}", probe.folder().display()));
        let options = format!(
            "-I {} {folder} -Dbanister.failFast={fail_fast}",
            quote(&script)
        );
        probe.append_to(call, &options);
    }
    Ok(())
}

fn pattern(test: &TestFilter) -> String {
    let class = test.file.as_deref().map(stem).unwrap_or_default();
    format!("*{class}*.{}*", test.title.as_deref().unwrap_or_default())
}

/// A task that is up to date writes nothing, and its last report still holds.
fn read(probe: &Probe, printed: &str) -> Option<Vec<TestResult>> {
    let is_up_to_date = |report: &Path| {
        task_path(&probe.cwd, report).is_some_and(|task| {
            let mut lines = printed
                .lines()
                .map(|line| line.trim_start_matches("> Task "));
            lines.any(|line| line.strip_suffix(" UP-TO-DATE") == Some(&task))
        })
    };
    junit::parse_all(&modules::new_reports(probe, REPORTS, is_up_to_date)?)
}

/// `:app:test` for `app/build/test-results/test/TEST-A.xml`.
fn task_path(top: &Path, report: &Path) -> Option<String> {
    let inside = crate::base::paths::inside(top, report.parent()?)?;
    Some(format!(
        ":{}",
        inside.replace("build/test-results/", "").replace('/', ":")
    ))
}
