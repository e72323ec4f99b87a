//! The report that Banister's own hooks write: one [`TestResult`] a line, as JSON.

use super::Probe;
use crate::checks::TestResult;

/// A hook creates its file as the runner starts, so a run that is cut short is a report of few tests.
pub fn read(probe: &Probe, runner: &str) -> Option<Vec<TestResult>> {
    let reports = probe.reports(runner)?;
    let lines = reports.iter().flat_map(|report| report.lines());
    let tests = lines.filter_map(|line| serde_json::from_str(line).ok());
    Some(tests.collect())
}
