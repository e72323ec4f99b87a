//! Maven, from the reports that Surefire and Failsafe always write.

use anyhow::Result;

use super::{Probe, Runner, junit, modules, operands};
use crate::checks::TestFilter;
use crate::checks::results::stem;
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "maven",
    typical_file: "ATest.java",
    recognises: |call| {
        let is_phase = |word| {
            matches!(
                word,
                "test" | "package" | "integration-test" | "verify" | "install" | "surefire:test"
            )
        };
        matches!(call.program.as_str(), "mvn" | "mvnw") && operands(call).any(is_phase)
    },
    prepare,
    read: |probe, _| junit::parse_all(&modules::new_reports(probe, REPORTS, |_| false)?),
    tidy: None,
};

const REPORTS: &str = "target/*-reports/TEST-*.xml";

fn prepare(probe: &mut Probe, _: &[Call]) -> Result<()> {
    modules::note_old_reports(probe, REPORTS);
    let patterns: Option<Vec<String>> = probe.choice.tests.iter().map(pattern).collect();
    if let Some(patterns) = patterns.filter(|patterns| !patterns.is_empty()) {
        let properties = format!(
            "-Dtest={} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false",
            patterns.join(",")
        );
        probe.prepend("MAVEN_OPTS", &properties, " ");
    }
    if probe.choice.fail_fast {
        probe.prepend("MAVEN_OPTS", "-Dsurefire.skipAfterFailureCount=1", " ");
    }
    Ok(())
}

/// The stars take in nested classes and parameters. The variable is split at spaces, so a title with one is left out.
fn pattern(test: &TestFilter) -> Option<String> {
    let is_word = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let class = test.file.as_deref().map(stem).filter(is_word);
    match (class, test.title.as_deref().filter(is_word)) {
        (None, None) => None,
        (Some(class), None) => Some(format!("{class}*")),
        (class, Some(title)) => Some(format!("{}*#{title}*", class.unwrap_or_default())),
    }
}
