//! `dotnet test` on VSTest, through the MSBuild properties that it takes from the environment.

use anyhow::Result;
use roxmltree::{Document, Node};

use super::{Probe, Runner, modules, operands};
use crate::base::text;
use crate::checks::results::stem;
use crate::checks::{TestFilter, TestResult, TestStatus};
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "dotnet",
    typical_file: "ATests.cs",
    recognises: |call| call.program == "dotnet" && operands(call).next() == Some("test"),
    prepare,
    read,
    tidy: Some(|printed| super::jest::without_line(printed, "Results File: ")),
};

/// Where VSTest writes unless it is told otherwise.
const USUAL_REPORTS: &str = "TestResults/*.trx";

fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    modules::note_old_reports(probe, USUAL_REPORTS);
    if probe.variable("VSTestLogger").is_none() {
        probe.variables.insert("VSTestLogger", "trx".into());
    }
    // Collected coverage goes to the same folder, and must stay where the project looks for it.
    let mut args = calls.iter().flat_map(|call| &call.args);
    if !args.any(|arg| {
        arg.starts_with("--collect") || arg.starts_with("--settings") || arg.text == "-s"
    }) {
        let folder = probe.path("trx");
        probe
            .variables
            .insert("VSTestResultsDirectory", folder.into());
    }
    let conditions: Option<Vec<String>> = probe.choice.tests.iter().map(condition).collect();
    if let Some(conditions) = conditions.filter(|conditions| !conditions.is_empty()) {
        probe
            .variables
            .insert("VSTestTestCaseFilter", conditions.join("|").into());
    }
    Ok(())
}

fn read(probe: &Probe, _: &str) -> Option<Vec<TestResult>> {
    let ours = std::fs::read_dir(probe.path("trx"))
        .into_iter()
        .flatten()
        .flatten();
    let mut reports: Vec<String> = ours
        .filter_map(|file| text::read(&file.path()).ok())
        .collect();
    reports.extend(
        modules::new_reports(probe, USUAL_REPORTS, |_| false)
            .into_iter()
            .flatten(),
    );
    let parsed: Option<Vec<_>> = reports.iter().map(|report| parse(report)).collect();
    parsed
        .filter(|parsed| !parsed.is_empty())
        .map(|parsed| parsed.concat())
}

fn condition(test: &TestFilter) -> Option<String> {
    let name = test.title.as_deref().or(test.file.as_deref().map(stem))?;
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_word.then(|| format!("FullyQualifiedName~{name}"))
}

/// Reads a TRX report.
fn parse(report: &str) -> Option<Vec<TestResult>> {
    let document = Document::parse(report).ok()?;
    let named = |tag| {
        document
            .descendants()
            .filter(move |node| node.has_tag_name(tag))
    };
    let methods: std::collections::HashMap<&str, Node> = named("TestMethod")
        .filter_map(|method| Some((method.parent()?.attribute("id")?, method)))
        .collect();
    let tests = named("UnitTestResult").filter_map(|result| {
        let method = methods.get(result.attribute("testId")?)?;
        let title = method
            .attribute("name")?
            .split('(')
            .next()?
            .rsplit('.')
            .next()?;
        let clock = result.attribute("duration").unwrap_or_default().split(':');
        Some(TestResult {
            target: None,
            name: result.attribute("testName")?.to_owned(),
            title: title.to_owned(),
            suite: method.attribute("className")?.to_owned(),
            file: None,
            status: match result.attribute("outcome")? {
                "Passed" => TestStatus::Passed,
                "Failed" => TestStatus::Failed,
                "Error" | "Timeout" | "Aborted" => TestStatus::Crashed,
                _ => TestStatus::Skipped,
            },
            seconds: clock.fold(0.0, |total, part| {
                total * 60.0 + part.parse().unwrap_or(0.0)
            }),
        })
    });
    Some(tests.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_joined_with_their_definitions() {
        let report = r#"<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
            <UnitTestResult testId="1" testName="Shop.CartTests.Sums(n: 1)" outcome="Failed" duration="00:01:02.5000000"/>
            <UnitTestResult testId="2" testName="Later" outcome="NotExecuted"/></Results><TestDefinitions>
            <UnitTest id="1"><TestMethod className="Shop.CartTests" name="Sums"/></UnitTest>
            <UnitTest id="2"><TestMethod className="Shop.CartTests" name="Later"/></UnitTest></TestDefinitions></TestRun>"#;
        let describe =
            |test: TestResult| format!("{} {:?} {}", test.title, test.status, test.seconds);
        let tests: Vec<String> = parse(report).unwrap().into_iter().map(describe).collect();
        assert_eq!(tests, ["Sums Failed 62.5", "Later Skipped 0"]);
    }
}
